"""A block, an objection, a refusal and an unsound plan each outlast whatever is tried next."""

from pathlib import Path

import pytest
from conftest import ticket
from delivering import FOLDER, WORK, files, python, row, worktree
from messages import Failure, call
from reviews import READ, TEAM, assessed, reviewed

OBJECTION = "Renewal ignores the closing days."
REJECTED = (READ, reviewed("unmet", OBJECTION))
MENDED = "write('src/renew.py', 'DAYS = 14  # and the closing days')"
BLOCKED = ticket("status: blocked\nreason: legal said no")
GHOST = [{"path": "src/ghost.py", "action": "modify", "lines": ["1"], "why": "It lends."}]
UNSOUND_DESIGN = [[call("submit_design", context="Loans.", areas=GHOST, testing=["Run it"])]] * 4


def blocking(folder):
    """A line of Python, for an agent or a check, that blocks the ticket in that checkout."""
    argv = ["-m", "sdd", "-C", folder.as_posix(), "block", "renew", "legal said no"]
    return f"import subprocess, sys; subprocess.run([sys.executable, *{argv!r}], check=True)"


@pytest.mark.parametrize("when", ["building", "checking"])
def test_a_block_in_the_checkout_stops_the_delivery_under_way(shop, repo, when):
    if when == "building":
        shop.agent(WORK, blocking(repo.root))
    else:
        # By way of git, since a check that names the checkout is refused.
        finding = "os.popen('git rev-parse --git-common-dir').read().strip() + '/..'"
        shop.configure(checks=[python(f"import os; os.chdir({finding}); {blocking(Path())}")])
    shop.share()
    for flags in ((), ("--resume",)):
        stopped = repo.sdd("deliver", "renew", *flags)
        assert stopped.code == 1 and "legal said no" in stopped.err
    assert "src/renew.py" not in files(shop.remote) and shop.runs == ["renew"]


@pytest.mark.parametrize("place", ["another worktree", "an unpushed commit"])
def test_a_block_anywhere_in_the_clone_stops_an_approval(shop, repo, place):
    shop.ticket("renew", "reversible: false")
    shop.share()
    assert repo.sdd("deliver", "--json").json["outcome"] == "awaiting_approval"
    if place == "another worktree":
        repo.git("worktree", "add", "-q", "../side")
        blocker = repo.at(shop.outside / "side")
        blocker.write({f"{FOLDER}/proposal.md": BLOCKED})
    else:
        repo.commit({f"{FOLDER}/proposal.md": BLOCKED})
        repo.git("switch", "-q", "-c", "other", "origin/main")
    assert "legal said no" in repo.sdd("approve", "renew", "--as", "other").err
    assert "src/renew.py" not in files(shop.remote)


def test_a_block_that_the_base_has_lifted_holds_nothing(shop, repo):
    repo.commit({f"{FOLDER}/proposal.md": BLOCKED})
    repo.git("worktree", "add", "-q", "../behind")
    shop.ticket("renew")
    assert repo.sdd("deliver", "--json").json["outcome"] == "merged"


def test_rejected_code_stays_rejected_however_it_is_asked_about(planned, repo, model):
    planned.share()
    model.will(*REJECTED)
    assert OBJECTION in repo.sdd(*TEAM).json["error"]["message"]
    assert OBJECTION in repo.sdd("deliver", "--resume", "--mode", "adhoc").err

    other = planned.clone("other")
    other.commit({"README.md": "The base moves on.\n"})
    other.git("push", "-q")
    planned.agent("write('src/renew.py', 'DAYS = 14  \\n\\n')")
    assert other.sdd("release", "renew", "--force").code == 0
    assert OBJECTION in other.sdd(*TEAM).json["error"]["message"]
    assert len(model.requests) == 2 and "src/renew.py" not in files(planned.remote)


def test_the_agent_and_the_next_reviewer_are_told_of_an_objection_after_a_crash(
    planned, repo, model
):
    planned.agent(WORK, "if 'closing days' in brief: sys.exit(1)")
    model.will(*REJECTED)
    assert repo.sdd(*TEAM).json["error"]["code"] == "agent-failed"

    planned.agent(MENDED)
    model.will(READ, reviewed())
    done = repo.sdd("deliver", "--resume", "--json").json
    assert OBJECTION in planned.brief and OBJECTION in model.told(2)
    assert done["outcome"] == "merged" and OBJECTION in repo.read(done["artifacts"][0])
    assert repo.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_leaving_the_team_puts_its_objection_before_a_person(planned, repo, model):
    planned.configure(rounds=1)
    model.will(*REJECTED)
    assert repo.sdd(*TEAM).code == 1
    planned.agent(MENDED)
    waiting = repo.sdd("deliver", "--resume", "--mode", "adhoc", "--json").json
    assert waiting["outcome"] == "awaiting_approval" and OBJECTION in waiting["executive_summary"]


def test_an_objection_raised_after_submission_can_not_be_approved_away(planned, repo, model):
    planned.ticket("renew", "reversible: false")
    planned.agent(WORK, "if 'closing days' in brief: sys.exit(1)")
    model.will(READ, reviewed(), *REJECTED)
    assert repo.sdd(*TEAM).json["outcome"] == "awaiting_approval"
    assert repo.sdd("deliver", "renew", "--resume").code == 3
    assert repo.sdd("approve", "renew", "--as", "other").code == 1
    assert "src/renew.py" not in files(repo)


def test_the_assessor_is_not_asked_until_it_says_yes(planned, repo, model):
    planned.ticket("renew", "reversible: false")
    planned.configure(risk_review="model")
    model.will(READ, reviewed(), READ, assessed(False, "It loses data."))
    assert repo.sdd(*TEAM).json["outcome"] == "awaiting_approval"

    worktree(repo).write({"src/renew.py": "DAYS = 14  # A trifle.\n"})
    model.will(READ, reviewed())
    again = repo.sdd("deliver", "renew", "--resume", "--json").json
    assert again["outcome"] == "awaiting_approval" and "It loses data." in again["detailed_report"]
    done = repo.sdd("approve", "renew", "--as", "other", "--json").json
    assert "It loses data." in repo.read(done["artifacts"][0])


def test_only_a_person_may_approve_an_edit_of_the_specs(planned, repo, model):
    planned.configure(risk_review="model")
    planned.agent(WORK, "write('openspec/specs/notes/spec.md', '# Notes')")
    model.will(READ, reviewed())
    assert repo.sdd(*TEAM).json["outcome"] == "awaiting_approval"


def test_an_unsound_plan_stops_every_run_until_a_person_mends_it(shop, repo, model):
    repo.commit({f"{FOLDER}/.openspec.yaml": "skip_specs: true"})
    model.will(*UNSOUND_DESIGN)
    for command in (TEAM, (*TEAM, "--resume"), ("deliver", "--resume", "--mode=adhoc", "--json")):
        error = repo.sdd(*command).json["error"]
        assert error["code"] == "plan-unsound" and "src/ghost.py" in error["message"]
    assert not shop.runs and "src/ghost.py" in row(repo)["reason"]

    worktree(repo).write({f"{FOLDER}/design.md": "Move the date in src/loans.py.\n"})
    assert repo.sdd("deliver", "--resume", "--json").json["outcome"] == "merged"


def test_a_plan_whose_faults_were_never_recorded_is_written_again(shop, repo, model):
    repo.commit({f"{FOLDER}/.openspec.yaml": "skip_specs: true", f"{FOLDER}/tasks.md": "- [x] Go"})
    model.will(Failure(400))
    assert repo.sdd(*TEAM).code == 3
    # As if it had been killed between the planner's saving and its own recording.
    worktree(repo).commit({f"{FOLDER}/design.md": "Edit src/ghost.py.\n"})
    model.will(*UNSOUND_DESIGN)
    assert repo.sdd(*TEAM, "--resume").json["error"]["code"] == "plan-unsound"


def test_a_record_of_objections_that_can_not_be_read_stops_the_delivery(shop, repo):
    damaged = repo.git("commit-tree", "-m", '{"v": 99}', "HEAD^{tree}")
    repo.git("update-ref", "refs/sdd/dockets/renew", damaged)
    error = repo.sdd("deliver", "--json").json["error"]
    assert error["code"] == "docket-unreadable" and not shop.runs
    repo.git(*error["fix"].split("`")[1].split()[1:])
    assert repo.sdd("deliver", "--json").json["outcome"] == "merged"
