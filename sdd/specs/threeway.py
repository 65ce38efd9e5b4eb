"""Joining two edits of one requirement: scenario by scenario, then sentence by sentence by git."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from sdd import git
from sdd.documents.specs import Requirement

_SENTENCE_END = re.compile(r"(?<=[.!?] )(?=\S)|(?<=\n)")
_GAPS = {"\n": "n", " ": "= "}


def join_edits(base: Requirement, now: Requirement, wanted: Requirement) -> Requirement | None:
    """`wanted`, keeping what the spec has gained and lost since `base`; None if they clash."""
    if now.words == base.words:
        return wanted
    was, ours, theirs = _parts(base), _parts(now), _parts(wanted)
    parts = []
    for key in ours | theirs:
        text = _merged(was.get(key, ""), ours.get(key, ""), theirs.get(key, ""))
        if text is None:
            return None
        if text or not key[0]:
            parts.append((key[0], f"{text}\n\n" if text else "\n"))
    return replace(wanted, parts=tuple(parts))


def _parts(requirement: Requirement) -> dict[tuple[str, int], str]:
    seen: Counter[str] = Counter()
    parts = {}
    for title, text in requirement.parts:
        seen[title] += 1
        parts[title, seen[title]] = text.rstrip()
    return parts


@lru_cache(maxsize=1024)
def _merged(base: str, ours: str, theirs: str) -> str | None:
    if theirs.split() in (base.split(), ours.split()):
        return ours
    if ours.split() == base.split():
        return theirs
    if not (base and ours and theirs):
        return None
    import tempfile

    with tempfile.TemporaryDirectory(prefix="sdd-") as name:
        for file, text in (("ours", ours), ("base", base), ("theirs", theirs)):
            Path(name, file).write_bytes(_by_sentence(text).encode(errors="replace"))
        done = git.attempt(Path(name), "merge-file", "-p", "ours", "base", "theirs")
    if done.returncode:
        return None
    return "".join("\n" if line == "n" else line[1:] for line in done.stdout.split("\n")).rstrip()


def _by_sentence(text: str) -> str:
    """A line for each sentence and for each gap, since git takes adjacent edits for a clash."""
    sentences = filter(None, _SENTENCE_END.split(f"{text}\n"))
    return "".join(f"={each[:-1]}\n{_GAPS[each[-1]]}\n" for each in sentences)
