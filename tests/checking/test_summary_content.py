"""What the reviewer's summary says of each change and spec."""

import shutil

from conftest import ticket
from pull_requests import (
    CHANGES,
    LOANS_SPEC,
    RENEW,
    RETURN,
    RISKY,
    SPEC,
    borrow,
    branch_off,
    concerns,
    page,
    renewal,
    requirement,
    review,
    work_fixture,  # noqa: F401
)

import sdd
from sdd.documents.drop_note import DROP_NOTE, drop_note

DIFF = " - The desk SHALL lend a book for 14 days.\n + The desk SHALL lend a book for 21 days.\n"


def operations(owner):
    return [(each["operation"], each["name"], each["was"]) for each in owner["requirements"]]


def test_a_new_change_is_described_and_an_untouched_one_is_not(repo):
    branch_off(repo, {SPEC: LOANS_SPEC, f"{CHANGES}/other/proposal.md": ticket(title="Other")})
    repo.commit(renewal("status: ready\nreversible: false") | {"src/renew.py": "x = 1\n"})
    text = page(repo)
    assert text.startswith("## This pull request adds 1 change\n")
    for part in (
        "4 files differ, 1 of them outside",
        "### Added: Renew loans",
        "#### Problem\n\nMembers want to keep books longer.",
        "#### Decision\n\nMove the due date.",
        "#### Criteria\n\n- Renewing adds 14 days",
        "**Can it be undone?** **No.**",
        DIFF,
    ):
        assert part in text
    assert "Other" not in text
    assert concerns(repo) == ["irreversible", "made-ready"]
    assert "src/renew.py" in review(repo)["paths"]
    assert sdd.check(directory=repo.root, base="main").to_markdown() == text


def test_an_edit_shows_the_reversed_decision_the_lowered_risk_and_the_status(work):
    edited = ticket("status: ready").replace("Move the due date.", "Lend it anew.")
    work.commit({f"{RENEW}/proposal.md": edited.replace("adds 14", "adds 7")})
    assert concerns(work) == [
        *("risk-lowered", "decision-changed", "plan-unedited", "criteria-changed", "made-ready")
    ]
    text = page(work)
    assert "Its plan is as it was: specs/loans/spec.md, tasks.md." in text
    assert "- `status`: draft → **ready**\n- `reversible`: false → **true**" in text
    assert "   Approach\n - Move the due date.\n + Lend it anew.\n" in text


def test_rewrapping_and_ticks_are_no_edit_of_the_wording(work):
    saved = ticket(RISKY).replace("keep books", "keep\nbooks").replace("[ ]", "[x]")
    work.write({f"{RENEW}/proposal.md": "\ufeff" + saved.replace("\n", "\r\n")})
    work.write(
        {SPEC: LOANS_SPEC.replace("lend a", "lend\na"), f"{RENEW}/tasks.md": "* [x] 1.1 Do it"}
    )
    found = review(work)
    [change] = found["changes"]
    assert change["term_edits"] == [{"key": "tasks", "before": "0/1", "after": "1/1"}]
    assert change["file_edits"] == found["specs"] == []


def test_an_archived_change_shows_what_the_main_spec_now_says(work):
    work.commit({f"{RENEW}/tasks.md": "- [x] 1.1 Do it\n"})
    work.sdd("archive", "renew")
    work.commit({SPEC: work.read(SPEC).replace("take a book back", "refuse it")})
    found = review(work)
    [change], [spec] = found["changes"], found["specs"]
    assert (change["event"], change["state"]) == ("archived", "done")
    assert operations(change) == [("modified", "Borrow", "")]
    assert operations(spec) == [("modified", "Return", "")]
    assert DIFF in page(work)

    work.commit({SPEC: LOANS_SPEC.replace("14", "99")})
    assert "spec-mismatch" in concerns(work) and "+ The desk SHALL lend a book for 99" in page(work)


def test_a_change_moved_to_the_archive_by_hand_is_not_taken_for_done(work):
    (work.root / CHANGES / "archive").mkdir()
    work.git("mv", RENEW, f"{CHANGES}/archive/2026-01-02-renew")
    assert concerns(work)[-2:] == ["tasks-unfinished", "spec-mismatch"]
    assert "The main spec doesn't have this edit." in page(work)


def test_an_edit_of_the_archive_and_a_deleted_file_are_named(repo):
    old = f"{CHANGES}/archive/2026-01-02-renew"
    branch_off(repo, renewal(folder=old) | {"openspec/notes.md": "Plain.\n"})
    repo.git("rm", "-q", "openspec/notes.md")
    repo.commit({f"{old}/proposal.md": ticket().replace("Move the due date.", "Lend it anew.")})
    text = page(repo)
    assert "### Edited in the archive: Renew loans" in text and "+ Lend it anew." in text
    assert "- `openspec/notes.md` is deleted\n" in text and "#### Problem" not in text


def test_a_dropped_change_gives_its_reason_and_alters_no_requirement(work):
    folder = f"{CHANGES}/archive/2026-01-02-renew"
    work.write({f"{folder}/{DROP_NOTE}": drop_note("Too costly.")})
    shutil.copytree(work.root / RENEW, work.root / folder, dirs_exist_ok=True)
    shutil.rmtree(work.root / RENEW)
    [change] = review(work)["changes"]
    assert (change["event"], change["reason"]) == ("dropped", "Too costly.")
    assert change["requirements"] == change["file_edits"] == []
    assert concerns(work) == ["dropped"] and "### Dropped: Renew loans" in page(work)


def test_what_waited_for_a_dropped_change_is_shown_as_blocked_and_after_it(repo):
    waiting = f"{CHANGES}/a/proposal.md"
    branch_off(repo, renewal() | {waiting: ticket("status: ready\nblocked_by: [renew]")})
    folder = f"{CHANGES}/archive/2026-01-02-renew"
    repo.write({f"{folder}/{DROP_NOTE}": "Too costly.\n"})
    shutil.copytree(repo.root / RENEW, repo.root / folder, dirs_exist_ok=True)
    shutil.rmtree(repo.root / RENEW)
    repo.commit({waiting: ticket("status: blocked\nblocked_by: [renew]\nreason: It is gone.")})
    text = page(repo)
    assert "- `a`: It becomes blocked." in text and text.count("It is gone.") == 1
    assert text.index("**Why it is dropped:** Too costly.") < text.index("**Why it is blocked:**")


def test_the_paths_and_records_that_follow_a_rename_are_no_edit(repo):
    design = f"{CHANGES}/a/design.md"
    links = "See [it](../renew/tasks.md) and openspec/changes/renew.\n"
    branch_off(repo, renewal() | {SPEC: LOANS_SPEC, design: links})
    repo.git("mv", RENEW, f"{CHANGES}/extend")
    record = "schema: spec-driven\nsdd:\n  version: 1\n"
    repo.write({f"{CHANGES}/extend/.openspec.yaml": record})
    repo.commit({design: links.replace("renew", "extend")})
    changes = review(repo)["changes"]
    assert [(each["name"], each["file_edits"]) for each in changes] == [("extend", []), ("a", [])]
    assert "sdd deliver" not in page(repo)

    repo.write({f"{CHANGES}/extend/.openspec.yaml": f"{record}skip_specs: true\n"})
    repo.commit({design: links.replace("renew", "other")})
    text = page(repo)
    assert "+ skip_specs: true" in text and "+ See [it](../other/tasks.md)" in text


def test_a_section_that_only_repeats_the_title_is_left_out(work):
    proposal = "# Holds\n## Why\nQueues.\n## What Changes\n- Holds\n## Approach\nA list.\n"
    work.commit({f"{CHANGES}/a/proposal.md": proposal})
    [change] = review(work)["changes"]
    assert [passage["text"] for passage in change["passages"]] == ["Queues.", "A list."]


def test_a_rename_is_followed_though_it_is_not_staged(work):
    (work.root / RENEW).rename(work.root / CHANGES / "extend")
    work.write({f"{CHANGES}/extend/proposal.md": ticket("status: draft")})
    [change] = review(work)["changes"]
    assert (change["event"], change["name"], change["was"]) == ("renamed", "extend", "renew")
    assert concerns(work) == ["risk-lowered"]


def test_a_deleted_change_is_told_from_an_unrelated_new_one(work):
    work.git("rm", "-rq", RENEW)
    work.commit({f"{CHANGES}/fines/proposal.md": "## Why\nFines are too high.\n"})
    assert [change["event"] for change in review(work)["changes"]] == ["added", "deleted"]
    assert "### Deleted: Renew loans\n\n`renew/`" in page(work)


def test_each_operation_of_a_delta_is_shown_once(work):
    delta = (
        "## RENAMED Requirements\n### Requirement: Borrow -> Lend\n"
        f"## MODIFIED Requirements\n{borrow(21).replace('Borrow', 'Lend', 1)}"
        f"## ADDED Requirements\n{requirement('Hold', 'It SHALL hold.')}"
        "## REMOVED Requirements\n### Requirement: Return\n**Reason**: Nobody does.\n"
    )
    work.commit({f"{RENEW}/specs/loans/spec.md": delta})
    [change] = review(work)["changes"]
    assert operations(change) == [
        *(("renamed", "Lend", "Borrow"), ("added", "Hold", ""), ("removed", "Return", ""))
    ]
    text = page(work)
    assert DIFF in text and "Nobody does." in text and " - The desk SHALL take a book back." in text


def test_a_delta_does_not_seem_to_undo_what_others_changed_since(repo):
    repo.commit({SPEC: LOANS_SPEC})
    repo.commit(renewal())
    branch_off(repo, {SPEC: LOANS_SPEC.replace("it is done", "it is stamped", 1)})
    repo.commit({f"{RENEW}/design.md": "## Decisions\n### 1. In place\nSo.\n"})
    text = page(repo)
    assert DIFF in text and "stamped" not in text and "design\n\n- In place" in text


def test_what_cannot_be_read_is_not_said_to_be_absent(work):
    work.write({f"{RENEW}/proposal.md": ticket("status: redy\nreversible: false")})
    work.commit({f"{RENEW}/specs/loans/spec.md": b"caf\xe9"})
    checked = work.sdd("check", "--format", "markdown", "--base", "main")
    assert checked.code == 1 and "whether it can be undone are unknown" in checked.out
    assert "**Requirements:** none can be read" in checked.out


def test_a_modification_of_what_the_spec_lacks_is_not_shown_as_an_addition(repo):
    branch_off(repo, {"README.md": "New\n"})
    repo.commit(renewal())
    checked = repo.sdd("check", "--format", "markdown", "--base", "main")
    assert checked.code == 1
    assert "**Modified** in `loans`: Borrow — **The main spec lacks it so far.**" in checked.out


def test_direct_edits_of_main_specs_and_settings_are_shown(work):
    loans = LOANS_SPEC.replace(RETURN, "").replace("Lending.", "Selling.")
    work.write({SPEC: loans, "openspec/specs/desk/spec.md": RETURN})
    work.commit({"openspec/config.yaml": "context: A shop\n"})
    found = review(work)
    desk, loans = found["specs"]
    assert operations(desk) == [("moved", "Return", "loans")] and operations(loans) == []
    assert loans["other_text"][-3:-1] == ["- Lending.", "+ Selling."]
    assert concerns(work) == ["settings-changed"] and "+ context: A shop" in page(work)


def test_other_tools_documents_are_read_as_they_are(work):
    schema = "artifacts:\n- {id: proposal, generates: rfc.md}\n- {id: tasks, generates: todo.md}\n"
    work.commit(
        {
            f"{CHANGES}/a/proposal.md": "## Why\nSlow.\n## What Changes\n- **BREAKING** Faster\n",
            "openspec/schemas/rfc/schema.yaml": schema,
            f"{CHANGES}/b/.openspec.yaml": "schema: rfc\n",
            f"{CHANGES}/b/rfc.md": "# Holds\n## Background\nQueues.\n",
            f"{CHANGES}/b/todo.md": "- [x] One\n",
            f"{CHANGES}/c/exploration.md": "### Recommendation\nWait.\n",
        }
    )
    a, b, c = review(work)["changes"]
    assert [passage["label"] for passage in a["passages"]] == ["Problem", "What changes"]
    assert a["reversible"] is None and "breaking" in concerns(work)
    assert b["passages"] == [{"label": "What it says", "text": "**Background**\n\nQueues."}]
    assert b["tasks"] == {"done": 1, "total": 1}
    assert c["passages"] == [{"label": "Recommendation", "text": "Wait."}]
    assert "**Can it be undone?** Not stated." in page(work)
