"""What the delivery tests share: a scripted coding agent, a backlog, and clones of one remote."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ticket

PYTHON = f'"{sys.executable}"'
NO_SITE = "-S"  # Python starts sooner if it doesn't look for installed packages.
FOLDER = "openspec/changes/renew"
SPEC = (
    "## ADDED Requirements\n\n### Requirement: {0}\nThe system SHALL allow {0}.\n\n"
    "#### Scenario: Asked\n- **WHEN** asked\n- **THEN** it is done\n"
)
PASSES = "git --version"
WORK = "write(f'src/{name}.py', 'DAYS = 14\\n')"
TICK = "edit(f'openspec/changes/{name}/tasks.md', '[ ]', '[x]')"
# The start of the agent's script: it logs the run, and defines what a test's own lines may use.
PRELUDE = """
import os, pathlib, subprocess, sys, time
name, brief = os.environ["SDD_CHANGE"], sys.stdin.buffer.read().decode()
sys.stdout.reconfigure(encoding="utf-8")
outside = pathlib.Path(__file__).parent
with (outside / "runs").open("a") as runs:
    print(name, file=runs)
(outside / "brief").write_bytes(brief.encode())

def write(path, text):
    pathlib.Path(path).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(path).write_bytes(text.encode())

def edit(path, old, new):
    write(path, pathlib.Path(path).read_text("utf-8").replace(old, new))

def git(*args, cwd="."):
    return subprocess.check_output(["git", *args], cwd=cwd, encoding="utf-8")
"""


class Shop:
    """A repository with a ready ticket, `renew`, and a script for an agent.

    `outside` is the folder that holds the script, what it logs, the remote and the clones.
    """

    def __init__(self, repo, outside):
        self.repo = repo
        self.outside = outside
        agent = [sys.executable, NO_SITE, str(outside / "agent.py")]
        self.settings = {"agent": agent, "checks": [PASSES]}
        self.agent(WORK)
        repo.write({f"{FOLDER}/proposal.md": ticket()})
        self.configure()

    def agent(self, *lines):
        """From now on, the agent runs these lines of Python."""
        (self.outside / "agent.py").write_text("\n".join([PRELUDE, *lines]), "utf-8")

    def configure(self, **settings):
        """Commit these settings under `sdd.delivery`, on top of the earlier ones."""
        self.settings |= settings
        config = {
            "context": "A lending library.",
            "rules": {"apply": ["Keep functions short."]},
            "sdd": {"delivery": self.settings},
        }
        self.repo.commit({"openspec/config.yaml": json.dumps(config)})

    def ticket(self, name, front="", more=""):
        """Commit a ready ticket, with extra front matter and extra text at its end."""
        text = ticket(f"status: ready\n{front}".strip()) + more
        self.repo.commit({f"openspec/changes/{name}/proposal.md": text})

    def share(self):
        """Push to a new bare repository, `remote`, through which delivery works from now on."""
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
        """The name of the change, for each time that the agent has run."""
        log = self.outside / "runs"
        if not log.exists():
            return []
        return log.read_text().split()

    @property
    def brief(self):
        """What the agent was told on its last run."""
        return (self.outside / "brief").read_bytes().decode()


@pytest.fixture(name="shop")
def shop_fixture(repo, tmp_path):
    return Shop(repo, tmp_path)


def python(code):
    """A check that runs one line of Python."""
    return f'{PYTHON} {NO_SITE} -c "{code}"'


def row(repo, name="renew"):
    """A change's row on the board."""
    rows = repo.sdd("list", "--json").json["changes"]
    return next(row for row in rows if row["name"] == name)


def files(repo, revision="main"):
    """The paths in a commit."""
    return repo.git("ls-tree", "-r", "--name-only", revision).split("\n")


def worktree(repo, branch="sdd/renew"):
    """The folder in which a branch is checked out."""
    path = repo.git("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}")
    return repo.at(Path(path))


def meanwhile(repo, path, text):
    """A line for the agent that commits to the base while it works."""
    root = str(repo.root)
    statements = [
        f"write({str(repo.root / path)!r}, {text!r})",
        f"git('add', {path!r}, cwd={root!r})",
        f"git('commit', '-m', 'Meanwhile', cwd={root!r})",
    ]
    return "; ".join(statements)
