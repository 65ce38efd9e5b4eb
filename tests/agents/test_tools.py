"""The five read tools, called by the scripted model in the course of `sdd explore`."""

import sys
from typing import NamedTuple

import pytest
from conftest import LIBRARY
from messages import call
from scripts import explored

SECRETS = [".env", "app/.env.local", "keys/id_rsa", "tls/server.PEM", "vault/notes.py"]


class Answer(NamedTuple):
    text: str
    is_error: bool


@pytest.fixture
def answers(model):
    """What the model is told, in order, when it makes these calls in one turn."""

    def answers(repo, *calls):
        model.will(list(calls), explored(areas=[]))
        assert repo.sdd("explore", "zzz").code == 0
        return [Answer(result["content"], result["is_error"]) for result in model.results()]

    return answers


@pytest.fixture(params=["git", "no git"])
def guarded(request, folder):
    folder.write(LIBRARY | dict.fromkeys(SECRETS, "swordfish = 1\n"))
    folder.write({".gitignore": "build/\n", "build/out.py": "swordfish = 2\n"})
    folder.write({"openspec/config.yaml": "sdd:\n  exclude: ['vault/**']\n"})
    if request.param == "git":
        folder.git("init", "-q")
        folder.commit()
    folder.write({"src/untracked.py": "fresh = 1\n"})
    return folder


def test_hidden_files_never_show(guarded, answers):
    hidden = [*SECRETS, "build/out.py", ".git/config"]
    everything = answers(
        guarded,
        call("list"),
        call("search", pattern="swordfish|fresh"),
        call("survey", topic="swordfish fresh"),
        call("history"),
        call("history", text="swordfish"),
    )
    text = "\n".join(answer.text for answer in everything)
    assert "1\tfresh = 1" in text and "swordfish =" not in text
    assert not any(path in text for path in hidden)

    reads = [call("read", path=path) for path in hidden]
    searches = [call("search", pattern=".", path=path) for path in hidden]
    assert all(answer.is_error for answer in answers(guarded, *reads, *searches))
    histories = answers(guarded, *(call("history", path=path) for path in hidden))
    assert {answer.text for answer in histories} == {"No commits found."}


def test_no_tool_leaves_the_root(repo, tmp_path, answers):
    outside = tmp_path / "out.txt"
    outside.write_text("swordfish")
    calls = []
    for path in ("../out.txt", "src/../../out.txt", "..\\out.txt", str(outside), "a\0"):
        calls += [call(tool, path=path) for tool in ("read", "list", "history")]
        calls.append(call("search", pattern="sword", path=path))
    for made, answer in zip(calls, answers(repo, *calls), strict=True):
        assert answer.is_error and "outside the project" in answer.text, made


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_links_lead_only_to_visible_files(repo, tmp_path, answers):
    repo.at(tmp_path / "out").write({"fines.py": "swordfish"})
    repo.commit({"lib/fines.py": "x", ".env": "swordfish"})
    (repo.root / "lib").rename(tmp_path / "old")
    links = {"lib": tmp_path / "out", "a.py": tmp_path / "out/fines.py", "b.py": ".env"}
    for name, target in (links | {"alias.py": "src/fines.py"}).items():
        (repo.root / name).symlink_to(target)
    search, alias, *others = answers(
        repo,
        call("search", pattern="swordfish"),
        *(call("read", path=path) for path in ("alias.py", "lib/fines.py", "a.py", "b.py")),
    )
    assert search.text.startswith("No match")
    assert alias.text.startswith("src/fines.py (2 lines)")
    assert [answer.is_error for answer in others] == [True] * 3


def test_history_shows_deleted_files_but_not_those_now_ignored(repo, answers):
    repo.commit({"old.py": "legacy", "dump.sql": "legacy"}, "Add legacy")
    repo.git("rm", "-q", "old.py", "dump.sql")
    repo.commit({".gitignore": "*.sql"}, "Drop legacy")
    (history,) = answers(repo, call("history", text="legacy"))
    assert "Drop legacy\n  old.py\n" in history.text and "dump.sql" not in history.text


def test_a_long_file_gives_its_outline_and_says_how_to_go_on(repo, answers):
    repo.write({"big.py": "".join(f"def f{n}():\n    return '{'x' * 80}'\n" for n in range(2000))})
    head, rest, search, past_the_end = answers(
        repo,
        call("read", path="big.py"),
        call("read", path="big.py", start=81),
        call("search", pattern="x"),
        call("read", path="big.py", start=4001),
    )
    assert "Outline:\n1-2 f0\n3-4 f1" in head.text and head.text.endswith("`symbol` or `lines`.]")
    for bounded in (rest, search):
        assert len(bounded.text) < 25_000 and "[Cut" in bounded.text
    assert "has 4000 lines" in past_the_end.text


def test_big_listings_and_searches_are_cut_and_say_so(repo, answers):
    repo.write({f"many/file_number_{n:04}.py": "hit\n" for n in range(900)})
    top, inside, matching, search = answers(
        repo,
        call("list"),
        call("list", path="many"),
        call("list", path="many/*089*.py"),
        call("search", pattern="hit"),
    )
    assert "many/ (900 files)" in top.text
    assert "[Cut" in inside.text and "Also in" in search.text
    assert matching.text.count("\n") == 10


def test_odd_names_and_encodings_are_read_and_searched_alike(repo, answers):
    name = "-dir é/a b [1].py"
    repo.write({name: b"\xef\xbb\xbfone(\r\nt\xe9o\r\n", "logo.png": b"one(\0"})
    read, search, binary, like_a_flag = answers(
        repo,
        call("read", path=f"./{name}"),
        call("search", pattern="one("),
        call("read", path="logo.png"),
        call("search", pattern="--help"),
    )
    lines = "1\tone(\n2\tt\ufffdo"
    assert read.text.endswith(lines) and search.text.endswith(f"plain text.\n\n{name}\n{lines}")
    assert "binary" in binary.text
    assert like_a_flag.text.startswith("No match")


def test_a_file_name_alone_is_enough_unless_it_is_ambiguous(repo, answers):
    (read,) = answers(repo, call("read", path="fines.py"))
    assert read.text.startswith("src/fines.py (2 lines)")
    repo.write({"old/fines.py": ""})
    (refusal,) = answers(repo, call("read", path="fines.py"))
    assert refusal.is_error and "old/fines.py" in refusal.text and "src/fines.py" in refusal.text


def test_a_submodules_files_are_visible(repo, tmp_path, answers):
    inner = repo.at(tmp_path / "inner")
    inner.git("init", "-q")
    inner.commit({"core.py": "kernel = 1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "lib")
    (search,) = answers(repo, call("search", pattern="kernel"))
    assert search.text == "lib/core.py\n1\tkernel = 1"


def test_a_repository_with_no_commit_has_files_and_no_history(folder, answers):
    folder.git("init", "-q")
    folder.write(LIBRARY)
    listing, history = answers(folder, call("list"), call("history"))
    assert "src/loans.py" in listing.text and history.text == "No commits found."


def test_the_map_keeps_dot_folders_shut_and_the_list_opens_them(repo, editor):
    repo.write({".github/a.yml": "", ".github/workflows/b.yml": ""})
    brief = editor.gets("brief", role="explorer", topic="loans")
    assert "<map>\n.github/ (2 files)\nREADME.md\nsrc/fines.py\n" in brief
    assert ".github/workflows/b.yml" in editor.gets("list")
