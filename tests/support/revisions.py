"""A change that sdd has explored, proposed and planned, and what a scripted reviser says of it."""

import pytest
from messages import call
from scripts import AREA, READ, explored, proposed
from spec_texts import LOANS, SPEC

NAME = "renew-loans"
FOLDER = f"openspec/changes/{NAME}"
EXPLORATION = f"{FOLDER}/exploration.md"
TICKET = f"{FOLDER}/proposal.md"
DELTA = f"{FOLDER}/specs/loans/spec.md"
DESIGN = f"{FOLDER}/design.md"
TASKS = f"{FOLDER}/tasks.md"
RECORD = f"{FOLDER}/.openspec.yaml"
LINK = "[8-11](/src/loans.py#L8-L11)"

_RENEW = {
    "operation": "added",
    "name": "Renew",
    "statement": "The desk SHALL renew a loan for 14 days.",
    "scenarios": [{"title": "Once", "when": ["it is renewed"], "then": ["it is due later"]}],
}
_STEPS = [{"do": "Add renew()", "verify": "pytest"}, {"do": "Add 14 days", "verify": "pytest"}]
PLANNED = [
    [call("submit_specs", capabilities=[{"name": "loans", "requirements": [_RENEW]}])],
    [call("submit_design", context="It is set once.", areas=[AREA], testing=["Renew twice"])],
    [call("submit_tasks", groups=[{"title": "Rule", "tasks": _STEPS}])],
]


def edit(document, old, new):
    return {"document": document, "old": old, "new": new}


SHORTER = [
    edit("proposal.md", "adds 14 days", "adds 7 days"),
    edit("specs/loans/spec.md", "14 days", "7 days"),
    edit("tasks.md", "Add 14 days", "Add 7 days"),
]
REVISION = {
    "summary": "Renewals last 7 days.",
    "answers": [{"feedback": "Long", "answer": "Now 7."}],
    "plan_holds": True,
}


def revised(*edits, **fields):
    return [call("submit_revision", edits=list(edits), **REVISION | fields)]


def rewrite(repo, path, old, new):
    """A person's edit."""
    assert old in repo.read(path)
    repo.write({path: repo.read(path).replace(old, new)})


def codes(repo):
    return [finding["code"] for finding in repo.sdd("check", "--json").json["findings"]]


@pytest.fixture(name="reviewed_change")
def reviewed_change_fixture(repo, model):
    """The change is committed and ready, and the model's record of requests starts afresh."""
    repo.commit({SPEC: LOANS})
    model.will(READ, explored(), proposed(), *PLANNED)
    repo.sdd("new", NAME, "renew a loan", "--plan")
    repo.commit()
    model.requests.clear()
