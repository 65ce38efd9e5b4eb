"""The base sets the terms and the checks, and nothing that the agent does can change them."""

import shlex
import subprocess

import pytest
from delivering import FOLDER, SPEC, WORK, files, python, row, worktree


def test_the_checks_come_from_the_base_and_a_failure_can_be_mended_by_hand(shop, repo):
    shop.configure(checks=[python("print('no fix yet'); open('fix')")])
    repo.write({"openspec/config.yaml": "sdd: {delivery: {checks: [git --version]}}"})
    failed = repo.sdd("deliver")
    assert failed.code == 1 and "no fix yet" in failed.out and "yours differ" in failed.err
    assert "src/renew.py" not in files(repo) and "failed" in row(repo)["reason"]
    assert "no fix yet" in repo.git("show", f"sdd/renew:{FOLDER}/verify-report.md")
    assert "--resume" in repo.sdd("deliver", "renew").err
    assert repo.sdd("deliver", "--resume").code == 1 and "no fix yet" in shop.brief
    worktree(repo).write({"fix": ""})
    assert repo.sdd("deliver", "renew", "--resume").code == 0 and len(shop.runs) == 2


@pytest.mark.parametrize(
    ("deed", "cause"),
    [
        (f"write('{FOLDER}/tasks.md', '- [x] All')", "diff is empty"),
        (f"{WORK}; edit('{FOLDER}/proposal.md', '14', '7')", "terms were edited"),
        (f"{WORK}; os.remove('{FOLDER}/specs/loans/spec.md')", "terms were edited"),
        (f"{WORK}; write('openspec/changes/more/proposal.md', brief)", "terms were edited"),
        (f"{WORK}; write('openspec/config.yaml', '')", "configuration was edited"),
        (f"{WORK}; write('{FOLDER}/.openspec.yaml', 'sdd_accept: [x]')", "terms were edited"),
        (f"{WORK}; git('clone', '-q', '.', 'fixture')", "repository of its own"),
    ],
)
def test_no_work_or_moved_goalposts_fail(shop, repo, deed, cause):
    repo.commit({f"{FOLDER}/specs/loans/spec.md": SPEC.format("renewal")})
    shop.agent(deed)
    before, failed = repo.git("rev-parse", "main"), repo.sdd("deliver")
    assert failed.code == 1 and cause in failed.err and repo.git("rev-parse", "main") == before


def test_the_agent_may_tick_criteria_and_switch_branch_but_not_write_its_own_report(shop, repo):
    shop.agent(
        *("git('switch', '-c', 'mine')", WORK, f"edit('{FOLDER}/proposal.md', '[ ]', '[x]')"),
        f"write('{FOLDER}/verify-report.md', 'Flawless')",
    )
    assert "Flawless" not in repo.read(repo.sdd("deliver", "--json").json["artifacts"][0])


def test_an_agent_that_archives_the_change_is_sent_back_with_the_ticket(shop, repo):
    archive = "[sys.executable, '-m', 'sdd', 'archive', name, '--allow-incomplete']"
    shop.agent(WORK, f"subprocess.run({archive})")
    assert "moved or archived" in repo.sdd("deliver").err
    shop.agent(f"git('mv', next(pathlib.Path('openspec/changes/archive').iterdir()), '{FOLDER}')")
    assert repo.sdd("deliver", "--resume").code == 0 and "Members want" in shop.brief


def test_specs_are_archived_by_the_base_templates_once_the_agent_leaves_them_alone(shop, repo):
    repo.commit({f"{FOLDER}/specs/loans/spec.md": SPEC.format("renewal")})
    spec = SPEC.format("renewal").replace("ADDED ", "").replace("allow", "forbid")
    shop.agent(WORK, f"write('openspec/specs/loans/spec.md', {spec!r})")
    assert "can't be archived" in repo.sdd("deliver").err
    shop.agent(
        "git('rm', '-r', 'openspec/specs')",
        "write('openspec/templates/documents/spec.md', '{{ broken')",
    )
    assert repo.sdd("deliver", "--resume", "--json").json["outcome"] == "awaiting_approval"
    assert repo.sdd("approve", "renew", "--as", "someone else").code == 0
    assert "allow renewal" in repo.read("openspec/specs/loans/spec.md")


def test_an_agent_that_switches_to_the_users_branch_merges_none_of_it(shop, repo):
    repo.git("switch", "-q", "-c", "private")
    repo.commit({"unfinished": ""})
    repo.git("switch", "-q", "main")
    shop.agent("git('switch', 'private')", WORK)
    fix = repo.sdd("deliver", "--json").json["error"]["fix"]
    assert "strayed to private" in repo.sdd("deliver", "--resume").err
    subprocess.run(shlex.split(fix.split("`")[1]), check=True)
    shop.agent("pass")
    assert repo.sdd("deliver", "--resume").code == 0
    assert "src/renew.py" in files(repo) and "unfinished" not in files(repo)


def test_a_check_that_switches_branch_cannot_move_the_base(shop, repo):
    shop.configure(checks=["git switch main"])
    repo.git("switch", "-q", "--detach")
    before = repo.git("rev-parse", "main")
    failed = repo.sdd("deliver")
    assert failed.code == 1 and "must leave the work as it is" in failed.err
    assert "src/renew.py" in files(repo, "sdd/renew") and repo.git("rev-parse", "main") == before
