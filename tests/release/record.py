"""Record a release, so that the tests in this folder hold all later code to it.

    RELEASE/.venv/bin/python tests/release/record.py COMMIT

RELEASE is an untouched checkout of the release, set up with its own `dev.py`. Its Python decides
which sdd is recorded. This writes the folder COMMIT beside this file, and the tests find it
there. Never edit or remake a recording: a test that fails against one has found a broken promise.

    commands.json, tools.json, python.json, integrations.json    what the release accepted
    outputs/      what it gave back on each tour in `tours.py`
    projects/     repositories and state folders, as it left them
    templates/    its templates

The `record_` functions run under pytest, to get the tests' isolation and scripted model.
"""

import getpass
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    destination = Path(__file__).resolve().parent / sys.argv[1]
    if destination.exists():
        sys.exit(f"{destination.name} is recorded already.")
    os.environ["SDD_TEST_RECORDING"] = str(destination)
    sys.exit(pytest.main([__file__, "-x", "-q", "-n", "0", "-o", "python_functions=record_*"]))

import surface
import yaml
from conftest import ticket
from delivering import shop_fixture  # noqa: F401
from messages import Failure, say
from recordings import Recording
from sample_work import CHANGE, EDITORS, PLAN, TOPIC, succeed, tick_tasks
from scripts import READ, explored, proposed
from spec_texts import LOANS, SPEC
from stdio_editor import open_editor
from tours import TOURS

import sdd

CHECKOUT = Path(sdd.__file__).resolve().parent.parent
EVERY_SETTING = {
    "model": "a-model",
    "models": {
        "explorer": "an-explorer",
        "proposer": "a-proposer",
        "challenger": "a-challenger",
        "planner": "a-planner",
        "reviewer": "a-reviewer",
    },
    "language": "Spanish",
    "store": "openspec",
    "exclude": ["src/fines.py"],
    "delivery": {
        "agent": ["claude"],
        "checks": ["pytest"],
        "base": "main",
        "remote": "origin",
        "finish": "pr",
        "sensitive": ["src/fines.py"],
        "max_unnamed_files": 5,
        "mode": "team",
        "rounds": 2,
        "risk_review": "model",
        "agent_seconds": 600,
        "check_seconds": 60,
    },
}
# Both are git commands, so that the stored configuration works on any machine. The agent copies
# the work from the branch `prepared`, and the check passes once the tag `service-up` exists.
DELIVERY = {
    "agent": ["git", "checkout", "prepared", "--", "src", f"{CHANGE}/tasks.md"],
    "checks": ["git rev-parse --verify service-up"],
}


@pytest.fixture
def recording():
    return Recording(Path(os.environ["SDD_TEST_RECORDING"]))


def record_the_surface(recording, repo):
    recording.save("commands", surface.commands())
    recording.save("python", surface.python_api())
    recording.save("integrations", surface.integrations(CHECKOUT))
    with open_editor(repo) as editor:
        recording.save("tools", editor.tools())


def record_the_templates(recording):
    code = shutil.ignore_patterns("*.py", "__pycache__")
    shutil.copytree(CHECKOUT / "templates", recording.folder / "templates", ignore=code)


@pytest.mark.parametrize("tour", TOURS)
def record_a_tour(recording, shop, model, tour):
    recording.save(f"outputs/{tour}", TOURS[tour](shop, model))


def record_a_planned_change(recording, repo, model):
    repo.commit({SPEC: LOANS})
    model.will(READ, explored(), proposed(), *PLAN)
    succeed(repo, "new", "renew-loans", TOPIC, "--plan")
    recording.keep("planned", repo)


def record_an_archived_change(recording, repo, model):
    repo.commit({SPEC: LOANS})
    model.will(READ, explored(), proposed(), *PLAN)
    succeed(repo, "new", "renew-loans", TOPIC, "--plan")
    tick_tasks(repo)
    succeed(repo, "archive", "renew-loans")
    recording.keep("archived", repo)


def record_a_draft(recording, repo):
    assert succeed(repo, "new", "renew-loans", TOPIC, "--engine", "survey")["outcome"] == "drafted"
    recording.keep("drafted", repo)


def record_every_setting(recording, repo):
    config = {"context": "A lending library.", "rules": {"explore": ["Name the cost."]}}
    repo.commit({"openspec/config.yaml": yaml.safe_dump(config | {"sdd": EVERY_SETTING})})
    succeed(repo, "check", "--strict")
    recording.keep("configured", repo)


def record_a_run_paused_on_questions(recording, repo, model):
    model.will(READ, explored(ready=False, questions=["How often?"]))
    assert succeed(repo, "new", "renew-loans", TOPIC)["outcome"] == "needs_clarification"
    recording.keep("paused-on-questions", repo)


def record_a_run_paused_before_the_ticket(recording, repo, model):
    model.will(READ, explored(), Failure(401))
    assert repo.sdd("new", "renew-loans", TOPIC).code == 3
    recording.keep("paused-before-ticket", repo)


def record_a_run_paused_before_its_challenge(recording, repo, model):
    model.will(READ, Failure(401))
    flags = ("--challenge", "--park", "after the audit", "--model", "a-model")
    assert repo.sdd("new", "renew-loans", TOPIC, *flags).code == 3
    recording.keep("paused-with-flags", repo)


def record_a_paused_conversation(recording, repo, model):
    model.will(READ, [say("Should fines stop?")], Failure(401))
    assert repo.sdd("explore", TOPIC, "-i", stdin="No new table\n").code == 3
    recording.keep("paused-conversation", repo)


def record_a_standalone_exploration(recording, repo, model):
    model.will(READ, explored())
    assert succeed(repo, "explore", TOPIC)["artifacts"] == []
    recording.keep("standalone", repo)


def prepare_delivery(repo, front="status: ready"):
    files = {
        "openspec/config.yaml": yaml.safe_dump({"sdd": {"delivery": DELIVERY}}),
        f"{CHANGE}/proposal.md": ticket(front),
        f"{CHANGE}/tasks.md": "## 1. Rule\n\n- [ ] 1.1 Add renew(). Verify: run pytest\n",
    }
    repo.commit(files)
    repo.git("switch", "-q", "-c", "prepared")
    tick_tasks(repo)
    repo.commit({"src/renewals.py": "DAYS = 14\n"})
    repo.git("switch", "-q", "main")


def record_a_delivery_whose_agent_failed(recording, repo):
    prepare_delivery(repo)
    repo.git("tag", "service-up")
    repo.git("branch", "-m", "prepared", "misplaced")
    assert repo.sdd("deliver", "--as", "Ada", "--json").json["error"]["code"] == "agent-failed"
    recording.keep("agent-failed", repo)


def record_a_delivery_whose_check_failed(recording, repo):
    prepare_delivery(repo)
    assert repo.sdd("deliver", "--as", "Ada", "--json").json["error"]["code"] == "work-rejected"
    repo.git("branch", "-D", "prepared")
    recording.keep("check-failed", repo)


def record_a_delivery_that_awaits_approval(recording, repo):
    prepare_delivery(repo, "status: ready\nreversible: false")
    repo.git("tag", "service-up")
    assert succeed(repo, "deliver", "--as", "Ada")["outcome"] == "awaiting_approval"
    repo.git("branch", "-D", "prepared")
    recording.keep("awaiting-approval", repo)


@pytest.mark.parametrize("editor", EDITORS)
def record_an_editor(recording, folder, editor):
    folder.git("init", "-q", "-b", "main")
    succeed(folder, "init", "--editor", editor)
    recording.keep(f"editor-{editor}", folder)


def record_the_ci_workflow(recording, folder):
    folder.git("init", "-q", "-b", "main")
    succeed(folder, "init", "--ci", "github", "--from", "https://example.invalid/sdd.git")
    recording.keep("ci-github", folder)


def record_nothing_of_this_machine(recording):
    private = [CHECKOUT, Path(__file__).parent, sys.prefix, tempfile.gettempdir()]
    private += [f"/{getpass.getuser()}/", f"{getpass.getuser()}@", "127.0.0.1"]
    for file in recording.folder.rglob("*"):
        if file.is_file():
            for text in private:
                assert str(text) not in file.read_text("utf-8"), file
