"""A link that is corrected by hand is compared with the pin of the one that it replaces."""

import pytest
from linking import DAYS, FINE, LEND, LOCK, TEST, codes, confirmed, edit, linked, review
from spec_texts import HEAD, SPEC

import sdd

CODE = "src/loans.py"
HAND_OUT = f"{CODE}::hand_out"


def rename(repo, broken):
    edit(repo, CODE, "def lend(", "def hand_out(")
    if broken:
        edit(repo, CODE, "today + ", "today - ")


@pytest.mark.parametrize("meanwhile", ["nothing", "fix", "confirm another", "retitle", "mistype"])
def test_an_edit_that_came_with_a_rename_is_shown(repo, meanwhile):
    confirmed(repo)
    rename(repo, broken=True)
    edit(repo, SPEC, LEND, HAND_OUT)
    if meanwhile == "confirm another":
        sdd.confirm("loans", "Return", directory=repo.root)
    elif meanwhile == "retitle":
        edit(repo, SPEC, "Requirement: Borrow", "Requirement: Take out")
    elif meanwhile == "mistype":
        edit(repo, SPEC, HAND_OUT, f"{CODE}::hand_uot")
        assert codes(repo, fix=True) == ["evidence-gone"]
        edit(repo, SPEC, "hand_uot", "hand_out")
    (finding,) = review(repo, fix=meanwhile == "fix")
    assert finding.code == "evidence-changed"
    assert f"--- {LEND}, as confirmed" in finding.message and "today - " in finding.message
    assert repo.sdd("check", "--strict").code == 1
    sdd.confirm("loans", directory=repo.root)
    assert codes(repo) == [] and LEND not in repo.read(LOCK)


def test_the_same_code_is_followed_and_a_further_link_stays_new(repo):
    confirmed(repo, HEAD + linked("Borrow", [LEND]))
    rename(repo, broken=False)
    repo.write({SPEC: HEAD + linked("Borrow", [DAYS, HAND_OUT])})
    for fix in (False, True):
        (finding,) = review(repo, fix)
        assert finding.message.endswith(f"It has no pin for {DAYS}.")
    assert HAND_OUT in repo.read(LOCK)


def test_a_pin_that_the_fix_carries_goes_to_no_other_link(repo):
    confirmed(repo, HEAD + linked("Borrow", [LEND]))
    rename(repo, broken=False)
    repo.write({SPEC: HEAD + linked("Borrow", [LEND, DAYS])})
    assert codes(repo, fix=True) == ["evidence-unconfirmed"]


def test_a_link_to_code_that_remains_or_of_another_kind_leaves_no_pin(repo):
    confirmed(repo, HEAD + linked("Borrow", [LEND], [TEST]))
    edit(repo, "tests/test_loans.py", "test_lend", "test_other")
    repo.write({SPEC: HEAD + linked("Borrow", [FINE])})
    assert codes(repo) == ["evidence-unconfirmed"]


def test_new_code_that_is_alike_is_suggested_before_an_old_name_that_is(repo):
    edit(repo, CODE, "def give_back", "def lends():\n    pass\n\n\ndef give_back")
    confirmed(repo)
    rename(repo, broken=True)
    (finding,) = review(repo, fix=True)
    assert finding.fix.startswith(f"Did you mean {HAND_OUT}?")
