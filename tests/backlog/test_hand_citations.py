"""Citations that a person writes in a ticket."""

import pytest
from conftest import LOANS, ticket

from sdd.backlog.stale_plans import current_ticket, record_plans
from sdd.project.change import Change
from sdd.project.project import Project

TICKET = "openspec/changes/renew/proposal.md"
LINK = "[8-11](/src/loans.py#L8-L11)"


def write_areas(repo, areas):
    repo.write({TICKET: f"{ticket('status: draft')}\n## Affected Areas\n{areas}\n"})


def codes(repo):
    return [finding["code"] for finding in repo.sdd("check", "--json").json["findings"]]


def test_ready_pins_a_link_once_and_its_drift_is_then_seen(repo):
    write_areas(repo, f"- {LINK}")
    assert "Pinned to today's code: src/loans.py:8-11" in repo.sdd("ready", "renew").out
    saved = repo.read(TICKET)
    assert repo.sdd("ready", "renew", "--json").json["pinned"] == []
    assert repo.read(TICKET) == saved
    repo.write({"src/loans.py": LOANS.replace("return loan", "return dict(loan)")})
    assert codes(repo) == ["drift-changed"]


def test_a_new_pin_leaves_the_plan_fresh(repo):
    write_areas(repo, f"- {LINK}")
    repo.write({"openspec/changes/renew/tasks.md": "- [ ] 1.1 Renew\n"})
    change = Change(Project.find(repo.root), "renew")
    (record,) = record_plans(change, ["tasks"], current_ticket(change))
    before = repo.read(record)
    assert repo.sdd("ready", "renew", "--json").json["state"] == "ready"
    assert repo.read(record) == before


@pytest.mark.parametrize(
    ("citation", "said"),
    [
        (
            "`loans.py:8-11`",
            f"loans.py:8-11. `sdd ready` pins those written as links, such as {LINK}",
        ),
        ("[99](/src/loans.py#L99)", "src/loans.py:99. Only a link"),
        ("[9-2](/src/loans.py#L9-L2)", "src/loans.py:9-2. Only a link"),
    ],
)
def test_ready_names_what_it_does_not_watch(repo, citation, said):
    write_areas(repo, f"- {citation}")
    marked = repo.sdd("ready", "renew", "--json").json
    assert f"Not watched for drift: {said}" in marked["notes"][0]
    assert "sdd:pins" not in repo.read(TICKET)


@pytest.mark.parametrize(
    ("area", "code"),
    [
        ("- `nosuch.js:3-9` — the map", "citation-no-file"),
        ("| src/nosuch.py:3 | Modified |", "citation-no-file"),
        ("- The map ([3](/nosuch.py#L3))", "citation-no-file"),
        ("- `src/loans.py:999`", "citation-past-end"),
    ],
)
def test_lines_that_cannot_exist_are_a_warning_that_ready_repeats(repo, area, code):
    write_areas(repo, area)
    (finding,) = repo.sdd("check", "--json").json["findings"]
    assert (finding["code"], finding["level"]) == (code, "warning")
    assert finding["message"] in repo.sdd("ready", "renew", "--json").json["notes"][-1]


def test_new_ignored_and_foreign_paths_are_no_finding(repo):
    repo.write({".gitignore": "built.py\n", "built.py": "x = 1\n"})
    areas = [
        "- `src/new.py` — like `models.py:3-9` in Django",
        "- `django/db/models.py:3-9`",
        "- `../other/a.py:3`",
        "- `built.py:1`",
        "- `example.com:8080`",
        "## Notes\n- `nosuch.py:3-9`",
    ]
    write_areas(repo, "\n".join(areas))
    assert codes(repo) == []
