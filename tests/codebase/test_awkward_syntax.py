"""Code that a grammar or the shape of a line would get wrong: `#if`, margins and test titles."""

import sys

import pytest

from sdd.codebase.syntax.outlined import OutlinedFile

pytest.importorskip("ast_grep_py")

TWO_HEADS = """\
#ifdef WIN32
int wide_main(wchar **argv) {
#else
int main(char **argv) {
#endif
  run(argv);
// At the margin.
done:
  return 0;
}

class Loan;
int after(void) { return 1; }
"""
TWO_BODIES = """\
interface IDesk
{
    int Lend(int days)
#if DEFAULTS
    {
        return days;
    }
#else
    ;
#endif
    void Close();
}
"""
TITLES = """\
describe.each([1, 2])('desk %i', () => {
  it.skip(`lends`, async (t) => {
    await t.test('twice', () => {});
  });
  test('by a named function', handler);
});
function draw(context, it) {
  context.report(node, 'bad');
  context(canvas, box.x);
}
"""


def described(definitions):
    return [f"{each.qualified_name} {each.span}" for each in definitions]


def test_an_if_in_the_middle_of_a_definition_does_not_cut_it():
    assert described(OutlinedFile("a.c", TWO_HEADS).find("wide_main")) == ["wide_main 2-10"]
    in_csharp = OutlinedFile("a.cs", TWO_BODIES).definitions
    assert described(in_csharp) == ["IDesk 1-12", "IDesk.Lend 3-7", "IDesk.Close 11"]


def test_a_definition_under_else_is_found_and_a_forward_declaration_is_not():
    file = OutlinedFile("a.cpp", TWO_HEADS)
    assert described(file.find("main")) == ["main 4-10"]
    assert file.find("Loan") == []


def test_by_text_a_comment_or_a_label_at_the_margin_ends_nothing(monkeypatch):
    monkeypatch.setitem(sys.modules, "ast_grep_py", None)
    file = OutlinedFile("a.c", f"#define TWICE(x) \\\n  (x + x)\n{TWO_HEADS}")
    assert described(file.find("TWICE") + file.find("main")) == ["TWICE 1-2", "main 6-12"]
    python = OutlinedFile("a.py", "def f():\n    a()\n# b()\n    c()\n# Next.\nx = 1\n")
    assert described(python.definitions) == ["f 1-4"]


def test_only_the_calls_that_make_a_test_have_titles():
    assert described(OutlinedFile("a.js", TITLES).definitions) == [
        "desk %i 1-6",
        "desk %i > lends 2-4",
        "desk %i > lends > twice 3",
        "desk %i > by a named function 5",
        "draw 7-10",
    ]
