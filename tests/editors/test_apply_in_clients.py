"""`/sdd-apply` in the real Claude Code and OpenCode, against the scripted model."""

import json
import shutil
import subprocess

import pytest
from delivering import row
from messages import call, say

pytestmark = pytest.mark.clients

EARLIER_TALK = "A rejected idea."


def converse(repo, cli, *words):
    options = {
        "claude": ["--permission-mode", "acceptEdits", "-p"],
        "opencode": ["run", "--title", "t", "--dir", str(repo.root)],
    }[cli.name]
    argv = [shutil.which(cli.name), *options, *words]
    done = subprocess.run(
        argv, cwd=repo.root, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr + done.stdout


def slash_apply(repo, cli, path):
    """After some talk, the model writes this file and tries to finish, whatever it is told."""
    file = str(repo.root / path)
    if cli.name == "claude":
        shell, write = "Bash", call("Write", file_path=file, content="DAYS = 14\n")
        command = ["/sdd-apply renew"]
    else:
        shell, write = "bash", call("write", filePath=file, content="DAYS = 14\n")
        command = ["--command", "sdd-apply", "renew"]

    def run(verb):
        return [call(shell, command=f"sdd {verb} renew", description=verb)]

    repo.sdd("init", "--editor", cli.name)
    repo.commit()
    cli.model.will([say("Noted.")])
    converse(repo, cli, EARLIER_TALK)
    cli.model.will(run("apply"), [write], run("verify"), run("archive"), *[[say("Done.")]] * 2)
    converse(repo, cli, "--continue", *command)


def test_it_builds_verifies_and_archives_in_a_fresh_context(shop, cli, model):
    repo = shop.repo
    slash_apply(repo, cli, "src/renew.py")
    assert EARLIER_TALK not in json.dumps(model.requests[1:6])
    assert "Renewing adds 14 days" in model.told(2)
    assert "Archived renew" in model.told(5)
    (report,) = repo.root.glob("openspec/changes/archive/*-renew/verify-report.md")
    assert "**Passed.**" in report.read_text("utf-8")


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_it_is_no_way_round_the_second_check(shop, cli, model):
    shop.configure(sensitive=["billing/"])
    slash_apply(shop.repo, cli, "billing/renew.py")
    assert "sdd deliver renew --resume" in model.told(5)
    assert row(shop.repo)["next"] == "sdd deliver renew --resume"
    assert shop.repo.read("billing/renew.py") == "DAYS = 14\n"
