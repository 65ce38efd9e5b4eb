"""A delta never undoes an edit that the spec received after the delta was written."""

import pytest
from archiving import HOLDS, LONGER, MORE, RENEW, archived, findings, record, refused
from conftest import ticket
from spec_texts import (
    FINE,
    HEAD,
    LOANS,
    RETURN,
    SPEC,
    borrow,
    change,
    renamed,
    requirement,
    section,
)

import sdd


@pytest.fixture
def repo(repo):
    repo.commit({SPEC: LOANS})
    return repo


def lend(*terms, **more):
    return borrow(*terms, **more).replace("Borrow", "Lend")


def test_a_change_may_build_on_one_that_it_waits_for(repo):
    twice = requirement("Renew", "The desk SHALL renew twice.")
    repo.write(change("c", section("ADDED", RENEW)) | change("d", section("MODIFIED", twice)))
    repo.commit({"openspec/changes/d/proposal.md": ticket("status: ready\nblocked_by: [c]")})
    assert repo.sdd("check").code == 0
    too_early = repo.sdd("archive", "d", "--json")
    assert (too_early.code, too_early.json["error"]["code"]) == (1, "requirement-missing")
    archived(repo, "c")
    repo.commit()
    assert archived(repo, "d") == LOANS + twice


def test_two_changes_to_one_requirement_both_stand(repo):
    repo.commit(LONGER | MORE)
    (overlap,) = findings(repo, "warning")
    assert (overlap.message, overlap.line) == ('longer and more both change "Borrow" in loans.', 3)
    archived(repo, "longer")
    assert archived(repo, "more") == HEAD + borrow(28, 6) + RETURN + FINE


def test_scenarios_added_by_two_changes_both_stand(repo):
    for name in "cd":
        repo.commit(change(name, section("MODIFIED", borrow(scenarios=["Basic", name]))))
    archived(repo, "c")
    assert borrow(scenarios=["Basic", "c", "d"]) + RETURN in archived(repo, "d")


def test_a_clash_shows_both_sides_and_can_be_settled(repo):
    repo.commit(LONGER | change("c", section("MODIFIED", borrow(days=21))))
    archived(repo, "longer")
    error = refused(repo)
    assert error["code"] == "clash" and "28 days" in error["message"]
    assert "21 days" in error["message"] and "--accept Borrow" in error["fix"]
    assert "21 days" in archived(repo, "c", "--accept", "Borrow")


def test_removing_what_another_change_edited_or_renamed_is_refused(repo):
    repo.commit(LONGER | change("c", section("REMOVED", borrow())))
    repo.commit(change("d", section("REMOVED", FINE)) | change("e", renamed(("Fine", "Charge"))))
    archived(repo, "longer")
    archived(repo, "e")
    assert refused(repo, "c")["code"] == "clash"
    assert '"Charge"?' in refused(repo, "d")["fix"]


@pytest.mark.parametrize("steps", [["longer", "lend"], ["both"]])
@pytest.mark.parametrize("settle", ["commit", "record", "nothing"])
def test_a_delta_that_follows_a_rename_never_undoes_an_edit(repo, steps, settle):
    rename, edit = renamed(("Borrow", "Lend")), section("MODIFIED", lend(28))
    repo.commit(LONGER | MORE | change("lend", rename) | change("both", rename + edit))
    assert settle != "record" or record(repo, "more")
    for name in steps:
        archived(repo, name)
        if settle != "nothing":
            repo.commit()
    repo.write(change("more", section("MODIFIED", lend(books=6))))
    assert lend(28, 6) in archived(repo, "more")


@pytest.mark.parametrize("committed", [True, False])
def test_changes_built_on_one_addition_never_undo_each_other(repo, committed):
    repo.commit({SPEC: HEAD + FINE}, "Start again")
    repo.commit(LONGER | MORE | change("c", section("ADDED", borrow())))
    archived(repo, "c")
    archived(repo, "longer")
    if committed:
        repo.commit()
    assert archived(repo, "more") == HEAD + FINE + borrow(28, 6)


def test_a_change_may_build_on_one_that_it_waits_for_through_another(repo):
    repo.write(change("A", section("ADDED", RENEW)) | change("c", section("MODIFIED", RENEW)))
    for name, first in ("bA", "cb"):
        repo.write({f"openspec/changes/{name}/proposal.md": ticket(f"blocked_by: [{first}]")})
    found = [(each.level, each.code) for each in sdd.check(directory=repo.root).findings]
    assert found == [("warning", "requirement-missing")]


def test_the_record_follows_a_delta_that_took_in_another_edit(repo):
    repo.commit(LONGER)
    record(repo)
    repo.commit({SPEC: LOANS.replace("3 at", "4 at")})
    assert not record(repo)
    repo.commit(change("longer", section("MODIFIED", borrow(28, 4))))
    assert record(repo)
    repo.commit({SPEC: LOANS})
    assert borrow(28, 3) in archived(repo, "longer")


def test_history_follows_a_branch_a_later_edit_and_a_renamed_folder(repo):
    repo.git("checkout", "-qb", "side")
    repo.commit(MORE)
    repo.git("checkout", "-q", "main")
    repo.commit({SPEC: LOANS.replace("14", "28")})
    repo.git("merge", "-q", "--no-edit", "side")
    repo.git("mv", "openspec/changes/more", "openspec/changes/c")
    repo.commit()
    repo.commit(change("c", section("MODIFIED", borrow(books=7))))
    assert borrow(28, 7) in archived(repo)


def test_history_follows_a_renamed_capability(repo):
    repo.commit(MORE)
    repo.commit({SPEC: LOANS.replace("14", "28")})
    for folder in ("openspec/specs", "openspec/changes/more/specs"):
        repo.git("mv", f"{folder}/loans", f"{folder}/holds")
    repo.commit()
    assert repo.sdd("archive", "more").code == 0
    assert borrow(28, 6) in repo.read(HOLDS)


def test_one_change_after_another_needs_no_acknowledgement(repo):
    repo.commit({SPEC: LOANS.replace("14", "28")})
    repo.commit(change("c", section("MODIFIED", borrow(days=21))))
    assert "21 days" in archived(repo)


@pytest.mark.parametrize("recorded", [True, False])
def test_a_squash_never_undoes_another_change(repo, recorded):
    repo.git("checkout", "-qb", "side")
    repo.write(MORE)
    assert not recorded or record(repo, "more") == ["openspec/changes/more/.openspec.yaml"]
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.commit({SPEC: LOANS.replace("14", "28")})
    repo.git("merge", "-q", "--squash", "side")
    repo.commit()
    if recorded:
        assert borrow(28, 6) in archived(repo, "more")
    else:
        assert not record(repo, "more")
        assert "-The desk SHALL lend a book for 28" in refused(repo, "more")["message"]


def test_a_rebase_is_told_by_its_dates(repo):
    repo.commit({SPEC: LOANS.replace("14", "28")})
    repo.write(change("c", section("MODIFIED", borrow(days=21))))
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Written long before", "--date=2020-01-01T00:00:00")
    assert refused(repo)["code"] == "base-unknown"


def test_uncommitted_changes_never_undo_each_other(repo):
    repo.write(LONGER | MORE)
    archived(repo, "longer")
    assert refused(repo, "more")["code"] == "base-unknown"


def test_without_git_the_record_decides(folder):
    folder.write({SPEC: LOANS} | LONGER | MORE | change("c", section("MODIFIED", borrow(books=9))))
    assert "sdd check --fix" in refused(folder, "longer")["fix"]
    record(folder, "longer", "more")
    archived(folder, "longer")
    assert borrow(28, 6) in archived(folder, "more")
    assert not record(folder, "c")
    assert refused(folder)["code"] == "base-unknown"


def test_a_shallow_clone_warns_and_asks(repo, tmp_path):
    repo.commit(MORE)
    repo.commit({SPEC: LOANS.replace("14", "28")})
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    clone = repo.at(tmp_path / "shallow")
    assert [each.code for each in findings(clone, "warning")] == ["history-shallow"]
    assert "--unshallow" in clone.sdd("archive", "more").err
    clone.git("fetch", "-q", "--unshallow")
    assert borrow(28, 6) in archived(clone, "more")


def test_history_works_in_a_package_of_a_monorepo(repo):
    package = repo.at(repo.root / "packages/la biblioteca")
    package.commit({SPEC: LOANS} | LONGER | MORE)
    archived(package, "longer")
    assert borrow(28, 6) in archived(package, "more")


def test_recording_keeps_the_rest_of_the_file_and_is_done_once(repo):
    path, own = "openspec/changes/more/.openspec.yaml", "# mine\r\nschema: other\r\ngoal: 'x'\r\n"
    repo.commit(MORE | {path: own})
    assert record(repo, "more", "more") == [path]
    repo.write({path: repo.read(path) + "# later\r\ncreated: 2026-01-01\r\n"})
    repo.write(change("more", section("MODIFIED", borrow(books=6)) + section("REMOVED", FINE)))
    assert record(repo, "more") == [path]
    text = repo.read(path)
    assert text.startswith(own) and text.endswith("handled\r\n# later\r\ncreated: 2026-01-01\r\n")
    assert text.count("14 days") == text.count("handle Fine") == 1


@pytest.mark.parametrize("text", ["sdd: [a]", "sdd: {version: 2}", "sdd: {bases: {a: b}}", "a: ["])
def test_a_damaged_record_stops_the_archive(repo, text):
    repo.commit(MORE | {"openspec/changes/more/.openspec.yaml": text})
    assert ".openspec.yaml" in refused(repo, "more")["message"]
