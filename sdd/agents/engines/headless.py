"""What the `claude` and `opencode` engines share: an agent CLI, run once for each message.

The CLI reaches this process's own toolbox, so there is one ledger. It runs in an empty folder
outside the project, where it finds none of the repository's hooks or settings.
"""

import asyncio
import json
import os
import queue
import re
import shutil
import subprocess
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from sdd import disk
from sdd.agents.engine import EngineRun
from sdd.agents.toolbox import Outcome
from sdd.errors import OutsideError, UsageError
from sdd.process import spawn

SILENCE_SECONDS = 900
PARTING_SECONDS = 5


def query(program: str, *arguments: str) -> dict[str, Any]:
    """What a CLI answers in JSON, asked away from any repository; nothing if it can't."""
    if not (path := shutil.which(program)):
        return {}
    with (
        suppress(OSError, ValueError, TypeError, subprocess.TimeoutExpired),
        tempfile.TemporaryDirectory() as empty,
        tempfile.TemporaryFile() as answer,
        spawn(
            [os.path.abspath(path), *arguments],
            cwd=Path(empty),
            env={**os.environ, "PWD": empty},
            stdin=subprocess.DEVNULL,
            stdout=answer,
            stderr=subprocess.DEVNULL,
        ) as process,
    ):
        process.wait(20)
        answer.seek(0)
        return dict(json.load(answer))
    return {}


class Headless(ABC):
    """`run.history` holds each message, and the CLI's session id once the model has had it."""

    program: str
    login: str

    def __init__(self, run: EngineRun) -> None:
        if not (path := shutil.which(self.program)):
            message = f"{self.program} is not installed, or is not on the PATH."
            raise OutsideError("engine-missing", message, "Install it, or take another --engine.")
        if not re.fullmatch(r"[\w.:/@\[\]-]*", run.model):  # It may come from the repository.
            message = f"{run.model!r} is not a model's name."
            raise UsageError("unknown-model", message, "Check --model and `sdd.model`.")
        self.run, self.path = run, os.path.abspath(path)
        self.folder = disk.state_folder(run.toolbox.reader.project.root) / "engine"
        self.folder.mkdir(exist_ok=True)

    @abstractmethod
    def command(self, url: str, scratch: Path, session: str) -> tuple[list[str], dict[str, str]]:
        """The CLI's arguments, and what to add to its environment."""

    @abstractmethod
    def hear(self, event: dict[str, Any]) -> None:
        """Take one event from the CLI's output; set `done` at the one that ends the reply."""

    def send(self, message: str) -> str:
        from sdd.agents import serve

        history = self.run.history
        history.append({"message": message})
        self.run.checkpoint()
        heard = max((at for at, entry in enumerate(history) if "session" in entry), default=-1)
        self.reply, self.done, self.connected = "", False, False
        self._turns_after_report = 0
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.run.options.observer.step(f"starting {self.program}", self.run.usage)
        with (
            tempfile.TemporaryDirectory(prefix="sdd-") as name,
            serve.on_loopback(serve.server(self._tools, self._relay)) as url,
        ):
            scratch = Path(name)
            unheard = "\n\n".join(entry["message"] for entry in history[heard + 1 :])
            disk.write_text(scratch / "message", unheard)
            disk.write_text(scratch / "system", self.run.system)
            session = history[heard]["session"] if heard >= 0 else ""
            self._execute(scratch, *self.command(url, scratch, session))
        return self.reply

    def close(self) -> None:
        return  # Nothing runs between messages.

    def turn(self, session: str) -> None:
        """The model has begun to answer."""
        run = self.run
        if not self.connected:
            raise self.failure("server-not-connected")
        if run.toolbox.finished:
            self._turns_after_report += 1
        else:
            run.check_limits()
        if "session" not in run.history[-1]:
            run.history.append({"session": session})
            run.checkpoint()
        run.usage.turns += 1
        self.reply, self.done = "", False
        run.options.observer.step("thinking", run.usage)

    def failure(self, code: str, detail: object = "") -> OutsideError:
        what, fix = {
            "logged-out": ("is not logged in", f"Run `{self.login}`."),
            "server-not-connected": (
                "did not connect to sdd's tools",
                "Check that its settings allow MCP servers, and reach 127.0.0.1 without a proxy.",
            ),
            "session-lost": ("no longer has this conversation", "Start again without --resume."),
            "engine-failed": ("failed", f"Check that `{self.program}` works and is up to date."),
        }[code]
        told = " ".join(str(detail).split())[-500:].rstrip(".")
        return OutsideError(code, f"{self.program} {what}{f': {told}' if told else ''}.", fix)

    def _execute(self, scratch: Path, arguments: list[str], extra: dict[str, str]) -> None:
        direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
        direct = direct if direct == "*" else f"{direct},127.0.0.1".lstrip(",")
        env = {**os.environ, "NO_PROXY": direct, "no_proxy": direct, "PWD": str(self.folder)}
        with (
            (scratch / "message").open("rb") as message,
            (scratch / "errors").open("wb") as errors,
            spawn(
                [self.path, *arguments],
                cwd=self.folder,
                env=env | extra,
                stdin=message,
                stdout=subprocess.PIPE,
                stderr=errors,
            ) as process,
        ):
            threading.Thread(target=self._listen, args=(process.stdout,), daemon=True).start()
            self._follow(process)
            with suppress(subprocess.TimeoutExpired):  # It saves its session as it leaves.
                process.wait(PARTING_SECONDS)
        if not self.done and not self.run.toolbox.finished:
            told = (scratch / "errors").read_text("utf-8", "replace").strip()
            code = "session-lost" if "Session not found" in told else "engine-failed"
            raise self.failure(code, told or f"it stopped early, with code {process.returncode}")

    def _follow(self, process: "subprocess.Popen[bytes]") -> None:
        """Events and tool calls are all handled here, in order, where Ctrl-C can reach them."""
        run, last = self.run, time.monotonic()
        while self._turns_after_report <= 2:  # It may sign off, but not work on.
            try:
                item = self._inbox.get(timeout=0.2)  # Windows can't interrupt an endless wait.
            except queue.Empty:
                silence = time.monotonic() - last
                if silence > SILENCE_SECONDS:
                    raise self.failure("engine-failed", f"silent for {silence:.0f} s") from None
                if process.poll() is None or silence < PARTING_SECONDS:
                    continue
                item = None  # It has gone, and a child of its own holds the pipe open.
            if item is None:
                return
            if isinstance(item, tuple):
                name, arguments, answer = item
                outcome = run.call(name, arguments)
                run.checkpoint()
                answer.set_result((outcome, run.toolbox.finished or run.turns_left <= 0))
            else:
                try:
                    self.hear(item)
                except (LookupError, TypeError, AttributeError):
                    raise self.failure("engine-failed", "sdd can't read its output") from None
            last = time.monotonic()

    def _listen(self, lines: Any) -> None:
        with suppress(ValueError, OSError):
            for line in lines:
                with suppress(ValueError):
                    if isinstance(event := json.loads(line), dict):
                        self._inbox.put(event)
        self._inbox.put(None)

    def _tools(self) -> list[dict[str, Any]]:
        self.connected = True
        return self.run.tools

    async def _relay(self, name: str, arguments: dict[str, Any]) -> tuple[Outcome, bool]:
        answer: Future[tuple[Outcome, bool]] = Future()
        answer.set_running_or_notify_cancel()
        self._inbox.put((name, arguments, answer))
        return await asyncio.wrap_future(answer)
