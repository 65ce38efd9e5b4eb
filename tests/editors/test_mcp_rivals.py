"""An editor's run and another one on the same change never mix their documents."""

from scripts import EXPLORATION, TICKET


def test_an_exploration_saved_since_the_brief_is_not_replaced(repo, editor):
    editor.gets("brief", role="explorer", topic="due", change="renew-loans")
    repo.sdd("new", "renew-loans", "rival")
    editor.gets("read", path="src/loans.py")
    assert "Another run" in editor.refused("submit_exploration", **EXPLORATION)


def test_a_ticket_is_not_filed_beside_another_runs_exploration(repo, editor):
    editor.explores(change="renew-loans")
    editor.gets("brief", role="proposer", change="renew-loans")
    repo.sdd("explore", "rival", "--change", "renew-loans", "--overwrite")
    assert "Another run" in editor.refused("submit_tickets", tickets=[TICKET])


def test_an_editor_may_revise_its_own_exploration_before_the_ticket(repo, editor):
    editor.explores(change="renew-loans")
    editor.gets("brief", role="proposer", change="renew-loans")
    editor.explores(change="renew-loans", recommendation="Other.")
    assert "proposal.md" in editor.gets("submit_tickets", tickets=[TICKET])


def test_a_likely_typo_is_refused_unless_it_is_meant(repo, editor):
    editor.explores(change="renew-loans")
    editor.explores()
    assert "renew-loans" in editor.refused("brief", role="proposer", change="renew-loan")
    editor.gets("brief", role="proposer", change="renew-loan", adopt=True)
    assert "renew-loan/proposal.md" in editor.gets("submit_tickets", tickets=[TICKET])
