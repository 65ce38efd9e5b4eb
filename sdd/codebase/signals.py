"""Each kind of evidence that a topic touches a file, as a strength of about 0 to 1.

`WEIGHTS` in ranking.py says how much each one counts, and lists them in the same order.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from sdd.codebase import leads
from sdd.codebase.index import rarity
from sdd.codebase.inquiry import Inquiry, Scores, best, scaled
from sdd.codebase.kinds import module_name
from sdd.codebase.topic import WRITTEN_AS_CODE
from sdd.codebase.words import terms

MENTIONED = "named in the topic"
DEFINES = "defines "

# defines
_CONVINCING_DEFINITIONS = 4  # Below this sum of rarities, even the best file gets less than 1.
_MAX_NAMES_IN_REASON = 3

# history
_MAX_TITLE_TERMS = 30
_BASE_SATURATION = 0.3  # BM25's k1 * (1 - b), where k1 is 1.2 and b is 0.75.
_CHURN_SATURATION = 0.9  # BM25's k1 * b. A file's churn stands for a document's length.
_FILES_WITH_HISTORY_REASON = 10

# tested
_LEADING_TESTS = 10
_TEST_SCORE_POWER = 3  # So the few tests that match best count far more than the others.
_EXTRA_TEST_COMMITS = 2  # Added to a test's churn, so that one shared commit proves little.
_FILES_WITH_TEST_REASON = 5

# active
_HALF_RECENT_AGE = 200  # A commit this far back counts half as much as the newest.
# Every file is taken to have this much history besides its own, so that a short one proves little.
_EXTRA_COMMITS = 3
_EXTRA_RECENCY = 0.3
_ACTIVITY_LOG_RANGE = 4  # The strength is 0 where about a fiftieth of the history is recent.

# substantial
_DEFINITIONS_LOG_RANGE = 6  # The strength is 1 at about 400 definitions.

# imported
_LEADING_IMPORTERS = 5
_ODDS_TEMPERATURE = 2  # A lead of this much in score makes a file e times as likely.

# passage
_LEADERS_READ_CLOSELY = 20


@dataclass(frozen=True)
class Evidence:
    """By path: how strong the signal is, and for some files the reason that the user is given."""

    strengths: Scores
    reasons: Mapping[str, str] = field(default_factory=dict)


def traceback(inquiry: Inquiry) -> Evidence:
    """The file is in a traceback: 1 for the project's innermost frame, 1/2 for the next, and on."""
    strengths: Scores = {}
    depth = 0
    for place in inquiry.leads.places:
        paths = [path for path in place.paths if path in inquiry.candidates]
        if strengths.keys() >= set(paths):
            continue
        depth += 1
        for path in paths:
            strengths.setdefault(path, 1 / depth / len(paths))
    return Evidence(strengths, dict.fromkeys(strengths, leads.REASON))


def mentioned(inquiry: Inquiry) -> Evidence:
    """The topic names the file. A name that fits several files is shared among them."""
    strengths: Scores = {}
    for written_path in inquiry.topic.files:
        paths = inquiry.files_meant_by(written_path)
        for path in paths:
            strengths[path] = max(strengths.get(path, 0), 1 / len(paths))
    return Evidence(strengths, dict.fromkeys(strengths, MENTIONED))


def defines(inquiry: Inquiry) -> Evidence:
    """The file defines a name exactly as the topic writes it. A rare name counts for more."""
    names_by_path: dict[str, Scores] = defaultdict(dict)
    for name, weight in inquiry.topic.identifiers.items():
        definers = inquiry.index.definers(name)
        name_rarity = _rarity_of_name(inquiry, name)
        for path in definers:
            names_by_path[path][f"`{name}`"] = weight * name_rarity / math.sqrt(len(definers))
    scores = {}
    reasons = {}
    for path, names in names_by_path.items():
        scores[path] = sum(names.values())
        reasons[path] = DEFINES + ", ".join(best(names, _MAX_NAMES_IN_REASON))
    return Evidence(scaled(scores, at_least=_CONVINCING_DEFINITIONS), reasons)


def _rarity_of_name(inquiry: Inquiry, name: str) -> float:
    name_terms = terms(name)
    if not name_terms:
        return 1
    whole_name = name_terms[-1]  # The terms of its parts come first.
    return inquiry.rarity.get(whole_name, 1)


def path_words(inquiry: Inquiry) -> Evidence:
    """The file's path shares words with the topic."""
    return Evidence(inquiry.search(["paths"], inquiry.topic.weights))


def name_words(inquiry: Inquiry) -> Evidence:
    """The file's defined names share words with what the topic writes as code, or its title."""
    identifiers = inquiry.topic.identifiers
    code = " ".join(name for name, weight in identifiers.items() if weight == WRITTEN_AS_CODE)
    code_terms = sorted(inquiry.weights.keys() & terms(code))
    return Evidence(inquiry.search(["names"], code_terms or inquiry.topic.title))


def text(inquiry: Inquiry) -> Evidence:
    """The file's text shares words with the whole topic."""
    return Evidence(inquiry.search(inquiry.ranked_kinds, inquiry.topic.weights))


def title(inquiry: Inquiry) -> Evidence:
    """The file's text shares words with the topic's first line."""
    return Evidence(inquiry.search(inquiry.ranked_kinds, inquiry.topic.title))


def phrases(inquiry: Inquiry) -> Evidence:
    """The file's text has pairs of words that are side by side in the topic too."""
    return Evidence(inquiry.search(inquiry.ranked_kinds, inquiry.topic.phrases))


def history(inquiry: Inquiry) -> Evidence:
    """BM25 of the title against the subjects of the commits that changed the file."""
    churn = inquiry.churn
    mean_churn = sum(churn[path] for path in inquiry.candidates) / max(len(inquiry.candidates), 1)
    scores: Scores = defaultdict(float)
    for term in inquiry.topic.title[:_MAX_TITLE_TERMS]:
        commits = _commits_that_mention(inquiry, term)
        term_rarity = rarity(len(commits), len(inquiry.index.commits))
        for path, share in _shares_of(commits).items():
            churn_penalty = _CHURN_SATURATION * churn[path] / mean_churn
            scores[path] += term_rarity * share / (share + _BASE_SATURATION + churn_penalty)
    leaders = best(scores, _FILES_WITH_HISTORY_REASON)
    return Evidence(scaled(scores), dict.fromkeys(leaders, "changed by commits on the topic"))


def _commits_that_mention(inquiry: Inquiry, term: str) -> list[set[str]]:
    """For each commit with the term in its subject, the candidates that it changed."""
    whole_term = f" {term} "
    return [
        inquiry.candidates.intersection(paths)
        for subject, paths in inquiry.index.commits.values()
        if whole_term in subject
    ]


def _shares_of(commits: list[set[str]]) -> Scores:
    """How many of the commits each file gets, when each is divided evenly among its files."""
    shares: Scores = defaultdict(float)
    for paths in commits:
        for path in paths:
            shares[path] += 1 / len(paths)
    return shares


def tested(inquiry: Inquiry) -> Evidence:
    """The file tends to change in the same commits as the tests that match the topic."""
    ties = _ties_to_tests(inquiry)
    scores = {path: math.sqrt(sum(by_test.values())) for path, by_test in ties.items()}
    strengths = scaled(scores)
    reasons = {}
    for path in best(strengths, _FILES_WITH_TEST_REASON):
        (closest_test,) = best(ties[path], 1)
        reasons[path] = f"changes with {closest_test}"
    return Evidence(strengths, reasons)


def _ties_to_tests(inquiry: Inquiry) -> dict[str, Scores]:
    """By file, then by leading test: the worth of the commits that changed both."""
    commit_worth = {}
    for test in best(inquiry.test_scores, _LEADING_TESTS):
        relevance = inquiry.test_scores[test] ** _TEST_SCORE_POWER
        commit_worth[test] = relevance / (inquiry.churn[test] + _EXTRA_TEST_COMMITS)
    tests = set(commit_worth)
    ties: dict[str, Scores] = defaultdict(lambda: defaultdict(float))
    for _, paths in inquiry.index.commits.values():
        if tests.isdisjoint(paths):
            continue
        for test in sorted(tests.intersection(paths)):
            for path in inquiry.candidates.intersection(paths):
                ties[path][test] += commit_worth[test]
    return ties


def active(inquiry: Inquiry) -> Evidence:
    """How much of the file's history is recent."""
    recency: Scores = defaultdict(float)
    for age, (_, paths) in enumerate(inquiry.index.commits.values()):
        for path in paths:
            recency[path] += 1 / (1 + age / _HALF_RECENT_AGE)
    strengths = {}
    for path in inquiry.scores:
        recent_share = (recency[path] + _EXTRA_RECENCY) / (inquiry.churn[path] + _EXTRA_COMMITS)
        strengths[path] = 1 + math.log(recent_share) / _ACTIVITY_LOG_RANGE
    return Evidence(strengths)


def substantial(inquiry: Inquiry) -> Evidence:
    """How much the file defines: a short one that only lists names is seldom the place."""
    counts = inquiry.index.definition_counts()
    strengths = {}
    for path in inquiry.scores:
        strengths[path] = math.log1p(counts.get(path, 0)) / _DEFINITIONS_LOG_RANGE
    return Evidence(strengths)


def peripheral(inquiry: Inquiry) -> Evidence:
    """The file is configuration, an example, vendored or generated. This counts against it."""
    return Evidence({path: 1 for path in inquiry.scores if inquiry.index.files[path].peripheral})


def imported(inquiry: Inquiry) -> Evidence:
    """The leading files import it: a fault often lies one step behind where it shows."""
    paths_by_module = defaultdict(list)
    for path in inquiry.candidates:
        paths_by_module[module_name(path)].append(path)
    strengths: Scores = defaultdict(float)
    reasons: dict[str, str] = {}
    for leader, likelihood in _leaders_by_likelihood(inquiry).items():
        for module in paths_by_module.keys() & inquiry.index.imports(leader):
            namesakes = paths_by_module[module]
            for path in set(namesakes) - {leader}:
                strengths[path] += likelihood / len(namesakes)
                if len(namesakes) == 1:
                    reasons.setdefault(path, f"{leader} imports `{module}`")
    return Evidence(strengths, reasons)


def _leaders_by_likelihood(inquiry: Inquiry) -> Scores:
    """The leading files, best first, with shares that add up to 1: a softmax of their scores."""
    odds = {}
    for path in best(inquiry.scores, _LEADING_IMPORTERS):
        odds[path] = math.exp(inquiry.scores[path] / _ODDS_TEMPERATURE)
    total = sum(odds.values())
    return {path: odds[path] / total for path in odds}


def passage(inquiry: Inquiry) -> Evidence:
    """Among the leading files, the topic's words stand close together."""
    scores = {}
    for path in best(inquiry.scores, _LEADERS_READ_CLOSELY):
        passages = inquiry.passages(path)
        if passages:
            scores[path] = passages[0].score
    return Evidence(scaled(scores))
