"""A plan that was written for an earlier ticket closes the gate, until someone has seen to it."""

import pytest
from conftest import LOANS, ticket
from delivering import TICK, WORK, row
from messages import call
from reviews import READ, TEAM, reviewed
from revisions import (
    FOLDER,
    LINK,
    NAME,
    PLANNED,
    RECORD,
    SHORTER,
    TICKET,
    codes,
    edit,
    reviewed_change_fixture,  # noqa: F401
    revised,
    rewrite,
)
from scripts import READ as READ_LOANS
from scripts import proposed

from sdd.documents.markdown import Document
from sdd.documents.planned_for import ticket_hash

TEXT = ticket() + f"\nIf n < 3 in fines.py:2, see `src/loans.py` ({LINK}) at example.com:80.\n"
MOVED = "`lib/a.py` ([9](/lib/a.py#L9), [12-14](/lib/a.py#L12-L14))"


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("status: ready", "status: blocked\nreason: later", True),
        ("\n", "\r\n", True),
        ("## ", "### ", True),
        ("- Loans can be", "1. **Loans**\n   can `be`", True),
        ("- [ ]", "* [X]", True),
        ("n < 3", "n \\< 3", True),
        ("## Why", "<!-- A remark. -->\n\n## Why", True),
        (f"`src/loans.py` ({LINK})", MOVED, True),
        ("fines.py:2", "src/fines.py:4-6", True),
        ("14 days", "7 days", False),
        ("n < 3", "n > 3", False),
        ("n < 3", "n < -3", False),
        ("com:80", "com:81", False),
        ("Move the due date.", "~~Move the due date.~~", False),
        ("## Approach", "## Out of Scope", False),
    ],
)
def test_only_the_tickets_words_count(old, new, is_same):
    assert old in TEXT
    edited = Document(TEXT.replace(old, new))
    assert (ticket_hash(edited, "") == ticket_hash(Document(TEXT), "")) == is_same


def shorten(repo):
    rewrite(repo, TICKET, "14 days", "7 days")


def refusal(repo, command):
    return repo.sdd(command, NAME, "--json").json["error"]


def test_a_stale_plan_stops_delivery_and_the_archive_until_it_is_said_to_hold(
    repo, reviewed_change
):
    repo.commit({"src/loans.py": "\n" + LOANS})
    repo.sdd("check", "--fix")
    assert codes(repo) == []
    shorten(repo)
    repo.commit()
    assert codes(repo) == ["plan-stale"] and repo.sdd("check").code == 1
    assert (row(repo, NAME)["state"], row(repo, NAME)["next"]) == ("blocked", f"sdd revise {NAME}")
    assert "specs/loans/spec.md, design.md, tasks.md" in refusal(repo, "claim")["message"]
    assert "since its plan was written" in refusal(repo, "archive")["fix"]

    marked = repo.sdd("ready", NAME, "--json").json
    assert (marked["state"], len(marked["confirmed"])) == ("ready", 3)
    assert marked["reason"].startswith("Commit this version")
    assert refusal(repo, "claim")["code"] == "ticket-uncommitted"
    repo.commit()
    assert repo.sdd("claim", NAME).code == 0


def test_revising_renews_a_stale_plan_only_by_editing_it(repo, model, reviewed_change):
    shorten(repo)
    model.will(revised(plan_holds=True), revised(*SHORTER[1:]))
    assert repo.sdd("revise", NAME, "--json").json["next_recommended"] == f"sdd ready {NAME}"
    assert "stale: specs/loans/spec.md, design.md, tasks.md" in model.told(0)
    assert codes(repo) == ["plan-stale"]
    (note,) = repo.sdd("revise", NAME, "--json").json["risks"]
    assert "unedited: design.md." in note and codes(repo) == []


@pytest.mark.parametrize(("holds", "expected"), [(True, []), (False, ["plan-stale"])])
def test_a_revision_of_the_ticket_alone_must_say_that_the_plan_holds(
    repo, model, reviewed_change, holds, expected
):
    model.will(*[revised(SHORTER[0], plan_holds=holds)] * (1 if holds else 2))
    repo.sdd("revise", NAME, "Shorter")
    assert codes(repo) == expected


def test_planning_again_renews_only_what_it_writes(repo, model, reviewed_change):
    shorten(repo)
    model.will(PLANNED[2])
    repo.sdd("plan", NAME, "--only", "tasks", "--overwrite")
    assert ": specs/loans/spec.md, design.md. " in row(repo, NAME)["reason"]


def test_a_ticket_that_is_proposed_again_is_not_called_ready(repo, model, reviewed_change):
    model.will(READ_LOANS, proposed(acceptance=["Renewing adds 7 days"]))
    envelope = repo.sdd("propose", NAME, "--overwrite", "--json").json
    assert envelope["next_recommended"] == f"sdd revise {NAME}"
    assert "since its plan was written" in envelope["executive_summary"]


def test_an_editors_plan_is_for_the_ticket_that_it_was_shown(repo, editor):
    repo.write({TICKET: ticket("status: draft"), f"{FOLDER}/design.md": "Mine."})
    repo.write({RECORD: "schema: spec-driven\nskip_specs: true\n"})
    editor.gets("brief", role="planner", change=NAME)
    rewrite(repo, TICKET, "Move the due date.", "Make a new loan.")
    assert f"sdd revise {NAME}" in editor.gets("submit_tasks", **PLANNED[2][0]["input"])
    (finding,) = repo.sdd("check", "--json").json["findings"]
    assert (finding["code"], finding["level"]) == ("plan-stale", "warning")


def test_a_teams_own_plan_for_an_earlier_ticket_needs_a_second_check(shop, repo, model):
    folder = "openspec/changes/renew"
    repo.commit({f"{folder}/design.md": "Plain"})
    shop.agent("sys.exit(1)")
    model.will([call("submit_specs", skip_specs=True)], PLANNED[2])
    assert repo.sdd(*TEAM).code
    rewrite(repo, f"{folder}/proposal.md", "Move the due date.", "Make a new loan.")
    repo.commit()
    shop.agent(WORK, TICK)
    model.will(READ, reviewed())
    result = repo.sdd("deliver", "renew", "--resume", "--json").json
    assert result["status"] == "blocked" and "since its plan was written" in str(result["risks"])


def test_a_change_with_no_record_is_never_stale_and_is_given_none(repo, model):
    repo.write({TICKET: ticket(), f"{FOLDER}/tasks.md": "- [ ] Add 14 days\n"})
    model.will(revised(SHORTER[0]))
    repo.sdd("revise", NAME, "Shorter")
    assert repo.sdd("ready", NAME, "--json").json["state"] == "ready"
    assert not (repo.root / RECORD).exists()


@pytest.mark.parametrize(
    "entry", ["[a]", "{version: 2, ticket: {}}", "{ticket: {tasks: [a]}}", "["]
)
def test_a_record_that_cannot_be_read_closes_the_gate(repo, entry):
    repo.write({TICKET: ticket(), RECORD: f"schema: spec-driven\nsdd_planned: {entry}\n"})
    assert row(repo, NAME)["state"] == "blocked"
    assert row(repo, NAME)["reason"].startswith(".openspec.yaml: ")


def test_a_custom_schemas_documents_go_stale_and_are_revised_like_ours(repo, model):
    artifacts = "[{id: proposal, generates: proposal.md}, {id: api, generates: 'api/*'}]"
    repo.write(
        {
            "openspec/config.yaml": "schema: team\nrules: {api: [Use days]}\n",
            "openspec/schemas/team/schema.yaml": f"artifacts: {artifacts}\n",
            TICKET: ticket(),
            f"{FOLDER}/api/renew.yaml": "---\ndays: 14\n---\n",
        }
    )
    assert repo.sdd("plan", NAME, "--json").json["artifacts"] == [RECORD]
    shorten(repo)
    assert ": api/renew.yaml. " in row(repo, NAME)["reason"]
    model.will(revised(edit("api/renew.yaml", "14", "7")))
    repo.sdd("revise", NAME)
    assert "Use days" in model.told(0) and row(repo, NAME)["state"] == "ready"
    assert repo.read(f"{FOLDER}/api/renew.yaml") == "---\ndays: 7\n---\n"
