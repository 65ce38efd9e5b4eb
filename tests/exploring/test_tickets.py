"""`sdd new` and `sdd propose`."""

import subprocess
import sys

import pytest
from conftest import LIBRARY, ticket
from messages import Failure, call
from scripts import AREA, READ, explored, proposed

from sdd import disk
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins
from sdd.documents.ticket import read_ticket

FOLDER = "openspec/changes/renew-loans"
TICKET, EXPLORATION = f"{FOLDER}/proposal.md", f"{FOLDER}/exploration.md"
SPLIT = proposed({"name": "renew-desk", "blocked_by": ["renew-loans"]})


def new(repo, *args):
    return repo.sdd("new", "renew-loans", "let members renew a loan", "--json", *args)


def terms(repo, name="renew-loans"):
    return read_ticket(Document(repo.read(f"openspec/changes/{name}/proposal.md")))


def test_new_explores_and_proposes_in_one_conversation(repo, model):
    model.will(READ, explored(), proposed())
    result = new(repo).json
    document = Document(repo.read(TICKET))
    assert document.text.startswith(
        "---\nstatus: ready\nreversible: true\nblast_radius: low\n---\n"
    )
    assert [heading.title for heading in document.headings] == [
        *("Renew loans", "Why", "What Changes", "Conclusion", "Approach", "Affected Areas"),
        *("Acceptance Criteria", "Risks and Rollback"),
    ]
    assert "- A new loan for each renewal" in document.text and read_pins(document).pins
    assert (result["outcome"], result["artifacts"]) == ("handed_off", [EXPLORATION, TICKET])
    assert result["next_recommended"] == "sdd deliver renew-loans"
    assert len(model.requests[2]["messages"]) == 5 and "write the ticket" in model.told(2)


def test_a_submission_out_of_phase_is_refused(repo, model):
    model.will(proposed(), READ, explored(), explored(), proposed())
    assert new(repo).code == 0
    assert "submit_tickets is not available" in model.told(1)
    assert "submit_exploration is not available" in model.told(4)


def test_propose_adopts_the_last_standalone_exploration_once(repo, model):
    model.will(READ, explored(), proposed())
    repo.sdd("explore", "renew a loan")
    result = repo.sdd("propose", "renew-loans", "--json").json
    assert result["artifacts"] == [EXPLORATION, TICKET] and "Adopted" in result["executive_summary"]
    assert result["usage"]["turns"] == 1 and terms(repo).status == "ready"
    assert repo.sdd("propose", "other", "--json").json["error"]["code"] == "no-exploration"


@pytest.mark.parametrize("verdict, status", [("Yes", "ready"), ("**No.** Legal first", "blocked")])
def test_propose_works_from_the_edited_exploration(repo, model, verdict, status):
    text = f"\ufeff# Exploration\r\nTwice at most.\r\n\r\n## READY FOR PROPOSAL\r\n{verdict}\r\n"
    repo.write({EXPLORATION: text, "openspec/config.yaml": "rules:\n proposal:\n - Cost: in hours"})
    model.will(proposed(areas=[]))
    repo.sdd("propose", "renew-loans")
    assert "Twice at most." in model.told(0)
    assert "Cost: in hours" in model.requests[0]["system"][0]["text"]
    assert terms(repo).status == status and repo.read(EXPLORATION) == text


def test_questions_stop_new_and_resume_answers_them(repo, model):
    model.will(READ, explored(ready=False, questions=["How often?"]), explored(), proposed())
    result = new(repo)
    assert (result.code, result.json["outcome"]) == (0, "needs_clarification")
    assert "How often?" in repo.read(EXPLORATION) and not (repo.root / TICKET).exists()
    assert result.json["next_recommended"].startswith("sdd new renew-loans --resume")
    assert repo.sdd("new", "renew-loans", "--resume", "Twice").code == 0
    assert "Twice" in model.told(2) and terms(repo).status == "ready"
    assert "How often?" not in repo.read(EXPLORATION)


def test_a_standalone_run_can_be_resumed_as_a_new_change(repo, model):
    model.will(READ, explored(ready=False, questions=["How often?"]), explored(), proposed())
    repo.sdd("explore", "renew")
    assert repo.sdd("new", "renew-loans", "--resume", "Twice").code == 0
    assert terms(repo).status == "ready"


@pytest.mark.parametrize("reason", ["legal: review # first", "no", "a\n---\nstatus: ready"])
def test_parking_blocks_the_ticket_whatever_the_model_says(repo, model, reason):
    model.will(READ, explored(), proposed())
    assert new(repo, "--park", reason).json["outcome"] == "parked"
    assert (terms(repo).status, terms(repo).reason) == ("blocked", " ".join(reason.split()))


def test_an_exploration_that_is_not_ready_gives_a_blocked_ticket(repo, model):
    model.will(READ, explored(ready=False, summary="The vendor must ship first."), proposed())
    new(repo)
    assert terms(repo).reason == "The vendor must ship first."


def test_a_ticket_that_cannot_stand_alone_goes_back_and_ends_as_a_draft(repo, model):
    bad = proposed(acceptance=[], approach="See the exploration.", blocked_by=["ghost"])
    model.will(READ, explored(), bad, bad, bad, bad)
    assert new(repo).json["status"] == "partial"
    for problem in ("acceptance is empty", "ghost is unknown", "developer won't have"):
        assert problem in model.told()
    assert terms(repo).status == "draft"


def test_a_saved_exploration_outlives_a_failed_proposer(repo, model):
    model.will(READ, explored(), Failure(401), proposed())
    result = new(repo)
    assert result.code == 3 and "sdd propose renew-loans" in result.json["error"]["fix"]
    assert [path.name for path in (repo.root / FOLDER).iterdir()] == ["exploration.md"]
    assert repo.sdd("new", "renew-loans", "--resume").code == 0 and terms(repo).status == "ready"


def test_an_existing_ticket_is_refused_before_any_token_is_spent(repo, model):
    repo.write({TICKET: ticket(), EXPLORATION: "notes"})
    for command in ("new", "propose"):
        assert repo.sdd(command, "renew-loans", "--json").json["error"]["code"] == "ticket-exists"
    assert repo.read(TICKET) == ticket() and not model.requests


def test_commit_takes_only_the_changes_files(repo, model):
    repo.write({"README.md": "staged", "src/fines.py": "unstaged"})
    repo.git("add", "README.md")
    model.will(READ, explored(), proposed())
    new(repo, "--commit")
    assert repo.git("show", "--name-only", "--format=").split() == [EXPLORATION, TICKET]
    assert repo.git("status", "--porcelain").split() == ["M", "README.md", "M", "src/fines.py"]


def test_without_a_model_the_ticket_is_a_draft_that_a_model_may_replace(repo, model):
    result = new(repo, "--engine", "survey").json
    assert (result["status"], result["outcome"]) == ("partial", "drafted")
    assert (terms(repo).status, terms(repo).lacks) == ("draft", ("way", "criteria"))
    model.will(READ, proposed())
    assert repo.sdd("propose", "renew-loans").code == 0 and terms(repo).status == "ready"


def test_a_draft_that_a_person_touched_is_kept(repo):
    new(repo, "--engine", "survey")
    repo.write({TICKET: repo.read(TICKET).replace("## Approach", "## Approach\nMine.")})
    assert new(repo, "--engine", "survey").json["error"]["code"] == "ticket-exists"


def test_several_tickets_are_joined_and_never_overwrite_a_change(repo, model):
    repo.write({"openspec/changes/taken/proposal.md": "mine"})
    circle = proposed({"name": "taken", "blocked_by": ["renew-loans"]}, blocked_by=["taken"])
    model.will(READ, explored(), circle, SPLIT)
    assert "waits for renew-loans" in new(repo).json["executive_summary"]
    assert "Try taken-2" in model.told() and "circular" in model.told()
    assert terms(repo, "renew-desk").blocked_by == ("renew-loans",)
    assert repo.read("openspec/changes/taken/proposal.md") == "mine"


def test_a_name_that_is_never_repaired_still_overwrites_nothing(repo, model):
    repo.write({"openspec/changes/taken/proposal.md": "mine"})
    model.will(
        READ, explored(), *[proposed({"name": "taken"}, {"name": "../x"}, {"name": "x"})] * 4
    )
    new(repo)
    names = sorted(path.name for path in (repo.root / "openspec/changes").iterdir())
    assert len(names) == 5 and repo.read("openspec/changes/taken/proposal.md") == "mine"


def test_a_failed_write_leaves_no_ticket_and_hands_them_over(repo, model, monkeypatch):
    def failing(path, text, write=disk.write_text):
        if path.parent.name == "renew-desk":
            raise OSError(28, "No space left on device")
        write(path, text)

    monkeypatch.setattr(disk, "write_text", failing)
    model.will(READ, explored(), SPLIT)
    error = new(repo).json["error"]
    assert error["code"] == "write-failed" and error["document"].count("# Renew loans") == 2
    assert repo.git("status", "--porcelain", "-uall") == f"?? {EXPLORATION}"


KILLED = """
import os, sys
from sdd import disk
from sdd.cli.main import main
def dying(path, text, write=disk.write_text):
    if path.as_posix().endswith(os.environ["KILL_AT"]):
        os._exit(9)
    write(path, text)
disk.write_text = dying
main()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "step, again",
    [
        ("exploration.md", [explored(), SPLIT]),
        ("pending.json", [SPLIT]),
        # The journal completes the tickets, which leaves the model nothing to write.
        ("renew-desk/proposal.md", []),
    ],
)
def test_after_a_kill_at_any_write_resume_finishes(repo, model, monkeypatch, step, again):
    monkeypatch.setenv("KILL_AT", step)
    model.will(READ, explored(), SPLIT)
    killed = subprocess.run([sys.executable, "-c", KILLED, "new", "renew-loans"], cwd=repo.root)
    assert killed.returncode == 9
    model.script[:] = again
    resumed = repo.sdd("new", "renew-loans", "--resume", "--json").json
    assert resumed["outcome"] == "handed_off"
    assert resumed["artifacts"] == [EXPLORATION, TICKET, "openspec/changes/renew-desk/proposal.md"]
    assert (terms(repo).status, terms(repo, "renew-desk").status) == ("ready", "ready")


@pytest.mark.parametrize("files", [{}, LIBRARY], ids=["empty", "code"])
def test_without_a_repository_there_are_findings_and_no_ticket(folder, model, files):
    folder.write(files)
    model.will(explored(areas=[]), proposed(areas=[]))
    result = new(folder)
    assert (result.code, result.json["outcome"]) == (0, "findings")
    assert result.json["next_recommended"] == "sdd propose renew-loans --init-repo"
    assert folder.sdd("propose", "renew-loans", "--json").json["error"]["code"] == "no-repository"
    assert not (folder.root / TICKET).exists() and not (folder.root / ".git").exists()
    assert folder.sdd("propose", "renew-loans", "--init-repo", "--commit").code == 0
    assert folder.git("ls-files").split() == [EXPLORATION, TICKET]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_linked_change_folder_is_never_written_through(repo, model, tmp_path):
    (repo.root / "openspec/changes").mkdir(parents=True)
    (tmp_path / "elsewhere").mkdir()
    (repo.root / FOLDER).symlink_to(tmp_path / "elsewhere")
    assert new(repo).json["error"]["code"] == "link-refused"
    assert not list((tmp_path / "elsewhere").iterdir())


def test_new_can_plan_and_commit_in_one_go(repo, model):
    design = call("submit_design", context="Set once.", areas=[AREA], testing=["Renew twice"])
    tasks = call("submit_tasks", groups=[{"title": "Rule", "tasks": [{"do": "a", "verify": "b"}]}])
    model.will(
        READ, explored(), proposed(), [call("submit_specs", skip_specs=True)], [design], [tasks]
    )
    result = new(repo, "--plan", "--commit").json
    assert (result["outcome"], result["usage"]["turns"]) == ("handed_off", 6)
    assert sorted(result["artifacts"]) == repo.git("show", "--name-only", "--format=").split()
    assert f"{FOLDER}/tasks.md" in result["artifacts"]
    assert "commit it" not in result["executive_summary"]


def test_the_ticket_outlives_a_failed_planner(repo, model):
    model.will(READ, explored(), proposed(), Failure(401))
    assert "sdd plan renew-loans" in new(repo, "--plan").json["error"]["fix"]
    assert terms(repo).status == "ready"


def test_a_resumed_run_does_not_overwrite_again_unasked(repo, model):
    model.will(READ, explored(ready=False, questions=["How often?"]), explored(), proposed())
    assert "--overwrite" not in new(repo, "--overwrite").json["next_recommended"]
    repo.write({EXPLORATION: repo.read(EXPLORATION) + "\nAsk the desk.\n"})
    assert repo.sdd("new", "renew-loans", "--resume", "Twice").code == 0
    assert "Ask the desk." in repo.read(EXPLORATION)


def test_the_command_that_resumes_does_all_that_was_asked(repo, model):
    repo.commit({TICKET: ticket()})
    model.will(READ, explored(), Failure(401), proposed())
    fix = new(repo, "--overwrite", "--commit", "--park", "the audit").json["error"]["fix"]
    assert "sdd propose" not in fix  # It would write a ready ticket.
    assert repo.sdd(*fix.split("`")[-2].split()[1:]).code == 0
    assert terms(repo).reason == "the audit" and repo.git("status", "--porcelain") == ""


def test_edits_made_while_the_proposer_was_down_reach_it(repo, model):
    model.will(READ, explored(), Failure(401), proposed())
    assert new(repo).json["error"]["code"] == "unauthorized"
    repo.write({EXPLORATION: repo.read(EXPLORATION).replace("Yes — ", "No — legal first. ")})
    assert repo.sdd("new", "renew-loans", "--resume").code == 0
    assert "legal first" in model.told() and terms(repo).status == "blocked"


@pytest.mark.parametrize(
    "old, typed, status",
    [
        ("Yes — ", "No legal advice yet. ", "blocked"),
        ("<!-- sdd:pins", "No, wait for legal.\n\n<!-- sdd:pins", "blocked"),
        ("<!-- sdd:pins", "No new tables, please.\n\n<!-- sdd:pins", "ready"),
    ],
)
def test_a_persons_verdict_outlasts_another_run(repo, model, old, typed, status):
    model.will(READ, explored(), explored(), proposed())
    repo.sdd("explore", "renew", "--change", "renew-loans")
    repo.write({EXPLORATION: repo.read(EXPLORATION).replace(old, typed)})
    new(repo)
    assert terms(repo).status == status
    assert ("Yes — " in repo.read(EXPLORATION)) == (status == "ready")


def test_a_verdict_pasted_with_no_break_spaces_still_parks(repo):
    repo.write({EXPLORATION: "# Notes\n\n###\xa0Ready\xa0for\xa0Proposal\nNo\n"})
    repo.sdd("propose", "renew-loans", "--engine", "survey")
    assert terms(repo).status == "blocked"


def test_propose_names_the_exploration_before_it_pays(repo, model):
    model.will(READ, explored(title="Fine late books"), Failure(401))
    repo.sdd("explore", "fines")
    assert "Fine late books" in repo.sdd("propose", "renew-loans").err


def test_a_damaged_journal_bars_nothing(repo):
    (disk.state_folder(repo.root) / "pending.json").write_text("{")
    assert "its journal is damaged" in repo.sdd("new", "renew-loans").err
    assert new(repo, "--engine", "survey").json["outcome"] == "drafted"


def test_a_ticket_that_another_run_wrote_meanwhile_is_kept(repo, model):
    model.will(READ, explored(), lambda request: repo.write({TICKET: ticket()}) or proposed())
    error = new(repo).json["error"]
    assert error["code"] == "ticket-exists" and "Add renew()" in error["document"]
    assert repo.read(TICKET) == ticket() and "--resume" not in error["fix"]
