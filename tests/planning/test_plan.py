import json
import os
import shutil
import subprocess

import pytest
import yaml
from conftest import ticket
from messages import Failure, call
from scripts import AREA, READ
from spec_texts import FINE, HEAD, LOANS, RETURN, SPEC, borrow, files, section

FOLDER = "openspec/changes/renew"
DELTA = f"{FOLDER}/specs/loans/spec.md"
SCENARIO = {"title": "Once", "given": ["a loan"], "when": ["it is renewed"], "then": ["a", "b"]}
RENEW = {
    "operation": "added",
    "name": "Renew",
    "statement": "The desk SHALL renew a loan.",
    "scenarios": [SCENARIO],
}
LONGER = {
    "operation": "modified",
    "name": "Borrow",
    "statement": "The desk SHALL lend a book for 28 days. It SHALL allow 3 at once.",
}
HOLDS = {
    "name": "desk/Book Holds",
    "purpose": "How members queue for a book that someone else has out on loan.",
    "requirements": [RENEW],
}
EVERY_OPERATION = [
    RENEW,
    LONGER,
    {"operation": "removed", "name": "Fine", "reason": "Fines are abolished."},
    {"operation": "renamed", "name": "Return", "new_name": "Give back", "scenarios": [SCENARIO]},
]
DESIGN = {
    "context": "The due date is set once.",
    "decisions": [{"title": "In place", "choice": "Move it.", "alternatives": ["A new loan"]}],
    "areas": [AREA],
    "testing": ["Renew twice in tests/test_loans.py"],
}
TASK = {"do": "Add renew().", "verify": "`pytest` passes"}
GROUPS = [{"title": "Rule", "tasks": [TASK, TASK]}, {"title": "Docs", "tasks": [TASK]}]
HOSTILE = "x SHALL\n## REMOVED Requirements\n### Requirement: Fine\n```\n<!-- - [x] 9.9 SHALL <b>"


def specs(*requirements, more=(), **loans):
    capabilities = [{"name": "loans", "requirements": list(requirements), **loans}, *more]
    return [call("submit_specs", capabilities=capabilities)]


def design(**changed):
    return [call("submit_design", **DESIGN | changed)]


def tasks(groups=GROUPS):
    return [call("submit_tasks", groups=groups)]


@pytest.fixture
def repo(repo):
    exploration = "## Exploration: Renew loans\n\nRenew loans in src/loans.py? A zebra said no.\n"
    repo.commit(
        {SPEC: LOANS, f"{FOLDER}/proposal.md": ticket(), f"{FOLDER}/exploration.md": exploration}
    )
    return repo


def test_a_plan_passes_the_check_and_archives(repo, model):
    model.will(specs(*EVERY_OPERATION, more=[HOLDS]), READ, design(), tasks())
    envelope = repo.sdd("plan", "renew", "--json").json
    assert (envelope["status"], envelope["next_recommended"]) == ("success", "sdd deliver renew")
    assert envelope["executive_summary"].count("commit it") == 1
    assert envelope["usage"]["turns"] == 4 and len(envelope["artifacts"]) == 5
    assert "(/src/loans.py#L8-L11)" in repo.read(f"{FOLDER}/design.md")
    assert "- [ ] 2.1 Add renew(). Verify: `pytest` passes" in repo.read(f"{FOLDER}/tasks.md")
    assert "Give back" in model.told(1) and "A new loan" in model.told(3)
    assert repo.sdd("check", "--strict").code == 0
    assert repo.sdd("archive", "renew", "--allow-incomplete").code == 0
    assert repo.read(SPEC).startswith(HEAD + borrow(28) + RETURN.replace(": Return", ": Give back"))
    assert HOLDS["purpose"] in repo.read("openspec/specs/desk/book-holds/spec.md")


def test_the_text_planned_against_is_recorded_though_the_spec_changes_meanwhile(repo, model):
    def meanwhile(request):
        repo.write({SPEC: HEAD + borrow(books=6)})
        return specs(LONGER)

    model.will(meanwhile)
    assert repo.sdd("plan", "renew", "--only", "specs").code == 0
    repo.commit()
    assert repo.sdd("archive", "renew", "--allow-incomplete").code == 0
    assert repo.read(SPEC) == HEAD + borrow(28, 6)


def test_planners_cannot_reach_the_exploration(repo, model):
    path = f"{FOLDER}/exploration.md"
    if os.name != "nt":
        (repo.root / "notes.md").symlink_to(path)
    prying = [
        call("read", path=path),
        call("read", path="notes.md"),
        call("search", pattern="z.bra"),
        call("search", pattern="z.bra", path=path),
        call("survey", topic="renew loans said"),
        call("history", text="said no"),
    ]
    model.will(prying, specs(RENEW), prying + READ, design(), prying, tasks())
    assert repo.sdd("plan", "renew").code == 0
    assert "zebra" not in json.dumps(model.requests)
    assert "Members want to keep books longer" in model.told(0) and "14 days" in model.told(0)


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (specs(LONGER | {"name": "Borrow a book"}), 'Did you mean "Borrow"?'),
        (specs(RENEW | {"name": "Fine"}), "already has"),
        (specs(RENEW | {"statement": "It should renew."}), "SHALL or MUST"),
        (specs(RENEW | {"statement": "It renews.\n```\nSHALL\n```"}), "SHALL or MUST"),
        (specs(RENEW | {"scenarios": []}), "at least one scenario"),
        (specs(RENEW, RENEW), "two entries"),
        (specs({"operation": "removed", "name": "Ghost"}), "to remove"),
        (specs(RENEW, more=[HOLDS | {"purpose": "TBD"}]), "real purpose"),
        (
            specs(*({"operation": "removed", "name": n} for n in ("Borrow", "Return", "Fine"))),
            "retire",
        ),
        ([call("submit_specs")], "skip_specs"),
    ],
)
def test_specs_that_would_not_archive_go_back_to_the_model(repo, model, wrong, words):
    model.will(wrong, specs(RENEW))
    assert repo.sdd("plan", "renew", "--only", "specs", "--json").json["status"] == "success"
    assert words in model.told()


def test_a_design_that_cites_unread_lines_is_kept_and_marked(repo, model):
    unread = design(areas=[{"path": "src/fines.py", "lines": ["1-90"]}])
    model.will(*[unread] * 4)
    envelope = repo.sdd("plan", "renew", "--only", "design", "--json").json
    assert envelope["status"] == "partial" and "past its end" in model.told()
    assert "**Unverified:**" in repo.read(f"{FOLDER}/design.md")


def test_a_change_without_effect_on_behaviour_skips_specs(repo, model):
    model.will([call("submit_specs", skip_specs=True)], specs(RENEW))
    repo.sdd("plan", "renew", "--only", "specs")
    record = f"{FOLDER}/.openspec.yaml"
    assert yaml.safe_load(repo.read(record)) == {"schema": "spec-driven", "skip_specs": True}
    assert repo.sdd("plan", "renew", "--only", "specs", "--json").json["outcome"] == "unchanged"
    repo.sdd("plan", "renew", "--only", "specs", "--overwrite")
    assert "skip_specs" not in repo.read(record) and "Renew" in repo.read(DELTA)


def test_documents_are_kept_unless_blank_or_asked_for(repo, model):
    mine = {DELTA: section("REMOVED", FINE), f"{FOLDER}/design.md": "Mine.\n"}
    repo.write(mine | {f"{FOLDER}/tasks.md": "\n"})
    model.will(tasks(), [call("submit_specs", capabilities=[HOLDS])])
    written = repo.sdd("plan", "renew", "--json").json["artifacts"]
    assert written == [f"{FOLDER}/tasks.md", f"{FOLDER}/.openspec.yaml"]
    assert {path: repo.read(path) for path in mine} == mine and "Mine." in model.told()
    assert repo.sdd("plan", "renew", "--only", "specs", "--overwrite").code == 0
    assert not (repo.root / DELTA).exists() and repo.read(f"{FOLDER}/design.md") == "Mine.\n"


def test_a_document_written_meanwhile_wins_and_the_new_one_is_handed_over(repo, model):
    model.will(lambda request: repo.write({f"{FOLDER}/tasks.md": "Mine.\n"}) or tasks())
    error = repo.sdd("plan", "renew", "--only", "tasks", "--json").json["error"]
    assert "Add renew()" in error["document"] and repo.read(f"{FOLDER}/tasks.md") == "Mine.\n"


def test_a_failure_keeps_the_earlier_documents_and_the_next_run_goes_on(repo, model):
    model.will(specs(RENEW), Failure(400, "invalid_request_error"), READ, design(), tasks())
    failed = repo.sdd("plan", "renew")
    assert failed.code == 3 and DELTA in failed.err
    assert len(repo.sdd("plan", "renew", "--json").json["artifacts"]) == 3


def test_each_planner_gets_its_own_rules_and_the_planners_model(repo, model):
    config = "rules:\n  specs: [Say please]\n  tasks: [Be brief]\nsdd:\n  models: {planner: big}\n"
    repo.write({"openspec/config.yaml": config})
    model.will(tasks())
    repo.sdd("plan", "renew", "--only", "tasks")
    system = json.dumps(model.requests[0]["system"])
    assert "Be brief" in system and "Say please" not in system
    assert model.requests[0]["model"] == "big"


def test_planning_needs_a_ticket_and_a_model(repo):
    repo.write({"openspec/changes/idea/exploration.md": "## Exploration: Idea\n"})
    before = files(repo)
    assert "sdd propose idea" in repo.sdd("plan", "idea").err
    assert repo.sdd("plan", "renew", "--json").json["error"]["code"] == "needs-model"
    assert files(repo) == before


def hostile_plan():
    steps = {"title": HOSTILE, "when": [HOSTILE], "then": [HOSTILE]}
    rule = RENEW | {"name": HOSTILE, "statement": HOSTILE, "scenarios": [steps]}
    outside = HOLDS | {"name": "../../../out", "purpose": HOSTILE.replace("<!--", "")}
    groups = [{"title": HOSTILE, "tasks": [{"do": HOSTILE, "verify": HOSTILE}]}]
    return [specs(rule, more=[outside]), READ, design(context=HOSTILE), tasks(groups)]


def test_a_models_text_stays_text(repo, model):
    model.will(*hostile_plan())
    written = repo.sdd("plan", "renew", "--json").json["artifacts"]
    assert f"{FOLDER}/specs/out/spec.md" in written
    assert repo.sdd("list", "--json").json["changes"][0]["tasks"] == {"done": 0, "total": 1}
    assert repo.sdd("archive", "renew", "--allow-incomplete").code == 0
    assert repo.read(SPEC).startswith(LOANS)


REMOVALS = [{"operation": "removed", "name": name} for name in ("Borrow", "Return", "Fine")]


@pytest.mark.clients
@pytest.mark.parametrize(
    "script",
    [
        [specs(*EVERY_OPERATION, more=[HOLDS]), READ, design(), tasks()],
        [[call("submit_specs", skip_specs=True)], READ, design(), tasks()],
        [specs(*REMOVALS, retire=True, more=[HOLDS]), READ, design(), tasks()],
        hostile_plan(),
    ],
    ids=["every operation", "skip_specs", "retired", "hostile"],
)
def test_openspec_accepts_a_plan_and_archives_it_as_we_do(repo, model, client, tmp_path, script):
    def openspec(*args):
        env = os.environ | {"OPENSPEC_TELEMETRY": "0", "DO_NOT_TRACK": "1", "CI": "1"}
        done = subprocess.run([program, *args], cwd=twin.root, env=env, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def merged(project):
        return {
            path: text.split() for path, text in files(project).items() if path.parts[1] == "specs"
        }

    program = client("openspec")
    model.will(*script)
    assert repo.sdd("plan", "renew", "--json").json["status"] == "success"
    twin = repo.at(shutil.copytree(repo.root, tmp_path / "twin"))
    openspec("validate", "renew", "--strict")
    assert json.loads(openspec("show", "renew", "--json"))["title"] == "Renew loans"
    assert json.loads(openspec("status", "--change", "renew", "--json"))["isComplete"]
    openspec("archive", "renew", "--yes")
    openspec("validate", "--specs", "--strict")
    assert repo.sdd("archive", "renew", "--allow-incomplete").code == 0
    assert merged(repo) == merged(twin)
