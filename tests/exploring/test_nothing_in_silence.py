"""What sdd didn't look at, or can no longer rely on, it says."""

import pytest
from conftest import ticket

from sdd import disk

PROPOSAL = "openspec/changes/renew/proposal.md"
NO_SPECS = {"change": "renew", "skip_specs": True}


def test_a_survey_without_a_match_names_what_it_skipped(repo, editor):
    assert repo.sdd("survey", "quagga").err == ""
    wide = "class Quagga {}".encode("utf-16")
    repo.write({"big.py": "quagga = 1\n" * 100_000, "wide.cs": wide, "empty.py": "", PROPOSAL: "x"})
    skipped = "not UTF-8 text: big.py, wide.cs."
    assert skipped in repo.sdd("survey", "quagga").err
    assert skipped in repo.sdd("explore", "quagga", "--json").json["executive_summary"]
    assert skipped in editor.gets("survey", topic="quagga")


@pytest.mark.parametrize("name", ["2026-01-02-old", "OLD", "archive/2026-01-02-old"])
def test_no_name_of_an_archived_change_starts_a_new_one(repo, editor, name):
    repo.write({"openspec/changes/archive/2026-01-02-old/proposal.md": ticket()})
    assert "such as old-2" in repo.sdd("explore", "lend", "--change", name).err
    assert "such as old-2" in editor.refused("brief", role="explorer", change=name)


@pytest.mark.parametrize("text", ["\0" * 300, "## Exploration: Renew\n\n<!-- sdd:pins {"])
def test_a_damaged_standalone_exploration_is_not_adopted(repo, text):
    disk.write_text(disk.state_folder(repo.root.resolve()) / "last-exploration.md", text)
    assert repo.sdd("propose", "renew", "--json").json["error"]["code"] == "exploration-broken"
    assert not (repo.root / "openspec").exists()


def test_a_plan_is_not_saved_beside_another_ticket_than_its_own(repo, editor):
    repo.write({PROPOSAL: ticket("status: draft")})
    editor.gets("brief", role="planner", change="renew")
    repo.write({PROPOSAL: ticket("status: draft", title="Abolish fines")})
    assert "title or criteria changed" in editor.refused("submit_specs", **NO_SPECS)
    editor.gets("brief", role="planner", change="renew")
    repo.sdd("ready", "renew")
    assert "Accepted" in editor.gets("submit_specs", **NO_SPECS)
