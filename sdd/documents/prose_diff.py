"""A diff of Markdown for people: by sentences, whatever their wrapping, and never wide."""

import re
import textwrap
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain, groupby
from typing import NamedTuple

from sdd.documents.commonmark import rendered_words
from sdd.documents.markdown import Document

WIDTH = 84
GAP = "  …"  # Stands for unchanged text that is left out.
_MIN_LIKENESS = 0.5
# Matching can take the cube of the length, so it is rougher past this many sentences or words.
_MAX_MATCHED = 400
_HANGING = "  "

_BULLET = re.compile(r"(?P<indent>\s*)(?:[-*+]|(?P<number>\d{1,9}[.)]))\s+")
_STEP = re.compile(r"[*_]*(?P<keyword>GIVEN|WHEN|THEN|AND|BUT)[*_]*(?!\w)")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_SENTENCE_END = re.compile(
    r"(?<=[a-z0-9`)][.!?]) (?=[A-Z][a-z ])"
    r"|(?<=[。！？]) ?(?=\S)"
    r"| (?=\*\*[^*]{1,80}(?::\*\*|\*\*:))"  # Before a `**Label:**`.
)


class _Sentence(NamedTuple):
    """A sentence, a heading, a table's row or a line of code. Equal keys read the same."""

    lead: str
    text: str
    key: str
    heading_level: int = 0
    is_code: bool = False


def prose_diff(old: str, new: str, context: int = 1) -> list[str]:
    """Lines that start with `-`, `+` or a space; none if only the formatting differs."""
    if old == new:
        return []
    return _diff(_sentences(old), _sentences(new), context)


def code_diff(old: str, new: str) -> list[str]:
    """The same for a file in which lines and their indentation matter."""

    def lines_of(text: str) -> list[_Sentence]:
        return [_code_line(line) for line in Document(text).lines if line.strip()]

    return _diff(lines_of(old), lines_of(new), context=2)


def _diff(old: list[_Sentence], new: list[_Sentence], context: int) -> list[str]:
    old_keys = [sentence.key for sentence in old]
    new_keys = [sentence.key for sentence in new]
    if old_keys == new_keys:
        return []
    is_long = max(len(old), len(new)) > _MAX_MATCHED
    matcher = SequenceMatcher(None, old_keys, new_keys, autojunk=is_long)
    lines: list[str] = []
    for operation, old_start, old_end, start, end in matcher.get_opcodes():
        if operation != "equal":
            lines += _replacement(old[old_start:old_end], new[start:end])
            continue
        follows_edit = bool(lines)
        upcoming = old[old_end : old_end + 1] + new[end : end + 1]
        lines += _unchanged(new[start:end], context, follows_edit, upcoming)
    return lines


def _unchanged(
    run: list[_Sentence], context: int, follows_edit: bool, upcoming: list[_Sentence]
) -> Iterator[str]:
    """What stands next to an edit under the same heading, and the heading over the next edit."""
    headings = [index for index, sentence in enumerate(run) if sentence.heading_level]
    shown: set[int] = set()
    if follows_edit:
        shown.update(range(min([context, *headings])))
    if not all(sentence.heading_level for sentence in upcoming):
        shown.update(range(max([len(run) - context, *headings]), len(run)))
        shown.update(_enclosing_headings(run, headings))
    for index, sentence in enumerate(run):
        if index in shown:
            yield from _wrapped(" ", sentence)
        elif index == 0 or index - 1 in shown:
            yield GAP


def _enclosing_headings(run: list[_Sentence], headings: list[int]) -> list[int]:
    """The last heading, and its parent: a scenario's title says little without its requirement."""
    if not headings:
        return []
    last = headings[-1]
    outer = [index for index in headings if 2 < run[index].heading_level < run[last].heading_level]
    return [*outer[-1:], last]


def _replacement(old: list[_Sentence], new: list[_Sentence]) -> Iterator[str]:
    if len(old) == len(new) and all(map(_are_alike, old, new)):
        for before, after in zip(old, new, strict=True):
            yield from _reworded(before, after)
        return
    for sentence in old:
        yield from _wrapped("-", sentence)
    for sentence in new:
        yield from _wrapped("+", sentence)


def _are_alike(old: _Sentence, new: _Sentence) -> bool:
    old_words, new_words = old.text.split(), new.text.split()
    if old.is_code or new.is_code or max(len(old_words), len(new_words)) > _MAX_MATCHED:
        return False
    if old.lead != new.lead or old_words == new_words:
        return False
    return SequenceMatcher(None, old_words, new_words, autojunk=False).ratio() >= _MIN_LIKENESS


def _reworded(old: _Sentence, new: _Sentence) -> Iterator[str]:
    """Both are wrapped at the same words, so that only the lines with an edit are marked."""
    lead = new.lead
    rows = _rows(old.text.split(), new.text.split(), WIDTH - len(lead))
    for is_same, group in groupby(rows, key=lambda row: row[0] == row[1]):
        befores, afters = zip(*group, strict=True)
        sides = {" ": afters} if is_same else {"-": befores, "+": afters}
        for sign, side in sides.items():
            text = " ".join(chain(*side))
            yield from _wrapped(sign, _Sentence(lead, text, key=""), hanging=len(new.lead))
        lead = " " * len(new.lead) + _HANGING


def _rows(old: list[str], new: list[str], width: int) -> Iterator[tuple[list[str], list[str]]]:
    before: list[str] = []
    after: list[str] = []
    for old_words, new_words in _aligned(old, new):
        length = max(len(" ".join(before + old_words)), len(" ".join(after + new_words)))
        if length > width - len(_HANGING) and (before or after):
            yield before, after
            before, after = [], []
        before += old_words
        after += new_words
    yield before, after


def _aligned(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Each common word by itself, and each edit whole."""
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    for operation, old_start, old_end, start, end in matcher.get_opcodes():
        if operation == "equal":
            yield from (([word], [word]) for word in new[start:end])
        else:
            yield old[old_start:old_end], new[start:end]


def _wrapped(sign: str, sentence: _Sentence, hanging: int | None = None) -> list[str]:
    """Later lines are set in from the column `hanging`, or else from the end of the lead."""
    if sentence.is_code:
        return [f"{sign} {sentence.text}"]
    if hanging is None:
        hanging = len(sentence.lead)
    lines = textwrap.wrap(
        sentence.text,
        WIDTH,
        initial_indent=sentence.lead,
        subsequent_indent=" " * hanging + _HANGING,
        break_on_hyphens=False,
        break_long_words=len(sentence.text) < _MAX_MATCHED * WIDTH,
    )
    return [f"{sign} {line}" for line in lines]


def _sentences(markdown: str) -> list[_Sentence]:
    document = Document(f"***\n\n{markdown}")  # Or a first `---` would start front matter.
    levels = {heading.line: heading.level for heading in document.headings}
    sentences: list[_Sentence] = []
    paragraph: list[str] = []
    for number, (line, unfenced) in enumerate(
        zip(document.lines, document.unfenced, strict=True), 1
    ):
        text = line.strip()
        stands_alone = not unfenced.strip() or number in levels or text.startswith("|")
        if stands_alone or _BULLET.match(line) or _STEP.match(text):
            sentences += _split(paragraph)
            paragraph = []
        if not stands_alone:
            paragraph.append(line.rstrip())
        elif number in levels:
            title = text.lstrip("# ")
            sentences.append(_Sentence("", title, _key(title), levels[number]))
        elif text and not unfenced.strip():
            sentences.append(_code_line(line))
        elif text and not _TABLE_RULE.fullmatch(text):
            sentences.append(_Sentence("", " ".join(text.split()), _key(text)))
    return [*sentences, *_split(paragraph)]


def _split(paragraph: list[str]) -> Iterator[_Sentence]:
    """A list's dash would pass for a removal, so it becomes a dot."""
    text = " ".join(paragraph)
    lead = ""
    if bullet := _BULLET.match(text):
        indent = bullet["indent"].expandtabs(2)[: WIDTH // 4]
        lead = f"{indent}{bullet['number'] or '•'} "
        text = text[bullet.end() :]
    text = " ".join(text.split())
    if step := _STEP.match(text):
        lead = _HANGING
        text = step["keyword"] + text[step.end() :]
    for sentence in _SENTENCE_END.split(text):
        if sentence.strip("*_- "):
            yield _Sentence(lead, sentence, _key(sentence))
            lead = " " * len(lead)


def _code_line(line: str) -> _Sentence:
    return _Sentence("", line.rstrip(), key=line.rstrip(), is_code=True)


def _key(text: str) -> str:
    return " ".join(rendered_words(text))
