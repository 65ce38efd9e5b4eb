"""The gate, and the two commands that set a ticket's status."""

import random

import pytest
from conftest import ticket

from sdd.backlog.claims import Claim
from sdd.backlog.gate import Backlog, verdict_for
from sdd.documents.ticket import Ticket

C = "openspec/changes/c"
PROPOSAL = f"{C}/proposal.md"
READY = ticket()
BODY = READY.split("---\n")[2]
DELTA = "## ADDED Requirements\n### Requirement: Renew\nIt SHALL.\n#### Scenario: Once\n- WHEN x\n"


def row(repo, name="c"):
    return next(each for each in repo.sdd("list", "--json").json["changes"] if each["name"] == name)


def test_each_state_has_a_reason_and_a_next_command(repo):
    repo.write(
        {
            "openspec/changes/idea/exploration.md": "## Exploration: x\n",
            "openspec/changes/plain/proposal.md": BODY,
            "openspec/changes/parked/proposal.md": ticket("status: blocked\nreason: legal review"),
            "openspec/changes/later/proposal.md": ticket("status: ready\nblocked_by: [now]"),
            "openspec/changes/now/proposal.md": ticket("status: ready\nblocked_by: [old]"),
            "openspec/changes/archive/2026-01-02-old/proposal.md": BODY,
        }
    )
    repo.commit()
    rows = repo.sdd("list", "--json").json["changes"]
    rows += repo.sdd("list", "--archived", "--json").json["changes"]
    assert {each["name"]: (each["state"], each["reason"], each["next"]) for each in rows} == {
        "idea": ("exploring", "There is no ticket yet.", "sdd propose idea"),
        "plain": ("draft", "The ticket is a draft.", "sdd ready plain"),
        "parked": ("blocked", "legal review", "sdd ready parked"),
        "later": ("waiting", "It waits for now.", "sdd show now"),
        "now": ("ready", "Delivery may take it.", "sdd deliver now"),
        "old": ("done", "It is archived.", "sdd show old"),
    }


@pytest.mark.parametrize(
    ("stage", "started", "said", "command"),
    [
        ("working", False, "ana holds it", "sdd deliver c"),
        ("working", True, "is delivering", "sdd show c"),
        ("failed", True, "failed", "sdd deliver c --resume"),
        ("awaiting approval", True, "second check", "sdd approve c"),
        ("in review", True, "in review", "sdd show c"),
        ("unreadable", False, "holds it", "sdd release c --force"),
    ],
)
def test_a_claim_says_what_happened(stage, started, said, command):
    claim = Claim("c", "ana", stage, note="A note.", started=started)
    verdict = verdict_for("c", Backlog({"c": Ticket(status="ready")}, (), {"c": claim}))
    assert (verdict.state, verdict.next) == ("claimed", command)
    assert said in verdict.reason and "A note." in verdict.reason


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (ticket("status: blocked\nstatus: ready"), "duplicate-key", 3),
        (ticket("status: ready\nblocked_by: [x]\nBlocked-By: []"), "duplicate-key", 4),
        (ticket("status: redy"), "unknown-status", 2),
        (ticket("status: [ready]"), "unknown-status", 2),
        (ticket("status: ready\nreversible: perhaps"), "invalid-value", 3),
        (ticket("status: ready\nblocked_by: {a: b}"), "invalid-value", 3),
        (ticket("status: ready\nblocked_bi: [x]"), "misspelt-key", 3),
        (ticket("status: ready\nreversable: false"), "misspelt-key", 3),
        (ticket("status: ready\n<<: {blocked_by: [x]}"), "invalid-yaml", 3),
        (ticket("status: ready\nreason: a: b"), "invalid-yaml", 3),
        (ticket("status: ready\nblocked_by: [ghost]"), "unknown-dependency", 3),
        (ticket("status: ready\nblocked_by: c"), "dependency-cycle", 3),
        ("---\nstatus: ready\n" + BODY, "invalid-yaml", 1),
        ("---\nstatus: ready\n---\n---\nblocked_by: [x]\n---\n" + BODY, "invalid-yaml", 4),
        (READY + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n", "conflict-markers", 17),
        (READY + "```\ncode\n", "fence-unclosed", 17),
        ("---\nstatus: ready\n---\n", "ticket-incomplete", 1),
        *(
            (READY.replace("Members want to keep books longer.", empty), "ticket-incomplete", 1)
            for empty in (
                "",
                "_TBD_",
                "TODO: say why",
                "<!-- why? -->",
                "- [ ]",
                "## Why not wait\nNo time.",
            )
        ),
        (
            READY.replace("# Renew", "# Why: renew").replace("## Why", "## Notes"),
            "ticket-incomplete",
            1,
        ),
        (READY.replace("## Why\n", "```\n## Why\n```\n"), "ticket-incomplete", 1),
        (READY.encode().replace(b"Move", b"\xff"), "not-utf8", 13),
    ],
)
def test_the_gate_fails_closed(folder, text, code, line):
    folder.write({PROPOSAL: text})
    assert row(folder)["state"] == "blocked"
    checked = folder.sdd("check", "--json")
    found = [(each["level"], each["code"], each["line"]) for each in checked.json["findings"]]
    assert (checked.code, found) == (1, [("error", code, line)])


@pytest.mark.parametrize("name", ["tasks.md", "design.md", "specs/loans/spec.md"])
def test_a_conflict_in_anything_that_delivery_reads_shuts_the_gate(folder, name):
    folder.write({PROPOSAL: READY, f"{C}/{name}": "<<<<<<< HEAD\n=======\n>>>>>>> b\n"})
    assert row(folder)["state"] == "blocked"
    findings = folder.sdd("check", "--json").json["findings"]
    errors = [(each["code"], each["path"]) for each in findings if each["level"] == "error"]
    assert errors == [("conflict-markers", f"{C}/{name}")]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + READY.replace("\n", "\r\n"),
        READY.replace("\n", "\r"),
        "\n\n" + READY.replace("## ", "### "),
        ticket("Status: Ready  \nowner: ana\nblocked_at: noon\nblocked_by:"),
        READY.replace("## Why", "## 1. **WHY** (short)").replace("## Approach", "Approach\n---"),
        "---\nstatus: ready\n---\n## Intención\na\n## Enfoque\nb\n## Criterios de éxito\n- c\n",
        READY.replace("- [ ] Renewing adds 14 days", "| Given | Then |\n|---|---|\n| a | b |"),
    ],
)
def test_a_ticket_is_ready_however_it_was_typed(folder, text):
    folder.write({PROPOSAL: text})
    assert row(folder)["state"] == "ready"


def test_a_scenario_is_a_criterion(folder):
    folder.write({PROPOSAL: BODY.partition("## Acceptance")[0]})
    refused = folder.sdd("ready", "c")
    assert refused.code == 1 and "how to tell that it is done" in refused.err
    assert row(folder)["state"] == "draft"
    folder.write({f"{C}/specs/loans/spec.md": "#### Scenario: Renewal\nTBD\n"})
    refused = folder.sdd("ready", "c")
    assert refused.code == 1 and "how to tell that it is done" in refused.err
    folder.write({f"{C}/specs/loans/spec.md": DELTA})
    assert folder.sdd("ready", "c", "--json").json["state"] == "ready"


def test_nothing_in_or_behind_a_cycle_is_ready():
    chance = random.Random(3)
    for _ in range(200):
        needs = {name: chance.sample("abcdef", chance.randrange(3)) for name in "abcdef"}
        tickets = {n: Ticket(status="ready", blocked_by=tuple(o)) for n, o in needs.items()}
        for name in needs:
            reached = set(needs[name])
            for _ in needs:
                reached |= {far for near in reached for far in needs[near]}
            expected = "blocked" if name in reached else "waiting" if reached else "ready"
            assert verdict_for(name, Backlog(tickets, (), {})).state == expected


def test_an_unknown_change_is_not_done():
    assert verdict_for("ghost", Backlog({}, (), {})).state == "blocked"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_block_and_ready_leave_every_other_byte(folder, end):
    front = "# ours\nowner:   'ana'\nstatus:  draft   # for now\n\nlabels: [a,  b]"
    before = "\ufeff" + ticket(front).replace("\n", end) + "trailing  "
    folder.write({PROPOSAL: before})
    assert folder.sdd("block", "c", "legal: #4\nstatus: ready").code == 0
    blocked = f"blocked   # for now{end}reason: 'legal: #4 status: ready'"
    assert folder.read(PROPOSAL) == before.replace("draft   # for now", blocked)
    assert row(folder)["reason"] == "legal: #4 status: ready"
    assert folder.sdd("ready", "c").code == 0
    assert folder.read(PROPOSAL) == before.replace("draft", "ready")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (BODY, READY),
        (ticket("status: redy"), READY),
        (ticket("status:  # unset"), ticket("status: ready  # unset")),
        (ticket("  owner: a"), ticket("  status: ready\n  owner: a")),
        (ticket('status: blocked\nreason: "a # b"'), READY),
        (ticket("reason: >\n  two\n  lines\nstatus: blocked"), READY),
    ],
)
def test_ready_patches_any_front_matter(folder, before, after):
    folder.write({PROPOSAL: before})
    assert folder.sdd("ready", "c").code == 0
    assert folder.read(PROPOSAL) == after


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("# Title\n", "doesn't say why it is needed"),
        (ticket("status: draft\nstatus: blocked"), "twice"),
        (ticket("{status: draft, owner: ana}"), "patch safely"),
        (ticket("status: draft\nblocked_by: [ghost]"), "ghost"),
        (ticket("<<<<<<< a\nstatus: draft\n=======\n>>>>>>> b"), "conflict"),
        ("# Title\n\n---\nblocked_by: [x]\n---\n" + BODY, "not at the top"),
        ("\n", "sdd new c"),
    ],
)
def test_a_refused_ready_says_why_and_writes_nothing(folder, text, said):
    folder.write({PROPOSAL: text})
    refused = folder.sdd("ready", "c")
    assert refused.code == 1 and said in refused.err
    assert folder.read(PROPOSAL) == text


def test_block_needs_a_reason(folder):
    folder.write({PROPOSAL: READY})
    refused = folder.sdd("block", "c", " ")
    assert refused.code == 2 and "reason" in refused.err.lower()
    assert folder.read(PROPOSAL) == READY
