"""Plans that are in an OpenSpec store, or in a package further down."""

import shlex

import pytest
from conftest import ticket
from delivering import row

POINTER = {"openspec/config.yaml": "schema: spec-driven\nstore: team-plans\n"}
PROPOSAL = "openspec/changes/c/proposal.md"


@pytest.fixture
def store(repo, tmp_path, isolated):
    store = repo.at(tmp_path / "team plans")
    store.write({PROPOSAL: ticket("status: draft")})
    backend = f"{{type: git, local_path: '{store.root}'}}"
    registry = f"version: 1\nstores:\n  team-plans:\n    backend: {backend}\n"
    repo.at(isolated / ".local/share/openspec").write({"stores/registry.yaml": registry})
    repo.write(POINTER)
    return store


def test_the_offline_commands_follow_the_pointer_and_say_so(repo, store):
    listed = repo.sdd("list")
    assert "sdd ready c" in listed.out and "team-plans" in listed.err
    assert repo.sdd("check", "--strict").out.startswith("Checked 1 open change")
    assert repo.sdd("ready", "c").code == 0
    assert "status: ready" in store.read(PROPOSAL)


def test_a_finished_change_is_archived_in_its_store(repo, store):
    store.write({"openspec/changes/c/tasks.md": "- [x] 1.1 Build it\n"})
    assert repo.sdd(*shlex.split(row(repo, "c")["next"])[1:]).code == 0
    assert repo.sdd("list", "--json").json["changes"] == []


@pytest.mark.parametrize("command", ["new d", "propose d", "plan c", "archive c", "verify c"])
def test_no_command_ends_the_pointer_by_writing_here(repo, store, command):
    repo.commit()
    assert repo.sdd(*command.split(), "--json").json["error"]["code"] == "plans-in-store"
    assert [path.name for path in (repo.root / "openspec").iterdir()] == ["config.yaml"]


def test_an_unknown_store_is_no_empty_board(repo):
    repo.write(POINTER)
    for command in ("list", "check"):
        assert repo.sdd(command, "--json").json["error"]["code"] == "store-unknown"


def test_a_pointer_that_local_changes_switch_off_is_reported(repo, store):
    repo.write({"openspec/changes/d/proposal.md": ticket()})
    (finding,) = repo.sdd("check", "--json").json["findings"]
    assert (finding["code"], finding["line"]) == ("store-ignored", 2)


def test_a_root_without_plans_names_the_package_that_has_them(repo):
    assert repo.sdd("check", "--strict").code == 0
    repo.write({f"pkg/{PROPOSAL}": ticket()})
    checked = repo.sdd("check", "--strict")
    assert checked.code == 1 and "there is one in pkg/" in checked.err
