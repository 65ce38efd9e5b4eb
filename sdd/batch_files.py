"""Giving arguments to a Windows batch file, such as the `claude.cmd` that npm installs.

cmd.exe reads the line before the program does, and Python's own quoting doesn't allow for that.
"""

import os
import re
from collections.abc import Sequence

from sdd.errors import OutsideError

MAX_LINE_CHARACTERS = 8000  # cmd.exe takes 8,191, and a batch file may add words of its own.

_PLAIN_WORD = re.compile(r"[A-Za-z0-9_./:@+\\-]+(?<!\\)")
_BACKSLASHES_BEFORE_QUOTE = re.compile(r'(\\+)(?="|\Z)')
# A `%` can't be escaped between quotes. After it comes an empty piece of a variable that always
# exists, so that no name lies between it and the next `%`.
_PERCENT = "%%cd:~,%"


def is_batch_file(program: str) -> bool:
    return program.lower().endswith((".cmd", ".bat"))


def batch_line(argv: Sequence[str]) -> str:
    """The command line by which the batch file gets these arguments, and nothing else runs."""
    program = argv[0]
    if any("\n" in word or "\r" in word for word in argv):
        raise _refusal(program, "an argument that has a line break")
    words = " ".join(map(cmd_word, argv))
    shell = os.environ.get("COMSPEC", "cmd.exe")
    # No AutoRun commands, no `!name!`, and only the outermost quotes are cmd.exe's own.
    line = f'"{shell}" /d /e:on /v:off /s /c "{words}"'
    if len(line) > MAX_LINE_CHARACTERS:
        raise _refusal(program, f"a line of more than {MAX_LINE_CHARACTERS:,} characters")
    return line


def cmd_word(word: str) -> str:
    """One argument on cmd.exe's command line. A quote is doubled, since `\\"` would end quoting."""
    if _PLAIN_WORD.fullmatch(word):
        return word
    escaped = _BACKSLASHES_BEFORE_QUOTE.sub(r"\1\1", word)
    escaped = escaped.replace('"', '""').replace("%", _PERCENT)
    return f'"{escaped}"'


def _refusal(program: str, what: str) -> OutsideError:
    message = f"{program} is a batch file, to which Windows can't pass {what}."
    fix = "Name the .exe that it starts, or put the long text in a file for it to read."
    return OutsideError("batch-file-limit", message, fix)
