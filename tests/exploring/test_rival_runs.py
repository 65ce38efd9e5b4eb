"""Two runs on one change, killed runs, and saved runs that have been tampered with."""

import json
import os
import subprocess
import sys

import pytest
from explorations import SAVED
from messages import Failure
from scripts import READ, explored, proposed

import sdd
from sdd import disk

TICKET = "openspec/changes/renew-loans/proposal.md"
KILLED_AT_SECOND_TICKET = """
import os
from sdd import disk
from sdd.cli.main import main
def dying(path, text, write=disk.write_text):
    if path.parent.name == "renew-desk":
        os._exit(9)
    write(path, text)
disk.write_text = dying
main()
"""


def meanwhile(rival, step):
    """A step of the model's, during which a run without a model goes from start to end."""

    def answer(request):
        rival(options=sdd.Options(engine="survey"))
        return step

    return answer


def new_and_ready(repo):
    def rival(options):
        sdd.new("renew-loans", "the rival", directory=repo.root, options=options)
        repo.write({TICKET: repo.read(TICKET).replace("status: draft", "status: ready")})

    return rival


def exploring(repo):
    def rival(options):
        where = {"change": "renew-loans", "directory": repo.root}
        sdd.explore("the rival", overwrite=True, options=options, **where)

    return rival


@pytest.mark.parametrize(
    "args, code",
    [
        (("new", "renew-loans"), "ticket-exists"),
        (("new", "renew-loans", "--overwrite"), "explored-meanwhile"),
        (("explore", "renew", "--change", "renew-loans"), "explored-meanwhile"),
    ],
)
def test_the_run_that_saves_second_hands_its_report_over(repo, model, args, code):
    model.will(READ, meanwhile(new_and_ready(repo), explored()))
    error = repo.sdd(*args, "--json").json["error"]
    assert error["code"] == code and "Extend in place" in error["document"]
    assert "The rival" in repo.read(SAVED) and "The rival" in repo.read(TICKET)


def test_a_ticket_is_not_saved_beside_another_runs_exploration(repo, model):
    model.will(READ, explored(), meanwhile(exploring(repo), proposed()), proposed())
    error = repo.sdd("new", "renew-loans", "--json").json["error"]
    assert error["code"] == "explored-meanwhile" and "Add renew()" in error["document"]
    assert not (repo.root / TICKET).exists()
    assert repo.sdd("new", "renew-loans", "--resume").code == 0
    assert "The rival" in model.told()


def test_adopting_replaces_no_exploration_that_came_meanwhile(repo, model):
    model.will(READ, explored(), lambda request: repo.write({SAVED: "Mine."}) or proposed())
    repo.sdd("explore", "renew")
    error = repo.sdd("propose", "renew-loans", "--json").json["error"]
    assert (error["code"], repo.read(SAVED)) == ("explored-meanwhile", "Mine.")


def test_adopting_leaves_a_newer_standalone_exploration(repo, model):
    def rival(options):
        sdd.explore("waive fines", directory=repo.root, options=options)

    model.will(READ, explored(), meanwhile(rival, proposed()))
    repo.sdd("explore", "renew")
    repo.sdd("propose", "renew-loans")
    assert "Waive fines" in repo.sdd("propose", "waive-fines", "--engine", "survey").out


@pytest.mark.slow
def test_a_killed_propose_is_finished_by_the_same_command_once(repo, model):
    model.will(READ, explored(), proposed({"name": "renew-desk"}))
    repo.sdd("explore", "renew")
    argv = [sys.executable, "-c", KILLED_AT_SECOND_TICKET, "propose", "renew-loans"]
    assert subprocess.run(argv, cwd=repo.root).returncode == 9
    finished = repo.sdd("propose", "renew-loans", "--commit", "--json").json
    assert (finished["outcome"], len(finished["artifacts"])) == ("handed_off", 3)
    assert repo.git("status", "--porcelain") == ""
    assert repo.sdd("propose", "renew-loans", "--json").json["error"]["code"] == "ticket-exists"


@pytest.fixture
def paused(repo, model):
    """The file of a run that was cut off before its ticket."""
    model.will(READ, explored(), Failure(401))
    assert repo.sdd("new", "renew-loans").code == 3
    [file] = disk.state_folder(repo.root).glob("runs/*.json")
    return file


def test_a_damaged_run_is_refused_by_name_and_no_older_one_is_taken(repo, paused):
    sound = paused.read_text()
    older = paused.with_name("older.json")
    older.write_text(sound)
    os.utime(older, (0, 0))
    run = json.loads(sound)
    job = run["job"]
    damages = [
        *({"job": job | {"topic": None}}, {"job": job | {"park": 7}}, {"v": 2}, {"reply": []}),
        *({"job": job | {"findings": job["findings"] | {"risks": "x"}}}, {"engine": "gone"}),
        *({"history": [1]}, {"history": [{}]}, {"history": [{"role": "user", "content": "x"}]}),
        *({"tools": [{}]}, {"ledger": {"a.py": {"x": ""}}}, {"ledger": {"a.py": []}}),
    ]
    for text in [sound[:300], *(json.dumps(run | damage) for damage in damages)]:
        paused.write_text(text)
        error = repo.sdd("new", "renew-loans", "--resume", "--json").json["error"]
        assert error["code"] == "run-damaged" and paused.name in error["message"], text[:300]


def test_a_note_in_a_saved_run_and_junk_beside_it_do_no_harm(repo, model, paused):
    run = json.loads(paused.read_text()) | {"id": "../elsewhere"}
    run["job"]["note"] = "ask the desk"
    run["ledger"]["l\udce9nd.py"] = {}  # Linux allows such a name.
    paused.write_text("\ufeff" + json.dumps(run, indent=2, sort_keys=True), encoding="utf-8")
    paused.with_name("junk.json").write_text("[")
    model.will(proposed())
    assert repo.sdd("new", "renew-loans", "--resume", "--json").json["outcome"] == "handed_off"
    assert not paused.exists()
