"""What a custom schema's document must be like, and where and when it may be written."""

import pytest

from sdd.documents.custom_schema import read_schema
from sdd.documents.markdown import Document
from sdd.documents.template_fit import misfits
from sdd.planning.document_paths import has_a_place, path_problem
from sdd.planning.submitted_file import SubmittedFile

PHASES = "# Plan: {NAME}\n## Goal\n## Phase 1: [Name]\n### Checks\n## Notes (optional)\n## Risks\n"


def schema_of(*artifacts, apply=""):
    lines = [f"  - {{template: t.md, {artifact}}}\n" for artifact in artifacts]
    return read_schema("team", f"artifacts:\n{''.join(lines)}{apply}")


@pytest.mark.parametrize(
    ("template", "text", "misfit"),
    [
        (PHASES, "# Plan: x\n## 1. GOAL\na\n## Risks and costs\nb\n", ""),
        (PHASES, "# Plan: x\n## Risks\na\n## Goal\nb\n", "out of the template's order"),
        (PHASES, "## Goal\na\n## Risks\nb\n", '"# Plan: {NAME}" is missing'),
        ("## Goal\n", "```\n## Goal\n```\n", "is missing"),
        ("## 目标\n## 风险\n", "## 目标\n续借\n", '"## 风险" is missing'),
        ("## Goal <!-- one line -->\n", "Text\n", "is missing"),
        ("## 1. <!-- Group -->\n", "## 1. Rule\na\n", ""),
        ("## Goal\n", "## Goal\n## Goal 2\na", "nothing under"),
        ("- [ ] Do the work.", "- [ ] Do the work.\n", "as it stands"),
        ("Run `<command>`.", "Try `<command>`.", '"<command>" is left'),
        ("- Date: YYYY-MM-DD", "On YYYY-MM-DD", "is left"),
        ("_Say what is at stake._", "_Say what is at stake._\n\nMuch.", "is left"),
        ("- Owner:\n- Date:", "- Owner:\n- Date: today", '"- Owner:" has no value'),
        ("- Goals:", "- Goals:\n  - Renew", ""),
        ("", "Steps\n\n- [ ] 1.1\n", "empty item"),
        ("[P] List<T> /a/{id} [b](c.md)", "[P] List<T> /a/{id} [b](c.md) too", ""),
        ("```mermaid\nA[Start]\n```", "```mermaid\nA[Start] --> B\n```", ""),
    ],
)
def test_a_document_fills_in_its_template(template, text, misfit):
    found = misfits(Document(template), Document(text), "a.md")
    assert len(found) == bool(misfit) and misfit in "".join(found)


@pytest.mark.parametrize(
    ("path", "text", "misfit"),
    [
        ("a.yaml", "title: <name>", "is left"),
        ("a.yaml", "# Put your own title here\na: 1", "is left"),
        ("a.json", "{", "not valid JSON"),
        ("a.xml", "<name>Renew</name>", ""),
    ],
)
def test_other_text_is_checked_for_what_it_is(path, text, misfit):
    template = Document("# Put your own title here\ntitle: <name>\n")
    found = misfits(template, Document(text), path)
    assert len(found) == bool(misfit) and misfit in "".join(found)


@pytest.mark.parametrize(
    ("template", "text", "bar"),
    [
        ("", "\ufeff\r\n---\r\nstatus: ready\r\n---\r\nText", "front matter"),
        ("---\nowner: {name}\n---\n", "---\nowner: me\nstatus: ready\n---\n", "no `status`"),
        ("---\nowner: {name}\n---\n", "---\nowner: me\n---\nText", ""),
        ("<!-- Hint -->", "Text <!-- Hint -->", "a comment"),
        ("", 'Text\n\n<!-- sdd:pins {"v":1,"commit":"","pins":[]} -->', "pins"),
        ("", "![x](https://example.invalid/x.png)", "a link"),
        ("", "[docs](//example.invalid)", "a link"),
        ("", "<script>x</script>", "HTML"),
        ("", "```\nopen", "never closed"),
        ("", "- [X] Reviewed", "is ticked"),
        ("", "\x1b[0m", "empty"),
        ("", "> See [the ticket](proposal.md).\n\n---\n\n```html\n<b>\n```", ""),
    ],
)
def test_what_would_mislead_is_barred(template, text, bar):
    bars = SubmittedFile("a.md", text, Document(template), holds_tasks=False).bars()
    assert len(bars) == bool(bar) and bar in "".join(bars)


@pytest.mark.parametrize(
    "path",
    [
        *("../x.md", "a/../../x.md", "/x.md", "C:/x.md", "a//x.md", "nul.md", "x.md.", "a\nb"),
        *(".openspec.yaml", ".git/config", "Proposal.md", "a/explore.md", "specs/a/spec.md"),
        *("verify.md", "sdd-dropped.md", "adr.md", "x.png"),
    ],
)
def test_a_glob_reaches_only_plain_paths_of_its_own(path):
    schema = schema_of("id: all, generates: '**'", "id: adr, generates: adr.md")
    assert path_problem(schema, schema.kind("all"), path)
    assert not path_problem(schema, schema.kind("all"), "notes/0001-due-date.md")


@pytest.mark.parametrize(
    ("generates", "is_writable"),
    [
        (".research/code.md", True),
        ("adr/[0-9]*.md", True),
        (".git/notes.md", False),
        (".openspec.yaml", False),
        (".hidden/*.md", False),
        ("verify-report.md", False),
        ("mockups/*.png", False),
    ],
)
def test_a_schema_cannot_aim_a_planner_at_any_file(generates, is_writable):
    schema = schema_of(f"id: a, generates: '{generates}'")
    assert has_a_place(schema, schema.kind("a")) == is_writable


@pytest.mark.parametrize(
    ("artifact", "needed", "timing"),
    [
        ("id: a, generates: retro.md", "[]", "after-work"),
        ("id: a, generates: a.md, requires: [verify]", "[tasks]", "after-work"),
        ("id: a, generates: a.md, requires: [tasks]", "[tasks]", "after-tasks"),
        ("id: a, generates: a.md, requires: [tasks]", "[a]", "before-work"),
        ("id: a, generates: a.md, requires: [tasks]", "[]", "before-work"),
        ("id: a, generates: verification-plan.md", "[tasks]", "before-work"),
    ],
)
def test_an_artifact_is_due_by_its_name_and_what_it_requires(artifact, needed, timing):
    usual = ("id: tasks, generates: tasks.md", "id: verify, generates: v.md, requires: [tasks]")
    schema = schema_of(*usual, artifact, apply=f"apply: {{requires: {needed}}}")
    assert schema.kind("a").timing == timing
