"""`sdd list --branches`: the changes that only other branches and worktrees have."""

import shlex

import pytest
from conftest import ticket

import sdd

CHANGES = "openspec/changes"


def on_branch(repo, branch, files, start="main"):
    repo.git("switch", "-q", "-c", branch, start)
    repo.commit(files)
    repo.git("switch", "-q", "main")


def proposal(name, front="status: ready", prefix=""):
    return {f"{prefix}{CHANGES}/{name}/proposal.md": ticket(front, title=name.title())}


def elsewhere(repo):
    rows = repo.sdd("list", "--branches", "--json").json["changes"]
    return {row["name"]: row for row in rows if "branch" in row}


def test_a_change_under_review_is_listed_with_its_branch_author_and_age(repo, monkeypatch):
    repo.commit(proposal("renew"))
    monkeypatch.setenv("GIT_AUTHOR_NAME", "proposer")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2020-01-02T03:04:05Z")
    tasks = {f"{CHANGES}/desk/tasks.md": "- [x] One\n- [ ] Two\n"}
    on_branch(repo, "idea", proposal("desk", "status: ready\nblocked_by: [renew]") | tasks)
    monkeypatch.setenv("GIT_AUTHOR_NAME", "someone else")
    on_branch(repo, "built-on-it", {"README.md": "Later."}, start="idea")

    (row,) = elsewhere(repo).values()
    assert (row["name"], row["title"], row["state"]) == ("desk", "Desk", "waiting")
    assert (row["branch"], row["also_on"], row["author"]) == ("idea", ["built-on-it"], "proposer")
    assert (row["updated"], row["tasks"]) == ("2020-01-02T03:04:05+00:00", {"done": 1, "total": 2})
    assert "# Desk" in repo.git(*shlex.split(row["next"])[1:])
    line = repo.sdd("list", "--branches").out.split("ELSEWHERE")[1].splitlines()[1]
    assert line.split()[:5] == ["desk", "waiting", "1/2", "idea", "proposer"]
    assert [each.name for each in sdd.list_changes(directory=repo.root).changes] == ["renew"]


def test_a_fetched_branch_is_read_without_its_remote(repo, tmp_path):
    on_branch(repo, "idea", proposal("desk"))
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = repo.at(tmp_path / "clone")
    clone.git("remote", "set-url", "origin", "../nowhere")
    assert elsewhere(clone)["desk"]["branch"] == "origin/idea"


def test_uncommitted_work_in_another_worktree_is_listed(repo, tmp_path):
    repo.git("worktree", "add", "-q", "--detach", str(tmp_path / "other"))
    other = repo.at(tmp_path / "other")
    other.write(proposal("desk", "status: draft"))
    row = elsewhere(repo)["desk"]
    assert (row["branch"], row["committed"], row["state"]) == (None, False, "draft")
    assert row["worktree"] == str(other.root.resolve())


@pytest.mark.parametrize("is_squashed", [False, True])
@pytest.mark.parametrize("ending", [("drop", "no"), ("rename", "extend")])
def test_what_has_ended_here_does_not_come_back_from_an_old_branch(repo, ending, is_squashed):
    if is_squashed:
        on_branch(repo, "old", proposal("renew"))
        repo.git("merge", "-q", "--squash", "old")
        repo.commit(message="Squashed")
    else:
        repo.commit(proposal("renew"))
        on_branch(repo, "old", {"README.md": "Other work."})
    repo.sdd(ending[0], "renew", ending[1])
    assert elsewhere(repo) == {}
    repo.commit()
    assert elsewhere(repo) == {}


def test_a_package_sees_only_its_own_changes(repo):
    repo.commit(proposal("renew", prefix="web/"))
    on_branch(repo, "idea", proposal("desk", prefix="web/") | proposal("fines", prefix="api/"))
    assert list(elsewhere(repo.at(repo.root / "web"))) == ["desk"]


def test_a_broken_ticket_on_a_branch_is_blocked_and_hides_no_other(repo):
    on_branch(repo, "idea", proposal("desk", "status: [") | proposal("fines"))
    states = {name: row["state"] for name, row in elsewhere(repo).items()}
    assert states == {"desk": "blocked", "fines": "ready"}


def test_it_needs_no_commit_and_no_repository(folder):
    folder.write(proposal("renew"))
    assert "No other branch" in folder.sdd("list", "--branches").out
    folder.git("init", "-q")
    assert "No other branch" in folder.sdd("list", "--branches").out


@pytest.mark.parametrize("flag", ["--ready", "--archived", "--specs"])
def test_it_goes_with_no_other_listing(repo, flag):
    assert repo.sdd("list", "--branches", flag).code == 2
