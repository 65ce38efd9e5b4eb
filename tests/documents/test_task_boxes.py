"""Whatever looks like a box in a task list is counted, or reported."""

import random

import pytest
from spec_texts import LOANS, SPEC, change, requirement, section

import sdd
from sdd.documents.markdown import Document
from sdd.specs.uncounted import uncounted_boxes

TASKS = "openspec/changes/c/tasks.md"
LEADS = ["", "- ", "* ", "+ ", "-", "-  ", "1. ", "1) ", "1.2 ", "- 1.2 ", "a) ", "### ", "> - "]
LEADS += ["• ", "– ", "- **", "- T003 ", "Task 2: ", "- Test it ", "Then ", "| 1.2 | ", "- - "]
OPEN_BOXES = ["[ ]", "[  ]", "[\u00a0]", "[\t]", "\\[ \\]", "［ ］", "【 】", "☐", "⬜"]
TAILS = [" 1.2 Test it", "1.2 Test it", " **Test** `it`", " Test it |", " [docs](a.md)", ""]
INDENTS = ["", "", "  ", "    ", "\t", "        "]
ABOVE = ["", "## 1. Work\n", "- [x] 1.1 Build\n", "- [x] 1.1 Build\n\n", "Text\n", "<details>\n"]


def reported(document):
    return [(weight, error.line) for weight, error in uncounted_boxes(document, TASKS)]


def test_an_open_box_is_an_open_task_or_a_warning_however_it_is_typed():
    for rng in map(random.Random, range(3000)):
        above = rng.choice(ABOVE)
        line = "".join(map(rng.choice, (INDENTS, LEADS, OPEN_BOXES, TAILS)))
        text = f"{above}{line}\n".replace("\n", rng.choice(["\n", "\r\n"]))
        document = Document(rng.choice(["", "\ufeff"]) + text)
        number = above.count("\n") + 1
        open_lines = [box.line for box in document.boxes if not box.done]
        assert open_lines == [number] or ("warning", number) in reported(document), text


@pytest.mark.parametrize(
    ("line", "done"),
    [
        ("[ ] 1.2 Test it", False),
        ("- [] 1.2 Test it", False),
        ("- [~] 1.2 Test it", False),
        ("- [TODO] 1.2 Test it", False),
        ("- 1.2 Test it [ ]", False),
        ("| 1.2 | [ ] | Test it |", False),
        ("[X] 1.2 Test it", True),
        ("- [ x] 1.2 Test it", True),
        ("- [✓] 1.2 Test it", True),
        ("- ☑ 1.2 Test it", True),
    ],
)
def test_a_task_is_counted_once_with_its_state(line, done):
    document = Document(f"## 1. Work\n\n{line}\n")
    assert [(box.line, box.done) for box in document.boxes] == [(3, done)]
    assert not reported(document)


@pytest.mark.parametrize(
    "text",
    [
        "- See [x](https://example.com) and [1], or [the docs][x]",
        "- It returns items[] or []",
        "- Add the button [+]",
        "- Read `[ ]` as open",
        "> [!NOTE]",
        "| Field | string[] |",
        "<!-- - [ ] 1.2 Dropped -->",
        "```md\n- [ ] stamp the card\n```",
    ],
)
def test_what_only_has_brackets_is_no_task_and_no_finding(text):
    document = Document(f"- [x] 1.1 Build it\n\n{text}\n")
    assert (len(document.boxes), reported(document)) == (1, [])


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("- [x] 1.1 Build it - [ ] 1.2 Test it\n", ("warning", 1)),
        ("- [x] 1.1 Build it\n- ( ) 1.2 Test it\n", ("warning", 2)),
        ("---\n- [ ] 1.1 Build it\n---\n- [x] 1.2 Test it\n", ("warning", 2)),
        ("- [x] 1.1 Build it\n```\n- [ ] 1.2 Test it\n```\n", ("note", 3)),
    ],
)
def test_a_box_that_is_not_counted_is_reported_at_its_line(text, found):
    assert reported(Document(text)) == [found]


def test_a_task_without_a_bullet_stops_the_archive(repo):
    repo.write({SPEC: LOANS} | change("c", section("ADDED", requirement("Renew"))))
    repo.commit({TASKS: "## 1. Work\n- [x] 1.1 Build it\n\n[ ] 1.2 Test it"})
    error = repo.sdd("archive", "c", "--json").json["error"]
    assert error["code"] == "tasks-unfinished" and "tasks.md:4: 1 of 2" in error["message"]


def test_a_doubtful_box_is_told_by_check_and_by_archive(repo):
    repo.commit({TASKS: "- [x] 1.1 Build it\n- ( ) 1.2 Test it\n"})
    (finding,) = sdd.check(directory=repo.root).findings
    assert (finding.level, finding.code, finding.line) == ("warning", "task-uncounted", 2)
    assert "tasks.md:2" in repo.sdd("archive", "c", "--json").json["risks"][0]
