"""The program by which the agent runs the configured checks, and nothing else."""

import json
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sdd import disk, git
from sdd.delivery import programs
from sdd.delivery.workbench.launchers import write_launcher
from sdd.wording import join_names

_LOG_FOLDER = ".sdd-checks"
_LINES_OF_A_PASS = 10

# The agent's folder and PYTHONPATH may hold another `sdd`: the one that it is working on.
_START = """\
import sys
sys.path += {path!a}
from sdd.delivery.workbench.agent_checks import main
sys.exit(main({plan!a}, sys.argv[1:]))
"""


def write_program(
    file: Path,
    checks: list[tuple[str, str]],
    root: Path,
    seconds: int,
    env: Mapping[str, str],
) -> None:
    """`checks` has each one's text, and its line for the shell."""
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

    shutil.rmtree(Path(plan["root"], _LOG_FOLDER), ignore_errors=True)
    untracked_before = _untracked(plan)
    failed = []
    for number in arguments or checks:
        text, command = checks[number]
        _say(f"== Check {number}: {text}")
        if not _run(number, command, plan):
            failed.append(number)
    if litter := sorted(_untracked(plan) - untracked_before):
        _say(f"The checks left files that git doesn't ignore: {join_names(litter)}.")
        _say("Unless they belong to the work, remove them or add them to .gitignore.")
    if failed:
        _say(f"Failed checks: {', '.join(failed)}.")
        return 1
    return 0


def _run(number: str, command: str, plan: dict[str, Any]) -> bool:
    """Whether it passed. Only the output's end is shown, or an agent would be shown its start."""
    root = Path(plan["root"])
    env = {**git.environment(), **plan["variables"]}
    with disk.temporary_folder() as folder:
        log = folder / "output"
        result = programs.run(command, root, plan["seconds"], env, log=log)
        lines = result.tail.splitlines()
        shown = "\n".join(lines if result.code != 0 else lines[-_LINES_OF_A_PASS:])
        if _is_cut(shown, log):
            _say(f"[This is the end of the output. All of it is in {_keep(log, number, root)}.]")
    if shown:
        _say(shown)
    _say(f"== Check {number} {result.ending}.")
    return result.code == 0


def _is_cut(shown: str, log: Path) -> bool:
    if log.stat().st_size > programs.TAIL_CHARACTERS:
        return True
    return log.read_bytes().strip().count(b"\n") > shown.count("\n")


def _keep(log: Path, number: str, root: Path) -> str:
    """In the worktree, where the agent may read it, and in a folder that git ignores."""
    disk.write_text(root / _LOG_FOLDER / ".gitignore", "*\n")
    path = f"{_LOG_FOLDER}/{number}.log"
    shutil.move(log, root / path)
    return path


def _untracked(plan: dict[str, Any]) -> set[str]:
    listing = git.attempt(Path(plan["root"]), "ls-files", "-z", "--others", "--exclude-standard")
    return set(listing.stdout.split("\0")[:-1])


def _say(text: str) -> None:
    """As UTF-8, whatever the agent's locale, and at once."""
    sys.stdout.buffer.write(f"{text}\n".encode("utf-8", "replace"))
    sys.stdout.buffer.flush()
