"""A configured command as one line for Windows's cmd.exe, which would run only a first line."""

import os
import re

from sdd.delivery.shell.strict_script import VIEWERS

_QUOTED = re.compile(r'"[^"\n]*"')
_CONTINUATION = re.compile(r"(?: \\|\^|(?<=&&)|(?<=\|))[ \t]*\n\s*")
_COMMENT = re.compile(r"(?i)#|::|rem(?:\s|$)")
_PART_END = r"\n|;(?=\s|$)"  # A semicolon with no space after it is one of a list, as in PATH.
_PROGRAM = r'(?:^|(?<=[&|(]))\s*([^\s&|()<>"]+)'
_VIEWER = "|".join(VIEWERS)
_VIEWERS_AT_END = rf"(?<!\|)(?:\|\s*(?:{_VIEWER})(?:\s[^|&]*)?)+$"


def cmd_line(command: str) -> str:
    parts = [_keep_failure(_with_backslashes(part)) for part in cmd_parts(command)]
    if len(parts) == 1:
        return parts[0]
    return " && ".join(f"({part})" for part in parts)


def cmd_parts(command: str) -> list[str]:
    """The lines, and the pieces between semicolons, less the comments."""
    lines = _CONTINUATION.sub(" ", command).split("\n")
    text = "\n".join(line for line in lines if not _COMMENT.match(line.strip()))
    parts = []
    start = 0
    for end in re.finditer(_PART_END, _masked(text) + "\n"):
        parts.append(text[start : end.start()].strip())
        start = end.end()
    return list(filter(None, parts))


def _with_backslashes(part: str) -> str:
    """To cmd.exe, `./mvnw` is the program `.` with an option. `.\\mvnw` finds mvnw.cmd."""
    for program in re.finditer(_PROGRAM, _masked(part)):
        start, end = program.span(1)
        part = part[:start] + part[start:end].replace("/", "\\") + part[end:]
    return part


def _keep_failure(part: str) -> str:
    """A pipe ends as its last program does, so the output goes through a file instead."""
    viewers = re.search(_VIEWERS_AT_END, _masked(part))
    if not viewers:
        return part
    source, shown = part[: viewers.start()].strip(), part[viewers.start() :]
    log = f'"%TEMP%\\sdd-{os.urandom(8).hex()}.log"'
    on_failure = f"type {log} {shown} & del {log} & exit 1"
    return f"(({source}) > {log} || ({on_failure})) && type {log} {shown} && del {log}"


def _masked(text: str) -> str:
    return _QUOTED.sub(lambda quoted: '"' * len(quoted[0]), text)
