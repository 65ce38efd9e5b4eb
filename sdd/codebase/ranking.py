"""Ranks the files that a topic touches, with their best lines and the reasons. No model."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os.path import splitext

from sdd.codebase import leads, signals
from sdd.codebase.frame_places import Place
from sdd.codebase.index import Index, Progress, consult
from sdd.codebase.inquiry import Inquiry, Scores, best
from sdd.codebase.kinds import is_setup, kind_of, subject
from sdd.codebase.line_ranking import LEADERS, Leader, Spot, choose_spots, lines_in, weigh_pieces
from sdd.codebase.signals import Evidence
from sdd.codebase.topic import Topic, read_topic
from sdd.codebase.view import Codebase
from sdd.codebase.words import terms
from sdd.documents.span import Span
from sdd.errors import SddError
from sdd.wording import join_names

# A file's score is the sum, over the signals, of the weight times the strength (about 0 to 1).
# Fitted by benchmarks/fit_weights.py. A file's reasons are given in this order too.
WEIGHTS = {
    # The topic points at the file:
    signals.traceback: 2.2,  # it is in a traceback;
    signals.mentioned: 2.5,  # its path is written out;
    signals.defines: 0.8,  # it defines a name that the topic uses.
    # The file shares words with the topic:
    signals.path_words: 1.0,  # in its path;
    signals.name_words: 0.8,  # in the names that it defines;
    signals.text: 0.8,  # in its text;
    signals.title: 1.4,  # in its text, and they are the title's;
    signals.phrases: 0.8,  # in its text, side by side as in the topic.
    # Git ties the file to the topic:
    signals.history: 1.8,  # commits on the topic changed it;
    signals.tested: 1.0,  # it changes with the tests on the topic.
    # The rest build on the scores so far, so their order matters. Whatever the topic:
    signals.active: 3.1,  # it has been changing lately;
    signals.substantial: 1.1,  # it defines much;
    signals.peripheral: -2.2,  # it is configuration, an example, vendored or generated.
    # A closer look at the leading files:
    signals.imported: 1.5,  # one of them imports it;
    signals.passage: 1.7,  # it is one of them, and has the topic's words close together.
}
MAX_TESTS = 5
MAX_DOCS = 3
_LEADERS_WITH_TESTS = 5
_NAMESAKE_BONUS = 0.6  # The best file's test gets a half of it, the next one's a third, and so on.
_MAX_WORDS_IN_REASON = 4
_NAMED_AFTER, _PATH_HAS, _MATCHES = "named after ", "path has ", "matches "
_POINTERS = (leads.REASON, signals.MENTIONED, signals.DEFINES)
_OWN_REASONS = (*_POINTERS, _PATH_HAS, _MATCHES)


@dataclass(frozen=True)
class Hit:
    """Scores compare only within one list of one survey. `lines` are best first."""

    path: str
    score: float
    lines: tuple[Span, ...]
    reasons: tuple[str, ...]

    @property
    def has_own_evidence(self) -> bool:
        """Whether the topic points at it or shares its words. History or an import is none."""
        return any(reason.startswith(_OWN_REASONS) for reason in self.reasons)

    @property
    def is_pointed_at(self) -> bool:
        """Whether the topic names it, or something that it defines."""
        return any(reason.startswith(_POINTERS) for reason in self.reasons)

    @property
    def rests_on_one_word(self) -> bool:
        """Whether all that speaks for it is one word of the topic in its text."""
        reason, *others = self.reasons
        return not others and reason.startswith(_MATCHES) and ", " not in reason

    def is_named_after(self, other: "Hit") -> bool:
        return _NAMED_AFTER + other.path in self.reasons


@dataclass(frozen=True)
class Ranking:
    """Each list is best first. In a project that is mostly docs, the docs are among `files`."""

    files: tuple[Hit, ...]
    tests: tuple[Hit, ...]
    docs: tuple[Hit, ...]
    unindexed: tuple[str, ...] = ()  # Only if no file matches, since one of these might have.
    places: tuple[Place, ...] = ()  # Those of the topic's tracebacks.
    spots: tuple[Spot, ...] = ()  # The `lines` of the leading files, in one ranking.


def rank(
    codebase: Codebase,
    topic: str,
    limit: int = 10,
    progress: Progress | None = None,
    material: str = "",
) -> Ranking:
    """`progress` is told how many files are indexed, of how many, whenever some need it."""
    parsed_topic = read_topic(topic, material)

    def ask(index: Index) -> Ranking:
        inquiry = Inquiry(index, parsed_topic)
        files = _rank_files(inquiry, limit)
        tests = _rank_tests(inquiry, files, min(limit, MAX_TESTS))
        docs = _rank_docs(inquiry, min(limit, MAX_DOCS))
        ranking = Ranking(files, tests, docs, places=tuple(inquiry.leads.places))
        if files:
            return _with_best_lines(ranking, codebase, inquiry)
        return replace(ranking, unindexed=_unindexed(codebase, index))

    return consult(codebase, ask, progress)


def unindexed_notice(paths: Sequence[str]) -> str:
    if not paths:
        return ""
    names = join_names(paths).replace("\n", " ")
    return f"Not looked at, being too large, generated or not UTF-8 text: {names}."


def _unindexed(codebase: Codebase, index: Index) -> tuple[str, ...]:
    """Those named like source come first. Specs and changes are matched apart from the index."""
    paths = []
    for path, status in codebase.files().items():
        is_skipped = path in index.files and not index.files[path].kind
        if is_skipped and status.st_size and "/openspec/" not in f"/{path}" and not is_setup(path):
            paths.append(path)
    return tuple(sorted(paths, key=lambda path: (not kind_of(path), path)))


def weigh(inquiry: Inquiry) -> list[Evidence]:
    """Add every signal to the inquiry's scores, and return what each one found."""
    all_evidence = []
    for signal, weight in WEIGHTS.items():
        evidence = signal(inquiry)
        for path, strength in evidence.strengths.items():
            inquiry.scores[path] = inquiry.scores.get(path, 0) + weight * strength
        all_evidence.append(evidence)
    return all_evidence


def read_leaders(codebase: Codebase, inquiry: Inquiry) -> list[Leader]:
    """The same files whatever the limit, so that a shorter list is the start of a longer one."""
    leaders = []
    for path in best(inquiry.leads.put_first(inquiry.scores, inquiry.candidates), LEADERS):
        lines: Sequence[str] = ()
        with suppress(SddError):  # It may have gone since it was indexed.
            lines = codebase.lines(path)
        leaders.append(Leader(path, inquiry.scores.get(path, 0), lines, inquiry.index.lines(path)))
    return leaders


def _with_best_lines(ranking: Ranking, codebase: Codebase, inquiry: Inquiry) -> Ranking:
    """The leading files get their best pieces in place of their best passages."""
    leaders = read_leaders(codebase, inquiry)
    at_frames = []
    for path in inquiry.leads.leaders(inquiry.candidates):
        at_frames += [Spot(path, span) for span in inquiry.leads.spans(path, otherwise=())]
    spots = choose_spots(weigh_pieces(leaders, inquiry.topic, inquiry.weights), at_frames)
    files = [replace(hit, lines=lines_in(hit.path, spots)) for hit in ranking.files[:LEADERS]]
    return replace(ranking, files=(*files, *ranking.files[LEADERS:]), spots=tuple(spots))


def _rank_files(inquiry: Inquiry, limit: int) -> tuple[Hit, ...]:
    reasons_by_signal = [evidence.reasons for evidence in weigh(inquiry)]
    scores = inquiry.leads.put_first(inquiry.scores, inquiry.candidates)
    return _best_hits(inquiry, scores, limit, reasons_by_signal)


def _rank_tests(inquiry: Inquiry, files: tuple[Hit, ...], limit: int) -> tuple[Hit, ...]:
    """Tests that match the topic, and those named after a leading file."""
    leaders: dict[str, tuple[int, str]] = {}
    for place, hit in enumerate(files[:_LEADERS_WITH_TESTS], 1):
        leaders.setdefault(subject(hit.path), (place, hit.path))
    scores = dict(inquiry.test_scores)
    reasons = {}
    for path, file in inquiry.index.files.items():
        if file.kind == "tests" and subject(path) in leaders:
            place, leader = leaders[subject(path)]
            scores[path] = scores.get(path, 0) + _NAMESAKE_BONUS / (place + 1)
            reasons[path] = _NAMED_AFTER + leader
    tests = {path for path, file in inquiry.index.files.items() if file.kind == "tests"}
    traced = dict.fromkeys(inquiry.leads.leaders(tests), leads.REASON)
    return _best_hits(inquiry, inquiry.leads.put_first(scores, tests), limit, [traced, reasons])


def _rank_docs(inquiry: Inquiry, limit: int) -> tuple[Hit, ...]:
    if "docs" in inquiry.ranked_kinds:
        return ()  # They are among the files already.
    return _best_hits(inquiry, inquiry.word_scores("docs"), limit, [])


def _best_hits(
    inquiry: Inquiry, scores: Scores, limit: int, reasons_by_signal: Sequence[Mapping[str, str]]
) -> tuple[Hit, ...]:
    hits = []
    for path in best(scores, limit):
        spans = []
        matched_terms = []
        for passage in inquiry.passages(path):
            spans.append(passage.span)
            matched_terms += passage.terms
        spans = inquiry.leads.spans(path, otherwise=spans)
        reasons = [by_path[path] for by_path in reasons_by_signal if path in by_path]
        reasons += _word_reasons(inquiry.topic, path, matched_terms)
        if not reasons:
            reasons.append("a weak link through history or imports")
        hits.append(Hit(path, round(scores[path], 3), tuple(spans), tuple(reasons)))
    return tuple(hits)


def _word_reasons(topic: Topic, path: str, matched_terms: list[str]) -> list[str]:
    """Which words of the topic are in the file's path, and which in its best passages."""
    # Some word of a long topic is in nearly every path. That is news only if the text has none.
    telling_terms = topic.title if matched_terms else topic.weights
    path_terms = terms(splitext(path)[0])
    terms_in_path = [term for term in telling_terms if term in path_terms]
    reasons = []
    if terms_in_path:
        reasons.append(_PATH_HAS + _as_written(topic, terms_in_path))
    if matched_terms:
        reasons.append(_MATCHES + _as_written(topic, matched_terms))
    return reasons


def _as_written(topic: Topic, topic_terms: list[str]) -> str:
    words = topic.as_written(topic_terms)
    return ", ".join(words[:_MAX_WORDS_IN_REASON])
