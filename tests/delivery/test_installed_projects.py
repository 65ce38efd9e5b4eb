"""However a Python project has been installed, the checks import the work."""

import os

import pytest
from delivering import files
from installs import Venv

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the checks are for a POSIX shell")

DESK = {
    ".gitignore": ".venv/\nbuild/\n__pycache__/\n_version.py\n",
    "pyproject.toml": '[project]\nname = "desk"\n',
    "src/desk/__init__.py": "DAYS = 14\n",
    "src/desk/cli.py": "import desk\ndef main():\n    assert desk.DAYS == 21\n",
    "src/desk/old.py": "",
    "checks/test_desk.py": (
        "import unittest, desk\n"
        "class Days(unittest.TestCase):\n"
        "    def test_days(self):\n"
        "        assert desk.DAYS >= 14\n"
    ),
}
UNITTEST = "python -m unittest discover -s checks"
# Only the work has 21 days, so a check that asks for them passes on nothing else.
LONGER = "write('src/desk/__init__.py', 'DAYS = 21\\n')"
SEES_WORK = "-c 'import desk; assert desk.DAYS == 21'"


@pytest.fixture
def active(shop, repo, monkeypatch):
    """The user's `.venv`, activated, in a checkout of the project `desk`."""
    repo.commit(DESK)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    environment = Venv(repo, repo.root / ".venv")
    environment.activate(monkeypatch)
    return environment


def test_a_breaking_change_fails_under_an_editable_install_and_its_mending_merges(
    shop, repo, active
):
    active.by_path_file(repo.root)
    shop.configure(checks=[UNITTEST])
    shop.agent("write('src/desk/__init__.py', 'DAYS = None\\n')")
    failed = repo.sdd("deliver")
    assert failed.code == 1 and "'NoneType' and 'int'" in failed.out
    assert repo.read("src/desk/__init__.py") == "DAYS = 14\n"

    shop.agent(LONGER)
    assert repo.sdd("deliver", "--resume", "--json").json["outcome"] == "merged"
    assert repo.read("src/desk/__init__.py") == "DAYS = 21\n"


@pytest.mark.parametrize(
    "install", [Venv.by_path_file, Venv.by_finder, Venv.by_links, Venv.by_copy]
)
def test_every_way_to_start_python_imports_the_work(shop, repo, active, install):
    install(active, repo.root)
    starts = ["python", "python -I", "PYTHONPATH=. python3", f"{active.python} -E"]
    checks = [f"{start} {SEES_WORK}" for start in starts]
    checks += ["desk", f". {active.root}/bin/activate && python {SEES_WORK}"]
    checks += ["python -c 'import desk.new'", "! python -c 'import desk.old'"]
    shop.configure(checks=checks)
    shop.agent(LONGER, "git('mv', 'src/desk/old.py', 'src/desk/new.py')")
    done = repo.sdd("deliver")
    assert done.code == 0, done.err


def test_a_tool_that_searches_the_path_by_itself_finds_the_work(shop, repo, active):
    """As mypy and pylint do."""
    active.by_path_file(repo.root)
    found = "[f for p in sys.path for f in glob.glob(p + '/desk/__init__.py')]"
    shop.configure(
        checks=[f"python -c \"import glob, sys; assert '21' in open({found}[0]).read()\""]
    )
    shop.agent(LONGER)
    done = repo.sdd("deliver")
    assert done.code == 0, done.err


def test_an_install_from_another_clone_leads_to_the_work_too(shop, repo, active):
    repo.git("clone", "-q", ".", str(shop.outside / "other"))
    active.by_path_file(shop.outside / "other")
    shop.configure(checks=[f"python {SEES_WORK}"])
    shop.agent(LONGER)
    assert repo.sdd("deliver").code == 0


def test_libraries_and_the_version_file_of_the_users_install_stay_in_reach(shop, repo, active):
    active.by_path_file(repo.root)
    active.packages.write({"holidays.py": ""})
    repo.write({"src/desk/_version.py": "", "src/desk/uncommitted.py": ""})
    repo.write({".git/info/exclude": "uncommitted.py"})
    imports = "python -c 'import holidays, desk._version'"
    shop.configure(checks=[imports, "! python -c 'import desk.uncommitted'"])
    assert repo.sdd("deliver").code == 0
    assert "src/desk/_version.py" not in files(repo)


def test_what_the_setup_installs_stays_out_of_the_users_environment(shop, repo, active):
    install = "import sysconfig; open(sysconfig.get_path('purelib') + '/holidays.py', 'w')"
    shop.configure(setup=[f'python -c "{install}"'], checks=["python -c 'import holidays'"])
    assert repo.sdd("deliver").code == 0
    assert not list(active.packages.root.iterdir())


def test_the_agents_own_run_of_the_checks_imports_its_work(shop, repo, active):
    active.by_finder(repo.root)
    shop.configure(checks=[f"python {SEES_WORK}"])
    run_checks = "subprocess.call(['sdd-checks'])"
    shop.agent(f"assert {run_checks} == 1", LONGER, "os.utime('src/desk/__init__.py', (1, 1))",
               f"assert {run_checks} == 0")  # fmt: skip
    done = repo.sdd("deliver")
    assert done.code == 0, done.err


def test_bytecode_that_git_does_not_ignore_is_no_part_of_the_work(shop, repo, active):
    repo.commit({".gitignore": ".venv/\n"})
    active.by_path_file(repo.root)
    shop.configure(checks=[UNITTEST])
    shop.agent(LONGER, "subprocess.check_call(['sdd-checks'])")
    done = repo.sdd("deliver")
    assert done.code == 0, done.err
    assert not [path for path in files(repo) if path.endswith(".pyc")]


def test_verify_in_a_second_worktree_imports_that_one(shop, repo, active):
    active.by_path_file(repo.root)
    shop.configure(checks=[f"python {SEES_WORK}"])
    repo.git("worktree", "add", "-q", "-b", "mine", str(shop.outside / "mine"))
    mine = repo.at(shop.outside / "mine")
    mine.write({"src/desk/__init__.py": "DAYS = 21\n"})
    assert mine.sdd("verify", "renew", "--json").json["outcome"] == "verified"
