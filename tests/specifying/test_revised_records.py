"""A record that is revised can be archived, or else the step that is named leads there."""

import pytest
from linked_library import ADDED, DAYS, GIVE_BACK, LEND, TEST, replace_in, submitted
from revisions import edit

NAME = "specify-loans"
DELTA = "specs/loans/spec.md"
TAKING_BACK = ADDED | {"name": "Return", "statement": "It SHALL take back.", "code": [LEND]}


@pytest.fixture(autouse=True)
def recorded(repo, model):
    model.will(submitted(ADDED, TAKING_BACK))
    repo.sdd("specify", "loans", "src/loans.py")
    repo.commit()


def revise(editor, *edits, reading=""):
    editor.gets("brief", role="reviser", change=NAME, feedback="Mend it.")
    if reading:
        editor.gets("read", path=reading)
    return editor.gets("submit_revision", change=NAME, summary="Mended.", edits=list(edits))


def test_a_link_that_the_reviser_read_and_added_is_recorded(repo, editor):
    linked = edit(DELTA, f"`{DAYS}`", f"`{DAYS}`, `{GIVE_BACK}`")
    answer = revise(editor, linked, reading="src/loans.py")
    assert f"Next, when the person chooses: sdd archive {NAME}" in answer
    assert repo.sdd("archive", NAME, "--json").json["risks"] == []


def test_a_requirement_that_is_brought_up_to_date_with_code_that_was_read_is_recorded(repo, editor):
    replace_in(repo, "src/loans.py", "= 14", "= 21")
    revise(editor, edit(DELTA, "for 14 days", "for 21 days"), reading="src/loans.py")
    assert repo.sdd("archive", NAME, "--json").json["risks"] == []


def test_a_link_to_code_that_was_not_shown_needs_a_person(repo, editor):
    replace_in(
        repo, f"openspec/changes/{NAME}/{DELTA}", f"`{DAYS}`", f"`{DAYS}`\n- Tests: `{TEST}`"
    )
    answer = revise(editor, edit(DELTA, "The desk", "The library"))
    assert f'"Borrow" was not compared with {TEST}' in answer
    assert f"Next, when the person chooses: sdd ready {NAME}" in answer
    repo.sdd("ready", NAME)
    assert repo.sdd("archive", NAME).code == 0


def test_changed_code_stays_unconfirmed_for_a_requirement_that_the_revision_left(repo, editor):
    replace_in(repo, "src/loans.py", "def lend(member,", "def lend(reader, member,")
    answer = revise(editor, edit(DELTA, "The desk", "The library"), reading="src/loans.py")
    assert f"Next, when the person chooses: sdd ready {NAME}" in answer


def test_ready_says_what_it_confirmed_of_a_record(repo):
    replace_in(repo, "src/loans.py", "= 14", "= 21")
    out = repo.sdd("ready", NAME).out
    assert out.startswith('Confirmed against the code as it is now: "Borrow", "Return".')
    assert f"{NAME} can be archived." in out and "draft" not in out
    assert repo.sdd("ready", NAME, "--json").json["compared"] == ["Borrow", "Return"]


def test_ready_confirms_nothing_of_a_record_whose_code_is_gone(repo):
    replace_in(repo, "src/loans.py", "def lend(", "def loan(")
    assert repo.sdd("ready", NAME, "--json").json["error"]["code"] == "record-unlinked"
