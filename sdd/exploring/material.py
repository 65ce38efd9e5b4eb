"""Material for a topic, such as a log: a stranger's text, which is evidence and never an order."""

import codecs
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sdd.codebase.dependencies.bounds import Bounds, real
from sdd.errors import UsageError
from sdd.exploring.abridging import abridge, gist_of
from sdd.project.project import Project
from sdd.scrub import safe_text, scrub_for_git

MAX_PIECES = 10
MAX_BYTES = 10_000_000  # Of all the pieces together.
SHOWN_CHARACTERS = 30_000  # Likewise.
MAX_NAME_LENGTH = 100
QUOTED_LINES = 6
QUOTED_WIDTH = 200

_BINARY_PROBE_BYTES = 8000
_BYLINE = re.compile(r"\n\[.*")
_SHORTEN = "Attach the part around the failure, such as the output of `tail -n 5000 FILE`."


@dataclass(frozen=True)
class Material:
    """`name` tells the model what it is, such as `error.log`."""

    name: str
    text: str
    left_out: int = 0  # How many lines were cut from it.
    path: str = ""  # Its file, if that lies in the project and git doesn't track it.
    issue: str = ""  # The address of the GitHub issue that it is.
    title: str = ""  # That issue's.


Attachment = str | os.PathLike[str] | Material  # A file, or a text from anywhere else.


def gather(
    project: Project, attach: Attachment | Iterable[Attachment], issue: Material | None = None
) -> list[Material]:
    """Each as a model may see it: scrubbed of secrets, and cut to its share of the room."""
    if isinstance(attach, str | os.PathLike | Material):
        attach = [attach]
    distinct = list(dict.fromkeys(attach))
    if len(distinct) > MAX_PIECES:
        message = f"There are {len(distinct)} attachments, and the limit is {MAX_PIECES}."
        raise UsageError("too-large", message, "Keep those that show the problem.")
    pieces = [each if isinstance(each, Material) else _read(project, each) for each in distinct]
    if sum(len(piece.text) for piece in pieces) > MAX_BYTES:
        raise _too_large("What is attached")
    if issue:
        pieces.insert(0, issue)
    return _within_room([_cleaned(piece) for piece in pieces])


def hide_originals(project: Project, pieces: Sequence[Material]) -> None:
    """A log that lies about in the project would head the survey, secrets and all."""
    project.codebase.also_hidden.update(piece.path for piece in pieces if piece.path)


def decoded(name: str, content: bytes) -> Material:
    """Read one byte more than `MAX_BYTES`, so that too much is refused."""
    if len(content) > MAX_BYTES:
        raise _too_large(name)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # As PowerShell saves it.
        return Material(name, content.decode("utf-16", "replace"))
    if b"\0" in content[:_BINARY_PROBE_BYTES]:
        fix = "Attach a text, such as a log. Unpack one that is compressed."
        raise UsageError("not-text", f"{name} is not text.", fix)
    return Material(name, content.decode("utf-8-sig", "replace"))


def presented(project: Project, pieces: Sequence[Material]) -> str:
    """For a brief. Every line is marked, so that none can pass for the end of the material."""
    if not pieces:
        return ""
    marked = []
    for piece in pieces:
        text = piece.text.replace("</material", "<\\/material")
        marked.append((piece.name, "\n".join(f"| {line}" for line in text.split("\n"))))
    return project.templates.render("prompts/material.md", pieces=marked) + "\n"


def quoted(project: Project, pieces: Sequence[Material]) -> str:
    """For a document that no model wrote: the first few lines that tell what happened."""
    if not pieces:
        return ""
    gists = []
    for piece in pieces:
        lines = scrub_for_git(_gist(piece)).split("\n")[:QUOTED_LINES]
        gists.append((piece.name, "\n".join(line[:QUOTED_WIDTH] for line in lines)))
    return project.templates.render("documents/material.md", pieces=gists) + "\n"


def joined(pieces: Sequence[Material]) -> str:
    return "\n\n".join(piece.text for piece in pieces)


def survey_words(topic: str, pieces: Sequence[Material]) -> str:
    """The topic, and what the material says, less a log's routine."""
    return "\n".join([subject_of(topic, pieces), *map(_gist, pieces)])


def issue_among(pieces: Sequence[Material]) -> Material | None:
    """A resumed run may have been given a second, which then counts."""
    return next((piece for piece in reversed(pieces) if piece.issue), None)


def subject_of(topic: str, pieces: Sequence[Material]) -> str:
    """For a search or a heading: the issue's title, unless the person gave a topic."""
    issue = issue_among(pieces)
    if issue and issue.title and topic == default_topic(pieces):
        return issue.title
    return topic


def default_topic(pieces: Sequence[Material]) -> str:
    """A model takes the topic for the person's own words, so an issue's title stays out of it."""
    if issue := issue_among(pieces):
        return f"What should be done about {issue.name}?"
    return f"What is wrong in {' and '.join(piece.name for piece in pieces)}?"


def cut_notices(pieces: Sequence[Material]) -> list[str]:
    notices = []
    for piece in pieces:
        if piece.left_out:
            kept = "description and its newest and oldest comments"
            if not piece.issue:
                kept = "failures and its two ends"
            notices.append(
                f"{piece.name} is long, so sdd left out or cut {piece.left_out:,} of its lines. "
                f"Its {kept} come first."
            )
    return notices


def _gist(piece: Material) -> str:
    """The lines that say who wrote what in an issue would have a search look for "comment"."""
    if piece.issue:
        return gist_of(_BYLINE.sub("", piece.text))
    return gist_of(piece.text)


def _read(project: Project, written: str | os.PathLike[str]) -> Material:
    """It may be a pipe, and git may ignore it, as it does most logs."""
    file = Path(os.path.abspath(project.start / written))
    bounds = Bounds(project.codebase)
    try:
        if bounds.hides(file):
            message = f"{written} is a secret file by its name, or `sdd.exclude` matches it."
            fix = "Copy what a model may see into another file, and attach that."
            raise UsageError("hidden-file", message, fix)
        with file.open("rb") as stream:
            name = file.name if file.is_file() else "the piped text"
            piece = decoded(name, stream.read(MAX_BYTES + 1))
    except (OSError, ValueError) as error:
        message = f"{file} can't be attached: {getattr(error, 'strerror', error)}."
        raise UsageError("no-such-file", message, "Give --attach the path of a file.") from None
    if real(file).is_relative_to(project.root) and not bounds.is_own(file):
        return replace(piece, path=real(file).relative_to(project.root).as_posix())
    return piece


def _cleaned(piece: Material) -> Material:
    name = " ".join(safe_text(piece.name).replace('"', "'").split())[:MAX_NAME_LENGTH]
    name = name.replace("<", "").replace(">", "") or "material"
    text = safe_text(piece.text.removeprefix("\ufeff")).rstrip().lstrip("\n")
    if not text:
        fix = "A program's errors may need `2>&1` to get into a file. Or leave out --attach."
        raise UsageError("empty-material", f"{name} is empty.", fix)
    return replace(piece, name=name, text=text)


def _within_room(pieces: list[Material]) -> list[Material]:
    """What a short piece doesn't need goes to the longer ones."""
    fitted = {}
    room = SHOWN_CHARACTERS
    for place, piece in enumerate(sorted(pieces, key=lambda piece: len(piece.text))):
        text, left_out = abridge(piece.text, room // (len(pieces) - place))
        fitted[piece] = replace(piece, text=text, left_out=piece.left_out + left_out)
        room -= len(text)
    return [fitted[piece] for piece in pieces]


def _too_large(what: str) -> UsageError:
    return UsageError("too-large", f"{what} is larger than {MAX_BYTES // 10**6} MB.", _SHORTEN)
