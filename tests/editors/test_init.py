import json
import os
import shutil
import subprocess
import tomllib

import pytest
import yaml

from sdd.editors.catalog import EDITORS
from sdd.editors.install import installed
from sdd.project.project import Project

SERVER = {"command": "sdd", "args": ["mcp"]}
SKILL = ".claude/skills/sdd-explore/SKILL.md"
URL = "https://example.com/team/sdd.git"
IN_THE_PROJECT = [name for name, editor in EDITORS.items() if editor.settings_paths]
EXPLORER = [
    "survey",
    "search",
    "read",
    "references",
    "list",
    "history",
    "brief",
    "submit_exploration",
    "submit_repair",
    "run",
]


def init(repo, *args):
    result = repo.sdd("init", "--json", *args)
    assert result.code == 0, result
    return {step["path"]: step for step in result.json["files"]}


def front(repo, path):
    return yaml.safe_load(repo.read(path).split("---\n")[1])


@pytest.mark.parametrize(
    ("files", "stack", "checks"),
    [
        ({}, "", ()),
        ({"requirements.txt": "\ufeffDjango>=5\r\n", "manage.py": ""}, "Python, Django",
         ("python manage.py test",)),
        ({"pyproject.toml": "", "uv.lock": 'name = "pytest"'}, "Python", ("uv run pytest -q",)),
        ({"package.json": '{"scripts": {"test": "vitest"}, "dependencies": {"react": "1"}}',
          "pnpm-lock.yaml": ""}, "JavaScript, React", ("pnpm test",)),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test\\" && exit 1"}}'},
         "JavaScript", ()),
        ({"go.mod": "", "Cargo.toml": ""}, "Go, Rust", ("go test ./...", "cargo test")),
        ({"Makefile": "all:\ntest: all\n", "Gemfile": b"\xff"}, "Ruby", ("make test",)),
    ],
)  # fmt: skip
def test_the_config_names_the_stack_and_the_test_command(folder, files, stack, checks):
    folder.write(files)
    assert list(init(folder)) == ["openspec/config.yaml"]
    config = Project(folder.root).config
    assert config.context == (stack and f"Stack: {stack}.")
    assert config.sdd.delivery.checks == checks


def test_an_existing_config_is_left_alone(repo):
    repo.write({"openspec/config.yml": "context: [broken"})
    init(repo)
    assert repo.read("openspec/config.yml") == "context: [broken"
    assert not (repo.root / "openspec/config.yaml").exists()


@pytest.mark.parametrize("editor", IN_THE_PROJECT)
def test_an_editor_gets_four_small_commands_and_a_second_run_changes_nothing(repo, editor):
    paths = list(init(repo, "--editor", editor))
    texts = [repo.read(path) for path in paths]
    assert sum(map(len, texts)) < 8000
    assert not any(str(repo.root) in text for text in texts)
    for command in ("sdd-explore", "sdd-new", "sdd-propose", "sdd-plan", "sdd-revise"):
        path = next(path for path in paths if f"/{command}/" in path or f"/{command}." in path)
        head = tomllib.loads(repo.read(path)) if path.endswith(".toml") else front(repo, path)
        assert ("how would I implement" in head["description"]) == (command == "sdd-explore")
        assert "`brief`" in repo.read(path)
    twins = ["vscode", "copilot"]  # They read the same files.
    assert installed(Project(repo.root)) == (twins if editor in twins else [editor])
    assert {step["action"] for step in init(repo, "--editor", editor).values()} == {"unchanged"}
    assert [repo.read(path) for path in paths] == texts


def test_editors_that_share_files_agree_on_them(repo):
    for editor in EDITORS:
        assert "updated" not in {step["action"] for step in init(repo, "--editor", editor).values()}
    assert installed(Project(repo.root)) == IN_THE_PROJECT


def test_the_explorer_has_our_read_tools_and_nothing_else(repo):
    init(repo, *(f"--editor={editor}" for editor in EDITORS))
    claude = front(repo, ".claude/agents/sdd-explorer.md")["tools"].split(", ")
    assert claude == [f"mcp__sdd__{tool}" for tool in EXPLORER]
    opencode = front(repo, ".opencode/agents/sdd-explorer.md")["permission"]
    assert opencode == {"*": "deny"} | {f"sdd_{tool}": "allow" for tool in EXPLORER}
    gemini = front(repo, ".gemini/agents/sdd-explorer.md")["tools"]
    assert gemini == [f"mcp_sdd_{tool}" for tool in EXPLORER]
    vscode = front(repo, ".github/agents/sdd-explorer.agent.md")["tools"]
    assert vscode == [f"sdd/{tool}" for tool in EXPLORER]
    for path in (".claude/skills/{}/SKILL.md", ".opencode/commands/{}.md"):
        assert front(repo, path.format("sdd-explore"))["agent"] == "sdd-explorer"
        assert "agent" not in front(repo, path.format("sdd-propose"))


def test_an_edited_file_is_kept_and_an_untouched_one_is_brought_up_to_date(repo):
    init(repo, "--editor", "claude")
    new = SKILL.replace("explore", "new")
    edited = repo.read(SKILL).replace("Topic:", "Subject:")
    repo.write({SKILL: edited, new: "\ufeff" + repo.read(new).replace("\n", "\r\n")})
    assert init(repo, "--editor", "claude")[new]["action"] == "unchanged"
    repo.write({"openspec/templates/editors/skill.md": "Newer words: {{ body }}"})
    steps = init(repo, "--editor", "claude")
    assert (steps[SKILL]["action"], repo.read(SKILL)) == ("kept", edited)
    assert steps[new]["action"] == "updated"
    assert repo.read(new).startswith("Newer words")


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        '{"mcpServers": {}}',
        '{"limit": 1.50, "é": {"mcpServers": {"a": {}}}, "mcpServers": {"b": {"command": "b"}}}',
        '\ufeff{\r\n\t"theme": "dark"\r\n}\r\n',
    ],
)
def test_our_server_joins_existing_settings(repo, text):
    repo.write({".mcp.json": text})
    init(repo, "--editor", "claude")
    before, after = json.loads(text.lstrip("\ufeff")), repo.read(".mcp.json")
    servers = before.get("mcpServers", {}) | {"sdd": SERVER | {"alwaysLoad": True}}
    assert json.loads(after.lstrip("\ufeff")) == before | {"mcpServers": servers}
    remaining = iter(after)
    assert all(character in remaining for character in text)
    assert after.count("\r\n") in (0, after.count("\n"))


def test_codex_settings_keep_their_comments(repo):
    text = '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "o"'
    repo.write({".codex/config.toml": text})
    init(repo, "--editor", "codex")
    assert repo.read(".codex/config.toml").startswith(text)
    assert tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]["sdd"] == SERVER


def test_a_server_entry_that_the_user_changed_stays(repo):
    text = '{"mcpServers": {"sdd": {"command": "uv", "args": ["run", "sdd", "mcp"]}}}'
    repo.write({".mcp.json": text})
    assert init(repo, "--editor", "claude")[".mcp.json"]["action"] == "unchanged"
    assert repo.read(".mcp.json") == text


@pytest.mark.parametrize(
    ("editor", "path", "data"),
    [
        ("opencode", "opencode.jsonc", b'{\n  // "sdd": {}\n  "theme": "dark"\n}'),
        ("claude", ".mcp.json", b'{"mcpServers": {},}'),
        ("claude", ".mcp.json", b'{"mcpServers": []}'),
        ("claude", ".mcp.json", b"[]"),
        ("claude", ".mcp.json", "{}".encode("utf-16")),
        ("codex", ".codex/config.toml", b'mcp_servers = {other = {command = "o"}}'),
    ],
)
def test_settings_that_cannot_be_merged_get_a_snippet_instead(repo, editor, path, data):
    repo.write({path: data})
    result = repo.sdd("init", "--editor", editor)
    assert result.code == 0
    assert '"mcp"' in result.out.partition(f"Add this to {path}")[2]
    assert (repo.root / path).read_bytes() == data
    assert installed(Project(repo.root)) == []


def test_a_snippet_pasted_among_comments_is_recognised(repo):
    repo.write({"opencode.jsonc": '{\n// mine\n"mcp": {"sdd": {"type": "local"}}}'})
    assert init(repo, "--editor", "opencode")["opencode.jsonc"]["action"] == "unchanged"


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_nothing_is_written_through_a_link(repo, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (repo.root / ".claude").symlink_to(elsewhere, target_is_directory=True)
    assert init(repo, "--editor", "claude")[SKILL]["action"] == "manual"
    assert not list(elsewhere.iterdir())


@pytest.mark.parametrize(
    ("given", "source"),
    [
        (URL, f"git+{URL}"),
        (f"git+{URL}@v1.2", f"git+{URL}@v1.2"),
        ("git@example.com:team/sdd.git", "git+ssh://git@example.com/team/sdd.git"),
    ],
)
def test_the_workflow_installs_from_the_url_and_checks(repo, given, source):
    init(repo, "--ci", "github", "--from", given)
    steps = yaml.safe_load(repo.read(".github/workflows/sdd.yml"))["jobs"]["check"]["steps"]
    assert steps[2]["env"] == {"SDD_SOURCE": source}
    assert steps[3]["run"] == "sdd check --format github"


def test_a_package_in_a_monorepo_gets_its_workflow_at_the_top(repo):
    package = repo.at(repo.root / "packages/my app")
    package.write({"openspec/config.yaml": ""})
    init(package, "--ci", "github", "--from", URL)
    job = yaml.safe_load(repo.read(".github/workflows/sdd-packages-my-app.yml"))["jobs"]["check"]
    assert job["defaults"]["run"]["working-directory"] == "packages/my app/"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflow_passes_actionlint(repo):
    init(repo, "--ci", "github", "--from", URL)
    assert subprocess.run(["actionlint"], cwd=repo.root).returncode == 0


@pytest.mark.parametrize(
    "source",
    ["", "sdd", "/src/sdd", "https://token@example.com/a", "https://a:b@example.com/a", URL + " x",
     URL + "${{github.token}}"],
)  # fmt: skip
def test_a_source_that_is_not_a_plain_git_url_is_refused_before_any_write(repo, source):
    result = repo.sdd("init", "--ci", "github", "--from", source)
    assert (result.code, repo.git("status", "--porcelain")) == (2, "")
    assert "--from" in result.err
