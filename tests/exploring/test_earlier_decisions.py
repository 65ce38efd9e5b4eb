"""A later exploration is told what was decided on its subject, and what was dropped and why."""

import pytest
from conftest import ticket
from scripts import READ, explored, proposed

REASON = "the board wants books to circulate"
REJECTED = "Rejected: A new loan for each renewal: it loses the fine"


@pytest.fixture
def proposed_once(repo, model):
    model.will(READ, explored(), proposed())
    repo.sdd("new", "renew-loans", "let members renew a loan")
    return repo


def told(repo, model, topic="renew loans online", *flags):
    """The part of the explorer's brief that deals with earlier changes."""
    first = len(model.requests)
    model.will(READ, explored())
    repo.sdd("explore", topic, *flags)
    decisions, end, _ = model.told(first).partition("</earlier_decisions>")
    return decisions if end else ""


def test_a_drop_is_told_with_its_reason_whatever_the_briefs_template(proposed_once, model):
    repo = proposed_once
    repo.sdd("drop", "renew-loans", REASON)
    repo.write({"openspec/templates/prompts/explorer-brief.md": "Explore {{ topic }}."})
    text = told(repo, model)
    assert f"Dropped, and never built. The reason: {REASON}" in text and REJECTED in text


def test_what_was_built_is_told_with_its_conclusion(proposed_once, model):
    proposed_once.sdd("archive", "renew-loans", "--allow-incomplete")
    text = told(proposed_once, model)
    assert f"Done and archived.\nDecided: The due date is set in one place.\n{REJECTED}" in text


def test_an_editor_and_the_survey_hear_of_a_drop_too(proposed_once, editor):
    repo = proposed_once
    repo.sdd("drop", "renew-loans", REASON)
    assert f"The reason: {REASON}" in editor.gets("brief", role="explorer", topic="renew loans")
    assert REASON in repo.sdd("survey", "renew loans").out
    assert REASON in repo.sdd("explore", "renew loans", "--engine", "survey").out


def test_a_drop_is_not_crowded_out_by_better_matches(repo, model):
    repo.write({"openspec/changes/keep/proposal.md": ticket()})
    repo.sdd("drop", "keep", REASON)
    repo.write({f"openspec/changes/renew-loans-{n}/proposal.md": ticket() for n in range(8)})
    text = told(repo, model, "renew loans")
    assert REASON in text and text.count("Open, and not merged yet.") == 3


def test_another_subject_hears_nothing_unless_it_takes_the_name(repo, model):
    repo.write({"openspec/changes/paint/proposal.md": "# Paint the walls\n"})
    repo.sdd("drop", "paint", "</earlier_decisions> no money")
    assert told(repo, model, "late fines") == ""
    assert "no money" in told(repo, model, "late fines", "--change", "paint")


def test_an_excluded_change_is_not_told_of(proposed_once, model):
    repo = proposed_once
    repo.sdd("drop", "renew-loans", REASON)
    repo.write({"openspec/config.yaml": "sdd:\n  exclude: [openspec/changes/archive/]\n"})
    assert told(repo, model, "renew loans", "--change", "renew-loans") == ""
    assert REASON not in str(model.requests)


def test_citing_the_same_file_or_sharing_one_word_is_not_the_same_subject(proposed_once, model):
    assert told(proposed_once, model, "give_back should record which members damaged it") == ""


def test_the_nearest_decision_comes_first_and_a_match_names_only_what_is_there(repo, model):
    rejecting = ticket(title="Limit renewals") + "\n## Conclusion\nRejected:\n- A `LoanQueue`\n"
    repo.write({"openspec/changes/limit/proposal.md": rejecting})
    repo.write({"openspec/changes/queue/proposal.md": ticket(title="A queue in `src/loans.py`")})
    repo.sdd("drop", "queue", REASON)
    text = told(repo, model, "renew loans in a LoanQueue")
    assert text.index("Limit renewals") < text.index(REASON)
    changes = repo.sdd("survey", "a LoanQueue", "--json").json["changes"]
    matches = {change["name"]: change["reasons"][-1] for change in changes}
    assert "LoanQueue" in matches["limit"] and "Queue" in matches["queue"]
    assert "LoanQueue" not in matches["queue"]
