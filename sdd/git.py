"""Running git, with the settings that could start another program switched off."""

import io
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from sdd.errors import OutsideError
from sdd.process import find, kill_with_children

_SETTINGS = (
    *("core.fsmonitor=false", "core.quotepath=false", "log.showSignature=false"),
    "core.longpaths=true",  # For Windows, where a worktree's paths soon pass 260 characters.
)
# A git hook exports these, and they would point every call at the hook's repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_ENVIRONMENT = {
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_MESSAGES": "C",
}
# A partial clone would fetch what it lacks, by a command that its own configuration may name.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_BLOBS_PER_CALL = 500
# What running or browsing the code leaves behind. It is never work, ignored or not.
LITTER = ("__pycache__/", ".coverage", ".DS_Store")

# Exit codes. The first two are those of `grep` and `check-ignore`, and the others are `attempt`'s.
NOTHING_FOUND = 1
FIRST_ERROR = 2
TIMED_OUT = 124  # As the `timeout` program has it.
OVERFLOWED = 125


def environment() -> dict[str, str]:
    """This process's environment, fit for a program that will work in some other repository."""
    return {key: value for key, value in os.environ.items() if key not in _INHERITED}


def attempt(
    cwd: Path,
    *args: str,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    max_bytes: int | None = None,
) -> subprocess.CompletedProcess[str]:
    """Run git and return whatever happened. Line ends and odd bytes pass through unchanged.

    With `max_bytes`, git gets no input, and is stopped once it has printed that much.
    """
    command = [_program(os.environ.get("PATH", ""))]
    for setting in _SETTINGS:
        command += ["-c", setting]
    command += args
    env = {**environment(), **_ENVIRONMENT, **(env or {})}
    try:
        if max_bytes:
            result = _run_up_to(max_bytes, command, cwd, env, timeout)
        else:
            result = _run(_encode(stdin), command, cwd, env, timeout)
    except FileNotFoundError as error:
        if error.filename != "git":  # It is `cwd` that is missing, or too long a line for Windows.
            raise
        raise _missing() from None
    except subprocess.TimeoutExpired:
        complaint = f"no answer in {timeout} seconds"
        return subprocess.CompletedProcess(args, TIMED_OUT, stdout="", stderr=complaint)
    return subprocess.CompletedProcess(
        args, result.returncode, stdout=_decode(result.stdout), stderr=_decode(result.stderr)
    )


@cache
def _program(path: str) -> str:
    """Given only the name, Windows would take a git.exe in the current folder first."""
    if sys.platform == "win32":
        found = find("git.exe", path=path)
        if not found:
            raise _missing()
        return found
    return "git"


def _missing() -> OutsideError:
    fix = "Install git, then run this again."
    return OutsideError("git-missing", "git is not on the PATH.", fix)


def _run(
    stdin: bytes, command: list[str], cwd: Path, env: Mapping[str, str], timeout: float | None
) -> subprocess.CompletedProcess[bytes]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe) as git:
        try:
            output, errors = git.communicate(stdin, timeout)
        finally:
            kill_with_children(git)
    return subprocess.CompletedProcess(command, git.returncode, output, errors)


def _run_up_to(
    max_bytes: int, command: list[str], cwd: Path, env: Mapping[str, str], timeout: float | None
) -> subprocess.CompletedProcess[bytes]:
    import tempfile
    from concurrent.futures import ThreadPoolExecutor

    with (
        tempfile.TemporaryFile() as errors,
        ThreadPoolExecutor(max_workers=1) as reading,
        subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process,
    ):
        assert process.stdout
        try:
            output = reading.submit(process.stdout.read, max_bytes).result(timeout)
            status = OVERFLOWED if len(output) == max_bytes else process.wait(timeout)
        except TimeoutError:
            raise subprocess.TimeoutExpired(command, timeout or 0) from None
        finally:
            kill_with_children(process)
        errors.seek(0)
        return subprocess.CompletedProcess(command, status, output, errors.read(max_bytes))


def git(cwd: Path, *args: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """Run git and return its output, or fail with its own words."""
    result = attempt(cwd, *args, stdin=stdin, env=env)
    if result.returncode:
        complaint = (result.stderr or result.stdout).strip()
        raise OutsideError(
            "git-failed",
            f"git {args[0]} failed in {cwd}: {complaint}",
            "Mend what git reports, then run this again.",
        )
    return result.stdout


def blobs(
    cwd: Path, names: Sequence[str], env: Mapping[str, str] | None = None
) -> Iterator[bytes | None]:
    """The content of each object (an id, or `commit:path`) in turn; None where git has none."""
    for start in range(0, len(names), _BLOBS_PER_CALL):
        batch = names[start : start + _BLOBS_PER_CALL]
        result = attempt(cwd, "cat-file", "--batch", stdin="\n".join(batch) + "\n", env=env)
        output = io.BytesIO(_encode(result.stdout))
        for _ in batch:
            yield _read_blob(output)


def _read_blob(output: io.BytesIO) -> bytes | None:
    """Git answers `<id> <type> <size>`, the content and a newline; or just `<name> missing`."""
    header = re.fullmatch(rb"[0-9a-f]+ \w+ (?P<size>\d+)\n", output.readline())
    if not header:
        return None
    with_newline = output.read(int(header["size"]) + 1)
    return with_newline[:-1]


def top_level(folder: Path) -> Path | None:
    """The top of the work tree that holds the folder. It starts no process."""
    for candidate in (folder, *folder.parents):
        if (candidate / ".git").exists():
            return candidate
    return None


def commit_id(cwd: Path, revision: str = "HEAD") -> str:
    """The commit that a revision names, or "" if it names none."""
    name = f"{revision}^{{commit}}"
    result = attempt(cwd, "rev-parse", "-q", "--verify", "--end-of-options", name)
    return result.stdout.strip()


def worktrees(cwd: Path) -> list[dict[str, str]]:
    """What git says of each: `worktree`, which is its path, `HEAD`, `branch` and so on."""
    entries = []
    for entry in git(cwd, "worktree", "list", "--porcelain").strip("\n").split("\n\n"):
        facts = {}
        for line in entry.splitlines():
            key, _, value = line.partition(" ")
            facts[key] = value
        entries.append(facts)
    return entries


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")
