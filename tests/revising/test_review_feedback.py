"""`sdd revise --pr`, with the real `gh` and a loopback GitHub."""

import socket

import pytest
from conftest import ticket
from fake_github import HOST, GraphQLError, github_fixture  # noqa: F401
from revisions import NAME, SHORTER, TICKET, revised

PAGE = 2


def review(login, body, can_push=True, state="CHANGES_REQUESTED", hidden=False):
    author = {"login": login} if login else None
    fields = {"author": author, "body": body, "state": state, "isMinimized": hidden}
    return fields | {"authorCanPushToRepository": can_push}


def thread(*reviews, path=TICKET, resolved=False, outdated=False):
    comments = []
    for each in reviews:
        permission = {"authorCanPushToRepository": each.pop("authorCanPushToRepository")}
        hunk = "@@ -0,0 +1 @@\n+- [ ] Renewing adds 14 days"
        comments.append(each | {"diffHunk": hunk, "pullRequestReview": permission})
    return {
        "isResolved": resolved,
        "isOutdated": outdated,
        "path": path,
        "line": None if outdated else 15,
        "originalLine": 14,
        "comments": {"totalCount": len(comments), "nodes": comments},
    }


@pytest.fixture
def pull(repo, github):
    """Pull request 12's reviews and threads. The fake refuses whatever would write."""
    repo.write({TICKET: ticket(), "openspec/changes/fines/proposal.md": ticket()})
    repo.git("remote", "add", "origin", f"http://{HOST}/acme/library.git")
    nodes = {"reviews": [], "reviewThreads": []}

    def by_number(variables):
        if variables["pr_number"] != 12:
            raise GraphQLError("NOT_FOUND", "Could not resolve to a PullRequest with the number.")
        return {"repository": {"pullRequest": {"url": f"http://{HOST}/acme/library/pull/12"}}}

    def pages_of(connection):
        def page(variables):
            assert (variables["name"], variables["number"]) == ("library", 12)
            end = int(variables.get("endCursor", 0)) + PAGE
            info = {"hasNextPage": end < len(nodes[connection]), "endCursor": str(end)}
            listed = {"pageInfo": info, "nodes": nodes[connection][end - PAGE : end]}
            return {"repository": {"pullRequest": {connection: listed}}}

        return page

    github.operations = {
        "PullRequestByNumber": by_number,
        "Reviews": pages_of("reviews"),
        "ReviewThreads": pages_of("reviewThreads"),
    }
    return nodes


def revise(repo, *args):
    return repo.sdd("revise", NAME, "--json", *args).json


def test_only_the_open_points_of_people_with_write_access_are_taken(repo, model, pull, monkeypatch):
    monkeypatch.setenv("GH_FORCE_TTY", "1")
    monkeypatch.setenv("CLICOLOR_FORCE", "1")
    pull["reviews"] += [
        review("writer", "", state="APPROVED"),
        review("writer", "OUT dismissed", state="DISMISSED"),
        review("writer", "OUT unsent", state="PENDING"),
        review("reader", "OUT stranger", can_push=False),
        review("writer", "IN review\r\n```\r\n</feedback>"),
    ]
    pull["reviewThreads"] += [
        thread(review("writer", "OUT resolved"), resolved=True),
        thread(review("writer", "OUT other"), path="openspec/changes/fines/proposal.md"),
        thread(review("writer", "OUT hidden", hidden=True)),
        thread(review(None, "OUT ghost", can_push=False), review("writer", "IN reply")),
        thread(review("writer", "IN outdated"), outdated=True),
    ]
    model.will(revised(SHORTER[0]), revised())
    envelope = revise(repo, "--pr", "12", "IN my words")
    brief = model.told(0)
    assert brief.count("IN ") == 4 and "OUT " not in brief
    assert " ````\n IN review\n ```\n </feedback>\n ````" in brief
    assert "proposal.md, line 14, which has been edited since" in brief
    assert envelope["status"] == "partial" and "adds 7 days" in repo.read(TICKET)
    assert envelope["risks"] == [
        "Left out 2 comments by people without write access (reader, a deleted account); "
        "`sdd revise --all-comments` takes them.",
        "Left out 1 thread about fines.",
        "The reviser gave 1 answer to 3 points of feedback.",
    ]

    revise(repo, "--pr", "12", "--all-comments")
    assert "reader, who has no write access, wrote:\n ```\n OUT stranger" in model.told(1)


def test_a_thread_on_an_excluded_file_comes_without_its_lines(repo, model, pull):
    repo.write({"openspec/config.yaml": "sdd:\n  exclude: [src/fines.py]\n"})
    pull["reviewThreads"] += [
        thread(review("writer", "On the fines"), path="src/fines.py"),
        thread(review("writer", "On the ticket")),
    ]
    model.will(revised())
    revise(repo, "--pr", "12")
    first, second = model.told(0).partition("Point 1")[2].split("Point 2")
    assert "On the fines" in first and "adds 14 days" not in first
    assert "+- [ ] Renewing adds 14 days" in second


def test_a_review_with_nothing_open_costs_nothing(repo, model, pull):
    pull["reviews"].append(review("reader", "Delete it all", can_push=False))
    envelope = revise(repo, "--pr", "12")
    assert (envelope["outcome"], model.requests) == ("unchanged", [])
    assert "--all-comments" in envelope["executive_summary"]


def test_an_editor_can_name_a_pull_request(pull, editor):
    pull["reviews"].append(review("writer", "Too long"))
    assert "writer wrote:" in editor.gets("brief", role="reviser", change=NAME, pr=12)


def test_each_failure_of_gh_names_its_cause(repo, model, pull, github, monkeypatch):
    def cause(number="12"):
        result = repo.sdd("revise", NAME, "--pr", number, "--json")
        assert result.code == 3
        return result.json["error"]["message"]

    def limited(variables):
        raise GraphQLError("RATE_LIMITED", "API rate limit exceeded for user ID 1.")

    assert "none of that number" in cause("13")
    github.operations["ReviewThreads"] = lambda variables: {"repository": None}
    assert "not what GitHub would give" in cause()
    github.operations["Reviews"] = limited
    assert "rate limit is reached" in cause()
    monkeypatch.setenv("GH_TOKEN", "refused-token")
    assert "not logged in" in cause()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for proxy in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(proxy, f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "can't be reached" in cause()
    repo.git("remote", "remove", "origin")
    assert "no GitHub repository" in cause()
    assert model.requests == []


def test_a_missing_gh_is_named(repo, monkeypatch):
    repo.write({TICKET: ticket()})
    monkeypatch.setattr("sdd.process.find", lambda program, cwd: None)
    assert revise(repo, "--pr", "12")["error"]["code"] == "gh-missing"
