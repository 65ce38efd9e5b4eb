"""Running another program so that nothing it starts outlives it, even if sdd is killed.

Run as a script, this file is the guard: it waits for its stdin to close, which happens however
sdd ends, and then ends the program's descendants.
"""

import errno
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
_WINDOWS_ENDINGS = (".com", ".exe", ".bat", ".cmd")  # What Windows starts by itself.
# Out of reach of the terminal's Ctrl-C. Each platform ignores the other's option.
_DETACHED: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


def find(program: str, cwd: Path = Path(), path: str | None = None) -> str | None:
    """A program's file: by its path from `cwd` if it has a folder, and else on the PATH."""
    if os.path.dirname(program):
        program = str(Path(cwd, program))
    if sys.platform == "win32":
        return find_on_windows(program, os.environ.get("PATH", "") if path is None else path)
    return shutil.which(program, path=path)


def find_on_windows(program: str, path: str) -> str | None:
    """`shutil.which` would look in the current folder first, which may be a stranger's clone.

    Before Python 3.12, it also adds no `.exe` or `.cmd` to a name that has a folder.
    """
    endings = ("",) if program.lower().endswith(_WINDOWS_ENDINGS) else _WINDOWS_ENDINGS
    places = [program]
    if not os.path.dirname(program):
        folders = [folder.strip('"') for folder in path.split(";")]
        places = [os.path.join(folder, program) for folder in folders if os.path.isabs(folder)]
    for place in places:
        for ending in endings:
            if os.path.isfile(place + ending):
                return os.path.abspath(place + ending)
    return None


def kill_with_children(process: "subprocess.Popen[Any]") -> None:
    """On Windows a program is often a launcher, whose child would go on and hold the pipes open."""
    if sys.platform == "win32" and process.poll() is None:
        import psutil

        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
    process.kill()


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
    shell = isinstance(argv, str)
    if not isinstance(argv, str):
        argv = _startable(argv, find(argv[0], cwd, env.get("PATH")))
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


def _startable(argv: Sequence[str], found: str | None) -> Sequence[str] | str:
    """What Popen needs to start the program that was found, with these very arguments."""
    from sdd.batch_files import batch_line, is_batch_file  # The guard must import none of sdd.

    program, *arguments = argv
    if sys.platform == "win32":
        if not found:  # Windows would go on to look in the current folder.
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), program)
        if is_batch_file(found):
            return batch_line([found, *arguments])
    return [found or program, *arguments]


def _start_guard(marker: str) -> "subprocess.Popen[bytes]":
    # With -P, the modules beside this file can't shadow those that the guard imports.
    command = [sys.executable, "-P", __file__, marker]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0, **_DETACHED
    )


def _guard(marker: str) -> None:
    """Once stdin closes, ask each descendant to end; after the grace period, kill the rest."""
    import psutil

    guard = psutil.Process()
    if sys.platform == "win32":  # A launcher may have started this one later than the program.
        guard = guard.parent() or guard
    guard_started = guard.create_time()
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
