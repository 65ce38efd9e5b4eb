"""Every command reads a change's name alike."""

import pytest
from conftest import ticket
from delivering import FOLDER, row

from sdd.errors import SddError
from sdd.project.project import Project

CHANGES = "openspec/changes"
SPELLINGS = [
    "Renew",
    "renew/",
    "changes/renew",
    f"{FOLDER}/",
    f"./{FOLDER}/proposal.md",
    f"{CHANGES}/RENEW/",
    FOLDER.replace("/", "\\"),
    f"src/../{FOLDER}",
]


def test_every_spelling_means_the_same_change(repo):
    repo.write({f"{FOLDER}/proposal.md": ticket()})
    project = Project.find(repo.root)
    for given in [*SPELLINGS, str(repo.root / FOLDER)]:
        assert (project.require_open(given), project.require_usable(given)) == ("renew", "renew")
    assert Project.find(repo.root / FOLDER).require_open(".") == "renew"
    assert project.require_usable(f"{CHANGES}/waive-fines/") == "waive-fines"


@pytest.mark.parametrize("given", ["../other/openspec/changes/renew", "src/renew", "..", "a\0b/"])
def test_a_path_that_leads_elsewhere_means_no_change(repo, given):
    repo.write({f"{FOLDER}/proposal.md": ticket()})
    project = Project.find(repo.root)
    for require in (project.require_open, project.require_usable):
        with pytest.raises(SddError):
            require(given)


def test_the_commands_take_any_spelling(shop):
    commands = ["show", "check", "ready", "claim", "release", "archive --dry-run", "deliver"]
    for command, given in zip(commands, SPELLINGS, strict=False):
        assert shop.repo.sdd(*command.split(), given).code == 0
    for given in ("Renew", f"{FOLDER}/"):
        assert shop.repo.sdd("show", given, "--json").json["state"] == "done"
        assert shop.repo.sdd("ready", given, "--json").json["error"]["code"] == "already-archived"


def test_dated_names_stay_apart(repo):
    for folder in ("2026-03-01-bump", "2026-04-01-bump", "2026-05-09-lend"):
        repo.write({f"{CHANGES}/archive/{folder}/proposal.md": ticket(title=folder)})
    assert repo.sdd("show", "2026-03-01-bump", "--json").json["title"] == "2026-03-01-bump"
    assert repo.sdd("show", "bump", "--json").json["title"] == "2026-04-01-bump"
    # The first release archived a dated name under the day of archiving.
    assert repo.sdd("show", "2026-05-01-lend", "--json").json["title"] == "2026-05-09-lend"
    for dependency, state in [("2026-03-01-bump", "ready"), ("2026-06-01-bump", "blocked")]:
        repo.write({f"{FOLDER}/proposal.md": ticket(f"status: ready\nblocked_by: [{dependency}]")})
        assert row(repo)["state"] == state


@pytest.mark.parametrize(
    ("left", "is_open"),
    [
        (".DS_Store", False),
        ("Thumbs.db", False),
        ("specs/loans/spec.md~", False),
        ("proposal.md", True),
        ("exploration.md", True),
    ],
)
def test_only_new_work_reopens_an_archived_name(repo, left, is_open):
    archived = f"{CHANGES}/archive/2026-01-02-renew"
    repo.write({f"{archived}/exploration.md": "Old.\n", f"{FOLDER}/{left}": "New.\n"})
    assert bool(repo.sdd("list", "--json").json["changes"]) == is_open
    assert (repo.sdd("show", "renew", "--json").json["state"] != "done") == is_open
