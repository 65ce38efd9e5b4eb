"""Turning experiments on, and what sdd writes of them in an exploration and a ticket."""

import json

import pytest
from editing import connected
from explorations import HEADINGS, SAVED, explore, headings
from messages import Failure, call
from sandboxes import REPRO, RUN_REPRO
from scripts import READ, TICKET, explored, proposed

from sdd.documents.markdown import Document
from sdd.documents.run_regions import recorded_regions
from sdd.documents.runs import read_evidence, read_reproduction
from sdd.editors.server import mcp_server

PROPOSAL = "openspec/changes/renew-loans/proposal.md"
MAX_DEFINITION_BYTES = 10_000


def offered(model):
    return {tool["name"] for tool in model.requests[-1]["tools"]}


def diagnosis(repo):
    checks = repo.sdd("doctor", "--json").json["checks"]
    return next(check for check in checks if check["name"] == "sandbox")


def test_experiments_are_off_unless_the_user_asks(repo, model, sandbox, monkeypatch):
    model.will([*READ, RUN_REPRO], explored(evidence=[1]), explored())
    explore(repo)
    assert "run" not in offered(model) and "run is not available" in model.told(1)
    assert "There is no run 1" in model.told(2)

    monkeypatch.setenv("SDD_EXPERIMENTS", "1")
    model.will(explored())
    explore(repo)
    assert "run" in offered(model) and "throwaway copy" in str(model.requests[-1]["system"])
    assert diagnosis(repo)["state"] == "ok"
    model.will(explored())
    explore(repo, "--no-experiments")
    assert "run" not in offered(model)

    monkeypatch.setenv("SDD_EXPERIMENTS", "maybe")
    assert explore(repo).code == 2


@pytest.mark.parametrize(
    "command",
    [("explore", "loans"), ("new", "loans"), ("new", "loans", "--engine=survey"), ("mcp",)],
)
def test_the_flag_is_refused_with_the_reason(repo, model, no_sandbox, command):
    result = repo.sdd(*command, "--experiments")
    assert result.code == 3 and "No permissions to create new namespace" in result.err
    assert "--no-experiments" in result.err
    assert not model.requests and not repo.git("status", "--porcelain")


def test_a_sandbox_that_does_not_hold_is_none(repo, leaky_sandbox, monkeypatch):
    found = diagnosis(repo)
    assert found["state"] == "missing" and "Install" in found["fix"]
    for fault in ("private files can be read", "network can be reached", "can be written"):
        assert fault in found["value"]
    monkeypatch.setenv("SDD_EXPERIMENTS", "1")
    assert diagnosis(repo)["state"] == "broken"


def test_sdd_writes_what_ran_without_secrets_or_local_paths(repo, model, sandbox, isolated):
    token = "ghp_" + "a1B2" * 9
    noise = f"```\n### Risks\n<!-- /sdd:evidence -->\n\x1b[31m{token}\x1b[0m {isolated}/x\n"
    repo.commit({"noise.txt": noise})
    runs = [
        call("run", command="echo unlisted; echo >>src/fines.py"),
        call("run", command="cat noise.txt; echo $PWD/src/loans.py; exit 4"),
    ]
    model.will([*READ, *runs], explored(evidence=[2, 2]))
    assert explore(repo, "--experiments").json["status"] == "success"

    text = repo.read(SAVED)
    assert headings(text) == HEADINGS
    assert text.index("### Current State") < text.index("**Run 2**") < text.index("### Affected")
    assert "after 1 other run there, with changes to `src/fines.py`." in text
    (run,) = read_evidence(Document(text))
    assert (run.number, run.code, run.command) == (2, 4, runs[1]["input"]["command"])
    assert run.output == "```\n### Risks\n<!-- /sdd:evidence -->\n[redacted] ~/x\nsrc/loans.py"
    assert token not in model.told() and "unlisted" not in text
    assert repo.sdd("check", "--strict").code == 0


def test_evidence_outlives_a_pause_an_override_and_another_exploring(repo, model, sandbox):
    repo.write({"openspec/templates/documents/exploration.md": "## Exploration: {{ title }}\n"})
    model.will([*READ, RUN_REPRO], Failure(400, "invalid_request_error", "no"))
    assert explore(repo, "--experiments").code == 3
    model.will([call("run", command="echo second")], explored(evidence=[1, 2]))
    repo.sdd("explore", "--change", "renew-loans", "--resume")
    first, second = read_evidence(Document(repo.read(SAVED)))
    assert (first.output, first.files, second.output) == ("too long", REPRO, "second")

    (repo.root / "openspec/templates/documents/exploration.md").unlink()
    repo.write({SAVED: repo.read(SAVED).replace("<!-- sdd:pins", "Ana saw it.\n\n<!-- sdd:pins")})
    model.will([call("run", command="echo third")], explored(evidence=[1, 3]))
    explore(repo, "--experiments")
    document = Document(repo.read(SAVED))
    kept, third = read_evidence(document)
    assert (kept, third.number) == (first, 3) and "Ana saw it." in document.text
    assert len(recorded_regions(document)) == 2


def test_a_ticket_gains_its_reproduction_outside_the_template(repo, model, sandbox):
    template = "# {{ title }}\n## Why\nx\n## Approach\ny\n## Acceptance Criteria\n- [ ] z\n"
    repo.write({"openspec/templates/documents/proposal.md": template})
    model.will([*READ, RUN_REPRO], explored(evidence=[1]), proposed(reproduction=1))
    assert repo.sdd("new", "renew-loans", "--experiments", "--json").json["outcome"] == "handed_off"

    ticket = Document(repo.read(PROPOSAL))
    run = read_reproduction(ticket)
    assert (run.command, run.files, run.code) == ("sh tests/repro.sh", REPRO, 3)
    (region,) = recorded_regions(ticket)
    assert ticket.lines[region.span.start - 1] == "## Reproduction\n"
    assert not (repo.root / "tests/repro.sh").exists()
    assert repo.sdd("check", "--strict").code == 0


def test_a_later_proposer_may_name_a_run_of_the_saved_exploration(repo, model, sandbox):
    model.will([*READ, RUN_REPRO], explored(evidence=[1]))
    explore(repo, "--experiments")
    model.will(*[proposed(reproduction=1)] * 4)
    assert repo.sdd("propose", "renew-loans", "--json").json["outcome"] == "drafted"
    assert "Experiments are off" in model.told() and "## Repro" not in repo.read(PROPOSAL)

    model.will(proposed(reproduction=1))
    repo.sdd("propose", "renew-loans", "--experiments")
    assert read_reproduction(Document(repo.read(PROPOSAL))).files == REPRO


def test_a_run_that_proves_nothing_is_no_reproduction(repo, sandbox):
    leaning = "cat helper.txt; exit 1"
    cases = [
        ("passes", {"command": "true", "files": {"helper.txt": "an earlier run's"}}),
        ("ends differently", {"command": leaning}),
        ("must all be new", {"command": "false", "files": {"src/fines.py": ""}}),
        ("can't start its program", {"command": "no-such-program"}),
        ("looks like a secret", {"command": "false", "files": {"a.py": "password = 'x9!Lq77z'"}}),
    ]
    with connected(mcp_server(repo.root, experiments=True)) as editor:
        editor.gets("read", path="src/loans.py")
        for number, (problem, run) in enumerate(cases, 1):
            editor.gets("run", **run)
            ticket = TICKET | {"reproduction": number}
            assert problem in editor.refused("submit_tickets", tickets=[ticket])
        absent = TICKET | {"reproduction": 9}
        assert "The runs are 1, 2, 3, 4, 5" in editor.refused("submit_tickets", tickets=[absent])
        editor.gets("run", **RUN_REPRO["input"])
        editor.gets("submit_tickets", tickets=[TICKET | {"reproduction": 6}])
    assert read_reproduction(Document(repo.read(PROPOSAL))).output == "too long"


def test_an_editor_gets_the_tool_within_the_budget_and_a_planner_no_exploration(repo, sandbox):
    with connected(mcp_server(repo.root, experiments=True)) as editor:
        tools = editor.tools()
        assert not tools["run"].annotations.read_only_hint
        listed = [tool.model_dump(exclude_none=True, by_alias=True) for tool in tools.values()]
        assert len(json.dumps(listed, separators=(",", ":"))) < MAX_DEFINITION_BYTES

        assert "throwaway copy" in editor.gets("brief", role="explorer", change="renew-loans")
        editor.explores()
        editor.gets("submit_tickets", tickets=[TICKET])
        assert "exit code 0" in editor.gets("run", command=f"test -e {SAVED}")
        assert "throwaway copy" not in editor.gets("brief", role="planner", change="renew-loans")
        assert "exit code 1" in editor.gets("run", command=f"test -e {SAVED}")


@pytest.mark.clients
@pytest.mark.slow
def test_an_agent_cli_runs_experiments_through_sdd(repo, cli, sandbox):
    cli.will([*READ, RUN_REPRO], explored(evidence=[1]))
    explore(repo, "--experiments", "--engine", cli.name)
    (run,) = read_evidence(Document(repo.read(SAVED)))
    assert (run.files, run.output) == (REPRO, "too long")
