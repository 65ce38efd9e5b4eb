"""A loans spec with links, and what a scripted specifier says. Model-written samples."""

from messages import call

SPEC = "openspec/specs/loans/spec.md"
LOCK = "openspec/specs/loans/evidence.lock"
LEND, DAYS = "src/loans.py::lend", "src/loans.py::LOAN_DAYS"
GIVE_BACK = "src/loans.py::give_back"
TEST = "tests/test_loans.py::test_lend"
STEPS = "#### Scenario: Asked\n- **WHEN** asked\n- **THEN** it is done\n"
BORROW_LINKS = f"- Code: `{LEND}`, `{DAYS}`\n- Tests: `{TEST}`\n"


def block(name, statement, links=""):
    lines = f"{links}\n" if links else ""
    return f"### Requirement: {name}\n{statement}\n\n{lines}{STEPS}\n"


BORROW = block("Borrow", "The desk SHALL lend a book for 14 days.", BORROW_LINKS)
RETURN = block("Return", "The desk SHALL take a book back.", f"- Code: `{GIVE_BACK}`\n")
LINKED_SPEC = f"# loans\n\n## Purpose\nLending.\n\n## Requirements\n\n{BORROW}{RETURN}"

PURPOSE = "Lending books to the members of the library, and taking them back."
SCENARIO = {"title": "Usual", "when": ["a book is lent"], "then": ["it is due in 14 days"]}
ADDED = {
    "operation": "added",
    "name": "Borrow",
    "statement": "The desk SHALL lend a book for 14 days.",
    "scenarios": [SCENARIO],
    "code": [LEND, DAYS],
}
READ_ALL = [call("read", path="src/loans.py"), call("read", path="tests/test_loans.py")]


def specs(*requirements, **more):
    capability = {"name": "loans", "purpose": PURPOSE, "requirements": list(requirements)}
    return {"capabilities": [capability], **more}


def submitted(*requirements, **more):
    return [call("submit_specs", **specs(*requirements, **more))]


def link_and_confirm(repo, text=LINKED_SPEC):
    repo.write({SPEC: text})
    repo.sdd("confirm", "loans")
    repo.commit()


def replace_in(repo, path, old, new):
    assert old in repo.read(path)
    repo.write({path: repo.read(path).replace(old, new)})


def codes(repo, *args):
    return [finding["code"] for finding in repo.sdd("check", "--json", *args).json["findings"]]
