"""The editors whose settings have a shape of their own, and finding those that are in use."""

import json
import tomllib

import pytest
import yaml

from sdd.editors.catalog import EDITORS
from sdd.editors.paging import max_bytes_for
from sdd.editors.settings import with_server

SERVER = {"command": "sdd", "args": ["mcp"]}
VIBE = {"name": "sdd", "transport": "stdio", "env": {"SDD_CLIENT": "vibe"}} | SERVER


@pytest.fixture
def in_use(repo, monkeypatch):
    """A project with signs of Cursor, on a machine that has Qwen Code and no other editor."""
    monkeypatch.setattr("shutil.which", lambda program: program in ("qwen", "sdd"))
    monkeypatch.delenv("CI", raising=False)
    repo.commit({".cursor/rules/style.mdc": "Be brief.\n"})
    return repo


def test_other_writes_the_shared_skills_and_prints_the_entry(repo):
    printed = repo.sdd("init", "--editor", "other").out
    _, _, entry = printed.partition("Add this to your editor's MCP settings yourself:")
    assert json.loads(entry) == {"mcpServers": {"sdd": SERVER}}
    assert repo.git("status", "--porcelain").split("\n") == ["?? .agents/", "?? openspec/"]
    assert "sdd apply NAME" in repo.read(".agents/skills/sdd-apply/SKILL.md")
    assert "commands only" in repo.sdd("doctor").out


def test_settings_in_the_home_folder_are_left_to_the_user(repo, isolated):
    step = repo.sdd("init", "--editor", "continue", "--json").json["files"][-1]
    assert (step["path"], step["action"]) == ("~/.continue/config.yaml", "manual")
    assert yaml.safe_load(step["snippet"]) == {"mcpServers": [{"name": "sdd"} | SERVER]}
    assert not (isolated / ".continue").exists()


@pytest.mark.parametrize(
    ("text", "others"),
    [
        ("", []),
        ("# Mine.\r\nmcp_servers = []\r\n\r\n[tools.bash]\r\npermission = 'ask'\r\n", []),
        ("[[mcp_servers]]\nname = 'docs'\n", [{"name": "docs"}]),
    ],
)
def test_the_server_joins_a_list_of_servers_once(text, others):
    edited = with_server("config.toml", text, EDITORS["vibe"])
    assert tomllib.loads(edited) == tomllib.loads(text) | {"mcp_servers": [*others, VIBE]}
    assert with_server("config.toml", edited, EDITORS["vibe"]) == edited


def test_pages_fit_the_clients_that_cut_long_answers(monkeypatch):
    sizes = [max_bytes_for(name) for name in ("pi", "@cline/core", "copilot-cli", "mcp")]
    assert sizes == [18_000, 7_000, 8_000, 48_000]
    monkeypatch.setenv("SDD_CLIENT", "vibe")
    assert max_bytes_for("mcp") == 7_000


def test_without_a_terminal_it_names_the_editors_in_use_and_writes_only_the_config(in_use):
    assert "run: sdd init --editor cursor --editor qwen\n" in in_use.sdd("init", stdin="y\n").err
    assert in_use.git("status", "--porcelain") == "?? openspec/"


def test_at_a_terminal_it_offers_each_editor_that_is_not_set_up(in_use, monkeypatch):
    monkeypatch.setattr("sdd.cli.editors._is_at_a_terminal", lambda: True)
    asked = in_use.sdd("init", stdin="y\nn\n").err
    assert "Set up Cursor?" in asked and "Set up Qwen Code?" in asked
    assert (in_use.root / ".cursor/mcp.json").exists() and not (in_use.root / ".qwen").exists()
    assert "Cursor" not in in_use.sdd("init", stdin="n\n").err
    assert "Set up" not in in_use.sdd("init", "--json").err


def test_the_editors_that_can_fork_apply_in_a_fresh_context(repo):
    repo.sdd("init", "--editor=claude", "--editor=opencode", "--editor=kilo", "--editor=crush")
    assert "context: fork\nagent: general" in repo.read(".claude/skills/sdd-apply/SKILL.md")
    for folder in (".opencode", ".kilo"):
        assert "agent: general\nsubtask: true" in repo.read(f"{folder}/commands/sdd-apply.md")
    assert '"*": deny' in repo.read(".kilo/agents/sdd-explorer.md")
    assert "subtask" not in repo.read(".crush/commands/sdd-apply.md")
