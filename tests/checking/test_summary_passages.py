"""The reviewer's summary of a ticket that was drafted with no model and finished by hand."""

from pull_requests import RENEW, branch_off, page

from sdd.documents.gist import ticket_passages
from sdd.documents.markdown import Document

WHY = "## Why\nRenew loans\n\n"
REST = (
    "## What Changes\n- Renew loans\n<!-- What will be different? -->\n\n"
    "## Approach\n<!-- Optional -->\n\n## Affected Areas\n- `src/loans.py` — `lend`\n\n"
    "## Acceptance Criteria\n- [ ] It renews\n"
)


def passages(text):
    return {passage.label: passage.text for passage in ticket_passages(Document(text))}


def test_a_section_that_repeats_the_title_keeps_its_place(repo):
    branch_off(repo, {})
    repo.commit({f"{RENEW}/proposal.md": f"# Renew loans\n\n{WHY}{REST}"})
    text = page(repo)
    assert "#### Problem\n\nRenew loans\n\n#### What changes\n\n- Renew loans\n" in text
    assert "The rest of it" not in text and "Approach" not in text
    assert text.count("`src/loans.py`") == 1


def test_the_rest_has_no_empty_section_and_no_second_list_of_files():
    found = passages(f"# Renew loans\n\n## Background\nQueues.\n\n{REST}")
    assert found == {"What changes": "- Renew loans", "The rest of it": "**Background**\n\nQueues."}


def test_the_title_is_not_given_as_what_changes_beside_an_approach():
    text = f"# Renew loans\n\n{WHY}{REST}".replace("<!-- Optional -->", "Move the date.")
    assert passages(text) == {"Problem": "Renew loans", "Decision": "Move the date."}
