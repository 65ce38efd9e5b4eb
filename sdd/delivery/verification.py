"""What is known of a piece of work (its faults, risks, checks and review), and finding it out.

`sdd verify` and every delivery share this. What follows from it is for `decision.py` to say.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from sdd.delivery.checks import Workbench
from sdd.delivery.fault import Fault
from sdd.delivery.missing_modules import INSTALL_IN_SETUP, shows_missing_module
from sdd.delivery.programs import ProgramResult
from sdd.delivery.proof import Proof, prove
from sdd.delivery.provenance import leaked_variables
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.leftovers import leftovers
from sdd.delivery.risks import find_risks
from sdd.delivery.spec_links.link_inspection import inspect_links
from sdd.delivery.spec_links.link_work import LinkWork
from sdd.delivery.terms import forbidden_edits, unagreed_edits
from sdd.documents.ticket import Ticket
from sdd.documents.verify_outcome import judged_line
from sdd.evidence.work_digest import work_digest
from sdd.project.change import Change
from sdd.project.project import CHANGES
from sdd.scrub import scrub, scrub_for_git
from sdd.wording import join_names

if TYPE_CHECKING:  # They would import pydantic.
    from sdd.agents.citing import Cited
    from sdd.agents.reports import Area

REPORT = "verify-report.md"

# It starts a report's last lines, which sdd reads whatever a template has made of the rest.
_RESULT_OPENING = "<!-- sdd:verified "


class CriterionFinding(NamedTuple):
    """The reviewer's own words. Templates may use any of them."""

    criterion: int
    verdict: str  # met, unmet or unverifiable
    why: str
    evidence: tuple["Area", ...]


class JudgedCriterion(NamedTuple):
    """Templates unpack it, so it keeps these three parts in this order."""

    text: str
    finding: CriterionFinding
    evidence: list["Cited"]


@dataclass(frozen=True)
class Judged:
    """A review that passed its checks: the ticket's criteria in order, and what it asks for."""

    criteria: list[JudgedCriterion]
    requests: list[str]

    @property
    def failures(self) -> list[str]:
        failures = []
        for text, finding, _ in self.criteria:
            if finding.verdict == "unmet":
                failures.append(f'The criterion "{text}" is not met: {finding.why}')
        for request in self.requests:
            failures.append(f"The reviewer asks: {request}")
        return failures


@dataclass(frozen=True)
class Opinion:
    """What the team's reviewer and risk assessor make of a commit."""

    review: Judged
    assessment: str = ""  # The assessor's reasons, if it was asked.
    approver: str = ""  # The assessor's name, if it accepts the risk.


@dataclass(frozen=True)
class Verification:
    """Templates know it as `work`, so its attributes are public."""

    change: Change
    ticket: Ticket
    paths: list[str]  # From the project's root, or with a leading slash if they lie outside it.
    faults: list[str]  # What is wrong with the diff itself. With any, no check is run.
    results: list[ProgramResult]  # One for each check that ran.
    hazards: list[str]  # The reasons for a second check that the risk assessor may weigh.
    for_a_person: list[str] = field(default_factory=list)  # Those that it may not.
    objections: list[str] = field(default_factory=list)  # What is unfinished, or stands rejected.
    earlier_objections: list[str] = field(default_factory=list)  # A reviewer's, to any version.
    review: Judged | None = None
    assessment: str = ""
    proof: Proof | None = None  # What came of the ticket's reproduction, if it has one.
    links: LinkWork = field(default_factory=LinkWork)
    digest: str = ""  # Of the diff that was judged.

    @property
    def risks(self) -> list[str]:
        """All the reasons for a second check."""
        doubts = self.proof.doubts if self.proof else []
        return self.hazards + doubts + self.for_a_person

    @property
    def open_tasks(self) -> int:
        return sum(not task.done for task in self.change.tasks)

    @property
    def failures(self) -> list[str]:
        # A fault may be about the same link. Unlike a fault, a dead link lets the checks run.
        failures = (self.faults or self.links.unresolved) + self.objections
        for result in self.results:
            if result.code != 0:
                failures.append(self.failure_of(result))
        if self.proof:
            failures += self.proof.failures
        if self.review:
            failures += self.review.failures
        return failures

    def failure_of(self, result: ProgramResult) -> Fault:
        setup = self.change.project.config.sdd.delivery.setup
        fix = "Mend what its output shows."
        if result.code is None:
            fix = "Mend what hangs, or raise `sdd.delivery.check_seconds` on the base branch."
        elif not setup and shows_missing_module(result.tail):
            fix = INSTALL_IN_SETUP
        return Fault(f"The {self._kind_of(result)} `{result.command}` {result.ending}.", fix)

    def _kind_of(self, result: ProgramResult) -> str:
        if result.command in self.change.project.config.sdd.delivery.setup:
            return "setup command"
        return "check"

    @property
    def path(self) -> str:
        """Where its report goes."""
        return f"{self.change.folder}/{REPORT}"

    def with_opinion(self, opinion: Opinion) -> "Verification":
        return replace(self, review=opinion.review, assessment=opinion.assessment)

    def without_unlinked(self) -> "Verification":
        """For a report that is shown above closing lines which name those requirements."""
        return replace(self, links=replace(self.links, unlinked=[]))

    def report(self, base: Base, approver: str = "", approved_report: str = "") -> str:
        """The report as it is committed: without any program's output, and scrubbed."""
        silent_results = [replace(result, tail="") for result in self.results]
        text = replace(self, results=silent_results)._render(base, approver, approved_report)
        ending = f"{_RESULT_OPENING}{self._result} -->\n{judged_line(self.digest)}"
        return f"{scrub_for_git(text)}\n{ending}"

    def report_with_output(self, base: Base) -> str:
        """The report for the terminal and for the agent. It never goes into git."""
        return scrub(self._render(base, with_output=True))

    def report_before_failures(self, base: Base) -> str:
        """The same for a terminal that lists the failures after it, so it doesn't repeat them."""
        failures = " ".join(self.failures)
        unnamed = [(name, link) for name, link in self.links.dead if f" {link}," not in failures]
        work = replace(self, links=replace(self.links, dead=unnamed))
        return scrub(work._render(base, with_output=True, failures_follow=True))

    def _render(
        self,
        base: Base,
        approver: str = "",
        approved_report: str = "",
        with_output: bool = False,
        failures_follow: bool = False,
    ) -> str:
        """A report that has been approved stands as it is, and gains the approval."""
        templates = base.now.templates
        values = {
            "base": base,
            "work": self,
            "approver": approver,
            "again": bool(approved_report),
            "failures_follow": failures_follow,
        }
        if approved_report:
            sections = [without_result_line(approved_report)]
        else:
            sections = [templates.render(f"documents/{REPORT}", **values)]
        if self.proof and not approved_report:
            proof = {"proof": self.proof, "with_output": with_output}
            sections.append(templates.render("documents/reproduction.md", **values, **proof))
        links = self.links
        if (links.new or links.unmentioned or links.dead or links.unlinked) and not approved_report:
            sections.append(templates.render("documents/verify-links.md", links=links))
        if self.earlier_objections and not approved_report:
            sections.append(templates.render("documents/earlier-objections.md", **values))
        if approved_report or self.risks:
            sections.append(templates.render("documents/second-check.md", **values))
        return "\n".join(sections)

    @property
    def _result(self) -> str:
        if self.failures:
            return "failed"
        if not self.results:
            return "untested"
        return "passed"


def without_result_line(report: str) -> str:
    return report.partition(_RESULT_OPENING)[0].rstrip() + "\n"


class _Inspection(NamedTuple):
    paths: list[str]
    faults: list[str]
    for_a_person: list[str]
    start: str  # The commit that the work is compared with.
    links: LinkWork
    digest: str


def verify_work(
    base: Base,
    change: Change,
    tell: Callable[[str], None],
    planned: Mapping[str, str],
    unfinished: list[str],
) -> Verification:
    """Judge a fresh checkout of delivered work. `planned` is what the team's planners wrote.

    What is `unfinished` counts as a fault, which spares the checks.
    """
    inspection = _inspect_delivered_work(base, change, planned)
    if unfinished and not inspection.faults:  # A fault would hide the dead links.
        inspection.faults.extend([*inspection.links.unresolved, *unfinished])
    return _verify(base, change, inspection, tell, set_up=True)


def verify_work_by_hand(base: Base, change: Change, tell: Callable[[str], None]) -> Verification:
    """Judge what the user's own checkout has gained over the base."""
    return _verify(base, change, _inspect_work_by_hand(base, change), tell, set_up=False)


def _verify(
    base: Base,
    change: Change,
    inspection: _Inspection,
    tell: Callable[[str], None],
    *,
    set_up: bool,
) -> Verification:
    """The rules are those on the base."""
    paths, faults, for_a_person, start, links, digest = inspection
    if not set(paths) - set(links.paths):
        text = "The diff is empty: nothing has changed outside the change's own folder."
        faults.append(Fault(text, "Build what the ticket says, in files that git doesn't ignore."))

    agreed = Change(base.now, change.name)
    if not agreed.ticket:  # Work done by hand may come before its ticket reaches the base.
        agreed = change
    ticket = agreed.with_scenarios(agreed.ticket or Ticket())
    hazards = find_risks(base, agreed, change, paths)

    results: list[ProgramResult] = []
    if not faults:
        workbench = Workbench(base, change.project.root, change.name, tell)
        results, faults = workbench.run_checks(set_up=set_up)
    proof = None
    proposal = agreed.document("proposal")
    if proposal and not faults:
        proof = prove(base, start, proposal, change.project, tell)
    return Verification(
        change,
        ticket,
        paths,
        faults,
        results,
        hazards,
        for_a_person=for_a_person,
        proof=proof,
        links=links,
        digest=digest,
    )


def _inspect_delivered_work(base: Base, change: Change, planned: Mapping[str, str]) -> _Inspection:
    project = change.project
    changed = base.clone.changed(project, base.now.commit)
    before = Change(base.now, change.name)
    faults = forbidden_edits(before, change, changed, by_hand=False)

    links = LinkWork()
    if not faults:  # Or the configuration, which says what is code, may be the work's own.
        links = inspect_links(before, change, base.now.commit, changed)
        faults += links.faults

    for_a_person = []
    judged = [f"{change.folder}/{REPORT}", *links.paths]
    unjudged = [path for path in changed if path not in judged]
    unagreed = unagreed_edits(before, change, unjudged, planned)
    if unagreed and not faults:
        listed = join_names([f"`{path}`" for path in unagreed])
        for_a_person.append(f"It edits more under openspec/ than the ticks of its tasks: {listed}.")

    faults += leftovers(base, project)
    head = base.clone.git("rev-parse", "HEAD", cwd=project.root)
    for variable in leaked_variables(base, head, in_history=True):
        faults.append(f"The work holds the secret value of {variable}: take it out of the files.")
    paths = [path for path in changed if not path.startswith(f"{change.folder}/")]
    digest = work_digest(project.root, base.now.commit)
    return _Inspection(paths, faults, for_a_person, base.now.commit, links, digest)


def _inspect_work_by_hand(base: Base, change: Change) -> _Inspection:
    clone, project = base.clone, change.project
    fork = clone.fork_point("HEAD", base.now.commit)
    since_fork = clone.changed(project, fork)
    before = Change(base.at(fork), change.name)
    faults = forbidden_edits(before, change, since_fork, by_hand=True)

    start = fork
    work = since_fork
    if clone.checkout().current_branch() == base.branch:
        # Work committed straight to the base differs only from the time when its ticket came.
        last_added = ("log", "-1", "--format=%H", "--diff-filter=A")
        proposed = clone.git(*last_added, "--", change.path("proposal"), cwd=project.root)
        start = proposed or fork
        work = clone.changed(project, start)
    paths = [path for path in work if not path.startswith(f"{CHANGES}/")]
    # A person may edit any link, and confirm it, so what is found here is only reported.
    links = inspect_links(Change(base.at(start), change.name), change, start, work)
    links.unlinked.clear()  # Only the brief of a delivery or of `sdd apply` asks for links.
    digest = work_digest(project.root, fork)
    return _Inspection(paths, faults, for_a_person=[], start=start, links=links, digest=digest)
