"""Team mode: planner, agent and reviewer in turn. Only the model and the agent are scripted."""

import json

import pytest
from delivering import FOLDER, TICK, WORK, files, python, row
from messages import call
from reviews import EVIDENCE, READ, TEAM, reviewed


def test_the_planner_fills_gaps_and_the_reviewer_must_read_what_it_cites(shop, repo, model):
    repo.commit({f"{FOLDER}/design.md": "Plain", f"{FOLDER}/exploration.md": "DEAD END"})
    shop.agent(WORK, TICK, "write('.env', 'TOKEN=hush')")
    tasks = [{"title": "Build", "tasks": [{"do": "Add the renewal", "verify": "Run it"}]}]
    model.will([call("submit_specs", skip_specs=True)], [call("submit_tasks", groups=tasks)])
    model.will(reviewed(), [*READ, call("search", pattern="DEAD")], reviewed())
    done = repo.sdd(*TEAM).json
    assert (done["outcome"], done["usage"]["turns"]) == ("merged", 5)
    assert "Add the renewal" in shop.brief and "+DAYS = 14" in model.told(2)
    assert "were not read" in model.told(3)
    assert not any(text in json.dumps(model.requests) for text in ("DEAD END", "hush"))
    offered = {tool["name"] for tool in model.requests[2]["tools"]}
    assert offered - {"submit_review", "submit_repair"} == {
        "survey",
        "search",
        "read",
        "references",
        "list",
        "history",
    }
    report = repo.read(done["artifacts"][0])
    assert "**Met:** Renewing adds 14 days" in report and "(/src/renew.py#L1)" in report


def test_failed_checks_and_requested_changes_go_back_to_the_agent(planned, repo, model):
    planned.configure(checks=[python("open('second')")])
    planned.agent(
        WORK,
        "if 'FileNotFound' in brief: write('second', '')",
        "if 'Cap the' in brief: write('src/cap.py', 'CAP = 2')",
    )
    model.will(READ, reviewed(requested_changes=["Cap the renewals."]))
    model.will(READ, reviewed("unverifiable"))
    done = repo.sdd(*TEAM).json
    assert done["outcome"] == "merged" and len(planned.runs) == 3
    assert "Cap the renewals." in planned.brief and "**Not reviewed:**" in done["detailed_report"]


def test_the_rounds_are_bounded_and_resuming_keeps_the_reviewer(planned, repo, model):
    planned.configure(rounds=2)
    planned.agent(
        "write('src/renew.py', f'DAYS = {len(os.listdir(outside))}')",
        "write(outside / str(os.getpid()), '')",
    )
    model.will(*[READ, reviewed("unmet", "It adds 7.")] * 2)
    assert "It adds 7." in repo.sdd(*TEAM).json["error"]["message"]
    assert len(planned.runs) == 2 and "It adds 7." in row(repo)["reason"]
    model.will(READ, reviewed())
    assert "**Met:**" in repo.sdd("deliver", "--resume").out


def test_a_review_that_never_holds_up_merges_nothing(planned, repo, model):
    model.will(*[[call("submit_review", criteria=[])]] * 4)
    assert repo.sdd(*TEAM).json["error"]["code"] == "review-unsound"
    assert "src/renew.py" not in files(repo)


def test_the_ordinary_review_is_not_the_second_check(planned, repo, model):
    planned.ticket("renew", "reversible: false")
    model.will(READ, reviewed())
    assert repo.sdd(*TEAM, "--as", "team").json["outcome"] == "awaiting_approval"
    report = repo.sdd("approve", "renew").out
    assert "**Met:**" in report and "tester approved" in report


@pytest.mark.parametrize(("safe", "outcome"), [(True, "merged"), (False, "awaiting_approval")])
def test_a_project_may_let_a_separate_verdict_be_the_check(planned, repo, model, safe, outcome):
    planned.ticket("renew", "reversible: false")
    planned.configure(risk_review="model")
    verdict = call("submit_risk_verdict", safe=safe, why="Weighed it.", evidence=EVIDENCE)
    model.will(READ, reviewed(), READ, [verdict])
    done = repo.sdd(*TEAM).json
    assert done["outcome"] == outcome and "Weighed it." in done["detailed_report"]
    assert len(model.requests[2]["messages"]) == 1 and "irreversible" in model.told(2)


def test_a_team_without_a_model_claims_nothing(shop, repo):
    assert repo.sdd(*TEAM).json["error"]["code"] == "needs-model" and row(repo)["state"] == "ready"
