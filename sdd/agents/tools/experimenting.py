"""The `run` tool: a command in the throwaway copy, inside the sandbox."""

import posixpath

from pydantic import ConfigDict, Field

from sdd.agents.reader import Reader
from sdd.agents.reports import Report
from sdd.documents.runs import is_plain_path
from sdd.errors import SddError

MAX_COMMAND = 20_000
MAX_FILES = 20
MAX_FILE_CHARACTERS = 100_000  # Of all the files together.


class RunArguments(Report):
    model_config = ConfigDict(str_strip_whitespace=False)  # A file's blanks may be the point.

    command: str = Field(max_length=MAX_COMMAND)
    files: dict[str, str] = Field(default={}, max_length=MAX_FILES)
    fresh: bool = False


def run_command(reader: Reader, command: str, files: dict[str, str], fresh: bool) -> str:
    if not command.strip() or "\0" in command:
        raise SddError("usage", "`command` is empty, or holds a NUL.", "Give a line for bash.")
    if sum(map(len, files.values())) > MAX_FILE_CHARACTERS:
        message = f"The files come to over {MAX_FILE_CHARACTERS:,} characters."
        raise SddError("too-large", message, "Have the command make the large ones.")
    by_path = {_file_path(reader, path): text for path, text in files.items()}
    if fresh:
        reader.lab.close()
    command = command.strip().encode(errors="replace").decode()
    run = reader.lab.run(reader.project.codebase, reader.withheld, command, by_path)

    where = ", in a fresh copy" if run.is_fresh else ""
    return f"Run {run.number}{where}: {run.ending}.\n{run.output or '[No output.]'}"


def _file_path(reader: Reader, written: str) -> str:
    path = reader.project.codebase.relative(written)
    if not is_plain_path(path):
        name = posixpath.basename(written)[:50]
        fix = "Give a short path from the project's root, such as tests/test_repro.py."
        raise SddError("bad-path", f"{name!r} can't be the name of a file.", fix)
    return path
