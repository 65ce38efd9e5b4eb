"""Whether work may merge, for every combination of what the answer depends on."""

from itertools import product
from pathlib import Path

import pytest

from sdd.delivery.decision import MergeDecision, decide
from sdd.delivery.programs import ProgramResult
from sdd.delivery.verification import CriterionFinding, Judged, JudgedCriterion, Verification
from sdd.documents.ticket import Ticket
from sdd.project.change import Change
from sdd.project.config import DeliverySettings
from sdd.project.project import Project

REJECT = MergeDecision.REJECT
AWAIT_APPROVAL = MergeDecision.AWAIT_APPROVAL
HAND_OVER = MergeDecision.HAND_OVER
MERGE = MergeDecision.MERGE

RISKY = ["The ticket is irreversible."]
CHECKS = ("make test",)
FINISHES = ("merge", "branch", "pr")

# What becomes of work with no failure.
TRUTH_TABLE = [
    # risks, approver, finish, checks, decision
    ([], "", "merge", CHECKS, MERGE),
    ([], "", "merge", (), HAND_OVER),
    ([], "", "branch", CHECKS, HAND_OVER),
    ([], "", "branch", (), HAND_OVER),
    ([], "", "pr", CHECKS, HAND_OVER),
    ([], "", "pr", (), HAND_OVER),
    ([], "ana", "merge", CHECKS, MERGE),
    ([], "ana", "merge", (), HAND_OVER),
    ([], "ana", "branch", CHECKS, HAND_OVER),
    ([], "ana", "branch", (), HAND_OVER),
    ([], "ana", "pr", CHECKS, HAND_OVER),
    ([], "ana", "pr", (), HAND_OVER),
    (RISKY, "", "merge", CHECKS, AWAIT_APPROVAL),
    (RISKY, "", "merge", (), AWAIT_APPROVAL),
    (RISKY, "", "branch", CHECKS, AWAIT_APPROVAL),
    (RISKY, "", "branch", (), AWAIT_APPROVAL),
    (RISKY, "", "pr", CHECKS, AWAIT_APPROVAL),
    (RISKY, "", "pr", (), AWAIT_APPROVAL),
    (RISKY, "ana", "merge", CHECKS, MERGE),
    (RISKY, "ana", "merge", (), HAND_OVER),
    (RISKY, "ana", "branch", CHECKS, HAND_OVER),
    (RISKY, "ana", "branch", (), HAND_OVER),
    (RISKY, "ana", "pr", CHECKS, HAND_OVER),
    (RISKY, "ana", "pr", (), HAND_OVER),
]


def exited(code):
    return ProgramResult("make test", code, seconds=1.0, tail="")


def review(verdict, requests=()):
    criterion = JudgedCriterion(
        "Renewing adds 14 days", CriterionFinding(1, verdict, "I read it.", ()), []
    )
    return Judged([criterion], list(requests))


def work(**findings):
    change = Change(Project(Path("library")), "renew")
    sound = {"paths": ["src/renew.py"], "faults": [], "hazards": [], "results": []}
    return Verification(change, Ticket(), **(sound | findings))


SOUND = {
    "nothing ran": {},
    "the checks passed": {"results": [exited(0), exited(0)]},
    "the criterion is met": {"review": review("met")},
    "the criterion is unverifiable": {"review": review("unverifiable")},
    "an assessment is no approval": {"review": review("met"), "assessment": "It looks safe."},
}
FAILED = {
    "the diff has a fault": {"faults": ["The diff is empty."]},
    "a task is open": {"objections": ["The work is unfinished."]},
    "a check failed": {"results": [exited(0), exited(1)]},
    "a check timed out": {"results": [exited(None)]},
    "a check was killed": {"results": [exited(-9)]},
    "the criterion is unmet": {"review": review("unmet")},
    "the reviewer asks for more": {"review": review("met", ["Cap the renewals."])},
}


def test_the_table_has_every_combination():
    combinations = product([[], RISKY], ["", "ana"], FINISHES, [CHECKS, ()])
    assert [row[:-1] for row in TRUTH_TABLE] == list(combinations)


@pytest.mark.parametrize("findings", SOUND.values(), ids=SOUND)
@pytest.mark.parametrize("kind", ["hazards", "for_a_person"])
def test_sound_work_merges_only_if_it_is_tested_and_any_risk_is_approved(findings, kind):
    for risks, approver, finish, checks, expected in TRUTH_TABLE:
        settings = DeliverySettings(finish=finish, checks=checks)
        decision = decide(work(**{kind: risks}, **findings), approver, settings)
        assert decision is expected, (risks, approver, finish, checks)


@pytest.mark.parametrize("findings", FAILED.values(), ids=FAILED)
def test_no_approval_or_setting_saves_work_that_failed(findings):
    for risks, approver, finish, checks, _ in TRUTH_TABLE:
        settings = DeliverySettings(finish=finish, checks=checks)
        decision = decide(work(hazards=risks, **findings), approver, settings)
        assert decision is REJECT, (risks, approver, finish, checks)
