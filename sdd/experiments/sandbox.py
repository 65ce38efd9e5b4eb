"""Finding a sandbox, and testing that it holds. No command ever runs without one."""

import os
import shlex
import shutil
import socket
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sdd.errors import OutsideError, UsageError
from sdd.experiments.confiners import SYSTEM_PATH, Cell, Invocation, in_bubblewrap, in_srt
from sdd.experiments.supervision import Ending, Limits, supervise

LIMITS = Limits()

_SHELL = "/bin/bash"
# The confining program fails with an exit code too, which must never pass for the command's.
_STARTED = "[the sandbox has started]"
_MAX_COMPLAINT = 300
_ON = ("1", "true", "yes", "on")
_OFF = ("", "0", "false", "no", "off")

_GET_BUBBLEWRAP = (
    "Install bubblewrap 0.8 or later, as with `sudo apt install bubblewrap`. On Ubuntu 24.04, also "
    "load the AppArmor profile bwrap-userns-restrict; a container must allow user namespaces."
)
_GET_SRT = "Install it with `npm install -g @anthropic-ai/sandbox-runtime`."
_PROBE = """
touch inside || echo "the copy can't be written"
for file in {private}; do cat "$file" >/dev/null 2>&1 && echo "private files can be read"; done
{{ echo >{outside}; }} 2>/dev/null
{{ : <>/dev/tcp/127.0.0.1/{port}; }} 2>/dev/null && echo "the network can be reached"
exit 0
"""


@dataclass(frozen=True)
class Sandbox:
    name: str
    program: str
    confine: Callable[[str, Cell, list[str], Limits], Invocation]
    fix: str

    def run(self, command: str, cell: Cell, limits: Limits | None = None) -> Ending:
        limits = limits or LIMITS
        announced = f'printf %s "{_STARTED}"; exec {_SHELL} -c "$1"'
        argv = [_SHELL, "-c", announced, "bash", command]
        try:
            invocation = self.confine(self.program, cell, argv, limits)
            ending = supervise(invocation.argv, invocation.env, cell.copy, limits)
        except OSError as error:
            raise self.failure(f"didn't start: {error.strerror}") from None
        complaint, started, output = ending.output.partition(_STARTED)
        if not started:
            words = " ".join(complaint.split())[:_MAX_COMPLAINT].rstrip(".")
            raise self.failure(f"didn't start: {words or ending.stopped or 'it gave no reason'}")
        return ending._replace(output=output)

    def failure(self, fault: str) -> OutsideError:
        return OutsideError("no-sandbox", f"The sandbox, {self.name}, {fault}.", self.fix)


def are_experiments_on(flag: bool | None) -> bool:
    """The flag beats `SDD_EXPERIMENTS`. A project's configuration has no say."""
    if flag is not None:
        return flag
    value = os.environ.get("SDD_EXPERIMENTS", "").strip().lower()
    if value not in _ON + _OFF:
        message = f"SDD_EXPERIMENTS is {value!r}, which is neither on nor off."
        raise UsageError("usage", message, "Set it to 1 or 0.")
    return value in _ON


def sandbox_if_asked(flag: bool | None) -> Sandbox | None:
    """None if experiments are off. If they are on and no sandbox holds, they are refused."""
    if not are_experiments_on(flag):
        return None
    try:
        return find_sandbox()
    except OutsideError as error:
        error.message = f"Experiments need a sandbox. {error.message}"
        error.fix += " To go on without them, pass --no-experiments."
        raise


def find_sandbox() -> Sandbox:
    """This machine's sandbox, once it has passed the test; or else the reason why there is none."""
    if sys.platform == "win32":
        message = "sdd has no sandbox for Windows."
        raise OutsideError("no-sandbox", message, "Run sdd in WSL2, with bubblewrap.")
    if sys.platform == "darwin":
        sandbox = Sandbox("srt", shutil.which("srt") or "", in_srt, _GET_SRT)
    else:
        sandbox = Sandbox("bubblewrap", shutil.which("bwrap") or "", in_bubblewrap, _GET_BUBBLEWRAP)
    if not os.path.isabs(sandbox.program):  # A relative one could be the repository's own.
        raise sandbox.failure("is not installed, or is not on the PATH")
    require_holding(sandbox)
    return sandbox


@cache
def require_holding(sandbox: Sandbox) -> None:
    """Try to get out of it, to files and to a server that are made for this test."""
    with (
        tempfile.TemporaryDirectory(prefix="sdd-") as folder,
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        top = Path(folder).resolve()
        copy, checkout = top / "copy", top / "checkout"
        copy.mkdir()
        checkout.mkdir()
        private = [top / "private", checkout / "private"]
        for file in private:
            file.write_text("private")
        outside = top / "outside"
        probe = _PROBE.format(
            private=shlex.join(map(str, private)),
            outside=shlex.quote(str(outside)),
            port=server.getsockname()[1],
        )
        cell = Cell(copy, [checkout], variables={"PATH": os.pathsep.join(SYSTEM_PATH)})
        ending = sandbox.run(probe, cell, Limits())
        faults = list(dict.fromkeys(ending.output.splitlines()))
        if outside.exists():
            faults.append("files outside the copy can be written")
        if ending.code != 0 or not (copy / "inside").exists():
            faults.append("the test didn't run to its end")
    if faults:
        raise sandbox.failure(f"doesn't hold here: {'; '.join(faults)}")
