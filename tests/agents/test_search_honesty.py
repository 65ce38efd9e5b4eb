"""`search` and `history` say "nothing" only where they looked, and stay within bounds."""

import subprocess
import tracemalloc

import pytest
from messages import call
from scripts import explored

from sdd import git
from sdd.agents import path_globs
from sdd.agents.reader import Reader
from sdd.agents.toolbox import Toolbox
from sdd.errors import SddError
from sdd.exploring.explorer import EXPLORER
from sdd.project.project import Project


def ask(repo, tool, **arguments):
    return Toolbox(Reader(Project(repo.root)), [EXPLORER]).call(tool, arguments)


def test_a_model_finds_text_whatever_gitattributes_says_and_however_it_globs(repo, model):
    repo.commit({".gitattributes": "*.sql -diff\n", "db/.gitattributes": "*.ddl binary\n"})
    repo.commit(dict.fromkeys(["db/a.sql", "db/b.ddl"], "CREATE TABLE renewals (id int);\n"))
    searches = [
        call("search", pattern="CREATE TABLE"),
        call("search", pattern="LOAN_DAYS", path="src/*.{py,js}"),
    ]
    model.will(searches, explored(areas=[]))
    repo.sdd("explore", "zzz")
    tables, days = (result["content"] for result in model.results())
    assert "db/a.sql\n1\tCREATE" in tables and "db/b.ddl\n1\tCREATE" in tables
    assert "5\tLOAN_DAYS = 14" in days


def test_a_pattern_that_git_gives_up_on_is_a_failure(repo):
    repo.write({"src/limits.py": "max renewals = 2\n", "notes.txt": "word " * 40 + "! x = 2\n"})
    answer = ask(repo, "search", pattern=r"^(\w+\s?)+= \d")
    assert answer.is_error and "The search failed" in answer.text
    assert "max renewals" in ask(repo, "search", pattern=r"^(\w+\s?)+= \d", path="src").text


@pytest.mark.parametrize("flag", ["-c", "-n", "-l"])
@pytest.mark.parametrize(("status", "words"), [(git.TIMED_OUT, "30 seconds"), (-9, "failed")])
def test_whichever_call_of_git_fails_the_search_says_so(repo, monkeypatch, flag, status, words):
    attempt = git.attempt

    def failing(cwd, *args, **options):
        if args[0] == "grep" and flag in args:
            return subprocess.CompletedProcess(args, status, "", "")
        return attempt(cwd, *args, **options)

    monkeypatch.setattr(git, "attempt", failing)
    answer = ask(repo, "search", pattern="LOAN_DAYS")
    assert answer.is_error and words in answer.text


def test_a_git_that_never_answers_is_stopped(repo):
    wait = ["-c", "alias.wait=!sleep 2 >/dev/null", "wait"]
    assert git.attempt(repo.root, *wait, timeout=0.1, max_bytes=10).returncode == git.TIMED_OUT


def test_files_that_were_skipped_are_named(repo, monkeypatch):
    monkeypatch.setattr("sdd.codebase.search.MAX_FILE_BYTES", 1_000_000)
    skipped = {"a.sql": "lend".encode("utf-16"), "b.db": b"\0lend", "c.log": "lend\n" * 300_000}
    repo.write(skipped | {"empty.py": "", "blank.py": "\n"})
    notes = (
        "[Skipped as UTF-16 or UTF-32, and not searched: a.sql]",
        "[Skipped as binary, and not searched: b.db]",
        "[Skipped as over 1 MB, and not searched: c.log]",
    )
    nothing = ask(repo, "search", pattern="absent").text.splitlines()
    assert nothing[0] == "No match in 6 files." and sorted(nothing[2:]) == sorted(notes)
    something = ask(repo, "search", pattern="lend").text
    assert "def lend" in something and all(note in something for note in notes)


def test_files_that_are_not_checked_out_are_named_unless_hidden(repo):
    repo.commit({"src/.env": "KEY=1"})
    repo.git("sparse-checkout", "set", "tests")
    submodule = f"160000,{repo.git('rev-parse', 'HEAD')},tests/shared"
    repo.git("update-index", "--add", "--cacheinfo", submodule)
    note = (
        "[Skipped as not checked out, and not searched: src/fines.py, src/loans.py, tests/shared]"
    )
    assert ask(repo, "search", pattern="LOAN_DAYS").text == f"No match in 2 files.\n\n{note}"
    assert ask(repo, "search", pattern="LOAN_DAYS", path="*.md").text == "No match in 1 file."


@pytest.mark.parametrize(("pattern", "is_told"), [(r"14\n+def", True), (r"z[^\n]*z\\n", False)])
def test_a_pattern_for_several_lines_is_told_that_it_cannot_match(repo, pattern, is_told):
    assert ("searched by itself" in ask(repo, "search", pattern=pattern).text) == is_told


def test_a_flood_of_matches_takes_little_memory_and_hides_no_other_file(repo):
    flood = "renewed ok\n" * 1_000_000
    repo.write({"a.log": "renewed " * 200_000, "server.log": flood + "lost\n", "z.log": "renewed"})
    tracemalloc.start()
    text = ask(repo, "search", pattern="renewed").text
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30_000_000
    assert "a.log\n1\trenewed" in text and "z.log\n1\trenewed" in text
    assert "98\trenewed ok\n[999902 more in this file]" in text
    assert ask(repo, "search", pattern="^lost").text == "server.log\n1000001\tlost"


def test_long_lines_around_a_match_never_crowd_it_out(repo):
    filler = f"{'x' * 600}\n" * 4
    repo.write({f"f{number}.txt": f"{filler * 2}needle\n{filler}" for number in range(10)})
    assert ask(repo, "search", pattern="needle").text.count("9\tneedle") == 10


@pytest.mark.parametrize("pattern", ["^first$", "^second$", r"^\w+d$", "t$|zzz"])
def test_anchors_match_in_a_file_saved_on_windows(repo, pattern):
    repo.write({"win.txt": b"\xef\xbb\xbffirst\r\nsecond\r\n"})
    answer = ask(repo, "search", pattern=pattern, path="win.txt")
    assert answer.text == "win.txt\n1\tfirst\n2\tsecond"


PATHS = ["a.py", "app/[id]/page.tsx", "src/B.js", "src/a.py", "src/deep/c.py", "tests/t1.py"]


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("src/*.{py,js}", ["src/B.js", "src/a.py"]),
        ("{src/deep,tests}", ["src/deep/c.py", "tests/t1.py"]),
        ("src/{a.{py,js}, b.js}", ["src/B.js", "src/a.py"]),
        ("a.*", ["a.py", "src/a.py"]),
        ("src/**/*.py", ["src/a.py", "src/deep/c.py"]),
        ("**/deep", ["src/deep/c.py"]),
        ("tests/t?.py", ["tests/t1.py"]),
        ("tests/t[0-9].py", ["tests/t1.py"]),
        ("app/[id]/*.tsx", ["app/[id]/page.tsx"]),
        ("src/[", []),
        ("*a" * 40 + "b", []),
        ("**/" * 200 + "b", []),
    ],
)
def test_a_glob_stands_for_its_files(glob, expected):
    assert path_globs.matching(glob, [*PATHS, "a" * 200 + "/a" * 50]) == expected


def test_a_glob_with_too_many_alternatives_is_refused():
    with pytest.raises(SddError, match="100 alternatives"):
        path_globs.matching("{a,b}" * 50, PATHS)


@pytest.mark.parametrize("tool", ["search", "list", "history"])
def test_a_form_that_is_no_glob_is_named_as_the_trouble(repo, tool):
    for path in ("src,tests", "!*.md", "src/(a|b).py"):
        answer = ask(repo, tool, path=path, pattern="lend")
        assert answer.is_error and "{a,b}" in answer.text


def test_history_takes_globs_even_of_files_that_are_gone(repo):
    repo.commit({"src/old.js": "1"}, "Add a script")
    repo.git("rm", "-q", "src/old.js")
    repo.commit(message="Drop the script")
    repo.git("config", "log.showRoot", "false")
    text = ask(repo, "history", path="src/*.{py,js}").text
    assert "Drop the script\n  src/old.js" in text and "src/fines.py, src/loans.py" in text
    assert "README" not in text


def test_history_owns_up_to_commits_that_it_did_not_read(repo, monkeypatch):
    monkeypatch.setattr("sdd.agents.tools.git_log.MAX_COMMITS", 1)
    for number in range(6):
        repo.commit({".env": f"KEY={number}"})
    assert ask(repo, "history").text.startswith("[Cut: there are older commits")


def test_history_of_a_huge_commit_is_cut(repo, monkeypatch):
    monkeypatch.setattr("sdd.codebase.commit_log._MAX_LOG_BYTES", 100)
    repo.commit({f"file{number}.py": "" for number in range(30)}, "Add many")
    text = ask(repo, "history").text
    assert "Add many\n  file0.py" in text and "[Cut" in text and "Lend books" not in text


def test_history_owns_up_to_a_shallow_clone_an_inner_repository_and_damage(repo, tmp_path):
    repo.commit({"src/fines.py": "changed"})
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), "inner")
    assert "shallow" in ask(repo.at(repo.root / "inner"), "history", text="days_late").text
    assert "repository of its own" in ask(repo, "history", path="inner/src/fines.py").text

    blob = repo.git("rev-parse", "HEAD~:src/fines.py")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).rename(tmp_path / "lost")
    answer = ask(repo, "history", text="days_late")
    assert answer.is_error and "can't be read" in answer.text
