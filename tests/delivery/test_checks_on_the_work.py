"""No variable, path or link leads a check to the user's checkout, and no check alters the work."""

import os
import shutil

import pytest
from delivering import WORK, files, row

from sdd.delivery.workbench.checkouts import Checkouts
from sdd.delivery.workbench.command_paths import reached_paths

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the checks are for a POSIX shell")


def program(repo, path, text):
    repo.write({path: f"#!/bin/sh\n{text}\n"})
    (repo.root / path).chmod(0o755)


def put_on_path(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def test_variables_that_name_the_users_checkout_name_the_work(shop, repo, monkeypatch):
    program(repo, "bin/days", "echo 14")
    program(repo, "node_modules/.bin/linter", "true")
    repo.write({".gitignore": "node_modules/\n.env\n", ".env": ""})
    put_on_path(monkeypatch, f"{repo.root}/bin:{repo.root}/node_modules/.bin")
    link(shop.outside / "alias", repo.root)
    monkeypatch.setenv("PYTHONPATH", f"{shop.outside}/alias/src")
    monkeypatch.setenv("PROJECT_ROOT", f"{repo.root}/")
    monkeypatch.setenv("ENV_FILE", f"{repo.root}/.env")
    checks = ["days | grep 21", "python3 -S -c 'import renew'", 'ls "$PROJECT_ROOT"src/renew.py']
    shop.configure(checks=[*checks, "linter", 'test -f "$ENV_FILE"'])
    shop.agent(WORK, "edit('bin/days', '14', '21')")
    done = repo.sdd("deliver")
    assert done.code == 0, done.err


def test_a_program_that_only_the_user_has_in_the_checkout_is_missing(shop, repo, monkeypatch):
    shop.configure(checks=["uncommitted-test"])
    program(repo, "bin/uncommitted-test", "true")
    put_on_path(monkeypatch, repo.root / "bin")
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "check-missing"


def test_a_linked_program_runs_from_the_work(shop, repo, monkeypatch):
    """As `npm link` makes one, and as pnpm does."""
    program(repo, "cli.sh", "echo 14")
    link(shop.outside / "global/bin/days", repo.root / "cli.sh")
    shim = '# exec node "$basedir/../library/cli.sh" "$@"'
    program(repo.at(shop.outside), ".bin/shimmed-days", shim)
    put_on_path(monkeypatch, f"{shop.outside}/global/bin:{shop.outside}/.bin")
    shop.configure(checks=["days | grep 21", "shimmed-days | grep 21"])
    shop.agent("edit('cli.sh', '14', '21')")
    done = repo.sdd("deliver")
    assert done.code == 0, done.err


def test_a_check_that_names_the_users_checkout_is_refused_before_the_agent_runs(shop, repo):
    shop.configure(checks=[f"cd {repo.root}/src && ls"])
    error = repo.sdd("deliver", "--json").json["error"]
    assert error["code"] == "check-outside-work" and "write `src`" in error["message"]
    assert not shop.runs and row(repo)["state"] == "ready"


def test_which_words_of_a_command_reach_the_users_code(repo, tmp_path, monkeypatch):
    repo.write({".env": "", ".venv/pyvenv.cfg": "", ".venv/bin/pytest": "", ".git/hooks/x": ""})
    work = tmp_path / "work"
    repo.git("worktree", "add", "-q", "--detach", str(work))
    checkouts = Checkouts(str(work), [str(repo.root)])
    monkeypatch.setenv("HOME", str(tmp_path))
    reaching = [
        *("pytest {}/tests", "cd '{}' && pytest", "pytest --rootdir={}", "cc -I{}/src a.c"),
        *("PYTHONPATH=lib:{}/src pytest", "ruff check {}/src/*.py", "{}/build/tests"),
        *("sh -c 'cd {}; make'", "test $(cat {}/README.md)", "git -C {} grep -q x"),
        *("cd ~/library", "cd $CODE/library", "cd ../library", "node -e \"require('{}/src')\""),
    ]
    harmless = [
        *("pytest tests", "cp {}/.env .", "{}/.venv/bin/pytest", "make > {}/README.md"),
        *("echo {}", "make # not in {}", "ls {}-data", "sh {}/.git/hooks/x", f"ls {work}/src"),
    ]

    def reaches(command):
        env = {"CODE": str(tmp_path)}
        return reached_paths(command.format(repo.root), work, env, checkouts)

    assert [command for command in reaching + harmless if reaches(command)] == reaching


def test_a_script_that_names_the_users_checkout_is_refused(shop, repo):
    program(repo, "test.sh", f"cd {repo.root}\ntest -f src/fines.py")
    shop.configure(checks=["sh test.sh"])
    error = repo.sdd("deliver", "--json").json["error"]
    assert error["code"] == "check-outside-work" and "test.sh names" in error["message"]
    assert not shop.runs


def test_a_link_that_the_agent_commits_to_the_users_code_goes_back_to_it(shop, repo):
    shop.agent(f"os.symlink({str(repo.root / 'src')!r}, 'lib')")
    assert "would follow lib into another checkout" in repo.sdd("deliver").err
    shop.agent("os.unlink('lib')", "os.symlink('src', 'lib')")
    assert repo.sdd("deliver", "--resume").code == 0


def test_borrowed_node_modules_that_lead_to_the_users_workspace_are_refused(shop, repo):
    repo.commit({".gitignore": "node_modules\n", "packages/desk/index.js": ""})
    repo.write({"node_modules/left-pad/index.js": ""})
    link(repo.root / "node_modules/@shop/desk", "../../packages/desk")
    shop.configure(setup=[f"ln -s {repo.root}/node_modules node_modules"])
    error = repo.sdd("deliver", "--json").json["error"]
    assert error["code"] == "check-outside-work" and "node_modules/@shop/desk" in error["message"]
    assert not shop.runs

    (repo.root / "node_modules/@shop/desk").unlink()
    assert repo.sdd("deliver").code == 0


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
def test_an_npm_workspace_is_checked_on_the_work(shop, repo):
    repo.write({".gitignore": "node_modules/\n", "package.json": '{"workspaces": ["desk"]}'})
    repo.write({"desk/package.json": '{"name": "desk"}', "desk/index.js": "exports.days = 14"})
    link(repo.root / "node_modules/desk", "../desk")
    install = "npm install --offline --no-package-lock --no-audit --no-update-notifier"
    shop.configure(setup=[install], checks=["node -p \"require('desk').days\" | grep 21"])
    shop.agent("edit('desk/index.js', '14', '21')")
    done = repo.sdd("deliver")
    assert done.code == 0, done.err


def test_a_check_that_mends_the_work_has_not_passed(shop, repo):
    mend = "grep -q done src/renew.py || echo '# done' > src/renew.py"
    shop.configure(checks=[mend, "grep -q done src/renew.py"])
    shop.agent("write('src/renew.py', '# TODO\\n')")
    failed = repo.sdd("deliver")
    assert failed.code == 1 and "changed tracked files (src/renew.py)" in failed.err
    assert "src/renew.py" not in files(repo)

    shop.agent("subprocess.check_call(['sdd-checks'])")
    assert repo.sdd("deliver", "--resume").code == 0
    assert repo.read("src/renew.py") == "# done\n"


@pytest.mark.parametrize(
    ("check", "fault"),
    [
        ("rm src/fines.py", "changed tracked files (src/fines.py)"),
        ("chmod +x src/fines.py", "changed tracked files (src/fines.py)"),
        ("echo >> src/fines.py && git add -A", "changed tracked files (src/fines.py)"),
        ("echo >> src/fines.py && git commit -qam Mend", "made a commit"),
    ],
)
def test_no_other_change_to_the_work_passes(shop, repo, check, fault):
    shop.configure(checks=[check])
    assert fault in repo.sdd("deliver").err
    assert "src/renew.py" not in files(repo)


def test_a_check_may_write_new_files_and_they_do_not_merge(shop, repo):
    shop.configure(checks=["touch coverage.xml src/fines.py", "git add -A"])
    assert repo.sdd("deliver").code == 0
    assert "coverage.xml" not in files(repo)


def test_verify_notices_a_further_change_to_an_edited_file(shop, repo):
    shop.configure(checks=["echo '# done' > src/fines.py"])
    repo.write({"src/fines.py": "# TODO\n"})
    assert (
        "changed tracked files" in repo.sdd("verify", "renew", "--json").json["executive_summary"]
    )
    assert repo.sdd("verify", "renew").code == 0
