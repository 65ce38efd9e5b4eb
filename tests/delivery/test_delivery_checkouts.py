"""A delivery works around whatever is in the user's checkout, and a base that moves meanwhile."""

import json
import os
import subprocess

import pytest
from conftest import ticket
from delivering import FOLDER, WORK, files, meanwhile, python

posix = pytest.mark.skipif(os.name != "posix", reason="uses a shell script")


def test_a_checkout_whose_git_folder_is_elsewhere_gets_the_files(shop, repo):
    repo.git("init", "-q", "--separate-git-dir", "../elsewhere")
    assert repo.sdd("deliver").code == 0 and repo.read("src/renew.py")


def test_unrelated_edits_survive_and_edits_in_the_way_stop_the_merge(shop, repo):
    repo.git("config", "merge.autoStash", "true")
    repo.write({"README.md": "staged", "notes": "new", "src/renew.py": "mine"})
    repo.git("add", "README.md")
    repo.write({"src/fines.py": "edited"})
    status, stopped = repo.git("status", "-s"), repo.sdd("deliver")
    assert stopped.code == 1 and "src/renew.py" in stopped.err
    assert repo.git("status", "-s") == status and repo.read("src/renew.py") == "mine"
    (repo.root / "src/renew.py").unlink()
    assert repo.sdd("deliver", "--resume").code == 0 and shop.runs == ["renew"]
    assert repo.git("status", "-s").split("\n") == ["M  README.md", " M src/fines.py", "?? notes"]


def test_a_base_in_the_middle_of_a_rebase_is_left_alone(shop, repo):
    subprocess.run(["git", "rebase", "-q", "--exec", "exit 1", "HEAD~"], cwd=repo.root)
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "base-busy"
    repo.git("rebase", "--abort")
    assert repo.sdd("deliver", "--resume").code == 0


@pytest.mark.parametrize("switch", [("--detach",), ("-c", "feature")])
def test_a_checkout_that_is_not_on_the_base_is_untouched(shop, repo, switch):
    repo.git("switch", "-q", *switch)
    assert repo.sdd("deliver").code == 0
    assert "src/renew.py" in files(repo) and "src/renew.py" not in files(repo, "HEAD")
    assert not repo.git("status", "-s")


def test_a_moved_base_is_brought_in_and_checked(shop, repo):
    shop.configure(checks=[python("import os; assert not os.path.exists('poison')")])
    shop.agent(WORK, meanwhile(repo, "poison", ""))
    assert "exit code 1" in repo.sdd("deliver").err and "src/renew.py" not in files(repo)


def test_a_ticket_that_is_blocked_or_rewritten_meanwhile_is_not_merged(shop, repo):
    shop.agent(WORK, meanwhile(repo, f"{FOLDER}/proposal.md", ticket("status: blocked")))
    assert "is blocked" in repo.sdd("deliver").err
    repo.commit({f"{FOLDER}/proposal.md": ticket().replace("14", "21")})
    shop.agent(WORK)
    assert repo.sdd("deliver", "--resume").code == 0 and "adds 21 days" in shop.brief


def test_a_conflict_stops_and_resuming_hands_it_to_the_agent(shop, repo):
    shop.agent(WORK, meanwhile(repo, "src/renew.py", "DAYS = 7\n"))
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "conflict"
    shop.agent("pass")
    assert "Conflicts remain" in repo.sdd("deliver", "--resume").err
    shop.agent("write('src/renew.py', 'DAYS = 21')")
    assert repo.sdd("deliver", "--resume").code == 0
    assert "left conflicts" in shop.brief and repo.read("src/renew.py") == "DAYS = 21"


def test_a_conflict_that_the_agent_commits_is_not_merged(shop, repo):
    shop.agent(WORK, meanwhile(repo, "src/renew.py", "DAYS = 7\n"))
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "conflict"
    shop.agent("git('commit', '-am', 'Done')")
    assert "markers remain in src/renew.py" in repo.sdd("deliver", "--resume").err
    assert repo.read("src/renew.py") == "DAYS = 7\n"


def test_unpushed_commits_are_neither_published_nor_disturbed(shop, repo):
    shop.share()
    repo.commit({"private": "not yet"})
    before = repo.git("rev-parse", "main")
    done = repo.sdd("deliver")
    assert done.code == 0 and "pull when you are ready" in done.err
    assert repo.git("rev-parse", "main") == before and "private" not in files(shop.remote)


def test_a_package_of_a_monorepo_in_a_shallow_clone_with_no_identity(shop, repo, isolated):
    config = {"sdd": {"delivery": shop.settings | {"remote": "origin"}}}
    repo.write({"my pkg/openspec/config.yaml": json.dumps(config)})
    repo.write({f"my pkg/{FOLDER}/proposal.md": ticket(), f"my pkg/{FOLDER}/explore.md": "Hm"})
    shop.agent(WORK, f"assert not os.path.exists('{FOLDER}/explore.md')")
    shop.share()
    clone = shop.clone("shallow", "--depth=1")
    (isolated / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    assert clone.at(clone.root / "my pkg").sdd("deliver").code == 0
    assert "my pkg/src/renew.py" in files(shop.remote) and clone.read("my pkg/src/renew.py")


@posix
def test_commit_hooks_cannot_strand_work_and_the_push_hook_keeps_its_say(shop, repo):
    shop.share()
    for hook in ("pre-commit", "commit-msg", "post-checkout", "pre-push"):
        repo.write({f".git/hooks/{hook}": "#!/bin/sh\necho not today >&2; exit 1\n"})
        (repo.root / ".git/hooks" / hook).chmod(0o755)
    assert "not today" in repo.sdd("deliver").err and "src/renew.py" in files(repo, "sdd/renew")
    (repo.root / ".git/hooks/pre-push").unlink()
    assert repo.sdd("deliver", "--resume").code == 0
