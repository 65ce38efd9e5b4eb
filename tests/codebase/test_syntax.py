"""Outlines, symbols and uses, in each language that is parsed and in those that aren't."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from code_samples import SAMPLES

from sdd.codebase.syntax.languages import LANGUAGES, language_of
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.codebase.syntax.spelling import address_of
from sdd.documents.span import Span

pytest.importorskip("ast_grep_py")


def sample(path):
    return OutlinedFile(path, SAMPLES[path][0])


def described(definitions):
    return [f"{each.kind} {each.qualified_name} {each.span}" for each in definitions]


@pytest.mark.parametrize("path", SAMPLES)
def test_an_outline_has_each_definition_with_its_kind_and_lines(path):
    text, expected = SAMPLES[path]
    assert "; ".join(described(sample(path).definitions)) == " ".join(expected.split())
    saved_on_windows = OutlinedFile(path.upper(), "\ufeff" + text.replace("\n", "\r\n"))
    assert described(saved_on_windows.definitions) == described(sample(path).definitions)


def test_every_language_has_a_sample():
    sampled = {language.grammar for path in SAMPLES if (language := language_of(path))}
    assert sampled == {language.grammar for language in LANGUAGES}


def test_functions_and_classes_are_those_that_python_finds():
    for path in sorted(Path(__file__).parents[2].glob("sdd/codebase/**/*.py")):
        text = path.read_text("utf-8")
        expected = set()
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                expected.add((node.name, node.lineno, node.end_lineno))
        found = set()
        for each in OutlinedFile(path.name, text).definitions:
            if each.kind in ("function", "method", "class"):
                found.add((each.name, each.line, each.span.end))
        assert found == expected, path


@pytest.mark.parametrize(
    ("path", "symbols", "lines"),
    [
        ("desk/loans.py", ["renew", "Loan.renew", "Loan::renew", "Loan#renew()"], [11, 13]),
        ("desk/loans.py", ["desk.loans.Loan.renew", "Loan::renew[a-1.5]", "def renew"], [11, 13]),
        ("desk/loans.py", ["lend", "loans.lend"], [21]),
        ("desk/loans.py", ["Loan.lend"], [17]),
        ("desk/loans.py", ["Loan.due", "due"], [9]),
        ("desk/loans.py", ["new", "Book.renew", "fines.lend", "Loanrenew", "local", ""], []),
        ("loans.js", ["Book.prototype.shelve", "Book.shelve"], [10]),
        ("loans.js", ["Loan.#secret", "Loan.secret"], [6]),
        ("loans.js", ["ends, at last.", "Loan > ends, at last.", "Loan::ends, at last."], [13]),
        ("loans.js", ["Loan ends, at last. ok", "Loan > ends, at last. > ok"], [14]),
        ("loans.go", ["(*Loan).Renew", "loans.(*Loan).Renew", "(l *Loan).Renew", "Renew"], [8]),
        ("loans.rs", ["Loan", "crate::loans::Loan"], [3, 4, 8]),
        ("loans.rs", ["<Loan as Display>::fmt", "Loan<T>::fmt", "Loan::<T>::fmt"], [9]),
        ("desk/Loan.java", ["Loan", "desk.Loan"], [3]),
        ("desk/Loan.java", ["Loan.Loan"], [5]),
        ("desk/Loan.java", ["Loan#renew(int)"], [7, 8]),
        ("loan.rb", ["Desk::Loan#late?", "Loan.late?"], [6]),
        ("loan.rb", ["Loan#[]"], [8]),
        ("loan.cpp", ["desk::Loan::renew"], [6, 10]),
        ("loan.cpp", ["Loan::operator()", "operator()"], [11]),
        ("Loan.cs", ["Library.Desk.Loan.Renew"], [8]),
        ("Loan.php", ["Library\\Loan::$days", "Loan->days"], [6]),
        ("guide.md", ["On Windows"], [5]),
    ],
)
def test_a_symbol_is_found_however_it_is_spelled(path, symbols, lines):
    file = sample(path)
    for symbol in symbols:
        assert [found.line for found in file.find(symbol)] == lines, symbol


def test_a_path_is_told_from_the_symbol_after_it():
    assert address_of("tests/test_a.py::TestA::test_b") == ("tests/test_a.py", "TestA::test_b")
    assert address_of("`a.js:ends in 1.5 days`") == ("a.js", "ends in 1.5 days")
    assert address_of("Loan::renew") == ("", "Loan::renew")


def test_a_line_is_held_by_the_innermost_definition():
    file = sample("desk/loans.py")
    holders = {line: file.holding(line) for line in (1, 3, 5, 9, 10, 14, 15, 20)}
    names = {line: holder and holder.qualified_name for line, holder in holders.items()}
    assert list(names.values()) == [
        *(None, "DAYS", "Loan", "Loan.__init__", "Loan.renew"),
        *("Loan.renew", "Loan.renew.inner", None),
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "lend()\n# lend é\n'to lend'\nf'to {lend}'\npatch('a.lend')\nlender"),
        ("a.tsx", "lend()\n/* lend é */\nx = <p>lend it</p>\ny = `a ${lend}`\no['lend']\nlends"),
        ("a.rs", 'm!(lend());\n/// lend é\nm!("to lend");\nuse a::lend;\nm!("lend");\nm!(blend);'),
        ("a.c", '#define L lend()\n// lend é\nchar *a = "to lend";\nint lend;\nint *b = &lend;'),
    ],
)
def test_uses_in_code_are_told_from_comments_and_strings(path, text):
    assert OutlinedFile(path, text).uses("lend") == ([1, 4, 5], [2, 3])


def test_a_span_is_widened_to_whole_statements():
    call = "    lend(\n        book,\n        days,\n    )\n"
    file = OutlinedFile("a.py", f"def main():\n{call * 10}")
    assert file.whole(Span(7, 11), max_lines=10) == Span(6, 13)
    assert file.whole(Span(7, 11), max_lines=41) == Span(1, 41)
    assert file.whole(Span(7, 11), max_lines=2) == Span(7, 11)


def test_the_nodes_of_a_definition_have_its_decorators_and_not_its_comment():
    struct, *_ = sample("loans.rs").definitions
    assert [node.kind() for node in struct.nodes] == ["attribute_item", "struct_item"]


def test_a_definition_after_a_syntax_error_is_still_found():
    file = OutlinedFile("a.py", "x = f((\n[1,\n\ndef lend(book):\n    return book\n")
    assert [found.line for found in file.find("lend")] == [4]


@pytest.mark.parametrize(
    ("path", "filler"),
    [
        ("deep.py", "".join(f"{' ' * depth}def f():\n" for depth in range(1200))),
        ("comments.py", "# a\n" * 20_000),
        ("huge.py", "x = 1\n" * 200_000),
        ("minified.js", "function f(){};" * 30_000),
        ("unclosed.c", "/* a\n" * 20_000),
        ("heredoc.rb", f"x = <<{'A' * 300}\n"),
    ],
    ids=lambda value: value[:12],
)
def test_what_would_stall_or_crash_the_parser_is_read_by_text(path, filler):
    file = OutlinedFile(path, f"class Loan:\n  pass\n\n{filler}")
    assert file.root is None
    assert [found.span for found in file.find("Loan")] == [Span(1, 2)]


def test_deep_nesting_is_cut_short():
    file = OutlinedFile("a.js", "function f() {\n" * 5000 + "}\n" * 5000)
    assert len(file.definitions) == 20
    assert file.thought_at(5000, max_lines=10) == Span(5000, 5000)


def test_with_no_parser_the_text_is_enough(monkeypatch):
    monkeypatch.setitem(sys.modules, "ast_grep_py", None)
    assert described(sample("desk/loans.py").find("Loan.lend")) == ["definition Loan.lend 17-18"]


def test_no_parser_is_imported_until_a_file_needs_one():
    script = (
        "import sys; from sdd.codebase.syntax.outlined import OutlinedFile;"
        "OutlinedFile('a.md', '# A').definitions; sys.exit('ast_grep_py' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_property_is_its_getter_and_setter_and_not_the_constructors_use_of_it():
    text = (
        "class A:\n    def __init__(self):\n        self.x = 1\n        self.z = 2\n\n"
        "    @property\n    def x(self):\n        return 1\n"
    )
    file = OutlinedFile("a.py", text)
    assert [each.line for each in file.find("A.x")] == [7]
    assert [each.line for each in file.find("A.z")] == [4]
