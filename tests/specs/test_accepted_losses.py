"""An acceptance covers only the scenarios whose loss was named."""

import pytest
from conftest import ticket
from terminals import shown, terminal

SPEC = "openspec/specs/codec/spec.md"
DELTA = "openspec/changes/cap/specs/codec/spec.md"


def decode(kind, *scenarios):
    text = f"### Requirement: Decode\nThe decoder SHALL refuse {kind} input.\n"
    for title in scenarios:
        text += f"\n#### Scenario: {title}\n- **WHEN** it is {title}\n- **THEN** it is refused\n"
    return text


def spec(requirement):
    return {SPEC: f"# codec\n\n## Purpose\nDecoding.\n\n## Requirements\n\n{requirement}"}


def delta(*scenarios):
    return {DELTA: f"## MODIFIED Requirements\n\n{decode('long', *scenarios)}"}


def errors(repo):
    findings = repo.sdd("check", "cap", "--json").json["findings"]
    return [finding["message"] for finding in findings if finding["level"] == "error"]


@pytest.fixture(autouse=True)
def clash(repo):
    repo.write({"openspec/changes/cap/tasks.md": "- [x] 1.1 Do it\n"})
    repo.commit(spec(decode("bad", "short")))
    repo.commit({"openspec/changes/cap/proposal.md": ticket()} | delta("short", "oversized"))
    repo.commit(spec(decode("foreign", "short", "non-ASCII")))


def test_the_clash_the_acceptance_and_the_archive_each_name_what_goes(repo):
    assert 'The spec would lose the scenario "non-ASCII".' in errors(repo)[0]
    loss = 'The spec loses the scenario "non-ASCII" of "Decode".'
    assert loss in repo.sdd("archive", "cap", "--accept", "Decode", "--dry-run").err
    assert loss in repo.sdd("accept", "cap", "Decode").err
    assert errors(repo) == []
    assert loss in repo.sdd("archive", "cap").err


def test_an_acceptance_outlasts_a_rescue_and_covers_no_later_loss(repo):
    repo.sdd("accept", "cap", "Decode")
    repo.write(delta("short", "oversized", "non-ASCII"))
    assert errors(repo) == []
    repo.write(delta("oversized"))
    assert 'lose the scenarios "short" and "non-ASCII"' in errors(repo)[0]


@pytest.mark.parametrize("answer", ["", "y"])
def test_a_terminal_is_asked_before_a_scenario_is_given_up(repo, answer):
    with terminal(repo, "accept", "cap", "Decode", CI="") as screen:
        screen.read(until="[y/N]").type(answer)
        rows = screen.read().rows
    assert rows.count('warning: The spec loses the scenario "non-ASCII" of "Decode".') == 1
    assert bool(errors(repo)) == (answer != "y")


def test_yes_spares_the_question(repo):
    assert "[y/N]" not in shown(repo, "accept", "cap", "Decode", "--yes", CI="").raw
    assert errors(repo) == []


def test_a_name_is_taken_in_any_case_and_a_near_one_is_suggested(repo):
    error = repo.sdd("accept", "cap", "decoder", "--json").json["error"]
    assert error["code"] == "nothing-to-accept" and 'Did you mean "Decode"?' in error["fix"]
    assert repo.sdd("archive", "cap", "--accept", "DECODE", "--dry-run").code == 0
    assert 'Accepted for cap: "Decode"' in repo.sdd("accept", "cap", "decode").err
    assert errors(repo) == []


def test_a_terminal_is_asked_before_the_words_of_the_other_edit_go(repo):
    repo.write(delta("short", "non-ASCII"))
    with terminal(repo, "accept", "cap", "Decode", CI="") as screen:
        screen.read(until="[y/N]").type("")
        rows = screen.read().rows
    assert 'warning: The spec loses words that another edit brought to "Decode".' in rows
    assert errors(repo)

    both = decode("foreign, long", "short", "non-ASCII")
    repo.write({DELTA: f"## MODIFIED Requirements\n\n{both}"})
    assert repo.sdd("accept", "cap", "Decode", "--json").json["risks"] == []
