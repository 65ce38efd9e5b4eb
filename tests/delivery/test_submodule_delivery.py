"""Submodules are there to be used, and work in one merges whole or stops the delivery."""

import shutil

import pytest
from delivering import FOLDER, WORK, files, python, worktree
from worktrees import follow, fresh_base, opened, refusal

from sdd.delivery.repository.leftovers import leftovers
from sdd.delivery.repository.submodules import resolve_address
from sdd.delivery.repository.worktree import scratch_worktree, tidy

LOCAL = ("-c", "protocol.file.allow=always")


def published(repo, name, content):
    """A repository beside the project, to which branches can be pushed."""
    library = repo.at(repo.root.parent / name)
    library.git("init", "-q", "-b", "main")
    library.commit(content)
    return library


@pytest.fixture
def upstream(shop, repo):
    """The remote of the project's submodule, `vendor`."""
    library = published(repo, "dates", {"dates.py": "BROKEN"})
    repo.git(*LOCAL, "submodule", "add", "-q", "../dates", "vendor")
    repo.commit({".gitignore": "*.pyc\n"})
    return library


def test_an_edit_stops_the_delivery_until_it_is_pushed(shop, repo, upstream):
    repo.git("config", "submodule.vendor.ignore", "all")
    shop.configure(checks=[python("assert open('vendor/dates.py').read() == 'MENDED'")])
    shop.agent(WORK, "write('vendor/dates.py', 'MENDED')")
    error = repo.sdd("deliver", "--json").json["error"]
    assert error["code"] == "submodule-work" and "src/renew.py" in files(repo, "sdd/renew")
    assert "dates.py" in repo.sdd("deliver", "--resume").err
    assert worktree(repo).read("vendor/dates.py") == "MENDED"

    follow(error["fix"])
    assert repo.sdd("deliver", "--resume").code == 0
    assert repo.git("rev-parse", "main:vendor") == upstream.git("rev-parse", "sdd/renew")
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert repo.read("vendor/dates.py") == "BROKEN"


def test_nested_submodules_are_filled_offline_and_tidied_away(shop, repo, upstream):
    inner = published(repo, "zones", {"zones.py": "UTC"})
    upstream.git(*LOCAL, "submodule", "add", "-q", "../zones", "zones")
    upstream.commit()
    repo.git(*LOCAL, "submodule", "update", "-q", "--remote")
    repo.commit()
    repo.git(*LOCAL, "submodule", "update", "-q", "--init", "--recursive")
    for library in (upstream, inner):
        shutil.move(library.root, f"{library.root}-away")
    shop.configure(checks=[python("open('vendor/zones/zones.py'); open('vendor/litter', 'w')")])
    shop.agent(WORK, "open('vendor/zones/zones.py')", "write('vendor/zones/cache.pyc', '')")
    settings = repo.git("config", "--list")
    assert repo.sdd("deliver").code == 0
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert repo.git("config", "--list") == settings and not repo.git("status", "-s")


def test_a_commit_that_the_remote_lacks_is_refused_in_both_worktrees(repo, upstream):
    tree, place = opened(repo)
    vendor = repo.at(place.root / "vendor")
    vendor.commit({"dates.py": "MENDED"})
    vendor.git("push", "-q", str(repo.root / "vendor"), "HEAD:refs/heads/only-in-the-users-copy")
    error = refusal(tree)
    assert error.code == "submodule-unpushed"
    with scratch_worktree(tree.base, "renew") as scratch:
        scratch.integrate(tree.head)
        assert leftovers(tree.base, scratch.change().project) == [error.message]
        follow(error.fix)
        upstream.git("merge", "-q", "sdd/renew")
        upstream.git("branch", "-D", "sdd/renew")
        upstream.commit()  # The commit is now at no tip.
        assert leftovers(tree.base, scratch.change().project) == []
    tree.save("Work")


def test_a_remote_that_does_not_answer_is_no_yes(repo, upstream):
    tree, place = opened(repo)
    repo.at(place.root / "vendor").commit({"dates.py": "MENDED"})
    shutil.move(upstream.root, f"{upstream.root}-away")
    assert refusal(tree).code == "submodule-unreachable"


def test_files_in_a_submodule_that_is_not_checked_out_are_noticed(repo, upstream):
    repo.git("submodule", "deinit", "-q", "vendor")
    tree, place = opened(repo)
    tree.save("Nothing")
    place.write({"vendor/new.py": "", "vendor/new.pyc": ""})
    assert refusal(tree).message.endswith(": new.py.")


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_bump_on_the_base_is_not_undone(repo, upstream, by_hand):
    tree, place = opened(repo)
    place.commit({"src/renew.py": ""})
    upstream.commit({"dates.py": "NEWER"})
    newer = upstream.git("rev-parse", "HEAD")
    repo.git("update-index", "--cacheinfo", f"160000,{newer},vendor")
    repo.git("commit", "-qm", "Bump")
    tree.base.refresh()
    if by_hand:
        place.git("merge", "-q", "--no-edit", "main")
    else:
        tree.bring_in_base()
    tree.save("Work")
    assert place.git("rev-parse", "HEAD:vendor") == newer
    assert place.read("vendor/dates.py") == "NEWER"


def test_the_base_may_replace_a_submodule_with_plain_files(repo, upstream):
    tree, place = opened(repo)
    place.commit({"src/renew.py": ""})
    repo.git("rm", "-q", "vendor")
    repo.commit({"vendor/dates.py": "COPIED"})
    tree.base.refresh()
    assert tree.bring_in_base() == []
    tree.save("Work")
    assert repo.git("diff", "--name-only", "main", "sdd/renew") == "src/renew.py"


def test_a_submodule_that_the_agent_adds_is_checked_too(repo, upstream):
    published(repo, "zones", {"zones.py": "UTC"})
    tree, place = opened(repo)
    place.git(*LOCAL, "submodule", "add", "-q", str(repo.root.parent / "zones"), "zones")
    tree.save("Work")
    with scratch_worktree(tree.base, "renew") as scratch:
        scratch.integrate(tree.head)
        assert (scratch.top / "zones/zones.py").exists()
        assert leftovers(tree.base, scratch.change().project) == []


@pytest.mark.parametrize("keeping", [("stash",), ("commit", "-qam", "Idea")])
def test_a_worktree_stays_while_its_submodule_holds_something(repo, upstream, keeping):
    tree, place = opened(repo)
    vendor = repo.at(place.root / "vendor")
    vendor.git("switch", "-qc", "idea")
    vendor.write({"dates.py": "IDEA"})
    vendor.git(*keeping)
    vendor.git("checkout", "-q", repo.git("rev-parse", "main:vendor"))
    repo.git("rm", "-rq", FOLDER)
    repo.commit({"openspec/changes/archive/2025-01-01-renew/proposal.md": ""})
    tidy(fresh_base(repo))
    assert tree.top.exists()


@pytest.mark.parametrize("state", ["no commit", "committed", "added"])
def test_a_repository_that_the_agent_makes_stops_it_until_it_is_plain_files(shop, repo, state):
    tree, place = opened(repo)
    place.write({"src/renew.py": "", "tool/main.rs": ""})
    tool = repo.at(place.root / "tool")
    tool.git("init", "-q")
    if state != "no commit":
        tool.commit()
    if state == "added":
        place.commit()
    assert refusal(tree).code == "stray-repository" and "src/renew.py" in files(repo, "sdd/renew")
    shutil.move(tool.root / ".git", shop.outside / "gone")
    tree.save("Work")
    assert "tool/main.rs" in files(repo, "sdd/renew")


@pytest.mark.parametrize(
    ("parent", "relative", "address"),
    [
        ("https://example.invalid/us/app.git/", "../lib", "https://example.invalid/us/lib"),
        ("git@example.invalid:us/app", "../../them/lib", "git@example.invalid:them/lib"),
        ("git@example.invalid:app", "../lib", "git@example.invalid:lib"),
        ("/srv/app", "./lib", "/srv/app/lib"),
    ],
)
def test_a_relative_address_is_read_as_git_reads_it(parent, relative, address):
    assert resolve_address(parent, relative) == address
