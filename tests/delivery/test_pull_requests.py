"""`finish: pr`: the right repository, links that work, and a `gh` that is tried beforehand."""

import os

import pytest
from delivering import row
from fake_github import HOST, github_fixture  # noqa: F401

from sdd.delivery.forge import remote_repository, with_absolute_links
from sdd.delivery.repository.clone import Clone
from sdd.project.project import Project

ADDRESS = f"http://{HOST}/acme/library"
REPORT = "See [5](/src/loans.py#L5) and [1-3](/README.md#L1-L3). password=Pw7Zq41x\n"


@pytest.fixture
def hosted(shop, repo, github):
    """The remote has an address on the fake GitHub, and git is led from there to the bare one."""
    repo.write({"openspec/templates/documents/verify-report.md": REPORT})
    shop.configure(finish="pr")
    shop.share()
    repo.git("remote", "set-url", "origin", f"{ADDRESS}.git")
    repo.git("config", f"url.{shop.remote.root.as_uri()}.insteadOf", f"{ADDRESS}.git")
    return github


def test_the_pull_request_opens_on_the_configured_remote_with_working_links(shop, repo, hosted):
    hosted.repositories.add("upstream/library")
    repo.git("remote", "add", "upstream", f"http://{HOST}/upstream/library.git")
    done = repo.sdd("deliver")
    assert done.code == 0 and f"{ADDRESS}/pull/1" in done.err
    [pull] = hosted.pull_requests
    assert (pull["repositoryId"], pull["baseRefName"]) == ("acme/library", "main")
    files = f"{ADDRESS}/blob/{shop.remote.git('rev-parse', 'sdd/renew')}"
    links = f"[5]({files}/src/loans.py#L5) and [1-3]({files}/README.md?plain=1#L1-L3)"
    assert f"\nSee {links}. password=[redacted]\n" in pull["body"]


def test_a_gh_that_could_open_nothing_is_found_before_the_agent_runs(
    shop, repo, hosted, monkeypatch
):
    def refusal():
        error = repo.sdd("deliver", "--json").json["error"]
        assert error["code"] == "gh-failed"
        return f"{error['message']} {error['fix']}"

    hosted.repositories.clear()
    assert f"can't reach {HOST}/acme/library" in refusal()
    monkeypatch.setenv("GH_TOKEN", "revoked")
    assert f"gh auth login --hostname {HOST}" in refusal()
    monkeypatch.delenv("GH_TOKEN")
    assert "not logged in" in refusal()
    assert shop.runs == [] and row(repo)["state"] == "ready"


def test_a_busy_server_stops_nothing_early_and_its_words_stay_out_of_the_claim(shop, repo, hosted):
    hosted.status = 502
    failed = repo.sdd("deliver")
    assert failed.code == 3 and "scripted failure" in failed.err and shop.runs == ["renew"]
    claim = shop.remote.git("log", "--format=%B", "refs/sdd/claims/renew")
    assert "opened no pull request" in claim and "scripted" not in claim

    hosted.status = 200
    opened = {"url": f"{ADDRESS}/pull/1", "baseRefName": "main", "headRefName": "sdd/renew"}
    hosted.pull_requests.append(opened)
    assert f"{ADDRESS}/pull/1" in repo.sdd("deliver", "--resume").err
    assert hosted.pull_requests == [opened]


@pytest.mark.skipif(os.name != "posix", reason="ssh is stood in for by a shell script")
def test_the_repository_is_read_from_any_kind_of_address(repo, tmp_path, monkeypatch):
    aliases = 'case "$2" in work|github.com-me) h=ssh.github.com;; *) h=$2;; esac'
    repo.at(tmp_path / "bin").write({"ssh": f'#!/bin/sh\n{aliases}\necho "hostname $h"\n'})
    (tmp_path / "bin/ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    repo.commit({"openspec/config.yaml": ""})
    repo.git("remote", "add", "origin", "unset")
    repo.git("config", "url.https://github.com/.insteadOf", "hub:")
    clone = Clone(Project.find(repo.root))
    clone.use_remote("origin")
    names = {
        "https://github.com/acme/lib.js.git": "github.com/acme/lib.js",
        "https://me:pw@www.GitHub.com/acme/lib/": "github.com/acme/lib",
        "https://git.corp.example:8443/acme/lib": "git.corp.example:8443/acme/lib",
        "ssh://git@git.corp.example:2222/acme/lib.git": "git.corp.example/acme/lib",
        "git@github.com:acme/lib.git": "github.com/acme/lib",
        "git@github.com-me:/acme/lib": "github.com/acme/lib",
        "work:acme/lib.git": "github.com/acme/lib",
        "hub:acme/lib": "github.com/acme/lib",
        **dict.fromkeys(("../acme/lib.git", "file:///acme/lib", "C:/acme/lib"), "None"),
    }
    for address, name in names.items():
        repo.git("remote", "set-url", "origin", address)
        assert str(remote_repository(clone)) == name


def test_a_link_in_a_code_block_is_left_and_a_path_stays_encoded():
    text = "[4](/my%20app/a.py#L4)\n\n```\n[4](/a.py#L4)\n```\n"
    linked = with_absolute_links(text, ADDRESS, "abc")
    assert linked == text.replace("(/my", f"({ADDRESS}/blob/abc/my")
