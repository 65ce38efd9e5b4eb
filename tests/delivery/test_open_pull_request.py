"""What a delivery's pull request says, and what becomes of it when the delivery is resumed."""

import pytest
from delivering import FOLDER, row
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
    assert "earlier delivery's" not in repo.sdd("deliver", "renew", "--resume").err
    assert base in pull["body"] and pull["body"].endswith("Tried on staging.\n")
    assert row(repo)["reason"].count(pull["url"]) == 1


def test_a_body_that_is_not_replaced_gets_a_warning(repo, github, pull):
    move_base(repo, {"notes.txt": "Later.\n"})
    del github.operations["PullRequestUpdate"]
    assert "gh couldn't edit it" in repo.sdd("deliver", "renew", "--resume").err
    pull["body"] = f"Read this first.\n\n{pull['body']}"
    assert "someone's edits" in repo.sdd("deliver", "renew", "--resume").err
