"""`sdd revise`: what is written, what stays, and what happens when nothing can be."""

import pytest
from conftest import LOANS, ticket
from delivering import row
from revisions import (
    DELTA,
    DESIGN,
    EXPLORATION,
    FOLDER,
    LINK,
    NAME,
    RECORD,
    REVISION,
    SHORTER,
    TASKS,
    TICKET,
    codes,
    edit,
    reviewed_change_fixture,  # noqa: F401
    revised,
    rewrite,
)
from scripts import READ, explored
from spec_texts import borrow, files, section

import sdd
from sdd.disk import state_folder
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins

pytestmark = pytest.mark.usefixtures("reviewed_change")


def revise(repo, *args):
    return repo.sdd("revise", NAME, *args, "--json").json


def pinned(repo, path):
    return [f"{pin.path}:{pin.span}" for pin in read_pins(Document(repo.read(path))).pins]


def test_one_run_carries_the_feedback_through_and_all_else_stays_byte_for_byte(repo, model):
    rewrite(repo, TASKS, "[ ] 1.1", "[x] 1.1")
    for path in (TICKET, TASKS):
        repo.write({path: "\ufeff" + repo.read(path).replace("\n", "\r\n")})
    before = {path: repo.read(path) for path in (EXPLORATION, TICKET, DELTA, DESIGN, TASKS)}
    model.will(revised(*SHORTER, edit("Tasks.md", "", "- [ ] 1.3 Tell the members")))
    result = repo.sdd("revise", NAME, "-", stdin="14 days is too long")

    assert "14 days is too long" in model.told(0) and "sdd:pins" not in model.told(0)
    assert "+- [ ] Renewing adds 7 days" in result.out and "Now 7." in result.out
    assert f"Commit this version of it to main, then run `sdd deliver {NAME}`" in result.err
    before[TASKS] += "- [ ] 1.3 Tell the members\r\n"
    for path, text in before.items():
        assert repo.read(path) == text.replace("14 days", "7 days")
    assert codes(repo) == []


def test_a_secret_in_piped_feedback_never_reaches_the_model(repo, model):
    model.will(revised(*SHORTER))
    repo.sdd("revise", NAME, "-", stdin="It fails at postgres://app:s3cr3t-w0rd@db/loans")
    assert "It fails at" in model.told(0) and "s3cr3t-w0rd" not in model.told(0)


def test_words_replaced_in_only_some_places_go_back_once_and_are_then_noted(repo, model):
    model.will(*[revised(*SHORTER[:2])] * 2)
    envelope = revise(repo, "Shorter")
    note = '"14 days" was replaced, but remains at tasks.md:'
    assert note in model.told(1) and envelope["outcome"] == "revised"
    assert any(risk.startswith(note) for risk in envelope["risks"])


def test_a_point_may_be_answered_with_no_edit(repo, model):
    model.will(revised(answers=[]), revised(answers=[{"feedback": "No", "answer": "It is law."}]))
    envelope = sdd.revise(NAME, "Drop it", directory=repo.root)
    assert "neither an edit nor an answer" in model.told(1)
    assert (envelope.outcome, envelope.artifacts) == ("unchanged", [])
    assert "It is law." in envelope.detailed_report and repo.git("status", "-s") == ""


def test_a_bad_edit_goes_back_and_if_it_is_never_mended_nothing_is_written(repo, model):
    model.will(*[revised(*SHORTER, edit("design.md", "no such words", "Keep me"))] * 4)
    error = revise(repo, "Shorter")["error"]
    assert "Edit 4, in design.md: 'no such words' is not in" in model.told(1)
    assert error["code"] == "revision-failed" and "+Keep me" in error["document"]
    assert repo.git("status", "-s") == ""


def test_a_file_edited_meanwhile_is_not_overwritten_and_the_revision_is_kept(repo, model):
    def meanwhile(request):
        rewrite(repo, TASKS, "Add renew()", "Add extend()")
        return revised(*SHORTER)

    model.will(meanwhile)
    error = revise(repo, "Shorter")["error"]
    assert error["code"] == "edited-meanwhile" and "+- [ ] 1.2 Add 7 days" in error["document"]
    assert repo.git("status", "-s") == f"M {TASKS}" and f"revise {NAME} --apply" in error["fix"]
    assert revise(repo, "--apply")["outcome"] == "revised"
    assert "Add extend()" in repo.read(TASKS) and "Add 7 days" in repo.read(TASKS)


def test_a_dry_run_writes_nothing_and_can_be_applied_once_with_no_model(repo, model):
    cites = edit("design.md", "set once.", "set once ([14-15](/src/loans.py#L14-L15)).")
    model.will(READ, revised(*SHORTER, cites))
    preview = revise(repo, "Shorter", "--dry-run")
    assert (preview["outcome"], repo.git("status", "-s")) == ("previewed", "")
    assert preview["next_recommended"] == f"sdd revise {NAME} --apply"
    applied = revise(repo, "--apply")
    assert applied["detailed_report"] == preview["detailed_report"]
    assert sorted(applied["artifacts"]) == sorted([TICKET, DELTA, DESIGN, TASKS, RECORD])
    assert revise(repo, "--apply")["error"]["code"] == "no-revision"


def test_a_revision_that_cannot_be_kept_is_still_shown(repo, model):
    (state_folder(repo.root) / "revisions").write_text("In the way")
    model.will(revised(*SHORTER))
    error = revise(repo, "Shorter")["error"]
    assert error["code"] == "write-failed" and "+- [ ] 1.2 Add 7 days" in error["document"]
    assert repo.git("status", "-s") == ""


def test_what_cannot_be_revised_is_refused_before_any_token_is_spent(repo, model):
    assert repo.sdd("revise", NAME, "-", stdin=" \n").code == 2
    assert revise(repo, "--all-comments")["error"]["code"] == "usage"
    assert revise(repo, "x" * 100_001)["error"]["code"] == "too-large"
    assert revise(repo, "--engine", "survey")["error"]["code"] == "needs-model"
    repo.sdd("claim", NAME)
    assert revise(repo, "Shorter")["error"]["code"] == "claimed"
    repo.sdd("release", NAME)
    rewrite(repo, DESIGN, '"v":1', '"v":')
    assert revise(repo, "Shorter")["error"]["code"] == "pins-unreadable"
    assert model.requests == []


def test_pins_are_kept_added_and_dropped_as_citations_are(repo, model):
    fine = "- `src/fines.py` — the rate ([1-2](/src/fines.py#L1-L2))\n\n## Acceptance"
    edits = [edit("proposal.md", "\n## Acceptance", fine), edit("design.md", f" ({LINK})", "")]
    read_fines = [{**READ[0], "input": {"path": "src/fines.py"}}]
    model.will(revised(*edits), read_fines, revised(*edits))
    revise(repo, "Think of fines")
    assert "src/fines.py: lines 1-2 were not read" in model.told(1)
    assert pinned(repo, TICKET) == ["src/loans.py:8-11", "src/fines.py:1-2"]
    assert pinned(repo, DESIGN) == [] and codes(repo) == []


def test_with_no_feedback_it_is_shown_what_drifted_and_that_is_pinned_again(repo, model):
    repo.commit({"src/loans.py": "# New\n" + LOANS.replace("    return loan\n", "    return 0\n")})
    model.will(revised(*SHORTER))
    revise(repo, "Shorter")
    assert codes(repo) == ["drift-changed"] * 3  # The feedback was about something else.

    model.will(revised(answers=[]))
    envelope = revise(repo)
    assert "src/loans.py:8-11 has changed" in model.told(1) and "return 0" in model.told(1)
    assert "-    return loan\n+    return 0" in model.told(1)
    assert pinned(repo, TICKET) == ["src/loans.py:9-12"] and codes(repo) == []
    (note,) = envelope["risks"]
    assert note.startswith("Read and pinned again: src/loans.py:8-11 has changed")


def test_a_citation_that_is_gone_is_said_to_be_still_adrift(repo, model):
    repo.git("rm", "-q", "src/loans.py")
    model.will(revised(answers=[]))
    assert revise(repo)["risks"] == ["Still adrift: src/loans.py:8-11 is gone."]


def test_exploring_again_keeps_a_persons_text_and_not_the_revisers(repo, model):
    rewrite(repo, EXPLORATION, "- Fines use", "- The desk closes at 5 on Fridays.\n- Fines use")
    edits = [
        edit("exploration.md", "closes at 5", "closes at 6"),
        edit("exploration.md", "\nExtend in place.", "\nMake a new loan.\n\nIt has a history."),
    ]
    model.will(revised(*edits), READ, explored(recommendation="Ask the desk."))
    assert "text that a person wrote" in revise(repo, "A new loan")["risks"][0]
    assert "closes at 5" in model.told(0).partition("<written_by_a_person")[2]
    repo.sdd("explore", "renew a loan", "--change", NAME)
    text = repo.read(EXPLORATION)
    assert "closes at 6" in text and "### Recommendation\nAsk the desk.\n\n### Risks" in text


def test_it_may_raise_a_risk_or_block_and_never_the_opposite(repo, model):
    repo.write({"openspec/changes/fines/proposal.md": ticket()})
    rewrite(repo, TICKET, "reversible: true", "reversible: true  # ours")
    raised = {"reversible": False, "blast_radius": "wide", "blocked_reason": "Ask: #legal\nfirst"}
    model.will(revised(blocked_by=["nobody"]), revised(**raised, blocked_by=["fines"]))
    revise(repo, "It is risky")
    assert "dependency nobody is unknown" in model.told(1)
    front = (
        "---\nstatus: blocked\nreason: 'Ask: #legal first'\nblocked_by: [fines]\n"
        "reversible: false  # ours\nblast_radius: wide\n---\n"
    )
    assert sorted(repo.read(TICKET).split("\n")[:7]) == sorted(front.split("\n")[:7])

    before = files(repo)
    model.will(*[revised(reversible=True, blast_radius="low", blocked_by=[], status="ready")] * 2)
    assert len(revise(repo, "It is safe")["risks"]) == 3 and files(repo) == before


def test_deltas_are_created_and_deleted_and_rest_on_the_spec_as_it_was_read(repo, model):
    purpose = "## Purpose\nHow members queue for a book that someone else has out on loan.\n\n"
    holds = repo.read(DELTA)
    longer = edit("specs/loans/spec.md", "", section("MODIFIED", borrow(28)))
    model.will(
        revised(longer, edit("specs/holds/spec.md", "", holds)),
        revised(longer, edit("specs/holds/spec.md", "", purpose + holds)),
    )
    revise(repo, "Lend for longer, and add holds")
    assert "needs a real purpose" in model.told(1)
    assert "lend a book for 14 days" in repo.read(RECORD) and codes(repo) == []

    model.will(revised(edit("specs/loans/spec.md", repo.read(DELTA), "")))
    envelope = revise(repo, "Only holds")
    assert "+++ /dev/null" in envelope["detailed_report"] and envelope["artifacts"] == [RECORD]
    assert not (repo.root / FOLDER / "specs/loans").exists()
    assert "bases" not in repo.read(RECORD) and row(repo, NAME)["state"] == "ready"


def test_an_editor_revises_under_the_same_rules(repo, editor):
    assert "No change" in editor.refused("brief", role="reviser")
    brief = editor.gets("brief", role="reviser", change=f"{FOLDER}/", feedback="Too long")
    assert "submit_revision" in brief and "<feedback>\nToo long" in brief
    forged = [edit("proposal.md", "blast_radius: low", "blast_radius: wide")]
    assert "front matter" in editor.refused("submit_revision", edits=forged, **REVISION)
    answer = editor.gets("submit_revision", edits=SHORTER, **REVISION)
    assert "+- [ ] Renewing adds 7 days" in answer and "adds 7 days" in repo.read(TICKET)
    repo.sdd("init", "--editor", "claude")
    assert "role `reviser`" in repo.read(".claude/skills/sdd-revise/SKILL.md")
