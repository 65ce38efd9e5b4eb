import os
import re
import shutil
import subprocess
import sys
import unicodedata
from datetime import date

import pytest
from conftest import ticket
from spec_texts import (
    FINE,
    HEAD,
    LOANS,
    RETURN,
    SPEC,
    borrow,
    change,
    files,
    renamed,
    requirement,
    section,
)

import sdd

RENEW = requirement("Renew")
LONGER = change("longer", section("MODIFIED", borrow(days=28)))
MORE = change("more", section("MODIFIED", borrow(books=6)))
HOLDS = "openspec/specs/holds/spec.md"
PURPOSE = "## Purpose\nHow members queue for a book that someone else has out on loan.\n\n"


@pytest.fixture
def repo(repo):
    repo.commit({SPEC: LOANS})
    return repo


def lend(*terms, **more):
    return borrow(*terms, **more).replace("Borrow", "Lend")


def findings(repo, level, *names):
    return [each for each in sdd.check(*names, directory=repo.root).findings if each.level == level]


def problems(repo, name):
    return findings(repo, "error", name)


def archived(repo, name="c", *flags):
    """The spec after an archive, which the dry run behind `check` must have foreseen."""
    assert flags or not problems(repo, name)
    result = repo.sdd("archive", name, *flags)
    assert result.code == 0, result.err
    return repo.read(SPEC)


def refused(repo, name="c"):
    before = files(repo)
    result = repo.sdd("archive", name, "--json")
    assert (result.code, files(repo)) == (1, before)
    assert result.json["error"]["code"] == problems(repo, name)[0].code
    return result.json["error"]


def record(repo, *names):
    return [
        line.partition(":")[0] for line in sdd.check(*names, directory=repo.root, fix=True).fixed
    ]


def test_every_operation_is_merged_and_the_change_moves(repo):
    delta = section("ADDED", RENEW) + section("MODIFIED", borrow(28).replace("Borrow", "Lend"))
    delta += section("REMOVED", "- `### Requirement: Fine`\n") + renamed(("Borrow", "Lend"))
    repo.commit(change("c", delta) | {"openspec/changes/c/notes.txt": "kept"})
    envelope = repo.sdd("archive", "c", "--json").json
    folder = f"openspec/changes/archive/{date.today()}-c"
    assert repo.read(SPEC) == HEAD + borrow(28).replace("Borrow", "Lend") + RETURN + RENEW
    assert (envelope["outcome"], envelope["artifacts"]) == ("archived", [SPEC, folder])
    assert repo.read(f"{folder}/notes.txt") == "kept"
    assert not (repo.root / "openspec/changes/c").exists()


def test_a_ticket_without_specs_archives_outside_git(folder):
    folder.write({"openspec/changes/c/proposal.md": ticket()})
    assert folder.sdd("archive", "c").code == 0
    assert folder.sdd("archive", "c", "--json").json["error"]["code"] == "already-archived"


def test_a_dry_run_shows_the_diff_and_writes_nothing(repo):
    repo.commit(LONGER)
    before = files(repo)
    assert (
        "+The desk SHALL lend a book for 28 days" in repo.sdd("archive", "longer", "--dry-run").out
    )
    assert files(repo) == before


def test_unfinished_tasks_need_the_flag(repo):
    repo.commit(LONGER | {"openspec/changes/longer/tasks.md": "- [x] 1.1 a\n- [ ] 1.2 b\n"})
    result = repo.sdd("archive", "longer")
    assert result.code == 1 and "tasks.md:2" in result.err and "--allow-incomplete" in result.err
    assert "28 days" in archived(repo, "longer", "--allow-incomplete")


@pytest.mark.parametrize("text", ["---\nstatus: ready\n---\n", ticket("status: a\nstatus: b")])
def test_a_hollow_or_ambiguous_ticket_needs_the_flag(repo, text):
    repo.commit(LONGER | {"openspec/changes/longer/proposal.md": text})
    assert repo.sdd("archive", "longer", "--json").json["error"]["code"] == "ticket-incomplete"
    assert "28 days" in archived(repo, "longer", "--allow-incomplete")


@pytest.mark.parametrize("dress", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_bytes_outside_the_touched_requirements_stay(repo, dress):
    def spec(first, last):
        between = "\n\n\n---\n<!-- why -->\n### Notes\nkept  \n"
        return f"---\nowner: x\n---\n{HEAD}{first}{between}{FINE}{last}\n\n## Appendix\nno end"

    delta = section("MODIFIED", borrow(28)) + section("ADDED", RENEW)
    repo.commit({SPEC: dress(spec(borrow(), ""))} | change("c", dress(delta)))
    assert archived(repo) == dress(spec(borrow(28), RENEW))


@pytest.mark.parametrize(
    "delta",
    [
        section("added", RENEW.replace("Requirement", "requirement")),
        section("ADDED", RENEW.replace("### R", "###R")),
        section("ADDED", RENEW.replace("### R", "## R").replace("#### S", "### S")),
        "#" + section("ADDED", RENEW.replace("###", "####", 1).replace("#### S", "##### S")),
        section("ADDED", RENEW.replace("Requirement", "Requisito")),
        section("ADDED", RENEW.replace("Requirement: ", "")),
        RENEW.replace("Requirement", "ADDED Requirement"),
        section("ADDED", RENEW, "\n---\n") + section("REMOVED", "\nNone.\n"),
        section("ADDED", RENEW) + f"<!--\n{section('REMOVED', FINE)}-->\n",
    ],
)
def test_a_delta_is_read_as_people_write_it(repo, delta):
    repo.commit(change("c", delta))
    assert archived(repo) == LOANS + RENEW


@pytest.mark.parametrize("path", ["specs/loans.md", "specs/Loans/delta.md", "spec.md"])
def test_a_delta_is_found_where_other_tools_put_it(repo, path):
    repo.commit({f"openspec/changes/c/{path}": "# Delta for Loans\n" + section("ADDED", RENEW)})
    assert archived(repo) == LOANS + RENEW


def test_structure_in_a_fence_is_text(repo):
    example = RENEW + f"\n````\n{section('REMOVED', FINE)}```\n````\n"
    repo.commit(change("c", section("ADDED", example)))
    assert archived(repo) == LOANS + example


def test_accented_names_are_one_however_they_are_composed(repo):
    first = requirement("Renovación", "El sistema DEBE renovar un préstamo.")
    repo.commit(change("c", section("ADDED", first)))
    assert not findings(repo, "warning", "c")
    assert archived(repo) == LOANS + first
    second = requirement(unicodedata.normalize("NFD", "Renovación"))
    repo.commit(change("d", section("ADDED", second)))
    assert refused(repo, "d")["code"] == "requirement-exists"


@pytest.mark.parametrize(
    ("delta", "code", "words"),
    [
        (section("MODIFIED", requirement("Borrow a book")), "requirement-missing", '"Borrow"?'),
        (section("MODIFIED", requirement("borrow")), "requirement-missing", '"Borrow"?'),
        (section("REMOVED", requirement("Fines")), "requirement-missing", '"Fine"?'),
        (section("ADDED", borrow(28)), "requirement-exists", "MODIFIED"),
        (section("ADDED", RENEW, RENEW), "duplicate-requirement", "twice"),
        (section("ADDED", FINE) + section("REMOVED", FINE), "duplicate-requirement", "twice"),
        (renamed(("Fine", "Borrow"), ("Borrow", "Fine")), "requirement-exists", "Borrow"),
        (section("RENAMED", "- FROM: `### Requirement: Fine`"), "rename-unpaired", "TO:"),
        (section("ADDED", RENEW, "\n```\n") + section("REMOVED", FINE), "fence-unclosed", "md:10"),
        (section("ADDED", RENEW, "\n### Hold\nIt SHALL hold.\n"), "delta-unread", "md:10"),
        (section("ADDED", RENEW, "\n```\n", FINE, "```sh\nls\n```\n"), "fence-unclosed", "md:10"),
        (section("ADDED", *map(requirement, range(1001))), "too-large", "1,000"),
        (section("REMOVED", "- Fine"), "delta-unread", "md:2"),
        (section("REMOVED", "### Requirement: Fine\n", "### Return\n"), "delta-unread", "md:3"),
        (section("ADDED", RENEW, "<<<<<<< HEAD\n"), "conflict-markers", "md:9"),
        (section("ADDED", RENEW) + section("CHANGED", borrow(1)), "operation-missing", "MODIFIED"),
        (HEAD + borrow(28), "operation-missing", "full spec"),
        (PURPOSE + "## Requirements\n" + FINE, "operation-missing", "full spec"),
        ("\n", "delta-empty", "delete"),
    ],
    ids=lambda value: value[:24],
)
def test_what_cannot_be_merged_is_refused_with_its_cause(repo, delta, code, words):
    repo.commit(change("c", delta) | change("c", PURPOSE + section("ADDED", RENEW), "holds"))
    error = refused(repo)
    assert error["code"] == code and words in error["message"] + error["fix"]


def test_a_new_capability_takes_its_purpose_from_the_delta(repo):
    repo.commit(change("c", PURPOSE + section("ADDED", RENEW, FINE), "desk/holds"))
    archived(repo)
    expected = f"# desk/holds Specification\n\n{PURPOSE}## Requirements\n{RENEW}{FINE}"
    assert repo.read("openspec/specs/desk/holds/spec.md") == expected


def test_a_full_spec_for_a_new_capability_is_taken_whole(repo):
    full = f"# Holds\n\n{PURPOSE}## Requirements\n{RENEW}\n## Glossary\nA hold is a place.\n"
    repo.commit(change("c", full, "holds"))
    archived(repo)
    assert repo.read(HOLDS) == full


def test_a_retitled_scenario_is_not_a_dropped_one(repo):
    retitled = RETURN.replace("Scenario: Late", "Scenario: Overdue")
    repo.commit(change("c", section("MODIFIED", retitled)))
    assert archived(repo) == HEAD + borrow() + retitled + FINE


def test_a_dropped_scenario_needs_an_acknowledgement(repo):
    repo.commit(change("c", section("MODIFIED", requirement("Return", scenarios=["On time"]))))
    error = refused(repo)
    assert '"Late"' in error["message"] and "sdd archive c --accept Return" in error["fix"]
    assert "Late" not in archived(repo, "c", "--accept", "Return")


def test_a_stored_acknowledgement_holds_only_for_the_text_that_was_seen(repo):
    repo.commit(change("c", section("MODIFIED", requirement("Return", scenarios=["On time"]))))
    entry = re.search("`(sdd_accept: .*?)`", refused(repo)["fix"])[1]
    repo.commit(
        {"openspec/changes/c/.openspec.yaml": entry, SPEC: LOANS.replace("is Late", "is x")}
    )
    assert refused(repo)["code"] == "clash"
    repo.commit({SPEC: LOANS})
    assert "Late" not in archived(repo)


@pytest.mark.parametrize("flags", [(), ("--accept", "loans")])
def test_an_emptied_spec_needs_an_acknowledgement(repo, flags):
    repo.commit(change("c", section("REMOVED", borrow(), RETURN, FINE)))
    assert refused(repo)["code"] == "spec-emptied"
    repo.write({} if flags else {"openspec/changes/c/.openspec.yaml": "retire_capabilities: true"})
    assert repo.sdd("archive", "c", *flags).code == 0
    assert not (repo.root / SPEC).parent.exists()


def test_an_emptied_spec_keeps_its_other_sections(repo):
    repo.commit({SPEC: f"## Requirements\n{FINE}\n## Notes\nKept.\n"})
    repo.commit(change("c", section("REMOVED", FINE)))
    assert archived(repo, "c", "--accept", "loans") == "## Requirements\n\n## Notes\nKept.\n"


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
    assert found == [("note", "overlap"), ("warning", "requirement-missing")]


def test_the_record_follows_a_delta_that_took_in_another_edit(repo):
    repo.commit(LONGER)
    record(repo)
    repo.commit({SPEC: LOANS.replace("3 at", "4 at")})
    assert not record(repo)
    repo.commit(change("longer", section("MODIFIED", borrow(28, 4))))
    assert record(repo)
    repo.commit({SPEC: LOANS})
    assert borrow(28, 3) in archived(repo, "longer")


def test_an_edit_of_indentation_alone_reaches_the_spec(repo):
    flat = requirement("Limits", "It SHALL read:\n\n```yaml\nlimits:\nbooks: 3\n```")
    nested = flat.replace("books", "  books")
    repo.commit({SPEC: HEAD + flat} | change("c", section("MODIFIED", nested)))
    assert archived(repo) == HEAD + nested


def test_an_underlined_section_is_no_part_of_the_requirement_before_it(repo):
    notes = "\nGlossary\n--------\n\nKept.\n"
    repo.commit({SPEC: LOANS + notes} | change("c", section("REMOVED", FINE)))
    assert archived(repo) == HEAD + borrow() + RETURN + notes


def test_a_capability_is_one_in_any_letter_case(repo):
    repo.commit({"openspec/specs/Holds/spec.md": HEAD})
    repo.commit(change("c", section("ADDED", RENEW), "holds"))
    archived(repo)
    assert repo.read("openspec/specs/Holds/spec.md") == HEAD + RENEW


def test_tasks_that_a_fence_hides_stop_the_archive(repo):
    repo.commit(LONGER | {"openspec/changes/longer/tasks.md": "- [x] a\n\n```\n- [ ] b\n"})
    assert refused(repo, "longer")["code"] == "fence-unclosed"


def test_the_suggested_commands_work_for_a_name_with_a_leading_dash(repo):
    repo.commit(change("-c", section("MODIFIED", requirement("Return", scenarios=["Late"]))))
    command = re.search("`sdd (.*?)`", refused(repo, "changes/-c")["fix"])[1]
    again = repo.sdd(*command.split(), "--dry-run", "--json").json["next_recommended"]
    assert repo.sdd(*again.split()[1:]).code == 0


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


def test_flaws_in_main_specs_are_warnings(repo):
    repo.write({SPEC: LOANS + FINE, HOLDS: section("ADDED", RENEW)})
    found = findings(repo, "warning")
    assert [(e.code, e.path) for e in found] == [
        ("delta-in-spec", HOLDS),
        ("duplicate-requirement", SPEC),
    ]


# Stops the process, or fails the call, at the nth thing that changes the disk.
SABOTAGE = """
import os, sys
from sdd.cli.main import run
import sdd.specs.archive
how, left = sys.argv[1], int(sys.argv[2])
def sabotaged(real):
    def call(*args, **options):
        global left
        left -= 1
        if left == 0 and how == "kill":
            os._exit(9)
        if left == 0 or (left < 0 and how == "keep failing"):
            raise OSError(28, "No space left on device")
        return real(*args, **options)
    return call
for name in ("fsync", "replace", "rename", "rmdir"):
    setattr(os, name, sabotaged(getattr(os, name)))
if how == "kill":
    os.unlink = sabotaged(os.unlink)
code = run(["archive", "c", "--accept", "old"])
os._exit(code if left <= 0 else 77)
"""


@pytest.mark.parametrize("how", ["kill", "fail", "keep failing"])
def test_after_a_stop_at_any_step_nothing_is_lost_and_the_next_run_finishes(repo, how):
    delta = renamed(("Fine", "Fines")) + section("REMOVED", RETURN) + section("ADDED", RENEW)
    repo.commit(
        {"openspec/specs/old/spec.md": HEAD + FINE}
        | change("c", delta)
        | change("c", PURPOSE + section("ADDED", RENEW), "holds")
        | change("c", section("REMOVED", FINE), "old")
    )
    before, pristine = files(repo), shutil.copytree(repo.root / "openspec", repo.root / "pristine")
    archived(repo, "c", "--accept", "old")
    after = files(repo)
    for step in range(1, 50):
        shutil.rmtree(repo.root / "openspec")
        shutil.copytree(pristine, repo.root / "openspec")
        argv = [sys.executable, "-c", SABOTAGE, how, str(step)]
        stopped = subprocess.run(argv, cwd=repo.root, capture_output=True, text=True)
        assert "Traceback" not in stopped.stderr
        if stopped.returncode == 77:
            break
        if how == "fail":
            assert files(repo) == (before if stopped.returncode else after), step
        if stopped.returncode:
            assert repo.sdd("archive", "c", "--accept", "old").code == 0, step
        assert files(repo) == after, step
    assert 8 < step < 49


def test_archives_at_the_same_moment_lose_nothing(repo):
    repo.commit(LONGER | MORE | change("c", section("ADDED", RENEW)))
    runs = [repo.spawn("archive", name) for name in ("longer", "more", "c", "c")]
    errors = [run.communicate()[1] for run in runs]
    assert sorted(run.returncode for run in runs) == [0, 0, 0, 1], errors
    assert sum("c is done and archived" in error for error in errors) == 1, errors
    assert repo.read(SPEC) == HEAD + borrow(28, 6) + RETURN + FINE + RENEW


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_spec_behind_a_link_is_never_written(repo, tmp_path):
    (repo.root / "openspec/specs/holds").symlink_to(tmp_path)
    repo.write(change("c", section("ADDED", RENEW), "holds"))
    assert refused(repo)["code"] == "link-refused"
    assert not (tmp_path / "spec.md").exists()
