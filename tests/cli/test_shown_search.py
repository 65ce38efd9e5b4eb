"""`sdd show` and an exploration that is only a search."""

from terminals import shown


def test_a_terminal_gets_the_ticket_and_a_pipe_gets_both(repo):
    repo.sdd("new", "renew", "lend a book", "--engine", "survey")
    on_screen = "\n".join(shown(repo, "show", "renew", height=200).rows)
    assert "openspec/changes/renew/exploration.md" in on_screen
    assert "Acceptance Criteria" in on_screen
    assert "Current State" not in on_screen
    assert "Current State" in repo.sdd("show", "renew").out
