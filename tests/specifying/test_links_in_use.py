"""Links are carried over by planners and the reviser, and told to explorers and reviewers."""

import pytest
from conftest import ticket
from linked_library import (
    ADDED,
    BORROW_LINKS,
    GIVE_BACK,
    LEND,
    LINKED_SPEC,
    SPEC,
    block,
    link_and_confirm,
    replace_in,
    submitted,
)
from messages import call
from pull_requests import page, review

RENEW = "openspec/changes/renew"
DELTA = f"{RENEW}/specs/loans/spec.md"


@pytest.fixture(autouse=True)
def linked(repo):
    repo.write({f"{RENEW}/proposal.md": ticket()})
    link_and_confirm(repo)


def test_the_planner_carries_links_over_and_invents_none(repo, model):
    longer = {
        "operation": "renamed",
        "name": "Borrow",
        "new_name": "Lend",
        "statement": "It SHALL.",
    }
    removed = {"operation": "removed", "name": "Return", "reason": "See Hand in."}
    successor = ADDED | {"name": "Hand in", "code": [GIVE_BACK]}
    model.will(submitted(longer | {"code": ["src/loans.py::renew"]}, removed, successor))
    model.will(submitted(longer, removed, successor))
    repo.sdd("plan", "renew", "--only", "specs")
    assert "src/loans.py::renew names nothing" in model.told()
    assert f"### Requirement: Lend\nIt SHALL.\n\n{BORROW_LINKS}" in repo.read(DELTA)
    assert f"- Code: `{GIVE_BACK}`" in repo.read(DELTA)


def test_the_reviser_carries_links_over_and_invents_none(repo, model):
    def revision(links):
        new = "## MODIFIED Requirements\n\n" + block("Borrow", "It SHALL lend for 7 days.", links)
        edits = [{"document": "specs/loans/spec.md", "old": "", "new": new}]
        answers = [{"feedback": "7 days", "answer": "Done."}]
        return [call("submit_revision", summary="Shorter.", edits=edits, answers=answers)]

    model.will(revision("- Code: `src/loans.py::renew`\n"), revision(""))
    repo.sdd("revise", "renew", "7 days")
    assert "src/loans.py::renew names nothing" in model.told()
    assert f"7 days.\n\n{BORROW_LINKS}" in repo.read(DELTA)


def test_the_explorer_is_told_the_nearest_requirements_within_a_budget(repo, editor):
    others = [block(f"Rule {n}", "It SHALL obey. " * 30, f"- Code: `{LEND}`\n") for n in range(40)]
    late = block("Late", "The due date SHALL be kept.", f"- Code: `{LEND}`\n")
    elsewhere = block("Shelve", "The due date SHALL not matter.", "- Code: `src/shelves.py`\n")
    repo.write({SPEC: LINKED_SPEC + "".join(others) + late + elsewhere})
    brief = editor.gets("brief", role="explorer", topic="due date")
    told = brief.partition("<requirements")[2].partition("</requirements>")[0]
    assert f"loans, Late: The due date SHALL be kept. ({LEND})" in told.split("\n")[1]
    assert len(told) < 3000 and f"more are in {SPEC}" in told and "Shelve" not in told

    repo.write({"openspec/config.yaml": "sdd: {exclude: [openspec/specs/loans/]}"})
    assert "<requirements" not in editor.gets("brief", role="explorer", topic="due date")


def test_the_summary_lists_the_requirements_whose_code_a_branch_changes(repo):
    repo.git("switch", "-qc", "work")
    replace_in(repo, "src/loans.py", "True", "True  # Only a comment.")
    assert review(repo)["affected"] == []

    replace_in(repo, "src/loans.py", "= 14", "= 21")
    repo.commit()
    summary = review(repo)
    assert [(each["name"], each["changed"]) for each in summary["affected"]] == [
        ("Borrow", ["src/loans.py::LOAN_DAYS"])
    ]
    assert [finding["code"] for finding in summary["caused"]] == ["evidence-changed"]

    repo.sdd("confirm", "loans")
    text = page(repo)
    assert text.startswith("## This pull request changes the code of 1 requirement\n")
    assert "The desk SHALL lend a book for 14 days.\n  - Changed: `src/loans.py::LOAN_DAYS`" in text
