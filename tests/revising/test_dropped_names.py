"""What a revision takes out of the ticket, and leaves in the plan."""

import pytest
from conftest import ticket
from revisions import FOLDER, NAME, TASKS, TICKET, edit, revised

from sdd.project.change import Change
from sdd.project.project import Project
from sdd.revising.half_replaced import half_replaced
from sdd.revising.overlay import Overlay

CASES = [
    ("Use toLocaleLowerCase() here.", "Use toLowerCase() here.", "toLocaleLowerCase"),
    ("Use `name.toLocaleLowerCase()`.", "Fold the case.", "toLocaleLowerCase"),
    ("Read LOAN_DAYS.", "Read RENEWAL_DAYS.", "LOAN_DAYS"),
    ("Add --force.", "Add --force-all.", "--force"),
    ("Add --force.", "Add --yes.", "--force"),
    ("Call renew().", "Call extend().", "renew"),
    ("Keep it in `due.json`.", "Keep it in `loans.json`.", "due.json"),
    ("Keep it in `due.json`.", "It stays in due.json, as before.", None),
    ("Read LOAN_DAYS first.", "To begin with, look at `LOAN_DAYS`.", None),
    ("Members quickly borrow it on GitHub.", "Readers take it out.", None),
]


def test_a_name_that_left_the_ticket_is_found_in_the_plan_and_ordinary_words_are_not(repo):
    def version(text, planned):
        texts = {TICKET: f"# Renew\n\n{text}\n", TASKS: f"- [ ] 1.1 {planned}\n"}
        return Change(Overlay(Project(repo.root), texts), NAME)

    for old, new, name in CASES:
        sentences = half_replaced(version(old, old), version(new, old), [])
        expected = [f'"{name}" left the ticket, but remains at tasks.md:1.'] if name else []
        assert sentences == expected, old


@pytest.fixture
def planned(repo):
    files = {
        TICKET: ticket() + "\n## Approach\n\nPass names through toLocaleLowerCase() first.\n",
        f"{FOLDER}/design.md": "## Context\n\nCall toLocaleLowerCase() at the comparison.\n",
        TASKS: "## 1. Fold\n\n- [ ] 1.1 Fold with toLocaleLowerCase() in suggest\n",
    }
    repo.commit(files)


def test_the_reviser_hears_of_it_once_and_then_the_person_does(repo, model, planned):
    edits = [edit(name, "toLocaleLowerCase", "toLowerCase") for name in ("proposal", "design")]
    model.will(*[revised(*edits)] * 2)
    risks = repo.sdd("revise", NAME, "No locale", "--json").json["risks"]
    note = '"toLocaleLowerCase" left the ticket, but remains at tasks.md:3.'
    assert "left the ticket, but remains at tasks.md:3" in model.told(1)
    assert risks[0].startswith("The ticket changed, and the reviser left tasks.md unedited.")
    assert risks[1:] == [note]
