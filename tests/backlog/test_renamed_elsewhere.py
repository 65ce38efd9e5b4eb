"""`sdd list --branches` knows a change under another name, and next steps fit the branch."""

import pytest
from conftest import ticket
from delivering import row
from scripts import TICKET

CHANGES = "openspec/changes"
RENEW = f"{CHANGES}/renew/proposal.md"


def elsewhere(repo):
    rows = repo.sdd("list", "--branches", "--json").json["changes"]
    return {row["name"]: row["was"] for row in rows if "branch" in row}


def commit_on(repo, branch, files):
    repo.git("switch", "-qC", branch)
    repo.commit(files)
    repo.git("switch", "-q", "main")


@pytest.mark.parametrize("is_squashed", [False, True])
def test_old_edits_of_a_change_that_was_renamed_here_are_no_new_work(repo, is_squashed):
    if is_squashed:
        commit_on(repo, "old", {RENEW: ticket()})
        repo.git("merge", "-q", "--squash", "old")
        repo.commit(message="Squashed")
        repo.git("switch", "-q", "old")
    else:
        repo.commit({RENEW: ticket()})
    commit_on(repo, "old", {RENEW: ticket(title="Renew twice")})
    repo.sdd("rename", "renew", "extend")
    assert elsewhere(repo) == {}
    repo.sdd("archive", "extend", "--allow-incomplete")
    repo.commit()
    assert elsewhere(repo) == {}
    commit_on(repo, "namesake", {RENEW: ticket(title="Renew cards")})
    assert elsewhere(repo) == {"renew": None}


def test_a_rename_on_a_branch_is_called_one_while_the_change_is_open_here(repo):
    repo.commit({RENEW: ticket()})
    repo.git("switch", "-qc", "names")
    for old, new in [("renew", "longer"), ("longer", "extend")]:
        repo.sdd("rename", old, new)
        repo.commit()
    commit_on(repo, "names", {f"{CHANGES}/desk/proposal.md": ticket()})
    assert elsewhere(repo) == {"desk": None, "extend": "renew"}
    text = repo.sdd("list", "--branches").out
    assert "It is renew, renamed there." in text and text.count(" ready ") == 2
    assert f"git show names:{CHANGES}/desk/proposal.md" in repo.sdd("show", "desk").err
    repo.sdd("drop", "renew", "no")
    assert elsewhere(repo) == {"desk": None}


def test_so_is_one_that_another_worktree_has_not_committed(repo, tmp_path):
    repo.commit({RENEW: ticket()})
    repo.git("worktree", "add", "-q", "--detach", str(tmp_path / "other"))
    repo.at(tmp_path / "other").sdd("rename", "renew", "extend")
    assert elsewhere(repo) == {"extend": "renew"}


def test_the_board_names_the_steps_that_are_left_to_reach_the_remote(repo):
    def steps():
        return row(repo)["reason"].partition(", then")[0]

    repo.commit({"openspec/config.yaml": "sdd:\n  delivery:\n    remote: origin\n"})
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.write({RENEW: ticket()})
    assert steps() == "Commit this version of it and push it to origin/main"
    repo.commit()
    assert steps() == "Push this version of it to origin/main"
    repo.git("switch", "-qc", "idea")
    assert steps() == "Merge idea into origin/main"


def test_an_editor_is_told_to_commit_a_new_ticket_and_that_it_can_be_planned(editor):
    editor.explores(change="renew-loans")
    briefs = [editor.gets("brief", role="proposer", change="renew-loans")]
    _, _, step = editor.gets("submit_tickets", tickets=[TICKET]).partition("Next")
    assert "commit it to the base branch. Then /sdd-apply renew-loans" in step
    assert "/sdd-plan renew-loans" in step
    briefs.append(editor.gets("brief", role="planner", change="renew-loans"))
    assert [brief.count("[The project is") for brief in briefs] == [1, 1]
