"""The specs and changes that deal with a topic or its code, so that past reasoning is found."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sdd.codebase.index import rarity
from sdd.codebase.topic import Topic, read_topic
from sdd.codebase.words import terms
from sdd.errors import SddError
from sdd.project.project import CHANGES, SPECS, Project

LIMIT = 5
_TELLING = ("proposal.md", "exploration.md", "explore.md", "design.md", "tasks.md")


@dataclass(frozen=True)
class Relative:
    name: str
    path: str
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Related:
    specs: tuple[Relative, ...]
    changes: tuple[Relative, ...]


def related(project: Project, topic: str, paths: Sequence[str]) -> Related:
    """`paths` are the files that the topic touches, best first. The unreadable is passed over."""
    specs, changes = [], []
    with suppress(SddError, OSError):
        for path in project.markdown_under(SPECS):
            name = path.removeprefix(f"{SPECS}/").removesuffix("/spec.md").removesuffix(".md")
            specs.append((name, _read(project, [path])))
    with suppress(SddError, OSError):
        for name in project.changes():
            changes.append((name, _documents(project, f"{CHANGES}/{name}")))
        for name, folder in project.archived().items():
            changes.append((name, _documents(project, folder)))
    parsed = read_topic(topic)
    return Related(_closest(specs, parsed, paths), _closest(changes, parsed, paths))


def _documents(project: Project, folder: str) -> dict[str, str]:
    with suppress(SddError, OSError):
        present = {entry.name.lower(): entry.name for entry in project.entries(folder)}
        return _read(project, [f"{folder}/{present[name]}" for name in _TELLING if name in present])
    return {}


def _read(project: Project, paths: list[str]) -> dict[str, str]:
    texts = {}
    for path in paths:
        with suppress(SddError):
            if not project.codebase.hidden(path) and (text := project.read(path)):
                texts[path] = text
    return texts


def _closest(
    candidates: list[tuple[str, dict[str, str]]], topic: Topic, paths: Sequence[str]
) -> tuple[Relative, ...]:
    """Words count in a candidate's name and first document; a citation counts in any."""
    documents = [(name, texts) for name, texts in candidates if texts]
    counts = [Counter(terms(f"{name} " * 5 + next(iter(t.values())))) for name, t in documents]
    spread = Counter(term for count in counts for term in topic.weights.keys() & count.keys())
    weights = {term: topic.weights[term] * rarity(spread[term], len(counts)) for term in spread}
    # Measured against the weightiest few, or a long topic would never be matched well enough.
    enough = sum(sorted(weights.values())[-8:]) or 1
    found = []
    for (name, texts), count in zip(documents, counts, strict=True):
        shares = {t: weights[t] * count[t] / (count[t] + 1) for t in topic.weights if t in count}
        shared = sorted(shares, key=lambda term: -shares[term])[:8]
        cited = [path for path in paths[:10] if any(_cites(text, path) for text in texts.values())]
        score = sum(shares[term] for term in shared) / enough
        score += sum(0.5 / (1 + paths.index(path)) for path in cited)
        if cited or score >= 0.3:
            words = [*dict.fromkeys(topic.words[term] for term in shared)][:4]
            told = {"cites": cited[:3], "matches": words}
            reasons = tuple(f"{verb} {', '.join(what)}" for verb, what in told.items() if what)
            found.append((score, Relative(name, next(iter(texts)), reasons)))
    return tuple(relative for _, relative in sorted(found, key=lambda pair: -pair[0])[:LIMIT])


def _cites(text: str, path: str) -> bool:
    return path in text and bool(re.search(rf"(?<![\w-])(?<!\w/){re.escape(path)}(?!\w)", text))
