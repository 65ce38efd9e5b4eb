"""A fast-forward that is cut short is undone and made again, and costs the user no edit."""

import os
import signal
import subprocess
import sys

import pytest
from delivering import WORK, files
from worktrees import fresh_base, opened

pytestmark = pytest.mark.skipif(os.name != "posix", reason="kills a process group from a filter")

IMPORTS = "import sys; from sdd.delivery.repository.worktree import AgentWorktree, Base"
ADVANCE = f"{IMPORTS}; Base('.').clone.advance('main', sys.argv[1])"
COMING = {"README.md": "New", "a/b/new.py": "New", "src/fines.py": "New", "src/z.dat": "New"}


def arm(repo, where=None):
    """Once, git and all in its process group die as they come to write a `.dat` file there."""
    fuse = repo.root.parent / "fuse"
    fuse.touch()
    is_there = f'[ "$(pwd -P)" = "{(where or repo).root.resolve()}" ]'
    repo.git("config", "filter.fatal.smudge", f'{is_there} && rm "{fuse}" && kill -9 0; cat')


def die(repo, code, *args):
    done = subprocess.run([sys.executable, "-c", code, *args], cwd=repo.root, process_group=0)
    assert done.returncode == -signal.SIGKILL


@pytest.fixture
def coming(repo):
    """A commit that main can be fast-forwarded to."""
    repo.commit({".gitattributes": "*.dat filter=fatal\n", "src/z.dat": "Old", "zoo": "Old"})
    repo.git("switch", "-q", "--detach")
    repo.git("rm", "-q", "src/loans.py")
    repo.commit(COMING | {"zoo": "New"})
    commit = repo.git("rev-parse", "HEAD")
    repo.git("switch", "-q", "main")
    return commit


@pytest.mark.parametrize("shared", [False, True])
def test_resuming_ends_with_the_work_merged_and_the_checkout_clean(shop, repo, shared):
    repo.commit({".gitattributes": "*.dat filter=fatal\n"})
    shop.agent(WORK, "write('src/z.dat', 'Data')")
    if shared:
        shop.share()
    repo.write({"README.md": "Mine"})
    arm(repo)
    assert repo.spawn("deliver", process_group=0).wait() == -signal.SIGKILL
    locked = repo.sdd("deliver", "renew", "--resume", "--json").json
    assert f"delete {repo.root / '.git/index.lock'}" in str(locked)
    (repo.root / ".git/index.lock").unlink()
    assert repo.sdd("deliver", "renew", "--resume").code == 0 and shop.runs == ["renew"]
    assert "src/z.dat" in files(repo) and repo.git("status", "-s") == "M README.md"


def test_edits_made_after_the_kill_stay(repo, coming):
    arm(repo)
    die(repo, ADVANCE, coming)
    (repo.root / ".git/index.lock").unlink()
    repo.write({"README.md": "Ne", "zoo": "Mine", "a/mine": "", "src/fines.py": ""})
    failure = fresh_base(repo).clone.advance("main", coming)
    assert "README.md" in failure and "zoo" in failure
    assert repo.git("status", "-s", "-uall") == "M README.md\n M zoo\n?? a/mine"
    assert (repo.read("README.md"), repo.read("zoo")) == ("Ne", "Mine")


def test_an_edit_from_before_stays_even_if_it_is_what_was_coming(repo, coming):
    repo.write({"README.md": "New"})
    repo.git("add", "README.md")
    arm(repo)
    die(repo, ADVANCE, coming)
    (repo.root / ".git/index.lock").unlink()
    assert "no longer" in fresh_base(repo).clone.advance("main", coming, expected=coming)
    assert repo.git("status", "-s") == "M  README.md"


@pytest.mark.parametrize("sparse", [False, True])
def test_a_stop_between_the_index_and_the_branch_is_undone(repo, coming, sparse):
    if sparse:
        repo.git("sparse-checkout", "init", "--cone")
    before = repo.git("ls-files", "-v", "-s")
    (repo.root / ".git/refs/heads/main.lock").touch()
    assert "main.lock" in fresh_base(repo).clone.advance("main", coming)
    assert not repo.git("status", "-s") and repo.git("ls-files", "-v", "-s") == before
    assert not (repo.root / "a").exists()


def test_half_a_merge_in_the_agents_worktree_is_not_taken_for_work(shop, repo):
    repo.commit({".gitattributes": "*.dat filter=fatal\n", "src/z.dat": "Old"})
    tree, place = opened(repo)
    place.commit({"src/renew.py": ""})
    work = tree.head
    repo.commit(COMING)
    arm(repo, where=place)
    die(repo, f"{IMPORTS}; AgentWorktree(Base('.'), 'renew').bring_in_base()")
    (tree.checkout.git_folder / "index.lock").unlink()
    tree.open()
    tree.save("Work")
    assert tree.head == work


@pytest.mark.parametrize("checked_out", [True, False])
def test_a_rewound_branch_does_not_get_its_commit_back(repo, coming, checked_out):
    expected = repo.git("rev-parse", "main")
    repo.git("reset", "-q", "--hard", "HEAD~")
    if not checked_out:
        repo.git("switch", "-q", "--detach")
    clone, rewound = fresh_base(repo).clone, repo.git("rev-parse", "main")
    assert "no longer" in clone.advance("main", coming, expected) and clone.tip("main") == rewound
    assert clone.advance("main", coming, rewound) == "" and clone.tip("main") == coming
