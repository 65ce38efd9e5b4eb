"""A delivery's worktrees without the delivery around them, for trying many git set-ups quickly."""

import re
import shlex
import subprocess

import pytest

from sdd.delivery.repository.base import Base
from sdd.delivery.repository.worktree import AgentWorktree
from sdd.errors import SddError


def fresh_base(repo):
    base = Base(repo.root)
    base.refresh()
    return base


def opened(repo):
    """The agent's worktree for `renew`, and its folder to work in."""
    tree = AgentWorktree(fresh_base(repo), "renew")
    tree.open()
    return tree, repo.at(tree.top)


def try_git(place, *args):
    """For a command that is meant to stop halfway."""
    subprocess.run(["git", *args], cwd=place.root, capture_output=True)


def refusal(tree):
    """Why the work can't be saved. Asking again gets the same answer."""
    codes = set()
    for _ in range(2):
        with pytest.raises(SddError) as raised:
            tree.save("Work")
        codes.add(raised.value.code)
    assert len(codes) == 1
    return raised.value


def follow(fix, choice=0):
    """Run one of the git commands that a fix offers."""
    commands = re.findall("`(git -C [^`]+)`", fix)[choice]
    for command in commands.split(" && "):
        subprocess.run(shlex.split(command), check=True, capture_output=True)
