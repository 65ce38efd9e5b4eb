"""Follows a page of the manual as its reader would.

A `console` block holds commands and what each prints. A command succeeds, unless it ends in a
comment such as `# exits 1`. A `diff` block edits a file, and a `markdown` or `python` block is all
of one. That file is the last one that the paragraph above names. An `sh` block is only shown.
"""

import re
import subprocess
from typing import NamedTuple

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_FILE_NAME = re.compile(r"`([\w/.-]+\.\w+)`")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_EXIT_CODE = re.compile(r"  # exits (\d)$")


class Block(NamedTuple):
    language: str
    text: str
    lead: str  # The paragraph above it.


def blocks(page):
    for match in _BLOCK.finditer(page):
        lead = page[: match.start()].rstrip().rpartition("\n\n")[2]
        yield Block(match[1], match[2], lead)


def commands(block):
    """Each command of a console block, and the output that is shown for it."""
    before, *entries = re.split(r"^\$ ", block.text, flags=re.MULTILINE)
    assert not before, f"This output has no command: {before}"
    return [entry.split("\n", 1) for entry in entries]


def shows(shown, printed):
    """Whether this is the output. `…` stands for whole lines, or for a part of its own line."""
    pattern = ""
    for line in _DATE.sub("DATE", shown).splitlines():
        if line == "…":
            pattern += r"(?:.*\n)*"
        else:
            pattern += ".*".join(map(re.escape, line.split("…"))) + r"\n"
    return bool(re.fullmatch(pattern, _DATE.sub("DATE", printed)))


class Reader:
    """Someone at a shell. `transcript` has each command that was typed, and what it printed."""

    def __init__(self, folder):
        self.folder = folder
        self.transcript = []

    def follow(self, block):
        if block.language == "console":
            for command, shown in commands(block):
                self._type(command, shown)
        elif block.language == "diff":
            self._edit(block)
        elif block.language in ("markdown", "python"):
            self._save(block)
        else:
            assert block.language == "sh", f"Nothing says how to follow this block: {block}"

    def _type(self, command, shown):
        if command.startswith("cd "):
            self.folder /= command.removeprefix("cd ")
            return
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.transcript.append((command, done.stdout))
        stated = _EXIT_CODE.search(command)
        report = f"$ {command}\n{done.stdout}\nThe page shows:\n{shown}"
        assert done.returncode == (int(stated[1]) if stated else 0), report
        assert shows(shown, done.stdout), report

    def _edit(self, block):
        lines = block.text.splitlines(keepends=True)
        old = "".join(line[1:] for line in lines if not line.startswith("+"))
        new = "".join(line[1:] for line in lines if not line.startswith("-"))
        path = self._file_of(block)
        text = path.read_text(encoding="utf-8")
        assert text.count(old) == 1, f"{path.name} should have this once:\n{old}"
        path.write_text(text.replace(old, new), encoding="utf-8")

    def _save(self, block):
        path = self._file_of(block)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(block.text, encoding="utf-8")

    def _file_of(self, block):
        return self.folder / _FILE_NAME.findall(block.lead)[-1]
