"""What a delivery's pull request says, and what becomes of it when the delivery is resumed."""

import pytest
from delivering import FOLDER, row, worktree
from fake_github import HOST, github_fixture  # noqa: F401
from pull_requests import LOANS_SPEC, SPEC, borrow

ADDRESS = f"http://{HOST}/acme/library"


@pytest.fixture
def pull(shop, repo, github):
    delta = f"## MODIFIED Requirements\n\n{borrow(21)}"
    repo.write({SPEC: LOANS_SPEC, f"{FOLDER}/specs/loans/spec.md": delta})
    shop.configure(finish="pr")
    shop.share()
    repo.git("remote", "set-url", "origin", f"{ADDRESS}.git")
    repo.git("config", f"url.{shop.remote.root.as_uri()}.insteadOf", f"{ADDRESS}.git")
    repo.sdd("deliver")
    return github.pull_requests[0]


def test_the_body_leads_with_the_problem_the_changes_and_the_requirements(pull):
    lead, _, report = pull["body"].partition("# Verification")
    assert lead.startswith("## Problem\n\nMembers want to keep books longer.\n\n## What changes")
    assert "- The desk SHALL lend a book for 14 days.\n + The desk" in lead
    assert "**Passed.**" in report and "no task list" not in report


def move_base(repo, files):
    repo.commit(files)
    repo.git("push", "-q")
    return repo.git("rev-parse", "HEAD")[:12]


def test_a_failed_resume_leaves_the_pull_request_alone_and_keeps_its_link(shop, repo, pull):
    reviewed = shop.remote.git("rev-parse", "sdd/renew")
    base = move_base(repo, {"src/renew.py": "DAYS = 7\n"})
    shop.agent("pass")
    failed = repo.sdd("deliver", "renew", "--resume").err
    assert "Conflicts remain" in failed and f"({pull['url']}) is as it was" in failed
    assert shop.remote.git("rev-parse", "sdd/renew") == reviewed
    assert pull["url"] in row(repo)["reason"]

    pull["body"] = pull["body"].replace("\n", "\r\n") + "\r\nTried on staging."
    shop.agent("write('src/renew.py', 'DAYS = 21\\n')")
    assert "lacks their report" not in repo.sdd("deliver", "renew", "--resume").err
    assert base in pull["body"] and pull["body"].endswith("Tried on staging.\n")
    assert row(repo)["reason"].count(pull["url"]) == 1


def test_nothing_is_pushed_under_a_body_that_cannot_be_edited(shop, repo, github, pull):
    reviewed = shop.remote.git("rev-parse", "sdd/renew")
    move_base(repo, {"notes.txt": "Later.\n"})
    update = github.operations.pop("PullRequestUpdate")
    assert "gh couldn't edit it" in repo.sdd("deliver", "renew", "--resume").err
    assert shop.remote.git("rev-parse", "sdd/renew") == reviewed
    github.operations["PullRequestUpdate"] = update
    pull["body"] = f"Read this first.\n\n{pull['body']}"
    assert "someone's edits" in repo.sdd("deliver", "renew", "--resume").err


@pytest.fixture
def edited(shop, repo, pull):
    """The ticket has become irreversible, was approved, and its work is then edited by hand."""
    shop.ticket("renew", "reversible: false")
    repo.git("push", "-q")
    repo.sdd("deliver", "renew", "--resume")
    repo.sdd("approve", "renew", "--as", "reader")
    assert "reader approved this diff" in pull["body"]
    worktree(repo).commit({"src/renew.py": "DAYS = 99\n"})
    shop.agent("pass")


def test_the_body_stops_vouching_while_new_work_awaits_its_second_check(repo, pull, edited):
    pull["body"] += "\nTried on staging."
    assert repo.sdd("deliver", "renew", "--resume", "--json").json["outcome"] == "awaiting_approval"
    assert "awaits a second check" in pull["body"] and "Tried on staging." in pull["body"]
    assert "Passed" not in pull["body"] and "approved" not in pull["body"]
    repo.sdd("approve", "renew", "--as", "other")
    assert "other approved this diff" in pull["body"] and "awaits" not in pull["body"]


def test_an_edited_body_is_kept_under_one_warning_even_after_a_release(repo, pull, edited):
    written = pull["body"] = f"Read this first.\n\n{pull['body']}"
    repo.sdd("release", "renew")
    repo.sdd("deliver", "renew")
    assert "awaits a second check" in pull["body"].removesuffix(written)
    repo.sdd("approve", "renew", "--as", "other")
    warning = pull["body"].removesuffix(written)
    assert warning.count("earlier diff") == 1 and "awaits" not in warning
