"""A team's own OpenSpec schema says which files are a change's tasks and plans."""

import pytest
from conftest import ticket
from delivering import row

from sdd.documents.custom_schema import read_schema
from sdd.errors import SddError

C = "openspec/changes/c"
SCHEMA = "openspec/schemas/team/schema.yaml"
CONFIG = {"openspec/config.yaml": "schema: team\n"}
BOXES = "- [x] 1.1 Build it\n- [ ] 1.2 Test it\n- [ ] 1.3 Ship it\n"


def schema(tracks="todo.md", **generated):
    generated = {"proposal": "proposal.md", "tasks": tracks} | generated
    artifacts = [f"  - id: {id}\n    generates: '{path}'\n" for id, path in generated.items()]
    apply = f"apply:\n  requires: [tasks]\n  tracks: '{tracks}'\n"
    return f"name: team\nversion: 1\nartifacts:\n{''.join(artifacts)}{apply}"


def refusal(repo, *args):
    return repo.sdd(*args, "--json").json["error"]["code"]


@pytest.mark.parametrize(
    "files",
    [
        CONFIG | {SCHEMA: schema(), f"{C}/todo.md": BOXES},
        {f"{C}/.openspec.yaml": "schema: team\n", SCHEMA: schema(), f"{C}/TODO.md": BOXES},
        {"openspec/schemas/spec-driven/schema.yaml": schema(), f"{C}/todo.md": BOXES},
        CONFIG | {SCHEMA: schema("plan/steps.txt"), f"{C}/plan/steps.txt": BOXES},
        {
            "openspec/config.yml": '\ufeffSchema: "team"  # ours\r\n',
            SCHEMA: "\ufeff" + schema("tasks/*.md").replace("\n", "\r\n"),
            f"{C}/tasks/a.md": "- [x] One\n",
            f"{C}/tasks/b.md": "- [ ] Two\n- [ ] Three\n",
        },
    ],
)
def test_the_tracked_tasks_count_and_stop_the_archive(repo, files):
    repo.write(files | {f"{C}/proposal.md": ticket()})
    assert row(repo, "c")["tasks"] == {"done": 1, "total": 3}
    assert refusal(repo, "archive", "c") == "tasks-unfinished"


def test_a_schema_of_the_user_is_found_after_those_of_the_project(repo, isolated):
    repo.at(isolated / ".local/share/openspec").write({"schemas/team/schema.yaml": schema()})
    repo.write(CONFIG | {f"{C}/todo.md": BOXES, f"{C}/steps.md": "- [ ] One\n"})
    assert row(repo, "c")["tasks"]["total"] == 3
    repo.write({SCHEMA: schema("steps.md")})
    assert row(repo, "c")["tasks"]["total"] == 1


@pytest.mark.parametrize(
    ("files", "code"), [({}, "schema-unknown"), ({SCHEMA: "name: team\n"}, "schema-invalid")]
)
def test_a_schema_that_cannot_be_followed_is_one_finding_and_closes_the_gate(repo, files, code):
    other = {"openspec/changes/d/proposal.md": ticket()}
    repo.write(CONFIG | files | other | {f"{C}/proposal.md": ticket()})
    assert [finding["code"] for finding in repo.sdd("check", "--json").json["findings"]] == [code]
    assert row(repo, "c")["state"] == "blocked"
    assert repo.sdd("archive", "c").code == 1


@pytest.mark.parametrize(
    "text",
    [
        schema("../todo.md"),
        schema("/etc/todo.md"),
        schema("@(a|b).md"),
        schema("{a,b}" * 20),
        "artifacts:\n  - {id: a, generates: a.md}\n  - {id: a, generates: b.md}\n",
        "artifacts:\n  - {id: a, generates: a.md, requires: [ghost]}\n",
        "artifacts:\n  - {id: a, generates: a.md, requires: [a]}\n",
        "artifacts: [a]\n",
        "artifacts:\n  - {id: a, generates: a.md}\napply: yes\n",
    ],
)
def test_a_faulty_schema_is_refused_with_its_line(text):
    with pytest.raises(SddError) as raised:
        read_schema("team", text)
    assert raised.value.code == "schema-invalid" and raised.value.line


def test_delivery_is_given_the_plans_of_the_schema_and_not_its_exploration(shop):
    folder = "openspec/changes/renew"
    shop.repo.commit(
        {
            SCHEMA: schema(adr="adr/*.md", explore="notes.md"),
            f"{folder}/.openspec.yaml": "schema: team\n",
            f"{folder}/adr/1.md": "Keep one table.\n",
            f"{folder}/notes.md": "A dead end.\n",
            f"{folder}/todo.md": "- [x] 1.1 Move the date\n",
        }
    )
    assert shop.repo.sdd("deliver", "renew").code == 0
    assert "Keep one table." in shop.brief and "Move the date" in shop.brief
    assert "A dead end." not in shop.brief


def test_plan_says_what_it_cannot_write(repo):
    files = {f"{C}/proposal.md": ticket(), f"{C}/todo.md": BOXES}
    repo.write(CONFIG | files | {SCHEMA: schema(adr="adr.md")})
    planned = repo.sdd("plan", "c", "--json").json
    assert planned["status"] == "partial" and "asks for adr" in planned["executive_summary"]
