"""Planning under a team's own schema. The schemas and documents are model-written samples."""

import json
import os
import subprocess

import pytest
import yaml
from conftest import ticket
from delivering import WORK, row
from messages import call
from reviews import READ as READ_WORK
from reviews import TEAM as BY_TEAM
from reviews import reviewed
from revisions import PLANNED, codes, edit, revised, rewrite
from scripts import READ
from spec_texts import LOANS, SPEC

FOLDER = "openspec/changes/renew"
HOME = "openspec/schemas/team"
SPECS = PLANNED[0]
RISK_TEMPLATE = "# Risks: <change>\n\n## Threats\n<!-- What can go wrong -->\n\n## Owner\n[Name]\n"
RISK = "# Risks: renewing\n\n## Threats\nSee `src/loans.py:8-11`.\n\n## Owner\nThe desk.\n"
STEPS_TEMPLATE = "## 1. <!-- Group -->\n\n- [ ] 1.1 <!-- Task -->\n"
STEPS = "## 1. Rule\n\n- [ ] 1.1 Add renew()\n"


def artifact(id, generates, *requires, **more):
    described = {"description": f"About {id}", "template": f"{id}.md", "requires": list(requires)}
    return {"id": id, "generates": generates, "instruction": f"How to do {id}."} | described | more


def team(*artifacts, apply=None, **templates):
    """The files of a schema. An artifact's template is a line of text unless one is given."""
    schema = {"name": "team", "version": 1, "artifacts": list(artifacts)}
    if apply:
        schema["apply"] = apply
    files = {f"{HOME}/templates/{each['id']}.md": "Write it.\n" for each in artifacts}
    files |= {f"{HOME}/templates/{id}.md": text for id, text in templates.items()}
    return files | {f"{HOME}/schema.yaml": yaml.safe_dump(schema)}


TEAM = team(
    artifact("retrospective", "retrospective.md", "steps"),
    artifact("steps", "steps.md", "risk-review"),
    artifact("risk-review", "risks.md", "behaviour"),
    artifact("behaviour", "specs/**/*.md", "proposal"),
    artifact("proposal", "proposal.md", "brainstorm"),
    artifact("brainstorm", "brainstorm.md"),
    artifact("rollout", "rollout.md", "steps"),
    apply={"requires": ["steps"], "tracks": "steps.md"},
    **{"risk-review": RISK_TEMPLATE, "steps": STEPS_TEMPLATE},
)


def wrote(files):
    return [call("submit_document", files=files)]


@pytest.fixture
def repo(repo):
    config = "schema: team\nrules: {risk-review: [Name an owner], behaviour: [Count in days]}\n"
    repo.commit(TEAM | {SPEC: LOANS, f"{FOLDER}/proposal.md": ticket()})
    repo.commit({"openspec/config.yaml": config})
    return repo


def plan(repo, model):
    model.will(SPECS, READ, wrote({"risks.md": RISK}), wrote({"steps.md": STEPS}))
    return repo.sdd("plan", "renew", "--json").json


def test_documents_are_written_in_the_schemas_order_from_its_words(repo, model):
    envelope = plan(repo, model)
    assert (envelope["status"], envelope["next_recommended"]) == ("success", "sdd deliver renew")
    assert "How to do behaviour." in model.told(0) and "Count in days" in str(model.requests[0])
    assert RISK_TEMPLATE in model.told(1) and "Name an owner" in str(model.requests[1]["system"])
    assert "The desk." in model.told(3) and "Name an owner" not in str(model.requests[3])
    assert "`src/loans.py` ([8-11](/src/loans.py#L8-L11))." in repo.read(f"{FOLDER}/risks.md")
    assert row(repo, "renew")["tasks"] == {"done": 0, "total": 1}
    assert codes(repo) == []
    rewrite(repo, "src/loans.py", "days=LOAN_DAYS", "days=7")
    assert codes(repo) == ["drift-changed"]


def test_what_comes_before_the_ticket_or_after_the_work_is_not_invented(repo, model):
    summary = plan(repo, model)["executive_summary"]
    assert "brainstorm, which the ticket stands in for" in summary
    assert "retrospective, to be written after the work" in summary
    assert "`sdd plan renew --only rollout`" in summary
    for name in ("retrospective", "brainstorm", "proposal", "design"):
        assert repo.sdd("plan", "renew", "--only", name).code == 2
    model.will(wrote({"rollout.md": "On Monday."}))
    repo.sdd("plan", "renew", "--only", "Rollout")
    written = {path.name for path in (repo.root / FOLDER).glob("*.md")}
    assert written == {"proposal.md", "risks.md", "steps.md", "rollout.md"}


def test_the_schemas_exploration_is_withheld_from_the_planners(repo, model):
    repo.commit({f"{FOLDER}/brainstorm.md": "A zebra said no.\n"})
    prying = [call("read", path=f"{FOLDER}/brainstorm.md"), call("search", pattern="z.bra")]
    model.will(prying, wrote({"steps.md": STEPS}))
    repo.sdd("plan", "renew", "--only", "steps")
    assert "zebra" not in str(model.requests)


def test_flaws_go_back_and_those_that_stay_are_marked(repo, model):
    flawed = "# Risks: x\n\n## Owner\n[Name], by [1-2](/src/fines.py#L1-L2).\n"
    model.will(*[wrote({"risks.md": flawed})] * 4)
    envelope = repo.sdd("plan", "renew", "--only", "risk-review", "--json").json
    for words in ('"## Threats" is missing', '"[Name]" is left', "lines 1-2 were not read"):
        assert words in model.told(1)
    saved = repo.read(f"{FOLDER}/risks.md")
    assert envelope["status"] == "partial" and saved.count("**Unverified:**") == 3
    assert "#L1" not in saved and "sdd:pins" not in saved


def test_a_document_that_would_mislead_is_handed_back_and_not_written(repo, model):
    model.will(*[wrote({"steps.md": "- [x] 1.1 Build it", "../../../x.md": "Out"})] * 4)
    result = repo.sdd("plan", "renew", "--only", "steps", "--json")
    assert result.json["error"]["code"] == "plan-unsound" and "1.1 Build it" in result.out
    assert repo.git("status", "--porcelain") == ""


def test_a_glob_is_replaced_whole_and_spares_the_other_documents(repo, model):
    schema = team(artifact("notes", "**/*.md"), artifact("api", "api.yaml", "notes"))
    repo.write(schema | {f"{FOLDER}/old.md": "Old.\n", f"{FOLDER}/exploration.md": "A zebra.\n"})
    model.will(wrote({"proposal.md": "Mine."}), wrote({f"{FOLDER}/a/1.md": "One", "2.md": "Two"}))
    model.will(wrote({"api.yaml": "a: [1"}), wrote({"API.yaml": "a: [1]"}))
    repo.sdd("plan", "renew", "--overwrite")
    assert "another document's" in model.told(1) and "not valid YAML" in model.told(3)
    assert "zebra" not in str(model.requests)
    kept = {path.name for path in (repo.root / FOLDER).rglob("*.*")}
    assert kept == {"proposal.md", "exploration.md", "1.md", "2.md", "api.yaml", ".openspec.yaml"}
    assert repo.read(f"{FOLDER}/proposal.md") == ticket()
    assert "skip_specs: true" in repo.read(f"{FOLDER}/.openspec.yaml")


@pytest.mark.parametrize(
    ("files", "code"),
    [
        (team(artifact("b", "b.md", template="../../../../README.md")), "schema-invalid"),
        (team(artifact("a", "a.md"), artifact("b", "b.md", template="gone.md")), "schema-invalid"),
        (team(artifact("b", "b.md"), b="long " * 30_000), "schema-invalid"),
        (team(artifact("b", "{a,b,c}" * 4), artifact("c", "{d,e,f}" * 4)), "too-large"),
    ],
)
def test_a_schema_that_cannot_be_planned_costs_nothing(repo, model, files, code):
    repo.write(files)
    assert repo.sdd("plan", "renew", "--json").json["error"]["code"] == code
    assert not model.requests


def test_a_schema_of_the_user_brings_its_templates(repo, model, isolated):
    (repo.root / HOME).rename(repo.root / "elsewhere")
    repo.at(isolated / ".local/share").write(TEAM)
    model.will(wrote({"steps.md": STEPS}))
    repo.sdd("plan", "renew", "--only", "steps")
    assert STEPS_TEMPLATE in model.told(0)


def test_the_documents_go_stale_and_a_revision_keeps_their_form(repo, model):
    plan(repo, model)
    rewrite(repo, f"{FOLDER}/steps.md", "[ ]", "[x]")
    rewrite(repo, f"{FOLDER}/proposal.md", "14 days", "7 days")
    assert "risks.md, steps.md. " in row(repo, "renew")["reason"]
    model.requests.clear()
    model.will(revised(edit("risks.md", "## Owner", "## Who"), edit("steps.md", "Add", "Drop")))
    model.will(revised(edit("risks.md", "The desk", "The librarian")))
    repo.sdd("revise", "renew")
    assert "Name an owner" in model.told(0)
    assert '"## Owner" is missing' in model.told(1) and "ticked task" in model.told(1)
    assert row(repo, "renew")["state"] == "ready"


def test_a_teams_delivery_writes_them_and_merges(shop, repo, model):
    shop.agent(WORK, f"edit('{FOLDER}/steps.md', '[ ]', '[x]')")
    repo.commit({f"{FOLDER}/.openspec.yaml": "schema: team\n"})
    model.will(SPECS, READ, wrote({"risks.md": RISK}), wrote({"steps.md": STEPS}))
    model.will(READ_WORK, reviewed())
    assert repo.sdd(*BY_TEAM).json["outcome"] == "merged"
    assert "The desk." in shop.brief and "1.1 Add renew()" in shop.brief


def test_an_editor_writes_the_same_documents(repo, editor):
    repo.write(team(artifact("design", "design.md"), artifact("tasks", "tasks.md", "design")))
    assert "How to do design." in editor.gets("brief", role="planner", change="renew")
    groups = [{"title": "Rule", "tasks": [{"do": "Add it", "verify": "pytest"}]}]
    assert "another form" in editor.refused("submit_tasks", groups=groups)
    assert "call `brief`" in editor.gets("submit_document", files={"design.md": "In place."})
    editor.gets("brief", role="planner", change="renew")
    assert "no task" in editor.refused("submit_document", files={"tasks.md": "Just do it."})
    assert "sdd deliver" in editor.gets("submit_repair", fields={"files": {"tasks.md": STEPS}})
    assert repo.read(f"{FOLDER}/tasks.md") == STEPS


@pytest.mark.clients
def test_openspec_accepts_the_documents(repo, model, client):
    def openspec(*args):
        env = os.environ | {"OPENSPEC_TELEMETRY": "0", "DO_NOT_TRACK": "1", "CI": "1"}
        command = [client("openspec"), *args, "--json"]
        return json.loads(subprocess.check_output(command, cwd=repo.root, env=env))

    plan(repo, model)
    assert openspec("validate", "renew", "--strict")["items"][0]["valid"]
    applying = openspec("instructions", "apply", "--change", "renew")
    assert (applying["state"], applying["progress"]["remaining"]) == ("ready", 1)
