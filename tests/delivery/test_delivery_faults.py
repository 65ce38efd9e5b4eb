"""Whatever stops a delivery, the work stays, the board says so, and --resume goes on."""

import os
import shutil
import signal
import subprocess
import sys

import pytest
from delivering import WORK, files, python, row, worktree
from processes import alive, eventually

HANG = (
    "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'])",
    "write(outside / 'draft', f'{os.getpid()} {child.pid}')",
    "os.rename(outside / 'draft', outside / 'pids')",
    "time.sleep(99)",
)
# Dies, with no chance to clean up, just after the first git command that holds these words.
DYING = """
import os, sys
from sdd import git
from sdd.cli.main import main
words, attempt = sys.argv.pop().split(","), git.attempt
def dying(cwd, *args, **options):
    done = attempt(cwd, *args, **options)
    if all(word in " ".join(args) + options.get("stdin", "") for word in words):
        os._exit(9)
    return done
git.attempt = dying
main("deliver", "renew")
"""


@pytest.mark.parametrize("agent", ["claude", "opencode", ["./absent.sh"]])
def test_a_missing_agent_is_reported_before_anything_is_claimed(shop, repo, agent):
    shop.configure(agent=agent)
    refused = repo.sdd("deliver", "--all")
    assert refused.code == 3 and "can't be found" in refused.err and row(repo)["state"] == "ready"


def test_so_is_an_agent_that_the_worktree_would_lack(shop, repo):
    shop.configure(agent="./agent.bat")
    repo.write({"agent.bat": ""})
    (repo.root / "agent.bat").chmod(0o755)
    assert "isn't on main" in repo.sdd("deliver").err and row(repo)["state"] == "ready"


@pytest.mark.parametrize(
    ("end", "seconds", "said"),
    [("sys.exit('out of credit')", 0, "out of credit"), ("time.sleep(99)", 2, "timed out")],
)
def test_a_crash_or_a_time_out_keeps_the_work(shop, repo, end, seconds, said):
    shop.configure(agent_seconds=seconds)
    shop.agent(WORK, end)
    failed = repo.sdd("deliver")
    assert failed.code == 3 and said in failed.err and "failed" in row(repo)["reason"]
    assert "The agent" in repo.sdd("claim", "renew").err
    assert "src/renew.py" in files(repo, "sdd/renew")
    shop.configure(agent_seconds=0)
    shop.agent("write('rest', '')")
    assert repo.sdd("deliver", "--resume").code == 0 and {"rest", "src/renew.py"} < set(files(repo))


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_leaves_the_work_and_no_process(shop, repo, name):
    repo.commit({"openspec/changes/renew/exploration.md": "Findings"})
    shop.agent(WORK, *HANG)
    live = repo.spawn("deliver")
    assert eventually((shop.outside / "pids").exists)
    second, during = repo.sdd("deliver", "renew", "--resume"), row(repo)
    live.send_signal(getattr(signal, name))
    assert "is running" in second.err and "failed" not in during["reason"]
    assert "--resume" in live.communicate()[1] or name == "SIGKILL"
    assert live.returncode == (-9 if name == "SIGKILL" else 130)
    assert eventually(lambda: not any(map(alive, (shop.outside / "pids").read_text().split())))
    assert "failed" in row(repo)["reason"]
    shop.agent("pass")
    assert repo.sdd("deliver", "--resume").code == 0 and repo.read("src/renew.py")
    assert any(path.endswith("-renew/exploration.md") for path in files(repo))


@pytest.mark.slow
@pytest.mark.parametrize(
    "step",
    ["push,claims", "worktree add", "--no-skip-worktree", "commit -q,Archive", "push,heads/main"],
)
def test_a_kill_at_any_step_is_recovered_and_merges_once(shop, repo, step):
    repo.commit({"openspec/changes/renew/exploration.md": "Findings"})
    shop.share()
    assert subprocess.run([sys.executable, "-c", DYING, step], cwd=repo.root).returncode == 9
    assert repo.sdd("deliver", "renew", "--resume").code == 0
    assert len(shop.runs) == 1 + (step == "--no-skip-worktree")
    assert repo.read("src/renew.py") and repo.read("README.md")
    assert any(path.endswith("-renew/exploration.md") for path in files(repo))
    assert shop.remote.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_a_lost_remote_keeps_the_work_without_running_the_agent_twice(shop, repo):
    shop.share()
    shop.agent(WORK, "os.rename(outside / 'remote.git', outside / 'away')")
    assert repo.sdd("deliver").code == 3 and "failed" in row(repo)["reason"]
    (shop.outside / "away").rename(shop.remote.root)
    assert repo.sdd("deliver", "--resume").code == 0 and shop.runs == ["renew"]


def test_another_machine_takes_over_failed_work(shop, repo):
    shop.share()
    shop.agent(WORK, "sys.exit(1)")
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "agent-failed"
    other = shop.clone("other")
    shop.agent("write('rest', '')")
    assert other.sdd("release", "renew", "--force").code == 0 and other.sdd("deliver").code == 0
    assert {"rest", "src/renew.py"} < set(files(shop.remote))


def test_a_delivery_whose_claim_was_taken_does_not_merge(shop, repo):
    shop.share()
    other = str(shop.clone("other").root)
    sdd = f"subprocess.run([sys.executable, '-m', 'sdd', '-C', {other!r}, %s], check=True)"
    shop.agent(WORK, sdd % "'release', name, '--force'", sdd % "'claim', '--as', 'rival'")
    assert "rival has held" in repo.sdd("deliver").err
    assert "src/renew.py" in files(repo, "sdd/renew") and "src/renew.py" not in files(shop.remote)


def test_a_hanging_check_fails_and_a_deleted_worktree_is_made_again(shop, repo):
    shop.configure(checks=[python("import time; time.sleep(99)")], check_seconds=1)
    assert "timed out" in repo.sdd("deliver").err
    shutil.rmtree(worktree(repo).root)
    shop.configure(checks=["git --version"], check_seconds=0)
    assert repo.sdd("deliver", "--resume").code == 0 and repo.read("src/renew.py")
