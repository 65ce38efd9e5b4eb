"""What can be known beforehand stops a delivery before anything is paid for."""

import pytest
from delivering import FOLDER, SPEC, python, row
from messages import Failure
from reviews import TEAM

NAMES = ("renew", "second", "third")


@pytest.fixture
def three(planned, repo):
    for name in NAMES[1:]:
        planned.ticket(name)
        documents = {"design.md": "Plain", ".openspec.yaml": "skip_specs: true"}
        documents["tasks.md"] = "- [x] Go"
        repo.commit({f"openspec/changes/{name}/{file}": text for file, text in documents.items()})
    return planned


def states(repo):
    return [row(repo, name)["state"] for name in NAMES]


def test_a_delta_that_can_not_be_archived_leaves_the_ticket_free(shop, repo):
    delta = SPEC.format("absent").replace("ADDED", "MODIFIED")
    repo.commit({f"{FOLDER}/specs/loans/spec.md": delta})
    shop.share()
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "requirement-missing"
    assert not shop.runs and row(repo)["assigned_to"] is None
    assert shop.remote.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_a_bad_key_claims_nothing(three, repo, model):
    model.key_is_valid = False
    assert repo.sdd(*TEAM, "--all").json["error"]["code"] == "unauthorized"
    assert not three.runs and states(repo) == ["ready"] * 3


def test_a_key_that_fails_later_stops_at_the_first_ticket(three, repo, model):
    model.will(Failure(401))
    assert repo.sdd(*TEAM, "--all").json["error"]["code"] == "unauthorized"
    assert states(repo) == ["claimed", "ready", "ready"]


def test_an_agent_that_is_logged_out_stops_at_the_first_ticket(three, repo):
    three.agent("sys.exit('401 Unauthorized: invalid API key')")
    assert repo.sdd("deliver", "--all", "--json").json["error"]["code"] == "agent-unauthorized"
    assert states(repo) == ["claimed", "ready", "ready"]


def test_a_missing_program_of_a_check_claims_nothing(three, repo):
    three.configure(checks=["pytset -q"])
    assert "pytset" in repo.sdd("deliver", "--all").err
    assert not three.runs and states(repo) == ["ready"] * 3


@pytest.mark.parametrize("program", ["agent", "check"])
def test_the_same_failure_twice_in_a_row_stops_the_rest(three, repo, program):
    failing = "import sys, time; sys.exit(f'The database is down at {time.time()}')"
    if program == "agent":
        three.agent(failing)
    else:
        three.configure(checks=[python(failing)])
    result = repo.sdd("deliver", "--all", "--json").json
    assert "It stopped there" in result["executive_summary"]
    assert states(repo) == ["claimed", "claimed", "ready"]
