"""`sdd check`, `confirm` and `list --specs`, for specs with links."""

import os
import shlex
import subprocess
import sys

import pytest
from conftest import LOANS
from linking import (
    DAYS,
    FINE,
    GIVE_BACK,
    LEND,
    LINKED,
    LOCK,
    codes,
    confirmed,
    edit,
    linked,
    review,
)
from spec_texts import HEAD, SPEC, change, renamed, requirement, section

import sdd
from sdd.evidence.governing import requirements_changed, requirements_governing
from sdd.project.project import Project

CODE = "src/loans.py"
RETURNING = 'def give_back(loan):\n    loan["returned"] = True\n'


def test_a_new_link_is_a_note_until_the_command_that_it_names_is_run(repo):
    repo.write({SPEC: HEAD + linked("A member's -- loan", [LEND])})
    (finding,) = review(repo)
    assert (finding.level, finding.code, finding.line) == ("note", "evidence-unconfirmed", 11)
    assert repo.sdd(*shlex.split(finding.fix.split("`")[1])[1:]).code == 0
    assert codes(repo) == []


def test_an_edit_is_shown_beside_the_requirement_with_both_ways_on(repo):
    confirmed(repo)
    edit(repo, CODE, "= 14", "= 21")
    edit(repo, CODE, "Lend a book", "Hand out a book")
    (finding,) = review(repo)
    assert (finding.level, finding.code) == ("warning", "evidence-changed")
    assert "The desk SHALL handle Borrow." in finding.message
    assert finding.message.endswith("    -LOAN_DAYS = 14\n    +LOAN_DAYS = 21")
    assert "`sdd confirm loans Borrow`" in finding.fix
    assert "change the spec" in finding.fix
    assert repo.sdd("check", "--strict").code == 1
    assert repo.sdd("confirm", "loans", "borrow", "--json").json["pinned"] == ["Borrow"]
    assert codes(repo) == []


def test_the_diff_is_from_what_was_confirmed_even_before_its_commit(repo):
    repo.write({SPEC: LINKED, CODE: LOANS.replace("14", "15")})
    sdd.confirm("loans", directory=repo.root)
    repo.commit()
    repo.commit({CODE: LOANS.replace("14", "16")})
    assert "-LOAN_DAYS = 15\n    +LOAN_DAYS = 16" in review(repo)[0].message


def test_rewording_or_renaming_a_requirement_hides_no_edit(repo):
    confirmed(repo)
    edit(repo, SPEC, "Borrow", "Lend")
    assert codes(repo) == ["evidence-unconfirmed"]
    edit(repo, CODE, "= 14", "= 21")
    assert codes(repo, fix=True) == ["evidence-changed", "evidence-unconfirmed"]


def test_another_method_of_hashing_is_a_note(repo):
    pytest.importorskip("ast_grep_py")
    confirmed(repo, HEAD + linked("Borrow", [DAYS]))
    edit(repo, LOCK, "syntax-1", "syntax-0")
    (finding,) = review(repo)
    assert (finding.code, "Another method" in finding.message) == ("evidence-unconfirmed", True)


@pytest.mark.parametrize(
    ("delta", "task", "expected"),
    [
        (section("MODIFIED", requirement("Borrow", "It SHALL lend.")), "x", []),
        (section("MODIFIED", requirement("Borrow", "It SHALL lend.")), " ", ["evidence-changed"]),
        (section("MODIFIED", requirement("Fine", "It SHALL fine.")), "x", ["evidence-changed"]),
        (renamed(("Borrow", "Lend")), "x", ["evidence-changed"]),
    ],
)
def test_only_a_started_change_to_the_requirement_silences_an_edit(repo, delta, task, expected):
    confirmed(repo)
    repo.commit({**change("c", delta), "openspec/changes/c/tasks.md": f"- [{task}] 1.1 Do\n"})
    edit(repo, CODE, "= 14", "= 21")
    assert codes(repo) == expected


@pytest.mark.parametrize(
    ("files", "now", "left"),
    [
        ({CODE: LOANS.replace("give_back", "hand_in")}, "src/loans.py::hand_in", []),
        ({CODE: LOANS.replace(RETURNING, ""), "src/b.py": RETURNING}, "src/b.py::give_back", []),
        (
            {CODE: LOANS.replace(RETURNING, ""), "b.py": RETURNING.replace("give_back", "hand_in")},
            "b.py::hand_in",
            [],
        ),
        (
            {CODE: LOANS.replace(RETURNING, ""), "b.py": RETURNING.replace("True", "False")},
            "b.py::give_back",
            ["evidence-changed"],
        ),
    ],
)
def test_fix_follows_a_rename_or_a_move_and_confirms_no_edit(repo, files, now, left):
    confirmed(repo)
    repo.write(files)
    (finding,) = review(repo)
    assert (finding.level, finding.code, now in finding.message) == ("error", "evidence-gone", True)
    findings = review(repo, fix=True)
    assert [finding.code for finding in findings] == left
    assert all('-    loan["returned"] = True' in finding.message for finding in findings)
    assert repo.read(SPEC) == LINKED.replace(GIVE_BACK, now)


def test_fix_follows_a_file_and_keeps_the_specs_line_ends(repo):
    spec = (LINKED + linked("Whole", ["src/fines.py"])).replace("\n", "\r\n")
    confirmed(repo, spec)
    repo.git("mv", CODE, "src/lending.py")
    (repo.root / "src/fines.py").rename(repo.root / "src/fees.py")
    assert codes(repo, fix=True) == []
    assert repo.read(SPEC) == spec.replace(CODE, "src/lending.py").replace("fines", "fees")


def test_fix_takes_no_older_twin_for_deleted_code(repo):
    repo.write({CODE: LOANS + "GRACE = 14\n", "src/b.py": "LOAN_DAYS = 14\n"})
    confirmed(repo)
    edit(repo, CODE, "LOAN_DAYS = 14\n", "")
    assert (codes(repo, fix=True), repo.read(SPEC)) == (["evidence-gone"], LINKED)
    lock = repo.read(LOCK)
    refusal = repo.sdd("confirm", "loans", "--json")
    assert (refusal.code, refusal.json["error"]["code"]) == (1, "evidence-gone")
    assert repo.read(LOCK) == lock


def test_fix_prunes_the_lock_and_deletes_an_empty_one(repo):
    confirmed(repo)
    edit(repo, SPEC, f", `{DAYS}`", "")
    assert codes(repo, fix=True) == []
    assert (DAYS in repo.read(LOCK), LEND in repo.read(LOCK)) == (False, True)
    repo.write({SPEC: HEAD + requirement("Borrow")})
    assert (codes(repo, fix=True), (repo.root / LOCK).exists()) == ([], False)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_no_link_reaches_a_hidden_file_or_one_outside(repo):
    repo.write({".env": "A=1\n", ".gitignore": "built.py\n", "built.py": "", "../out.py": ""})
    (repo.root / "alias.py").symlink_to(repo.root / "../out.py")
    repo.commit({SPEC: HEAD + linked("Borrow", [".env", "built.py", "../out.py", "alias.py"])})
    assert codes(repo) == ["evidence-gone"] * 4


@pytest.mark.parametrize("has_lock", [True, False])
def test_branches_that_confirm_different_requirements_merge(repo, has_lock):
    repo.commit({SPEC: LINKED})
    if has_lock:
        sdd.confirm("loans", "Borrow", directory=repo.root)
        repo.write({"openspec/specs/.gitattributes": "evidence.lock merge=text\n"})
        repo.commit()
    repo.git("branch", "other")
    edit(repo, CODE, "= 14", "= 21")
    sdd.confirm("loans", "Borrow", directory=repo.root)
    repo.commit()
    repo.git("checkout", "-q", "other")
    sdd.confirm("loans", "Return", directory=repo.root)
    repo.commit()
    repo.git("merge", "-")
    assert codes(repo) == []


@pytest.mark.parametrize(
    ("ending", "code"),
    [
        (b"<<<<<<< a\n=======\n>>>>>>> b\n", "lock-conflict"),
        (b"{\n", "lock-damaged"),
        (b"\xff", "lock-damaged"),
    ],
)
def test_a_broken_lock_is_a_finding_and_its_repair_loses_no_pin(repo, ending, code):
    confirmed(repo)
    lock = repo.read(LOCK)
    repo.write({LOCK: lock.encode() + ending})
    edit(repo, CODE, "= 14", "= 21")
    assert codes(repo) == [code, "evidence-changed"]
    assert (codes(repo, fix=True), repo.read(LOCK)) == (["evidence-changed"], lock)


def test_a_later_versions_lock_is_never_overwritten(repo):
    confirmed(repo)
    repo.write({LOCK: "version 2\n"})
    assert codes(repo, fix=True) == ["lock-too-new"]
    assert (repo.sdd("confirm", "loans").code, repo.read(LOCK)) == (1, "version 2\n")


@pytest.mark.parametrize(
    ("names", "code"),
    [
        (["loan"], "no-such-spec"),
        (["loans", "Borow"], "requirement-missing"),
        (["loans", "Fine"], "no-links"),
    ],
)
def test_confirm_refuses_what_it_cannot_pin(repo, names, code):
    repo.write({SPEC: LINKED})
    refusal = repo.sdd("confirm", *names, "--json")
    assert (refusal.code, refusal.json["error"]["code"]) == (1, code)


def test_the_list_of_specs_counts_requirements(repo):
    confirmed(repo)
    edit(repo, CODE, "LOAN_DAYS", "DAYS")
    (spec,) = repo.sdd("list", "--specs", "--json").json["specs"]
    assert [spec[key] for key in ("requirements", "linked", "tested", "drifted")] == [3, 2, 1, 1]


def test_two_versions_of_the_code_give_the_requirements_that_differ(repo):
    repo.commit({SPEC: LINKED + linked("Late", [FINE])})
    repo.commit({CODE: LOANS.replace("14", "21").replace("True", "True  # Why.")})
    (repo.root / "src/fines.py").unlink()
    project = Project(repo.root)

    def named(found):
        return [(each.requirement.name, *map(str, each.links)) for each in found]

    assert named(requirements_changed(project, "HEAD~")) == [("Borrow", DAYS), ("Late", FINE)]
    assert named(requirements_changed(project, "HEAD")) == [("Late", FINE)]
    assert named(requirements_governing(project, ["src/fines.py"])) == [("Late", FINE)]


@pytest.mark.parametrize("has_links", [False, True])
def test_the_parser_is_not_loaded_without_links_or_for_unchanged_files(repo, has_links):
    repo.write({SPEC: HEAD + requirement("Borrow")})
    if has_links:
        confirmed(repo)
        review(repo)
    loaded = "[name for name in sys.modules if 'ast_grep' in name or '.syntax' in name]"
    script = f"import sdd, sys; sdd.check(); print({loaded})"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=repo.root).strip() == b"[]"
