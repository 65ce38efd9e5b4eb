"""What the reviewer's summary says of a design, of the files, and of who looked at the work."""

import pytest
from conftest import ticket
from pull_requests import RENEW, concerns, page, work_fixture  # noqa: F401

from sdd.documents.gist import design_decisions
from sdd.documents.markdown import Document
from sdd.documents.verify_review import WorkReview, work_review


@pytest.mark.parametrize(
    "body",
    [
        "Use a\nhelper.\n\nAlternatives:\n- Inline it.",
        "**Choice**: Use a helper.\n**Alternatives considered**: None.\n**Rationale**: Short.",
        "Use a helper.\n\n```python\nhelper()\n```\n\n**Why:** It is short.",
    ],
)
def test_a_decision_is_its_title_and_its_choice(body):
    design = Document(f"## Decisions\n\n### 1. One place\n{body}\n\n### Bare\n\n## Risks\nNone.")
    assert design_decisions(design) == ["One place: Use a helper.", "Bare"]


def test_the_files_are_those_of_the_ticket_and_the_design(work):
    areas = "\n## Affected Areas\n- `src/loans.py` — new rule\n- `src/fines.py` — (no change)\n"
    table = "## File Changes\n| File | Action |\n|---|---|\n| `src/renew.py` | Create |\n"
    work.commit({f"{RENEW}/proposal.md": ticket() + areas, f"{RENEW}/design.md": table})
    assert "will touch\n\n- `src/loans.py`\n- `src/renew.py` (new)\n\n" in page(work)


def test_a_renamed_file_counts_once_whether_or_not_it_is_staged(work):
    work.sdd("rename", "renew", "extend")  # It moves three files, and writes the record.
    work.git("mv", "src/fines.py", "src/fees.py")
    assert "5 files differ, 1 of them outside" in page(work)
    assert "uncommitted edits to 5 files" in page(work)
    work.commit()
    assert "5 files differ, 1 of them outside" in page(work)


def test_delivered_work_is_shown_with_its_approver_and_its_unreviewed_criteria(shop, repo):
    shop.ticket("renew", "reversible: false")
    repo.git("tag", "before")
    assert "Next, for someone else to run: sdd approve renew" in repo.sdd("deliver", "renew").err
    repo.sdd("approve", "renew", "--as", "second_reader")
    text = repo.sdd("check", "--format", "markdown", "--base", "before").out
    assert "No criterion was reviewed against the work. The second check was given by sec" in text


@pytest.mark.parametrize(
    ("ending", "approver"),
    [("Approved by the assessor: Fine.", "the assessor"), ("```\nApproved by x: no\n```", "")],
)
def test_only_the_reports_own_words_are_an_approval(ending, approver):
    criteria = "## Acceptance Criteria\n- **Met:** A\n  - Why\n- **Not reviewed:** B\n"
    report = f"{criteria}\n## Second Check\n\n- Approved by y: no\n\n{ending}\n"
    assert work_review(report) == WorkReview(2, 1, True, approver)


def test_a_later_block_and_a_missing_second_check_need_attention(shop, repo):
    shop.ticket("renew", "reversible: false")
    repo.sdd("deliver", "renew")
    repo.sdd("block", "renew", "legal said <b>no</b>")
    repo.commit()
    repo.git("switch", "-q", "--detach", "sdd/renew")
    assert concerns(repo) == ["blocked", "irreversible", "second-check-missing"]
    text = page(repo)
    assert r"Its ticket is blocked on the base branch:** legal said \<b>no" in text
