"""Where a drift warning says that the code is."""

from linking import LEND, edit, linked, review
from spec_texts import HEAD, SPEC

import sdd

OVERLOADED = "@overload\ndef lend(book: int): ...\n\n\ndef lend(book):\n    return 14\n"


def test_the_header_has_the_lines_of_every_definition_of_the_name(repo):
    repo.write({SPEC: HEAD + linked("Borrow", [LEND]), "src/loans.py": OVERLOADED})
    sdd.confirm("loans", directory=repo.root)
    repo.commit()
    edit(repo, "src/loans.py", "14", "21")
    (finding,) = review(repo)
    assert "+++ src/loans.py:1-2,5-6, now" in finding.message
