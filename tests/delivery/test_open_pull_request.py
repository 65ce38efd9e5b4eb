"""What a delivery's pull request says, and what becomes of it when the delivery is resumed."""

import pytest
from delivering import FOLDER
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
