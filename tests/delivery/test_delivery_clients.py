"""The presets, with the real Claude Code and OpenCode against the scripted model."""

import pytest
from delivering import files, worktree
from messages import call, say

pytestmark = pytest.mark.clients
CHECK = "python --version && python check.py"


def test_a_preset_may_edit_and_check_but_nothing_more(shop, repo, cli, model):
    repo.write({"check.py": "open('src/renew.py'); print('all', 'is', 'well')"})
    shop.configure(agent=cli.name, checks=[CHECK])
    write, shell, key = {
        "claude": ("Write", "Bash", "file_path"),
        "opencode": ("write", "bash", "filePath"),
    }[cli.name]

    def run(command):
        return [call(shell, command=command, description="Run it")]

    def create(path):
        return lambda _: [call(write, content="DAYS = 14\n", **{key: str(path())})]

    model.will(create(lambda: worktree(repo).root / "src/renew.py"), run(CHECK))
    model.will(run("git rm src/fines.py"), run("python -c \"open('unasked', 'w')\""))
    model.will(create(lambda: shop.outside / "escaped"), [say("Done.")])
    done = repo.sdd("deliver")
    assert done.code == 0, done.err
    assert "Renewing adds 14 days" in model.told(0) and "all is well" in model.told(2)
    assert repo.read("src/renew.py") == "DAYS = 14\n"
    assert not {"src/fines.py", "unasked"} & set(files(repo)) and len(model.requests) == 6
    assert not (shop.outside / "escaped").exists()
    assert not any("web" in tool["name"].lower() for tool in model.requests[0]["tools"])
