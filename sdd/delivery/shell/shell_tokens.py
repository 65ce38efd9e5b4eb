"""Splits a POSIX shell script into words and operators that know where they stand."""

import re
from typing import NamedTuple

_BLANKS = re.compile(r"(?:[ \t]|\\\n)*(?:#.*)?")
_REDIRECTION = r"\d*(?:<<<|<<-?|>>|[<>]&|<>|>\||[<>](?!\())|&>>?"
_OPERATOR = re.compile(rf"(?P<redirection>{_REDIRECTION})|&&|\|\||\|&|;;&?|[|&;)\n]|\((?!\()")
_DOUBLE_BRACKETS = re.compile(r"\[\[\s.*?\s\]\]", re.DOTALL)
# Within a word, or at its start, each of these runs on to its closing sign.
_OPENING = re.compile(r"""['"`]|\$[({']|[<>=]\(""")
_OPENING_IN_QUOTES = re.compile(r"`|\$[({]")
_CLOSING = {"(": ")", "{": "}"}
_WORD_ENDS = " \t\n|&;()<>"


class UnknownSyntaxError(Exception):
    """The script is wrong, or uses more of the language than is known here."""


class Token(NamedTuple):
    kind: str  # word, operator or redirection
    text: str
    start: int
    end: int


def tokenize(script: str) -> list[Token]:
    """Comments and the bodies of here-documents are left out."""
    tokens: list[Token] = []
    delimiters = []  # Of the here-documents that start after this line.
    position = _after_blanks(script, 0)
    while position < len(script):
        token = _token_at(script, position)
        if tokens and tokens[-1].text.lstrip("0123456789") in ("<<", "<<-"):
            delimiters.append(re.sub(r"""['"\\]""", "", token.text))
        tokens.append(token)
        position = token.end
        while delimiters and token.text == "\n":
            position = _after_here_document(script, position, delimiters.pop(0))
        position = _after_blanks(script, position)
    return tokens


def _after_blanks(script: str, position: int) -> int:
    blanks = _BLANKS.match(script, position)
    return blanks.end() if blanks else position


def _token_at(script: str, start: int) -> Token:
    if operator := _OPERATOR.match(script, start):
        kind = "redirection" if operator["redirection"] else "operator"
        return Token(kind, operator[0], start, operator.end())
    if test := _DOUBLE_BRACKETS.match(script, start):
        end = test.end()
    elif script.startswith("((", start):
        end = _after_group(script, start + 1, "(")
    else:
        end = _after_word(script, start)
    return Token("word", script[start:end], start, end)


def _after_word(script: str, position: int) -> int:
    while position < len(script):
        if opening := _OPENING.match(script, position):
            position = _after_group(script, opening.end(), opening[0])
        elif script[position] in _WORD_ENDS:
            break
        else:
            position += 2 if script[position] == "\\" else 1
    return min(position, len(script))


def _after_group(script: str, position: int, opening: str) -> int:
    """The end of the quotation or substitution whose opening sign ends at `position`."""
    closing = _CLOSING.get(opening[-1], opening[-1])
    while position < len(script):
        sign = script[position]
        if sign == closing:
            return position + 1
        if sign == "\\" and opening != "'":
            position += 2
        elif inner := _inner_opening(script, position, closing):
            position = _after_group(script, position + len(inner), inner)
        else:
            position += 1
    raise UnknownSyntaxError


def _inner_opening(script: str, position: int, closing: str) -> str:
    if closing in "'`":
        return ""
    if closing == ")" and script[position] == "(":
        return "("
    openings = _OPENING_IN_QUOTES if closing == '"' else _OPENING
    opening = openings.match(script, position)
    return opening[0] if opening else ""


def _after_here_document(script: str, position: int, delimiter: str) -> int:
    last_line = re.compile(rf"^\t*{re.escape(delimiter)}$\n?", re.MULTILINE)
    end = last_line.search(script, position)
    return end.end() if end else len(script)
