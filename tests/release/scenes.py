"""Real work in a project that overrides every template with a release's own.

Each scene returns what it saw, beside the model's requests. A name that a template misses is an
error, so a scene has only to reach a branch. The words that it looks for are the release's
templates' or its own, never today's.
"""

from conftest import LOANS
from delivering import python
from messages import Failure, Reply, call, say
from sample_work import (
    CHANGE,
    DESIGN,
    EDITORS,
    HOLDS,
    LONGER,
    RENEW,
    TASKS,
    TOPIC,
    succeed,
    tick_tasks,
)
from scripts import AREA, READ, explored, proposed
from spec_texts import LOANS as LOANS_SPEC
from spec_texts import SPEC, requirement, section
from stdio_editor import open_editor

EXPLORATION = f"{CHANGE}/exploration.md"
CHANGED_LOANS = LOANS.replace("return loan", "return dict(loan)")
UNREAD = {"path": "src/fines.py", "action": "modify", "lines": ["90-99"], "why": "charges"}
REMOVED = {"operation": "removed", "name": "Fine", "reason": "Fines are abolished."}
RENAMED = {"operation": "renamed", "name": "Return", "new_name": "Give back"}
DELTAS = [{"name": "loans", "requirements": [RENEW, LONGER, REMOVED, RENAMED]}, HOLDS]

RENEWAL = "openspec/changes/renew"
READ_WORK = [call("read", path="src/renew.py")]
EVIDENCE = [{"path": "src/renew.py", "action": "keep", "lines": ["1"]}]
# Every run changes the code and leaves no task open, as a sound agent would.
AGENT = (
    "write('src/renew.py', f'DAYS = 14  # {time.time_ns()}\\n')",
    f"edit('{RENEWAL}/tasks.md', '[ ]', '[x]')",
)


def exploring_again_under_challenge(shop, model):
    repo = shop.repo
    config = "context: A library.\nrules: {explore: [Name the cost.]}\nsdd: {language: Spanish}\n"
    guide = "Keep it short.\n" * 500
    repo.commit({"openspec/config.yaml": config, "AGENTS.md": guide, SPEC: LOANS_SPEC})
    model.will(READ, explored(ready=False, questions=["How often?"], dead_ends=["A new table"]))
    succeed(repo, "explore", "members borrow books and renew loans", "--change", "renew-loans")
    assert "Name the cost." in str(model.requests[0])

    edited = repo.read(EXPLORATION).replace("### Risks\n", "### Risks\n- Ask the auditors.\n")
    repo.commit({EXPLORATION: edited, "src/loans.py": CHANGED_LOANS})
    objection = {"claim": "Fines break", "blocking": True, "evidence": [AREA]}
    challenge = [call("submit_challenge", objections=[objection])]
    answer = explored(answers=[{"objection": 1, "outcome": "rebutted", "answer": "They don't."}])
    model.will(READ, explored(), challenge, answer, challenge, answer, proposed())
    succeed(repo, "new", "renew-loans", TOPIC, "--challenge")

    assert "<by_a_person>\n- Ask the auditors." in model.told(2)
    assert "check what rests on them: src/loans.py:8-11" in model.told(2)
    assert "1. (blocking) Fines break\n   src/loans.py 8-11" in model.told(5)
    assert "- Fines break\n  Answer (rebutted): They don't." in model.told(6)
    assert "No — an objection stands: Fines break" in repo.read(EXPLORATION)
    return [repo.read(EXPLORATION), repo.read(f"{CHANGE}/proposal.md")]


def correcting_the_model(shop, model):
    repo = shop.repo
    cut_off = Reply([say("The due da")], stop="max_tokens")
    model.will(cut_off, [call("shell")], READ, READ, [say("That is all.")], Failure(401))
    assert repo.sdd("explore", TOPIC, "--change", "renew-loans").code == 3
    model.will(*[explored(areas=[UNREAD])] * 4)
    found = succeed(repo, "explore", "--resume")
    assert "**Unverified:**" in found["detailed_report"]

    model.will(READ, proposed())
    succeed(repo, "propose", "renew-loans", "--max-turns", "2")
    sent = str(model.requests)
    assert "Your last answer was cut off" in sent
    assert "shell is not available now" in sent
    assert "You made this call before" in sent
    assert "Only what you pass to submit_exploration" in sent
    assert "and finish with submit_exploration" in sent
    assert "The report was not accepted" in sent
    assert "your next turn is the last" in sent
    return [found]


def talking_and_resuming(shop, model):
    repo = shop.repo
    model.will(READ, [say("Should fines stop?")], Failure(401))
    assert repo.sdd("new", "renew-loans", TOPIC, "-i", stdin="No new table\n").code == 3
    assert "The person is here to think this through" in model.told(0)

    repo.commit({"src/loans.py": CHANGED_LOANS})
    model.will(READ, [say("Noted.")], explored(), proposed())
    done = succeed(repo, "new", "renew-loans", "--resume", "Twice", stdin="/park the audit\n")
    assert "lines that you had read changed in: src/loans.py" in model.told(3)
    assert "The person says:\nTwice" in model.told(3)
    assert "parked as a blocked ticket: the audit" in model.told(5)
    assert "The reason: the audit" in model.told(6)
    return [done]


def drafting_with_no_model(shop, model):
    repo = shop.repo
    repo.commit({SPEC: LOANS_SPEC})
    succeed(repo, "new", "renew-loans", "members borrow books and renew loans", "--engine=survey")
    exploration = repo.read(EXPLORATION)
    assert "`src/loans.py`, lines " in exploration
    assert "Lend books" in exploration
    assert f"- `{SPEC}` — " in exploration
    return [exploration, repo.read(f"{CHANGE}/proposal.md")]


def planning_reviewing_and_archiving(shop, model):
    repo = shop.repo
    repo.commit({SPEC: LOANS_SPEC})
    model.will(READ, explored(), proposed(out_of_scope=["Fines"], risks=["Late books"]))
    model.will([call("submit_specs", capabilities=DELTAS)])
    model.will(READ, [call("submit_design", **DESIGN)], [call("submit_tasks", **TASKS)])
    succeed(repo, "new", "renew-loans", TOPIC, "--plan")
    documents = succeed(repo, "show", "renew-loans")
    assert "loans: Rules for lending books" in model.told(3)

    shop.ticket("next", "blocked_by: [renew-loans]")
    repo.commit({"src/loans.py": "# Moved down.\n" + LOANS})
    succeed(repo, "claim", "renew", "--as", "Ada")
    review = repo.sdd("check", "--format", "markdown").out
    assert "| `renew-loans` | **ready** | 0/1 |" in review
    assert "| Ada |" in review
    assert "(drift-moved)" in review
    assert "```mermaid" in review
    assert "### Fixed" in repo.sdd("check", "--fix", "--format", "markdown").out

    tick_tasks(repo)
    repo.write({f"{CHANGE}/specs/cards/spec.md": section("ADDED", requirement("Issue"))})
    succeed(repo, "archive", "renew-loans")
    assert "created by archiving renew-loans" in repo.read("openspec/specs/cards/spec.md")
    assert "Requirement: Give back" in repo.read(SPEC)
    assert "Requirement: Fine" not in repo.read(SPEC)
    return [documents, review, repo.read("openspec/specs/holds/spec.md")]


def delivering_as_a_team(shop, model):
    repo = shop.repo
    shop.ticket("renew", "reversible: false")
    _plan_by_hand(shop)
    shop.agent(*AGENT, "write('.env', 'TOKEN=made-up')")
    shop.configure(risk_review="model")
    verdict = call("submit_risk_verdict", safe=False, why="It can't be undone.", evidence=EVIDENCE)
    model.will(READ_WORK, _reviewed("unmet", "It adds 7."))
    model.will(READ_WORK, _reviewed("met", "It adds 14."))
    model.will(READ_WORK, [verdict])
    waiting = succeed(repo, "deliver", "--mode", "team", "--as", "Ada")

    assert f"Tick each task in {RENEWAL}/tasks.md" in shop.brief
    assert "- apply: Keep functions short." in shop.brief
    assert "**Not met:** Renewing adds 14 days\n  - It adds 7." in shop.brief
    assert "1. Renewing adds 14 days" in model.told(0)
    assert "Why it needs a second check:\n- " in model.told(4)
    report = waiting["detailed_report"]
    assert "**Met:** Renewing adds 14 days\n  - It adds 14.\n  - `src/renew.py` [" in report
    assert "- Done: 1.1 Add renew()" in report
    assert "left it to a person: It can't be undone." in report

    approved = succeed(repo, "approve", "renew", "--as", "Grace")
    assert "Grace approved this diff. The checks then ran again, on `main`" in str(approved)
    return [shop.brief, report]


def mending_a_failed_delivery(shop, model):
    repo = shop.repo
    model.will(READ, explored(), proposed(name="renew"))
    succeed(repo, "new", "renew", TOPIC, "--overwrite")
    _plan_by_hand(shop)
    repo.commit({"src/loans.py": CHANGED_LOANS})
    shop.agent(*AGENT)
    shop.configure(checks=[python("open('src/mended.py')")])
    failed = repo.sdd("deliver", "--json").json["error"]
    assert "The end of the output of" in failed["document"]
    assert "- **Not reviewed:** Renewing adds 14 days" in failed["document"]
    drift = shop.brief.partition("what the ticket says of it:")[2]
    assert "src/loans.py:8-11" in drift

    repo.commit({"src/renew.py": "DAYS = 7\n"})
    shop.agent(*AGENT, "write('src/mended.py', 'MENDED = True\\n')")
    queue = succeed(repo, "deliver", "--all", "--resume")
    assert "sdd completes the merge:\n- src/renew.py" in shop.brief
    assert "- `renew` **merged**" in queue["detailed_report"]
    return [failed, queue]


def refusing_work_that_edits_its_ticket(shop, model):
    repo = shop.repo
    _plan_by_hand(shop)
    shop.agent(*AGENT, f"edit('{RENEWAL}/proposal.md', '14 days', '7 days')")
    queue = repo.sdd("deliver", "--all", "--json").json
    assert " Next: `sdd " in queue["detailed_report"]

    failed = repo.sdd("deliver", "--resume", "--json").json["error"]
    assert "None was run, because of the faults above." in failed["document"]
    return [queue]


def _plan_by_hand(shop):
    plan = {
        f"{RENEWAL}/.openspec.yaml": "skip_specs: true\n",
        f"{RENEWAL}/design.md": "Move the due date in place.\n",
        f"{RENEWAL}/tasks.md": "- [ ] 1.1 Add renew()\n",
    }
    shop.repo.commit(plan)


def _reviewed(verdict, why):
    finding = {"criterion": 1, "verdict": verdict, "why": why, "evidence": EVIDENCE}
    return [call("submit_review", criteria=[finding])]


def setting_editors_up(shop, model):
    repo = shop.repo
    repo.git("rm", "-q", "openspec/config.yaml")
    repo.commit({"pyproject.toml": "[project]\nname = 'library'\n[tool.pytest.ini_options]\n"})
    flags = ["--ci", "github", "--from", "https://example.invalid/sdd.git"]
    for editor in EDITORS:
        flags += ["--editor", editor]
    steps = succeed(repo, "init", *flags)["files"]
    assert "Stack: Python" in repo.read("openspec/config.yaml")
    return [repo.read(step["path"]) for step in steps]


def working_in_an_editor(shop, model):
    """This also calls each of the release's MCP tools, as a client of the release would."""
    repo = shop.repo
    repo.commit({SPEC: LOANS_SPEC})
    change = {"change": "renew-loans"}
    with open_editor(repo) as editor:
        seen = [editor.tools(), editor.call("brief", role="explorer", topic=TOPIC)]
        assert "src/loans.py (" in editor.call("survey", topic="lend a book")
        assert "src/loans.py" in editor.call("search", pattern="LOAN_DAYS", path="src")
        assert "src/fines.py" in editor.call("list", path="src")
        assert "Lend books" in editor.call("history", path="src/loans.py", text="LOAN_DAYS")
        assert "def lend" in editor.call("read", path="src/loans.py", start=1, end=15)
        assert "No exploration is saved" in editor.call("brief", role="proposer", **change)

        unready = _report(explored(ready=False, questions=["How often?"]))
        assert "the person answers" in editor.call("submit_exploration", **unready)
        brief = editor.call("brief", role="proposer", **change)
        assert "adopts the last standalone one" in brief
        assert "what held the exploration back" in brief

        assert '"renew-loans"' in editor.call("brief", role="explorer", topic=TOPIC, **change)
        saved = editor.call("submit_exploration", **_report(explored()), **change)
        assert f"Wrote {EXPLORATION}" in saved
        editor.call("submit_tickets", **_report(proposed()), **change)
        assert "the design and the tasks" in editor.call("brief", role="planner", **change)
        editor.call("submit_specs", capabilities=DELTAS, **change)
        editor.call("submit_design", **DESIGN, **change)
        editor.call("submit_tasks", **TASKS, **change)
        assert "renew-loans [ready] Renew loans (tasks 0/1)" in editor.call("board")
    return [*seen, saved]


def _report(step):
    return step[0]["input"]
