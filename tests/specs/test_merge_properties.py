"""Seeded properties of the merge, on generated specs and deltas."""

import random

import pytest
from spec_texts import HEAD, LOANS, SPEC, borrow, renamed, requirement, section

from sdd.documents.specs import read_spec
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.project.record import Record
from sdd.specs.merge import merge, merged_text

NAMES = ["Borrow", "Fine", "Préstamo", "C# `api`", "予約", "Late: fees", "Catalogue", "Shelving"]
EXTRAS = ["", "", "\n```\n### Requirement: Fake\n```\n", "\n| a | b |\n|---|---|\n", "\n> note\n"]
GAPS = ["", "", "\n\n", "\n---\n", "\n<!-- ### Requirement: Hidden -->\n", "\n### Notes\nx  \n"]


@pytest.fixture
def merged(folder):
    """The spec after a delta that was written against `base`, or the errors."""

    def run(spec, delta, base=None):
        (folder.root / SPEC).write_bytes(spec.encode())
        project = Project(folder.root)
        bases = {each.name: each.text for each in read_spec(base or spec).requirements}
        texts = {"openspec/changes/c/specs/loans/spec.md": delta}
        result = merge(Change(project, "c"), texts=texts, record=Record({"loans": bases}))
        return result.errors or merged_text(project, *result.drafts[SPEC])

    folder.write({SPEC: ""})
    return run


def block(rng, name):
    return requirement(name, f"It SHALL take {rng.random()} days.") + rng.choice(EXTRAS)


def a_spec(rng):
    blocks = {name: block(rng, name) for name in rng.sample(NAMES, len(NAMES))}
    text = HEAD + "".join(each + rng.choice(GAPS) for each in blocks.values())
    text += rng.choice(["", "\n## Appendix\nkept"])
    return text.replace("\n", rng.choice(["\n", "\r\n"])), blocks


def a_delta(rng, names):
    """A delta that touches just these requirements, and the names that should be left of them."""
    sections, left = [], set()
    for name in names:
        new, kind = f"{rng.getrandbits(40):x}", rng.randrange(6)
        text, names_after = [
            (section("MODIFIED", block(rng, name)), {name}),
            (section("REMOVED", requirement(name)), set()),
            (section("ADDED", block(rng, new)), {name, new}),
            (renamed((name, new)) + section("MODIFIED", block(rng, new)), {new}),
            (renamed((name, new)) + section("ADDED", block(rng, name)), {name, new}),
            (renamed((name, f"via {new}"), (f"via {new}", new)), {new}),
        ][kind]
        sections.append(text)
        left |= names_after
    return "".join(rng.sample(sections, len(sections))), left


def said(text):
    return sorted(each.text for each in read_spec(text).requirements)


def test_untouched_requirements_are_preserved(merged):
    for rng in map(random.Random, range(150)):
        (spec, blocks), touched = a_spec(rng), rng.sample(NAMES, 3)
        delta, left = a_delta(rng, touched)
        after, newline = merged(spec, delta), "\r\n" if "\r" in spec else "\n"
        names = [each.name for each in read_spec(after).requirements]
        assert sorted(names) == sorted(set(NAMES) - set(touched) | left)
        for name in set(NAMES) - set(touched):
            assert blocks[name].replace("\n", newline) in after
        for other in ("### Notes", "Hidden", "## Appendix"):
            assert after.count(other) == spec.count(other)
        assert after.count("\n") == after.count(newline)


def test_merging_twice_equals_merging_once(merged):
    for rng in map(random.Random, range(150)):
        (spec, _), (delta, _) = a_spec(rng), a_delta(rng, rng.sample(NAMES, 4))
        once = merged(spec, delta)
        assert once != spec and merged(once, delta, base=spec) == once


def test_independent_changes_commute(merged):
    for rng in map(random.Random, range(100)):
        (spec, _), names = a_spec(rng), rng.sample(NAMES, 6)
        (one, _), (two, _) = a_delta(rng, names[:3]), a_delta(rng, names[3:])
        forth, back = merged(merged(spec, one), two, spec), merged(merged(spec, two), one, spec)
        assert said(forth) == said(back)


def test_edits_of_one_requirement_both_stand_or_clash(merged):
    def text(numbers):
        return requirement(
            "Borrow", " ".join(f"Rule {i} SHALL be {n}." for i, n in enumerate(numbers))
        )

    for rng in map(random.Random, range(40)):
        ours, theirs = ([rng.choice([0, 0, 0, 1, 2]) for _ in range(4)] for _ in range(2))
        pairs, delta = list(zip(ours, theirs, strict=True)), section("MODIFIED", text(theirs))
        after = merged(HEAD + text(ours), delta, base=HEAD + text([0] * 4))
        may_undo_ours = any(ours) and not any(theirs)
        if may_undo_ours or any({a, b} == {1, 2} for a, b in pairs):
            assert [error.code for error in after] == ["clash"]
        else:
            assert after == HEAD + text(map(max, pairs))
            assert merged(after, delta, base=HEAD + text([0] * 4)) == after


def test_a_mangled_delta_is_refused_at_a_line_or_merged_into_a_sound_spec(merged):
    whole = section("ADDED", requirement("Renew")) + section("MODIFIED", borrow(28))
    whole += section("REMOVED", "- `### Requirement: Fine`\n") + renamed(("Return", "Give back"))
    noise = ["```", "~~~", "<!--", "-->", "#", "## ", "\n", "\r", "\ufeff", "---\n", "\0", "`", "é"]
    noise += ["    ", "> ", "- ", "### Requirement:", "- TO: ", " → ", "\n#### ", "\u2028", "\x0c"]
    outcomes = set()
    for rng in map(random.Random, range(1500)):
        lines = whole.splitlines(keepends=True)
        for _ in range(rng.randint(1, 4)):
            line = lines[at := rng.randrange(len(lines))]
            cut = rng.choice([0, rng.randint(0, len(line))])
            lines[at] = rng.choice([line[:cut] + rng.choice(noise) + line[cut:], "", *lines[:2]])
        after = merged(LOANS, "".join(lines))
        outcomes.add(type(after))
        if isinstance(after, list):
            assert all(error.path and error.line and error.fix for error in after)
        else:
            names = [each.name for each in read_spec(after).requirements]
            assert after.startswith(HEAD) and not read_spec(after).document.fault(), "".join(lines)
            assert "Borrow" in names and len(set(names)) == len(names), "".join(lines)
    assert outcomes == {list, str}
