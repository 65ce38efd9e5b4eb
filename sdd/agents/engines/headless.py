"""What the `claude` and `opencode` engines share: an agent CLI, run once for each message.

The CLI reaches this process's own toolbox, so there is one ledger. It runs in an empty folder
outside the project, where it finds none of the repository's hooks or settings.
"""

import asyncio
import json
import os
import queue
import re
import subprocess
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sdd import disk
from sdd.agents.run import EngineRun
from sdd.agents.toolbox import Outcome
from sdd.errors import OutsideError, UsageError
from sdd.process import find, spawn

SILENCE_SECONDS = 900
PARTING_SECONDS = 5
QUERY_SECONDS = 20
MAX_TURNS_AFTER_REPORT = 2  # The model may sign off, but not work on.

_MODEL_NAME = re.compile(r"[\w.:/@\[\]-]*")

Event = dict[str, Any]


class Launch(NamedTuple):
    """What a CLI needs for one message."""

    url: str  # Of sdd's tools.
    scratch: Path  # A folder for its files.
    system_prompt: Path
    session: str  # The CLI's own id of the conversation, once there is one.


class Command(NamedTuple):
    arguments: list[str]
    environment: dict[str, str]  # It is added to sdd's own.


class _PendingCall(NamedTuple):
    name: str
    arguments: dict[str, Any]
    answer: Future[Outcome]


def require_program(program: str) -> str:
    """The CLI's whole path."""
    path = find(program)
    if not path:
        message = f"{program} is not installed, or is not on the PATH."
        raise OutsideError("engine-missing", message, "Install it, or take another --engine.")
    return os.path.abspath(path)


def query(program: str, *arguments: str) -> dict[str, Any]:
    """What a CLI answers in JSON, asked away from any repository; nothing if it can't."""
    path = find(program)
    if not path:
        return {}
    try:
        return dict(json.loads(_output([os.path.abspath(path), *arguments])))
    except (OSError, ValueError, TypeError, subprocess.TimeoutExpired):
        return {}


class Headless(ABC):
    """The history holds each `message`, and the CLI's `session` id once the model has had it."""

    program: str
    login_command: str

    # How the message in hand is going.
    reply: str
    done: bool
    connected: bool
    _turns_after_report: int

    def __init__(self, run: EngineRun) -> None:
        self._path = require_program(self.program)
        self.model = run.transcript.model
        if not _MODEL_NAME.fullmatch(self.model):  # It may come from the repository.
            message = f"{self.model!r} is not a model's name."
            raise UsageError("unknown-model", message, "Check --model and `sdd.model`.")
        self.run = run
        self._folder = disk.state_folder(run.toolbox.reader.project.root) / "engine"
        self._folder.mkdir(exist_ok=True)
        self._reset()

    @abstractmethod
    def prepare(self, launch: Launch) -> Command:
        """Write what files the CLI needs, and say how to start it."""

    @abstractmethod
    def hear(self, event: Event) -> None:
        """Take one event from the CLI's output; set `done` at the one that ends the reply."""

    def send(self, message: str) -> str:
        from sdd.agents import serve  # It loads the MCP SDK, which `available` doesn't need.

        self.run.transcript.history.append({"message": message})
        self.run.checkpoint()
        self._reset()
        self.run.show_step(f"starting {self.program}")
        session, unheard = _session_and_unheard(self.run.transcript.history)
        server = serve.server(self._serve_definitions, self.run.toolbox.effect, self._relay_call)
        with disk.temporary_folder() as scratch, serve.on_loopback(server) as url:
            launch = Launch(url, scratch, scratch / "system", session)
            disk.write_text(launch.system_prompt, self.run.transcript.system)
            self._execute(self.prepare(launch), unheard, scratch)
        return self.reply

    def close(self) -> None:
        return  # Nothing runs between messages.

    def begin_turn(self, session: str) -> None:
        """Call when the model begins to answer."""
        run = self.run
        if not self.connected:
            raise self.failure("server-not-connected")
        if run.toolbox.finished:
            self._turns_after_report += 1
        else:
            run.check_limits()
        history = run.transcript.history
        if "session" not in history[-1]:
            history.append({"session": session})
            run.checkpoint()
        run.usage.turns += 1
        self.reply = ""
        self.done = False
        run.show_step("thinking")

    def failure(self, code: str, detail: object = "") -> OutsideError:
        complaint, fix = {
            "logged-out": ("is not logged in", f"Run `{self.login_command}`."),
            "server-not-connected": (
                "did not connect to sdd's tools",
                "Check that its settings allow MCP servers, and reach 127.0.0.1 without a proxy.",
            ),
            "session-lost": ("no longer has this conversation", "Start again without --resume."),
            "engine-failed": ("failed", f"Check that `{self.program}` works and is up to date."),
        }[code]
        last_words = " ".join(str(detail).split())[-500:].rstrip(".")
        if last_words:
            complaint += f": {last_words}"
        return OutsideError(code, f"{self.program} {complaint}.", fix)

    def _reset(self) -> None:
        self.reply = ""
        self.done = False
        self.connected = False
        self._turns_after_report = 0
        # Events come from one thread and tool calls from another. None is the end of the output.
        self._inbox: queue.SimpleQueue[Event | _PendingCall | None] = queue.SimpleQueue()

    def _execute(self, command: Command, message: str, scratch: Path) -> None:
        message_file = scratch / "message"
        errors_file = scratch / "errors"
        disk.write_text(message_file, message)
        with (
            message_file.open("rb") as stdin,
            errors_file.open("wb") as stderr,
            spawn(
                [self._path, *command.arguments],
                cwd=self._folder,
                env=_environment(self._folder) | command.environment,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
            ) as process,
        ):
            threading.Thread(target=self._collect, args=(process.stdout,), daemon=True).start()
            self._follow(process)
            with suppress(subprocess.TimeoutExpired):  # It saves its session as it leaves.
                process.wait(PARTING_SECONDS)

        if self.done or self.run.toolbox.finished:
            return
        errors = errors_file.read_text("utf-8", "replace").strip()
        if "Session not found" in errors:
            raise self.failure("session-lost", errors)
        cause = errors or f"it stopped early, with code {process.returncode}"
        raise self.failure("engine-failed", cause)

    def _follow(self, process: "subprocess.Popen[bytes]") -> None:
        """Events and tool calls are all handled here, in order, where Ctrl-C can reach them."""
        while self._turns_after_report <= MAX_TURNS_AFTER_REPORT:
            item = self._wait_for_item(process)
            if item is None:
                return
            if isinstance(item, _PendingCall):
                self._answer(item)
                continue
            try:
                self.hear(item)
            except (LookupError, TypeError, AttributeError):
                raise self.failure("engine-failed", "sdd can't read its output") from None

    def _wait_for_item(self, process: "subprocess.Popen[bytes]") -> Event | _PendingCall | None:
        since = time.monotonic()
        while True:
            with suppress(queue.Empty):
                return self._inbox.get(timeout=0.2)  # Windows can't interrupt an endless wait.
            silence = time.monotonic() - since
            if silence > SILENCE_SECONDS:
                raise self.failure("engine-failed", f"silent for {silence:.0f} s")
            if process.poll() is not None and silence >= PARTING_SECONDS:
                return None  # It has gone, and a child of its own holds the pipe open.

    def _answer(self, call: _PendingCall) -> None:
        outcome = self.run.call(call.name, call.arguments)
        self.run.checkpoint()
        ends_turn = self.run.toolbox.finished or self.run.turns_left <= 0
        call.answer.set_result(outcome._replace(ends_turn=ends_turn))

    def _collect(self, output: Iterable[bytes]) -> None:
        with suppress(ValueError, OSError):  # The pipe is closed under us when the CLI is ended.
            for line in output:
                event = _event(line)
                if event is not None:
                    self._inbox.put(event)
        self._inbox.put(None)

    def _serve_definitions(self) -> list[dict[str, Any]]:
        self.connected = True
        return self.run.transcript.tools

    async def _relay_call(self, name: str, arguments: dict[str, Any]) -> Outcome:
        answer: Future[Outcome] = Future()
        answer.set_running_or_notify_cancel()  # Or a client that hangs up would cancel it.
        self._inbox.put(_PendingCall(name, arguments, answer))
        return await asyncio.wrap_future(answer)


def _output(argv: list[str]) -> bytes:
    with (
        disk.temporary_folder() as empty_folder,
        tempfile.TemporaryFile() as output,
        spawn(
            argv,
            cwd=empty_folder,
            env={**os.environ, "PWD": str(empty_folder)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
        ) as process,
    ):
        process.wait(QUERY_SECONDS)
        output.seek(0)
        return output.read()


def _session_and_unheard(history: list[dict[str, str]]) -> tuple[str, str]:
    """The CLI's latest session id, and the messages that the model has not had in it yet."""
    session = ""
    unheard: list[str] = []
    for entry in history:
        if "session" in entry:
            session = entry["session"]
            unheard = []
        else:
            unheard.append(entry["message"])
    return session, "\n\n".join(unheard)


def _environment(folder: Path) -> dict[str, str]:
    """Ours, but with sdd's tools reached past any proxy."""
    no_proxy = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if no_proxy != "*":
        no_proxy = f"{no_proxy},127.0.0.1".lstrip(",")
    return {**os.environ, "NO_PROXY": no_proxy, "no_proxy": no_proxy, "PWD": str(folder)}


def _event(line: bytes) -> Event | None:
    """A CLI may print other things among its events."""
    try:
        event = json.loads(line)
    except ValueError:
        return None
    if not isinstance(event, dict):
        return None
    return event
