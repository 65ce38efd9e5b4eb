"""What an exploration and a ticket say first, what they set apart, and what they leave out."""

import pytest
from scripts import EXPLORATION, READ, explored, proposed

from sdd.documents.markdown import Document
from sdd.exploring.headline import name_of, title_of

FOLDER = "openspec/changes/renew-loans"
SIX = [
    *("Current State", "Affected Areas", "Approaches"),
    *("Recommendation", "Risks", "Ready for Proposal"),
]


def explore(repo, model, **changed):
    model.will(READ, explored(**changed))
    repo.sdd("explore", "renew loans", "--change", "renew-loans")
    return repo.read(f"{FOLDER}/exploration.md")


def headings(text):
    return [heading.title for heading in Document(text).headings[1:]]


def test_the_answer_comes_first_and_assumptions_stand_apart_from_risks(repo, model):
    text = explore(repo, model, assumptions=["One renewal is enough."])
    assert text.startswith(f"## Exploration: Renew loans\n\n{EXPLORATION['summary']}\n\n###")
    assert text.count(EXPLORATION["summary"]) == 1
    assert "\n\nAssumptions:\n- One renewal is enough.\n\n### Risks" in text
    assert headings(text) == SIX


@pytest.mark.parametrize(
    ("claims", "footing"),
    [
        ({"cause_seen": True}, "seen in the code, not run"),
        ({}, "inferred"),
        ({"cause_seen": True, "areas": []}, "inferred"),
    ],
)
def test_a_cause_is_called_seen_only_beside_lines_that_were_read(repo, model, claims, footing):
    text = explore(repo, model, kind="bug", cause="The date is fixed.", **claims)
    assert f"**Cause ({footing}):** The date is fixed." in text


def test_a_template_with_no_place_for_them_shows_them_among_the_risks(repo, model):
    template = "## Exploration: x\n### Risks\n{% for risk in risks %}\n- {{ risk }}\n{% endfor %}\n"
    repo.write({"openspec/templates/documents/exploration.md": template})
    text = explore(repo, model, cause="The date is fixed.", assumptions=["Once is enough."])
    assert "- Cause (inferred): The date is fixed.\n- Assumed: Once is enough." in text


def test_a_ticket_has_no_empty_section(repo, model):
    model.will(READ, explored(), proposed(conclusion="", rejected=[], approach="", areas=[]))
    assert repo.sdd("new", "renew-loans", "--json").json["outcome"] == "handed_off"
    ticket = repo.read(f"{FOLDER}/proposal.md")
    assert headings(ticket) == ["Why", "What Changes", "Acceptance Criteria", "Risks and Rollback"]


def test_a_draft_names_the_functions_and_asks_only_for_what_it_needs(repo):
    repo.sdd("new", "renew-loans", "move the due date of a loan. Members ask for it.")
    draft = repo.read(f"{FOLDER}/proposal.md")
    assert "# Move the due date of a loan\n" in draft and "Members ask for it." in draft
    assert "- `src/loans.py` — `lend`" in draft and "matches" not in draft
    assert headings(draft) == [
        *("Why", "What Changes", "Approach", "Affected Areas", "Acceptance Criteria")
    ]
    assert headings(repo.read(f"{FOLDER}/exploration.md")) == SIX


@pytest.mark.parametrize(
    ("topic", "title", "name"),
    [
        ("lend a book twice. It fails.", "Lend a book twice", "lend-book-twice"),
        ("due_date is off\nTraceback", "due_date is off", "due-date-off"),
        ("why is v1.2 slow? It was fast", "Why is v1.2 slow?", "v1-2-slow"),
        ("word " * 40, "Word" + " word" * 19 + "…", "word"),
    ],
)
def test_a_title_and_a_name_come_from_the_first_sentence(topic, title, name):
    assert title_of(topic) == title
    assert name_of(topic) == name
