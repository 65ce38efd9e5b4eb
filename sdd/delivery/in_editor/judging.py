"""`sdd verify` and `sdd archive` on an applied change: delivery judges, and a person merges."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from sdd.agents.options import Observer, Options
from sdd.backlog.claims import Stage
from sdd.backlog.stint import read_stint, write_stint
from sdd.delivery import claiming
from sdd.delivery.archiving import commit_archive
from sdd.delivery.closing import closing_for
from sdd.delivery.finish import require_current_terms, verify_on_base
from sdd.delivery.in_editor.leaving import ways_on_from_release
from sdd.delivery.in_editor.own_checkout import OwnCheckout
from sdd.delivery.job import DeliveryJob
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.worktree import scratch_worktree
from sdd.delivery.risks import TEAM_REASON
from sdd.delivery.spec_links.link_inspection import inspect_links
from sdd.delivery.spec_links.link_pinning import settle_links
from sdd.delivery.spec_links.link_work import LinkWork
from sdd.delivery.verification import Verification
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.evidence.locks import lock_path
from sdd.project.change import Change
from sdd.project.journal import put
from sdd.project.project import Project
from sdd.usage import Usage
from sdd.wording import shell_name


def held_job(base: Base, name: str, observer: Observer) -> DeliveryJob:
    """Refuse unless this checkout still holds the ticket for its editor."""
    claim = claiming.refresh_and_prune(base).get(name)
    base.require_open(name)
    if not claim:
        message = f"Work on {name} was begun here with `sdd apply`, so only the holder of its claim"
        message += " may verify or archive it, and nobody holds it now."
        raise SddError("not-claimed", message, ways_on_from_release(name))
    if not claim.in_editor or not claiming.is_ours(base, claim):
        raise claiming.refusal(base, claim)
    OwnCheckout(base, name).require_on(read_stint(base.project, name).branch)
    return DeliveryJob(base, claim, Options(observer=observer), Usage())


def judge(job: DeliveryJob) -> Verification:
    """Verify the work as delivery would, write the report, and remember what may be archived."""
    base, name = job.base, job.name
    own = OwnCheckout(base, name)
    with (
        claiming.lock_delivery(base, name),
        scratch_worktree(base, name) as scratch,
        _advising_to_catch_up(job),
    ):
        stint = read_stint(base.project, name)
        tree = own.tree_of(own.work(stint))
        stint = replace(stint, judged=tree, passed_on="")
        write_stint(base.project, name, stint)

        work = verify_on_base(job, scratch, own.commit(tree, job.title), tasks_first=True)
        if base.settings.mode == "team":
            work = replace(work, for_a_person=[*work.for_a_person, TEAM_REASON])
        if not work.failures:
            commit_archive(job, scratch, work.links)  # Only to find out that it can be done.
        # The scratch worktree is about to go, and the checkout has the same tasks.
        work = replace(work, change=Change(base.project, name))
        base.project.write(work.path, work.report(base))

        if job.claim.stage != Stage.WORKING or job.claim.note != _second_check_note(work):
            job.record(stage=Stage.WORKING, note=_second_check_note(work))
        if not work.failures and not work.risks:
            closes = closing_for(job, work).paragraph.strip()
            stint = replace(stint, passed_on=base.now.commit, closes=closes)
            write_stint(base.project, name, stint)
    return work


def archive_if_passed(job: DeliveryJob, archive: Callable[[], Envelope], dry_run: bool) -> Envelope:
    """It runs none of the project's commands, so it goes by what `judge` found of this work."""
    base, name = job.base, job.name
    own = OwnCheckout(base, name)
    with claiming.lock_delivery(base, name), _advising_to_catch_up(job):
        stint = read_stint(base.project, name)
        tree = own.tree_of(own.work(stint))
        require_current_terms(job, own.commit(tree, job.title))
        if (stint.judged, stint.passed_on) != (tree, base.now.commit):
            raise _not_passed(job, is_judged=stint.judged == tree, has_passed=bool(stint.passed_on))
        if dry_run:
            return archive()
        with _settled_links(job, own, own.work(stint)) as links:
            envelope = archive()
        job.record(stage=Stage.IN_REVIEW, note=f"It is archived on {own.branch}, to be merged.")
    summary = " ".join([envelope.executive_summary, *links.notes])
    summary += f" Commit the work, and merge {own.branch} into {base}."
    if stint.closes:
        summary += f" End the commit's message with: {', '.join(stint.closes.splitlines())}"
    return replace(envelope, executive_summary=summary)


@contextmanager
def _settled_links(job: DeliveryJob, own: OwnCheckout, work: Iterable[str]) -> Iterator[LinkWork]:
    """Pin the links that the work made. If the archive then fails, the work is as it was judged."""
    base, fork = job.base, own.fork
    project = Project(base.project.root)
    changed = [base.clone.named_from_root(project, path) for path in work]
    before, after = Change(base.at(fork), job.name), Change(project, job.name)
    links = inspect_links(before, after, fork, changed)
    paths = [*links.completed, *map(lock_path, links.paths)]
    earlier = {path: project.read(path) for path in paths}
    try:
        settle_links(project, links, fork)
        yield links
    except SddError:
        for path, text in earlier.items():
            put(project, path, text)
        raise


@contextmanager
def _advising_to_catch_up(job: DeliveryJob) -> Iterator[None]:
    """A delivery would bring the base in by itself, but this checkout is the user's."""
    try:
        yield
    except SddError as error:
        if error.code in ("conflict", "ticket-changed"):
            error.fix = f"Commit the work and merge {job.base} into it. Then run"
            error.fix += f" `sdd apply {shell_name(job.name)}` for the brief as it is now."
        raise


def _second_check_note(work: Verification) -> str:
    if work.failures or not work.risks:
        return ""
    return " ".join(["It needs a second check.", *work.risks])


def _not_passed(job: DeliveryJob, *, is_judged: bool, has_passed: bool) -> SddError:
    name = shell_name(job.name)
    verify = f"sdd verify {name}"
    if not is_judged:
        return SddError("unverified", "The work, as it is now, isn't verified.", f"Run `{verify}`.")
    if has_passed:
        message = f"{job.base} has moved since the work was verified."
        return SddError("unverified", message, f"Run `{verify}`.")
    if job.claim.note:
        fix = f"Hand the work over with `sdd deliver {name} --resume`."
        return SddError("needs-delivery", f"{job.name} isn't archived here. {job.claim.note}", fix)
    fix = f"Mend the work and run `{verify}`. If its open tasks may stay open, hand it over with"
    fix += f" `sdd deliver {name} --resume --allow-incomplete`."
    return SddError("verification-failed", "Its last verification failed.", fix)
