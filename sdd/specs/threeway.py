"""Joining two edits of one requirement: scenario by scenario, then sentence by sentence by git."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from sdd import git
from sdd.documents.specs import Requirement

# After the space in "One. Two", and after every line end.
_SENTENCE_END = re.compile(r"(?<=[.!?] )(?=\S)|(?<=\n)")
# In the files that git merges, a line is either this mark and some text, or stands for a line end.
_TEXT_MARK = "="
_LINE_END = "n"


def join_edits(base: Requirement, now: Requirement, wanted: Requirement) -> Requirement | None:
    """`wanted`, keeping what the spec has gained and lost since `base`; None if they clash."""
    if now.words == base.words:
        return wanted
    base_parts = _parts_by_title(base)
    now_parts = _parts_by_title(now)
    wanted_parts = _parts_by_title(wanted)
    parts = []
    for key in now_parts | wanted_parts:
        text = _join_texts(
            base=base_parts.get(key, ""),
            now=now_parts.get(key, ""),
            wanted=wanted_parts.get(key, ""),
        )
        if text is None:
            return None
        title, _ = key
        if text:
            parts.append((title, f"{text}\n\n"))
        elif not title:  # An empty scenario is gone, but the statement always has its place.
            parts.append((title, "\n"))
    return replace(wanted, parts=tuple(parts))


def _parts_by_title(requirement: Requirement) -> dict[tuple[str, int], str]:
    """Two scenarios may share a title, so each key is a title and which use of it this is."""
    uses: Counter[str] = Counter()
    parts = {}
    for title, text in requirement.parts:
        uses[title] += 1
        parts[title, uses[title]] = text.rstrip()
    return parts


@lru_cache(maxsize=1024)
def _join_texts(base: str, now: str, wanted: str) -> str | None:
    """One part with both edits, or None if they clash. An absent part is ""."""
    if wanted.split() in (base.split(), now.split()):
        return now
    if now.split() == base.split():
        return wanted
    if not (base and now and wanted):  # Both added it, or one edited what the other deleted.
        return None
    return _join_with_git(base, now, wanted)


def _join_with_git(base: str, now: str, wanted: str) -> str | None:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="sdd-") as temporary:
        folder = Path(temporary)
        for name, text in (("ours", now), ("base", base), ("theirs", wanted)):
            (folder / name).write_bytes(_to_sentence_lines(text).encode(errors="replace"))
        merged = git.attempt(folder, "merge-file", "-p", "ours", "base", "theirs")
    if merged.returncode:
        return None
    return _from_sentence_lines(merged.stdout)


def _to_sentence_lines(text: str) -> str:
    """A line for each sentence and for each gap, since git takes adjacent edits for a clash."""
    lines = []
    for piece in _SENTENCE_END.split(f"{text}\n"):
        if not piece:
            continue
        sentence, gap = piece[:-1], piece[-1]
        lines.append(_TEXT_MARK + sentence)
        if gap == "\n":
            lines.append(_LINE_END)
        else:
            lines.append(_TEXT_MARK + gap)
    return "\n".join(lines) + "\n"


def _from_sentence_lines(lines: str) -> str:
    pieces = []
    for line in lines.split("\n"):
        if line == _LINE_END:
            pieces.append("\n")
        else:
            pieces.append(line.removeprefix(_TEXT_MARK))
    return "".join(pieces).rstrip()
