"""Rendering an override in a process of its own, within limits of time, memory and length.

A single step of a template, such as `2 ** 10**10`, can run for ever, even while it is compiled.
No thread can be stopped in such a step, but a process can. Run as a module, this is that process.
"""

import atexit
import faulthandler
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any

import psutil

from sdd.errors import SddError
from sdd.jinja import ReadOverride, Renderer, broken
from sdd.portable import pickled

SECONDS = 5
MAX_MEMORY_BYTES = 200_000_000
MAX_CHARACTERS = 2_000_000
_POLL_SECONDS = 0.005


class _Stopped(Exception):
    """The process was over a limit, or has died. The text says which."""


class _Worker:
    """The other process, from this side. It serves one rendering after another."""

    def __init__(self) -> None:
        import_path = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            cwd=os.path.dirname(sys.executable),  # Windows can't delete a folder that is in use.
            env=os.environ | {"PYTHONPATH": import_path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._python = psutil.Process(self._process.pid)
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.blamed = ""  # The override that it came to last.
        threading.Thread(target=self._collect, daemon=True).start()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def render(self, name: str, values: Mapping[str, Any] | None, read: ReadOverride) -> str:
        self._tell((name, values))
        deadline = float("inf")
        while True:
            match self._wait_for_message(deadline):
                case ("starting", pid):
                    self._python = psutil.Process(pid)  # On Windows, what we start is a launcher.
                    deadline = time.monotonic() + SECONDS
                case ("read", path):
                    override = read(path)
                    if override is not None:
                        self.blamed = path
                    self._tell(override)
                case ("rendered", str() as text):
                    if len(text) > MAX_CHARACTERS:
                        raise _Stopped(f"it gives more than {MAX_CHARACTERS:,} characters")
                    return text
                case ("failed", SddError() as error):
                    raise error
                case _:
                    raise _Stopped("the process that renders it ended")

    def stop(self) -> None:
        with suppress(psutil.Error):
            self._python.kill()
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _tell(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # If it has died, the end of its output will say so.
            _send(self._process.stdin, message)

    def _wait_for_message(self, deadline: float) -> Any:
        while time.monotonic() < deadline:
            with suppress(psutil.Error):
                if self._python.memory_info().rss > MAX_MEMORY_BYTES:
                    raise _Stopped(f"it needs more than {MAX_MEMORY_BYTES // 10**6} MB of memory")
            with suppress(queue.Empty):
                return self._inbox.get(timeout=_POLL_SECONDS)
        raise _Stopped(f"it takes more than {SECONDS} seconds")

    def _collect(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output, suppress(Exception):  # It may end at any byte.
            while True:
                self._inbox.put(pickle.load(output))
        self._inbox.put(None)


_idle_workers: list[_Worker] = []


def render(name: str, values: Mapping[str, Any] | None, read: ReadOverride, override: str) -> str:
    """As `Renderer.render`. `override` is the path of the first one that the template needs."""
    worker = _take_worker()
    worker.blamed = override
    try:
        text = worker.render(name, values, read)
    except _Stopped as reason:
        worker.stop()
        raise broken(worker.blamed, str(reason)) from None
    except BaseException:
        worker.stop()
        raise
    _idle_workers.append(worker)
    return text


def _take_worker() -> _Worker:
    with suppress(IndexError):
        worker = _idle_workers.pop()
        if worker.is_running:
            return worker
        worker.stop()
    return _Worker()


@atexit.register
def _stop_idle_workers() -> None:
    while _idle_workers:
        _idle_workers.pop().stop()


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickled(message))
    stream.flush()


def _serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    """It ends with its input, which closes however sdd ends."""

    def read(path: str) -> str | None:
        _send(answers, ("read", path))
        override: str | None = pickle.load(requests)
        return override

    while True:
        name, values = pickle.load(requests)
        _send(answers, ("starting", os.getpid()))
        # For when sdd is killed meanwhile. This timer needs no help from the interpreter.
        faulthandler.dump_traceback_later(2 * SECONDS, exit=True)
        try:
            text = Renderer(read).render(name, values)
            _send(answers, ("rendered", text[: MAX_CHARACTERS + 1]))
        except SddError as error:
            _send(answers, ("failed", error))
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve(sys.stdin.buffer, sys.stdout.buffer)
