"""`sdd archive`: how deltas are read and merged, and what is refused."""

import re
import unicodedata
from datetime import date

import pytest
from archiving import HOLDS, LONGER, PURPOSE, RENEW, archived, findings, refused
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


@pytest.fixture
def repo(repo):
    repo.commit({SPEC: LOANS})
    return repo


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
    repo.write({"openspec/changes/c/tasks.md": "- [x] 1.1 Build it\n"})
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


def test_flaws_in_main_specs_are_warnings(repo):
    repo.write({SPEC: LOANS + FINE, HOLDS: section("ADDED", RENEW)})
    found = findings(repo, "warning")
    assert [(e.code, e.path) for e in found] == [
        ("delta-in-spec", HOLDS),
        ("duplicate-requirement", SPEC),
    ]
