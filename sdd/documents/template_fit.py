"""Whether a document fills in a schema's template: its headings are kept, and no blank is left."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

import yaml

from sdd.documents.commonmark import Heading
from sdd.documents.markdown import Document
from sdd.wording import shortened

_MAX_QUOTED = 80
_MIN_REMARK_WORDS = 4
# Not `List<T>`, nor the `{id}` of `/users/{id}`.
_BLANK_IN_CODE = r"(?<!\w)<[^\W\d][^<>\n]{0,200}>|(?<!\$)\{\{[^{}\n]{1,200}\}\}|\bYYYY-MM-DD\b"
# Not a box, a link, an index, or a tag such as `[P]` and `[US1]`.
_BLANK_IN_PROSE = (
    r"(?<![\w\]])\[(?![A-Z]{1,3}\d*\]|[!^])[^\[\]\n]{3,200}\](?![(\[])"
    r"|(?<![/${])\{[^\W\d][\w -]{0,80}\}|\b(?:TBD|TODO)\b"
)
_OPTIONAL = r"(?i)\b(?:optional|if (?:any|applicable|needed))\b"
_FIELD = r"\s*[-*+] .*:[*_]{0,2}"  # Such as `- **Owner:**`.
_EMPTY_ITEM = r"[-*+](?: \[ \][ \d.]*)?"
_ITALIC_LINE = r"([_*])[^\s_*].*\1"
_MARKUP_SUFFIXES = (".xml", ".html", ".svg", ".bpmn")


def misfits(template: Document, document: Document, path: str) -> list[str]:
    """A sentence for each way in which it doesn't. None has a line's number, which edits move."""
    if path.lower().endswith(".md"):
        found = [*_heading_misfits(template, document), *_unfilled(template, document)]
        left = _markdown_blanks(template) & _markdown_blanks(document)
    else:
        found = list(_syntax_faults(document.text.removeprefix("\ufeff"), path.lower()))
        left = _other_blanks(template, path) & _other_blanks(document, path)
    if document.text.split() == template.text.split():
        found.append("It is the template as it stands. Write it for this change.")
    for blank in sorted(left):
        found.append(f"{_quoted(blank)} is left from the template. Fill it in, or take it out.")
    return list(dict.fromkeys(found))


def _heading_misfits(template: Document, document: Document) -> Iterator[str]:
    """A heading may be numbered differently, and may go on after the template's words."""
    titles = [_words(heading.title) for heading in document.headings]
    position = 0
    for words, heading in _required_headings(template).items():
        is_exact = not _has_blank(heading.title)
        places = [index for index, title in enumerate(titles) if _fits(words, title, is_exact)]
        later = [index for index in places if index >= position]
        spelled = _quoted(f"{'#' * heading.level} {heading.title}")
        if later:
            position = later[0]
        elif places:
            yield f"The heading {spelled} is out of the template's order."
        else:
            yield f"The template's heading {spelled} is missing."


def _required_headings(template: Document) -> dict[str, Heading]:
    """By their words. A section whose heading has a blank is an example, unless it is the title."""
    required: dict[str, Heading] = {}
    example_end = 0
    for heading in template.headings:
        written = template.lines[heading.line - 1]
        words = _words(re.sub(f"{_BLANK_IN_CODE}|{_BLANK_IN_PROSE}", " ", heading.title))
        is_title = heading.level == 1 and heading == template.headings[0]
        is_example = _has_blank(written) or not words or re.search(_OPTIONAL, written)
        if is_example and not is_title:
            example_end = max(example_end, heading.last)
        if words and heading.line > example_end:
            required.setdefault(words, heading)
    return required


def _has_blank(line: str) -> bool:
    return bool(re.search(rf"{_BLANK_IN_CODE}|{_BLANK_IN_PROSE}|[:.—–-]\s*<!--", line))


def _fits(words: str, title: str, is_exact: bool) -> bool:
    if is_exact:
        return f"{title} ".startswith(f"{words} ")
    return set(words.split()) <= set(title.split())


def _words(title: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", title.casefold()))


def _unfilled(template: Document, document: Document) -> Iterator[str]:
    for heading in document.headings:
        is_alone = not any(
            line.strip() for line in document.visible[heading.body - 1 : heading.last]
        )
        if is_alone and heading.level > 1:
            yield f"There is nothing under {_quoted(heading.title)}. If so, write None, and why."
    for field in sorted(_empty_fields(template) & _empty_fields(document)):
        yield f"{_quoted(field)} has no value."
    if any(re.fullmatch(_EMPTY_ITEM, line.strip()) for line in _paragraph_lines(document)):
        yield "A list has an empty item."


def _paragraph_lines(document: Document) -> list[str]:
    """Without the line under a heading, which may be a lone dash."""
    underlines = {heading.body - 1 for heading in document.headings}
    return [line for number, line in enumerate(document.prose, 1) if number not in underlines]


def _empty_fields(document: Document) -> set[str]:
    """The items that end in a colon, with nothing set in below them."""
    lines = [line.rstrip() for line in document.visible if line.strip()]
    empty = set()
    for line, below in pairwise([*lines, ""]):
        is_continued = _indent(below) > _indent(line) or below.lstrip().startswith(("```", "|"))
        if re.fullmatch(_FIELD, line) and not is_continued:
            empty.add(line.strip())
    return empty


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _markdown_blanks(document: Document) -> set[str]:
    """Its placeholders, and the lines in italics that tell a writer what to do."""
    front_matter = document.front_matter.yaml if document.front_matter else ""
    blanks = set(re.findall(_BLANK_IN_CODE, "\n".join([front_matter, *document.visible])))
    blanks.update(re.findall(r"\{[^{}:\n]{1,200}\}", front_matter))
    for line in map(str.strip, document.prose):
        blanks.update(re.findall(_BLANK_IN_PROSE, line))
        if re.fullmatch(_ITALIC_LINE, line) and len(line.split()) >= _MIN_REMARK_WORDS:
            blanks.add(line)
    return blanks


def _other_blanks(document: Document, path: str) -> set[str]:
    """Its placeholders, and its comments that are sentences."""
    blanks = set(re.findall(_BLANK_IN_CODE, document.text))
    if path.lower().endswith(_MARKUP_SUFFIXES):
        blanks = {blank for blank in blanks if not blank.startswith("<")}
    for line in map(str.strip, document.lines):
        if line.startswith(("# ", "// ", "<!-- ")) and len(line.split()) > _MIN_REMARK_WORDS:
            blanks.add(line)
    return blanks


def _syntax_faults(text: str, path: str) -> Iterator[str]:
    try:
        if path.endswith(".json"):
            json.loads(text)
        elif path.endswith((".yaml", ".yml")):
            list(yaml.compose_all(text, yaml.SafeLoader))  # It expands no alias.
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        problem = getattr(error, "problem", None) or getattr(error, "msg", "it can't be parsed")
        yield f"It is not valid {path.rpartition('.')[2].upper()}: {problem}."


def _quoted(text: str) -> str:
    return f'"{shortened(text, _MAX_QUOTED)}"'
