"""What people and agents ordinarily do with git around a delivery merges nothing wrong."""

import re
import subprocess

import pytest
from conftest import ticket
from delivering import FOLDER, WORK, files, meanwhile, python, worktree

NEEDS_OK = python("open('ok')")
SECRET = "Zq8vLm3kPw9xTr"


def error(repo, *args):
    return repo.sdd(*args, "--json").json["error"]


def outcome(repo, *args):
    return repo.sdd(*args, "--json").json["outcome"]


def run_suggestion(text):
    subprocess.run(re.search("`(git .*?)`", text)[1], shell=True, check=True)


def test_a_squash_that_undoes_the_base_waits_for_a_person(shop, repo):
    fix = meanwhile(repo, "src/fines.py", "def fine(days_late):\n    return 0\n")
    edit = "edit('src/fines.py', 'def', 'FREE = 1\\ndef')"
    squash = "git('add', '-A'); git('reset', '--soft', 'main'); git('commit', '-m', 'All')"
    shop.agent(WORK, fix, edit, squash)
    for flags in ((), ("--resume",)):
        risks = repo.sdd("deliver", "renew", *flags, "--json").json["risks"]
        assert risks == ["It undoes what was committed to main meanwhile, in `src/fines.py`."]
    assert "src/renew.py" not in files(repo)


def test_a_doubt_outlasts_uncommitting_the_work_and_a_run_that_only_leaves_caches(shop, repo):
    shop.agent(WORK, "print('UNFINISHED: no migration')")
    assert error(repo, "deliver")["code"] == "agent-unfinished"
    worktree(repo).git("reset", "main")
    shop.agent("write('src/__pycache__/renew.pyc', 'x')")
    assert outcome(repo, "deliver", "--resume") == "awaiting_approval"
    assert outcome(repo, "approve", "renew", "--as", "other") == "merged"
    assert "src/__pycache__/renew.pyc" not in files(repo) and not repo.git("branch", "-l", "sdd/*")


def test_a_named_file_that_git_ignores_is_not_lost(shop, repo):
    repo.commit({".gitignore": "lib/\n"})
    shop.configure(setup=[python("import os; os.makedirs('lib/x', 511, 1); open('lib/made', 'w')")])
    shop.ticket("renew", more="\n## Impact\n`src/lib/renewal.py` and `lib/made`\n")
    shop.agent(WORK, "write('src/lib/renewal.py', 'x = 1')")
    run_suggestion(error(repo, "deliver")["message"])
    assert outcome(repo, "deliver", "--resume") == "merged"
    assert "src/lib/renewal.py" in files(repo)


def test_a_many_lined_key_and_a_value_from_a_dotenv_file_are_not_pushed(shop, repo, monkeypatch):
    monkeypatch.setenv("DEPLOY_KEY", "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----END")
    repo.commit({".gitignore": ".env\n"})
    repo.write({".env": f'PORT=8080\r\nexport DB_PASSWORD="{SECRET}"\r\n'})
    shop.share()
    shop.agent(f"write('conf.py', os.environ['DEPLOY_KEY'] + '{SECRET} 8080')")
    message = error(repo, "deliver")["message"]
    assert re.findall(r"value of (\w+)", message) == ["DEPLOY_KEY", "DB_PASSWORD"]
    assert not shop.remote.git("branch", "-l", "sdd/*")


def test_a_secret_is_not_forgotten_in_a_shell_that_lacks_it(shop, repo, monkeypatch):
    shop.share()
    monkeypatch.setenv("DB_PASSWORD", SECRET)
    shop.agent(WORK, f"write('conf.py', '{SECRET}')", "sys.exit(1)")
    assert error(repo, "deliver")["code"] == "agent-failed"
    monkeypatch.delenv("DB_PASSWORD")
    assert error(repo, "deliver", "--resume")["code"] == "secret-unknown"
    monkeypatch.setenv("DB_PASSWORD", SECRET)
    shop.agent("os.remove('conf.py')")
    assert outcome(repo, "deliver", "--resume") == "merged"
    assert SECRET not in shop.remote.git("log", "--all", "--patch")


def test_unpushed_commits_that_the_agent_merged_are_not_pushed(shop, repo):
    shop.share()
    repo.commit({"private.txt": "draft"})
    shop.agent("git('merge', 'main')", WORK)
    run_suggestion(error(repo, "deliver")["fix"])
    assert outcome(repo, "deliver", "--resume") == "merged"
    assert "private.txt" not in shop.remote.git("log", "--all", "--name-only")


@pytest.mark.parametrize("by_name", [True, False])
def test_trying_the_work_on_the_base_drops_none_of_it(shop, repo, by_name):
    shop.configure(checks=[NEEDS_OK])
    assert error(repo, "deliver")["code"] == "work-rejected"
    repo.git("merge", "sdd/renew" if by_name else repo.git("rev-parse", "sdd/renew"))
    repo.git("reset", "--hard", "ORIG_HEAD")
    worktree(repo).commit({"ok": ""})
    shop.agent(WORK, "write('ok', '')")
    assert outcome(repo, "deliver", "--resume") == "merged"
    assert "src/renew.py" in files(repo) and len(shop.runs) == (1 if by_name else 2)


@pytest.mark.parametrize("push", ["+main:sdd/renew", ":sdd/renew"])
def test_commits_taken_off_the_remote_branch_do_not_come_back(shop, repo, push):
    shop.share()
    shop.agent("write('members.csv', 'x')", "sys.exit(1)")
    assert error(repo, "deliver")["code"] == "agent-failed"
    shop.clone("other").git("push", "origin", push)
    shop.agent(WORK)
    assert "refs/sdd/set-aside/" in repo.sdd("deliver", "--resume").err
    assert "src/renew.py" in files(shop.remote)
    assert "members.csv" not in shop.remote.git("log", "--all", "--name-only")


def test_an_approval_is_for_the_branch_that_the_approver_could_read(shop, repo):
    shop.ticket("renew", "reversible: false")
    shop.share()
    assert outcome(repo, "deliver") == "awaiting_approval"
    other = shop.clone("other")
    first = other.git("rev-parse", "origin/sdd/renew")
    worktree(repo).commit({"src/drop_all.py": "x = 1"})
    assert outcome(repo, "deliver", "renew", "--resume") == "awaiting_approval"
    approve = ("approve", "renew", "--as", "other")
    assert "since you last fetched" in error(other, *approve)["message"]

    second = other.git("rev-parse", "origin/sdd/renew")
    shop.remote.git("update-ref", "refs/heads/sdd/renew", first)
    assert "edited since" in error(other, *approve)["message"]
    shop.remote.git("update-ref", "refs/heads/sdd/renew", second)
    other.git("fetch")
    assert outcome(other, *approve) == "merged"


def test_a_block_in_the_agents_worktree_is_not_the_agents_to_undo(shop, repo):
    shop.agent(WORK, "sys.exit(1)")
    assert error(repo, "deliver")["code"] == "agent-failed"
    assert worktree(repo).sdd("block", "renew", "Legal says no.").code == 0
    assert "Legal says no." in error(repo, "deliver", "--resume")["message"]
    assert worktree(repo).sdd("ready", "renew").code == 0
    shop.agent(WORK)
    assert outcome(repo, "deliver", "--resume") == "merged"


def test_a_ticket_made_risky_or_removed_in_the_checkout_holds_the_merge(shop, repo):
    shop.share()
    risky = ticket("status: ready\nreversible: false")
    shop.agent(WORK, meanwhile(repo, f"{FOLDER}/proposal.md", risky))
    assert "irreversible" in error(repo, "deliver")["message"]
    repo.git("rm", "-r", FOLDER)
    repo.commit()
    assert "has been removed" in error(repo, "deliver", "--resume")["message"]


def test_a_ticket_archived_by_hand_is_not_said_to_be_merged(shop, repo):
    shop.agent(WORK, "sys.exit(1)")
    assert error(repo, "deliver")["code"] == "agent-failed"
    assert repo.sdd("archive", "renew", "--allow-incomplete").code == 0
    repo.commit()
    assert error(repo, "deliver", "renew", "--resume")["code"] == "already-archived"


def test_a_submodule_with_sensitive_files_needs_a_second_check(shop, repo):
    module = repo.at(shop.outside / "auth")
    module.git("init", "-q", "-b", "main")
    module.commit({"login.py": "1"})
    repo.git("config", "--global", "protocol.file.allow", "always")
    repo.git("submodule", "add", str(module.root), "vendor/auth")
    shop.configure(sensitive=["vendor/auth/"])
    module.commit({"login.py": "2"})
    shop.agent("git('pull', 'origin', 'main', cwd='vendor/auth')")
    assert outcome(repo, "deliver") == "awaiting_approval"


def test_a_remote_that_pushes_elsewhere_is_found_out_beforehand(shop, repo):
    shop.share()
    repo.git("clone", "--bare", ".", "../fork.git")
    repo.git("remote", "set-url", "--push", "origin", "../fork.git")
    assert "git remote -v" in error(repo, "deliver")["fix"] and not shop.runs
    assert not repo.at(shop.outside / "fork.git").git("for-each-ref", "refs/sdd")
