"""Running the `gh` program, which is the only way to GitHub, and saying why that failed."""

import json
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from sdd import git, process
from sdd.activity import doing
from sdd.errors import OutsideError

TIMEOUT_SECONDS = 120
NO_REPOSITORY = re.compile(
    r"Could not resolve to a Repository|HTTP 404|SAML enforcement|none of the git remotes"
    r"|no git remotes|not a git repository"
)
NO_CONNECTION = re.compile(r"error connecting to|connection refused|actively refused|dial tcp")

_NEEDS_LOGIN = 4  # gh's exit code.
_LOGGED_OUT = re.compile(r"HTTP 401|gh auth login|not logged in")
_RATE_LIMITED = re.compile(r"rate limit|HTTP 429", re.IGNORECASE)
_NO_SUCH_NUMBER = re.compile(r"Could not resolve to an? (?:PullRequest|issue)", re.IGNORECASE)
_BLANKS = re.compile(r"\s*")
_MAX_QUOTED = 300
# Whatever the user has set, the answer must be plain JSON, and gh must ask nothing.
_PLAIN = {"CLICOLOR_FORCE": "0", "GH_FORCE_TTY": "", "GH_DEBUG": "0", "GH_PROMPT_DISABLED": "1"}


class GhResult(NamedTuple):
    """`code` is None if it ran out of time."""

    code: int | None
    out: str
    err: str


def run(cwd: Path, arguments: Sequence[str], seconds: int, stdin: str = "") -> GhResult:
    """Through files, since a process that gh leaves behind would hold a pipe open."""
    with TemporaryFile() as source, TemporaryFile() as out, TemporaryFile() as err:
        source.write(stdin.encode(errors="replace"))
        source.seek(0)
        env = git.environment() | _PLAIN
        streams = {"stdin": source, "stdout": out, "stderr": err}
        with process.spawn(["gh", *arguments], cwd=cwd, env=env, **streams) as running:
            with doing("Waiting for GitHub"), suppress(subprocess.TimeoutExpired):
                running.wait(seconds)
            code = running.returncode
        return GhResult(code, _text_in(out), _text_in(err))


def is_installed(cwd: Path) -> bool:
    return bool(process.find("gh", cwd))


def ask(cwd: Path, subject: str, *arguments: str) -> list[Any]:
    """The JSON that gh prints: one value, or one for each page.

    `subject` names what is asked for, such as `pull request 12`, for the errors.
    """
    result = _run_to_end(cwd, subject, arguments)
    if result.code:
        raise _failure(subject, result.code, result.err)
    try:
        return _json_values(result.out)
    except ValueError:
        raise unexpected_answer(subject) from None


def require_known_host(cwd: Path, subject: str, host: str) -> None:
    """Asked about any other host, gh would send it the token in GH_ENTERPRISE_TOKEN."""
    result = _run_to_end(cwd, subject, ["auth", "status", f"--hostname={host}"])
    # A known host heads the answer even if it is down, which is for the next call to explain.
    if host not in f"{result.out}\n{result.err}".splitlines():
        message = f"gh can't read {subject}: it is not logged in to {host}."
        fix = f"If you trust that host, run `gh auth login --hostname {host}`."
        raise OutsideError("gh-failed", message, fix)


def is_logged_out(exit_code: int | None, output: str) -> bool:
    return exit_code == _NEEDS_LOGIN or bool(_LOGGED_OUT.search(output))


def unexpected_answer(subject: str) -> OutsideError:
    message = f"gh's answer about {subject} is not what GitHub would give."
    return OutsideError("gh-failed", message, "Check `gh auth status`, and upgrade gh.")


def _run_to_end(cwd: Path, subject: str, arguments: Sequence[str]) -> GhResult:
    if not is_installed(cwd):
        message = f"Reading {subject} needs the `gh` program, which is not on the PATH."
        fix = "Install it from https://cli.github.com, then run `gh auth login`."
        raise OutsideError("gh-missing", message, fix)
    result = run(cwd, arguments, TIMEOUT_SECONDS)
    if result.code is None:
        message = f"gh gave no answer about {subject} in {TIMEOUT_SECONDS} seconds."
        raise OutsideError("gh-failed", message, "Check the network, then try again.")
    return result


def _failure(subject: str, exit_code: int, output: str) -> OutsideError:
    """The order counts: gh also suggests a login when no remote is on GitHub."""
    if _RATE_LIMITED.search(output):
        cause = "GitHub's rate limit is reached"
        fix = "Wait, then try again. `gh api rate_limit` shows how long."
    elif NO_CONNECTION.search(output):
        cause = "GitHub can't be reached"
        fix = "Check the network and any proxy, then try again."
    elif _NO_SUCH_NUMBER.search(output):
        cause = "the repository has none of that number"
        fix = "Check the number, and the repository that `gh repo view` shows."
    elif "Could not resolve to a Repository" in output:
        cause = "it finds no GitHub repository of that name"
        fix = "Check the name, and that the account in `gh auth status` may see it."
    elif "has disabled issues" in output:
        cause = "the repository has its issues turned off, as a fork does at first"
        fix = "Give the issue's whole address."
    elif NO_REPOSITORY.search(output):
        cause = "it finds no GitHub repository for this folder"
        fix = "Check `git remote -v` and `gh auth status`, or set GH_REPO to OWNER/NAME."
    elif is_logged_out(exit_code, output):
        cause = "it is not logged in, or its token was refused"
        fix = "Run `gh auth login`."
    else:
        cause = f"it failed with exit code {exit_code}"
        fix = "Check `gh auth status`, then try again."
    said = " ".join(output.split())[:_MAX_QUOTED]
    return OutsideError(
        "gh-failed", f"gh can't read {subject}: {cause}.", f'{fix} It said: "{said}"'
    )


def _text_in(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def _json_values(text: str) -> list[Any]:
    """gh prints one page right after another, and `--slurp` is too new to count on."""
    decoder = json.JSONDecoder()
    text = text.strip()
    values: list[Any] = []
    position = 0
    while position < len(text) or not values:
        value, position = decoder.raw_decode(text, position)
        values.append(value)
        if blanks := _BLANKS.match(text, position):
            position = blanks.end()
    return values
