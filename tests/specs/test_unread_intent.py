"""An author's intent that sdd doesn't follow is reported, however it is typed."""

import pytest
from spec_texts import HEAD, LOANS, SPEC, borrow, change, renamed, requirement, section

import sdd
from sdd.documents.commonmark import rendered_words
from sdd.documents.deltas import read_delta
from sdd.documents.markdown import Document
from sdd.documents.ticket import read_ticket
from sdd.documents.verify_outcome import verification_outcome
from sdd.specs.uncounted import uncounted_boxes

ADDED = section("ADDED", requirement("Renew"))
REMOVED = section("REMOVED", "### Requirement: Borrow\n**Reason**: Closed.\n")
FOLDER = "openspec/changes/c"


def test_a_delta_that_would_be_misread_gets_a_finding(repo):
    unchanged = borrow(days=28, scenarios=()) + "\n#### Scenario: Basic\n(unchanged)\n"
    cases = [
        (ADDED + "**REMOVED Requirements**\n" + requirement("Hold"), "delta-unread"),
        (ADDED + "#### REMOVED Requirements\n" + requirement("Hold"), "delta-unread"),
        (REMOVED + "| Name | Reason |\n|--|--|\n| Fine | Abolished |\n", "delta-text-omitted"),
        (REMOVED + "#### Fine\n", "delta-text-omitted"),
        (section("REMOVED", "- Requirement: Borrow\nReason: x\n1. Fine"), "delta-text-omitted"),
        (section("REMOVED", requirement("Return", scenarios=["Late"])), "delta-text-omitted"),
        (ADDED + section("REMOVED", "None yet, but Fine goes too."), "delta-text-omitted"),
        (renamed(("Return", "Give back")) + "  - Fine -> Fee\n", "delta-text-omitted"),
        (ADDED + "## References\n[^1]: Twice at most.\n", "delta-text-omitted"),
        (section("MODIFIED", unchanged), "scenario-missing"),
    ]
    for number, (delta, _) in enumerate(cases):
        repo.write(change(f"c{number}", delta))
    repo.commit({SPEC: LOANS})
    found = [each for each in sdd.check(directory=repo.root).findings if each.code != "overlap"]
    assert [each.code for each in found] == [code for _, code in cases]


def test_an_emoji_before_the_label_is_no_part_of_the_name():
    (edit,) = read_delta(ADDED.replace("### Req", "### ✅ Req")).edits
    assert edit.name == "Renew"


@pytest.mark.parametrize("mark", ["[partial]", "[50%]", "[pendiente]", "○", "▢", "{ }"])
def test_an_unknown_mark_before_a_task_is_a_warning(mark):
    document = Document(f"- [x] 1.1 Build it\n- {mark} 1.2 Test it\n")
    assert [weight for weight, _ in uncounted_boxes(document, "tasks.md")] == ["warning"]


def test_open_tasks_in_a_second_list_are_told(repo):
    repo.write({SPEC: LOANS, f"{FOLDER}/design.md": "- [ ] A question\n"} | change("c", ADDED))
    repo.commit({f"{FOLDER}/tasks-web.md": "- [ ] 2.1 Style it\n"})
    (risk,) = repo.sdd("archive", "c", "--allow-incomplete", "--json").json["risks"]
    assert "tasks-web.md:1" in risk


def test_aligned_columns_and_bracketed_addresses_are_nobodys_edit():
    text = "See https://example.com/a\n\n| a |\n|---|\n| b |\n"
    formatted = "See <https://example.com/a>\n\n| a   |\n| :-- |\n| b   |\n"
    assert rendered_words(text) == rendered_words(formatted)


@pytest.mark.parametrize(("books", "codes"), [(3, ["base-unknown"]), (6, [])])
def test_the_archive_tells_a_stale_delta_where_history_starts_with_it(repo, books, codes):
    repo.write(change("archive/2026-01-01-lend", section("ADDED", borrow())))
    repo.write(change("archive/2026-02-01-more", section("MODIFIED", borrow(books=6))))
    repo.write(change("c", section("MODIFIED", borrow(days=28, books=books))))
    repo.commit({SPEC: HEAD + borrow(books=6)})
    assert [each.code for each in sdd.check(directory=repo.root).findings] == codes


@pytest.mark.parametrize(
    ("report", "outcome"),
    [
        ("## ✅ Verdict\n\n**FAIL**\n", "failed"),
        ("**Status**: FAILED\n", "failed"),
        ("| Verdict | NOT PASSED |\n", "failed"),
        ("```yaml\nverdict: fail\n```\n", "failed"),
        ("## Veredicto\n**FALLIDO**\n", "failed"),
        ("Unit tests: **Passed.**\n\nVerdict: FAIL\n", "failed"),
        ("Overall verdict: FAIL\n\n## Lint\nVerdict: PASS\n", "failed"),
        ("2 critical issue(s) found. Fix before archiving.\n", "failed"),
        ("Result: FAIL\n\n## Second run\nVerdict: PASS\n", "passed"),
        ("## Result\n- Failed: 0\n", ""),
    ],
)
def test_a_failure_is_read_in_other_tools_words(report, outcome):
    assert verification_outcome(report) == outcome


def test_a_failed_report_under_another_name_stops_the_archive(repo):
    repo.commit({SPEC: LOANS, f"{FOLDER}/verify.md": "Verdict: FAIL\n"} | change("c", ADDED))
    assert repo.sdd("archive", "c", "--json").json["error"]["code"] == "verification-failed"


@pytest.mark.parametrize(
    ("start", "is_refused"),
    [
        ("status: blocked\n", True),
        ("blocked_by: [other]\n", True),
        ("# Title\n\n---\nstatus: blocked\n---\n", True),
        ("# Title\n\n**Status:** Blocked\n", True),
        ("---\nblocked: true\n---\n", True),
        ("---\nstauts: blocked\n---\n", True),
        ("---\nnetwork: blocked\nblocked: false\n---\n", False),
        ("# Title\n\n## Example\nstatus: blocked\n", False),
    ],
)
def test_a_block_that_would_be_ignored_is_a_fault(start, is_refused):
    assert bool(read_ticket(Document(f"{start}\n## Why\nBecause.\n")).faults) == is_refused


def test_a_block_outside_the_front_matter_is_told_with_its_line(repo):
    repo.write({SPEC: LOANS} | change("c", ADDED))
    repo.commit({f"{FOLDER}/proposal.md": "# Title\n\nstatus: blocked\n"})
    assert repo.sdd("archive", "c").code == 1
    assert [each.line for each in sdd.check(directory=repo.root).findings] == [3]
