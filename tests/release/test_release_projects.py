"""What a release stored opens whole, and the work goes on from there."""

import pytest
from conftest import LOANS, ticket
from delivering import files, row
from messages import call
from recordings import release_fixture  # noqa: F401
from sample_work import CHANGE, EDITORS, TOPIC, succeed, tick_tasks
from scripts import READ, explored, proposed
from spec_texts import SPEC

EXPLORATION = f"{CHANGE}/exploration.md"
TICKET = f"{CHANGE}/proposal.md"
PINNED = {EXPLORATION, TICKET, f"{CHANGE}/design.md"}


@pytest.fixture
def stored(release, folder):
    """Opens one of the release's projects, by name."""

    def restore(name):
        release.restore(name, folder)
        return folder

    return restore


@pytest.fixture
def resuming_model(model):
    """A strict server refuses turns that it didn't sign, and a saved run's are older than it."""
    model.strict = False
    return model


def paths_with(code, repo):
    findings = succeed(repo, "check")["findings"]
    return {finding["path"] for finding in findings if finding["code"] == code}


def assert_replayed(release, project, model):
    """The first request starts with every turn that the model took before the pause."""
    saved = model_turns(release.saved_run(project)["history"])
    sent = model_turns(model.requests[0]["messages"])
    assert saved
    assert sent == saved


def model_turns(messages):
    return [message["content"] for message in messages if message["role"] == "assistant"]


def assert_merged(repo, envelope):
    assert envelope["outcome"] == "merged"
    assert "src/renewals.py" in files(repo)
    assert succeed(repo, "show", "renew-loans")["state"] == "done"
    assert repo.git("for-each-ref", "refs/sdd/claims") == ""


def test_a_planned_change_is_sound_and_shown_whole(stored):
    repo = stored("planned")
    succeed(repo, "check", "--strict")

    shown = succeed(repo, "show", "renew-loans")
    assert shown["state"] == "ready"
    assert shown["title"] == "Renew loans"
    assert shown["tasks"]["total"] == 1
    assert shown["drifted"] == []
    paths = {document["path"] for document in shown["documents"]}
    assert paths >= {*PINNED, f"{CHANGE}/tasks.md", f"{CHANGE}/specs/loans/spec.md"}


def test_pins_follow_code_that_moved(stored):
    repo = stored("planned")
    repo.commit({"src/loans.py": "# Moved down.\n" + LOANS})
    assert paths_with("drift-moved", repo) == PINNED

    succeed(repo, "check", "--fix")
    assert paths_with("drift-moved", repo) == set()
    assert "/src/loans.py#L9-L12" in repo.read(TICKET)


def test_pins_notice_code_that_changed(stored):
    repo = stored("planned")
    repo.commit({"src/loans.py": LOANS.replace("return loan", "return dict(loan)")})
    assert paths_with("drift-changed", repo) == PINNED


def test_exploring_again_tells_a_persons_words_from_the_releases(stored, model):
    repo = stored("planned")
    edited = repo.read(EXPLORATION).replace("### Risks\n", "### Risks\n- Ask the auditors.\n")
    repo.commit({EXPLORATION: edited})

    model.will(READ, explored(current_state="Lending fixes the date."))
    succeed(repo, "explore", TOPIC, "--change", "renew-loans")
    assert "Ask the auditors." in repo.read(EXPLORATION)
    assert "The due date is set once" not in repo.read(EXPLORATION)


def test_an_untouched_draft_gives_way_to_a_ticket(stored, model):
    repo = stored("drafted")
    assert row(repo, "renew-loans")["state"] == "draft"

    model.will(READ, proposed())
    assert succeed(repo, "propose", "renew-loans")["outcome"] == "handed_off"


def test_the_record_lets_a_delta_merge_with_a_later_edit(stored):
    repo = stored("planned")
    repo.write({SPEC: repo.read(SPEC).replace("allow 3", "allow 5")})
    tick_tasks(repo)
    # With the history squashed, only the record says what the delta was written against.
    repo.git("checkout", "-q", "--orphan", "squashed")
    repo.commit()
    repo.git("branch", "-M", "main")

    succeed(repo, "archive", "renew-loans")
    assert "for 28 days. It SHALL allow 5 at once." in repo.read(SPEC)
    assert "Requirement: Hold" in repo.read("openspec/specs/holds/spec.md")


def test_an_archived_change_is_done_and_frees_what_waits_for_it(stored):
    repo = stored("archived")
    waiting = ticket("status: ready\nblocked_by: [renew-loans]")
    repo.commit({"openspec/changes/next/proposal.md": waiting})

    succeed(repo, "check")
    assert succeed(repo, "show", "renew-loans")["state"] == "done"
    assert row(repo, "next")["state"] == "ready"
    specs = succeed(repo, "list", "--specs")["specs"]
    assert {spec["name"] for spec in specs} == {"holds", "loans"}


def test_a_run_paused_on_questions_takes_the_answer(release, stored, resuming_model):
    repo = stored("paused-on-questions")
    # The citations stand only if the saved run still vouches for the lines that were read.
    resuming_model.will(explored(), proposed())
    done = succeed(repo, "new", "renew-loans", "--resume", "Twice at most")

    assert (done["status"], done["outcome"]) == ("success", "handed_off")
    assert "Twice at most" in resuming_model.told(0)
    assert_replayed(release, "paused-on-questions", resuming_model)
    assert row(repo, "renew-loans")["state"] == "ready"


def test_a_run_paused_before_the_ticket_does_not_explore_again(release, stored, resuming_model):
    repo = stored("paused-before-ticket")
    exploration = repo.read(EXPLORATION)
    resuming_model.will(proposed())
    done = succeed(repo, "new", "renew-loans", "--resume")

    assert (done["status"], done["outcome"]) == ("success", "handed_off")
    assert {EXPLORATION, TICKET} <= set(done["artifacts"])
    assert "Fines use the due date." in done["risks"]
    assert repo.read(EXPLORATION) == exploration
    assert_replayed(release, "paused-before-ticket", resuming_model)


def test_a_paused_run_keeps_its_flags(stored, resuming_model):
    repo = stored("paused-with-flags")
    resuming_model.will(explored(), [call("submit_challenge", objections=[])], proposed())
    done = succeed(repo, "new", "renew-loans", "--resume")

    assert done["outcome"] == "parked"
    assert "after the audit" in row(repo, "renew-loans")["reason"]
    assert resuming_model.requests[0]["model"] == "a-model"
    assert TOPIC in resuming_model.told(1)
    assert resuming_model.script == []


def test_a_paused_conversation_goes_on(release, stored, resuming_model):
    repo = stored("paused-conversation")
    resuming_model.will(explored(), proposed())
    done = succeed(repo, "explore", "--resume", stdin="/ticket\n")

    assert done["outcome"] == "handed_off"
    assert "No new table" in resuming_model.told(0)
    assert_replayed(release, "paused-conversation", resuming_model)


def test_a_standalone_exploration_is_adopted(stored, model):
    repo = stored("standalone")
    model.will(proposed())
    done = succeed(repo, "propose", "renew-loans")

    assert done["outcome"] == "handed_off"
    assert "The due date is set once, at lending." in model.told(0)
    assert "The due date is set once, at lending." in repo.read(EXPLORATION)


@pytest.mark.parametrize("project", ["agent-failed", "check-failed", "awaiting-approval"])
def test_a_claim_still_holds_its_ticket(stored, project):
    listed = row(stored(project), "renew-loans")
    assert listed["state"] == "claimed"
    assert listed["assigned_to"] == "Ada"


def test_a_delivery_whose_agent_failed_resumes(stored):
    repo = stored("agent-failed")
    assert "invalid reference: prepared" in row(repo, "renew-loans")["reason"]

    repo.git("branch", "-m", "misplaced", "prepared")  # The stored agent copies from this branch.
    assert_merged(repo, succeed(repo, "deliver", "--resume"))


def test_a_delivery_whose_check_failed_resumes_with_the_work_that_was_done(stored):
    repo = stored("check-failed")
    repo.git("tag", "service-up")  # The stored check looks for this tag.
    assert_merged(repo, succeed(repo, "deliver", "--resume"))


def test_a_delivery_that_awaits_approval_is_approved_by_someone_else(stored):
    repo = stored("awaiting-approval")
    refused = repo.sdd("approve", "renew-loans", "--as", "Ada", "--json")
    assert refused.json["error"]["code"] == "own-work"

    assert_merged(repo, succeed(repo, "approve", "renew-loans", "--as", "Grace"))


@pytest.mark.parametrize("editor", EDITORS)
def test_an_editors_files_are_known_as_sdds_own(stored, editor):
    repo = stored(f"editor-{editor}")
    checks = repo.sdd("doctor", "--json").json["checks"]
    values = {check["name"]: check["value"] for check in checks}
    assert editor in values["editors"]

    steps = succeed(repo, "init", "--editor", editor)["files"]
    actions = {step["action"] for step in steps}
    assert actions.isdisjoint({"kept", "manual"})
    assert actions != {"created"}


def test_an_editors_file_is_brought_up_to_date_unless_a_person_edited_it(release, stored):
    repo = stored("editor-claude")
    untouched = ".claude/skills/sdd-new/SKILL.md"
    edited = ".claude/skills/sdd-plan/SKILL.md"
    repo.write({edited: repo.read(edited).replace("Relay", "Sing")})
    newer = release.templates()["editors/skill.md"] + "Be brief.\n"
    repo.write({"openspec/templates/editors/skill.md": newer})

    succeed(repo, "init", "--editor", "claude")
    assert "Be brief." in repo.read(untouched)
    assert "Sing" in repo.read(edited)


def test_the_ci_workflow_is_known_as_sdds_own(stored):
    repo = stored("ci-github")
    succeed(repo, "init", "--ci", "github", "--from", "https://example.invalid/moved.git")
    assert "moved.git" in repo.read(".github/workflows/sdd.yml")


def test_every_setting_is_taken_and_reaches_the_explorer(stored, model):
    repo = stored("configured")
    succeed(repo, "check", "--strict")

    model.will([call("read", path="src/fines.py")], READ, explored())
    succeed(repo, "explore", TOPIC)
    assert model.requests[0]["model"] == "an-explorer"
    sent = str(model.requests)
    assert "A lending library." in sent
    assert "Name the cost." in sent
    assert "Spanish" in sent
    assert "days_late" not in sent
