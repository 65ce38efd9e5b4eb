"""A delivery closes its ticket's issue when no work on it is left, and never another."""

import re

from conftest import ticket
from delivering import FOLDER, WORK, worktree
from fake_github import HOST, github_fixture  # noqa: F401

REPOSITORY = f"http://{HOST}/acme/library"
ADDRESS = f"{REPOSITORY}/issues/12"
# GitHub's keywords, and the ways in which it takes an issue's name.
KEYWORD = re.compile(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(\S*#\d+|http\S+)")


def closed(repo, revision="main"):
    return KEYWORD.findall(repo.git("log", "--format=%B", revision))


def deliver(repo, *arguments):
    return repo.sdd("deliver", *arguments, "--json").json["executive_summary"]


def test_a_merge_closes_the_tickets_issue_and_none_that_a_model_names(shop, repo):
    repo.git("remote", "add", "origin", f"{REPOSITORY}.git")
    repo.commit({f"{FOLDER}/proposal.md": ticket(f"status: ready\nissue: {ADDRESS}", "Fix #7")})
    commit = "git('add', '-A'); git('commit', '--author=Bot <bot@example.invalid>', '-m', {!r})"
    later = "write('src/b.py', '')"
    shop.agent(
        WORK, commit.format("Renew\n\nFixes #8"), later, commit.format("More"), "write('c', '')"
    )
    assert "It closes acme/library#12" in deliver(repo)
    assert closed(repo) == ["acme/library#12"]
    assert "\n\nCloses acme/library#12\n\nDelivered-by" in repo.git("log", "-1", "--format=%B")
    assert repo.git("log", "--author=Bot", "--format=%B").split() == [
        *("More", "Renew", "Fixes", "issue", "#8")
    ]


def test_of_split_tickets_the_last_one_closes_the_issue(shop, repo):
    repo.git("remote", "add", "origin", "https://elsewhere.example/acme/library.git")
    shop.ticket("renew", "issue: #12")
    shop.ticket("second", f"issue: {ADDRESS}")
    shop.ticket("unrelated", "issue: 13")
    unshared = "openspec/changes/third/proposal.md"
    repo.write({unshared: ticket("status: draft\nissue: acme/library#12")})
    assert "Issue #12 stays open: it still waits for second, third." in deliver(repo, "renew")
    assert closed(repo) == []
    repo.sdd("drop", "third", "Not needed.")
    deliver(repo, "second")
    assert closed(repo) == [ADDRESS]  # On the remote's host, the short name is another issue's.


def test_open_tasks_and_another_trackers_key_close_nothing_and_say_so(shop, repo):
    repo.write({f"{FOLDER}/tasks.md": "- [ ] 1.1 Renew\n"})
    shop.ticket("renew", "issue: [12, PROJ-3]")
    summary = deliver(repo, "renew", "--allow-incomplete")
    assert "is merged" in summary and "Issue #12 stays open: some tasks aren't done." in summary
    assert "`PROJ-3`, names no GitHub issue" in summary and closed(repo) == []


def test_a_branch_closes_it_only_once_approved_and_a_stray_keyword_needs_a_person(shop, repo):
    shop.configure(finish="branch")
    shop.ticket("renew", "issue: 12\nreversible: false")
    assert repo.sdd("deliver", "--json").json["outcome"] == "awaiting_approval"
    assert closed(repo, "sdd/renew") == []
    repo.sdd("approve", "renew", "--as", "checker")
    assert closed(repo, "sdd/renew") == ["#12"] and closed(repo) == []

    worktree(repo).commit({"src/more.py": ""}, "Fixes #12 and closes #99")
    summary = deliver(repo, "renew", "--resume")
    assert "Its commit messages would close `#99`, which its ticket doesn't." in summary


def test_a_pull_requests_body_closes_it_whatever_the_template_and_the_ticket_say(
    shop, repo, github
):
    repo.write({"openspec/templates/documents/verify-report.md": "{{ work.ticket.criteria[-1] }}"})
    text = ticket(f"status: ready\nissue: {ADDRESS}", "Resolve #7") + "- [ ] It fixes acme/web#8\n"
    repo.write({f"{FOLDER}/proposal.md": text})
    shop.configure(finish="pr")
    shop.share()
    repo.git("remote", "set-url", "origin", f"{REPOSITORY}.git")
    repo.git("config", f"url.{shop.remote.root.as_uri()}.insteadOf", f"{REPOSITORY}.git")
    deliver(repo)
    [pull] = github.pull_requests
    assert pull["title"] == "Resolve issue #7"
    assert pull["body"].startswith("Closes acme/library#12\n\n## Problem")
    assert "\nIt fixes issue acme/web#8" in pull["body"]
    assert closed(shop.remote, "sdd/renew") == ["acme/library#12"]


def test_an_agent_that_amends_the_base_and_fails_pushes_no_keyword(shop, repo):
    shop.share()
    shop.agent(WORK, "git('add', '-A'); git('commit', '--amend', '-m', 'Fix #8')", "sys.exit(1)")
    assert repo.sdd("deliver").code == 3
    assert "Fix issue #8" in shop.remote.git("log", "--format=%s", "sdd/renew")
    assert closed(shop.remote, "sdd/renew") == []
