"""The five read tools, called as a model calls them."""

import sys

import pytest
from conftest import LIBRARY

from sdd.agents.reader import Reader
from sdd.agents.toolbox import Toolbox
from sdd.exploring.explorer import EXPLORER
from sdd.project.project import Project

SECRETS = [".env", "app/.env.local", "keys/id_rsa", "tls/server.PEM", "vault/notes.py"]


def toolbox(repo):
    box = Toolbox(Reader(Project.find(repo.root)), [EXPLORER])
    return lambda name, /, **arguments: box.call(name, arguments)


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


def test_hidden_files_never_show(guarded):
    tool = toolbox(guarded)
    everything = [tool("list"), tool("search", pattern="swordfish|fresh"), tool("history")]
    everything += [tool("survey", topic="swordfish fresh"), tool("history", text="swordfish")]
    text = "\n".join(outcome.text for outcome in everything)
    assert "1\tfresh = 1" in text and "swordfish =" not in text
    for path in [*SECRETS, "build/out.py", ".git/config"]:
        assert path not in text
        assert tool("read", path=path).is_error and tool("search", pattern=".", path=path).is_error
        assert tool("history", path=path).text == "No commits found."


@pytest.mark.parametrize(
    "path", ["../out.txt", "src/../../out.txt", "..\\out.txt", "{outside}", "a\0"]
)
def test_no_tool_leaves_the_root(repo, tmp_path, path):
    (tmp_path / "out.txt").write_text("swordfish")
    tool, path = toolbox(repo), path.format(outside=tmp_path / "out.txt")
    for name in ("read", "list", "history"):
        assert "outside the project" in tool(name, path=path).text
    assert tool("search", pattern="sword", path=path).is_error


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_links_lead_only_to_visible_files(repo, tmp_path):
    repo.at(tmp_path / "out").write({"fines.py": "swordfish"})
    repo.commit({"lib/fines.py": "x", ".env": "swordfish"})
    (repo.root / "lib").rename(tmp_path / "old")
    links = {"lib": tmp_path / "out", "a.py": tmp_path / "out/fines.py", "b.py": ".env"}
    for name, target in (links | {"alias.py": "src/fines.py"}).items():
        (repo.root / name).symlink_to(target)
    tool = toolbox(repo)
    assert all(tool("read", path=path).is_error for path in ("lib/fines.py", "a.py", "b.py"))
    assert tool("search", pattern="swordfish").text.startswith("No match")
    assert tool("read", path="alias.py").text.startswith("src/fines.py (2 lines)")


def test_history_shows_deleted_files_but_not_those_now_ignored(repo):
    repo.commit({"old.py": "legacy", "dump.sql": "legacy"}, "Add legacy")
    repo.git("rm", "-q", "old.py", "dump.sql")
    repo.commit({".gitignore": "*.sql"}, "Drop legacy")
    text = toolbox(repo)("history", text="legacy").text
    assert "Drop legacy\n  old.py\n" in text and "dump.sql" not in text


def test_a_long_file_gives_its_outline_and_says_how_to_go_on(repo):
    repo.write({"big.py": "".join(f"def f{n}():\n    return '{'x' * 80}'\n" for n in range(2000))})
    tool = toolbox(repo)
    head = tool("read", path="big.py").text
    assert "Outline: 1 f0; 3 f1" in head and head.endswith("Read on with start=81.]")
    for bounded in (tool("read", path="big.py", start=81), tool("search", pattern="x")):
        assert len(bounded.text) < 25_000 and "[Cut" in bounded.text
    assert "has 4000 lines" in tool("read", path="big.py", start=4001).text


def test_big_listings_and_searches_are_cut_and_say_so(repo):
    repo.write({f"many/file_number_{n:04}.py": "hit\n" for n in range(900)})
    tool = toolbox(repo)
    assert "many/ (900 files)" in tool("list").text
    assert (
        "[Cut" in tool("list", path="many").text and "Also in" in tool("search", pattern="hit").text
    )
    assert tool("list", path="many/*089*.py").text.count("\n") == 10


def test_odd_names_and_encodings_are_read_and_searched_alike(repo):
    name = "-dir é/a b [1].py"
    repo.write({name: b"\xef\xbb\xbfone(\r\nt\xe9o\r\n", "logo.png": b"one(\0"})
    tool = toolbox(repo)
    assert tool("read", path=f"./{name}").text.endswith("1\tone(\n2\tt\ufffdo")
    assert tool("search", pattern="one(").text.endswith(
        f"plain text.\n\n{name}\n1\tone(\n2\tt\ufffdo"
    )
    assert "binary" in tool("read", path="logo.png").text
    assert tool("search", pattern="--help").text.startswith("No match")


def test_a_file_name_alone_is_enough_unless_it_is_ambiguous(repo):
    assert toolbox(repo)("read", path="fines.py").text.startswith("src/fines.py (2 lines)")
    repo.write({"old/fines.py": ""})
    refusal = toolbox(repo)("read", path="fines.py")
    assert refusal.is_error and "old/fines.py" in refusal.text and "src/fines.py" in refusal.text


def test_a_submodules_files_are_visible(repo, tmp_path):
    inner = repo.at(tmp_path / "inner")
    inner.git("init", "-q")
    inner.commit({"core.py": "kernel = 1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "lib")
    assert toolbox(repo)("search", pattern="kernel").text == "lib/core.py\n1\tkernel = 1"


def test_a_repository_with_no_commit_has_files_and_no_history(folder):
    folder.git("init", "-q")
    folder.write(LIBRARY)
    tool = toolbox(folder)
    assert "src/loans.py" in tool("list").text and tool("history").text == "No commits found."
