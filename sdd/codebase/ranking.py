"""Ranks the files that a topic touches, with their best lines and the reasons. No model."""

from dataclasses import dataclass
from os.path import splitext

from sdd.codebase import signals
from sdd.codebase.index import Index, Progress, consult
from sdd.codebase.inquiry import Inquiry, best
from sdd.codebase.kinds import subject
from sdd.codebase.signals import Evidence
from sdd.codebase.topic import read_topic
from sdd.codebase.view import Codebase
from sdd.codebase.words import terms
from sdd.documents.pins import Span

# Fitted by benchmarks/fit_weights.py. From `active` on, each builds on the scores so far.
WEIGHTS = {
    signals.traceback: 2.2,
    signals.mentioned: 2.5,
    signals.defines: 0.8,
    signals.path_words: 1.0,
    signals.name_words: 0.8,
    signals.text: 0.8,
    signals.title: 1.4,
    signals.phrases: 0.8,
    signals.history: 1.8,
    signals.tested: 1.0,
    signals.active: 3.1,
    signals.substantial: 1.1,
    signals.peripheral: -2.2,
    signals.imported: 1.5,
    signals.passage: 1.7,
}
MAX_TESTS, MAX_DOCS = 5, 3


@dataclass(frozen=True)
class Hit:
    """Scores compare only within one list of one survey."""

    path: str
    score: float
    lines: tuple[Span, ...]
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Ranking:
    """Each list is best first. In a project that is mostly docs, the docs are among `files`."""

    files: tuple[Hit, ...]
    tests: tuple[Hit, ...]
    docs: tuple[Hit, ...]


def rank(
    codebase: Codebase, topic: str, limit: int = 10, progress: Progress | None = None
) -> Ranking:
    """`progress` is told how many files are indexed, of how many, whenever some need it."""
    parsed = read_topic(topic)

    def ask(index: Index) -> Ranking:
        inquiry = Inquiry(index, parsed)
        evidence = weigh(inquiry)
        files = _hits(inquiry, inquiry.scores, limit, evidence)
        docs = {} if "docs" in inquiry.kinds else inquiry.matching("docs")
        tests = _tests(inquiry, files, min(limit, MAX_TESTS))
        return Ranking(files, tests, _hits(inquiry, docs, min(limit, MAX_DOCS), []))

    return consult(codebase, ask, progress)


def weigh(inquiry: Inquiry) -> list[Evidence]:
    """Add every signal to the inquiry's scores, and return what each one found."""
    found = []
    for signal, weight in WEIGHTS.items():
        found.append(signal(inquiry))
        for path, strength in found[-1].strengths.items():
            inquiry.scores[path] = inquiry.scores.get(path, 0) + weight * strength
    return found


def _tests(inquiry: Inquiry, files: tuple[Hit, ...], limit: int) -> tuple[Hit, ...]:
    """Tests that match the topic, and those named after a leading file."""
    leaders = {subject(hit.path): (rank, hit) for rank, hit in [*enumerate(files[:5], 2)][::-1]}
    scores, reasons = dict(inquiry.tests), {}
    for path, entry in inquiry.index.files.items():
        if entry.kind == "tests" and (leader := leaders.get(subject(path))):
            scores[path] = scores.get(path, 0) + 0.6 / leader[0]
            reasons[path] = f"named after {leader[1].path}"
    return _hits(inquiry, scores, limit, [Evidence({}, reasons)])


def _hits(
    inquiry: Inquiry, scores: dict[str, float], limit: int, evidence: list[Evidence]
) -> tuple[Hit, ...]:
    hits, topic = [], inquiry.topic
    for path in best(scores, limit):
        passages = inquiry.passages(path)
        reasons = [some.reasons[path] for some in evidence if path in some.reasons]
        matched = [term for passage in passages for term in passage.terms]
        place = terms(splitext(path)[0])
        # Some word of a long topic is in nearly every path, which is no news.
        named = [term for term in (topic.title if matched else topic.weights) if term in place]
        for verb, found in (("path has", named), ("matches", matched)):
            if words := [*dict.fromkeys(topic.words[term] for term in found)]:
                reasons.append(f"{verb} {', '.join(words[:4])}")
        spans = tuple(passage.span for passage in passages)
        told = tuple(reasons) or ("a weak link through history or imports",)
        hits.append(Hit(path, round(scores[path], 3), spans, told))
    return tuple(hits)
