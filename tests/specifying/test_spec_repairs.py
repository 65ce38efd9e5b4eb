"""Repairing a spec that has drifted: what the model is told, and what becomes of the links."""

import pytest
from conftest import ticket
from linked_library import (
    ADDED,
    DAYS,
    GIVE_BACK,
    LEND,
    LINKED_SPEC,
    READ_ALL,
    SPEC,
    TEST,
    block,
    codes,
    link_and_confirm,
    replace_in,
    specs,
    submitted,
)
from pull_requests import page

NAME = "specify-loans"
TICKET = f"openspec/changes/{NAME}/proposal.md"
FINE = "src/fines.py::fine"
DUE = block("Due", "A book SHALL be due.", f"- Code: `{DAYS}`\n")


def modified(name, **fields):
    return {"operation": "modified", "name": name, **fields}


HOLDS = modified("Due", code=[DAYS])


@pytest.fixture
def drifted(repo):
    link_and_confirm(repo, LINKED_SPEC + DUE)
    replace_in(repo, "src/loans.py", "= 14", "= 21")
    repo.commit()


def fixes(repo):
    return [finding["fix"] for finding in repo.sdd("check", "--json").json["findings"]]


def listing(repo):
    return repo.sdd("list", "--specs", "--json").json


def test_a_further_link_replaces_none_and_the_counts_tell_all(repo, model, drifted):
    model.will(submitted(modified("Borrow", code=[FINE]), HOLDS))
    done = repo.sdd("specify", "loans", "src/fines.py", "--json").json
    assert "1 relinked, 1 reconfirmed." in done["executive_summary"] and done["risks"] == []
    assert "- Confirms as it stands: Due" in repo.read(TICKET)
    archived = repo.sdd("archive", NAME, "--json").json
    assert archived["executive_summary"].endswith("(loans: 1 modified, 1 reconfirmed). Commit it.")
    assert f"- Code: `{LEND}`, `{DAYS}`, `{FINE}`\n" in repo.read(SPEC)


def test_the_archive_points_at_the_possible_bugs(repo, model, drifted):
    (call,) = submitted(modified("Borrow", code=[DAYS]), HOLDS)
    call["input"]["risks"] = ["A returned book can be returned again."]
    model.will([call])
    repo.sdd("specify", "loans")
    (note,) = repo.sdd("archive", NAME, "--json").json["risks"]
    assert note.startswith(
        "Its possible bugs are in no spec. Read them in openspec/changes/archive"
    )


def test_a_link_goes_only_by_name_and_each_removal_is_shown(repo, editor, drifted):
    repo.commit({"tests/test_loans.py": ""})
    repo.git("switch", "-qc", "work")
    editor.gets("brief", role="specifier", topic="loans")
    stray = specs(modified("Borrow", unlink=[GIVE_BACK]), HOLDS)
    assert f"has no link {GIVE_BACK}" in editor.refused("submit_specs", **stray)
    told = editor.gets("submit_specs", **specs(modified("Borrow", unlink=[DAYS]), HOLDS))
    for text in (told, repo.read(TICKET)):
        assert f'"Borrow" loses its link to {DAYS}: the code exists' in text
        assert f'"Borrow" loses its link to {TEST}: sdd can\'t find it' in text
    assert "**Modified** in `loans`: Borrow" in page(repo)
    repo.sdd("archive", NAME)
    assert f"14 days.\n\n- Code: `{LEND}`\n\n" in repo.read(SPEC)


def test_a_link_follows_code_that_was_renamed(repo, model):
    link_and_confirm(repo)
    replace_in(repo, "src/loans.py", "give_back", "hand_in")
    model.will(READ_ALL, submitted(modified("Return", tests=[TEST])))
    assert repo.sdd("specify", "loans", "--json").json["risks"] == []
    assert f"{GIVE_BACK} is now src/loans.py::hand_in" in model.told(0)
    repo.sdd("archive", NAME)
    assert "src/loans.py::hand_in" in repo.read(SPEC) and codes(repo) == []


def test_a_planner_cannot_unlink(repo, model, drifted):
    repo.write({"openspec/changes/renew/proposal.md": ticket()})
    model.will(submitted(modified("Borrow", unlink=[DAYS])), submitted(HOLDS))
    repo.sdd("plan", "renew", "--only", "specs")
    assert "Leave out unlink" in model.told()


def test_the_brief_has_each_diff_and_each_definition_once(editor, drifted):
    brief = editor.gets("brief", role="specifier", topic="loans")
    assert f"- {DAYS} has changed since it was confirmed. In: Borrow; Due." in brief
    assert brief.count("-LOAN_DAYS = 14\n+LOAN_DAYS = 21") == brief.count("def lend") == 1
    assert "SHALL take a book back" in brief and brief.count("#### Scenario") == 2


def test_drift_leads_to_a_repair_and_then_to_its_archive(repo, model, drifted):
    assert all("`sdd specify loans`" in fix for fix in fixes(repo))
    assert listing(repo)["next"] == "sdd check"
    model.will(submitted(HOLDS), submitted(HOLDS))
    repo.sdd("specify", "loans")
    borrow, due = fixes(repo)
    assert borrow.endswith(f"once {NAME} is archived.") and due.endswith(f"`sdd archive {NAME}`.")
    assert listing(repo)["next"] == f"sdd archive {NAME}"
    replace_in(repo, "src/loans.py", "= 21", "= 28")
    assert listing(repo)["next"] == f"sdd check {NAME}"


def test_the_list_of_no_specs_knows_of_an_open_record(repo, model):
    assert "`sdd specify`" in repo.sdd("list", "--specs").out
    model.will(submitted(ADDED))
    repo.sdd("specify", "loans", "src/loans.py")
    told = repo.sdd("list", "--specs").err
    assert f"{NAME} records loans" in told and f"Next: sdd archive {NAME}" in told
    assert "src/loans.py" not in told


def test_the_explorer_is_told_which_requirements_have_drifted(editor, drifted):
    brief = editor.gets("brief", role="explorer", topic="lend a book")
    assert f"be due. ({DAYS}) [DRIFTED, so it may be false: {DAYS} has changed]\n" in brief
    assert f"take a book back. ({GIVE_BACK})\n" in brief


def test_an_archived_record_is_told_of_as_no_decision(repo, model, editor):
    repo.git("switch", "-qc", "work")
    bugs = [f"Shelf {n} is dusty." for n in range(5)] + ["A loan can be returned twice."]
    model.will(submitted(ADDED, risks=bugs))
    repo.sdd("specify", "loans", "src/loans.py")
    repo.sdd("archive", NAME)
    brief = editor.gets("brief", role="explorer", topic="loans that are returned twice")
    assert "Records:" not in brief and "The model saw" not in brief
    assert "decided nothing.\nA possible bug that it noted" in brief and bugs[-1] in brief

    text = page(repo)
    assert f"- `{NAME}`: It only records" in text and "#### What it records" in text
    for words in ("not verified", "Decision", "archive it", "Criteria"):
        assert words not in text


def test_a_report_under_an_old_name_is_given_the_briefs_and_kept(repo, editor, drifted):
    repo.write({f"openspec/changes/archive/2020-01-01-{NAME}/proposal.md": ticket()})
    editor.gets("brief", role="specifier", topic="loans")
    report = specs(modified("Borrow", code=[DAYS]), HOLDS, change=NAME)
    assert f"The brief was for {NAME}-2" in editor.refused("submit_specs", **report)
    assert "2 reconfirmed" in editor.gets("submit_repair", fields={"change": f"{NAME}-2"})
