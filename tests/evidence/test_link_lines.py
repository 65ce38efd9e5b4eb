"""Link lines, as people type them."""

import pytest
from spec_texts import requirement

from sdd.documents.links import Link
from sdd.documents.specs import read_spec

SAYS = "The desk SHALL lend."
BOTH = ["code a/b.py::f", "code c.py"]


def read(lines, where="\n\n"):
    (found,) = read_spec(requirement("Borrow", SAYS + where + lines)).requirements
    return found


@pytest.mark.parametrize(
    ("lines", "links"),
    [
        ("- Code: `a/b.py::f`, `c.py`", BOTH),
        ("* **Code:** a/b.py::f, c.py.", BOTH),
        ("**CODE**: `./a/b.py:f` and `c.py`", BOTH),
        ("1. code : `a\\b.py#f` (the loop); `c.py` - its table", BOTH),
        ("- Code: `a/b.py::f`,\n  `c.py`", BOTH),
        ("- Code:\n  - `a/b.py::f`\n  - c.py", BOTH),
        ("Code:\n\n- a/b.py::f\n- `c.py`", BOTH),
        ("- Code: `a/b.py::f`\n- Code: `c.py`, `a/b.py::f`", BOTH),
        ("- Code: [f](../../../a/b.py#L7), [c.py](../../../c.py)", BOTH),
        ("- Code: `a.py::f`, `g`", ["code a.py::f", "code a.py::g"]),
        ("- Code: a/**init**.py::\\_f", ["code a/__init__.py::_f"]),
        ("- Code: `Makefile` Tests: `t.py`", ["code Makefile", "tests t.py"]),
        ("- Test: t/t.py::TestA::test_b[1-2]", ["tests t/t.py::TestA::test_b[1-2]"]),
        ("- Tests: a.test.ts > loans > lends, once", ["tests a.test.ts::loans > lends, once"]),
        ('- Tests: `a.test.ts::"it MUST lend"`', ["tests a.test.ts::it MUST lend"]),
        ("- Tests: `` a.test.ts::uses `x` ``", ["tests a.test.ts::uses `x`"]),
        ("- Tests: none", []),
    ],
)
def test_links_are_read_however_they_are_typed_and_are_no_part_of_the_words(lines, links):
    for found in (read(lines), read(lines, "\n")):
        assert [f"{link.kind} {link}" for link in found.links] == links
        assert found.words == read("").words
        assert found.without_links().statement.strip() == SAYS


@pytest.mark.parametrize(
    "lines",
    [
        "- Code: 404",
        "- Code: `auth/invalid-email`, `auth.failed`",
        "- Test: the member opens index.html",
        "- Code: `src/a.py` SHALL stay free of I/O",
        "- Code: https://example.org/a.py",
        "```\n- Code: `a.py::f`\n```",
        "<!--\n- Code: `a.py::f`\n-->",
    ],
)
def test_a_line_that_only_resembles_a_link_stays_among_the_words(lines):
    found = read(lines)
    assert (found.links, found.without_links()) == ((), found)


def test_a_bullet_after_the_links_is_still_words():
    found = read("- Code: `a.py`\n- `config.yaml` is read first")
    assert found.words == read("- `config.yaml` is read first").words


def test_new_links_join_their_line_and_other_lines_keep_their_bytes():
    found = read("* **Code:** `a.py`\n* Tests: t.py (slow)")
    wider = found.with_links([*found.links, Link("code", "b.py", "f")])
    assert wider.statement == f"{SAYS}\n\n* **Code:** `a.py`, `b.py::f`\n* Tests: t.py (slow)\n\n"


def test_first_links_go_between_the_statement_and_the_scenarios():
    found = read("", "").with_links([Link("tests", "t.py"), Link("code", "a.py", "f")])
    assert found.text == read("- Code: `a.py::f`\n- Tests: `t.py`").text
