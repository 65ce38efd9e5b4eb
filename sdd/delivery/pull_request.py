"""`finish: pr`: opening the pull request, through `gh`."""

import re
from typing import NamedTuple

from sdd import gh
from sdd.delivery.forge import ForgeRepository, remote_repository, with_absolute_links
from sdd.delivery.job import DeliveryJob
from sdd.delivery.programs import TAIL_CHARACTERS, ProgramResult, safe_text
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.checkout import NETWORK_SECONDS
from sdd.delivery.repository.clone import Clone
from sdd.documents.issue_references import without_closing
from sdd.documents.pins import digest
from sdd.errors import OutsideError
from sdd.project.change import Change
from sdd.project.project import undated
from sdd.scrub import scrub_for_git

MAX_PULL_REQUEST_CHARACTERS = 60_000
QUESTION_SECONDS = 30
_NO_TASKS = "## Tasks\n\nThe change has no task list.\n\n"
_SEAL_OPENING = "<!-- sdd:body "
_WARNING_MARK = "<!-- sdd:outdated -->"
_WARNING = re.compile(rf"^.*{_WARNING_MARK}\s*", re.MULTILINE)


class OpenedRequest(NamedTuple):
    address: str  # Or the branch's name, if `gh` printed none.
    warnings: list[str]


def require_gh(base: Base) -> None:
    """Refuse if no pull request could be opened. A busy or a silent server proves nothing."""
    clone = base.clone
    if not clone.remote or not gh.is_installed(clone.top):
        message = "`finish: pr` needs the `gh` program and `sdd.delivery.remote`."
        raise OutsideError("gh-missing", message, "Provide both, or set `finish: branch`.")
    repository = remote_repository(clone)
    question = ["repo", "view", "--json=name"]
    login = "gh auth login"
    if repository:
        question.append(str(repository))
        login += f" --hostname {repository.host}"
    result = _gh(clone, question, QUESTION_SECONDS)
    if not result.code:
        return
    if gh.NO_REPOSITORY.search(result.tail) or gh.NO_CONNECTION.search(result.tail):
        message = f"gh can't reach {repository or 'a repository'} for the remote {clone.remote}."
        fix = "Check the remote's address and `gh auth status`, or set `finish: branch`."
        raise OutsideError("gh-failed", message, f"{_quoted(result)} {fix}")
    if gh.is_logged_out(result.code, result.tail):
        message = "gh is not logged in, or its token was refused."
        raise OutsideError("gh-failed", message, f"Run `{login}`, or set `finish: branch`.")


def description(job: DeliveryJob, report: str, commit: str, overlaps: str) -> str:
    """Any warning, then why the change is made and what it changes, and then the report."""
    from sdd.checking.summary.fork import Fork
    from sdd.checking.summary.page import render_lead  # It is slow to import.

    before, after = job.base.now, job.base.at(commit)
    change = Change(after, job.name, after.archived()[undated(job.name)])
    fork = Fork(str(job.base), before.commit, head=commit)
    parts = [
        before.templates.render("documents/overlaps.md", overlaps=overlaps) if overlaps else "",
        render_lead(before, change, fork, MAX_PULL_REQUEST_CHARACTERS // 2),
        report.replace(_NO_TASKS, ""),
    ]
    return "\n".join(f"{part.rstrip()}\n" for part in parts if part)


def open_pull_request(job: DeliveryJob, text: str, commit: str, closes: str) -> OpenedRequest:
    """One that is open already gets the new body. Links lead to `commit`."""
    repository = remote_repository(job.clone)
    where = _where(job.clone)
    arguments = ["pr", "create", f"--base={job.base.branch}", f"--head={job.branch}"]
    arguments += [f"--title={job.title}", "--body-file=-", *where]
    body = _sealed(closes + _body(text, repository, commit))
    result = _gh(job.clone, arguments, NETWORK_SECONDS, stdin=body)
    if result.code != 0 and "already exists" not in result.tail:
        fix = f"{_quoted(result)} See `gh auth status`."
        raise OutsideError("gh-failed", f"gh {result.ending}, and opened no pull request.", fix)
    addresses = [word for word in result.tail.split() if "://" in word]
    address = addresses[-1] if addresses else job.branch
    if result.code == 0:
        return OpenedRequest(address, warnings=[])
    obstacle = _replace_body(job.clone, [*where, "--", address], body)
    if not obstacle:
        return OpenedRequest(address, warnings=[])
    warning = (
        "Its pull request has the new commits, but its body lacks their report: "
        f"{obstacle} The new report is verify-report.md, on the branch."
    )
    return OpenedRequest(address, [warning])


def withdraw_report(job: DeliveryJob, *, awaits_approval: bool) -> None:
    """Before a push: an open pull request must not vouch for work that its report isn't about."""
    address = job.claim.pull_request or _forgotten_request(job)
    if not address:
        return
    job.amend(pull_request=address)
    news = "This branch has new work."
    if awaits_approval:
        news = "Don't merge: this branch has new work, which awaits a second check."
    notice = f"**{news}** Its report is verify-report.md, on the branch."
    warning = f"{notice} **What follows is about an earlier diff.**"
    target = [*_where(job.clone), "--", address]
    if obstacle := _replace_body(job.clone, target, _sealed(f"{notice}\n\n"), warning):
        message = "The body of its pull request would vouch for another diff, and can't be updated."
        raise OutsideError("gh-failed", message, f"{obstacle} See `gh auth status`.")


def _forgotten_request(job: DeliveryJob) -> str:
    """The address of one that was opened under an earlier claim, or by hand."""
    if job.base.settings.finish != "pr" or not job.is_handed_over():
        return ""
    question = ["pr", "view", "--json=url", "--jq=.url", *_where(job.clone), "--", job.branch]
    result = _gh(job.clone, question, QUESTION_SECONDS)
    if result.code == 0:
        return result.tail.rpartition("\n")[2]
    if "no pull requests found" in result.tail:
        return ""
    message = f"gh can't tell whether {job.branch} has a pull request."
    raise OutsideError("gh-failed", message, f"{_quoted(result)} See `gh auth status`.")


def _sealed(body: str) -> str:
    """With a hash, by which a later delivery can tell that nobody has edited it."""
    return f"{body}{_SEAL_OPENING}{digest(body.split())} -->\n"


def _added_after_seal(body: str) -> str | None:
    """What people have written after sdd's text. None if they may have edited that too."""
    earlier, _, rest = body.partition(_SEAL_OPENING)
    seal, _, added = rest.partition(" -->")
    if seal != digest(earlier.split()):
        return None
    return added.rstrip() + "\n"


def _replace_body(clone: Clone, target: list[str], body: str, warning: str = "") -> str:
    """Returns why it didn't. People's text stays: amid sdd's own, all of it, under `warning`."""
    shown = gh.run(
        clone.top, ["pr", "view", "--json=body", "--jq=.body", *target], QUESTION_SECONDS
    )
    if shown.code != 0:
        return "gh couldn't read it."
    added = _added_after_seal(shown.out)
    if added is not None:
        body = body.rstrip() + added
    elif warning:
        earlier = _WARNING.sub("", shown.out).rstrip()
        body = f"{warning} {_WARNING_MARK}\n\n{earlier}\n"
    else:
        return "it may hold someone's edits, so sdd has left it."
    result = _gh(clone, ["pr", "edit", "--body-file=-", *target], NETWORK_SECONDS, stdin=body)
    if result.code != 0:
        return f"gh couldn't edit it. {_quoted(result)}"
    return ""


def _where(clone: Clone) -> list[str]:
    repository = remote_repository(clone)
    return [f"--repo={repository}"] if repository else []


def _body(report: str, repository: ForgeRepository | None, commit: str) -> str:
    address = repository.address if repository else ".."  # From a pull request's own page.
    body = without_closing(with_absolute_links(scrub_for_git(report), address, commit))
    if len(body) <= MAX_PULL_REQUEST_CHARACTERS:
        return body
    whole_lines = body[:MAX_PULL_REQUEST_CHARACTERS].rpartition("\n")[0]
    return f"{whole_lines}\n\nThe rest is in verify-report.md, on this branch.\n"


def _gh(clone: Clone, arguments: list[str], seconds: int, stdin: str = "") -> ProgramResult:
    result = gh.run(clone.top, arguments, seconds, stdin)
    said = safe_text(f"{result.err}\n{result.out}").strip()
    return ProgramResult("gh", result.code, seconds, said[-TAIL_CHARACTERS:])


def _quoted(result: ProgramResult) -> str:
    """For an error's fix. Its message is stored in the claim, and so holds no program's output."""
    return f'It said: "{" ".join(result.tail.split())}"'
