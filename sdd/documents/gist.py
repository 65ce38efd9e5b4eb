"""The passages of a change's documents that a reviewer needs, whichever tool wrote them."""

import re
import textwrap
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import unquote

from sdd.documents import pins
from sdd.documents.commonmark import Heading
from sdd.documents.markdown import Document
from sdd.documents.ticket import HEADING_KEYS, statements
from sdd.wording import shortened

_APPROACH = ("approach", "enfoque")
_OTHER_WAYS = ("solution", "proposed", "proposal")
# For each label, the headings that may hold it. The first that a document has is taken.
_TICKET_HEADINGS = {
    "Problem": (*HEADING_KEYS["problem"], "problem", "motivation", "summary"),
    "What changes": ("what changes", "que cambia"),
    "Decision": ("conclusion", "decision", *_APPROACH, *_OTHER_WAYS),
    "Approach": _APPROACH,
    "Out of scope": ("out of scope", "non goals", "fuera de alcance"),
    "Possible bugs": ("possible bugs",),
    "Risks": ("risks", "riesgos"),
    "Rollback": ("rollback", "plan de reversion"),
    "Open questions": ("open questions", "preguntas abiertas"),
}
_EXPLORATION_HEADINGS = {
    "Recommendation": ("recommendation", "recomendacion"),
    "Risks": ("risks", "riesgos"),
    "Ready for a ticket": ("ready for proposal",),
}
# What sdd's own templates write in a section that has nothing to say.
_FILLERS = ("None stated.", "Nothing named.", "None found.", "Make the changes listed above.")
_BOX = re.compile(r"^(\s*(?:[-*+]|\d+[.)])\s+)\[[ xX]\]\s+")
_NUMBERING = re.compile(r"^(?:(?:decision\s*)?[A-Z]?\d+[.):]?|decision:)\s+(?:[—–-]\s+)?", re.I)
_CHOICE_LABEL = re.compile(r"^\W*(?:choice|decision)\**:\**\s*", re.I)
_AFTER_THE_CHOICE = re.compile(r"\W*(?:alternatives?|rationale|why|rejected)\b[^:.]{0,40}:", re.I)
_CHOICE_CHARACTERS = 500
_FILE_HEADINGS = ("affected areas", "affected files", "areas afectadas", "file changes")
# A list's item or a table's row that starts with a path, and then may say what becomes of it.
_AREA = re.compile(
    r"[|*\s]*`(?P<path>[^`]+)`(?:[|*\s—–:(-]*"
    r"(?P<mark>new|create|delete|removed|no change|external)\s*[)|])?",
    re.I,
)
_ACTIONS = {"new": "create", "create": "create", "delete": "delete", "removed": "delete"}


@dataclass(frozen=True)
class NamedFile:
    path: str
    action: str  # `modify`, `create` or `delete`.


@dataclass(frozen=True)
class LabelledPassage:
    label: str
    text: str  # Markdown as its author wrote it, with bold lines for headings.


def ticket_passages(document: Document) -> list[LabelledPassage]:
    essential = [{"Problem"}, {"What changes", "Decision"}]
    passages = _passages(document, _TICKET_HEADINGS, essential)
    if not any(passage.label == "Decision" for passage in passages):
        return passages
    # Beside an approach, sdd's template repeats the title where it has no changes to list.
    echoes = [
        LabelledPassage("What changes", f"- {first.title}") for first in document.headings[:1]
    ]
    return [passage for passage in passages if passage not in echoes]


def exploration_passages(document: Document) -> list[LabelledPassage]:
    return _passages(document, _EXPLORATION_HEADINGS, essential=[{"Recommendation"}])


def design_decisions(document: Document) -> list[str]:
    """Those under `## Decisions`, each as its title and what was chosen."""
    decisions = []
    for section in document.sections("decisions", "key decisions", "architecture decisions"):
        for heading in document.headings:
            if heading.level == section.level + 1 and section.line < heading.line <= section.last:
                title = _NUMBERING.sub("", heading.title)
                choice = _choice(document, heading)
                decisions.append(f"{title.rstrip('.:')}: {choice}" if choice else title)
    return decisions


def named_files(*documents: Document) -> list[NamedFile]:
    """Those that are to change, by the lists of affected areas. A later document's mark counts."""
    marks = {}
    for document in documents:
        for heading in document.sections(*_FILE_HEADINGS):
            for area in filter(None, map(_AREA.match, statements(document, heading))):
                marks[area["path"]] = (area["mark"] or "").lower()
    files = []
    for path, mark in marks.items():
        if mark not in ("no change", "external"):
            files.append(NamedFile(path, _ACTIONS.get(mark, "modify")))
    return files


def _choice(document: Document, heading: Heading) -> str:
    """What a decision's prose says before it turns to its reasons and alternatives."""
    prose = Document("\n".join(document.unfenced[heading.line - 1 : heading.last]))
    stated = [text for own in prose.headings[:1] for text in statements(prose, own)]
    chosen = takewhile(lambda text: not _AFTER_THE_CHOICE.match(text), stated)
    text = _CHOICE_LABEL.sub("", " ".join(chosen))
    return shortened(plain_citations(text).replace("**", ""), _CHOICE_CHARACTERS)


def wording(document: Document) -> str:
    """What it says, less what changes by itself: ticks, pins, and the lines that it cites."""
    lines = []
    for line in document.visible:
        unticked = _BOX.sub(r"\1", line)
        lines.append(pins.LINK.sub("…", unticked).rstrip())
    return "\n".join(lines)


def plain_citations(text: str) -> str:
    """A citation's link leads nowhere from a job summary, so it becomes `path:lines`."""

    def as_code(link: re.Match[str]) -> str:
        lines = "-".join(filter(None, link.group("start", "end")))
        return f"`{unquote(link['path'])}:{lines}`"

    return pins.LINK.sub(as_code, text)


def _passages(
    document: Document, headings: dict[str, tuple[str, ...]], essential: list[set[str]]
) -> list[LabelledPassage]:
    """If none of an essential set is found, all the rest follows: it may be under any heading."""
    passages = []
    taken: list[Heading] = []
    for label, keys in headings.items():
        heading = _first_section(document, keys)
        if not heading or any(other.line <= heading.line <= other.last for other in taken):
            continue
        taken.append(heading)
        passages.append(LabelledPassage(label, _text(document, heading.body, heading.last)))
    labels = {passage.label for passage in passages}
    if all(labels & alternatives for alternatives in essential):
        return passages
    rest = _text_outside(document, taken + _not_worth_repeating(document))
    if rest:
        passages.append(LabelledPassage("The rest of it" if passages else "What it says", rest))
    return passages


def _not_worth_repeating(document: Document) -> list[Heading]:
    """The criteria and the files, which are listed apart, and the sections that say nothing."""
    sections = list(document.sections(*HEADING_KEYS["criteria"]))
    for heading in document.sections(*_FILE_HEADINGS):
        if any(map(_AREA.match, statements(document, heading))):
            sections.append(heading)
    for heading in document.headings:
        text = "\n".join(document.visible[heading.body - 1 : heading.last]).strip()
        if not text or text in _FILLERS:
            sections.append(heading)
    return sections


def _text_outside(document: Document, sections: list[Heading]) -> str:
    """The title is left out too."""
    left_out: set[int] = set()
    for heading in sections:
        left_out.update(range(heading.line, heading.last + 1))
    for title in document.headings[:1]:
        if title.level == 1:
            left_out.update(range(title.line, title.body))
    lines = [line for number, line in enumerate(document.visible, 1) if number not in left_out]
    rest = Document("\n".join(lines))
    return _text(rest, 1, len(rest.lines))


def _first_section(document: Document, keys: tuple[str, ...]) -> Heading | None:
    """An exact heading goes before one that only starts with the key. A title is no section."""
    sections = [heading for key in keys for heading in document.sections(key)]
    for heading in sorted(sections, key=lambda heading: heading.key not in keys):
        is_title = heading.level == 1 and (heading.key not in keys or ": " in heading.title)
        stated = statements(document, heading)
        if not is_title and any(statement not in _FILLERS for statement in stated):
            return heading
    return None


def _text(document: Document, first: int, last: int) -> str:
    lines = list(document.visible)
    for heading in document.headings:
        blanks = [""] * (heading.body - heading.line - 1)
        lines[heading.line - 1 : heading.body - 1] = [
            f"\n**{heading.title.strip('*')}**\n",
            *blanks,
        ]
    unticked = [_BOX.sub(r"\1", line).rstrip(" \t\r") for line in lines[first - 1 : last]]
    return plain_citations(textwrap.dedent("\n".join(unticked)).strip("\n"))
