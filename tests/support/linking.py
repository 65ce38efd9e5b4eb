"""A spec whose requirements link to the library's code."""

from spec_texts import HEAD, SPEC, requirement

import sdd

LOCK = "openspec/specs/loans/evidence.lock"
LEND = "src/loans.py::lend"
DAYS = "src/loans.py::LOAN_DAYS"
GIVE_BACK = "src/loans.py::give_back"
FINE = "src/fines.py::fine"
TEST = "tests/test_loans.py::test_lend"


def linked(name, code=(), tests=(), statement=""):
    lines = [statement or f"The desk SHALL handle {name}.", ""]
    for label, links in (("Code", code), ("Tests", tests)):
        if links:
            lines.append(f"- {label}: " + ", ".join(f"`{link}`" for link in links))
    return requirement(name, "\n".join(lines).rstrip())


BORROW = linked("Borrow", [LEND, DAYS], [TEST])
LINKED = HEAD + BORROW + linked("Return", [GIVE_BACK]) + requirement("Fine")


def confirmed(repo, spec=LINKED):
    repo.commit({SPEC: spec})
    sdd.confirm("loans", directory=repo.root)
    repo.commit()


def edit(repo, path, old, new):
    text = repo.read(path)
    assert old in text
    repo.write({path: text.replace(old, new)})


def review(repo, fix=False):
    return sdd.check(directory=repo.root, fix=fix).findings


def codes(repo, fix=False):
    """Less the note on a Purpose, which the short deltas of these tests don't have."""
    return [finding.code for finding in review(repo, fix) if finding.code != "purpose-missing"]
