"""What the earlier runs of a delivery mean for the work in hand."""

import hashlib
from dataclasses import replace

from sdd.delivery.closing import unasked_closings
from sdd.delivery.coder.account import AgentAccount
from sdd.delivery.docket import Docket
from sdd.delivery.fault import Fault
from sdd.delivery.job import DeliveryJob
from sdd.delivery.losses import ignored_work, undone_edits
from sdd.delivery.verification import Verification
from sdd.documents.links import read_entries
from sdd.documents.ticket import Ticket
from sdd.project.change import Change
from sdd.project.project import CHANGES, SPECS
from sdd.wording import counted, join_names, shortened

_DIFF_HEADER = "diff --git "
MAX_QUOTED_TASK = 80


def fingerprint_work(job: DeliveryJob, tip: str) -> str:
    """A hash of the lines that a commit changes, and of the criteria that they are judged by.

    A moved base, a ticked box, a blank line, a link or a new commit message leaves it as it is.
    """
    agreed = Change(job.base.now, job.name)
    criteria = agreed.with_scenarios(agreed.ticket or Ticket()).criteria
    plain = ("-r", "-U0", "--binary", "--no-renames", "--no-color", "--no-ext-diff")
    diff = job.clone.git("diff-tree", *plain, job.base.now.commit, tip)

    lines = list(criteria)
    is_code = False
    is_spec = False
    for line in diff.split("\n"):
        if line.startswith(_DIFF_HEADER):
            is_code = f"{CHANGES}/" not in line
            is_spec = f"{SPECS}/" in line
        if is_spec and (line.startswith((_DIFF_HEADER, "--- ", "+++ ")) or read_entries(line[1:])):
            continue
        is_position = line.startswith(("@@", "index ", "\\"))
        if is_code and not is_position and line[1:].strip():
            lines.append(line.rstrip())
    return hashlib.sha256("\n".join(lines).encode("utf-8", "surrogateescape")).hexdigest()[:24]


def remember_doubts(job: DeliveryJob, account: AgentAccount) -> None:
    """Doubts stand until a later run changes the work and ends with none."""
    earlier = job.docket.raised_by("agent")
    if not earlier and not account.doubts:
        return
    subject = fingerprint_work(job, job.worktree.head)
    docket = job.docket
    if not account.failure:
        docket = docket.without([doubt for doubt in earlier if doubt.subject != subject])
    job.remember(docket.with_objections("agent", account.doubts, subject))


def with_standing(job: DeliveryJob, work: Verification, tip: str) -> Verification:
    """The verification, with all that is unfinished or has been said against this work."""
    docket = job.docket
    objections = _rejections_of(job, tip)
    if work.results and not work.failures:  # The setup and the checks have made their files.
        objections += ignored_work(job, work.change)
    objections += [each for each in unfinished_tasks(job, work.change) if each not in work.faults]

    for_a_person = [*work.for_a_person, *docket.unanswered("agent"), *undone_edits(job, tip)]
    for_a_person += unasked_closings(job, work, tip)
    if not job.claim.team:
        for text in docket.unanswered("reviewer"):
            for_a_person.append(f"No reviewer has seen the work since this objection: {text}")
    return replace(
        work,
        objections=objections,
        for_a_person=for_a_person,
        earlier_objections=_earlier_objections(docket),
    )


def _rejections_of(job: DeliveryJob, tip: str) -> list[str]:
    rejections = job.docket.raised_by("reviewer")
    if not rejections:
        return []
    subject = fingerprint_work(job, tip)
    texts = [objection.text for objection in rejections if objection.subject == subject]
    if not texts:
        return []
    texts.insert(0, "The reviewer rejected this very code, and it hasn't changed since.")
    return [Fault(text, "Change the code to meet each objection.") for text in texts]


def unfinished_tasks(job: DeliveryJob, change: Change) -> list[str]:
    if job.claim.allow_incomplete:
        return []
    document = change.document("tasks")
    if document and (fault := document.fault()):
        text = f"{change.path('tasks')} is broken, and may hide open tasks."
        return [Fault(text, f"{fault.message} {fault.fix}")]
    open_tasks = [_start_of(task.text) for task in change.tasks if not task.done]
    if not open_tasks:
        return []
    total = counted(len(change.tasks), "task")
    quoted = join_names([f'"{text}"' for text in open_tasks])
    text = f"The work is unfinished, with {len(open_tasks)} of {total} open: {quoted}."
    path = join_names(change.paths("tasks")) or change.path("tasks")
    return [Fault(text, f"Do what is left, and tick the finished tasks in {path}.")]


def _start_of(task: str) -> str:
    """Whole words, unless its first is too long."""
    if len(task) <= MAX_QUOTED_TASK:
        return task
    words = task[:MAX_QUOTED_TASK].rpartition(" ")[0]
    return f"{words} …" if words else shortened(task, MAX_QUOTED_TASK)


def _earlier_objections(docket: Docket) -> list[str]:
    return list(dict.fromkeys(objection.text for objection in docket.raised_by("reviewer")))
