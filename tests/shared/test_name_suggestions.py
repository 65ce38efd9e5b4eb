"""A part of a name is enough for a suggestion."""

import pytest
from conftest import ticket

from sdd.wording import did_you_mean

KNOWN = ["curly-apostrophe", "max-length-option", "min-length-option"]


@pytest.mark.parametrize(
    ("word", "hint"),
    [
        ("Curl", "Did you mean curly-apostrophe? "),
        ("length", "Did you mean max-length-option or min-length-option? "),
        ("post", ""),
        ("c", ""),
    ],
)
def test_a_start_or_a_word_is_suggested(word, hint):
    assert did_you_mean(word, KNOWN) == hint


def test_a_part_of_many_names_suggests_none():
    assert did_you_mean("add", [f"add-feature-{number}" for number in range(4)]) == ""


def test_ready_suggests_the_whole_name(repo):
    repo.write({"openspec/changes/curly-apostrophe/proposal.md": ticket()})
    assert "Did you mean curly-apostrophe?" in repo.sdd("ready", "curly").err
