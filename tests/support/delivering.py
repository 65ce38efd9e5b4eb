"""What the delivery tests share: a scripted coding agent, a backlog, and clones of one remote."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ticket

PYTHON = f'"{sys.executable}"'
FOLDER = "openspec/changes/renew"
SPEC = (
    "## ADDED Requirements\n\n### Requirement: {0}\nThe system SHALL allow {0}.\n\n"
    "#### Scenario: Asked\n- **WHEN** asked\n- **THEN** it is done\n"
)
PASSES = "git --version"
WORK = "write(f'src/{name}.py', 'DAYS = 14\\n')"
PRELUDE = """
import os, pathlib, subprocess, sys, time
name, brief = os.environ["SDD_CHANGE"], sys.stdin.buffer.read().decode()
outside = pathlib.Path(__file__).parent
with (outside / "runs").open("a") as runs:
    print(name, file=runs)
(outside / "brief").write_bytes(brief.encode())

def write(path, text):
    pathlib.Path(path).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(path).write_bytes(text.encode())

def edit(path, old, new):
    write(path, pathlib.Path(path).read_text().replace(old, new))

def git(*args, cwd="."):
    return subprocess.check_output(["git", *args], cwd=cwd, text=True)
"""


class Shop:
    """A repository with a ready ticket, `renew`, and a script for an agent."""

    def __init__(self, repo, outside):
        self.repo, self.outside = repo, outside
        self.settings = {"agent": [sys.executable, str(outside / "agent.py")], "checks": [PASSES]}
        self.agent(WORK)
        repo.write({"openspec/changes/renew/proposal.md": ticket()})
        self.configure()

    def agent(self, *lines):
        (self.outside / "agent.py").write_text("\n".join([PRELUDE, *lines]))

    def configure(self, **settings):
        self.settings |= settings
        config = {"context": "A lending library.", "rules": {"apply": ["Keep functions short."]}}
        text = json.dumps(config | {"sdd": {"delivery": self.settings}})
        self.repo.commit({"openspec/config.yaml": text})

    def ticket(self, name, front="", more=""):
        text = ticket(f"status: ready\n{front}".strip()) + more
        self.repo.commit({f"openspec/changes/{name}/proposal.md": text})

    def share(self):
        self.configure(remote="origin")
        self.remote = self.repo.at(self.outside / "remote.git")
        self.remote.git("init", "-q", "--bare", "-b", "main")
        self.repo.git("remote", "add", "origin", "../remote.git")
        self.repo.git("push", "-q", "-u", "origin", "main")

    def clone(self, name, *options):
        address = self.remote.root.as_uri()
        subprocess.run(["git", "clone", "-q", *options, address, self.outside / name], check=True)
        return self.repo.at(self.outside / name)

    @property
    def runs(self):
        file = self.outside / "runs"
        return file.read_text().split() if file.exists() else []

    @property
    def brief(self):
        return (self.outside / "brief").read_bytes().decode()


@pytest.fixture(name="shop")
def shop_fixture(repo, tmp_path):
    return Shop(repo, tmp_path)


def python(code):
    """A check that runs one line of Python."""
    return f'{PYTHON} -c "{code}"'


def row(repo, name="renew"):
    return next(row for row in repo.sdd("list", "--json").json["changes"] if row["name"] == name)


def files(repo, revision="main"):
    return repo.git("ls-tree", "-r", "--name-only", revision).split("\n")


def worktree(repo, branch="sdd/renew"):
    return repo.at(
        Path(repo.git("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}"))
    )
