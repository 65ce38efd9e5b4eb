"""Words that a revision replaced in several places, and left standing in others."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from sdd.documents.pins import without_pins
from sdd.project.change import Change
from sdd.revising.revision import TextEdit
from sdd.wording import join_names

_WORD = re.compile(r"\w+")
_MAX_PHRASE_WORDS = 5  # More than that is a rewrite, and not a new term or figure.
_MAX_EDIT_WORDS = 300  # Comparing takes quadratic time.
_MAX_PHRASES = 5


def half_replaced(change: Change, edits: Iterable[TextEdit]) -> list[str]:
    """A sentence for each. The exploration is left out, since it also tells how things were."""
    times_replaced: Counter[tuple[str, str]] = Counter()
    for edit in edits:
        times_replaced.update(_replacements(edit))

    sentences = []
    for (phrase, _new_words), times in times_replaced.most_common(_MAX_PHRASES):
        if times > 1 and (places := list(_places_of(phrase, change))):
            sentences.append(f'"{phrase}" was replaced, but remains at {join_names(places)}.')
    return sentences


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
        document = change.document_at(path)
        lines = without_pins(document).split("\n") if document else []
        for number, line in enumerate(lines, 1):
            if f" {phrase} " in f" {' '.join(_words(line))} ":
                yield f"{path.removeprefix(f'{change.folder}/')}:{number}"


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
