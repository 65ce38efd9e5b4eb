"""Both worktrees hold every file, and all work is committed, whatever the user's checkout is."""

import os
import shutil
from pathlib import Path

import pytest
from delivering import FOLDER, SPEC, WORK, files, python
from worktrees import fresh_base, opened, try_git

from sdd.delivery.repository.worktree import scratch_worktree

MAIN_SPEC = "openspec/specs/loans/spec.md"


def test_a_sparse_checkout_gains_the_whole_archive_and_stays_sparse(shop, repo):
    main_spec = "# Loans\n\n## Purpose\nLending.\n\n" + SPEC.format("borrowing")
    repo.write({MAIN_SPEC: main_spec.replace("ADDED ", "")})
    repo.commit({f"{FOLDER}/specs/loans/spec.md": SPEC.format("renewal")})
    shop.configure(checks=[python("open('tests/test_loans.py'); open('docs/new.md')")])
    shop.agent(WORK, "open('tests/test_loans.py')", "write('docs/new.md', 'New')")
    repo.git("sparse-checkout", "init", "--cone")
    repo.git("sparse-checkout", "set", "src", "openspec/changes")
    assert repo.sdd("deliver").code == 0
    merged = repo.git("show", f"main:{MAIN_SPEC}")
    assert "allow borrowing" in merged and "allow renewal" in merged
    assert repo.read("src/renew.py") and not repo.git("status", "-s")
    assert not {"docs", "tests"} & set(os.listdir(repo.root))


def sparse_by_patterns(repo):
    repo.git("config", "core.sparseCheckout", "true")
    repo.write({".git/info/sparse-checkout": "/openspec/\n"})
    repo.git("read-tree", "-mu", "HEAD")


def sparse_index(repo):
    repo.git("sparse-checkout", "init", "--cone")
    repo.git("config", "--worktree", "index.sparse", "true")
    repo.git("sparse-checkout", "set", "openspec")


def named_work_tree(repo):
    repo.git("config", "core.worktree", str(repo.root))
    repo.git("config", "extensions.worktreeConfig", "true")


def no_stat(repo):
    repo.git("config", "core.ignoreStat", "true")


@pytest.mark.parametrize("set_up", [sparse_by_patterns, sparse_index, named_work_tree, no_stat])
def test_the_agent_sees_everything_and_the_users_checkout_is_as_it_was(shop, repo, set_up):
    set_up(repo)
    before = repo.git("ls-files", "-v"), repo.git("config", "--list"), os.listdir(repo.root)
    tree, place = opened(repo)
    assert Path(place.git("rev-parse", "--show-toplevel")) == tree.top
    place.write({"src/fines.py": place.read("src/loans.py"), "docs/new.md": "New"})
    tree.save("Work")
    assert repo.git("diff", "--name-only", "main", "sdd/renew") == "docs/new.md\nsrc/fines.py"
    after = repo.git("ls-files", "-v"), repo.git("config", "--list"), os.listdir(repo.root)
    assert after == before


@pytest.mark.parametrize(
    "hiding",
    [
        ("update-index", "--skip-worktree", "src/fines.py"),
        ("update-index", "--assume-unchanged", "src/fines.py"),
        ("sparse-checkout", "set", "openspec"),
    ],
)
def test_work_that_the_agent_hid_from_git_is_committed(shop, repo, hiding):
    tree, place = opened(repo)
    place.git(*hiding)
    place.write({"src/fines.py": "Edited", "docs/new.md": "New"})
    tree.save("Work")
    assert repo.git("diff", "--name-only", "main", "sdd/renew") == "docs/new.md\nsrc/fines.py"
    assert place.read("tests/test_loans.py") and not place.git("status", "-s")


def test_a_partial_clone_and_a_worktree_of_a_bare_one_deliver(shop, repo):
    shop.share()
    shop.remote.git("config", "uploadpack.allowFilter", "true")
    bare = shop.clone("bare.git", "--bare", "--filter=blob:none")
    bare.git("worktree", "add", "-q", "-b", "side", "../linked")
    assert repo.at(shop.outside / "linked").sdd("deliver", "--json").json["risks"] == []
    assert "src/renew.py" in files(shop.remote) and "src/renew.py" in files(bare)


@pytest.mark.parametrize("harm", ["", "lock", "no repository"])
def test_each_integration_is_a_fresh_checkout(shop, repo, harm):
    repo.commit({".gitignore": "build/\n"})
    base = fresh_base(repo)
    with scratch_worktree(base, "renew") as scratch:
        scratch.integrate(base.now.commit)
        place = repo.at(scratch.top)
        place.git("update-index", "--skip-worktree", "README.md")
        place.write({"README.md": "Mended", "build/old.o": "", "new/.gitignore": "x", "new/x": ""})
        if harm == "lock":
            (scratch.checkout.git_folder / "index.lock").touch()
        elif harm:
            (scratch.top / ".git").unlink()
        assert scratch.integrate(base.now.commit) == []
        assert place.read("README.md") == repo.read("README.md")
        assert not place.git("status", "-s", "--ignored")
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_new_attributes_on_the_base_apply_to_the_checked_files(shop, repo):
    work = repo.git("rev-parse", "HEAD")
    repo.commit({".gitattributes": "README.md eol=crlf\n"})
    with scratch_worktree(fresh_base(repo), "renew") as scratch:
        scratch.integrate(work)
        assert "\r\n" in repo.at(scratch.top).read("README.md")


def test_checks_never_run_below_the_users_checkout(shop, repo, monkeypatch):
    monkeypatch.setenv("SDD_STATE_DIR", str(repo.root / ".state"))
    with scratch_worktree(fresh_base(repo), "renew") as scratch:
        assert not scratch.root.is_relative_to(repo.root) and scratch.top.is_dir()
    assert not scratch.top.parent.exists() and len(repo.git("worktree", "list").splitlines()) == 1


def test_a_partial_clone_that_lacks_the_ticket_says_so(shop, repo):
    shop.share()
    shop.remote.git("config", "uploadpack.allowFilter", "true")
    clone = shop.clone("partial", "--filter=blob:none", "--no-checkout")
    shutil.move(shop.remote.root, shop.outside / "away")
    try_git(clone, "read-tree", "HEAD")
    assert clone.sdd("deliver", "--json").json["error"]["code"] == "git-failed"
