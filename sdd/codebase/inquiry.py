"""One topic put to one index: what the signals have in common, worked out once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from heapq import nsmallest
from itertools import chain

from sdd.codebase.index import Index, rarity
from sdd.codebase.leads import Leads
from sdd.codebase.passages import Passage, best_passages
from sdd.codebase.topic import Topic

_MOSTLY_DOCS = 4  # With more docs than this for each file of code, docs are ranked with the code.
_MAX_PATH_PARTS = 20
_TIE_DIGITS = 12  # Scores that differ only by rounding are equal, and then the name decides.

Scores = dict[str, float]


class Inquiry:
    """The state of one survey, which every signal reads."""

    def __init__(self, index: Index, topic: Topic) -> None:
        self.index = index
        self.topic = topic
        self.leads = Leads(index, topic.stacks)
        # The ranking so far, which later signals build on.
        self.scores: Scores = {}
        # The files that compete for a place in it.
        self.ranked_kinds = _ranked_kinds(index)
        self.candidates = {
            path for path, file in index.files.items() if file.kind in self.ranked_kinds
        }
        # How many of the recent commits changed each file.
        self.churn = Counter(chain.from_iterable(paths for _, paths in index.commits.values()))
        # By term: how rare it is among the candidates, and that times its weight in the topic.
        self.rarity: dict[str, float] = {}
        self.weights: dict[str, float] = {}
        for term, weight in topic.weights.items():
            file_count = sum(index.count(kind, term) for kind in self.ranked_kinds)
            self.rarity[term] = rarity(file_count, len(self.candidates))
            self.weights[term] = self.rarity[term] * weight
        self._passages: dict[str, list[Passage]] = {}

    def search(self, fields: Iterable[str], terms: Iterable[str]) -> Scores:
        """BM25, scaled so that the best file has 1."""
        scores: Scores = {}
        for field in fields:
            scores.update(self.index.search(field, terms))
        return scaled(scores)

    def word_scores(self, kind: str) -> Scores:
        """Tests or docs, by their words alone: those of the whole topic, plus the title's."""
        by_topic = self.search([kind], self.topic.weights)
        if len(self.topic.title) == len(self.topic.weights):
            by_title = by_topic
        else:
            by_title = self.search([kind], self.topic.title)
        return scaled({path: score + by_title.get(path, 0) for path, score in by_topic.items()})

    @cached_property
    def test_scores(self) -> Scores:
        return self.word_scores("tests")

    def passages(self, path: str) -> list[Passage]:
        if path not in self._passages:
            self._passages[path] = best_passages(self.index, path, self.weights)
        return self._passages[path]

    def files_meant_by(self, written_path: str) -> list[str]:
        """The files that share the longest ending with a path, which may be another machine's."""
        parts = written_path.split("/")[-_MAX_PATH_PARTS:]
        namesakes = self._candidates_by_name.get(parts[-1], [])
        for length in range(len(parts), 1, -1):
            ending = "/" + "/".join(parts[-length:])
            matches = [path for path in namesakes if f"/{path}".endswith(ending)]
            if matches:
                return matches
        if len(parts) > 2:
            # Only the name fits. Under other folders, such a file is most likely a dependency's.
            return [path for path in namesakes if "/" not in path]
        return namesakes

    @cached_property
    def _candidates_by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self.candidates:
            by_name[path.rpartition("/")[2]].append(path)
        return by_name


def _ranked_kinds(index: Index) -> tuple[str, ...]:
    counts = Counter(file.kind for file in index.files.values() if not file.peripheral)
    if counts["docs"] > _MOSTLY_DOCS * counts["code"]:
        return ("code", "docs")
    return ("code",)


def best(scores: Mapping[str, float], limit: int) -> list[str]:
    """The keys with the highest scores, best first."""
    return nsmallest(limit, scores, key=lambda key: (-round(scores[key], _TIE_DIGITS), key))


def scaled(scores: Scores, at_least: float = 0) -> Scores:
    """The scores divided by the highest one, or by `at_least` if that is more."""
    top = max([at_least, *scores.values()])
    return {path: score / top for path, score in scores.items()}
