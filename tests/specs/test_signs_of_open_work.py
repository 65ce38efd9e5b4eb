"""Open work, a dependency or an older edit is noticed, in whatever form it is written."""

import pytest
from archiving import archived
from conftest import ticket
from spec_texts import LOANS, SPEC, borrow, change, requirement, section

import sdd
from sdd.documents.commonmark import rendered_words
from sdd.documents.markdown import Document
from sdd.specs.uncounted import uncounted_boxes

ADDED = section("ADDED", requirement("Renew"))
FOLDER = "openspec/changes/c"
TABLE = "| Task | Status |\n|--|--|\n| Test it | {} |"


def open_lines(text):
    document = Document(f"- [x] 1.1 Build it\n{text}\n")
    warned = [error.line for weight, error in uncounted_boxes(document, "") if weight == "warning"]
    return warned + [box.line for box in document.boxes if not box.done]


def test_open_work_without_a_plain_box_is_counted_or_told():
    texts = [
        "- ❌ Test it",
        "- ⏳ Test it",
        "TODO: test it",
        "- **TODO**: test it",
        "- 1.2 Test it",
    ]
    texts += ["- [&nbsp;] Test it", "- [ ](1.2) Test it", "1. [x] Lint it\n2. Test it"]
    texts += ["❌ Test it", "- Test it ⏳", "- Test it (pending)", "## Remaining\n- Test it"]
    texts += ["- \x1b[31m[ ]\x1b[0m Test it", "\x1b[1;32m- [ ] Test it", "\x1b[1m- ❌ Test it"]
    texts += [TABLE.format(status) for status in ("Pending", "⏳", "not started")]
    assert [open_lines(text) for text in texts] == [[2 + text.count("\n")] for text in texts]


def test_remarks_in_a_task_list_are_no_open_work():
    texts = ["  1. First this", "- 1.2 ~~Test it~~", "## Out of scope\n- ❌ Fines", "- A remark"]
    texts += ["- 1.2 Tests\n  - [x] 1.2.1 Unit", "- [x] 1.2 Remove TODO: lines"]
    texts += [TABLE.format("Done"), "| Status | Meaning |\n|--|--|\n| pending | Not lent yet |"]
    texts += ["❌ = failed", "## Remaining\n- None", "## Pending loans\n- A remark"]
    assert [text for text in texts if open_lines(text)] == []


def test_a_bare_bullet_among_tasks_is_a_note():
    document = Document("- [x] Build it\n- Test it\n- [x] Ship it\n- Note: fast\n  - A detail\n")
    ((weight, error),) = uncounted_boxes(document, "")
    assert (weight, error.line) == ("note", 2) and "same goes" not in error.message


@pytest.mark.parametrize(
    ("delta", "code"),
    [
        (ADDED.replace("ments\n", "ments: staff SHALL sign\n"), "delta-text-omitted"),
        (ADDED + "#### REMOVED Requirements\n\n### Requirement: Fine\nGone.\n", "delta-unread"),
        (ADDED + "#### MODIFIED Requirements\n" + borrow(28), "delta-unread"),
        (ADDED.replace("## ADDED", "#### ADDED"), None),
    ],
)
def test_a_faulty_operation_heading_is_one_finding(repo, delta, code):
    repo.commit({SPEC: LOANS} | change("c", delta))
    codes = [each.code for each in sdd.check(directory=repo.root).findings]
    assert codes == ([code] if code else [])


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"phase-2/tasks.md": "- [ ] 2.1 Style it\n"}, "tasks-unfinished"),
        ({"proposal.md": ticket("status: ready\ndependsOn: [other]")}, "change-waiting"),
        ({"proposal.md": ticket("status: ready\nblockers: other, legal")}, "change-waiting"),
        ({".openspec.yaml": "dependsOn:\n  - other\n"}, "change-waiting"),
        ({"proposal.md": ticket("status: ready\nsdd: {status: blocked}")}, "ticket-incomplete"),
        ({"next/proposal.md": ticket(), "next/design.md": "# Design\n"}, "nested-changes"),
        ({"tasks.md": "", "verify-report.md": "**Not tested.**\n"}, "no-sign-of-work"),
        ({"proposal.md": ticket("status: ready\ndepends_on: [postgres]")}, None),
        ({"proposal.md": ticket("status: ready\nsdd: {blocked_by: []}")}, None),
        ({"tasks.old.md": "- [ ] 1.1 Build it\n"}, None),
        ({"old/proposal.md": ticket(), "old/design.md": "# Design\n"}, None),
    ],
)
def test_the_archive_and_the_gate_hold_what_is_unfinished(repo, files, code):
    repo.write({SPEC: LOANS, "openspec/changes/other/proposal.md": ticket()} | change("c", ADDED))
    repo.commit({f"{FOLDER}/{path}": text for path, text in files.items()})
    if code == "change-waiting":
        assert "It waits for other." in repo.sdd("show", "c", "--json").out
    assert repo.sdd("archive", "c", "--json").json.get("error", {}).get("code") == code


def test_a_dependency_under_another_key_must_be_archived_on_the_base(repo):
    waiting = {f"{FOLDER}/proposal.md": ticket("status: ready\ndepends_on: [other]")}
    repo.commit(waiting | change("other", ADDED) | {SPEC: LOANS})
    assert repo.sdd("archive", "other").code == 0
    assert "Commit the archiving of other" in repo.sdd("show", "c", "--json").json["reason"]


def stale_delta(repo):
    repo.commit({SPEC: LOANS})
    repo.commit(change("c", section("MODIFIED", borrow(books=6))))
    repo.commit({SPEC: LOANS.replace("14", "28")})


def test_an_edit_from_before_the_folder_moved_stands(repo):
    stale_delta(repo)
    for old, new in (("", "pkg/"), ("pkg/", "lib/")):
        (repo.root / new).mkdir()
        repo.git("mv", f"{old}openspec", new)
        repo.commit(
            {
                f"{new}{FOLDER}/specs/loans/spec.md": f"<!-- {new} -->\n"
                + section("MODIFIED", borrow(books=6))
            }
        )
    assert repo.sdd("archive", "c", "-C", str(repo.root / "lib")).code == 0
    assert borrow(28, 6) in repo.read(f"lib/{SPEC}")


def test_after_an_import_the_archive_shows_what_it_cannot_vouch_for(repo):
    repo.commit({SPEC: LOANS.replace("14", "28")} | change("c", section("MODIFIED", borrow(14, 6))))
    (risk,) = repo.sdd("archive", "c", "--dry-run", "--json").json["risks"]
    assert "can't tell" in risk and "-The desk SHALL lend a book for 28 days" in risk


def test_curly_quotes_are_nobodys_edit_outside_code(repo):
    def quoting(days, words):
        return requirement("Borrow", f"It SHALL show {words} for {days} days.", ["It's due"])

    repo.commit({SPEC: quoting(14, '"due"')})
    repo.commit(change("c", section("MODIFIED", quoting(28, '"late"'))))
    repo.commit({SPEC: quoting(14, "“due”").replace("'", "’")})
    assert '"late" for 28' in archived(repo)
    assert rendered_words('`"a"`') != rendered_words("`“a”`")
