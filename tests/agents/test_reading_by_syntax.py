"""`read` by symbol, `references` and the order of `search`, as a model is answered."""

import pytest
from messages import call
from scripts import explored

from sdd.agents.reader import Reader
from sdd.agents.toolbox import Toolbox
from sdd.exploring.explorer import EXPLORER
from sdd.project.project import Project

pytest.importorskip("ast_grep_py")

DESK = '''\
from fines import charge


class Desk:
    """Where books are lent."""

    # Twice at most.
    def renew(self, loan):
        charge(
            loan,
            days=14,
        )

    def close(self):
        return self.renew(None)  # We renew all.


class Kiosk(Desk):
    def close(self):
        pass
'''
RENEW = "app/desk.py\n[Desk.renew 7-12]\n7\t    # Twice at most.\n8\t    def renew(self, loan):"


@pytest.fixture
def ask(folder):
    folder.write({"app/desk.py": DESK})
    reader = Reader(Project(folder.root))

    def ask(tool, **arguments):
        return Toolbox(reader, [EXPLORER]).call(tool, arguments).text

    ask.reader = reader
    return ask


def methods(count):
    return "".join(f"    def m{n}(self):\n        return {n}\n\n" for n in range(count))


def test_what_a_symbol_showed_can_be_cited_and_nothing_else(repo, model):
    repo.commit({"app/desk.py": DESK})
    reads = [call("read", symbol="Desk.renew"), call("references", symbol="renew")]
    too_much = explored(areas=[{"path": "app/desk.py", "lines": ["7-15"]}])
    shown = explored(areas=[{"path": "app/desk.py", "lines": ["7-12", "15"]}])
    model.will(reads, too_much, shown)
    assert repo.sdd("explore", "zzz").code == 0
    (refusal,) = model.results()
    assert refusal["is_error"] and "13-14" in refusal["content"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"symbol": "renew"},
        {"symbol": "Desk::renew", "path": "app"},
        {"symbol": "desk.py::Desk::renew"},
        {"path": "app/desk.py::renew"},
        {"symbol": ["app.desk.Desk.renew"]},
    ],
)
def test_a_symbol_gives_its_whole_definition(ask, arguments):
    text = ask("read", **arguments)
    assert text.startswith(RENEW) and text.endswith("12\t        )")


def test_several_symbols_come_in_one_answer_even_if_one_is_missing(ask, folder):
    folder.write({"a.test.js": "it('lends, then renews', () => {});\n"})
    text = ask("read", symbol="Desk<A, B>.renew, Kiosk.close, closs", path="desk.py")
    assert RENEW in text and "[Kiosk.close 19-20]" in text and "Did you mean close?" in text
    assert "1\tit(" in ask("read", symbol="lends, then renews")


def test_an_inherited_or_imported_symbol_is_found_where_it_is(ask, folder):
    folder.write({"fines.py": "def charge(): ...\n"})
    inherited = ask("read", symbol="Kiosk.renew")
    assert inherited.startswith("No definition of Kiosk.renew") and RENEW in inherited
    imported = ask("read", symbol="charge", path="app/desk.py")
    assert imported.startswith("No definition of charge in app/desk.py.\nfines.py\n")


def test_source_is_shown_and_a_namesake_in_the_tests_is_only_named(ask, folder):
    folder.write({"a/tests/fakes.py": "def renew(): ...\n"})
    text = ask("read", symbol="renew")
    assert text.startswith(RENEW) and text.endswith("Also of that name:\na/tests/fakes.py renew 1")


def test_a_name_that_many_long_definitions_share_gives_their_places(ask, folder):
    folder.write(dict.fromkeys(["a.py", "b.py"], "def main():\n" + "    step()\n" * 70))
    assert ask("read", symbol="main").endswith("`path`:\na.py main 1-71\nb.py main 1-71")
    assert not ask.reader.ledger.shown


def test_a_long_class_and_a_long_file_give_outlines(ask, folder):
    folder.write({"big.py": f'import os\n\nclass Big:\n    """Large."""\n{methods(140)}'})
    head = 'big.py\n[Big 3-423]\n3\tclass Big:\n4\t    """Large."""\nOutline:\n5-6 m0\n8-9 m1\n'
    assert ask("read", symbol="Big").startswith(head)
    outline = "big.py (424 lines)\n1\timport os\nOutline:\n3-423 Big\n 5-6 m0\n"
    assert ask("read", path="big.py").startswith(outline)
    assert set(ask.reader.ledger.shown["big.py"]) == {"1", "3", "4"}


def test_ranges_are_exact_and_say_where_their_function_ends(ask):
    assert ask("read", path="desk.py", lines="8-9, 1").splitlines()[1:] == [
        "1\tfrom fines import charge",
        "...",
        "8\t    def renew(self, loan):",
        "9\t        charge(",
        "[Desk.renew goes on to line 12.]",
    ]
    assert "has 20 lines" in ask("read", path="desk.py", lines="1,30-40")
    assert "not a line range" in ask("read", path="desk.py", lines="top")


def test_a_read_that_is_too_long_stops_between_definitions(ask, folder):
    folder.write({"big.py": f"def f():\n    a = '{'x' * 400}'\n    return a\n" * 100})
    *_, last, notice = ask("read", path="big.py", start=1).splitlines()
    number, code = last.split("\t")
    assert code == "    return a" and notice.endswith(f"start={int(number) + 1}.]")


def test_references_give_definitions_then_uses_with_source_first(ask, folder):
    folder.write({"a/tests/test_a.py": "def test_it(renew):\n    desk.renew(1)\n"})
    folder.write({"README.md": "We renew.\n", "z.py": "class Card:\n    def renew(self): ...\n"})
    assert ask("references", symbol="Desk.renew").split("\n\n") == [
        "Defined:\napp/desk.py\n[Desk.renew 7-12]\n8\tdef renew(self, loan):",
        "Used:\napp/desk.py\n[Desk.close 14-15]\n15\treturn self.renew(None)  # We renew all.",
        "a/tests/test_a.py\n[test_it 1-2]\n2\tdesk.renew(1)",
        "[Uses go by name alone, so some may be of: Card.renew]\n"
        "[`search` finds the word in 2 more lines, such as comments and docs.]",
    ]


def test_references_take_several_symbols_and_a_constructor_stands_for_its_class(ask, folder):
    folder.write({"a.py": "class Card:\n    def __init__(self): ...\n\nCard()\n"})
    text = ask("references", symbol="Card.__init__, charge")
    assert "Used:\na.py\n4\tCard()" in text and "[Desk.renew 7-12]\n9\tcharge(" in text


def test_the_tests_inside_a_rust_file_come_after_all_source(ask, folder):
    tests = "#[cfg(test)]\nmod tests {\n    fn shelve() {\n" + "shelve();\n" * 70 + "}}\n"
    folder.write({"a.rs": tests, "z.rs": "fn shelve() {}\nfn main() {\n    shelve();\n}\n"})
    assert ask("search", pattern="shelve").startswith("z.rs\n1\tfn shelve() {}\n[main 2-4]")
    assert "Used:\nz.rs\n[main 2-4]\n3\tshelve();\n\na.rs" in ask("references", symbol="shelve")
    assert ask("read", symbol="shelve").endswith("Also of that name:\na.rs tests.shelve 3-74")


def test_an_excerpt_of_the_survey_ends_with_a_statement(ask, folder):
    statement = "    shelve(\n        {},\n        2,\n        3,\n    )\n".format
    folder.write({"a.py": f"def main():\n{statement('zebra')}{statement(1) * 20}"})
    assert "\n36\t    )\n[main goes on to line 106.]" in ask("survey", topic="zebra")


def test_files_that_were_not_parsed_are_named(ask, folder, monkeypatch):
    monkeypatch.setattr("sdd.agents.tools.symbols.MAX_PARSED_CHARACTERS", 10)
    folder.write({"a.py": "desk.renew()\n", "b.py": "renew".encode("utf-16")})
    text = ask("references", symbol="renew")
    assert "8\tdef renew" in text and "too much to parse, and not searched: a.py]" in text
    assert "UTF-32, and not searched: b.py]" in text


def test_hidden_and_withheld_files_define_and_use_nothing(folder):
    code = "def swordfish(): renew(1234)\n"
    folder.write(dict.fromkeys(["vault/a.py", "ignored.py", ".env", "withheld.py"], code))
    folder.write({".gitignore": "ignored.py", "openspec/config.yaml": "sdd: {exclude: [vault]}"})
    reader = Reader(Project(folder.root), withheld=lambda path: path == "withheld.py")
    toolbox = Toolbox(reader, [EXPLORER])
    for path in ("", "vault/a.py", "ignored.py", ".env", "withheld.py", "*.py"):
        for tool in ("read", "references"):
            for symbol in ("swordfish", "renew", f"{path}::swordfish"):
                assert "1234" not in toolbox.call(tool, {"symbol": symbol, "path": path}).text
    assert not reader.ledger.shown


def test_a_few_matches_come_with_their_function_or_whole_statements(ask, folder):
    assert ask("search", pattern="days=").startswith(RENEW)
    call_of = "    lend(\n        {},\n        2,\n        3,\n        4,\n    )\n".format
    folder.write({"a.py": f"def main():\n{call_of(1) * 10}{call_of('needle')}{call_of(1) * 10}"})
    _, label, *lines = ask("search", pattern="needle").splitlines()
    assert (label, lines[0], lines[-1]) == ("[main 1-127]", "56\t    lend(", "67\t    )")


def test_tests_and_examples_never_crowd_source_out(ask, folder):
    for number in range(70):
        folder.write({f"a/tests/t{number}.py": "needle\n" * 9, f"examples/e{number}.py": "needle"})
    folder.write({"z/main/java/com/example/Z.java": "class Z { int needle; }\n"})
    folder.write({"z/last.py": "def f():\n" + "    needle()\n" * 30})
    text = ask("search", pattern="needle")
    assert text.startswith("z/last.py\n[f 1-31]\n2\tneedle()") and "31\tneedle()" in text
    assert text.index("Z.java") < text.index("a/tests/") < text.index("examples/")
    assert len(text) < 2500
