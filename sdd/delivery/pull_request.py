"""`finish: pr`: opening the pull request, through `gh`."""

from sdd import gh
from sdd.delivery.forge import ForgeRepository, remote_repository, with_absolute_links
from sdd.delivery.job import DeliveryJob
from sdd.delivery.programs import TAIL_CHARACTERS, ProgramResult, safe_text
from sdd.delivery.repository.base import Base
from sdd.delivery.repository.checkout import NETWORK_SECONDS
from sdd.delivery.repository.clone import Clone
from sdd.documents.issue_references import without_closing
from sdd.errors import OutsideError
from sdd.project.change import Change
from sdd.project.project import undated
from sdd.scrub import scrub_for_git

MAX_PULL_REQUEST_CHARACTERS = 60_000
QUESTION_SECONDS = 30
_NO_TASKS = "## Tasks\n\nThe change has no task list.\n\n"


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


def open_pull_request(job: DeliveryJob, report: str, commit: str, closes: str) -> str:
    """Returns its address, or the branch's name if `gh` printed none. Links lead to `commit`."""
    repository = remote_repository(job.clone)
    arguments = ["pr", "create", f"--base={job.base.branch}", f"--head={job.branch}"]
    arguments += [f"--title={job.title}", "--body-file=-"]
    if repository:
        arguments.append(f"--repo={repository}")
    body = closes + _body(report, repository, commit)
    result = _gh(job.clone, arguments, NETWORK_SECONDS, stdin=body)
    if result.code != 0 and "already exists" not in result.tail:
        fix = f"{_quoted(result)} See `gh auth status`."
        raise OutsideError("gh-failed", f"gh {result.ending}, and opened no pull request.", fix)
    for word in reversed(result.tail.split()):
        if "://" in word:
            return word
    return job.branch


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
