"""The risks in a report reach the person through the editor, as they do on the command line."""

from pathlib import Path

import pytest
from conftest import ticket
from revisions import NAME, PLANNED, TICKET
from spec_texts import LOANS, SPEC

NOTICES = "templates/editors/notices.md"
RELEASED = Path(__file__).parents[1] / "release/911b712" / NOTICES


@pytest.mark.parametrize("is_overridden", [False, True])
def test_each_planners_risks_are_in_the_reply(repo, editor, is_overridden):
    repo.commit({TICKET: ticket(), SPEC: LOANS})
    if is_overridden:
        repo.commit({f"openspec/{NOTICES}": RELEASED.read_text("utf-8")})
    for (report,) in PLANNED:
        editor.gets("brief", role="planner", change=NAME)
        editor.gets("read", path="src/loans.py")
        risks = ["The ticket contradicts the spec.", "No task covers fines."]
        reply = editor.gets(report["name"], **report["input"], risks=risks)
        assert f"Tell the person:\n- {risks[0]}\n- {risks[1]}" in reply


def test_a_possible_bug_is_told_though_the_specifier_records_nothing(repo, editor):
    repo.commit({SPEC: LOANS})
    editor.gets("brief", role="specifier", topic="loans src/loans.py")
    reply = editor.gets("submit_specs", skip_specs=True, risks=["A late return is free."])
    assert "- Possible bug: A late return is free." in reply
