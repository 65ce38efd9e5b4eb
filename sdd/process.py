"""Running another program so that nothing it starts outlives it, even if sdd is killed.

Run as a script, this file is the guard: it waits for its stdin to close, which happens however
sdd ends, and then ends the program's descendants.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

GRACE_SECONDS = 3
_POLL_SECONDS = 0.02
# Out of reach of the terminal's Ctrl-C. Each platform ignores the other's option.
_DETACHED: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


def find(program: str, cwd: Path, path: str | None = None) -> str | None:
    """A program's whole name: Windows finds neither npm's `.cmd` files nor a path from `cwd`."""
    if os.path.dirname(program):
        program = str(Path(cwd, program))
    return shutil.which(program, path=path)


@contextmanager
def spawn(
    argv: Sequence[str] | str, *, cwd: Path, env: Mapping[str, str] | None = None, **options: Any
) -> Iterator["subprocess.Popen[Any]"]:
    """Start a program. Leaving the block ends it and all that it started, so wait for it inside.

    `env` is the whole environment and `options` are Popen's. A text is a line for the shell.
    """
    if env is None:
        env = os.environ
    marker = f"SDD_RUN_{os.urandom(8).hex().upper()}"  # The descendants inherit this variable.
    env = {**env, marker: "1"}
    if not isinstance(argv, str):
        program = find(argv[0], cwd, env.get("PATH")) or argv[0]
        argv = [program, *argv[1:]]
    shell = isinstance(argv, str)
    with _start_guard(marker) as guard:
        assert guard.stdin
        process = subprocess.Popen(argv, cwd=cwd, env=env, shell=shell, **_DETACHED, **options)
        with process:
            try:
                guard.stdin.write(b"%d" % process.pid)
                yield process
            finally:
                guard.communicate()  # Closes its stdin, and waits until it has done its work.
                process.kill()


def _start_guard(marker: str) -> "subprocess.Popen[bytes]":
    # With -P, the modules beside this file can't shadow those that the guard imports.
    command = [sys.executable, "-P", __file__, marker]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0, **_DETACHED
    )


def _guard(marker: str) -> None:
    """Once stdin closes, ask each descendant to end; after the grace period, kill the rest."""
    import psutil

    guard_started = psutil.Process().create_time()
    program_pid = int(sys.stdin.read() or -1)
    kill_after = time.monotonic() + GRACE_SECONDS
    give_up_after = kill_after + GRACE_SECONDS
    signalled: set[Any] = set()

    def started_by_program(process: Any) -> bool:
        """A daemon leaves the session but keeps the marker; `env -i` does the opposite."""
        if sys.platform == "win32":
            session = process.pid
        else:
            session = os.getsid(process.pid)
        if process.create_time() < guard_started:
            return False
        return session == program_pid or marker in process.environ()

    def living_family(process: Any) -> list[Any]:
        """The process and its descendants, if it is the program's and still runs."""
        is_target = process in signalled or started_by_program(process)
        if not is_target or process.status() == psutil.STATUS_ZOMBIE:
            return []
        return [process, *process.children(recursive=True)]

    while time.monotonic() < give_up_after:
        living = set()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):  # It has just ended, or is another user's.
                living.update(living_family(process))
        if not living:
            return
        if time.monotonic() > kill_after:
            for process in living:
                with suppress(psutil.Error):
                    process.kill()
        else:
            for process in living - signalled:
                with suppress(psutil.Error):
                    process.terminate()
        signalled |= living
        time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    _guard(sys.argv[1])
