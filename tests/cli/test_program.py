"""The program as a whole: its help, its reference, its API, doctor, and awkward surroundings."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import LIBRARY, ticket

import sdd
from sdd.cli.main import _COMMANDS, run

DOCS = Path(__file__).parents[2] / "docs"
TICKET = "openspec/changes/c/proposal.md"
RUN_WITHOUT_SDKS = """
import sys
from sdd.cli.main import run
for command in sys.argv[1:]:
    assert run(command.split()) == 0, f"{command} failed"
    assert not {"anthropic", "mcp", "openai"} & sys.modules.keys(), f"{command} imported an SDK"
"""


@pytest.mark.parametrize("command", _COMMANDS)
def test_each_help_has_an_example(folder, command):
    assert re.search(rf"Examples?:\n(?s:.*)sdd {command}\b", folder.sdd(command, "--help").out)


def test_the_command_reference_is_up_to_date():
    generated = runpy.run_path(str(DOCS / "make_commands.py"))["reference"]()
    assert (DOCS / "commands.md").read_text("utf-8") == generated


def test_the_docs_name_the_whole_public_api():
    page = (DOCS / "python.md").read_text("utf-8")
    for name in sdd.__all__:
        assert re.search(rf"`{name}\b", page) and getattr(sdd, name).__name__ == name


def anchors_of(page):
    """As GitHub makes them of the headings."""
    text = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    titles = re.findall(r"(?m)^#+ (.+)", text)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_between_pages_lead_somewhere():
    broken = []
    for page in (DOCS.parent / "README.md", *DOCS.rglob("*.md")):
        text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
        for path, anchor in re.findall(r"\]\((?!https?:|/)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / (path or page.name)
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.relative_to(DOCS.parent)}: {path}#{anchor}")
    assert not broken, "\n".join(broken)


def test_offline_commands_import_no_sdk(repo):
    repo.commit({TICKET: ticket()})
    commands = [
        *("--help", "list", "check", "show c", "survey loans", "claim c", "init"),
        *("explore loans --engine survey", "archive c --dry-run"),
    ]
    argv = [sys.executable, "-c", RUN_WITHOUT_SDKS, *commands]
    done = subprocess.run(argv, cwd=repo.root, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"Would archive c" in done.stderr


def test_wrong_usage_under_json_is_one_document(folder):
    result = folder.sdd("lsit", "--json")
    assert result.code == 2 and "Did you mean list?" in result.json["error"]["fix"]


def test_the_directory_may_come_before_the_command(repo, capsys):
    repo.write({TICKET: ticket()})
    assert run(["-C", str(repo.root), "list"]) == 0 and "ready" in capsys.readouterr().out


def test_a_closed_pipe_is_no_traceback(repo):
    reading, writing = os.pipe()
    os.close(reading)
    process = repo.spawn("explore", "loans", "--change", "c", "--engine", "survey", stdout=writing)
    os.close(writing)
    assert not re.search("Traceback|Exception", process.communicate()[1])
    assert "src/loans.py" in repo.read("openspec/changes/c/exploration.md")
    assert process.returncode != 0  # It did print, and met the closed pipe.


def test_without_git_on_the_path_the_error_says_so(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = repo.sdd("explore", "loans", "--engine", "survey", "--json")
    assert (result.code, result.json["error"]["code"]) == (3, "git-missing")


@pytest.mark.parametrize("kind", ["no commit", "detached", "shallow", "linked"])
def test_new_and_check_work_in_any_checkout(repo, tmp_path, kind):
    repo.commit({"src/more.py": "x = 1\n"})
    other = repo.at(tmp_path / "-a folder é")
    if kind == "no commit":
        other.git("init", "-q")
        other.write(LIBRARY)
    elif kind == "linked":
        repo.git("worktree", "add", "-q", "-b", "side", str(other.root))
    else:
        other.git("clone", "-q", "--depth", "1", repo.root.as_uri(), ".")
        other.git("checkout", "-q", "--detach" if kind == "detached" else "main")
    assert other.sdd("new", "renew-loans", "--engine", "survey", "--commit").code == 0
    assert other.sdd("check", "--strict").code == 0
    assert "src/loans.py#L" in other.git("show", "HEAD:openspec/changes/renew-loans/proposal.md")


@pytest.mark.skipif(sys.platform == "win32", reason="plants a shell script")
def test_a_hostile_repository_gets_no_command_run(repo, tmp_path):
    trap, sprung = tmp_path / "trap", tmp_path / "sprung"
    trap.write_text(f"#!/bin/sh\ntouch '{sprung}'\n")
    trap.chmod(0o755)
    config = f"sdd:\n  delivery:\n    agent: ['{trap}']\n    checks: ['{trap}']\n"
    repo.commit({".gitattributes": "* filter=x diff=x\n", "openspec/config.yaml": config})
    repo.sdd("new", "renew-loans", "--engine", "survey", "--commit")
    (repo.root / "src/loans.py").rename(repo.root / "src/lending.py")
    repo.write({"src/fines.py": "changed\n"})
    settings = "core.fsmonitor core.pager filter.x.clean filter.x.smudge diff.x.textconv"
    for key in (*settings.split(), "diff.x.command", "diff.external", "gpg.program"):
        repo.git("config", key, str(trap))
    commands = ("explore loans --engine survey", "survey loans", "list", "check --fix", "doctor")
    assert [repo.sdd(*command.split()).code for command in commands] == [0] * len(commands)
    assert not sprung.exists()


def test_doctor_says_what_is_in_effect_and_what_is_missing(repo, model):
    repo.write({"openspec/config.yaml": "sdd: {model: small, delivery: {checks: [make]}}"})
    found = {check["name"]: check for check in repo.sdd("doctor", "--json").json["checks"]}
    values = [found[name]["value"] for name in ("engine", "model", "store", "checks")]
    assert values == ["anthropic", "small", "openspec", "make"]
    assert found["agent"]["state"] == found["editors"]["state"] == "missing"
    assert not model.requests


def test_doctor_names_a_broken_configuration_once(repo):
    repo.write({"openspec/config.yaml": "sdd: {modle: small}"})
    result = repo.sdd("doctor")
    assert result.code == 1 and result.out.count("Did you mean model?") == 1
