"""`sdd init` and `sdd doctor` lead to a configuration that works in a fresh worktree."""

import json
import os

import pytest

from sdd.editors.install import init
from sdd.errors import UsageError
from sdd.project.project import Project

CONFIG = "openspec/config.yaml"
COMMANDS = "openspec/templates/editors/commands.yaml"
NODE = {"package.json": '{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}'}


def diagnoses(repo, name):
    checks = repo.sdd("doctor", "--json").json["checks"]
    return [check for check in checks if check["name"] == name]


def delivery(**settings):
    return {CONFIG: json.dumps({"sdd": {"delivery": settings}})}


@pytest.mark.parametrize(
    ("files", "setup"),
    [
        (NODE | {"package-lock.json": ""}, ("npm ci",)),
        (NODE | {"package-lock.json": "", ".gitignore": "*-lock.json"},
         ("npm install --no-package-lock",)),
        (NODE | {"bun.lockb": ""}, ("bun install --frozen-lockfile",)),
        ({"package.json": '{"scripts": {"test": "node --test"}, "dependencies": {}}'}, ()),
        ({"pyproject.toml": "", "poetry.lock": 'name = "pytest"'}, ("poetry install",)),
        ({"pyproject.toml": "", "uv.lock": 'name = "pytest"'}, ()),
        ({"Gemfile": "", "mix.exs": "", "mix.lock": ""}, ("bundle install", "mix deps.get")),
    ],
)  # fmt: skip
def test_init_guesses_the_setup(repo, files, setup):
    repo.write(files)
    repo.sdd("init")
    assert Project(repo.root).config.sdd.delivery.setup == setup


def test_a_package_of_a_workspace_uses_the_workspaces_tool(repo):
    repo.write({"pnpm-workspace.yaml": "", "pnpm-lock.yaml": ""})
    package = repo.at(repo.root / "packages/desk")
    package.write(NODE | {"openspec/specs/.keep": ""})
    assert "pnpm install --frozen-lockfile; pnpm test" in package.sdd("init").out


def test_init_says_when_it_wrote_above_this_folder_and_how_to_avoid_that(repo):
    inner = repo.at(repo.root / "proj")
    out = inner.sdd("init").out
    assert f"../{CONFIG}" in out and str(repo.root) in out and "folder `openspec`" in out
    (inner.root / "openspec").mkdir()
    (step,) = inner.sdd("init", "--json").json["files"]
    assert (step["folder"], step["action"]) == (str(inner.root), "created")


def test_doctor_names_a_program_that_is_not_found(repo):
    repo.write(delivery(setup=["npn ci"], checks=["git status", "pytset -q", "./tset.sh"]))
    (checks,), (setup,) = diagnoses(repo, "checks"), diagnoses(repo, "setup")
    assert checks["state"] == setup["state"] == "missing"
    assert "(`pytset` is not found; `./tset.sh` is not found)" in checks["value"]
    assert "`npn` is not found" in setup["value"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode for programs")
def test_doctor_names_a_script_that_a_fresh_worktree_could_not_run(repo):
    repo.write({".gitignore": ".venv/", ".venv/bin/pytest": "", "mvnw": ""})
    repo.write(delivery(checks=[".venv/bin/pytest", "./mvnw test"]))
    (checks,) = diagnoses(repo, "checks")
    assert "git ignores `.venv/bin/pytest`" in checks["value"]
    assert "chmod +x ./mvnw" in checks["fix"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode for programs")
def test_doctor_says_when_a_program_is_in_an_environment_that_is_not_active(repo):
    repo.write({".venv/bin/desk-tests": ""} | delivery(checks=["desk-tests"]))
    (repo.root / ".venv/bin/desk-tests").chmod(0o755)
    assert "activate that environment" in diagnoses(repo, "checks")[0]["fix"]


@pytest.mark.skipif(os.name == "nt", reason="the checks are for a POSIX shell")
def test_doctor_names_a_path_that_would_miss_the_work(repo):
    repo.write(delivery(checks=[f"ls {repo.root / 'src'}", "ls $PWD/tests ../library/tests"]))
    (checks,) = diagnoses(repo, "checks")
    assert checks["fix"] == "Write `src`: commands run in the work's root."


def test_doctor_asks_for_a_setup_only_where_the_checks_need_one(repo):
    repo.write(NODE | {"package-lock.json": ""} | delivery(checks=["npm test"]))
    (setup,) = diagnoses(repo, "setup")
    assert 'setup: ["npm ci"]' in setup["fix"]
    for checks in (["npm ci", "npm test"], ["git status"]):
        repo.write(delivery(checks=checks))
        assert diagnoses(repo, "setup") == []


def test_doctor_names_each_pattern_that_matches_nothing(repo):
    repo.write({".gitignore": "dumps/", "dumps/a.sql": "", "key.pem": ""})
    patterns = ["src/", "dumps/*.sql", "key.pem", "!src/fines.py", "privte/", "!key.pm"]
    listed = "".join(f"    - {pattern}\n" for pattern in patterns)
    repo.write({CONFIG: f"sdd:\n  exclude:\n{listed}  delivery:\n    sensitive: tests/, auth/"})
    assert [found["value"] for found in diagnoses(repo, "patterns")] == [
        f"{CONFIG}:7: In `sdd.exclude`, `privte/` matches no file.",
        f"{CONFIG}:8: In `sdd.exclude`, `!key.pm` matches no file.",
        f"{CONFIG}:10: In `sdd.delivery.sensitive`, `auth/` matches no file.",
    ]


def test_an_overridden_command_needs_only_a_body(repo):
    repo.write({COMMANDS: "mine: {body: Do it., isolated: false, note: x}"})
    repo.sdd("init", "--editor", "claude")
    assert "fork" not in repo.read(".claude/skills/mine/SKILL.md")
    repo.write({COMMANDS: "mine: Do it."})
    assert "has no `body`" in repo.sdd("init", "--editor", "claude").err


def test_an_editor_with_no_name_is_refused(repo):
    with pytest.raises(UsageError):
        init(directory=repo.root, editors=[""])


@pytest.mark.parametrize(("editor", "agent"), [("opencode", "opencode"), ("cursor", "claude")])
def test_a_new_configuration_delivers_with_the_chosen_editor_if_it_can(repo, editor, agent):
    repo.sdd("init", "--editor", "gemini", "--editor", editor)
    assert list(Project(repo.root).config.sdd.delivery.agent) == [agent]


def test_doctor_only_advises_what_may_not_be_needed(repo):
    repo.write(NODE | {"package-lock.json": ""} | delivery(checks=["git grep node", "pytset"]))
    out = repo.sdd("doctor").out
    labels = {line.split()[1]: line.split()[0] for line in out.splitlines() if line[0] != " "}
    assert [labels[name] for name in ("engine", "agent", "setup")] == ["advice"] * 3
    assert labels["checks"] == "missing"
    assert "slash commands need no engine" in out and "If the checks need any" in out
    (setup,) = diagnoses(repo, "setup")
    assert (setup["state"], setup["is_advice"]) == ("missing", True)


def test_new_settings_have_the_line_that_opencode_would_add(repo):
    repo.sdd("init", "--editor", "opencode")
    opening = '{\n  "$schema": "https://opencode.ai/config.json",\n  "mcp": {'
    assert repo.read("opencode.json").startswith(opening)
