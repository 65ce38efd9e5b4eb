"""The specs and changes that deal with a topic or its code, so that past reasoning is found."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from sdd.codebase.index import rarity
from sdd.codebase.topic import Topic, read_topic
from sdd.codebase.words import terms
from sdd.documents.drop_note import NO_REASON
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, SPECS, Project, undated
from sdd.wording import shortened

MAX_RELATIVES = 5
MAX_DROPPED = 3
_NAME_REPEATS = 5  # A word in the name counts as this many in the text.
_SCORED_TERMS = 8
_SCORED_PATHS = 10
_CITATION_SCORE = 0.5  # For citing the best path. The second is worth half of it, and so on.
_MIN_SCORE = 0.3  # For a candidate that cites nothing.
_MIN_WORD_SCORE = 0.2  # For a change to be on the topic's subject.
_MIN_CITATION_SCORE = 0.25  # For a change on another subject: it cites one of the best two files.
_SHOWN_PATHS = 3
_SHOWN_WORDS = 4
_SHOWN_REASON = 200  # Characters.
_BOILERPLATE = re.compile(r"^(?:## |<!-- sdd:).*", re.MULTILINE)  # What every ticket has.


@dataclass(frozen=True)
class Relative:
    name: str
    path: str
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Related:
    specs: tuple[Relative, ...]
    changes: tuple[Relative, ...]
    folders: tuple[str, ...] = ()  # Of every change on the topic's subject, nearest first.


class _ScoredRelative(NamedTuple):
    score: float
    relative: Relative
    candidate: "_Candidate"
    citation_score: float
    is_on_subject: bool  # By its words. To cite the same large file is not enough.

    @property
    def word_score(self) -> float:
        return self.score - self.citation_score

    @property
    def is_worth_naming(self) -> bool:
        is_close = self.word_score >= _MIN_SCORE or self.citation_score >= _MIN_CITATION_SCORE
        return self.is_on_subject or is_close

    def concerns(self, names: Sequence[str]) -> bool:
        """Whether it is on the subject, or has one of these names as code or in a link."""
        named = re.compile(rf"[`:.](?:{'|'.join(map(re.escape, names))})[`(]")
        return self.is_on_subject or any(map(named.search, self.candidate.texts.values()))


class _Candidate(NamedTuple):
    """A spec or a change, with its documents' texts by path. The first is its main document."""

    name: str
    texts: dict[str, str]
    folder: str = ""
    why_dropped: str = ""

    @property
    def main_path(self) -> str:
        return next(iter(self.texts))

    def count_terms(self) -> Counter[str]:
        repeated_name = f"{self.name} " * _NAME_REPEATS
        text = _BOILERPLATE.sub("", self.texts[self.main_path])
        return Counter(terms(f"{repeated_name}{text} {self.why_dropped}"))

    def is_about(self, matched: Collection[str], topic: Topic) -> bool:
        """One word of a longer topic is chance, unless the name or the title has it."""
        if len(matched) > 1 or len(matched) == len(topic.weights):
            return True
        titles = re.findall(r"(?m)^# .*", self.texts[self.main_path])[:1]
        return not set(matched).isdisjoint(terms(" ".join([self.name, *titles])))

    def cites(self, path: str) -> bool:
        """Whether a document has the whole path: `a.py` is not in `data.py` or `src/a.py`."""
        for text in self.texts.values():
            if path in text and re.search(rf"(?<![\w-])(?<!\w/){re.escape(path)}(?!\w)", text):
                return True
        return False


def related(
    project: Project, topic: str, paths: Sequence[str], names: Sequence[str] = ()
) -> Related:
    """`paths` are the files that the topic touches, best first. The unreadable is passed over.

    With the `names` of the definitions that it touches, to share only a file is not enough.
    """
    parsed_topic = read_topic(topic)
    specs = _matching(_read_specs(project), parsed_topic, paths)
    changes = _matching(_read_changes(project), parsed_topic, paths)
    changes = [entry for entry in changes if entry.is_worth_naming]
    if names:
        specs = [entry for entry in specs if entry.concerns(names)]
        changes = [entry for entry in changes if entry.concerns(names)]
    on_subject = [entry for entry in changes if entry.is_on_subject]
    on_subject.sort(key=lambda entry: -entry.word_score)
    # However much was built on the same files, what was given up is worth knowing.
    dropped = [entry for entry in on_subject if entry.candidate.why_dropped][:MAX_DROPPED]
    shown = changes[:MAX_RELATIVES] + dropped
    return Related(
        specs=tuple(entry.relative for entry in specs[:MAX_RELATIVES]),
        changes=tuple(dict.fromkeys(entry.relative for entry in shown)),
        folders=tuple(entry.candidate.folder for entry in on_subject),
    )


def _read_specs(project: Project) -> list[_Candidate]:
    candidates = []
    with suppress(SddError, OSError):  # Those read before a failure still count.
        for path in project.markdown_under(SPECS):
            name = path.removeprefix(f"{SPECS}/").removesuffix("/spec.md").removesuffix(".md")
            candidates.append(_Candidate(name, _read_texts(project, [path])))
    return candidates


def _read_changes(project: Project) -> list[_Candidate]:
    changes = []
    try:
        for name in project.changes():
            changes.append(Change(project, name))
        for folder in project.archive_folders():
            changes.append(Change(project, undated(folder), f"{ARCHIVE}/{folder}"))
    except (SddError, OSError):
        pass  # Those listed before the failure still count.
    return [_read_change(change) for change in changes]


def _read_change(change: Change) -> _Candidate:
    try:
        texts = _read_texts(change.project, _document_paths(change))
    except (SddError, OSError):
        texts = {}
    why_dropped = ""
    if texts and (drop := change.drop):
        why_dropped = NO_REASON if change.project.codebase.hidden(drop.note) else drop.reason
    return _Candidate(change.name, texts, change.folder, why_dropped)


def _document_paths(change: Change) -> list[str]:
    """The change's files other than its specs. The ticket is first, as it says the most."""
    kinds = [kind.id for kind in change.schema.kinds if kind.is_one_file]
    return list(dict.fromkeys(change.path(kind) for kind in ["proposal", *kinds]))


def _read_texts(project: Project, paths: list[str]) -> dict[str, str]:
    """Each file's text, less the excluded, the unreadable and the empty."""
    texts = {}
    for path in paths:
        try:
            if project.codebase.hidden(path):
                continue
            text = project.read(path)
        except SddError:
            continue
        if text:
            texts[path] = text
    return texts


def _matching(
    candidates: list[_Candidate], topic: Topic, paths: Sequence[str]
) -> list[_ScoredRelative]:
    """Words count in a candidate's name and main document; a citation counts in any document."""
    candidates = [candidate for candidate in candidates if candidate.texts]
    term_counts = [candidate.count_terms() for candidate in candidates]
    weights = _term_weights(topic, term_counts)
    # Measured against the weightiest few, or a long topic would never be matched well enough.
    full_match = sum(sorted(weights.values())[-_SCORED_TERMS:]) or 1

    scored = []
    for candidate, counts in zip(candidates, term_counts, strict=True):
        matches = _best_matches(weights, counts)
        cited = [path for path in paths[:_SCORED_PATHS] if candidate.cites(path)]
        word_score = sum(matches.values()) / full_match
        citation_score = sum(_CITATION_SCORE / (1 + paths.index(path)) for path in cited)
        score = word_score + citation_score
        if cited or score >= _MIN_SCORE:
            words = topic.as_written(list(matches))
            reasons = _reasons(cited, words, candidate.why_dropped)
            relative = Relative(candidate.name, candidate.main_path, reasons)
            is_on_subject = word_score >= _MIN_WORD_SCORE and candidate.is_about(matches, topic)
            entry = _ScoredRelative(score, relative, candidate, citation_score, is_on_subject)
            scored.append(entry)

    scored.sort(key=lambda entry: -entry.score)
    return scored


def _term_weights(topic: Topic, term_counts: list[Counter[str]]) -> dict[str, float]:
    """The topic's terms that some candidate has. The fewer have one, the more it weighs."""
    candidates_with: Counter[str] = Counter()
    for counts in term_counts:
        candidates_with.update(topic.weights.keys() & counts.keys())
    weights = {}
    for term, weight in topic.weights.items():
        if term in candidates_with:
            weights[term] = weight * rarity(candidates_with[term], len(term_counts))
    return weights


def _best_matches(weights: dict[str, float], counts: Counter[str]) -> dict[str, float]:
    """The terms that score most in one candidate, best first. Each repeat of a term adds less."""
    scores = {}
    for term, weight in weights.items():
        if term in counts:
            scores[term] = weight * counts[term] / (counts[term] + 1)
    best_first = sorted(scores, key=lambda term: -scores[term])
    return {term: scores[term] for term in best_first[:_SCORED_TERMS]}


def _reasons(cited: list[str], words: list[str], why_dropped: str) -> tuple[str, ...]:
    reasons = []
    if why_dropped:
        reasons.append(f"dropped: {shortened(why_dropped, _SHOWN_REASON)}")
    if cited:
        reasons.append(f"cites {', '.join(cited[:_SHOWN_PATHS])}")
    if words:
        reasons.append(f"matches {', '.join(words[:_SHOWN_WORDS])}")
    return tuple(reasons)
