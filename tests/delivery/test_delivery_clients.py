"""The presets, with the real Claude Code and OpenCode against the scripted model."""

import os

import pytest
from delivering import files, worktree
from messages import Failure, Reply, call, say

from sdd.delivery.coder.presets import AGENT_CHECKS_COMMAND

pytestmark = pytest.mark.clients
CHECK = "python --version && python check.py"


def running(cli, command):
    tool = {"claude": "Bash", "opencode": "bash"}[cli.name]
    return [call(tool, command=command, description="Run it")]


def creating(cli, path):
    """`path` is a function, since the worktree doesn't exist yet."""
    tool, key = {"claude": ("Write", "file_path"), "opencode": ("write", "filePath")}[cli.name]
    return lambda _: [call(tool, content="DAYS = 14\n", **{key: str(path())})]


def test_a_preset_may_edit_and_check_but_nothing_more(shop, repo, cli, model):
    repo.write({"check.py": "open('src/renew.py'); print('all', 'is', 'well')"})
    shop.configure(agent=cli.name, checks=[CHECK])
    model.will(creating(cli, lambda: worktree(repo).root / "src/renew.py"), running(cli, CHECK))
    model.will(running(cli, "git rm src/fines.py"))
    model.will(running(cli, "python -c \"open('unasked', 'w')\""))
    model.will(creating(cli, lambda: shop.outside / "escaped"), [say("Done.")])
    done = repo.sdd("deliver")
    assert done.code == 0, done.err
    assert "Renewing adds 14 days" in model.told(0) and "all is well" in model.told(2)
    assert repo.read("src/renew.py") == "DAYS = 14\n"
    assert not {"src/fines.py", "unasked"} & set(files(repo)) and len(model.requests) == 6
    assert not (shop.outside / "escaped").exists()
    assert all(words in done.out for words in ("Done.", "ash python -c", "escaped`"))
    assert not any("web" in tool["name"].lower() for tool in model.requests[0]["tools"])


def test_a_preset_reaches_the_whole_worktree_from_a_package(shop, repo, cli, model):
    shop.configure(agent=cli.name)
    (repo.root / "desk").mkdir()
    repo.git("mv", "openspec", "desk/openspec")
    repo.commit()
    model.will(creating(cli, lambda: worktree(repo, "sdd/desk+renew").root / "src/renew.py"))
    model.will([say("Done.")])
    done = repo.at(repo.root / "desk").sdd("deliver", "--follow")
    assert done.code == 0 and "rite src/renew.py\n  Done.\n" in done.err
    assert repo.read("src/renew.py") == "DAYS = 14\n"


def test_a_refused_file_needs_a_person(shop, repo, cli, model):
    shop.configure(agent=cli.name)
    for path in ("src/renew.py", ".npmrc"):
        model.will(creating(cli, lambda path=path: worktree(repo).root / path))
    model.will([say("Done.")])
    done = repo.sdd("deliver", "--json")
    if cli.name == "opencode":  # It has no files that it keeps from the model.
        assert done.json["outcome"] == "merged" and ".npmrc" in files(repo)
    else:
        assert done.json["outcome"] == "awaiting_approval" and "- `Write .npmrc`" in done.out


def test_a_cut_off_turn_does_not_merge(shop, repo, cli, model):
    shop.configure(agent=cli.name)
    model.will(creating(cli, lambda: worktree(repo).root / "src/renew.py"))
    model.will(*[Reply([say("And next I")], stop="max_tokens")] * 8)  # Claude Code asks again.
    failed = repo.sdd("deliver", "--json")
    error = failed.json["error"]
    assert error["code"] == "agent-unfinished" and "token limit" in error["message"]
    assert "And next I" in failed.out and "src/renew.py" not in files(repo)


def test_a_refused_key_ends_the_run_soon(shop, repo, cli, model):
    shop.configure(agent=cli.name)
    model.will(*[Failure(401, "authentication_error", "invalid x-api-key")] * 12)
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "agent-unauthorized"
    assert len(model.requests) < 6


@pytest.mark.skipif(os.name != "posix", reason="the checks are for a POSIX shell")
def test_any_check_runs_through_the_checks_command(shop, repo, cli, model):
    repo.write({"env.sh": "WORD=sourced"})
    checks = ["echo piped | tr a-z A-Z", "(cd src && cat renew.py)", ". ./env.sh && echo $WORD"]
    checks += ["false || echo $(echo inner)-most; true", "echo first\necho line$((1 + 1))"]
    shop.configure(agent=cli.name, checks=checks)
    model.will(creating(cli, lambda: worktree(repo).root / "src/renew.py"))
    model.will(running(cli, AGENT_CHECKS_COMMAND), running(cli, f"{AGENT_CHECKS_COMMAND} 1"))
    model.will([say("Done.")])
    done = repo.sdd("deliver")
    assert done.code == 0 and "not allowed" not in done.out
    for printed in ("PIPED", "DAYS = 14", "sourced", "inner-most", "line2"):
        assert printed in model.told(2)
    assert "PIPED" in model.told(3) and "sourced" not in model.told(3)
