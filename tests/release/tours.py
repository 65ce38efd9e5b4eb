"""Tours through every JSON command and every public function, which note what comes back.

A release's recording holds what it gave at each step. So add steps, but never rename one.
"""

import pytest
from compatibility import shape
from conftest import LOANS, ticket
from messages import Failure, say
from sample_work import CHANGE, PLAN, TOPIC, tick_tasks
from scripts import READ, explored, proposed
from spec_texts import LOANS as LOANS_SPEC
from spec_texts import SPEC

import sdd

FIXED_WORDS = ("status", "outcome", "state", "stage", "kind")
ENVELOPE = (
    "status",
    "outcome",
    "executive_summary",
    "detailed_report",
    "artifacts",
    "next_recommended",
    "risks",
)
USAGE = ("engine", "model", "turns", "input_tokens", "cached_tokens", "output_tokens")


class Notes:
    """For each step: the values that a program branches on, and the shape of the rest."""

    def __init__(self, repo):
        self.repo = repo
        self.steps = {}

    def run(self, step, *args):
        result = self.repo.sdd(*args, "--json")
        self.add(step, result.json, exit_code=result.code)

    def add(self, step, document, **same):
        assert step not in self.steps
        for key in FIXED_WORDS:
            if key in document:
                same[key] = document[key]
        if "error" in document:
            same["error"] = document["error"]["code"]
        self.steps[step] = {"same": same, "shape": shape(document)}


def planning(shop, model):
    repo = shop.repo
    notes = Notes(repo)
    repo.commit({SPEC: LOANS_SPEC})

    model.will(READ, explored(ready=False, questions=["How often?"]))
    notes.run("explore, with questions", "explore", TOPIC)
    model.will(READ, explored())
    notes.run("explore", "explore", TOPIC, "--change", "renew-loans")
    model.will(proposed(blocked_by=["renew"]))
    notes.run("propose", "propose", "renew-loans")
    model.will(*PLAN)
    notes.run("plan", "plan", "renew-loans")
    model.will(READ, explored(), proposed(name="later"))
    notes.run("new, parked", "new", "later", TOPIC, "--park", "after the audit")
    notes.run("new, with no model", "new", "fines", "--engine", "survey")
    repo.commit()

    repo.commit({"src/loans.py": "# Moved down.\n" + LOANS})
    notes.run("survey", "survey", "members borrow books and renew loans")
    notes.run("list", "list")
    notes.run("list --ready", "list", "--ready")
    notes.run("list --graph", "list", "--graph")
    notes.run("list --specs", "list", "--specs")
    notes.run("show", "show", "renew-loans")
    shop.ticket("typed", more="\nThe due date is set in loans.py:10.\n")
    notes.run("show a typed citation", "show", "typed")
    notes.run("show a spec", "show", "specs/loans")
    notes.run("check", "check")
    notes.run("ready", "ready", "later")
    notes.run("block", "block", "later", "after the audit")
    notes.run("check --fix", "check", "--fix")
    repo.commit({"src/loans.py": LOANS.replace("return loan", "return dict(loan)")})
    notes.run("check --strict", "check", "--strict")

    notes.run("ready again", "ready", "renew-loans")
    notes.run("archive, refused", "archive", "renew-loans")
    tick_tasks(repo)
    # It still waits for `renew`. The first release overlooked that, with or without the flag.
    notes.run("archive --dry-run", "archive", "renew-loans", "--dry-run", "--allow-incomplete")
    notes.run("archive", "archive", "renew-loans", "--allow-incomplete")
    notes.run("list --archived", "list", "--archived")
    notes.run("show an archived change", "show", "renew-loans")
    return notes.steps


def delivering(shop, model):
    repo = shop.repo
    notes = Notes(repo)
    shop.ticket("risky", "reversible: false")

    notes.run("claim", "claim", "renew", "--as", "Ada")
    notes.run("list, with a claim", "list")
    notes.run("release", "release", "renew")
    notes.run("deliver, for approval", "deliver", "risky", "--as", "Ada")
    notes.run("approve one's own", "approve", "risky", "--as", "Ada")
    notes.run("approve", "approve", "risky", "--as", "Grace")
    notes.run("deliver --all", "deliver", "--all")
    notes.run("deliver, with nothing ready", "deliver")

    shop.ticket("by-hand")
    repo.write({"src/by_hand.py": "DAYS = 14\n"})
    notes.run("verify", "verify", "by-hand")
    return notes.steps


def setting_up_and_failing(shop, model):
    repo = shop.repo
    notes = Notes(repo)

    notes.run("doctor", "doctor")  # With an editor set up, its verdict would depend on the PATH.
    notes.run("init", "init", "--editor", "claude")
    notes.run("an unknown change", "show", "absent")
    notes.run("an unknown flag", "list", "--no-such-flag")
    notes.run("a bad name", "new", "Not A Name")
    notes.run("a ticket that exists", "new", "renew")
    notes.run("nothing to resume", "explore", "--resume")
    model.will(Failure(401))
    notes.run("a failed engine", "explore", TOPIC)

    def spoil_the_saving(request):
        repo.write({f"{CHANGE}/exploration.md": b"\xff"})
        return explored()

    model.will(READ, spoil_the_saving)
    notes.run("unsaved work", "explore", TOPIC, "--change", "renew-loans")
    return notes.steps


class Follower(sdd.Observer):
    """A subclass as a program would have written it, with exactly the documented parameters."""

    def __init__(self):
        self.heard = {}
        self.lines = ["No new table", None]

    def note(self, text):
        self.heard["note"] = text

    def step(self, text, usage):
        self.heard["step"] = {"text": text, "usage": _attributes(usage, USAGE)}

    def indexing(self, done, total):
        self.heard["indexing"] = {"done": done, "total": total}

    def reply(self, text):
        self.heard["reply"] = text

    def listen(self):
        return self.lines.pop(0)


def calling_python(shop, model):
    repo = shop.repo
    notes = Notes(repo)
    here = {"directory": repo.root}
    repo.commit({SPEC: LOANS_SPEC})

    follower = Follower()
    options = sdd.Options(
        engine="anthropic", model="a-model", max_turns=9, max_tokens=9000, observer=follower
    )
    notes.add("Options", _attributes(options, ("engine", "model", "max_turns", "max_tokens")))
    assert options.observer is follower
    model.will(READ, [say("Should fines stop?")], [say("Noted.")], explored())
    notes.add("explore", _envelope(sdd.explore(TOPIC, interactive=True, options=options, **here)))
    notes.add("Observer", follower.heard)
    model.will(proposed())
    notes.add("propose", _envelope(sdd.propose("renew-loans", **here)))
    model.will(*PLAN)
    notes.add("plan", _envelope(sdd.plan("renew-loans", **here)))
    model.will(READ, explored(), proposed(name="later", blocked_by=["renew"]))
    notes.add("new", _envelope(sdd.new("later", TOPIC, **here)))
    repo.commit({"src/loans.py": "# Moved down.\n" + LOANS})

    found = sdd.survey("members borrow books and renew loans", **here)
    notes.add("survey", _result(found, lists=("files", "tests", "docs", "specs", "changes")))
    notes.add("list_changes", _result(sdd.list_changes(**here), "root", lists=["changes"]))
    notes.add("show", _result(sdd.show("renew-loans", **here), "name", "documents"))
    checked = sdd.check("renew-loans", "later", **here)
    verdicts = {"passed": checked.passed(), "passed_strictly": checked.passed(strict=True)}
    notes.add("check", _result(checked, lists=["findings"]) | verdicts)
    row_keys = sdd.list_changes(**here).to_json()["changes"][0]
    notes.add("ready", _marked(sdd.ready("later", **here), row_keys))
    notes.add("block", _marked(sdd.block("later", "after the audit", **here), row_keys))
    tick_tasks(repo)
    notes.add("archive", _envelope(sdd.archive("renew-loans", **here)))
    repo.commit({"openspec/changes/renew/proposal.md": ticket("status: ready\nreversible: false")})

    held = ("name", "owner", "stage")
    notes.add("claim", _attributes(sdd.claim("renew", who="Ada", **here), held))
    notes.add("release", _attributes(sdd.release("renew", **here), held))
    queue = sdd.deliver_all(who="Ada", **here)
    notes.add("deliver_all", _envelope(queue) | _attributes(queue, ["deliveries"]))
    notes.add("approve", _envelope(sdd.approve("renew", who="Grace", **here)))
    shop.ticket("plain")
    notes.add("deliver", _envelope(sdd.deliver("plain", **here)))
    shop.ticket("by-hand")
    repo.write({"src/by_hand.py": "DAYS = 14\n"})
    notes.add("verify", _envelope(sdd.verify("by-hand", **here)))

    with pytest.raises(sdd.SddError, match="absent") as raised:
        sdd.show("absent", **here)
    error = _attributes(raised.value, ("code", "fix", "exit_code", "document"))
    notes.add("SddError", error, code=error["code"], exit_code=error["exit_code"])
    return notes.steps


def _envelope(envelope):
    assert isinstance(envelope, sdd.Envelope)
    return _result(envelope, *ENVELOPE) | {"usage": _attributes(envelope.usage, USAGE)}


def _marked(result, row_keys):
    return _result(result) | {"change": _attributes(result.change, row_keys)}


def _result(result, *names, lists=()):
    """The items in `lists` are promised to have the keys of their JSON as attributes."""
    as_json = result.to_json()
    described = _attributes(result, names) | {"to_json()": _plain(as_json)}
    for name in lists:
        described[name] = []
        for item, keys in zip(getattr(result, name), as_json[name], strict=True):
            described[name].append(_attributes(item, keys))
    return described


def _attributes(thing, names):
    return {name: _plain(getattr(thing, name)) for name in names}


def _plain(value):
    """As JSON would have it. An instance of a private class promises nothing inside it."""
    if value is None or isinstance(value, bool | int | float):
        return value
    if isinstance(value, str):
        return str(value)
    if type(value) in (list, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return {}


TOURS = {
    "planning": planning,
    "delivering": delivering,
    "setting-up-and-failing": setting_up_and_failing,
    "calling-python": calling_python,
}
