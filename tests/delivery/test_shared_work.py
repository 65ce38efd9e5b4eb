"""Two people, each in a clone of one remote: what one sees of the other's work."""

import pytest
from conftest import ticket
from delivering import FOLDER, WORK, files, python, row
from fake_github import HOST, github_fixture  # noqa: F401
from pull_requests import LOANS_SPEC, SPEC, borrow
from terminals import shown, terminal

import sdd
from sdd.cli.report_view import condensed

DELTA = "openspec/changes/{}/specs/loans/spec.md"
FAILING = python("import os; assert not os.path.exists('bad'), 'seven' + 'teen'")


def delta(name, days):
    return {DELTA.format(name): f"## MODIFIED Requirements\n\n{borrow(days)}"}


def error(repo, *args):
    return repo.sdd(*args, "--json").json["error"]


def text_of(screen):
    return " ".join(" ".join(screen.rows).split())


@pytest.fixture
def other(shop, repo):
    """The clone of someone who hasn't heard that `renew` awaits their approval."""
    shop.ticket("renew", "reversible: false")
    shop.share()
    clone = shop.clone("other", "--single-branch")
    handed_off = repo.sdd("deliver", "--as", "Builder")
    assert "`sdd approve renew --dry-run` shows the diff" in handed_off.err
    return clone


def test_the_board_fetches_claims_only_when_asked_and_says_so(shop, repo, other):
    remote_refs = shop.remote.git("for-each-ref")
    assert row(other)["state"] == "ready" and "--fetch" not in other.sdd("list").err
    assert "`sdd list --fetch`" in text_of(shown(other, "list"))

    [fetched] = sdd.list_changes(directory=other.root, fetch=True).changes
    assert (fetched.assigned_to, fetched.next) == ("Builder", "sdd approve renew")
    assert "`sdd approve renew --dry-run`" in fetched.reason
    assert shop.remote.git("for-each-ref") == remote_refs

    repo.sdd("release", "renew")
    shop.ticket("later")
    repo.git("push", "-q")
    assert "origin/main has newer ones" in text_of(shown(other, "list", "--fetch"))
    assert row(other)["state"] == "ready"


def test_claims_that_are_not_shared_cannot_be_fetched(shop, repo):
    assert error(repo, "list", "--fetch")["code"] == "no-remote"
    assert "--fetch" not in text_of(shown(repo, "list"))


def test_an_approver_is_shown_the_work_and_asked_at_a_terminal(shop, other):
    preview = other.sdd("approve", "renew", "--dry-run")
    assert "+DAYS = 14" in preview.out and "irreversible" in preview.err

    for answer, is_merged in (("", False), ("y", True)):
        with terminal(other, "approve", "renew", CI="") as screen:
            asked = text_of(screen.read(until="[y/N]"))
            assert "The ticket is irreversible." in asked and "src/renew.py | 1 +" in asked
            screen.type(answer)
            assert screen.read().process.returncode == (0 if is_merged else 1)
        assert ("src/renew.py" in files(shop.remote)) == is_merged
    assert "no task list" not in text_of(screen)


def test_yes_skips_the_question(other):
    assert "is merged" in text_of(shown(other, "approve", "renew", "--yes", CI=""))


@pytest.fixture
def rivals(shop, repo):
    """Two ready changes that edit one requirement."""
    repo.commit({SPEC: LOANS_SPEC})
    repo.write(delta("renew", 21) | delta("short", 7))
    repo.commit({"openspec/changes/short/proposal.md": ticket()})
    shop.configure(finish="branch")
    shop.share()


def test_the_second_of_two_edits_to_a_requirement_has_a_way_to_its_merge(shop, repo, rivals):
    other = shop.clone("other")
    assert 'short also changes "Borrow" in loans' in other.sdd("deliver", "renew").err
    repo.sdd("deliver", "short")
    assert row(repo, "short")["next"] == "sdd show short"
    other.git("merge", "-q", "origin/sdd/renew")
    other.git("push", "-q")
    assert error(repo, "accept", "short", "Borrow")["code"] == "nothing-to-accept"
    repo.git("pull", "-q")
    assert row(repo, "short")["next"] == "sdd deliver short --resume"
    other.sdd("list", "--fetch")
    assert "conflicts with origin/main, so " in row(other, "short")["reason"]

    refusal = error(repo, "deliver", "short", "--resume")
    [finding] = repo.sdd("check", "short", "--json").json["findings"]
    assert refusal["code"] == "clash" and refusal["message"].endswith(finding["message"])
    assert refusal["fix"].startswith(finding["fix"]) and "sdd archive" not in refusal["fix"]
    assert "Edit the delta" in finding["fix"] and "`sdd accept short Borrow`" in finding["fix"]
    by_hand = error(repo, "archive", "short", "--accept", "Borrow")
    assert by_hand["code"] == "change-claimed" and "--allow-incomplete" not in by_hand["fix"]

    assert "-The desk SHALL lend a book for 21" in repo.sdd("accept", "short", "Borrow").out
    assert error(repo, "deliver", "short", "--resume")["code"] == "ticket-uncommitted"
    repo.commit(delta("short", "7 or 21"))
    unpushed = repo.sdd("deliver", "short", "--resume")
    assert "push origin main" in unpushed.err and "checking with" not in unpushed.err
    repo.git("push", "-q")
    assert repo.sdd("deliver", "short", "--resume").code == 0
    assert "7 or 21 days" in shop.remote.git("show", f"sdd/short:{SPEC}")
    assert row(repo, "short")["next"] == "sdd show short"


def test_a_pull_request_tells_of_an_overlap(shop, repo, rivals, github):
    shop.configure(finish="pr")
    repo.git("push", "-q")
    address = f"http://{HOST}/acme/library.git"
    repo.git("remote", "set-url", "origin", address)
    repo.git("config", f"url.{shop.remote.root.as_uri()}.insteadOf", address)
    repo.sdd("deliver", "renew")
    assert github.pull_requests[0]["body"].startswith("> **Overlap.** The open change short")


def test_a_clash_caused_in_another_change_is_told_and_fails_nothing(shop, repo, rivals):
    repo.sdd("deliver", "renew")
    repo.git("switch", "-q", "--detach", "origin/sdd/renew")
    page = repo.sdd("check", "--strict", "--format", "markdown", "--base", "origin/main")
    assert page.code == 0 and "`short`: This pull request clashes with" in page.out
    assert "Once this is merged, short will need an edit" in page.out
    repo.commit(delta("short", 8))
    assert repo.sdd("check", "--base", "origin/main").code == 1


def test_whoever_takes_failed_work_over_is_told_and_so_is_their_agent(shop, repo):
    shop.configure(checks=[FAILING])
    shop.share()
    shop.agent(WORK, "write('bad', '')", "print('All **built**.')")
    failed = text_of(shown(repo, "deliver"))
    assert "Failed." in failed and "AssertionError: seventeen" in failed
    assert "All **built**." in failed and "**Failed" not in failed and "```" not in failed

    other = shop.clone("other")
    other.sdd("release", "renew", "--force")
    shop.agent("os.remove('bad')")
    done = other.sdd("deliver", "renew")
    assert done.code == 0 and "going on from earlier work on sdd/renew: 2 commits" in done.err
    assert "failed its last verification" in shop.brief and "seventeen" in shop.brief
    assert "no task list" in done.out and f"{FOLDER}/proposal.md" not in files(shop.remote)


def test_condensing_a_report_leaves_the_agents_words_and_what_is_open():
    account = (
        "The agent's last words:\n ```\n## Tasks\n- Done: all\n ```\n\n"
        "The agent was not allowed to do this:\n- `rm x`"
    )
    brief = condensed(f"## Tasks\n\n- Done: one\n- **Open**: two\n\n{account}")
    assert brief.strip() == f"## Tasks\n\n- **Open**: two\n\n{account}"
    banner = "=" * 35
    assert "\n === FAILURES ===\n" in condensed(f" ```text\n {banner} FAILURES {banner}\n ```")
