"""An exploration stops saying No once its questions are answered. And the names it suggests."""

import pytest
from scripts import READ, explored, proposed

from sdd.documents import exploration
from sdd.documents.markdown import Document
from sdd.documents.pins import Pins
from sdd.exploring.headline import name_of

SAVED = "openspec/changes/renew-loans/exploration.md"
ASKS = explored(ready=False, questions=["How often?", "Say if fines stop"])
ASKED = "- How often?\n- Say if fines stop\n"


def version(verdict, earlier=None):
    text = f"## Exploration: Renew\n\n### Ready for Proposal\n{verdict}"
    return exploration.with_edits_and_pins(text, Pins(), earlier and Document(earlier), "")


def with_answers(answers, verdict="No — it needs answers first."):
    return version(f"{verdict}\n\nOpen questions:\n{ASKED}").replace(ASKED, answers)


@pytest.mark.parametrize(
    "answers",
    [
        "- How often? Twice.\n- Say if fines stop: no\n",
        "- How often?\n  - Twice\n- Say if fines stop\n  - No.\n",
        "- How often?\n\nTwice.\n\n- Say if fines stop\n\nNo, they go on.\n",
        "- How often?\n  > Twice\n- Say if fines stop\n  **Answer:** no\n",
        "* **How often?** Twice\n* Say if fines stop — yes\n",
        f"{ASKED}\n#### Answers\n1. Twice\n2. No\n",
        f"{ASKED}\nAnswers: twice, and they go on.\n",
        f"{ASKED}Answers:\n- Twice\n- No\n",
        f"{ASKED}\n1. Twice\n2. No\n",
        "- How often? Twice.\n",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_answers_in_the_file_lift_the_no_and_outlive_the_next_run(answers, newline):
    text = with_answers(answers).replace("\n", newline)
    assert exploration.objection(Document(text)) == ""
    settled = exploration.with_verdict_settled(Document(text))
    assert "Yes — its questions are answered." in settled and "No — " not in settled
    for earlier in (text, settled):
        again = version("Yes — go.\n", earlier)
        assert exploration.objection(Document(again)) == ""
        assert again.count("Yes — ") == 1 and "How often?" in again


@pytest.mark.parametrize(
    "answers",
    [
        ASKED,
        "",
        "- How often? Twice.\n- Say if fines stop\n",
        "- How often? TBD\n- Say if fines stop: no\n",
        "- How often? I'll ask the desk.\n- Say if fines stop: no\n",
        "- How very often?\n- Say if fines stop: no\n",
        "- How often? For whom?\n- Say if fines stop: no\n",
        "- How often? Twice.\n- Say if fines stop: no\n- And holds?\n",
        f"{ASKED}\nThey go on.\n\nAs before.\n",
        f"{ASKED}\nAnswers:\n1. Twice\n",
        "- How often? Twice.\n- Say if fines stop: no\n\nNo — legal first.\n",
        "- How often? Twice.\n- Say if fines stop\n\nNo — legal first.\n",
    ],
)
def test_what_is_no_answer_leaves_the_no(answers):
    document = Document(with_answers(answers))
    assert exploration.objection(document).startswith("No — ")
    assert exploration.with_verdict_settled(document) == document.text


@pytest.mark.parametrize(
    "answers", [f"{ASKED}\nAnswers: twice, and no.\n", "- Say if fines stop: no\n"]
)
def test_earlier_answers_do_not_answer_a_new_question(answers):
    again = version("No — wait.\n\nOpen questions:\n- And holds?\n", with_answers(answers))
    assert exploration.objection(Document(again)).startswith("No — wait.")
    assert exploration.objection(Document(again.replace("holds?", "holds? No."))) == ""


def test_answers_do_not_lift_an_objection():
    text = with_answers("- How often? Twice.\n", "No — an objection stands: fines break")
    assert "fines break" in exploration.objection(Document(text))


@pytest.fixture
def answered(repo, model):
    model.will(READ, ASKS)
    assert repo.sdd("new", "renew-loans", "--json").json["outcome"] == "needs_clarification"
    repo.write({SAVED: repo.read(SAVED).replace("often?", "often? Twice.") + "\nNo, they go on.\n"})
    return repo


def test_propose_takes_the_answers_in_the_file(answered, model):
    model.will(READ, proposed())
    assert answered.sdd("propose", "renew-loans", "--json").json["outcome"] == "handed_off"
    assert "Ready for Proposal\nYes — its questions are answered." in answered.read(SAVED)


def test_a_resumed_run_hears_the_answers_in_the_file(answered, model):
    model.will(explored(), proposed())
    assert answered.sdd("new", "renew-loans", "--resume", "--json").json["outcome"] == "handed_off"
    assert "- How often? Twice.\n- Say if fines stop\n\nNo, they go on." in model.told(2)
    assert "Ready for Proposal\nYes — " in answered.read(SAVED)


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ("why is the timeout not applied when a redirect is followed?", "timeout-not-applied"),
        ("let the client honour the Retry-After header on 429", "honour-retry-after-header"),
        ("[BUG] The pool isn't closed after an exception", "pool-not-closed"),
        ("As a librarian, I want to waive a fine for a member", "waive-fine-for-member"),
        ("Should we move from requests to httpx?", "move-from-requests-to-httpx"),
        ("KeyError in parseConfig when the file is empty", "key-error-in-parse-config"),
        ("can't log in with an email address", "cannot-log-in"),
        ("允许会员续借", ""),
    ],
)
def test_a_name_is_whole_phrases_of_the_subject(topic, name):
    assert name_of(topic) == name


def test_a_long_title_of_a_model_gives_a_short_name(repo, model):
    model.will(READ, explored(title="Renewing a loan by moving the due date in place"))
    ending = repo.sdd("explore", "renewals", "--json").json
    assert ending["next_recommended"] == "sdd propose renewing-loan"
