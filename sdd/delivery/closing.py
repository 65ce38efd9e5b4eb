"""Which GitHub issues a delivery closes: its ticket's, once no work on them is left."""

from dataclasses import dataclass, field

from sdd.delivery.forge import remote_repository
from sdd.delivery.job import DeliveryJob
from sdd.delivery.repository.base import Base
from sdd.delivery.verification import Verification
from sdd.documents.escape import code
from sdd.documents.issue_references import (
    IssueReference,
    closed_by,
    issues_written_in,
    parse_issue,
)
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.wording import join_names

MAX_QUOTED = 100


@dataclass(frozen=True)
class Closing:
    issues: list[IssueReference] = field(default_factory=list)
    paragraph: str = ""  # For a commit's message or a pull request's body, with a blank line after.
    notes: list[str] = field(default_factory=list)  # What becomes of each issue, for the person.


def closing_for(job: DeliveryJob, work: Verification) -> Closing:
    """The ticket is the base's, so nothing that the work says can add an issue."""
    issues = []
    paragraph = ""
    notes = []
    for written in dict.fromkeys(_issues_of(Change(job.base.now, job.name))):
        issue = parse_issue(written)
        if not issue:
            quoted = code(written[:MAX_QUOTED])
            notes.append(f"The ticket's issue, {quoted}, names no GitHub issue to close.")
        elif reason := _work_left(job, work, issue):
            notes.append(f"Issue {issue} stays open: {reason}.")
        else:
            name = _name_for_keyword(job, issue)
            issues.append(issue)
            paragraph += f"Closes {name}\n"
            notes.append(f"It closes {name} on reaching GitHub's default branch.")
    return Closing(issues, paragraph and f"{paragraph}\n", notes)


def unasked_closings(job: DeliveryJob, work: Verification, tip: str) -> list[str]:
    """Reasons for a person's check. Only commits that sdd saw an agent make have been reworded."""
    log = ("log", "--no-show-signature", "-z", "--format=%B", tip, f"^{job.base.now.commit}", "--")
    named = closed_by(job.clone.git(*log))
    if not named:
        return []
    meant = [_at_home(job, issue) for issue in closing_for(job, work).issues]
    unasked = []
    for written in dict.fromkeys(named):
        issue = parse_issue(written)
        if not issue or not any(map(_at_home(job, issue).may_be, meant)):
            unasked.append(code(written))
    if not unasked:
        return []
    return [f"Its commit messages would close {join_names(unasked)}, which its ticket doesn't."]


def _work_left(job: DeliveryJob, work: Verification, issue: IssueReference) -> str:
    tasks = work.change.document("tasks")
    if work.open_tasks or (tasks and tasks.fault()):
        return "some tasks aren't done"
    others = [name for name in _open_tickets_for(job.base, issue) if name != job.name]
    if others:
        return f"it still waits for {join_names(others)}"
    return ""


def _open_tickets_for(base: Base, issue: IssueReference) -> list[str]:
    """Those on the base, and those in the user's checkout that have yet to get there."""
    changes = [Change(base.now, name) for name in base.now.changes()]
    for name in base.project.changes():
        if not base.now.is_done(name) and not base.now.archived().drop_of(name):
            changes.append(Change(base.project, name))
    names = []
    for change in changes:
        named = filter(None, map(parse_issue, _issues_of(change)))
        if any(map(issue.may_be, named)):
            names.append(change.name)
    return list(dict.fromkeys(names))


def _issues_of(change: Change) -> list[str]:
    try:
        ticket = change.document("proposal")
    except SddError:  # Another change's unreadable file must not stop this delivery.
        return []
    return issues_written_in(ticket) if ticket else []


def _name_for_keyword(job: DeliveryJob, issue: IssueReference) -> str:
    """On another host, `owner/name#12` would be another issue."""
    home = remote_repository(job.clone)
    if home and home.host == issue.host:
        return str(issue)
    return issue.address


def _at_home(job: DeliveryJob, issue: IssueReference) -> IssueReference:
    """A bare number means an issue of the repository that the work is pushed to."""
    home = remote_repository(job.clone)
    if issue.repository or not home:
        return issue
    return issue._replace(repository=f"{home.owner}/{home.name}")
