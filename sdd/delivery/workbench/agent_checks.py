"""The program by which the agent runs the configured checks, and nothing else."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sdd import disk, git
from sdd.delivery.workbench.launchers import write_launcher
from sdd.process import spawn
from sdd.wording import join_names

# The agent's folder and PYTHONPATH may hold another `sdd`: the one that it is working on.
_START = """\
import sys
sys.path += {path!a}
from sdd.delivery.workbench.agent_checks import main
sys.exit(main({plan!a}, sys.argv[1:]))
"""


def write_program(
    file: Path,
    checks: list[tuple[str, str | list[str]]],
    root: Path,
    seconds: int,
    env: Mapping[str, str],
) -> None:
    """`checks` has each one's text, and what to start for it."""
    # Only what sdd has set, since the rest of the environment may hold secrets.
    variables = {name: value for name, value in env.items() if os.environ.get(name) != value}
    variables["PATH"] = env["PATH"]
    plan = {"checks": checks, "root": str(root), "seconds": seconds, "variables": variables}
    plan_file = file.parent.with_name("checks.json")
    disk.write_text(plan_file, json.dumps(plan))

    holds_sdd = str(Path(disk.__file__).parents[1])
    libraries = [entry for entry in sys.path if entry.endswith("-packages")]
    start_file = file.parent.with_name("run_checks.py")
    disk.write_text(start_file, _START.format(path=[holds_sdd, *libraries], plan=str(plan_file)))
    write_launcher(file, [sys.executable, "-I", str(start_file)])


def main(plan_file: str, arguments: list[str]) -> int:
    plan = json.loads(Path(plan_file).read_text("utf-8"))
    checks = {str(number): check for number, check in enumerate(plan["checks"], start=1)}
    if len(arguments) > 1 or not checks.keys() >= set(arguments):
        _say("With no argument this runs every check, and with a check's number it runs that one.")
        for number, (text, _) in checks.items():
            _say(f"  {number}: {text}")
        return 0 if arguments in (["-h"], ["--help"]) else 2
    if not checks:
        _say("No checks are configured.")

    untracked_before = _untracked(plan)
    failed = []
    for number in arguments or checks:
        text, command = checks[number]
        _say(f"== Check {number}: {text}")
        failure = _run(command, plan)
        _say(f"== Check {number} {failure or 'passed'}.")
        if failure:
            failed.append(number)
    if litter := sorted(_untracked(plan) - untracked_before):
        _say(f"The checks left files that git doesn't ignore: {join_names(litter)}.")
        _say("Unless they belong to the work, remove them or add them to .gitignore.")
    if failed:
        _say(f"Failed checks: {', '.join(failed)}.")
        return 1
    return 0


def _run(command: str | list[str], plan: dict[str, Any]) -> str:
    """How it failed, or ""."""
    env = {**git.environment(), **plan["variables"], "PWD": plan["root"]}
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT}
    try:
        with spawn(command, cwd=Path(plan["root"]), env=env, **streams) as process:
            code = process.wait(plan["seconds"] or None)
    except subprocess.TimeoutExpired:
        return f"timed out after {plan['seconds']} s"
    except OSError as error:
        return f"could not start: {error.strerror}"
    if code:
        return f"failed with exit code {code}"
    return ""


def _untracked(plan: dict[str, Any]) -> set[str]:
    listing = git.attempt(Path(plan["root"]), "ls-files", "-z", "--others", "--exclude-standard")
    return set(listing.stdout.split("\0")[:-1])


def _say(text: str) -> None:
    """As UTF-8, whatever the agent's locale, and ahead of the check's own output."""
    sys.stdout.buffer.write(f"{text}\n".encode("utf-8", "replace"))
    sys.stdout.buffer.flush()
