"""Model-written steps for a team's reviewer and risk assessor, and a change that needs no plan."""

import pytest
from delivering import FOLDER
from messages import call

TEAM = ("deliver", "--mode", "team", "--json")
READ = [call("read", path="src/renew.py")]
EVIDENCE = [{"path": "src/renew.py", "action": "keep", "lines": ["1"]}]


def reviewed(verdict="met", why="It adds 14 days.", **more):
    finding = {"criterion": 1, "verdict": verdict, "why": why, "evidence": EVIDENCE}
    return [call("submit_review", criteria=[finding], **more)]


def assessed(safe, why):
    return [call("submit_risk_verdict", safe=safe, why=why, evidence=EVIDENCE)]


@pytest.fixture(name="planned")
def planned_fixture(shop, repo):
    documents = {".openspec.yaml": "skip_specs: true", "design.md": "Plain", "tasks.md": "- [x] Go"}
    repo.commit({f"{FOLDER}/{name}": text for name, text in documents.items()})
    return shop
