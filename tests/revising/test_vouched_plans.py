"""A document that a revision leaves unedited is fresh only if the reviser vouches for it."""

import pytest
from revisions import (
    NAME,
    RECORD,
    SHORTER,
    TICKET,
    codes,
    edit,
    reviewed_change_fixture,  # noqa: F401
    revised,
    rewrite,
)

pytestmark = pytest.mark.usefixtures("reviewed_change")

FORGETFUL = revised(*SHORTER, plan_holds=False)
THOROUGH = revised(*SHORTER, edit("design.md", "set once", "set twice"), plan_holds=False)


@pytest.mark.parametrize("case", ["revised ticket", "stale already", "design unrecorded"])
def test_a_forgotten_document_goes_back_once_and_then_stays_stale(repo, model, case):
    report = FORGETFUL
    if case == "stale already":
        rewrite(repo, TICKET, "14 days", "7 days")
        report = revised(*SHORTER[1:], plan_holds=False)
    if case == "design unrecorded":
        rewrite(repo, RECORD, "    design:", "    notes:")
    model.will(report, report)
    envelope = repo.sdd("revise", NAME, "Shorter", "--json").json
    assert "your edits leave design.md unedited" in model.told(1)
    assert "It is blocked." in envelope["executive_summary"]
    assert envelope["next_recommended"] == f"sdd revise {NAME}"
    repo.commit()
    refusal = repo.sdd("apply", NAME, "--json").json["error"]["message"]
    assert "design.md" in refusal and "tasks.md" not in refusal


@pytest.mark.parametrize("reports", [[revised(*SHORTER)], [THOROUGH], [FORGETFUL, THOROUGH]])
def test_a_document_that_is_edited_or_vouched_for_is_fresh(repo, model, reports):
    model.will(*reports)
    repo.sdd("revise", NAME, "Shorter")
    assert len(model.requests) == len(reports) and codes(repo) == []
