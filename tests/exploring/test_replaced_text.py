"""Where a person has replaced sdd's text, the next exploration leaves no doubt whose counts."""

from explorations import SAVED, explore
from scripts import READ, explored, proposed

from sdd.documents.exploration import objection, section, with_edits_and_pins
from sdd.documents.markdown import Document
from sdd.documents.pins import Pins

MINE = "Do not extend: open a new loan."
DIVIDER = "**The text above was edited by hand, and counts over the explorer's new text below.**"


def version(earlier=None, recommendation="Extend.", risks="- Fines\n- Holds", verdict="Yes — go"):
    fresh = (
        f"## Exploration: Renew\n\n### Recommendation\n{recommendation}\n\n"
        f"### Risks\n{risks}\n\n### Ready for Proposal\n{verdict}\n"
    )
    return with_edits_and_pins(fresh, Pins(), earlier and Document(earlier), prefix="")


def paragraphs(text, name="recommendation"):
    return section(Document(text), name).split("\n\n")


def test_the_replaced_text_stays_out_and_the_ticket_is_written_from_the_persons(repo, model):
    model.will(READ, explored(), explored(), proposed())
    explore(repo)
    repo.write({SAVED: repo.read(SAVED).replace("Extend in place.", MINE)})
    repo.sdd("new", "renew-loans")
    assert paragraphs(repo.read(SAVED)) == [MINE]
    assert MINE in model.told()


def test_a_new_wording_is_set_apart_run_after_run():
    text = version().replace("Extend.", MINE)
    for wording in ("Extend it.", "Extend it.", "Do extend."):
        text = version(text, recommendation=wording)
        assert paragraphs(text) == [MINE, DIVIDER, wording]
    assert paragraphs(version(text.replace(MINE, ""))) == ["Extend."]


def test_a_paragraph_that_the_person_let_stand_is_not_set_apart():
    text = version(recommendation="Log it.\n\nExtend.").replace("Extend.", MINE)
    text = version(text.replace("### Risks", "### Risks (agreed)"), "Log it.\n\nExtend it.")
    assert paragraphs(text) == ["Log it.", MINE, DIVIDER, "Extend it."]


def test_an_added_note_replaces_nothing():
    text = version().replace("Extend.", "Extend.\n\nAsk the desk.")
    assert paragraphs(version(text, "Extend it.")) == ["Extend it.", "Ask the desk."]


def test_an_edited_item_does_not_get_its_original_back():
    text = version(version(version().replace("- Fines", "- No fines")))
    assert paragraphs(text, "risks") == ["- Holds\n- No fines"]


def test_only_a_verdict_replaces_a_no():
    refused = version(verdict="No — wait")
    approved = version(refused.replace("No — wait", "Yes, go"), verdict="No — wait")
    annotated = version(refused.replace("No — wait", "Ask the desk."), verdict="No — wait")
    assert paragraphs(approved, "verdict") == ["Yes, go"]
    assert objection(Document(annotated)).startswith("No — wait")


def test_a_formatter_is_nobody():
    written = version(recommendation="*Do* it, 2 * 3 times.\n\n| a | b |\n| --- | --- |\n| c | d |")
    formatted = written.replace("*Do*", "_Do_").replace("2 * 3", r"2 \* 3")
    formatted = formatted.replace("| --- |", "| ----- |").replace("\n- ", "\n* ")
    assert version(formatted) == version()
