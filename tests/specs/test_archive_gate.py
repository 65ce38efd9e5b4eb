"""`sdd archive` publishes no change that is held back, unbuilt or failed, unless it is told to."""

import json

import pytest
from archiving import RENEW, archived, refused
from conftest import ticket
from spec_texts import LOANS, SPEC, change, files, section

from sdd import disk
from sdd.documents.verify_outcome import verification_outcome

FOLDER = "openspec/changes/c"
PROPOSAL, TASKS = f"{FOLDER}/proposal.md", f"{FOLDER}/tasks.md"
REPORT = f"{FOLDER}/verify-report.md"
ADDED = section("ADDED", RENEW)
OPENSPEC_PROPOSAL = "## Why\nMembers ask.\n\n## What Changes\n- Loans can be renewed\n"


@pytest.fixture
def repo(repo):
    repo.commit({SPEC: LOANS, "openspec/changes/first/proposal.md": ticket()} | change("c", ADDED))
    return repo


@pytest.mark.parametrize(
    ("edits", "code", "words"),
    [
        ({PROPOSAL: ticket("status: blocked\nreason: legal review")}, "change-blocked", "legal"),
        ({PROPOSAL: ticket("status: ready\nblocked_by: [first]")}, "change-waiting", "first"),
        ({PROPOSAL: ticket("blocked_by: [frist]")}, "unknown-dependency", "frist"),
        ({REPORT: "Fine.\n\n<!-- sdd:verified failed -->\n"}, "verification-failed", "failed"),
        ({REPORT: b"\xff\xfe"}, "not-utf8", "verify-report.md"),
        ({PROPOSAL: "", TASKS: ""}, "no-sign-of-work", "no task is ticked"),
        ({TASKS: "1. Build it\n"}, "no-sign-of-work", "no task is ticked"),
        ({PROPOSAL: OPENSPEC_PROPOSAL, TASKS: ""}, "no-sign-of-work", "no task is ticked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unfinished_change_is_published_only_with_the_flag(repo, edits, code, words):
    repo.write(edits)
    before = files(repo)
    error = repo.sdd("archive", "c", "--json").json["error"]
    assert (error["code"], files(repo)) == (code, before)
    assert words in error["message"] and "`sdd archive c --allow-incomplete`" in error["fix"]
    (risk,) = repo.sdd("archive", "c", "--allow-incomplete", "--json").json["risks"]
    assert risk in error["message"] and repo.read(SPEC) == LOANS + RENEW


@pytest.mark.parametrize(
    "edits",
    [
        {PROPOSAL: OPENSPEC_PROPOSAL},
        {PROPOSAL: ticket().replace("[ ]", "[x]"), TASKS: ""},
        {REPORT: "<!-- sdd:verified passed -->\n", TASKS: ""},
        {PROPOSAL: ticket("blocked_by: [old]"), "openspec/changes/archive/2026-01-01-old/a": ""},
        {f"{FOLDER}/old/proposal.md": ticket()},
    ],
)
def test_a_finished_change_archives_without_a_word(repo, edits):
    repo.write(edits)
    assert repo.sdd("archive", "c", "--json").json["risks"] == []
    assert repo.read(SPEC) == LOANS + RENEW


def test_a_ticket_that_alters_no_spec_archives_with_a_remark_unless_it_is_a_draft(repo):
    (risk,) = repo.sdd("archive", "first", "--json").json["risks"]
    assert "No ticked task" in risk
    repo.write({"openspec/changes/idea/proposal.md": ticket("status: draft")})
    assert repo.sdd("archive", "idea", "--json").json["error"]["code"] == "no-sign-of-work"


@pytest.mark.parametrize(
    ("report", "outcome"),
    [
        ("# Verification: Renew\n\n**Failed.** 2 files changed.\n", "failed"),
        ("\ufeff# Ours\r\n\r\nRun by CI.\r\n\r\nResult: __Failed.__\r\n", "failed"),
        ("# Verification\n\n**Passed.** 2 files.\n\n- Last time: **Failed.**\n", "passed"),
        ("# Verification\n\n**Not tested.** 2 files changed.\n", "untested"),
        ("**Failed.**\n\n<!-- sdd:verified passed -->\r\n\r\n", "passed"),
        ("<!-- sdd:verified passed -->\n\n<!-- sdd:verified failed -->", "failed"),
        ("## Report\n\n### Verdict\n\n**FAIL**\n", "failed"),
        ("**Verdict**: PASS WITH WARNINGS\n", "passed"),
        ("```\n**Failed.**\n```\n", ""),
    ],
)
def test_a_report_is_read_whoever_wrote_it(report, outcome):
    assert verification_outcome(report) == outcome


def test_a_group_of_changes_is_refused_even_with_the_flag(repo):
    repo.write(change("desk/renew", ADDED) | change("desk/hold", ADDED, "holds"))
    error = refused(repo, "desk")
    assert error["code"] == "nested-changes" and "desk/hold, desk/renew" in error["message"]
    forced = repo.sdd("archive", "desk", "--allow-incomplete", "--json")
    assert forced.json["error"]["code"] == "nested-changes"


def test_a_change_inside_a_change_is_refused(repo):
    repo.write({f"{FOLDER}/next/tasks.md": "- [ ] a\n", f"{FOLDER}/next/specs/a/spec.md": ADDED})
    assert "c/next" in refused(repo)["message"]


def test_changes_that_differ_only_in_their_dates_keep_their_names(repo):
    for name in ("2026-03-01-bump", "2026-04-01-bump"):
        repo.write(change(name, ADDED))
        archived(repo, name)
        assert repo.read(f"openspec/changes/archive/{name}/proposal.md") == ticket()


def journal(**changed):
    folder = "openspec/changes/archive/2026-01-01-c"
    plan = {"name": "c", "folder": folder, "files": {}, "counts": {}, "notes": []}
    return json.dumps({"version": 1, "archived": plan | changed})


def test_a_damaged_journal_is_refused_with_a_way_out(repo):
    path = disk.state_folder(repo.root) / "archive.json"
    damaged = ["", "{", "[]", "null", '{"version": 2}', '{"version": 1, "archived": []}']
    damaged += [journal(folder=3), journal(more=1), journal(counts=[]), journal(notes="a")]
    damaged += [journal(files={SPEC: ["a"]}), journal(files={"README.md": [None, "a"]})]
    before = files(repo)
    for text in damaged:
        disk.write_text(path, text)
        error = repo.sdd("archive", "c", "--json").json["error"]
        assert (error["code"], files(repo)) == ("journal-unreadable", before), text
    assert f"delete {path}" in error["fix"]
    path.unlink()
    assert archived(repo) == LOANS + RENEW
