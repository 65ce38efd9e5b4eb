"""An experiment as a document holds it: the command, its files, and what came out.

No template has a say in this text, since it is read back and run.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sdd.documents import escape
from sdd.documents.exploration_blocks import section_end
from sdd.documents.markdown import Document
from sdd.documents.run_regions import (
    EVIDENCE,
    REPRODUCTION,
    RecordedRegion,
    marked,
    recorded_regions,
)
from sdd.errors import SddError

_PURPOSE = (
    "This command fails without the change, and must pass with it. `sdd verify` and `sdd deliver` "
    "run it in a sandbox, from the project's root, with any files that are given here."
)
_OPENING_FENCE = re.compile(r"(?P<indent> {0,3})(?P<fence>`{3,}(?!.*`)|~{3,})")
_LABEL = re.compile(r"[\s*_]*(?P<word>command|file|output)(?![a-z])(?P<rest>.*)", re.IGNORECASE)
_FILE_NAME = re.compile(r"`([^`]+)`")
_NUMBER = re.compile(r"^[*_]*Run (\d{1,6})(?!\d)", re.MULTILINE)
_EXIT_CODE = re.compile(r"exit code (\d{1,3})\b")
_LANGUAGE = re.compile(r"\.([a-z]{1,10})$")
_MAX_PATH = 250


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """Saved runs hold its JSON."""

    command: str
    files: dict[str, str] = field(default_factory=dict)  # Written before the command ran.
    number: int = 0
    code: int | None = None  # None if it was stopped.
    stopped: str = ""  # Why, as in "it ran for over 120 s".
    output: str = ""
    setting: str = ""  # Where it ran, in Markdown, as in "in a fresh copy of the project".
    is_fresh: bool = False  # Whether it is known that no other command had run in that copy.
    as_written: str = ""  # Its region, if it was read from a document.

    @property
    def ending(self) -> str:
        if self.code is None:
            return f"stopped, because {self.stopped}"
        return f"exit code {self.code}"


def is_plain_path(path: str) -> bool:
    """Whether it leads from the root to a place below it, and can be written in a label."""
    if not path.isprintable() or len(path.encode()) > _MAX_PATH or re.search(r"[`\\]", path):
        return False
    return posixpath.normpath(path) == path and path.split("/")[0] not in ("", ".", "..")


def with_evidence(exploration: str, experiments: Sequence[Experiment]) -> str:
    """At the end of Current State, or of the whole text if a template has no such section."""
    if not experiments:
        return exploration
    document = Document(exploration)
    end = section_end(document, "state")
    parts = ["".join(document.lines[:end]).rstrip()]
    for experiment in experiments:
        caption = f"**Run {experiment.number}**, recorded by sdd {experiment.setting}."
        parts.append(experiment.as_written or marked(EVIDENCE, _account(caption, experiment)))
    parts.append("".join(document.lines[end:]).lstrip())
    return "\n\n".join(parts).rstrip() + "\n"


def read_evidence(document: Document) -> list[Experiment]:
    """What can't be read as a run is mere text, and stays where it is."""
    experiments = []
    for region in recorded_regions(document):
        if region.kind != EVIDENCE:
            continue
        try:
            experiment = _read(document, region)
        except SddError:
            continue
        if experiment.number:
            experiments.append(experiment)
    return experiments


def reproduction_section(experiment: Experiment) -> str:
    return f"## Reproduction\n{marked(REPRODUCTION, _account(_PURPOSE, experiment))}\n"


def read_reproduction(ticket: Document) -> Experiment | None:
    """None if the ticket has none. One that can't be understood is refused."""
    regions = [region for region in recorded_regions(ticket) if region.kind == REPRODUCTION]
    if not regions:
        return None
    if len(regions) > 1:
        raise _unreadable("is the ticket's second", regions[1])
    return _read(ticket, regions[0])


def _account(caption: str, experiment: Experiment) -> str:
    parts = [caption, "Command:", escape.fenced(experiment.command, "sh")]
    for path, text in experiment.files.items():
        language = "".join(_LANGUAGE.findall(path))
        parts += [f"File {escape.code(path)}:", escape.fenced(text, language or "text")]
    if experiment.output:
        parts += [f"Output ({experiment.ending}):", escape.fenced(experiment.output, "text")]
    else:
        parts.append(f"Output ({experiment.ending}): none.")
    return "\n\n".join(parts)


def _read(document: Document, region: RecordedRegion) -> Experiment:
    if not region.is_readable:
        raise _unreadable("is in a format that this sdd doesn't know", region)
    lines = [line.rstrip("\r\n") for line in region.span.of(document.lines)]
    commands = []
    files = {}
    output = ""
    for label_line, text in _labelled_blocks(lines):
        label = _LABEL.match(label_line)
        word = label["word"].lower() if label else ""
        path = "".join(_FILE_NAME.findall(label_line)[:1]).removeprefix("./")
        if word == "command":
            commands.append(text)
        elif word == "output":
            output = text
        elif word != "file":
            raise _unreadable("has a code block with no Command, File or Output label", region)
        elif not is_plain_path(path) or path in files:
            raise _unreadable("names a file twice, or not by a path inside the project", region)
        else:
            files[path] = f"{text}\n" if text else ""
    if len(commands) != 1 or not commands[0].strip():
        raise _unreadable("must have one code block labelled `Command:`", region)

    prose = "\n".join(region.span.of(document.prose))
    number = _NUMBER.search(prose)
    code = _EXIT_CODE.search(prose)
    return Experiment(
        command=commands[0],
        files=files,
        number=int(number[1]) if number else 0,
        code=int(code[1]) if code else None,
        output=output,
        as_written="\n".join(lines).strip(),
    )


def _labelled_blocks(lines: list[str]) -> Iterator[tuple[str, str]]:
    """The text of each fenced block, after the last line of words above it."""
    label = ""
    remaining = iter(lines)
    for line in remaining:
        opening = _OPENING_FENCE.match(line)
        if not opening:
            label = line.strip() or label
            continue
        closing = re.compile(rf" {{0,3}}{opening['fence']}+\s*")
        indent = re.compile(rf"^ {{0,{len(opening['indent'])}}}")
        body = []
        for inner in remaining:
            if closing.fullmatch(inner):
                break
            body.append(indent.sub("", inner))
        yield label, "\n".join(body)
        label = ""


def _unreadable(fault: str, region: RecordedRegion) -> SddError:
    message = f"The reproduction {fault}, so it can't be run."
    fix = "Restore the section from git, or delete it."
    return SddError("reproduction-unreadable", message, fix, line=region.span.start)
