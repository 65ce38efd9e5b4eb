"""Rewording an agent's commits that would close an issue, before any of them is pushed."""

from dataclasses import replace

from sdd.delivery.repository.checkout import Checkout
from sdd.documents.issue_references import closed_by, without_closing

_FIELDS = "%x00".join(["%T", "%P", "%an", "%ae", "%aI", "%B"])


def reword_closing_commits(checkout: Checkout, older: list[str]) -> None:
    """Those that HEAD has over the `older` commits and the remotes. No file changes."""
    new_commits = ("--ignore-missing", "HEAD", "--not", "--remotes", *older, "--")
    if not closed_by(checkout.git("log", "--no-show-signature", "-z", "--format=%B", *new_commits)):
        return
    head = checkout.git("rev-parse", "HEAD")
    copies: dict[str, str] = {}
    for commit in checkout.git("rev-list", "--topo-order", "--reverse", *new_commits).split():
        copies[commit] = _reworded(checkout, commit, copies)
    checkout.git("update-ref", "-m", "sdd: close no issue", "HEAD", copies[head], head)


def _reworded(checkout: Checkout, commit: str, copies: dict[str, str]) -> str:
    """A copy on the copies of its parents; or the commit itself, if nothing would differ."""
    shown = checkout.git("log", "-1", "--no-show-signature", f"--format={_FIELDS}", commit, "--")
    tree, listed, name, email, date, message = shown.split("\0")
    parents = [copies.get(parent, parent) for parent in listed.split()]
    if parents == listed.split() and not closed_by(message):
        return commit

    command = ["commit-tree", tree]
    for parent in parents:
        command += ["-p", parent]
    if checkout.ask("config", "--bool", "commit.gpgSign") == "true":
        command.append("-S")
    author = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": date}
    as_author = replace(checkout, env={**checkout.env, **author})
    return as_author.git(*command, stdin=f"{without_closing(message)}\n")
