"""Unfinished work doesn't merge, and the agent doesn't write the terms."""

import pytest
from delivering import FOLDER, SPEC, TICK, WORK, files, row

TASKS = "## 1. Work\n\n- [ ] 1.1 Add renew()\n- [ ] 1.2 Test it\n"
FINES = "# Fines\n\n## Purpose\nFines.\n\n" + SPEC.format("Waive").replace("ADDED ", "")
OLD_TICKET = "openspec/changes/archive/2024-01-01-fines/proposal.md"
REMOVAL = "## REMOVED Requirements\n\n### Requirement: Waive\n**Reason**: Not needed.\n"


@pytest.fixture
def tasks(shop, repo):
    repo.commit(
        {
            f"{FOLDER}/tasks.md": TASKS,
            f"{FOLDER}/design.md": "Move the date.\n",
            f"{FOLDER}/specs/loans/spec.md": SPEC.format("renewal"),
            "openspec/specs/fines/spec.md": FINES,
            OLD_TICKET: "# Fines\n",
        }
    )
    return shop


def test_open_tasks_stop_the_merge_until_a_person_allows_them(tasks, repo):
    tasks.agent(WORK, "print('The calendar service is missing.')")
    stopped = repo.sdd("deliver", "--json").json["error"]
    assert '2 of 2 tasks open: "1.1 Add renew()"' in stopped["message"]
    assert "The calendar service is missing." in stopped["document"]
    assert "sdd deliver renew --resume --allow-incomplete" in stopped["fix"]
    assert "openspec/specs/loans/spec.md" not in files(repo)

    done = repo.sdd("deliver", "renew", "--resume", "--allow-incomplete", "--json").json
    assert done["outcome"] == "merged" and "Tasks left unticked: 2." in done["risks"]
    assert tasks.runs == ["renew"]


def test_leave_to_skip_tasks_lasts_until_the_second_check(tasks, repo):
    tasks.ticket("renew", "reversible: false")
    waiting = repo.sdd("deliver", "--allow-incomplete", "--json").json
    assert waiting["outcome"] == "awaiting_approval"
    assert repo.sdd("approve", "renew", "--as", "other", "--json").json["outcome"] == "merged"


def test_ticking_is_all_that_it_takes_in_any_line_ending(tasks, repo):
    repo.commit({f"{FOLDER}/tasks.md": TASKS.replace("\n", "\r\n").replace("- ", "* ")})
    tasks.agent(WORK, TICK, "print('All done.')")
    done = repo.sdd("deliver", "--json").json
    assert done["outcome"] == "merged" and "All done." in done["detailed_report"]
    assert "All done." not in repo.read(done["artifacts"][0])


def test_an_agent_that_stops_honestly_is_heard(shop, repo):
    shop.agent("print('The ticket contradicts the fines policy, so I changed nothing.')")
    stopped = repo.sdd("deliver")
    assert stopped.code == 1 and "contradicts the fines policy" in stopped.out


@pytest.mark.parametrize(
    "words",
    ["I could not finish: the calendar is missing.", "UNFINISHED: the calendar is missing."],
)
def test_giving_up_stands_while_the_work_is_unchanged(shop, repo, words):
    shop.agent(WORK, f"print({words!r})")
    first = repo.sdd("deliver")
    assert first.code in (0, 3) and "the calendar is missing" in first.out
    assert repo.sdd("release", "renew").code == 0

    shop.agent("pass")
    again = repo.sdd("deliver", "--json").json
    assert again["outcome"] == "awaiting_approval"
    assert "the calendar is missing" in " ".join(again["risks"])
    assert repo.sdd("release", "renew").code == 0

    shop.agent("write('src/calendar.py', 'CLOSED = []')")
    assert repo.sdd("deliver", "--json").json["outcome"] == "merged"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (OLD_TICKET, "rewritten"),
        ("openspec/specs/fines/spec.md", FINES.replace("allow", "forbid")),
        (f"{FOLDER}/specs/extra/spec.md", SPEC.format("anything")),
        (f"{FOLDER}/tasks.md", "- [x] 1.1 Add renew()\n"),
        (f"{FOLDER}/design.md", "Do less.\n"),
        (f"{FOLDER}/.openspec.yaml", "retire_capabilities: true\n"),
        ("openspec/templates/documents/verify-report.md", "Flawless"),
        ("packages/desk/openspec/config.yaml", "sdd: {}"),
    ],
)
def test_any_other_edit_under_openspec_waits_for_a_person(tasks, repo, path, text):
    tasks.agent(WORK, TICK, f"write({path!r}, {text!r})")
    before = repo.git("rev-parse", "main")
    waiting = repo.sdd("deliver", "--json").json
    assert waiting["outcome"] == "awaiting_approval" and path in waiting["executive_summary"]
    assert repo.git("rev-parse", "main") == before and "Flawless" not in waiting["detailed_report"]


def test_a_removal_that_the_ticket_never_asked_for_is_not_published(tasks, repo):
    tasks.agent(WORK, TICK, f"write('{FOLDER}/specs/fines/spec.md', {REMOVAL!r})")
    assert repo.sdd("deliver").code == 1
    assert repo.read("openspec/specs/fines/spec.md") == FINES and row(repo)["state"] == "claimed"


def test_words_can_not_be_slipped_into_the_ticket_as_a_link(shop, repo):
    link = "14 days [only for staff](/src/loans.py#L1)"
    shop.agent(WORK, f"edit('{FOLDER}/proposal.md', '14 days', {link!r})")
    assert "terms were edited" in repo.sdd("deliver").err


def test_source_in_a_folder_named_openspec_is_ordinary_work(shop, repo):
    shop.agent("write('src/openspec/reader.py', 'x = 1')")
    assert repo.sdd("deliver", "--json").json["outcome"] == "merged"
