"""The diff that a reviewer reads."""

import random
import textwrap

import pytest

from sdd.documents.prose_diff import WIDTH, prose_diff

LONG = (
    "The desk SHALL lend a book for 14 days to any member whose card is valid, who owes no fine "
    "above the limit that the branch has set, and who holds fewer books than that branch allows "
    "to one member at one time."
)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (LONG, textwrap.fill(LONG, 30)),
        ("One. Two words.", "One.\r\nTwo\r\nwords.\r\n"),
        ("- **WHEN** asked\n- _so_", "* __WHEN__ asked\n\n* *so*"),
        ("| a | b |\n|-|-|\n| 1 | 2 |", "| a   | b   |\n| --- | --- |\n| 1   | 2   |"),
        ("借阅期限为十四天。可以续借。", "借阅期限为\n十四天。\n可以续借。"),
        ("## Why\nSo.", "Why\n---\n\nSo."),
    ],
)
def test_formatting_is_no_difference(old, new):
    assert prose_diff(old, new) == []


def test_only_the_edited_line_of_a_long_sentence_is_marked():
    assert prose_diff(LONG, textwrap.fill(LONG.replace("14", "21"), 50)) == [
        "- The desk SHALL lend a book for 14 days to any member whose card is valid, who owes",
        "+ The desk SHALL lend a book for 21 days to any member whose card is valid, who owes",
        "    no fine above the limit that the branch has set, and who holds fewer books than",
        "    that branch allows to one member at one time.",
    ]


def test_an_edit_keeps_its_heading_and_other_scenarios_are_left_out():
    scenarios = "".join(
        f"#### Scenario: {name}\n- **WHEN** {name}\n- **THEN** ok\n" for name in "abc"
    )
    edited = scenarios.replace("b\n- **THEN** ok", "b\n- **THEN** no")
    assert prose_diff(scenarios, edited) == [
        *("  …", "  Scenario: b", "    WHEN b", "-   THEN ok", "+   THEN no", "  …")
    ]


def test_the_indentation_of_an_example_counts():
    diff = prose_diff("```\na:\n  b: 1\n```", "```\na:\nb: 1\n```")
    assert diff[2:4] == ["-   b: 1", "+ b: 1"]


def test_each_side_of_a_diff_has_all_its_words_within_the_width():
    chance = random.Random(1)
    for _ in range(100):
        old = chance.choices(LONG.lower().replace(".", "").split(), k=chance.randint(1, 90))
        new = [word for word in old if chance.random() < 0.9]
        new.insert(chance.randint(0, len(new)), "edited")
        diff = prose_diff(" ".join(old), " ".join(new))
        assert " ".join(line[1:] for line in diff if line[0] != "+").split() == old
        assert " ".join(line[1:] for line in diff if line[0] != "-").split() == new
        assert max(map(len, diff)) <= WIDTH + 2
