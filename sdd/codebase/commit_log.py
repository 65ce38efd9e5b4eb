"""The commits that changed some paths or some text, as far as a model may see them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from subprocess import CompletedProcess

from sdd import git
from sdd.codebase.view import Codebase
from sdd.errors import SddError

SECONDS = 30
_MAX_LOG_BYTES = 4_000_000
_COMMITS_READ_PER_SHOWN = 3  # Those that changed only hidden files are dropped.
_WITH_PATHSPEC_MAGIC = {"GIT_LITERAL_PATHSPECS": "0"}


@dataclass(frozen=True)
class Commit:
    id: str
    date: str
    subject: str
    paths: list[str]


@dataclass(frozen=True)
class CommitLog:
    commits: list[Commit] = field(default_factory=list)
    has_older: bool = False  # Whether the reading stopped before the history did.
    failure: str = ""  # Git's words, if it gave up.


def history(codebase: Codebase, paths: list[str], text: str, limit: int) -> list[Commit]:
    """Some recent commits to these paths, for a caller that doesn't claim that they are all."""
    return read_commit_log(codebase, [literally(path) for path in paths], text, limit).commits


def literally(path: str) -> str:
    """The pathspec of exactly this path."""
    return f":(literal){path}"


def read_commit_log(
    codebase: Codebase,
    pathspecs: list[str],
    text: str,
    limit: int,
    withheld: Callable[[str], bool] = lambda path: False,
) -> CommitLog:
    """The newest that changed these, or added or removed `text`. Hidden files don't show."""
    if not codebase.top or not git.commit_id(codebase.root):
        return CommitLog()
    asked = (limit + 1) * _COMMITS_READ_PER_SHOWN
    result = _run_log(codebase.root, pathspecs, text, asked)
    logged = _commits_in(result.stdout)

    changed: set[str] = set()
    for commit in logged:
        changed.update(path for path in commit.paths if not withheld(path))
    showable = showable_among(codebase, changed)
    commits = []
    for commit in logged:
        shown_paths = [path for path in commit.paths if path in showable]
        if shown_paths:
            commits.append(replace(commit, paths=shown_paths))

    overflowed = result.returncode == git.OVERFLOWED
    failure = ""
    if result.returncode and not overflowed:
        failure = result.stderr.strip().rpartition("\n")[2] or "git crashed"
    has_older = overflowed or len(logged) == asked or len(commits) > limit
    return CommitLog(commits[:limit], has_older, failure)


def is_shallow(codebase: Codebase) -> bool:
    """Whether this clone lacks the commits before some point."""
    answer = git.attempt(codebase.root, "rev-parse", "--is-shallow-repository")
    return answer.stdout.strip() == "true"


def _run_log(root: Path, pathspecs: list[str], text: str, limit: int) -> CompletedProcess[str]:
    command = ["log", "-z", f"-n{limit}", "--format=%x00%h %as %s", "--name-only", "--relative"]
    command += ["--no-renames", "--no-merges", "--no-textconv", "--no-ext-diff", "--no-color"]
    command += ["--root", "--no-follow", "--encoding=UTF-8"]  # Whatever the user's settings say.
    if text:
        command.append(f"-S{text}")
    env = git.OFFLINE | _WITH_PATHSPEC_MAGIC
    result = git.attempt(
        root, *command, "--", *pathspecs, env=env, timeout=SECONDS, max_bytes=_MAX_LOG_BYTES
    )
    if result.returncode == git.TIMED_OUT:
        message = f"git took more than {SECONDS} seconds."
        raise SddError("too-slow", message, "Narrow it with `path`.")
    return result


def _commits_in(log_output: str) -> list[Commit]:
    whole_fields, _, _ = log_output.rpartition("\0")  # The output may have been cut short.
    commits = []
    # Each commit comes as "\0ID DATE SUBJECT\0\nPATH\0PATH\0".
    for record in whole_fields.split("\0\0"):
        heading, *names = record.strip("\0").split("\0")
        if heading:
            short_id, date, subject = heading.split(" ", 2)
            commits.append(Commit(short_id, date, subject, [name.lstrip("\n") for name in names]))
    return commits


def showable_among(codebase: Codebase, paths: set[str]) -> set[str]:
    """The paths that are visible now, or would be if they still existed."""
    visible = paths & codebase.files().keys()
    gone = {path for path in paths - visible if not codebase.hidden(path)}
    request = "".join(f"./{path}\0" for path in gone)
    # Without the index, a path that has since come to lie in a submodule is no error.
    command = ["check-ignore", "--no-index", "-z", "--stdin"]
    result = git.attempt(
        codebase.root, *command, stdin=request, env=_WITH_PATHSPEC_MAGIC, timeout=SECONDS
    )
    if result.returncode >= git.FIRST_ERROR:
        return visible
    ignored = {path.removeprefix("./") for path in result.stdout.split("\0")}
    return visible | (gone - ignored)
