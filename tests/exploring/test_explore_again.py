"""Exploring a change again keeps what a person, or another tool, wrote in its exploration."""

import pytest
from explorations import HEADINGS, SAVED, explore, headings
from scripts import READ, explored

from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_second_run_keeps_a_persons_edits_and_replaces_its_own_text(repo, model, newline):
    model.will(READ, explored())
    explore(repo)
    edited = (
        repo.read(SAVED)
        .replace("### Risks\n", "### Risks\n- Legal must agree.\n")
        .replace("sets the due date (", "the desk owns this (")
        .replace(
            "### Recommendation", "#### Notes\n```\n# sketch\n\nrenew()\n```\n\n### Recommendation"
        )
    ) + "\nAsk the desk first.\n"
    repo.write({SAVED: edited.replace("\n", newline)})
    for state in ("Second look.", "Third look."):
        model.will(explored(current_state=state, areas=[]))
        assert explore(repo).code == 0
    text = repo.read(SAVED)
    assert "Legal must agree" in model.told() and "Second look." in model.told()
    for kept in ("- Legal must agree.", "Ask the desk first.", "the desk owns this", "Third look."):
        assert text.count(kept) == 1
    assert "```\n# sketch\n\nrenew()\n```".replace("\n", newline) in text
    assert "set once" not in text and "Second look" not in text
    assert text.count("\n") == text.count(newline)
    assert len(read_pins(Document(text)).pins) == 1


def test_a_file_from_another_tool_is_kept_whole_unless_overwritten(repo, model):
    theirs = "openspec/changes/renew-loans/explore.md"
    repo.write({theirs: "# Our notes\n\nFirst thought.\n\n## 2. RISKS\n- Fines\n"})
    model.will(READ, explored(), READ, explored())
    assert explore(repo).json["artifacts"] == [theirs]
    assert all(part in repo.read(theirs) for part in ("# Our notes", "First thought.", "- Fines\n"))
    explore(repo, "--overwrite")
    assert headings(repo.read(theirs)) == HEADINGS


def test_a_survey_never_replaces_a_models_exploration(repo, model):
    model.will(READ, explored())
    explore(repo)
    before = repo.read(SAVED)
    assert explore(repo, "--engine", "survey").json["artifacts"] == []
    assert repo.read(SAVED) == before


def test_a_remark_in_a_heading_is_an_edit_too(repo, model):
    model.will(READ, explored(), explored())
    explore(repo)
    repo.write({SAVED: repo.read(SAVED).replace("### Risks", "### Risks (agreed with legal)")})
    explore(repo)
    assert headings(repo.read(SAVED)) == [
        *HEADINGS[:5],
        "### Risks (agreed with legal)",
        HEADINGS[6],
    ]


def test_the_report_is_handed_over_if_the_file_breaks_during_the_run(repo, model):
    model.will(READ, lambda request: repo.write({SAVED: "```\nhalf typed"}) or explored())
    error = explore(repo).json["error"]
    assert error["code"] == "exploration-broken" and "Extend in place" in error["document"]
    assert repo.read(SAVED) == "```\nhalf typed"
