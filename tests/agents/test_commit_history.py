"""`history` gives a commit's diff and the commits behind lines, and no hidden file's text."""

import pytest
from conftest import LOANS
from installed import ask

SECRET = "".join(f"the hidden words, part {number}\n" for number in range(9))


def shown(repo, commit="HEAD", **arguments):
    return ask(repo, "history", commit=commit, **arguments)


def test_a_commit_gives_its_message_and_its_diff_with_source_first(repo):
    files = {
        "README.md": "Three weeks.\n",
        "src/loans.py": LOANS.replace("14", "21"),
        "uv.lock": "x",
    }
    repo.commit(files, "Lend for longer\n\nMembers asked for it.")
    text = shown(repo)
    assert "tester\nLend for longer\n\nMembers asked for it.\n\nsrc/loans.py\n@@ -2,7 +2,7" in text
    assert "-LOAN_DAYS = 14\n+LOAN_DAYS = 21" in text and "+Three weeks." in text
    assert text.endswith("[Cut. It also changed: uv.lock (added). Give one as `path`.]")
    assert "LOAN_DAYS" not in shown(repo, path="*.md")
    assert "+def fine(days_late):" in shown(repo, "HEAD~")


def test_a_long_diff_says_how_to_go_on(repo):
    repo.commit({"big.py": "".join(f"value_{number} = 0\n" for number in range(1, 3000))})
    rest = shown(repo).rpartition('lines="')[2].partition('"')[0]
    assert f"big.py (added)\n+value_{rest.partition('-')[0]} = 0" in shown(repo, lines=rest)


def test_lines_are_traced_as_they_stand_now_through_a_rename(repo):
    repo.commit({"src/loans.py": LOANS.replace("14", "21")}, "Lend for longer")
    repo.git("mv", "src/loans.py", "src/lending.py")
    repo.commit({"src/lending.py": LOANS.replace(" = 14", "=21")}, "Reformat")
    repo.write({"src/lending.py": "import os\n" + repo.read("src/lending.py")})
    rows = ask(repo, "history", path="lending.py", lines="1,6-7").split("\n")
    assert rows[:2] == ["src/lending.py:1,6-7", "Not committed in this file: 1"]
    assert {row.split(" ", 2)[2] for row in rows[2:]} == {
        "Reformat (last changed 6)",
        "Lend for longer (an earlier version)",
        "Lend books (last changed 7)",
    }
    assert ask(repo, "history", symbol="give_back").endswith("Lend books (last changed 15-16)")


@pytest.mark.parametrize(
    "names",
    [
        [".env", "notes.txt"],
        ["notes.txt", "more.txt", "server.pem"],
        ["notes.txt", "private/notes.txt"],
        ["private/notes.txt", "notes.txt", "more.txt"],
    ],
)
def test_a_file_that_was_ever_hidden_has_no_diff_under_any_name(repo, names):
    config = 'sdd:\n  exclude: ["private/**"]\n'
    repo.commit({"openspec/config.yaml": config, "private/.keep": "", names[0]: SECRET})
    for step, name in enumerate(names[1:]):
        repo.git("mv", names[step], name)
        repo.commit({"src/fines.py": f"RATE = {step}\n"})
        repo.commit({name: repo.read(name) + "one more\n"})
    repo.git("rm", "-q", names[-1])
    repo.commit()
    texts = "".join(shown(repo, commit) for commit in repo.git("rev-list", "HEAD").split())
    assert "+RATE = 0" in texts and "notes.txt" in texts
    for hidden in ("hidden words", ".env", "server.pem", "private/notes"):
        assert hidden not in texts


def test_a_rename_that_is_staged_or_made_in_a_merge_hides_too(repo):
    repo.commit({"a.txt": SECRET, "b.txt": SECRET.replace("part", "other piece").upper()})
    added = repo.git("rev-parse", "HEAD")
    repo.git("checkout", "-q", "-b", "side")
    repo.commit({"side.py": ""})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "side")
    repo.git("mv", "a.txt", "a.key")
    repo.commit()
    repo.git("mv", "b.txt", "b.key")
    assert shown(repo, added).count("Its text isn't shown") == 2
    assert "[A merge." in shown(repo)


def test_nothing_ignored_stashed_or_outside_the_root_is_shown(repo):
    repo.commit({"app/local.txt": SECRET, "app/conf": "a\n", "outer.txt": SECRET.upper()})
    repo.git("rm", "-q", "--cached", "app/local.txt")
    repo.git("rm", "-q", "app/conf")
    repo.git("mv", "outer.txt", "app/inner.txt")
    repo.commit({"app/.gitignore": "local.txt\n", "app/conf/.env": SECRET + "x" * 900})
    repo.write({"app/inner.txt": SECRET, "app/openspec/.keep": ""})
    repo.git("stash", "-q")
    app = repo.at(repo.root / "app")
    texts = shown(app) + shown(app, "HEAD~") + shown(app, path="conf")
    assert "conf (deleted)\n-a" in texts
    assert "hidden words" not in texts.lower() and "outer" not in texts
    for revision in ("stash", "HEAD:app/conf/.env", "HEAD~..HEAD", "--all"):
        assert "is not one commit" in shown(app, revision)


def test_a_secret_that_was_taken_out_of_the_source_is_scrubbed(repo):
    key = "-----BEGIN PRIVATE KEY-----\nbWFkZSB1cCBmb3IgYSB0ZXN0\n-----END PRIVATE KEY-----"
    repo.commit({"src/fines.py": f'KEY = """\n{key}\n"""\npassword = "hunter2x9"\n'})
    repo.commit({"src/fines.py": "KEY = None\n"})
    text = shown(repo)
    assert '-password = "[redacted]"' in text and "bWFk" not in text and "+KEY = None" in text


def test_no_program_of_the_repository_s_is_run(repo):
    repo.commit({".gitattributes": "*.py diff=x filter=x\n", "src/fines.py": "RATE = 1\n"})
    for key in ("diff.x.textconv", "diff.x.command", "diff.external", "filter.x.clean"):
        repo.git("config", key, "touch ran; cat")
    repo.git("config", "blame.ignoreRevsFile", "absent")
    repo.write({"src/fines.py": "RATE = 1\nMORE = 2\n"})
    assert "+RATE = 1" in shown(repo)
    assert "(last changed 1)" in ask(repo, "history", path="src/fines.py", start=1, end=2)
    assert not (repo.root / "ran").exists()
