"""Exploring by talking, its endings, and the challenger."""

import pytest
from messages import Failure, call, say
from scripts import AREA, READ, explored, proposed

TICKET = "openspec/changes/renew-loans/proposal.md"
EXPLORATION = "openspec/changes/renew-loans/exploration.md"
OPENING = (READ, [say("Should fines stop?")])


def talk(repo, *lines, args=("explore", "renew")):
    return repo.sdd(*args, "-i", "--json", stdin="".join(f"{line}\n" for line in lines))


@pytest.mark.parametrize("last", [["/done"], ["/DONE "], []], ids=["done", "case", "eof"])
def test_adjourning_ends_with_findings_and_no_file(repo, model, last):
    model.will(*OPENING, [say("Noted.")], explored())
    result = talk(repo, "No new table", "", *last)
    assert (result.code, result.json["outcome"]) == (0, "findings")
    assert "Should fines stop?" in result.err and model.told(2) == "No new table"
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("words", ["/ticket", "act on it", "OK, let's act on it!"])
def test_acting_opens_a_ticket_under_a_name_that_the_explorer_proposes(repo, model, words):
    model.will(*OPENING, [say("Noted.")], explored(), proposed())
    result = talk(repo, "my private aside", words).json
    assert (result["outcome"], result["artifacts"]) == ("handed_off", [EXPLORATION, TICKET])
    assert "status: ready" in repo.read(TICKET) and "private aside" not in repo.read(TICKET)


def test_the_model_recognises_other_words_for_acting(repo, model):
    model.will(*OPENING, explored(ending="ticket"), proposed())
    assert talk(repo, "just fix the thing").json["outcome"] == "handed_off"


def test_the_model_cannot_open_a_ticket_before_the_person_has_spoken(repo, model):
    model.will(READ, explored(ending="ticket"))
    assert talk(repo, "/done").json["outcome"] == "findings"


def test_parking_needs_a_reason_and_blocks_the_ticket(repo, model):
    model.will(*OPENING, explored(ready=False, questions=["When?"]), proposed())
    result = talk(repo, "/park", "/pakr x", "/park after the audit", args=("new", "renew-loans"))
    assert result.json["outcome"] == "parked" and result.err.count("/park REASON") == 3
    assert "status: blocked\nreason: after the audit\n" in repo.read(TICKET)


def test_an_open_question_keeps_the_conversation_going(repo, model):
    asking = explored(ready=False, questions=["How often?"])
    model.will(*OPENING, asking, [say("Good.")], explored(), proposed())
    result = talk(repo, "/ticket", "Twice", "/ticket")
    assert "- How often?" in result.err and result.json["outcome"] == "handed_off"


def test_new_may_adjourn_without_a_ticket(repo, model):
    model.will(*OPENING, explored())
    assert talk(repo, "/done", args=("new", "renew-loans")).json["artifacts"] == [EXPLORATION]


def test_a_conversation_resumes_with_what_was_said(repo, model):
    model.will(*OPENING, Failure(401), explored(), proposed())
    assert talk(repo, "No new table").code == 3
    result = repo.sdd("explore", "--resume", "--json", stdin="/ticket\n")
    assert result.json["outcome"] == "handed_off" and "No new table" in model.told(3)


def test_a_message_may_start_with_a_slash_and_last_words_are_heard(repo, model):
    model.will(*OPENING, explored(), explored())
    assert talk(repo, "/api returns 500", "/done and no new table").code == 0
    assert model.told(2) == "/api returns 500" and "and no new table" in model.told(3)


def test_only_some_engines_can_talk(repo):
    result = talk(repo, "hello", args=("explore", "renew", "--engine", "survey"))
    assert (result.code, result.json["error"]["code"]) == (2, "no-conversation")


def objects(*claims, blocking=False):
    objections = [{"claim": c, "blocking": blocking, "evidence": [AREA]} for c in claims]
    return [call("submit_challenge", objections=objections)]


def answers(outcome, **changed):
    return explored(answers=[{"objection": 1, "outcome": outcome, "answer": "Because."}], **changed)


def challenged(repo):
    return repo.sdd("new", "renew-loans", "--challenge", "--json").json


def test_a_challenger_starts_fresh_and_may_find_nothing(repo, model):
    model.will([say("A private thought."), *READ], explored(), objects(), proposed())
    result = challenged(repo)
    assert (result["outcome"], result["usage"]["turns"]) == ("handed_off", 4)
    assert len(model.requests[2]["messages"]) == 1 and "private thought" not in model.told(2)
    offered = [tool["name"] for tool in model.requests[2]["tools"]]
    assert [name for name in offered if "submit" in name] == ["submit_challenge", "submit_repair"]


@pytest.mark.parametrize("outcome", ["revised", "rebutted"])
def test_an_objection_that_the_challenger_lets_go_is_settled(repo, model, outcome):
    revision = answers(outcome, recommendation="Mind the fines.")
    model.will(
        READ, explored(), objects("Fines break", blocking=True), revision, objects(), proposed()
    )
    assert challenged(repo)["outcome"] == "handed_off"
    assert "Mind the fines." in repo.read(EXPLORATION) and "Fines break" not in repo.read(
        EXPLORATION
    )


@pytest.mark.parametrize("blocking, outcome", [(True, "parked"), (False, "handed_off")])
def test_after_two_rounds_an_objection_stays_under_risks(repo, model, blocking, outcome):
    a_round = (objects("Fines break", blocking=blocking), answers("rebutted"))
    model.will(READ, explored(), *a_round, *a_round, proposed())
    assert challenged(repo)["outcome"] == outcome
    assert repo.read(EXPLORATION).count("**Unresolved objection:** Fines break") == 1
    assert ("reason: Fines break" in repo.read(TICKET)) == blocking


def test_the_exploration_outlives_a_failed_challenger(repo, model):
    model.will(READ, explored(), Failure(401))
    assert challenged(repo)["error"]["code"] == "unauthorized"
    assert "Extend in place" in repo.read(EXPLORATION)
