"""An exploration's open questions, and the answers that a person has written beside them."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import dropwhile, islice

from sdd.documents.exploration_blocks import Block

_MAX_QUESTION_WORDS = 200
_QUESTIONS_LABEL = re.compile(r"[\s*_]*(?:open|answered) questions:[\s*_]*", re.IGNORECASE)
_ITEM_MARKER = re.compile(r"(?:[-*+]|\d+[.)])\s+")
_ANSWER_LABEL = re.compile(
    r"[\s#*_>-]*(?:my |our )?(?:(?P<several>answers|decisions)|answer|a)[*_]*(?::|$)[\s*_]*",
    re.IGNORECASE | re.MULTILINE,
)
_NO_ANSWER = re.compile(
    r"[\W_]*(?:$|(?:tb[cd]|todo|unknown|unsure|not (?:yet|ready|sure|decided)|no idea|dunno"
    r"|(?:i |we )?(?:don.?t|do not) know|(?:(?:i|we).?(?:ll| will) |need to )ask"
    r"|(?:still )?(?:open|pending|undecided)\W*$|waiting (?:for|on))\b)",
    re.IGNORECASE,
)
# In the form of the verdict itself. "No, only once." answers a question.
_VETO = re.compile(r"[\s*_>]*(?:no[\s*_]*(?:[—–]|-+\s)|not (?:yet|ready)\b)", re.IGNORECASE)


@dataclass(eq=False)
class Question:
    block: Block  # As it stands in the file.
    asked: Block  # As sdd wrote it, before anyone added to it.
    answer: Block | None = None
    is_put_off: bool = False  # As with "TBD".

    @property
    def is_waiting(self) -> bool:
        return not self.answer and not self.is_put_off


@dataclass
class Questions:
    """`latest` are those under the last heading; the others were asked by earlier runs."""

    every: list[Question] = field(default_factory=list)
    latest: list[Question] = field(default_factory=list)
    _just_asked: Question | None = None
    _is_in_answers: bool = False  # Under "Answers", one paragraph may answer several.

    @property
    def answered(self) -> list[Question]:
        return [question for question in self.every if question.answer]

    @property
    def are_settled(self) -> bool:
        return bool(self.latest) and all(question.answer for question in self.latest)

    def begin_list(self) -> None:
        self.latest = []
        self._just_asked = None
        self._is_in_answers = False

    def ask(self, block: Block, asked: Block) -> None:
        self._just_asked = Question(block, asked)
        self.every.append(self._just_asked)
        self.latest.append(self._just_asked)

    def hear(self, block: Block, text: str) -> None:
        """Take a person's text, which is the block or its end."""
        if label := _ANSWER_LABEL.match(text):
            self._is_in_answers |= bool(label["several"])
            text = text[label.end() :]
        marker = _ITEM_MARKER.match(text)
        words = text[marker.end() :] if marker else text
        if not re.search(r"[\w?]", words):
            return
        is_answer = not _NO_ANSWER.match(words) and not words.rstrip("*_ ").endswith(("?", "？"))
        for question in self._meant_by(marker.group() if marker else ""):
            question.answer = block if is_answer else None
            question.is_put_off = not is_answer
        self._just_asked = None

    def _meant_by(self, marker: str) -> list[Question]:
        """A text answers the question above it, and a list of answers takes them in their order."""
        waiting = [question for question in self.latest if question.is_waiting]
        if self._is_in_answers and not marker:
            return waiting
        if self._just_asked and not self._is_in_answers and not marker[:1].isdigit():
            return [self._just_asked]
        return waiting[:1] if marker else []


def is_questions_label(block: Block) -> bool:
    return bool(_QUESTIONS_LABEL.fullmatch(block.text))


def read_questions(verdict: list[Block], written: Container[str]) -> Questions:
    """From the blocks of the verdict's section. `written` has the fingerprints of sdd's own."""
    questions = Questions()
    for block in verdict:
        is_item = _ITEM_MARKER.match(block.text)
        end = _end_of_question(block, written) if is_item else 0
        if is_questions_label(block):
            questions.begin_list()
        elif end:
            questions.ask(block, Block(block.section, block.text[:end]))
            questions.hear(block, block.text[end:].lstrip("*_").strip())
        elif not block.is_among(written) and not _VETO.match(block.text):
            questions.hear(block, block.text)
    return questions


def with_open_questions_last(blocks: list[Block], fresh: list[Block]) -> list[Block]:
    """Or what a person wrote in that section before would pass for the answer to a new question."""
    verdict = [block for block in blocks if block.section == "verdict"]
    from_label = dropwhile(lambda block: not is_questions_label(block), verdict)
    asked = [block for block in from_label if block in fresh]
    if len(asked) <= 1:
        return blocks
    end = blocks.index(verdict[-1]) + 1
    return [*(block for block in blocks[:end] if block not in asked), *asked, *blocks[end:]]


def _end_of_question(block: Block, written: Container[str]) -> int:
    """Where sdd's words end in a list item, or else where its first question does; or 0."""
    if block.is_among(written):
        return len(block.text)
    for word in islice(re.finditer(r"\w+|\S", block.text), 1, _MAX_QUESTION_WORDS):
        if Block(block.section, block.text[: word.end()]).is_among(written):
            return word.end()
    mark = re.search(r"[?？](?=[\s*_]|$)", block.text)
    return mark.end() if mark else 0
