"""Words that a revision replaced in some places, and left standing in others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from sdd.documents.pins import LINK, without_pins
from sdd.project.change import Change
from sdd.revising.revision import TextEdit
from sdd.wording import join_names

_WORD = re.compile(r"\w+")
_CODE_SPAN = re.compile(r"`([^`]+)`")
# What no prose has: camelCase, snake_case, call() and --flag.
_IDENTIFIER = re.compile(
    r"\b[a-z]+[A-Z][a-z]\w*|\b[^\W_]+_\w+|\b\w+(?=\(\))|(?<![\w-])--[a-z][\w-]*"
)
_MAX_PHRASE_WORDS = 5  # More than that is a rewrite, and not a new term or figure.
_MAX_EDIT_WORDS = 300  # Comparing takes quadratic time.
_MAX_PHRASES = 5


def half_replaced(before: Change, change: Change, edits: Iterable[TextEdit]) -> list[str]:
    """A sentence for each. The exploration is left out, since it also tells how things were."""
    times_replaced: Counter[tuple[str, str]] = Counter()
    for edit in edits:
        times_replaced.update(_replacements(edit))

    remaining = _dropped_names(before, change)
    sentences = []
    for name, places in list(remaining.items())[:_MAX_PHRASES]:
        sentences.append(f'"{name}" left the ticket, but remains at {join_names(places)}.')
    told = {word for name in remaining for word in _words(name)}
    for (phrase, _new_words), times in times_replaced.most_common(_MAX_PHRASES):
        is_told = phrase.split()[0] in told
        if times > 1 and not is_told and (places := list(_places_of(phrase, change))):
            sentences.append(f'"{phrase}" was replaced, but remains at {join_names(places)}.')
    return sentences


def _dropped_names(before: Change, change: Change) -> dict[str, list[str]]:
    """The names in code that the ticket had and no longer has, with their places in the plan."""
    earlier = "\n".join(_lines(before, before.path("proposal")))
    now = "\n".join(_lines(change, change.path("proposal")))
    dropped = set()
    for name in set(_names(earlier)).difference(_names(now)):
        stands_unmarked = re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", now)
        if not stands_unmarked:
            dropped.add(name)

    places = defaultdict(list)
    for paths in change.plan_paths().values():
        for path in paths:
            for number, line in enumerate(_lines(change, path), 1):
                for name in sorted(dropped.intersection(_names(line))):
                    places[name].append(_place(change, path, number))
    return places


def _names(text: str) -> Iterator[str]:
    for line in LINK.sub(" ", text).split("\n"):
        yield from _IDENTIFIER.findall(line)
        for span in _CODE_SPAN.findall(line):
            if _WORD.search(span) and not _IDENTIFIER.search(span):
                yield span.strip()


def _replacements(edit: TextEdit) -> Iterator[tuple[str, str]]:
    """The words that went, and those that came. The next word makes a phrase of a lone "14"."""
    old, new = _words(edit.old), _words(edit.new)
    if len(old) + len(new) > 2 * _MAX_EDIT_WORDS:
        return
    for step, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        phrase = old[start : end + 1]
        if step == "replace" and 1 < len(phrase) <= _MAX_PHRASE_WORDS:
            yield " ".join(phrase), " ".join(new[new_start:new_end])


def _places_of(phrase: str, change: Change) -> Iterator[str]:
    for path in change.paths_used_as("terms", "guidance"):
        for number, line in enumerate(_lines(change, path), 1):
            if f" {phrase} " in f" {' '.join(_words(line))} ":
                yield _place(change, path, number)


def _lines(change: Change, path: str) -> list[str]:
    document = change.document_at(path)
    return without_pins(document).split("\n") if document else []


def _place(change: Change, path: str, number: int) -> str:
    return f"{path.removeprefix(f'{change.folder}/')}:{number}"


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
