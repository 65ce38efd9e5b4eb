"""A small fault costs a small repair, and nothing that a model has said is sent back to it."""

import pytest
from messages import call
from scripts import AREA, EXPLORATION, READ, TICKET, explored

from sdd.agents.mending import SentBack
from sdd.errors import SddError

SAVED = "openspec/changes/renew-loans/exploration.md"
READ_AROUND_A_GAP = [
    call("read", path="src/loans.py", start=8, end=8),
    call("read", path="src/loans.py", start=11, end=11),
]
ACROSS_THE_GAP = [AREA | {"lines": ["8-11"]}]


def explore(repo):
    # The topic matches nothing, so the brief shows no line.
    return repo.sdd("explore", "zzz", "--change", "renew-loans", "--json").json


def repair(**fields):
    return [call("submit_repair", fields=fields)]


def test_a_repair_sends_only_what_changes(repo, model):
    wrong = [AREA | {"lines": ["8-99"]}, {"path": "ghost.py"}]
    mended = repair(**{"areas.0.lines": ["8-11"], "areas.1": None})
    model.will(READ, explored(areas=wrong), mended)
    assert explore(repo)["status"] == "success"
    assert "call submit_repair with only what changes" in model.results(2)[0]["content"]
    saved = repo.read(SAVED)
    assert "L8-L11" in saved and "Extend in place" in saved and "ghost" not in saved


def test_a_repair_is_checked_like_a_report_and_counts_as_a_try(repo, model):
    still_wrong = repair(**{"areas.0.lines": ["8-98"]})
    model.will(READ, explored(areas=[AREA | {"lines": ["8-99"]}]), *[still_wrong] * 3)
    assert explore(repo)["status"] == "partial"
    assert "8-98 is past its end" in repo.read(SAVED)


def test_a_range_that_lacks_a_few_lines_is_mended_by_showing_them(repo, model):
    model.will(READ_AROUND_A_GAP, explored(areas=ACROSS_THE_GAP), repair())
    assert explore(repo)["status"] == "success"
    assert 'src/loans.py\n9\t    """Lend' in model.results(2)[0]["content"]
    assert "L8-L11" in repo.read(SAVED)


def test_unread_blank_lines_need_no_repair(repo, model):
    read = call("read", path="src/loans.py", start=8, end=11)
    model.will([read], explored(areas=[AREA | {"lines": ["8-13"]}]))
    assert explore(repo)["status"] == "success"


def test_a_range_that_was_mostly_unread_is_not_shown(repo, model):
    model.will(READ_AROUND_A_GAP[:1], explored(areas=ACROSS_THE_GAP), *[repair()] * 3)
    assert explore(repo)["status"] == "partial"
    assert "return loan" not in model.results(2)[0]["content"]


def test_an_editor_repairs_in_the_same_way(repo, editor):
    assert "No report is waiting" in editor.refused("submit_repair")
    editor.gets("read", path="src/loans.py", start=8, end=8)
    editor.gets("read", path="src/loans.py", start=11, end=11)
    report = EXPLORATION | {"areas": ACROSS_THE_GAP, "change": "renew-loans"}
    assert "10\t    loan =" in editor.refused("submit_exploration", **report)
    assert "no place areas.7.why" in editor.refused("submit_repair", fields={"areas.7.why": "x"})
    assert f"Wrote {SAVED}" in editor.gets("submit_repair")
    assert "L8-L11" in repo.read(SAVED)
    assert "No report is waiting" in editor.refused("submit_repair")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"risks.1": "b"}, {"risks": ["a", "b"], "ready": True}),
        ({"risks[0]": "b", "ready": False}, {"risks": ["b"], "ready": False}),
        ({"name": "n"}, {"risks": ["a"], "ready": True, "name": "n"}),
    ],
)
def test_a_repair_replaces_or_adds(fields, expected):
    sent_back = SentBack("submit_exploration", {"risks": ["a"], "ready": True})
    assert sent_back.mended({"fields": fields}) == expected
    assert sent_back.report == {"risks": ["a"], "ready": True}


@pytest.mark.parametrize(
    "arguments",
    [
        {"ready": False},
        *({"fields": {path: 1}} for path in ("risks.5", "risks.x", "ready.a", "a.b")),
    ],
)
def test_a_repair_that_fits_nowhere_is_refused(arguments):
    with pytest.raises(SddError):
        SentBack("submit_exploration", {"risks": ["a"], "ready": True}).mended(arguments)


def test_tickets_that_come_with_a_refused_exploration_wait_for_it(repo, editor):
    editor.gets("brief", role="explorer", topic="renew loans", change="renew-loans")
    assert "in the same turn" in editor.gets("brief", role="proposer", change="renew-loans")
    editor.gets("read", path="src/loans.py")
    editor.refused("submit_exploration", **EXPLORATION | {"questions": ["How long?"]})
    assert "are held" in editor.refused("submit_tickets", tickets=[TICKET])
    assert not (repo.root / "openspec").exists()

    assert f"Wrote {SAVED}" in editor.gets("submit_repair", fields={"questions": None})
    assert "renew-loans is ready" in editor.gets("submit_repair")


def test_an_accepted_report_is_not_echoed(editor):
    assert EXPLORATION["current_state"] not in editor.explores(change="renew-loans")
    assert TICKET["approach"] not in editor.gets("submit_tickets", tickets=[TICKET])


def test_the_proposer_gets_the_exploration_but_not_the_code_that_was_shown(repo, editor):
    editor.explores(change="renew-loans")
    brief = editor.gets("brief", role="proposer", change="renew-loans")
    assert EXPLORATION["current_state"] in brief
    assert "def lend" not in brief and "<map>" not in brief

    repo.write({"src/loans.py": "# Moved down.\n" + repo.read("src/loans.py")})
    assert "9\tdef lend" in editor.gets("brief", role="proposer", change="renew-loans")
