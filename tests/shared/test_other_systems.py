"""What differs on Windows and macOS, as far as any system can show it."""

import os
import random
import re
import stat
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import LOANS
from delivering import FOLDER, SPEC, WORK

from sdd import disk, git, process, wording
from sdd.batch_files import batch_line
from sdd.codebase.view import Codebase
from sdd.errors import SddError

SHIM = r"C:\Users\R & D (100%)\npm\claude.cmd"
AWKWARD = ["", "a b", '"', 'a"&b', "%PATH%", "%", "^", "a|b", "!x!", "C:\\a b\\", '\\"', "a=b,c;d"]


@pytest.fixture
def windows(monkeypatch):
    """Only these modules are told so. The standard library keeps to the real system."""
    told = SimpleNamespace(platform="win32", executable=sys.executable)
    for module in (disk, git, process, wording):
        monkeypatch.setattr(module, "sys", told)


def as_received(line):
    """The arguments after cmd.exe and the C runtime have read the line, by their known rules."""
    words = line.partition(" /c ")[2][1:-1]
    assert "%" not in words.replace("%%cd:~,%", "")
    words = words.replace("%cd:~,%", "")
    assert not re.search(r'[&|<>^()"]', re.sub('"[^"]*"', "", words))

    arguments = [""]
    is_quoted = False
    while words:
        piece = re.match(r'(\\*)"|\\+|.', words)
        words = words[piece.end() :]
        if piece[1] is None and piece[0] == " " and not is_quoted:
            arguments.append("")
        elif piece[1] is None:
            arguments[-1] += piece[0]
        else:
            pairs, is_escaped = divmod(len(piece[1]), 2)
            arguments[-1] += "\\" * pairs
            if is_escaped:
                arguments[-1] += '"'
            elif is_quoted and words.startswith('"'):
                arguments[-1] += '"'
                words = words[1:]
            else:
                is_quoted = not is_quoted
    return arguments


def test_any_argument_comes_through_a_batch_file_as_it_was():
    chance = random.Random(1)
    made_up = ["".join(chance.choices('a \\"%&^|<(é', k=chance.randrange(8))) for _ in range(500)]
    for word in AWKWARD + made_up:
        assert as_received(batch_line([SHIM, word, "last"])) == [SHIM, word, "last"]


@pytest.mark.skipif(sys.platform != "win32", reason="needs cmd.exe")
def test_and_through_a_real_one(tmp_path):
    script = "import sys; print(ascii(sys.argv[1:]))"
    (tmp_path / "show.cmd").write_text(f'@"{sys.executable}" -c "{script}" %*\n', "oem")
    with (
        (tmp_path / "out").open("wb") as out,
        process.spawn(["./show", *AWKWARD], cwd=tmp_path, stdout=out) as running,
    ):
        running.wait()
    assert (tmp_path / "out").read_text().strip() == ascii(AWKWARD)


@pytest.mark.parametrize(("word", "cause"), [("a\nb", "line break"), ("a" * 8200, "8,000")])
def test_what_a_batch_file_would_cut_off_is_refused(windows, tmp_path, word, cause):
    (tmp_path / "agent.cmd").touch()
    with pytest.raises(SddError, match=cause), process.spawn(["./agent", word], cwd=tmp_path):
        pass


def test_windows_finds_programs_by_their_endings(windows, folder):
    folder.write(dict.fromkeys(["npm/claude", "npm/claude.cmd", "own/a.cmd", "own/a.exe"], ""))
    path = f'"{folder.root / "npm"}";{folder.root / "own"}'
    assert process.find("claude", path=path) == str(folder.root / "npm/claude.cmd")
    assert process.find("a", path=path) == str(folder.root / "own/a.exe")
    assert process.find("a.cmd", path=path) == str(folder.root / "own/a.cmd")
    assert process.find("npm/claude", folder.root) == str(folder.root / "npm/claude.cmd")


def test_windows_takes_no_program_from_the_current_folder(windows, folder, monkeypatch):
    folder.write({"git.exe": "", "claude.cmd": ""})
    monkeypatch.chdir(folder.root)
    monkeypatch.setenv("PATH", f".;;{folder.root / 'none'}")
    with pytest.raises(FileNotFoundError), process.spawn(["claude"], cwd=folder.root):
        pass
    with pytest.raises(SddError, match="git is not on the PATH"):
        git.attempt(folder.root, "status")


def test_windows_waits_for_a_file_that_is_open_or_read_only(windows, tmp_path, monkeypatch):
    file = tmp_path / "spec.md"
    file.write_text("old")
    file.chmod(0o444)
    refusals = [PermissionError(), PermissionError()]
    replace = Path.replace

    def as_windows_does(draft, target):
        if not target.stat().st_mode & stat.S_IWRITE:
            raise PermissionError
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", as_windows_does)
    disk.write_text(file, "new")
    assert file.read_text() == "new" and stat.S_IMODE(file.stat().st_mode) == 0o444
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("renew-loans", "renew-loans"),
        ("Member's loans & fines", '"Member\'s loans & fines"'),
        (r"C:\work\library", r'"C:\work\library"'),
        ("@team", '"@team"'),
        ("", '""'),
        ("It's $5", "'It''s $5'"),
    ],
)
def test_a_suggested_command_is_quoted_for_windows(windows, word, typed):
    assert wording.shell_line(["sdd", "confirm", word]) == f"sdd confirm {typed}"


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_whole_path_may_reach_the_root_through_a_link(repo, tmp_path):
    (tmp_path / "tmp").symlink_to(tmp_path)
    codebase = Codebase(repo.root)
    assert codebase.find(f"{tmp_path}/tmp/library/src/loans.py") == "src/loans.py"
    assert codebase.relative(f"{tmp_path}/tmp/library") == ""
    with pytest.raises(SddError, match="outside the project"):
        codebase.relative(f"{tmp_path}/tmp/library/../other.py")


def test_a_clone_with_windows_line_ends_sees_no_drift_and_delivers(shop, repo):
    linked = SPEC.format("Borrow").replace("\n\n####", "\n\n- Code: `src/loans.py::lend`\n\n####")
    repo.write({f"{FOLDER}/specs/loans/spec.md": linked})
    repo.sdd("new", "fines", "lend a book", "--engine", "survey")
    shop.share()
    clone = shop.clone("windows", "-c", "core.autocrlf=true")
    assert clone.read("src/loans.py") == LOANS.replace("\n", "\r\n")
    assert clone.sdd("check", "--json").json == repo.sdd("check", "--json").json

    shop.agent(WORK)
    assert clone.sdd("deliver", "renew", "--json").json["outcome"] == "merged"
    clone.git("pull", "-q")
    repo.git("pull", "-q")
    assert "\r" not in repo.read("openspec/specs/loans/spec.md")
    for checkout in (repo, clone):
        [spec] = checkout.sdd("list", "--specs", "--json").json["specs"]
        assert (spec["linked"], spec["drifted"]) == (1, 0)
        assert not checkout.git("status", "--porcelain")
