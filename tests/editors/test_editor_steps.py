"""What an editor is told to do next, and what it isn't told twice."""

from conftest import ticket
from revisions import NAME, TICKET, edit

BUILD = (
    f"/sdd-apply {NAME} builds it here, or `sdd deliver {NAME}` builds and merges it unattended."
)


def revise(editor, *edits):
    editor.gets("brief", role="reviser", change=NAME)
    return editor.gets("submit_revision", change=NAME, summary="Commit less.", edits=list(edits))


def test_a_revised_ticket_and_the_board_give_one_step_with_sdd_apply(repo, editor):
    repo.commit({TICKET: ticket()})
    assert editor.gets("board").endswith(f"Next: {BUILD}")
    assert f"Next, when the person chooses: {BUILD}" in revise(editor)

    answers = [revise(editor, edit("proposal", "# Renew loans", "# Extend loans"))]
    answers += [revise(editor), editor.gets("board")]
    assert answers[0].startswith("Accepted. Commit less. It is ready.\n")
    for answer in answers:
        assert f"commit this version of it to main. Then {BUILD}" in answer
        assert answer.count("sdd deliver") == 1 and "sdd show" not in answer


def test_a_save_names_the_project_only_if_nothing_has(repo, editor):
    assert "[The project is" in editor.explores()
    assert "[The project is" not in editor.explores(name="longer-loans")
    repo.commit({TICKET: ticket()})
    assert "[The project is" not in revise(editor)


def test_an_exploration_within_sdd_new_leads_on_to_the_ticket(editor):
    editor.gets("brief", role="explorer", topic="due date", change=NAME)
    editor.gets("brief", role="proposer", change=NAME)
    answer = editor.explores()
    assert "Next: hand the ticket in with submit_tickets" in answer and "/sdd-propose" not in answer

    editor.gets("brief", role="explorer", topic="fines", change="fine-less")  # As a sub-agent is.
    answer = editor.explores()
    assert (
        "within /sdd-new, the ticket follows now" in answer and "/sdd-propose fine-less" in answer
    )
