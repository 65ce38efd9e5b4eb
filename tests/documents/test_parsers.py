"""The parsers of Markdown, front matter and pins: examples, and seeded properties."""

import random
from contextlib import suppress

import pytest
from conftest import ticket

from sdd.backlog.locating import locate
from sdd.documents import pins, yamltext
from sdd.documents.markdown import Document
from sdd.documents.pins import Pin, Pins
from sdd.documents.span import Span
from sdd.documents.ticket import read_ticket, with_status
from sdd.errors import SddError

COMMENT = Pins("abc", (Pin.of("a.py", Span(1, 2), ["x", "y"]),)).comment()
PIECES = [
    *("---", "...", "```", "~~~~", "<!--", "-->", "<div>", "# ", "## Why", "===", "> ", "1. "),
    *("- ", "- [ ] ", "- [x] ", "    ", "\t", " ", "`", "\\", "|", "é", "漢", "\0", "\x85"),
    *("\u2028", "\ufeff", "\r", "\r\n", "\n", "\n", "\n", "\n", "\n\n", "<<<<<<< a", "word"),
    *("status: ready", "reason: ", "blocked_by: ", "[a, ", "]", "{", "}", "&a ", "*a", "'", '"'),
    *("? ", ": ", "!!set ", " # c", ">", "[1-2](/a.py#L1-L2)", "a.py:3", COMMENT, COMMENT[:30]),
]
ENTRIES = [
    *("status: draft", "Status:   'blocked'  # why", '"status": ready', "status:\n  draft"),
    *("reason: a # b", "reason: |\n  x\n\n  y", "reason: 'it''s\n  long'", "reason:", "# note", ""),
    *("owner: &o ana", "labels:\n  - a\n  # c\n  - b", "note: a\u2028 b", "meta: {status: x}"),
]


def read_all(text):
    document = Document(text)
    read_ticket(document)
    with suppress(SddError):
        pins.read_pins(document)
    with suppress(SddError):
        assert read_ticket(Document(with_status(document, "draft"))).status == "draft"
    return document, document.boxes, pins.citations(document, "")


def test_any_text_is_read_and_its_views_line_up():
    chance = random.Random(1)
    for _ in range(2500):
        noise = ["".join(chance.choices(PIECES, k=chance.randrange(14))) for _ in range(2)]
        text = chance.choice(["{}{}", "---\n{}\n---\n{}", "---\nstatus: ready\n{}\n---\n{}"])
        document, boxes, citations = read_all(text := text.format(*noise))
        assert document.bom + "".join(document.lines) == text
        for line, prose in zip(document.lines, document.prose, strict=True):
            assert all(b in (a, " ") for a, b in zip(line, prose, strict=False)), repr(text)
        assert all(0 < h.line < h.body <= h.last + 1 for h in document.headings), repr(text)
        assert all("[" in document.lines[box.line - 1] for box in boxes)
        assert all(document.lines[c.line - 1][c.columns[0]] == "[" for c in citations)


def test_patching_keeps_every_other_line_and_any_reason():
    chance, patched = random.Random(2), 0
    for _ in range(600):
        entries = chance.sample(ENTRIES, chance.randrange(5))
        end = chance.choice(["\n", "\r\n"])
        before = Document(ticket("\n".join(entries)).replace("\n", end))
        if any(fault.code == "duplicate-key" for fault in read_ticket(before).faults):
            continue
        reason = "".join(chance.choices([p for p in PIECES if p.isprintable()], k=3)) + "x"
        after = with_status(before, "blocked", reason)
        read = read_ticket(Document(after))
        assert (read.status, read.reason) == ("blocked", " ".join(reason.split()))
        theirs = [e for e in entries if not e.lower().lstrip('"').startswith(("status", "reason"))]
        assert all(entry.replace("\n", end) + end in after for entry in theirs)
        assert after.endswith(before.text.partition(f"{end}---")[2])
        patched += 1
    assert patched > 300


@pytest.mark.parametrize(
    "unit", [" ", "#", "[", "`a", "> ", "<!--", "[a](/", "---\n", "- [ ", "  x\n", "## Why\n"]
)
def test_long_runs_are_read_to_the_end(unit):
    run = unit * (100_000 // len(unit))
    document, _, _ = read_all(f"---\nstatus: x{' ' * 100_000}y\n---\n## Why\n- a\n{run}#L")
    assert document.headings[0].key == "why"


def test_fences_and_comments_are_not_structure():
    text = (
        "# A\n- [x] one\n\n  ````md\n  ```\n  - [ ] no\n  ````\n<!--\n## No\n- [ ] no\n-->\n"
        "> ## Quoted\n\n    # Code\n\n~~~\n# No\n~~~\n<!-->\nB\n-\n"
    )
    document = Document(text)
    assert [heading.title for heading in document.headings] == ["A", "B"]
    assert [box.text for box in document.boxes] == ["one"] and not document.unclosed_line


def test_tasks_are_counted_in_every_dialect():
    text = (
        "- [x] 1.1 a\n  * [X] **A1.** b\n1. [ ] c\n+ [~] d\n- [] e\n- [ x] f\n### [x] T1\n"
        "- [x](link)\n- [1] A footnote\n- [a]: target\n"
    )
    assert [box.done for box in Document(text).boxes] == [1, 1, 0, 0, 0, 1, 1]


@pytest.mark.parametrize(
    "text",
    [
        "a: " + "[" * 5000,
        "a: &a0 [x, x]\n" + "".join(f"k{n}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
        "a: &a [*a]",
        "a: 1\n---\nb: 2",
        "- a list",
    ],
    ids=["deep", "aliases", "recursive", "documents", "list"],
)
def test_yaml_past_the_limits_is_refused(text):
    with pytest.raises(SddError, match=r"YAML|alias"):
        yamltext.load(text)


def test_pins_survive_any_path():
    for path in ("a b/é.py", "a-->b.py", "x(1)#[2].py", "100%.py"):
        saved = Pins("abc", (Pin.of(path, Span(1, 2), ["x", "y"]),), ("f00",))
        document = Document(f"{pins.link('p/', path, Span(1, 2))}\n\n{saved.comment()}\n")
        assert pins.read_pins(document) == saved
        assert [cited.path for cited in pins.citations(document, "p/")] == [path]


def test_a_pin_is_traced_through_any_edit():
    chance = random.Random(4)
    for _ in range(1000):
        before = [f"line {n}" for n in range(30)]
        start = chance.randrange(1, 26)
        pin = Pin.of("a.py", Span(start, start + chance.randrange(5)), before)
        lines, cited = list(before), list(pin.span.of(before))
        for edit in range(chance.randrange(4)):
            at = chance.randrange(len(lines))
            lines[at : at + chance.randrange(6)] = [f"new {edit}"] * chance.randrange(3)
        state, span = locate(pin, lines, chance.choice([before, ()]))
        intact = any(lines[at : at + len(cited)] == cited for at in range(len(lines)))
        assert (state in ("unchanged", "moved")) == intact
        assert not intact or span.of(lines) == cited
        assert not span or 0 < span.start <= span.end <= len(lines)
        state, span = locate(pin, lines, before)
        assert set(cited) & set(lines) <= set(span.of(lines) if span else ())
