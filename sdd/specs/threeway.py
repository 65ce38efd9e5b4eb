"""Joining two edits of one requirement: scenario by scenario, then sentence by sentence by git."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from sdd import git
from sdd.documents.commonmark import rendered_words
from sdd.documents.specs import Requirement
from sdd.specs.comparison import plain_title

# Before the gap that follows a sentence, or a line.
_AFTER_SENTENCE_OR_LINE = re.compile(r"(?<=\S)(?=[ \t]*\n)|(?<=[.!?])(?= +\S)")
# The same, but not where a line is only wrapped.
_AFTER_SENTENCE_OR_BLOCK = re.compile(
    r"(?<=\S)(?=[ \t]*\n[ \t]*(?:\n|[-*+] |\d+[.)] |[#|>]|```|~~~))|(?<=[.!?])(?=\s+\S)"
)
_SEPARATOR = "-"  # Git takes edits to adjacent lines for a clash, so this stands between them.


def join_edits(base: Requirement, now: Requirement, wanted: Requirement) -> Requirement | None:
    """`wanted`, keeping what the spec has gained and lost since `base`; None if they clash.

    Only the words are joined: links are merged apart from them.
    """
    if now.words == base.words:
        return wanted
    base_parts = _parts_by_title(base.without_links())
    now_parts = _parts_by_title(now.without_links())
    wanted_parts = _parts_by_title(wanted.without_links())
    parts = []
    for key, (title, _) in (now_parts | wanted_parts).items():
        texts = [each.get(key, ("", ""))[1] for each in (base_parts, now_parts, wanted_parts)]
        text = _join_texts(*texts)
        if text is None:
            return None
        if text:
            parts.append((title, f"{text}\n\n"))
        elif not title:  # An empty scenario is gone, but the statement always has its place.
            parts.append((title, "\n"))
    return replace(wanted, parts=tuple(parts))


def _parts_by_title(requirement: Requirement) -> dict[tuple[str, int], tuple[str, str]]:
    """Two scenarios may share a title, so each key is a title and which use of it this is."""
    uses: Counter[str] = Counter()
    parts = {}
    for title, text in requirement.parts:
        plain = plain_title(title)
        uses[plain] += 1
        parts[plain, uses[plain]] = (title, text.rstrip())
    return parts


@lru_cache(maxsize=1024)
def _join_texts(base: str, now: str, wanted: str) -> str | None:
    """One part with both edits, or None if they clash. An absent part is ""."""
    base_words, now_words, wanted_words = map(rendered_words, (base, now, wanted))
    if now.split() == base.split():
        return wanted
    if wanted_words in (base_words, now_words):
        return now
    if now_words == base_words:
        return wanted
    if not (base and now and wanted):  # Both added it, or one edited what the other deleted.
        return None
    for boundary in (_AFTER_SENTENCE_OR_LINE, _AFTER_SENTENCE_OR_BLOCK):
        joined = _join_pieces(boundary.split(base), boundary.split(now), boundary.split(wanted))
        if joined is not None:
            return joined
    return None


def _join_pieces(base: list[str], now: list[str], wanted: list[str]) -> str | None:
    """Git merges what the pieces say, and each then gets its spelling back.

    A piece begins with the gap that parts it from the one before.
    """
    sayings = _merge_with_git(*([_saying(piece) for piece in each] for each in (base, now, wanted)))
    if sayings is None:
        return None
    spellings = [_by_saying(pieces) for pieces in (base, now, wanted)]
    text = ""
    for saying in sayings:
        before, ours, theirs = (each[saying].pop() if each[saying] else "" for each in spellings)
        piece = ours if ours and (ours != before or not theirs) else theirs
        if not piece:  # Git has paired repeated pieces in a way that can't be followed.
            return None
        if text and not piece[0].isspace():
            text += " "
        text += piece if text else piece.lstrip(" ")
    return text


def _saying(piece: str) -> str:
    """A piece on one line, the same however it is formatted. Emphasis may run across pieces."""
    words = " ".join(rendered_words(piece.strip())).replace("_", "*")
    if piece.lstrip().startswith("|"):  # A formatter stretches the rule under a table's header.
        return re.sub("(?:- )+", "- ", words)
    return words


def _by_saying(pieces: list[str]) -> dict[str, list[str]]:
    """The pieces that say each thing, the last of them first."""
    spellings = defaultdict(list)
    for piece in reversed(pieces):
        spellings[_saying(piece)].append(piece)
    return spellings


def _merge_with_git(base: list[str], now: list[str], wanted: list[str]) -> list[str] | None:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="sdd-") as temporary:
        folder = Path(temporary)
        for name, lines in (("ours", now), ("base", base), ("theirs", wanted)):
            text = "".join(f"={line}\n{_SEPARATOR}\n" for line in lines)
            (folder / name).write_bytes(text.encode())
        merged = git.attempt(folder, "merge-file", "-p", "ours", "base", "theirs")
    if merged.returncode:
        return None
    return [line[1:] for line in merged.stdout.split("\n") if line.startswith("=")]
