"""A ticket's criteria, as people type them."""

import pytest

from sdd.documents.markdown import Document
from sdd.documents.ticket import read_ticket


@pytest.mark.parametrize(
    ("body", "criteria"),
    [
        ("Renewing adds\n14 days.\nFines stay.\n", ("Renewing adds 14 days.", "Fines stay.")),
        ("- Renewing adds\n  14 days\n- Fines stay\n", ("Renewing adds 14 days", "Fines stay")),
        ("AC-1: It renews\nAC-2: Fines stay\n", ("AC-1: It renews", "AC-2: Fines stay")),
        ("TODO\nFines stay\n", ("Fines stay",)),
    ],
)
def test_a_wrapped_sentence_is_one_criterion(body, criteria):
    assert read_ticket(Document(f"## Acceptance Criteria\n{body}")).criteria == criteria
