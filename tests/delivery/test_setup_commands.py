"""`delivery.setup`, checks that couldn't start, and the command by which an agent runs them."""

import os

import pytest
from delivering import WORK, files, row, worktree

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the checks are for a POSIX shell")


def refusal(shop, repo):
    """The error of a delivery that paid for nothing, and left the ticket as free as it was."""
    error = repo.sdd("deliver", "--json").json["error"]
    assert not shop.runs and row(repo)["state"] == "ready" and not repo.git("branch", "-l", "sdd/*")
    return error


def agent_runs_checks(*arguments):
    """A line for the agent that adds the command's output and exit code to the file `seen`."""
    command = " ".join(["sdd-checks", *arguments])
    return f"os.system(f'({command}; echo exit $?) >> {{outside}}/seen')"


def test_the_setup_runs_once_for_the_agent_and_afresh_for_each_verification(shop, repo):
    repo.write({".gitignore": "deps/\n"})
    log = shop.outside / "setups"
    setup = ["mkdir deps && touch deps/lib", f"ls src | grep -c renew >> {log} || true"]
    shop.configure(setup=setup, checks=["test -f deps/lib && test ! -f deps/agents"])
    shop.agent("open('deps/lib')", "write('deps/agents', '')", "sys.exit(1)")
    assert repo.sdd("deliver").code == 3
    shop.agent("open('deps/agents')", WORK)
    assert repo.sdd("deliver", "--resume").code == 0
    assert log.read_text().split() == ["0", "1"]


def test_verify_runs_no_setup_in_the_users_checkout(shop, repo):
    shop.configure(setup=["false"])
    repo.write({"src/renew.py": ""})
    assert repo.sdd("verify", "renew").code == 0


def test_a_failing_setup_shows_its_output_without_secrets(shop, repo, monkeypatch):
    monkeypatch.setenv("NPM_TOKEN", "made-up-Pw7Zq41x")
    shop.configure(setup=['echo "refused $NPM_TOKEN"; exit 7'])
    failed = repo.sdd("deliver")
    assert failed.code == 3 and "exit code 7" in failed.err and "refused [redacted]" in failed.out
    assert not shop.runs


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("echo >> README.md", "changed tracked files (README.md)"),
        ("git commit -q --allow-empty -m Install", "made a commit"),
        ("mkdir -p deps/a && touch deps/a/b", "files that git doesn't ignore: deps/"),
    ],
)
def test_a_setup_that_would_pass_for_work_is_refused(shop, repo, command, words):
    shop.configure(setup=[command])
    error = refusal(shop, repo)
    assert error["code"] == "setup-failed" and words in error["message"]


def test_undoing_a_setup_keeps_the_work(shop, repo):
    shop.agent(WORK, "sys.exit(1)")
    assert repo.sdd("deliver").code == 3
    shop.configure(setup=["echo spoilt | tee src/renew.py README.md litter"])
    assert repo.sdd("deliver", "--resume", "--json").json["error"]["code"] == "setup-failed"
    assert worktree(repo).read("src/renew.py") == "DAYS = 14\n"
    assert not worktree(repo).git("status", "--porcelain")


def test_work_that_breaks_the_setup_goes_back_to_the_agent(shop, repo):
    shop.configure(setup=["test ! -f broken.lock"])
    shop.agent(WORK, "write('broken.lock', '')")
    failed = repo.sdd("deliver")
    assert failed.code == 1 and "The setup failed on the work" in failed.err
    repo.commit({"NEWS": "The base has moved, so the agent's worktree is set up again."})
    shop.agent("os.unlink('broken.lock')")
    assert repo.sdd("deliver", "--resume").code == 0
    assert "test ! -f broken.lock" in shop.brief


@pytest.mark.parametrize(
    ("check", "fix"),
    [
        ("pytset -q", "Install it"),
        ("sh scripts/test.sh", "Commit it"),
        (".venv/bin/pytest", "Activate that environment"),
        (". .venv/bin/activate && pytest", "Activate that environment"),
    ],
)
def test_a_check_that_could_not_start_is_refused(shop, repo, check, fix):
    shop.configure(checks=["git status", check] if "venv" in check else [check])
    untracked = ("scripts/test.sh", ".venv/pyvenv.cfg", ".venv/bin/pytest", ".venv/bin/activate")
    repo.write(dict.fromkeys(untracked, ""))
    error = refusal(shop, repo)
    assert error["code"] == "check-missing" and error["fix"].startswith(fix)


def test_a_check_may_come_from_the_setup_or_from_the_work(shop, repo, monkeypatch):
    repo.write({".gitignore": "tools/\n"})
    monkeypatch.setenv("PATH", f"{repo.root}/tools:{os.environ['PATH']}")
    setup = "mkdir tools && echo true > tools/linter && chmod +x tools/linter"
    shop.configure(setup=[setup], checks=["linter", "sh scripts/test.sh"])
    shop.agent("write('scripts/test.sh', 'true')")
    done = repo.sdd("deliver")
    assert done.code == 0, done.err


def test_the_agent_runs_every_check_or_one_by_its_number(shop, repo):
    shop.configure(checks=["(cd src && test -f renew.py) | cat", "echo one\necho two"])
    shop.agent(agent_runs_checks(), WORK, agent_runs_checks("1"), agent_runs_checks("rm"))
    assert repo.sdd("deliver").code == 0
    assert "`sdd-checks` runs the checks" in shop.brief
    every, first, wrong, _ = (shop.outside / "seen").read_text().split("\nexit ")
    assert "Check 1 failed with exit code 1" in every and "one\ntwo\n== Check 2 passed" in every
    assert first.startswith("1\n") and first.endswith("Check 1 passed.") and "Check 2" not in first
    assert wrong.startswith("0\nWith no argument") and "2: echo one" in wrong


def test_the_agent_hears_of_what_its_checks_leave_behind(shop, repo):
    shop.configure(checks=["touch coverage.xml"])
    shop.agent(WORK, agent_runs_checks(), "os.unlink('coverage.xml')")
    assert repo.sdd("deliver").code == 0
    assert "git doesn't ignore: coverage.xml." in (shop.outside / "seen").read_text()
    assert "coverage.xml" not in files(repo)


def test_the_agent_is_shown_the_end_of_a_long_output_and_can_read_the_rest(shop, repo):
    shop.configure(checks=["seq 50000", "seq 100; test -f src/renew.py"])
    read_log = "assert pathlib.Path('.sdd-checks/2.log').read_text().startswith('1\\n2\\n')"
    shop.agent(agent_runs_checks(), read_log, WORK)
    assert repo.sdd("deliver").code == 0
    seen = (shop.outside / "seen").read_text()
    assert "in .sdd-checks/1.log.]\n49991\n" in seen and "100\n== Check 2 failed" in seen
    assert not [path for path in files(repo) if ".sdd-checks" in path]
    assert repo.git("worktree", "list").count("\n") == 0
