"""The TOPIC argument: its words, quoted or not, and standard input for a `-` among them."""

import codecs
import io
import os
import stat
import sys

from sdd.cli.output import say
from sdd.codebase.topic import MAX_CHARACTERS


def read_topic_argument(
    words: tuple[str, ...], converses: bool = False, noun: str = "topic", scrubs: bool = False
) -> str | None:
    """The words come first, since the first line counts most."""
    typed = " ".join(words)
    if not _asks_for_input(words, converses):
        if not converses and _input_is_redirected():
            say(f"note: Standard input is not read, unless you add - to the {noun}.", err=True)
        return typed if words else None

    piped = _read_input()
    if scrubs:
        piped = _without_secrets(piped)
    question = " ".join(word for word in words if word != "-")
    if not question:
        return piped
    if not piped:
        return typed.removeprefix("- ").removesuffix(" -")
    return question + "\n\n" + piped.removeprefix("\ufeff")


def read_input_bytes(limit: int) -> bytes:
    """A program that calls `run` may have put a stream of text in its place."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        return bytes(sys.stdin.buffer.read(limit))
    return sys.stdin.read(limit).encode(errors="replace") if sys.stdin else b""


def _read_input() -> str:
    if not sys.stdin:
        return ""
    if isinstance(sys.stdin, io.TextIOWrapper) and _is_utf16(sys.stdin):
        sys.stdin.reconfigure(encoding="utf-16", errors="replace")
    return sys.stdin.read(MAX_CHARACTERS + 1)  # One more, so that too long a topic is refused.


def _without_secrets(piped: str) -> str:
    """It may be a log. A text that holds no secret stays as it is."""
    from sdd.scrub import MARK, safe_text

    if len(piped) > MAX_CHARACTERS:  # Made shorter, it would no longer be refused for its lost end.
        return piped
    scrubbed = safe_text(piped)
    if scrubbed.count(MARK) == piped.count(MARK):
        return piped
    say(f"note: What looks like a secret in standard input is replaced by {MARK}.", err=True)
    return scrubbed


def _is_utf16(stream: io.TextIOWrapper) -> bool:
    """As Windows PowerShell saves a log. At a terminal, to peek could swallow the Ctrl-D."""
    if stream.isatty() or not isinstance(stream.buffer, io.BufferedReader):
        return False
    return stream.buffer.peek().startswith(codecs.BOM_UTF16_LE)


def _asks_for_input(words: tuple[str, ...], converses: bool) -> bool:
    """Between words that are typed at a terminal, a dash is punctuation."""
    if "-" in (*words[:1], *words[-1:]):
        return True
    at_terminal = not sys.stdin or sys.stdin.isatty()
    return "-" in words and not at_terminal and not converses


def _input_is_redirected() -> bool:
    """From a pipe, or from a file that holds something. To read it unasked could block for ever."""
    try:
        status = os.fstat(sys.stdin.fileno())
    except (OSError, ValueError, AttributeError):
        return False
    return stat.S_ISFIFO(status.st_mode) or (stat.S_ISREG(status.st_mode) and status.st_size > 0)
