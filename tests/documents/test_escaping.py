"""Whatever a model writes, the real parser finds only the structure that sdd put there."""

import random

import pyromark
import pytest

from sdd.agents.reader import Reader
from sdd.agents.role import Submission
from sdd.documents.markdown import Document
from sdd.documents.pins import citations, read_pins
from sdd.documents.ticket import read_ticket
from sdd.exploring.explorer import Exploration, write_up
from sdd.exploring.proposer import Proposal, render_ticket
from sdd.project.project import Project

ROUNDS = 150
PIECES = [
    *"\n\n\n  \t\\\\``#>-*+_=|:!&[]()<.x\r\x1b\x00\u2028\xa0\ufeff",
    *("```", "\n```\n", "\n```py\n", "~~~", "``", "    ", "\n- ", "\n1. ", "\n# ", "---", "==="),
    *(
        "<!--",
        "-->",
        "<b>",
        "<a@b.c>",
        "<1@b.c>",
        "[ ] ",
        "[x] ",
        "[a]: /b",
        "[a]",
        "](/b)",
        "[^a]",
    ),
    *("[1](/src/fines.py#L1)", "<<<<<<< ", "\n|-|-|\n", '<!-- sdd:pins {"v":1} -->'),
]
GFM = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_TASKLISTS
STRUCTURE = ("Heading", "Link", "Image", "Html", "BlockQuote", "Rule", "TaskListMarker")


def documents(reader, text):
    areas = [{"path": text(), "action": "external", "why": text()} for _ in range(2)]
    approach = {"name": text(), "description": text(), "pros": [text(), text()], "effort": "Low"}
    prose = ("title", "summary", "current_state", "recommendation", "problem", "conclusion")
    lists = ("risks", "dead_ends", "questions", "changes", "acceptance", "rejected")
    fields = {key: text() for key in (*prose, "approach", "rollback")}
    fields |= {key: [text(), text()] for key in lists}
    fields |= {"areas": areas, "approaches": [approach], "ready": False, "name": "x"}
    return (
        write_up(reader, Submission(Exploration(**fields))).document,
        render_ticket(reader, Proposal(**fields), text(), ()),
    )


def structure(text):
    document = Document(text)
    found = []
    for event in pyromark.events("\n".join(document.visible), options=GFM):
        tag = event.get("Start", event) if isinstance(event, dict) else event
        kind = next(iter(tag)) if isinstance(tag, dict) else tag
        found += [kind] if any(name in kind for name in STRUCTURE) else []
    comments = sum(
        a.strip() != b.strip() for a, b in zip(document.lines, document.visible, strict=True)
    )
    faults = (document.unclosed_line, document.conflict_line, citations(document, ""))
    return found, comments, faults, read_pins(document).pins, read_ticket(document).status


@pytest.mark.parametrize("seed", [1, 2])
def test_random_text_adds_no_structure(repo, seed):
    reader, chance = Reader(Project(repo.root)), random.Random(seed)

    def hostile():
        text = "".join(chance.choices(PIECES, k=chance.randint(1, 9)))
        return text if any(c.isprintable() and not c.isspace() for c in text) else f"{text}."

    plain = [structure(text) for text in documents(reader, lambda: "plain")]
    for _ in range(ROUNDS):
        for text, expected in zip(documents(reader, hostile), plain, strict=True):
            assert structure(text) == expected, text
