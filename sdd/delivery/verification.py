"""Judging work against the base: its diff, the checks, and whether it needs a second check."""

import fnmatch
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sdd.codebase.view import matcher
from sdd.delivery import programs
from sdd.delivery.base import Base
from sdd.delivery.programs import Result
from sdd.documents import pins
from sdd.documents.markdown import Document
from sdd.documents.ticket import Ticket
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES, Project
from sdd.project.record import read_record, record_path
from sdd.wording import join_names

if TYPE_CHECKING:
    from sdd.delivery.reviewer import Judged

REPORT = "verify-report.md"

_CONFIG = re.compile(r"openspec/config\.ya?ml", re.IGNORECASE)
_TICK = re.compile(r"^(\s*(?:[-*+]|\d+[.)])\s+)\[[xX]\]", re.MULTILINE)
_NAMES = re.compile(r"`([^`\n]+)`|([^\s`(),;:\[\]\"']+)")


@dataclass
class Verification:
    """`paths` are from the project's root, or start with a slash if they lie outside it."""

    change: Change
    ticket: Ticket
    paths: list[str]
    faults: list[str]
    risks: list[str]
    results: list[Result] = field(default_factory=list)
    review: "Judged | None" = None
    assessment: str = ""

    @property
    def failures(self) -> list[str]:
        failed = [f"The check `{r.command}` {r.ending}." for r in self.results if r.code != 0]
        return self.faults + failed + (self.review.failures if self.review else [])

    @property
    def path(self) -> str:
        return f"{self.change.folder}/{REPORT}"

    def report(self, base: Base, approver: str = "", earlier: str = "") -> str:
        """With an `earlier` report, that one stands, and gains the approval."""
        values = {"base": base, "work": self, "approver": approver, "again": bool(earlier)}
        text = earlier or base.now.templates.render(f"documents/{REPORT}", **values)
        if earlier or self.risks:
            text += "\n" + base.now.templates.render("documents/second-check.md", **values)
        return text


def verify(
    base: Base, change: Change, tell: Callable[[str], None], *, by_hand: bool = False
) -> Verification:
    """Judge what the change's checkout has gained over the base, by the rules on the base."""
    settings, project, clone = base.settings, change.project, base.clone
    start = clone.fork_point("HEAD", base.now.commit) if by_hand else base.now.commit
    paths = clone.changed(project, start)
    faults = _edited_terms(Change(base.at(start), change.name), change, paths, by_hand)
    if not by_hand:
        faults += _leftovers(base, project)
    elif clone.git("branch", "--show-current") == base.branch:
        # Work committed straight to the base differs only from the time when its ticket came.
        added = ("-1", "--format=%H", "--diff-filter=A", "--", change.path("proposal"))
        paths = clone.changed(project, clone.git("log", *added, cwd=project.root) or start)
    aside = f"{CHANGES if by_hand else change.folder}/"
    if not (work := [path for path in paths if not path.startswith(aside)]):
        faults.append("The diff is empty: nothing has changed outside the change's own folder.")
    agreed = committed if (committed := Change(base.now, change.name)).ticket else change
    ticket = agreed.with_scenarios(agreed.ticket or Ticket())
    found = Verification(change, ticket, work, faults, _risks(base, agreed, change, work))
    for command in settings.checks if not faults else ():
        tell(f"checking with {command}")
        env = {"SDD_CHANGE": change.name}
        found.results.append(programs.run(command, project.root, settings.check_seconds, env))
    return found


def _edited_terms(before: Change, change: Change, paths: list[str], by_hand: bool) -> list[str]:
    """A person may also have other changes in hand, and may consent to what an archive drops."""
    if not change.document("proposal"):
        return [f"The ticket was moved or archived, which is sdd's step. Restore {change.folder}."]
    faults = [f"The configuration was edited: {path}." for path in paths if _CONFIG.fullmatch(path)]
    terms = (
        [path for path in before.paths_used_as("terms") if path in paths] if before.ticket else []
    )
    edited = [path for path in terms if _terms(before, path) != _terms(change, path)]
    if not by_hand:
        own = (f"{change.folder}/", f"{ARCHIVE}/")
        edited += [p for p in paths if p.startswith(f"{CHANGES}/") and not p.startswith(own)]
        if read_record(change).accept != read_record(before).accept:
            edited.append(record_path(change))
    return faults + [f"A ticket's terms were edited: {path}." for path in edited]


def _leftovers(base: Base, project: Project) -> list[str]:
    """What `git add -A` takes without a word, and checks may well not notice."""
    clone, top = base.clone, project.top
    raw = clone.paths("diff", "--raw", "--no-renames", base.now.commit, "--", cwd=top)
    modes = dict(zip(raw[1::2], raw[::2], strict=True))
    # sdd merges by commit id, so these markers are no test's fixture.
    marked = clone.ask("grep", "-lzE", "--no-color", "^>{7} [0-9a-f]{40}", cwd=top).split("\0")
    faults = [f"Conflict markers remain in {path}." for path in marked if path in modes]
    if ".gitmodules" not in modes:
        nested = [path for path, mode in modes.items() if mode.startswith(":000000 160000")]
        faults += [f"{path} is a git repository of its own: remove it." for path in nested]
    return faults


def same_terms(one: Change, other: Change) -> bool:
    return all(
        _terms(one, p) == _terms(other, p)
        for p in one.paths_used_as("terms") + other.paths_used_as("terms")
    )


def _terms(change: Change, path: str) -> str:
    """What a document asks for: ticking a box or renewing a citation doesn't alter that."""
    text = pins.LINK.sub("", pins.without_pins(Document(change.project.read(path) or "")))
    return "\n".join(line.rstrip() for line in _TICK.sub(r"\1[ ]", text).split("\n"))


def _risks(base: Base, agreed: Change, change: Change, paths: list[str]) -> list[str]:
    """The reasons for a second check."""
    settings, ticket, risks = base.settings, agreed.ticket or Ticket(), []
    if not ticket.reversible:
        risks.append("The ticket is irreversible.")
    if ticket.blast_radius == "wide":
        risks.append("The ticket's blast radius is wide.")
    archived_to = [path.replace(change.folder, "openspec", 1) for path in change.spec_paths]
    if sensitive := list(filter(matcher(settings.sensitive), paths + archived_to)):
        risks.append(f"It touches sensitive files: {_some(sensitive)}.")
    names = _mentioned(agreed.document("proposal") or Document(""))
    patterns = [re.sub("/$", "/*", name) for name in names if re.search(r"\w.*[*/]", name)]
    unnamed = [
        path
        for path in paths
        if not names & {path, path.lstrip("/"), base.project.prefix + path}
        and not any(fnmatch.fnmatchcase(path, pattern) for pattern in patterns)
    ]
    if len(unnamed) > settings.max_unnamed_files:
        count = f"{len(unnamed)} files" if len(unnamed) > 1 else "1 file"
        risks.append(f"It touches {count} that the ticket didn't name: {_some(unnamed)}.")
    return risks


def _mentioned(ticket: Document) -> set[str]:
    """The words and code spans that could be paths, except those that it puts out of scope."""
    lines = list(ticket.visible)
    for heading in ticket.sections("out of scope", "non goals", "fuera de alcance"):
        lines[heading.line : heading.last] = [""] * (heading.last - heading.line)
    found = _NAMES.findall("\n".join(lines))
    spans = (re.sub(r":[\d,-]+$", "", span) or word.strip("*").rstrip(".") for span, word in found)
    return {span.removeprefix("./") for span in spans}


def _some(paths: list[str]) -> str:
    return join_names([f"`{path}`" for path in paths])
