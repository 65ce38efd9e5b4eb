"""The server holds to the command line's rules, in the client's project and within its limits."""

import os
import re
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from conftest import ticket
from editing import Editor
from mcp import Client, MCPError, StdioServerParameters, types
from scripts import AREA, EXPLORATION, TICKET
from test_mcp import CHANGE

from sdd.editors.paging import max_bytes_for
from sdd.editors.server import mcp_server
from sdd.editors.workspace import Workspace
from sdd.errors import SddError

EXPLORED = f"{CHANGE}/exploration.md"
VS_CODE = "Visual Studio Code"
DESIGN = {"context": "One function sets it.", "areas": [AREA], "testing": ["Renew one"]}
TASKS = {"groups": [{"title": "Rule", "tasks": [{"do": "Add it", "verify": "pytest"}]}]}


@contextmanager
def connected(server, name="editor", folders=None, **options):
    """`folders` is the list of those that the client has open. A test may change it."""

    async def list_roots(context):
        if not folders:
            raise MCPError(types.INTERNAL_ERROR, "No window is open.")
        return types.ListRootsResult(roots=[types.Root(uri=path.as_uri()) for path in folders])

    if folders is not None:
        options["list_roots_callback"] = list_roots
    client = Client(server, client_info=types.Implementation(name=name, version="1"), **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as session:
        yield Editor(portal, session)


def rest_of(page):
    address = re.search(r'call `read` with path "(.+?)"', page)
    return address and address[1]


def all_pages(editor, tool, **arguments):
    pages = [editor.gets(tool, **arguments)]
    while rest_of(pages[-1]):
        pages.append(editor.gets("read", path=rest_of(pages[-1])))
    return pages


def citing(path, line):
    return EXPLORATION | {"areas": [AREA | {"path": path, "lines": [str(line)]}]}


# What is withheld and refused


@pytest.fixture
def planner(repo):
    """An editor that has the planner's brief, with the design and the tasks still to write."""
    repo.write({f"{CHANGE}/proposal.md": ticket(), f"{CHANGE}/specs/loans/spec.md": "Text"})
    repo.commit({EXPLORED: "A dead end: zebra\n" * 999}, "Explore")
    with connected(mcp_server(repo.root), VS_CODE) as editor:
        editor.earlier_rest = rest_of(editor.gets("read", path=EXPLORED, start=1))
        editor.gets("brief", role="planner", change=f"{CHANGE}/")
        yield editor


def test_no_tool_shows_a_planner_the_exploration(planner):
    for path in (EXPLORED, f"./src/../{EXPLORED}", "exploration.md", planner.earlier_rest):
        assert "zebra" not in planner.refused("read", path=path)
    assert planner.gets("search", pattern="zebra").startswith("No match")
    assert planner.gets("history", text="zebra") == "No commits found."
    assert "exploration.md" not in planner.gets("list", path=CHANGE)
    assert "exploration.md" not in planner.gets("survey", topic="dead end zebra")


def test_the_exploration_is_withheld_until_the_plan_is_whole(planner):
    planner.gets("read", path="src/loans.py")
    planner.gets("submit_design", **DESIGN)
    planner.refused("read", path=EXPLORED)
    planner.gets("submit_tasks", change="renew-loans", **TASKS)
    assert "zebra" in planner.gets("read", path=EXPLORED)


def test_another_roles_brief_ends_the_withholding(planner):
    planner.gets("brief", role="explorer", topic="fines")
    assert "zebra" in planner.gets("read", path=EXPLORED)


@pytest.mark.parametrize(
    ("role", "template"), [("explorer", "exploration.md"), ("proposer", "proposal.md")]
)
def test_a_template_that_would_stop_the_saving_stops_the_brief(repo, role, template):
    repo.write({f"openspec/templates/documents/{template}": "{{ absent }}"})
    with connected(mcp_server(repo.root)) as editor:
        assert template in editor.refused("brief", role=role, change="renew-loans")


def test_an_override_of_the_notices_keeps_those_that_it_lacks(repo):
    older = '{% if notice == "board" %}Our board.{% endif %}'
    repo.write({"openspec/templates/editors/notices.md": older})
    with connected(mcp_server(repo.root)) as editor:
        tools = editor.tools()
        assert tools["board"].description == "Our board."
        assert tools["brief"].description.startswith("Get a role's")
        assert editor.explores().startswith("Accepted.")


# Which project


@pytest.fixture
def worktree(repo, tmp_path):
    folder = tmp_path / "a worktree é"
    repo.git("worktree", "add", "-q", "-b", "other", str(folder))
    return repo.at(folder)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_ticket_goes_to_the_worktree_that_the_client_has_open(repo, worktree, mode):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "sdd", "mcp"], env=dict(os.environ), cwd=repo.root
    )
    with connected(server, folders=[worktree.root], mode=mode) as editor:
        editor.gets("read", path="src/loans.py")
        answer = editor.gets("submit_tickets", tickets=[TICKET])
    assert f"The project is {worktree.root}" in answer
    assert "# Renew loans" in worktree.read(f"{CHANGE}/proposal.md")
    assert repo.git("status", "--porcelain") == ""


def test_a_client_that_moves_is_followed_and_told_and_must_read_afresh(repo, worktree):
    folders = [repo.root]
    with connected(mcp_server(repo.root), folders=folders) as editor:
        assert "The project is" not in editor.gets("read", path="src/loans.py")
        folders[:] = [worktree.root]
        assert f"The project is {worktree.root}" in editor.gets("board")
        assert "src/loans.py" in editor.refused("submit_exploration", **EXPLORATION)


def test_a_client_that_fails_to_name_its_folders_gets_the_servers_own(repo):
    with connected(mcp_server(repo.root), folders=[], mode="legacy") as editor:
        assert "LOAN_DAYS" in editor.gets("read", path="src/loans.py")


def test_the_project_is_the_best_of_the_folders_that_are_open(repo, worktree, tmp_path, isolated):
    for checkout in (repo, worktree):
        checkout.write({"pkg/openspec/config.yaml": ""})
    main, linked = repo.root, worktree.root
    notes = repo.at(tmp_path / "notes").root
    cases = [
        (Workspace(main), [], main),
        (Workspace(main), [tmp_path / "gone"], main),
        (Workspace(main), [linked, main], main),
        (Workspace(main), [main / "pkg"], main / "pkg"),
        (Workspace(main), [notes], notes),
        (Workspace(main), [isolated], main),
        (Workspace(main / "pkg"), [main], main / "pkg"),
        (Workspace(main / "pkg"), [linked], linked / "pkg"),
        (Workspace(isolated), [notes, main / "pkg"], main / "pkg"),
        (Workspace(main, is_named=True), [notes], main),
        (Workspace(main, is_named=True), [linked], linked),
        (Workspace(main, is_named=True, is_fixed=True), [linked], main),
    ]
    for workspace, folders, root in cases:
        assert workspace.project(folders).root == root, (workspace, folders)


def test_no_folder_that_is_or_holds_the_home_folder_is_a_project(repo, isolated):
    repo.at(isolated).git("init", "-q")
    in_dotfiles = repo.at(isolated / "Documents").root
    for folder in (isolated, isolated.parent, isolated.parents[-1], in_dotfiles):
        with pytest.raises(SddError, match="home folder"):
            Workspace(folder).project([folder])
    in_home = repo.at(isolated / "code")
    in_home.git("init", "-q")
    assert Workspace(in_home.root).project().root == in_home.root


def test_started_in_the_home_folder_it_lists_its_tools_and_refuses_them(repo, isolated):
    home = repo.at(isolated)
    home.write({"diary.txt": "private"})
    with connected(mcp_server(isolated)) as editor:
        assert "read" in editor.tools()
        assert "sdd mcp -C DIR" in editor.refused("read", path="diary.txt")
    assert "home folder" in home.sdd("mcp").err


# The size of an answer


@pytest.mark.parametrize(
    ("client", "limit"),
    [
        ("Visual Studio Code - Insiders", 8_000),
        ("Code - OSS", 8_000),
        ("codex-mcp-client", 30_000),
        ("gemini-cli-mcp-client", 36_000),
        ("cursor-vscode", 48_000),
        ("claude-code", 48_000),
    ],
)
def test_a_client_is_known_by_its_name(client, limit):
    assert max_bytes_for(client) == limit


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_long_brief_comes_whole_in_pages_that_fit(repo, mode):
    repo.write({"AGENTS.md": "語 rule\n" * 900})
    asked = {"role": "explorer", "topic": "due date"}
    with connected(mcp_server(repo.root), mode=mode) as editor:
        whole = editor.gets("brief", **asked)
    with connected(mcp_server(repo.root), VS_CODE, mode=mode) as editor:
        pages = all_pages(editor, "brief", **asked)
    assert len(pages) > 1 and max(len(page.encode()) for page in pages) <= 8_000
    assert re.sub(r"\[Cut to fit the editor.*?\]", "", "".join(pages)) == whole


def test_a_line_counts_as_read_once_its_page_has_gone_out(repo):
    repo.write({"src/long.py": "".join(f"line_{n} = '{'x' * 40}'\n" for n in range(1, 301))})
    with connected(mcp_server(repo.root), VS_CODE) as editor:
        page = editor.gets("read", path="src/long.py")
        last = int(re.findall(r"^(\d+)\t", page, re.MULTILINE)[-1])
        editor.gets("submit_exploration", **citing("src/long.py", last))
        editor.refused("submit_exploration", **citing("src/long.py", last + 1))
        editor.gets("read", path=rest_of(page))
        editor.gets("submit_exploration", **citing("src/long.py", last + 1))


def test_one_line_longer_than_a_page_counts_only_with_its_end(repo):
    repo.write({"src/wide.py": "語" * 5000})
    with connected(mcp_server(repo.root), VS_CODE) as editor:
        page = editor.gets("read", path="src/wide.py", start=1, end=1)
        editor.refused("submit_exploration", **citing("src/wide.py", 1))
        pages = [page, *all_pages(editor, "read", path=rest_of(page))]
        assert "".join(pages).count("語") == 5000
        editor.gets("submit_exploration", **citing("src/wide.py", 1))


def test_the_rest_of_a_file_that_was_hidden_meanwhile_is_refused(repo):
    repo.write({"private.txt": "a member's name\n" * 999})
    with connected(mcp_server(repo.root), VS_CODE) as editor:
        rest = rest_of(editor.gets("read", path="private.txt", start=1))
        repo.write({"openspec/config.yaml": "sdd: {exclude: [private.txt]}"})
        assert "excluded" in editor.refused("read", path=rest)
        assert "again" in editor.refused("read", path="sdd:rest/99")
