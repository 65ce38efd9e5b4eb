"""Each piece of a delta's text is merged, is known to be commentary, or is reported."""

import random
import re
from itertools import takewhile

import pytest
from archiving import HOLDS, PURPOSE, RENEW, archived, findings, refused
from spec_texts import FINE, LOANS, SPEC, borrow, change, renamed, requirement, section

import sdd
from sdd.documents.deltas import read_delta
from sdd.documents.specs import read_spec
from sdd.documents.weaknesses import weaknesses
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.project.record import Record
from sdd.specs.merge import merge, merged_text

DELTA = "openspec/changes/c/specs/loans/spec.md"
ADDED = section("ADDED", RENEW)
STEPS = "- **WHEN** it is asked\n- **THEN** it is done\n"

# Ways to write a rule other than as a requirement. Each {} is a word that nothing else has.
RULES = [
    "Every {} SHALL be logged.",
    "Each {} must be logged.",
    "- A {} MUST be logged.",
    "> The desk SHALL log {}.",
    "| Rule |\n|---|\n| {} SHALL be logged |",
    "```gherkin\nWhen {} is lent\nThen it is logged\n```",
    "    The desk SHALL log {}.",
    "<p>The desk SHALL log {}.</p>",
    "系统必须记录 {}。",
    "**Requirement: {}**\nIt is logged.",
    "### Anforderung: {}\nEs wird protokolliert.",
    "### Logging\nEach {} is logged.",
    "#### Scenario: {}\n" + STEPS,
    "## Non-Functional Requirements\n\n- Each {} is logged.",
    "## Limits\n\nAt most three {} at once.",
    "Limits\n------\n\nAt most three {} at once.",
    "# Appendix\n\nThere should be three {}.",
    "## Notes\n\nThe desk SHALL log {}.",
    "## Purpose\n\nIt is for {}.",
]
REMARKS = ["<!-- The desk SHALL wait. -->", "---", "***", "(See the design.)"]


@pytest.fixture
def repo(repo):
    repo.commit({SPEC: LOANS})
    return repo


def a_delta(rng):
    """A sound delta with stray text between its blocks, and the words that mark that text."""
    sections = [
        ["## ADDED Requirements", RENEW, requirement("Hold")],
        ["## MODIFIED Requirements", borrow(28)],
        ["## REMOVED Requirements", "- `### Requirement: Fine`"],
        ["## RENAMED Requirements", "- FROM: `### Requirement: Return`\n- TO: `Give back`"],
    ]
    blocks = ["# Delta for loans"] * rng.randrange(2)
    for each in rng.sample(sections, rng.randint(1, 4)):
        blocks += each
    words = [f"zq{number}x" for number in range(rng.randint(1, 2))]
    for word in words:
        blocks.insert(rng.randint(0, len(blocks)), rng.choice(RULES).format(word))
    blocks.insert(rng.randint(1, len(blocks)), rng.choice(REMARKS))
    text = "\n\n".join(block.strip("\n") for block in blocks) + "\n"
    return text.replace("\n", rng.choice(["\n", "\r\n"])), words


def reported_lines(text, omissions):
    """The lines of each passage that a finding points at, or lists."""
    starts = set()
    for _weight, error in omissions:
        starts.update([error.line, *map(int, re.findall(r"\(line (\d+)\)", error.message))])
    passages = [each for each in read_delta(text).loose if each.line in starts]
    return {line for each in passages for line in range(each.line, each.last + 1)}


def commentary_lines(text):
    """All of a `## Notes` section, and what stands under the name of a removed requirement."""
    delta = read_delta(text)
    lines = set()
    for heading in delta.spec.document.sections("notes"):
        lines.update(range(heading.line, heading.last + 1))
    for edit in delta.edits:
        if edit.kind == "removed":
            first = edit.requirement.line
            lines.update(range(first, edit.requirement.last + 1))
            below = enumerate(delta.spec.document.lines[first:], first + 1)
            set_in = takewhile(lambda numbered: re.match(r"\s|---|\*\*\*|<!--", numbered[1]), below)
            lines.update(number for number, _ in set_in)
    return lines


def test_stray_text_is_merged_or_reported_wherever_it_stands(folder):
    folder.write({SPEC: LOANS})
    project = Project(folder.root)
    record = Record({"loans": {each.name: each.text for each in read_spec(LOANS).requirements}})
    endings = set()
    for rng in map(random.Random, range(800)):
        text, words = a_delta(rng)
        result = merge(Change(project, "c"), texts={DELTA: text}, record=record)
        if result.errors:
            endings.add("refused")
            continue
        spec = merged_text(project, *result.drafts[SPEC])
        accounted = reported_lines(text, result.omissions) | commentary_lines(text)
        for word in words:
            line = text.count("\n", 0, text.index(word)) + 1
            assert word in spec or line in accounted, text
            endings.add("merged" if word in spec else "reported")
    assert endings == {"refused", "merged", "reported"}


@pytest.mark.parametrize(
    "delta",
    [
        "# Delta for loans\n\nThis change lets members renew.\n\n" + ADDED,
        ADDED + "## Notes\n\nThe desk should like this.\n",
        ADDED + "## Why These Decisions\n\nMembers should not queue.\n",
        ADDED + section("MODIFIED", "\n_None._\n") + section("REMOVED", "\nNo changes.\n"),
        ADDED + "<!-- It SHALL be logged, one day. -->\n\n---\n",
        section("ADDED", "\n### Renewals\n", RENEW.replace("### ", "#### ")),
        section("REMOVED", FINE, "\n**Reason**: Abolished.\n**Migration**: Staff MUST refund.\n"),
        section("REMOVED", "- `### Requirement: Fine`\n  It was unfair.\n\nReason: abolished.\n"),
    ],
)
def test_commentary_is_no_finding(delta):
    read = read_delta(delta)
    assert read.edits and (read.faults, read.loose) == ((), ())


@pytest.mark.parametrize(
    ("delta", "line", "words"),
    [
        (ADDED + "## Non-Functional Requirements\n\n- A renewal MUST be logged.\n", 10, "Non-F"),
        ("# Loans\n\nEvery renewal SHALL be logged.\n\n" + ADDED, 3, "Every renewal"),
        (section("REMOVED", "### Requirement: Fine\nUnfair.\n- Return\n"), 4, "not removed"),
        (section("RENAMED", requirement("Fine → Charge", "It SHALL be 20.")), 4, "It SHALL be"),
    ],
)
def test_a_rule_that_no_spec_gets_is_told_by_check_and_by_archive(repo, delta, line, words):
    repo.commit(change("c", delta))
    (finding,) = findings(repo, "warning")
    assert (finding.code, finding.path, finding.line) == ("delta-text-omitted", DELTA, line)
    assert words in finding.message
    assert words in repo.sdd("archive", "c", "--json").json["risks"][0]


def test_a_rule_under_added_that_is_in_no_requirement_is_refused(repo):
    repo.commit(change("c", section("ADDED", "\nEvery renewal SHALL be logged.\n", RENEW)))
    error = refused(repo)
    assert error["code"] == "delta-unread" and "md:3" in error["message"]


def test_a_section_with_scenarios_is_no_part_of_the_removals_above_it():
    limits = f"## Limits\nThree at once.\n\n### Scenario: A fourth\n{STEPS}"
    edits = read_delta(section("REMOVED", FINE) + limits).edits
    assert [(edit.kind, edit.name) for edit in edits] == [("removed", "Fine"), ("", "Limits")]


def test_a_requirement_whose_heading_is_only_bold_is_reported():
    bold = requirement("Hold").replace("### Requirement: Hold", "**Requirement: Hold**")
    (weakness,) = weaknesses(read_delta(section("ADDED", RENEW, bold)))
    assert (weakness.code, weakness.line) == ("requirement-nested", 3)


def test_a_section_that_says_none_with_an_exception_is_reported():
    (loose,) = read_delta(ADDED + section("REMOVED", "None, except Fine.\n")).loose
    assert loose.text == "None, except Fine."


def test_a_rule_on_the_first_line_hides_no_requirement():
    (fault,) = read_delta(f"---\n{ADDED}---\n{section('REMOVED', FINE)}").faults
    assert (fault.code, fault.line) == ("delta-unread", 1)


def test_a_requirement_under_a_chinese_label_is_merged(repo):
    chinese = f"\n### 需求：预约\n系统SHALL允许读者预约。\n\n#### 场景：预约\n{STEPS}"
    repo.commit(change("c", section("ADDED", RENEW, chinese)))
    assert not sdd.check(directory=repo.root).findings
    assert archived(repo) == LOANS + RENEW + chinese.replace("需求：", "Requirement: ")


@pytest.mark.parametrize("title", ["R1 — Title", "INV-0.2 — Title", "SEC-AUTH-3: Title"])
def test_a_heading_with_an_id_is_a_requirement(title):
    delta = read_delta(section("ADDED", f"\n### {title}\nIt SHALL hold.\n"))
    assert [edit.name for edit in delta.edits] == [title]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("#### Scenario: Bare\n", "no steps under"),
        (f"#### Scenario: Full\n{STEPS}\n#### Scenario: Bare\n<!-- to do -->\n", "no steps under"),
        (STEPS, "no `#### Scenario:` heading"),
        ("```gherkin\nGiven a loan\nWhen it is renewed\nThen it is due\n```\n", "heading above"),
        ("", "has no scenario"),
    ],
)
def test_what_a_scenario_lacks_is_named(body, words):
    delta = read_delta(section("ADDED", f"\n### Requirement: Renew\nIt SHALL renew.\n\n{body}"))
    (weakness,) = weaknesses(delta)
    assert weakness.code == "scenario-missing" and words in weakness.message


def lone_spec(text):
    return {"openspec/changes/c/tasks.md": "- [x] 1.1 Build\n", "openspec/changes/c/spec.md": text}


def test_a_lone_delta_is_shared_out_among_the_capabilities_that_it_names(repo):
    repo.commit(lone_spec(f"# Capability: loans\n{ADDED}# Capability: holds\n{ADDED}"))
    assert archived(repo) == LOANS + RENEW
    assert repo.read(HOLDS).endswith(RENEW)


def test_a_lone_full_spec_for_two_capabilities_is_refused(repo):
    repo.commit(lone_spec(f"## Capability: loans\n{RENEW}\n## Capability: cards\n{FINE}"))
    error = refused(repo)
    assert error["code"] == "capability-unclear" and "cards, loans" in error["message"]


@pytest.mark.parametrize("path", ["spec/loans/spec.md", "specs/loans/spec.txt", "loans-delta.md"])
def test_a_delta_where_none_is_looked_for_is_refused(repo, path):
    repo.commit(change("c", "") | {f"openspec/changes/c/{path}": ADDED})
    (repo.root / DELTA).unlink()
    error = refused(repo)
    assert error["code"] == "delta-misplaced" and path in error["message"]


def test_a_purpose_that_an_existing_spec_does_not_get_is_a_note(repo):
    repo.commit(change("c", PURPOSE + ADDED))
    assert [(each.code, each.line) for each in findings(repo, "note")] == [
        ("delta-text-omitted", 1)
    ]


def test_a_file_among_the_deltas_that_has_no_requirement_is_a_note_unless_it_is_a_readme(repo):
    paths = [f"openspec/changes/c/specs/{name}" for name in ("renewals.md", "README.md")]
    repo.commit(change("c", ADDED) | dict.fromkeys(paths, "# Renewals\n\nTwo at most.\n"))
    assert [each.path for each in findings(repo, "note")] == paths[:1]


def test_two_spellings_of_a_capability_edit_one_spec(repo):
    everything = section("REMOVED", borrow(), FINE, requirement("Return"))
    repo.commit(change("c", renamed(("Fine", "Fine")), "Loans") | change("c", everything))
    assert refused(repo)["code"] == "spec-emptied"
