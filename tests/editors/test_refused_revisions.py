"""A model is never left to think that part of a refused revision was made."""

from conftest import ticket
from revisions import NAME, TICKET, edit

SOUND = edit("proposal", "# Renew loans", "# Extend loans")
UNSOUND = edit("proposal", "No such words", "Others")


def test_the_refusal_and_the_next_brief_say_that_no_edit_was_made(repo, editor):
    repo.commit({TICKET: ticket()})
    assert "none of its edits" not in editor.gets("brief", role="reviser", change=NAME)
    refusal = editor.refused("submit_revision", change=NAME, summary="S.", edits=[SOUND, UNSOUND])
    assert "None of its edits was made" in refusal
    assert repo.read(TICKET) == ticket()
    assert "none of its edits was made" in editor.gets("brief", role="reviser", change=NAME)
    assert "none of its edits" not in editor.gets("brief", role="reviser", change=NAME)


def test_a_report_without_edits_is_told_nothing_of_them(editor):
    assert "its edits" not in editor.refused("submit_exploration")
    assert "its edits" not in editor.gets("brief", role="explorer", topic="due date")
