"""Writing the small programs that sdd puts on a command's PATH."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from sdd.batch_files import cmd_word


def write_launcher(file: Path, argv: Sequence[str]) -> None:
    """A program that runs `argv` with its own arguments added."""
    # Windows gets both kinds, since agents there often work in Git's bash.
    _write_program(file, f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n')
    if os.name == "nt":
        _write_batch_file(file, argv)


def write_python_script(file: Path, python: str, source: str) -> None:
    """Both the shell and Python can run it. A `#!` line can't name a path with a space in it."""
    header = f"#!/bin/sh\n'''exec' {shlex.quote(Path(python).as_posix())} \"$0\" \"$@\"\n' '''\n"
    _write_program(file, header + source)
    if os.name == "nt":
        _write_batch_file(file, [python, str(file)])


def quote(word: str) -> str:
    """For the shell that runs a check."""
    if os.name == "nt":
        return cmd_word(word)
    return shlex.quote(word)


def _write_batch_file(file: Path, argv: Sequence[str]) -> None:
    words = " ".join(f'"{word}"' for word in argv).replace("%", "%%")
    # A path that cmd.exe can't spell fails only this file, and only if something runs it.
    Path(f"{file}.cmd").write_text(f"@{words} %*\n", "oem", errors="replace")


def _write_program(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(os.fsencode(text))
    file.chmod(0o755)
