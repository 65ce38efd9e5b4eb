"""What the configuration says holds in the commands that rely on it."""

import json
import os

import pytest
from delivering import files
from messages import call
from scripts import explored

from sdd.backlog.snapshot import Snapshot
from sdd.errors import SddError
from sdd.project.project import Project

CONFIG = "openspec/config.yaml"
DESK = "packages/desk"


def excluding(*patterns):
    return json.dumps({"sdd": {"exclude": patterns}})


def visible_texts(project):
    return sorted(path for path in project.codebase.files() if path.endswith(".txt"))


def configure(shop, setting):
    agent = json.dumps(shop.settings["agent"])
    shop.repo.commit({CONFIG: f"sdd:\n  delivery:\n    agent: {agent}\n    {setting}\n"})


@pytest.mark.skipif(os.name == "nt", reason="the checks are for a POSIX shell")
@pytest.mark.parametrize(
    "checks",
    ["|\n      test -f absent\n      true", "\n      - ! grep -q DAYS src/renew.py"],
    ids=["block", "negation"],
)
def test_work_that_fails_a_check_as_it_was_meant_is_not_merged(shop, repo, checks):
    configure(shop, f"checks: {checks}")
    assert repo.sdd("deliver", "renew").code == 1
    assert shop.runs and "src/renew.py" not in files(repo)


def test_sensitive_paths_with_commas_and_dots_await_approval(shop, repo):
    configure(shop, "checks: git --version\n    sensitive: auth/,./src/")
    assert "sensitive" in repo.sdd("deliver", "renew", "--json").json["risks"][0]
    assert "src/renew.py" not in files(repo)


def test_a_model_in_a_package_is_not_shown_what_the_top_excludes(repo, model):
    repo.write({CONFIG: excluding("**/private/")})
    desk = repo.at(repo.root / DESK)
    desk.write({CONFIG: "schema: spec-driven", "private/members.txt": "swordfish"})
    model.will([call("read", path="private/members.txt")], explored(areas=[]))
    assert desk.sdd("explore", "zzz").code == 0
    (answer,) = model.results()
    assert answer["is_error"] and "swordfish" not in answer["content"]


def test_every_roots_exclude_applies_from_every_root_and_commit(repo):
    names = ["top.txt", "own.txt", "both.txt", "shown.txt", "deep/own.txt"]
    repo.write({f"{DESK}/{name}": "" for name in names} | {"own.txt": ""})
    repo.write({CONFIG: excluding(f"{DESK}/top.txt", "both.txt")})
    repo.commit({f"{DESK}/openspec/config.yml": excluding(f"{DESK}/own.txt", "!both.txt")})
    shown = ["deep/own.txt", "shown.txt"]
    desk = Project(repo.root / DESK)
    assert visible_texts(desk) == shown
    assert desk.codebase.hidden("/both.txt")

    repo.commit({f"{DESK}/openspec/config.yml": excluding("/own.txt", "!both.txt")})
    from_top = ["own.txt", *(f"{DESK}/{name}" for name in shown)]
    assert visible_texts(Project(repo.root)) == from_top

    repo.write({CONFIG: "", f"{DESK}/openspec/config.yml": ""})
    commit = repo.git("rev-parse", "HEAD")
    assert visible_texts(Snapshot(desk, commit)) == shown
    assert visible_texts(Snapshot(Project(repo.root), commit)) == from_top


def test_an_unreadable_exclude_below_hides_its_package_and_one_above_is_refused(repo):
    repo.write({f"{DESK}/a.txt": "", f"{DESK}/{CONFIG}": "sdd: {exclude: [../x]}"})
    repo.write({"other/b.txt": "", f"other/{CONFIG}": "# exclude: []\nsdd: [broken"})
    assert visible_texts(Project(repo.root)) == ["other/b.txt"]
    assert f"{DESK}/{CONFIG}:1" in repo.sdd("doctor").out

    repo.write({CONFIG: "\nexclude: [x]", f"{DESK}/{CONFIG}": ""})
    result = repo.at(repo.root / DESK).sdd("survey", "loans")
    assert f"../../{CONFIG}:2" in result.err


def test_a_second_file_is_refused_unless_it_adds_nothing(repo):
    repo.write({CONFIG: "schema: spec-driven", "openspec/config.yml": excluding("src/")})
    assert "config.yml:1" in repo.sdd("survey", "loans").err
    repo.write({CONFIG: excluding("src/"), "openspec/config.yml": "schema: spec-driven"})
    assert "src/" not in repo.sdd("survey", "loans").out


def test_what_only_the_files_show_to_be_wrong_is_refused(repo):
    for pattern in (f"{repo.root.as_posix()}/src/", "/Users/someone/library/src/", "src tests"):
        repo.write({CONFIG: excluding(pattern)})
        assert f"{CONFIG}:1" in repo.sdd("survey", "loans").err


def test_a_suggestion_needs_no_earlier_listing(repo):
    repo.write({CONFIG: excluding("old/")})
    with pytest.raises(SddError) as refusal:
        Project(repo.root).codebase.find("old/loans.py")
    assert "Did you mean src/loans.py?" in refusal.value.fix
