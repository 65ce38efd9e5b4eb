"""A delivery's agent may add links and follow code that it moved, and nothing else in the specs."""

from datetime import date

import pytest
from delivering import FOLDER, WORK
from linked_library import (
    BORROW_LINKS,
    DAYS,
    GIVE_BACK,
    LEND,
    LOCK,
    SPEC,
    TEST,
    block,
    codes,
    link_and_confirm,
    replace_in,
    submitted,
)
from reviews import READ, TEAM, reviewed

from sdd.backlog.snapshot import Snapshot
from sdd.delivery.spec_links.link_inspection import inspect_links
from sdd.project.change import Change
from sdd.project.project import Project

CODE = "src/loans.py"
DELTA = f"{FOLDER}/specs/loans/spec.md"
NEW = "src/renew.py::DAYS"


def edit(path, old, new):
    return f"edit({path!r}, {old!r}, {new!r})"


@pytest.fixture(autouse=True)
def linked(shop, repo):
    link_and_confirm(repo)


def test_added_and_moved_links_merge_unasked_and_are_listed_and_pinned(shop, repo):
    repo.commit({DELTA: "## ADDED Requirements\n\n" + block("Renew", "It SHALL renew.")})
    shop.agent(
        WORK,
        edit(DELTA, "renew.\n", f"renew.\n\n- Code: `{NEW}`\n"),
        edit(CODE, "give_back", "hand_in"),
        edit(SPEC, "give_back", "hand_in"),
        edit(SPEC, f"`{DAYS}`", f"`{DAYS}`, `{NEW}`"),
    )
    done = repo.sdd("deliver", "--json").json
    assert done["outcome"] == "merged" and "You may add links" in shop.brief
    report = repo.read(done["artifacts"][0])
    assert f"**Renew** in `loans`: `{NEW}` is added" in report
    assert f"**Borrow** in `loans`: `{NEW}` is added" in report
    assert f"`{GIVE_BACK}` is now `src/loans.py::hand_in`, with the same code" in report
    assert "Other Requirements" not in report and codes(repo) == []


def test_work_in_an_editor_is_asked_for_links_and_has_them_pinned_too(shop, repo):
    repo.commit({DELTA: "## MODIFIED Requirements\n\n" + block("Borrow", "It SHALL lend.")})
    brief = repo.sdd("apply", "renew").out
    assert "Link each requirement that this change adds" in brief and "go by `sdd verify`" in brief
    repo.write({"src/renew.py": "DAYS = 14\n"})
    replace_in(repo, DELTA, "lend.\n", f"lend.\n- Code: `{NEW}`\n")
    replace_in(repo, CODE, "give_back", "hand_in")
    replace_in(repo, SPEC, "give_back", "hand_in")
    assert repo.sdd("verify", "renew").code == 0

    judged = repo.git("diff")
    namesake = repo.root / f"openspec/changes/archive/{date.today()}-renew"
    namesake.mkdir(parents=True)
    assert repo.sdd("archive", "renew").code == 1 and repo.git("diff") == judged
    namesake.rmdir()
    assert repo.sdd("archive", "renew").code == 0
    assert all(link in repo.read(SPEC) for link in (NEW, LEND, DAYS, TEST))
    assert codes(repo) == []


def test_moving_or_adding_a_link_silences_no_drift(shop, repo):
    shop.agent(
        WORK,
        edit(CODE, "give_back(loan)", "hand_in(loan, day)"),
        edit(SPEC, "give_back", "hand_in"),
        edit(CODE, "= 14", "= 21"),
        edit(SPEC, f"`{DAYS}`", f"`{DAYS}`, `{NEW}`"),
    )
    report = repo.sdd("deliver", "--json").json["detailed_report"]
    assert "**Return** in `loans`: The desk SHALL take a book back." in report
    assert f"`{DAYS}` is changed" in report and "and its code differs" in report
    assert codes(repo) == ["evidence-changed", "evidence-changed"]


def test_a_first_link_line_in_a_delta_takes_none_from_the_spec(shop, repo):
    repo.commit({DELTA: "## MODIFIED Requirements\n\n" + block("Borrow", "It SHALL lend.")})
    shop.agent(WORK, edit(DELTA, "lend.\n", f"lend.\n- Code: `{NEW}`\n- Tests: none\n"))
    assert repo.sdd("deliver", "--json").json["outcome"] == "merged"
    assert all(link in repo.read(SPEC) for link in (NEW, LEND, DAYS, TEST))
    assert codes(repo) == []


def test_a_removed_link_stops_the_merge_and_reworded_text_needs_a_person(shop, repo):
    shop.agent(WORK, edit(SPEC, f", `{DAYS}`", ""))
    error = repo.sdd("deliver", "--json").json["error"]
    assert error["code"] == "work-rejected" and f"takes the link {DAYS}" in error["message"]
    shop.agent(edit(SPEC, f"`{LEND}`", f"`{LEND}`, `{DAYS}`"), edit(SPEC, "14 days", "9 days"))
    assert repo.sdd("deliver", "renew", "--resume", "--json").json["outcome"] == "awaiting_approval"


def test_links_alone_are_no_work(shop, repo):
    shop.agent(edit(SPEC, f"`{DAYS}`", f"`{DAYS}`, `src/fines.py`"))
    assert "The diff is empty" in repo.sdd("deliver", "--json").json["error"]["message"]


def test_each_other_edit_of_a_link_is_a_fault(repo):
    pytest.importorskip("ast_grep_py")
    borrow = block("Borrow", "It SHALL lend.", BORROW_LINKS.replace(f"`{TEST}`", "none"))
    repo.commit({DELTA: f"## MODIFIED Requirements\n\n{borrow}"})
    head = repo.git("rev-parse", "HEAD")
    deleted = (CODE, "def give_back(loan):", "if False:")
    cases = [
        ("takes the link", [(SPEC, GIVE_BACK, "src/fines.py::fine")]),
        ("takes the link", [deleted, (SPEC, GIVE_BACK, "src/fines.py::fine")]),
        ("takes the link", [deleted, (SPEC, f"`{GIVE_BACK}`", "none")]),
        ("takes the link", [(SPEC, f"- Code: `{GIVE_BACK}`", f"- Tests: `{GIVE_BACK}`")]),
        ("takes the link", [(DELTA, f", `{DAYS}`", "")]),
        ("deletes a link line", [(DELTA, "- Tests: none\n", "")]),
        ("no file or definition", [(DELTA, f"`{DAYS}`", f"`{DAYS}`, `{NEW}`")]),
        ("more than links", [(SPEC, f"`{GIVE_BACK}`", f"`{GIVE_BACK}` (but not always)")]),
        ("more than links", [(DELTA, f"`{DAYS}`", f"`{DAYS}` - any number will do")]),
        ("sdd writes itself", [(LOCK, "syntax-1", "syntax-0")]),
    ]
    for words, edits in cases:
        for path, old, new in edits:
            replace_in(repo, path, old, new)
        project = Project(repo.root)
        before = Change(Snapshot(project, head), "renew")
        changed = [path for path, _, _ in edits]
        (fault,) = inspect_links(before, Change(project, "renew"), head, changed).faults
        assert words in fault
        repo.git("checkout", ".")


def test_the_reviewer_is_shown_a_requirement_that_the_change_does_not_mention(planned, repo, model):
    planned.agent(WORK, edit(CODE, "= 14", "= 21"))
    model.will(READ, reviewed())
    repo.sdd(*TEAM)
    assert "The desk SHALL lend a book for 14 days." in model.told(0)
    assert "take a book back" not in model.told(0)


def test_a_file_moves_under_a_teams_plan_and_its_links_follow(shop, repo, model):
    documents = {f"{FOLDER}/design.md": "Plain", f"{FOLDER}/tasks.md": "- [x] Go"}
    repo.commit(documents | {SPEC: repo.read(SPEC).replace("\n", "\r\n")})
    shop.agent(
        WORK,
        f"git('mv', {CODE!r}, 'src/desk.py')",
        edit(SPEC, CODE, "src/desk.py"),
        edit(DELTA, f"`{DAYS}`", f"`{DAYS}`, `{NEW}`"),
    )
    longer = {"operation": "modified", "name": "Borrow", "statement": "It SHALL lend."}
    model.will(submitted(longer), READ, reviewed())
    done = repo.sdd(*TEAM).json
    assert done["outcome"] == "merged" and "isn't there" not in done["detailed_report"]
    assert NEW in repo.read(SPEC) and CODE not in repo.read(SPEC)
    assert codes(repo) == []


def test_a_link_does_not_lift_the_reviewers_no(planned, repo, model):
    planned.configure(rounds=2)
    link = edit(SPEC, f"`{DAYS}`", f"`{DAYS}`, `{NEW}`")
    planned.agent(WORK, f"if 'Cap the' in brief: {link}")
    model.will(READ, reviewed(requested_changes=["Cap the renewals."]))
    assert "rejected this very code" in repo.sdd(*TEAM).json["error"]["message"]


def test_work_by_hand_may_link_its_delta_and_is_told_what_else_it_touches(repo):
    repo.commit({DELTA: "## ADDED Requirements\n\n" + block("Renew", "It SHALL renew.")})
    repo.git("switch", "-qc", "work")
    replace_in(repo, DELTA, "renew.\n", f"renew.\n- Code: `{LEND}`\n")
    replace_in(repo, CODE, "give_back", "hand_in")
    done = repo.sdd("verify", "renew", "--json").json
    assert done["outcome"] == "verified" and f"`{GIVE_BACK}` is gone" in done["detailed_report"]
