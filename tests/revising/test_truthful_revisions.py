"""A revision says only what it did, and renews a stale plan only by dealing with it."""

import pytest
from conftest import LOANS, ticket
from delivering import row
from pull_requests import page
from revisions import (
    NAME,
    RECORD,
    REVISION,
    SHORTER,
    TASKS,
    TICKET,
    codes,
    edit,
    reviewed_change_fixture,  # noqa: F401
    revised,
    rewrite,
)

pytestmark = pytest.mark.usefixtures("reviewed_change")

HEADING = edit("tasks.md", "Rule", "Implementation")
READY = f"sdd ready {NAME}"


def revise(repo, *args):
    return repo.sdd("revise", NAME, *args, "--json").json


def shorten(repo):
    rewrite(repo, TICKET, "14 days", "7 days")


def forget_history(repo):
    repo.git("checkout", "-q", "--orphan", "anew")
    repo.commit()


@pytest.mark.parametrize("has_history", [True, False])
def test_an_edit_about_something_else_goes_back_once_and_renews_nothing(repo, model, has_history):
    shorten(repo)
    if not has_history:
        forget_history(repo)
    model.will(*[revised(HEADING, plan_holds=False)] * 2)
    envelope = revise(repo, "Call the task group Implementation")
    assert ("+ • Renewing adds 7 days" in model.told(0)) == has_history
    assert "leave specs/loans/spec.md, design.md unedited" in model.told(1)
    assert "which leave specs/loans/spec.md, design.md unedited" in envelope["risks"][-1]
    assert "Implementation" in repo.read(TASKS) and codes(repo) == ["plan-stale"]
    assert envelope["next_recommended"] == f"sdd revise {NAME}"


@pytest.mark.parametrize(
    ("feedback", "reports"),
    [
        ("Call it Implementation", [[HEADING], [HEADING, *SHORTER[1:]]]),
        ("Que sean siete", [SHORTER[1:]]),
        ("Update the plan", [[HEADING]]),
        ("Keep them for less long", [[edit("proposal.md", "7 days", "5 days"), HEADING]]),
    ],
)
def test_a_stale_plan_that_is_updated_is_ready_and_all_are_told_what_was_left(
    repo, model, feedback, reports
):
    repo.git("switch", "-qc", "work")
    shorten(repo)
    model.will(*[revised(*edits) for edits in reports])
    (note,) = revise(repo, feedback)["risks"]
    assert len(model.requests) == len(reports) and row(repo, NAME)["state"] == "ready"
    assert "design.md. They count as fresh" in note
    (line,) = [line for line in page(repo).split("\n") if "Part of its plan is as it was" in line]
    assert line.endswith("design.md.") and "tasks.md" not in line


def test_a_plan_that_holds_leads_to_ready_wherever_one_looks(repo, model):
    shorten(repo)
    repo.commit()
    model.will(revised(answers=[]))
    envelope = revise(repo)
    assert "stays blocked until a person says so with `sdd ready`" in model.told(0)
    assert "It is blocked." in envelope["executive_summary"]
    assert envelope["next_recommended"] == READY and READY in row(repo, NAME)["reason"]
    assert READY in repo.sdd("claim", NAME, "--json").json["error"]["message"]

    repo.git("switch", "-qc", "work")
    repo.sdd("ready", NAME)
    assert "Its plan is as it was: specs/loans/spec.md, design.md, tasks.md." in page(repo)


def test_the_finding_is_at_the_words_that_differ_if_history_has_them(repo):
    shorten(repo)
    repo.commit()
    repo.commit({"README.md": "Later."})
    (finding,) = repo.sdd("check", "--json").json["findings"]
    assert repo.read(finding["path"]).split("\n")[finding["line"] - 1].endswith("adds 7 days")
    assert "- • Renewing adds 14 days\n+ • Renewing adds 7 days" in finding["message"]
    forget_history(repo)
    (finding,) = repo.sdd("check", "--json").json["findings"]
    assert (finding["path"], finding["line"]) == (TICKET, 1) and "\n" not in finding["message"]


@pytest.mark.parametrize(
    ("fields", "step"),
    [
        ({"reversible": True}, "set `reversible: true`"),
        ({"blocked_by": ["fines"]}, "remove holds from `blocked_by`"),
    ],
)
def test_a_lowering_goes_back_once_and_the_note_says_how_to_do_it(repo, model, fields, step):
    repo.write({f"openspec/changes/{name}/proposal.md": ticket() for name in ("fines", "holds")})
    rewrite(repo, TICKET, "reversible: true", "reversible: false\nblocked_by: [fines, holds]")
    before = repo.read(TICKET)
    model.will(revised(**fields), revised(**fields))
    (note,) = revise(repo, "It is safe")["risks"]
    assert f"Only a person can {step}" in model.told(1) and repo.read(TICKET) == before
    assert step in note and f"edit the front matter of {TICKET}" in note


def test_a_kept_edit_of_the_plan_is_not_denied_when_the_ticket_has_moved_on(repo, model):
    model.will(revised(edit("design.md", "set once", "set twice")))
    revise(repo, "Twice", "--dry-run")
    shorten(repo)
    cause, note = revise(repo, "--apply")["risks"]
    assert cause == "The ticket has been edited since the reviser read it."
    assert "in spite of these edits, which leave specs/loans/spec.md, tasks.md unedited" in note


def test_what_was_not_written_is_not_said_to_be_pinned(repo, editor):
    repo.commit({"src/loans.py": LOANS.replace("    return loan\n", "    return 0\n")})
    editor.gets("brief", role="reviser", change=NAME)
    rewrite(repo, TASKS, "Add renew()", "Add extend()")
    refusal = editor.refused("submit_revision", edits=[HEADING], **REVISION)
    assert "nothing was written" in refusal and "Would be pinned again" in refusal
    assert "Read and pinned" not in refusal
    assert revise(repo, "--apply")["risks"][0].startswith("Read and pinned again")


def test_an_editor_is_not_told_to_relay_a_report_that_has_no_edits(editor):
    editor.gets("brief", role="reviser", change=NAME)
    answer = editor.gets("submit_revision", summary="It holds.")
    assert "Nothing was edited" in answer and "all of the report" not in answer


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("\n", "\r\n", []),
        ("    design:", "    # A remark.\n\n    design:", []),
        ("    design:", "    specs:", ["duplicate-key"]),
        ("sdd_planned:", "SDD_planned: {}\nsdd_planned:", ["duplicate-key"]),
    ],
)
def test_a_record_that_is_not_as_sdd_writes_it_is_still_read_in_full(repo, old, new, expected):
    rewrite(repo, RECORD, old, new)
    assert sorted(set(codes(repo))) == expected
    shorten(repo)
    assert row(repo, NAME)["state"] == "blocked"
