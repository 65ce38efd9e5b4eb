"""Whatever the agent does with git, its branch moves forward and nothing half done is merged."""

import pytest
from delivering import FOLDER, WORK, files
from worktrees import follow, opened, refusal, try_git

from sdd.delivery.repository.leftovers import leftovers
from sdd.delivery.repository.worktree import scratch_worktree


def changed(repo):
    return repo.git("diff", "--name-only", "main", "sdd/renew").split()


def test_pushes_stay_fast_forwards_after_an_amend(shop, repo):
    shop.configure(finish="branch")
    shop.share()
    shop.agent(WORK, "sys.exit(1)")
    assert repo.sdd("deliver").code == 3
    pushed = shop.remote.git("rev-parse", "sdd/renew")
    shop.agent("write('src/renew.py', 'DAYS = 21')", "git('commit', '-a', '--amend', '-m', 'All')")
    assert repo.sdd("deliver", "--resume").code == 0
    shop.remote.git("merge-base", "--is-ancestor", pushed, "sdd/renew")
    assert shop.remote.git("show", "sdd/renew:src/renew.py") == "DAYS = 21"


@pytest.mark.parametrize(
    ("rewrite", "kept"),
    [
        ("reset --hard HEAD~", []),
        ("reset --hard HEAD~3", []),
        ("reset --soft HEAD~3", ["earlier"]),
        ("reset HEAD~3", ["earlier"]),
        ("rebase --onto HEAD~3 HEAD~2", ["earlier"]),
    ],
)
def test_winding_back_keeps_the_history_and_undoes_nothing_of_the_base(shop, repo, rewrite, kept):
    repo.commit({"colleague": "", f"{FOLDER}/exploration.md": "Findings"})
    tree, place = opened(repo)
    place.commit({"earlier": ""})
    before = tree.head
    with tree.without_explorations(), tree.following_head():
        place.git(*rewrite.split())
        place.write({"later": ""})
    tree.save("Work")
    assert tree.clone.contains(tree.head, before) and changed(repo) == [*kept, "later"]
    assert place.read(f"{FOLDER}/exploration.md") and not place.git("status", "-s")


def test_amending_a_commit_of_the_base_is_just_more_work(shop, repo):
    repo.commit({f"{FOLDER}/tasks.md": "- [ ] 1.1 Renew\n"})
    tree, place = opened(repo)
    with tree.following_head():
        place.write({f"{FOLDER}/tasks.md": "- [x] 1.1 Renew\n"})
        place.git("commit", "-qa", "--amend", "--no-edit")
    tree.save("Work")
    assert tree.clone.contains(tree.head, "main") and changed(repo) == [f"{FOLDER}/tasks.md"]


def test_work_on_a_wound_back_file_conflicts_with_what_the_base_did_to_it(shop, repo):
    repo.commit({"README.md": "A colleague's"})
    tree, place = opened(repo)
    with tree.following_head():
        place.git("reset", "-q", "--hard", "HEAD~")
        place.commit({"README.md": "The agent's"}, "Mine")
    assert refusal(tree).code == "conflict" and tree.clone.contains(tree.head, "main")
    place.write({"README.md": "Both"})
    tree.save("Work")
    assert changed(repo) == ["README.md"] and "Mine" in place.git("log", "--format=%s")


def test_a_rewrite_is_mended_even_if_sdd_was_killed_meanwhile(shop, repo):
    tree, place = opened(repo)
    never_ended = tree.following_head()
    never_ended.__enter__()
    place.git("reset", "-q", "--hard", "HEAD~")
    again, _ = opened(repo)
    assert again.clone.contains(again.head, "main") and changed(repo) == []


@pytest.fixture
def at_odds(shop, repo):
    """A worktree whose work conflicts with the two commits of the branch `other`."""
    repo.git("switch", "-qc", "other")
    repo.commit({"README.md": "Other\n"})
    repo.commit({"more": ""})
    repo.git("switch", "-q", "main")
    tree, place = opened(repo)
    place.commit({"README.md": "Work\n"})
    return tree, place


@pytest.mark.parametrize(
    "command",
    ["rebase other", "rebase -f --exec false main", "cherry-pick main..other", "bisect start"],
)
def test_what_is_half_done_is_not_committed(repo, at_odds, command):
    tree, place = at_odds
    before = tree.head
    with tree.following_head():
        try_git(place, *command.split())
        place.git("add", "-A")
    error = refusal(tree)
    assert error.code == "half-done" and tree.clone.tip("sdd/renew") == before
    follow(error.fix)
    tree.save("Work")
    assert tree.head == before


@pytest.mark.parametrize("command", ["merge other", "cherry-pick other~"])
def test_markers_that_the_agent_stages_are_a_fault(repo, at_odds, command):
    tree, place = at_odds
    try_git(place, *command.split())
    assert refusal(tree).code == "conflict"
    place.git("add", "-A")
    tree.save("Work")
    with scratch_worktree(tree.base, "renew") as scratch:
        scratch.integrate(tree.head)
        faults = leftovers(tree.base, scratch.change().project)
    assert faults == ["Conflict markers remain in README.md."]


def test_a_forgotten_stash_stops_it_and_the_users_own_does_not(shop, repo):
    tree, place = opened(repo)
    with tree.following_head():
        place.write({"src/renew.py": "DAYS = 14"})
        place.git("stash", "-u")
        repo.write({"README.md": "Mine"})
        repo.git("stash")
    follow(refusal(tree).fix)
    tree.save("Work")
    assert changed(repo) == ["src/renew.py"] and len(repo.git("stash", "list").splitlines()) == 1


def test_a_stash_that_was_applied_and_a_renamed_branch_are_fine(shop, repo):
    tree, place = opened(repo)
    with tree.following_head():
        place.git("branch", "-m", "mine")
        place.write({"src/renew.py": "DAYS = 14", "README.md": "Edited"})
        place.git("stash", "-u")
        place.git("stash", "apply")
    tree.save("Work")
    assert "src/renew.py" in files(repo, "sdd/renew")
