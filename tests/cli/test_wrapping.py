"""Fitting messages, Markdown and tables to a width."""

import random

import pytest

from sdd.cli import screen
from sdd.cli.markdown_view import rendered
from sdd.cli.replies import ReplyPrinter
from sdd.cli.table import print_table
from sdd.cli.wrapping import display_width, wrapped

PATH = "src/" + "very-long/" * 5 + "file.py"


@pytest.fixture
def narrow(monkeypatch):
    """A terminal of 30 columns, without styles."""
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(screen, "is_terminal", lambda err=False: True)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("error: one two three four five six", ["error: one two three four five", "       six"]),
        ("Now you can run `sdd ready a-b`.", ["Now you can run", "`sdd ready a-b`."]),
        ("Next: sdd archive a --accept 'B, c. D'", ["Next: sdd archive a --accept 'B, c. D'"]),
        (
            "Run: git add a && git commit -m 'b && c'",
            ["Run: git add a &&", "git commit -m 'b && c'"],
        ),
        ("So: git fetch failed: it has no remote", ["So: git fetch failed: it has", "no remote"]),
        (f"See {PATH} now", ["See", PATH, "now"]),
        ("续借续借续借续借 续借续借续借续借", ["续借续借续借续借", "续借续借续借续借"]),
        (f"```\n{'word ' * 9}\n```", ["```", "word " * 9, "```"]),
    ],
)
def test_a_message_breaks_only_between_words_and_commands(text, rows):
    assert wrapped(text, 30) == rows


def test_wrapping_loses_no_word_and_overflows_for_none_that_fits():
    chance = random.Random(1)
    words = ["a", "note:", "-", "`sdd list`", "longer-word", "续借", " ", "\n", "x" * 19]
    for _ in range(300):
        text = " ".join(chance.choices(words, k=20)) + "."
        rows = wrapped(text, 30)
        assert " ".join(rows).split() == text.split()
        assert max(display_width(row.rstrip()) for row in rows) <= 30


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        (f"- see {PATH}", f"• see\n  {PATH}"),
        ("Then you run `sdd ready a-change`", "Then you run\n`sdd ready a-change`"),
        ("`a.py` ([1-2](/src/a.py#L1-L2))", "`a.py` (1-2)"),
        ("See [3](/a.py#L3).", "See a.py:3."),
        ("A <name> &#x202e;b\n\n<div>c</div>", "A <name> b\n\n  <div>c</div>"),
        (f"```sh\ncat {PATH}\n```", f"  cat {PATH}"),
        ("9. a\n10. b\n\n> c", "9. a\n10. b\n\n│ c"),
    ],
)
def test_markdown_keeps_all_its_words_whole(narrow, markdown, text):
    assert rendered(markdown) == text


def test_a_reply_is_the_same_however_it_is_cut_into_pieces(narrow, capsys):
    reply = "One **two**.\n\n```\na\n\nb\n```\n\n1. c\n\n   d\n\nEnd."
    printer = ReplyPrinter(err=False)
    for character in reply:
        printer.add(character)
    early = capsys.readouterr().out
    printer.finish()
    assert early + capsys.readouterr().out == f"\n{rendered(reply)}\n"
    assert "One two." in early and "End." not in early


def test_a_table_narrows_its_widest_column(narrow, capsys):
    print_table(["NAME", "BRANCH", "AGE"], [["a", "feature/" * 9, "3 days"]])
    assert capsys.readouterr().out.splitlines()[1] == "a     feature/feature…  3 days"
