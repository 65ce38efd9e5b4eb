"""Every test gets its own home folder, no credentials, and real files in a real repository."""

import gc
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from messages import Server

from sdd.cli.main import run

# For their fixtures.
pytest_plugins = ["chat_server", "delivering", "editing", "real_clients", "reviews", "sandboxes"]
pytest.register_assert_rewrite("archiving", "surveying")

# A shell's background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
# As the program does. With the SDKs loaded, each search for cycles is slow.
gc.set_threshold(10_000)

AGENTS = {"claude", "opencode", "codex", "gemini"}
HIDDEN_VARIABLES = (
    *("ANTHROPIC", "CLAUDE", "OPENCODE", "OPENAI", "GEMINI", "ENGRAM"),
    *("GIT", "GH_", "XDG_", "SDD_", "SSL_CERT_"),
)
NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]|[^.][ .]$')
MAX_ID_LENGTH = 200
# A throwaway repository needs no housekeeping, which is one more process after each commit or push.
GIT_CONFIG = """\
[user]
name = tester
email = tester@example.invalid
[core]
fsync = none
[maintenance]
auto = false
[receive]
autogc = false
"""

LOANS = '''"""Lending books."""

from datetime import date, timedelta

LOAN_DAYS = 14


def lend(member, book, today: date):
    """Lend a book and set its due date."""
    loan = {"member": member, "book": book, "due": today + timedelta(days=LOAN_DAYS)}
    return loan


def give_back(loan):
    loan["returned"] = True
'''
LIBRARY = {
    "README.md": "# Library\n\nMembers borrow books.\n",
    "src/loans.py": LOANS,
    "src/fines.py": "def fine(days_late):\n    return 20 * days_late\n",
    "tests/test_loans.py": "from loans import lend\n\n\ndef test_lend():\n    assert lend\n",
}


def pytest_make_parametrize_id(val):
    """A test's name goes into a variable, and Windows allows one only 32,767 characters."""
    if isinstance(val, str | bytes) and len(val) > MAX_ID_LENGTH:
        return ascii(val[:MAX_ID_LENGTH])
    return None


def ticket(front="status: ready", title="Renew loans"):
    """The text of a complete ticket."""
    return (
        f"---\n{front}\n---\n# {title}\n\n## Why\nMembers want to keep books longer.\n\n"
        "## What Changes\n- Loans can be renewed\n\n## Approach\nMove the due date.\n\n"
        "## Acceptance Criteria\n- [ ] Renewing adds 14 days\n"
    )


class Result:
    """How a command ended. If it failed, the test must look at `code`, `err` or `json`."""

    def __init__(self, code, out, err):
        self._code = code
        self.out = out
        self._err = err
        self.unnoticed_failure = code != 0

    @property
    def code(self):
        self.unnoticed_failure = False
        return self._code

    @property
    def err(self):
        self.unnoticed_failure = False
        return self._err

    @property
    def json(self):
        self.unnoticed_failure = False
        return json.loads(self.out)

    def __repr__(self):
        return f"Result(code={self._code}, out={self.out!r}, err={self._err!r})"


_results = []  # Of every command that the current test has run.


@pytest.fixture(autouse=True)
def no_unnoticed_failure():
    """A command that only sets the scene, or whose output must lack something, has to succeed."""
    _results.clear()
    yield
    failures = [result for result in _results if result.unnoticed_failure]
    if failures:
        pytest.fail(f"A command failed, and the test never looked: {failures}", pytrace=False)


class Repo:
    """A folder, with ways to fill it and to run git and sdd in it."""

    def __init__(self, root: Path, capsys, monkeypatch):
        self.root = root
        self._capsys = capsys
        self._monkeypatch = monkeypatch
        root.mkdir(parents=True, exist_ok=True)

    def at(self, root: Path):
        """Another folder, which is made if it is missing."""
        return Repo(root, self._capsys, self._monkeypatch)

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            if os.name == "nt" and any(map(NOT_ON_WINDOWS.search, path.parts[1:])):
                pytest.skip(f"Windows allows no file to be named {name!r}")
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = content.encode()
            path.write_bytes(content)

    def read(self, name):
        """A file's text, with its line ends as they are."""
        return (self.root / name).read_bytes().decode()

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.root, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files=None, message="Change things"):
        """Write these files, and commit them with whatever else has changed."""
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def sdd(self, command, *args, stdin=""):
        """Run a command in this process."""
        self._monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        self._capsys.readouterr()  # Drop what was printed before.
        code = run([command, "-C", str(self.root), *args])
        out, err = self._capsys.readouterr()
        result = Result(code, out, err)
        _results.append(result)
        return result

    def spawn(self, *args, **options):
        """Start a command as a process of its own, for races and signals."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        argv = [sys.executable, "-m", "sdd", *args]
        return subprocess.Popen(argv, cwd=self.root, **(pipes | options))


@pytest.fixture(scope="session")
def path_without_agents(tmp_path_factory):
    """An agent that happens to be installed must never be found, though git may live beside it."""
    folders = []
    for folder in filter(os.path.isdir, os.get_exec_path()):
        programs = list(Path(folder).glob("*"))
        harmless = [program for program in programs if program.stem not in AGENTS]
        if harmless == programs:
            folders.append(folder)
        elif os.name != "nt":  # Links need a privilege there, so the whole folder is left out.
            mirror = tmp_path_factory.mktemp("bin")
            for program in harmless:
                (mirror / program.name).symlink_to(program.absolute())
            folders.append(str(mirror))
    return os.pathsep.join(folders)


@pytest.fixture(scope="session")
def isolate(tmp_path_factory, path_without_agents):
    """A function that cuts the environment off from the user's, and returns the new home folder."""
    homes = tmp_path_factory.mktemp("homes")
    empty = tmp_path_factory.mktemp("empty")

    def isolate(monkeypatch):
        for name in list(os.environ):
            if name.startswith(HIDDEN_VARIABLES) and not name.startswith("SDD_TEST_"):
                monkeypatch.delenv(name)
        home = Path(tempfile.mkdtemp(dir=homes))
        (home / ".gitconfig").write_text(GIT_CONFIG)
        variables = {
            "HOME": home,
            "USERPROFILE": home,
            "APPDATA": home / ".config",  # So that a test has one place for each on any system.
            "LOCALAPPDATA": home / ".local/share",
            "SDD_CACHE_DIR": home / "cache",
            "SDD_STATE_DIR": home / "state",
            "PATH": path_without_agents,
            "NO_PROXY": "127.0.0.1,localhost",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TEMPLATE_DIR": empty,  # Or each repository gets a dozen sample hooks.
            "SSL_CERT_DIR": empty,  # No test speaks TLS, yet each client would load every root.
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        return home

    return isolate


@pytest.fixture(autouse=True)
def isolated(isolate, monkeypatch):
    """The test's own home folder."""
    return isolate(monkeypatch)


@pytest.fixture
def folder(tmp_path, capsys, monkeypatch):
    """An empty folder without git."""
    return Repo(tmp_path / "library", capsys, monkeypatch)


@pytest.fixture(scope="session")
def committed_library(tmp_path_factory, isolate):
    """The folder that `repo` copies, which is quicker than committing it for each test."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        isolate(monkeypatch)
        library = Repo(tmp_path_factory.mktemp("library"), capsys=None, monkeypatch=None)
        library.git("init", "-q", "-b", "main")
        library.commit(LIBRARY, "Lend books")
    return library.root


@pytest.fixture
def repo(folder, committed_library):
    """A small lending library, committed on `main`."""
    shutil.copytree(
        committed_library, folder.root, copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    folder.git("update-index", "--refresh")  # The index still describes the original files.
    return folder


@pytest.fixture
def model(monkeypatch):
    """The scripted model, with the anthropic engine pointed at it."""
    server = Server()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    yield server
    server.close()
    assert not server.violations


@pytest.fixture
def client():
    """The path of a real client that was installed for the tests, or a skip."""

    def find(name):
        prefix = os.environ.get("SDD_TEST_CLIENTS")
        path = Path(prefix or "", "node_modules", ".bin", name)
        if not prefix or not path.exists():
            pytest.skip(f"{name} is not installed in the npm prefix that SDD_TEST_CLIENTS names")
        return path

    return find
