"""An objection stands until it is really answered."""

import pytest
from explorations import SAVED, explore
from messages import Failure, call
from scripts import READ, explored, proposed

FINES = "Fines break."
STANDS = f"**Unresolved objection:** {FINES}"
LETS_GO = [call("submit_challenge", objections=[])]
NEW_PLAN = {"recommendation": "Open a new loan."}


def objects(claim=FINES):
    return [call("submit_challenge", objections=[{"claim": claim, "blocking": True}])]


def says(outcome, answer="", **changed):
    return explored(answers=[{"objection": 1, "outcome": outcome, "answer": answer}], **changed)


@pytest.mark.parametrize(
    "rounds",
    [
        [objects(), says("revised"), objects(), says("revised")],
        [objects(), says("revised", summary="Met.", recommendation="extend in place"), LETS_GO],
        [objects(), says("rebutted"), LETS_GO],
        [objects(), explored(), LETS_GO],
        [objects(), says("rebutted", "No."), objects(), says("revised", **NEW_PLAN)],
        [objects("Slow."), says("rebutted", "No."), objects(), says("revised", risks=["Fines."])],
        [objects(), says("revised", **NEW_PLAN), objects("Slow."), says("revised")],
    ],
    ids=["same", "respelt", "no reason", "ignored", "repeated", "plan kept", "undone"],
)
def test_saying_that_it_is_met_does_not_meet_it(repo, model, rounds):
    model.will(READ, explored(), *rounds)
    assert "An objection stands" in explore(repo, "--challenge").json["executive_summary"]
    assert STANDS in repo.read(SAVED)
    assert f"No — an objection stands: {FINES}" in repo.read(SAVED)


def test_a_last_change_of_plan_still_blocks_since_nobody_checked_it(repo, model):
    first_round = (objects("Slow."), says("rebutted", "It isn't."))
    model.will(READ, explored(), *first_round, objects(), says("revised", **NEW_PLAN))
    explore(repo, "--challenge")
    text = repo.read(SAVED)
    assert f"{STANDS} (The report was then revised, and the challenger has not seen that.)" in text
    assert f"No — an objection stands: {FINES}" in text and "Slow." not in text


def test_it_outlives_a_failure_and_a_run_without_a_challenge(repo, model):
    model.will(READ, explored(), objects(), Failure(401))
    assert explore(repo, "--challenge").code == 3
    model.will(explored(**NEW_PLAN), proposed())
    assert repo.sdd("new", "renew-loans", "--json").json["outcome"] == "parked"
    assert repo.read(SAVED).count(STANDS) == 1

    model.will(explored(**NEW_PLAN), LETS_GO)
    explore(repo, "--challenge")
    assert STANDS in model.told() and FINES not in repo.read(SAVED)


def test_a_persons_yes_lifts_it(repo, model):
    model.will(READ, explored(), objects(), says("open"), LETS_GO, explored(), proposed())
    explore(repo, "--challenge")
    repo.write({SAVED: repo.read(SAVED).replace(f"No — an objection stands: {FINES}", "Yes.")})
    assert repo.sdd("new", "renew-loans", "--json").json["outcome"] == "handed_off"
    assert STANDS in repo.read(SAVED)
