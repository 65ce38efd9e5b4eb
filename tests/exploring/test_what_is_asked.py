"""The name and the topic that a command is given."""

import pytest
from conftest import ticket
from explorations import SAVED, explore
from scripts import READ, explored, proposed

from sdd.project.project import Project


def test_a_typo_adopts_nothing_and_each_suggestion_works(repo, model):
    model.will(READ, explored(), READ, explored(title="Waive fines"), proposed())
    explore(repo)
    repo.sdd("explore", "waive fines")
    repo.write({"openspec/changes/archive/2025-01-01-lend-books/proposal.md": ticket()})
    typos = dict.fromkeys(["renew-laons", "renew", "loans-renew"], "renew-loans")
    for typo, meant in (typos | {"lend-boks": "lend-books"}).items():
        error = repo.sdd("propose", typo, "--json").json["error"]
        assert error["code"] == "no-such-change" and f"Did you mean {meant}?" in error["fix"]
    assert Project(repo.root).changes() == ["renew-loans"] and len(model.requests) == 4

    assert repo.sdd(*error["fix"].split("`")[1].split()[1:]).code == 0
    assert "Waive fines" in repo.read("openspec/changes/lend-boks/exploration.md")


@pytest.mark.parametrize("name", ["add-logout", "add-login-2", "add-login-ui", "sign-out"])
def test_the_suggested_name_and_a_deliberate_one_are_no_typos(repo, model, name):
    repo.write({"openspec/changes/add-login/proposal.md": ticket()})
    model.will(READ, explored(name="add-logout"))
    repo.sdd("explore", "let members sign out")
    assert repo.sdd("propose", name, "--engine", "survey", "--json").json["outcome"] == "drafted"


def test_each_command_goes_by_the_name_that_the_project_resolves(repo, monkeypatch):
    monkeypatch.setattr(Project, "require_usable", lambda project, path: "renew-loans")
    path = "openspec/changes/renew-loans/"
    assert repo.sdd("explore", "renew", "--change", path, "--json").json["artifacts"] == [SAVED]
    for command in ("propose", "new"):
        assert " renew-loans " in repo.sdd(command, path, "--json").json["executive_summary"]
    assert repo.read(SAVED).startswith("## Exploration: Renew loans\n")
    assert Project(repo.root).changes() == ["renew-loans"]


@pytest.mark.parametrize(
    "words, piped, topic",
    [
        (("why does it fail?", "-"), "KeyError: due\n", "why does it fail?\n\nKeyError: due"),
        (("-", "why", "so?"), "\ufeffKeyError", "why so?\n\nKeyError"),
        (("why", "-", "so?"), "KeyError", "why so?\n\nKeyError"),
        (("loans", "-", "renewing"), "", "loans - renewing"),
    ],
)
def test_a_dash_adds_standard_input_to_the_question(repo, model, words, piped, topic):
    model.will(explored(areas=[]))
    repo.sdd("explore", *words, stdin=piped)
    assert f"<topic>\n{topic}\n</topic>" in model.told(0)


@pytest.mark.parametrize("args", [("survey", "loans"), ("new", "renew-loans")])
def test_input_that_nothing_asks_for_is_not_dropped_in_silence(repo, args):
    with (repo.root / "README.md").open() as log:
        _, err = repo.spawn(*args, stdin=log).communicate()
    assert "Standard input is not read, unless you add -" in err


def test_a_log_in_utf16_is_read_as_text(repo, tmp_path):
    log = tmp_path / "error.log"
    log.write_bytes("Préstamo fails\r\n".encode("utf-16"))
    with log.open() as stdin:
        out, _ = repo.spawn("explore", "-", stdin=stdin).communicate()
    assert out.startswith("## Exploration: Préstamo fails\n")
