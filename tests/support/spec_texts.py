"""Specs and deltas for the tests of planning and archiving."""

from conftest import ticket

SPEC = "openspec/specs/loans/spec.md"
HEAD = (
    "# loans Specification\n\n## Purpose\n"
    "Rules for lending books to members and for getting them back on time.\n\n## Requirements\n"
)


def requirement(name, statement="", scenarios=("Basic",)):
    statement = statement or f"The desk SHALL handle {name}."
    text = f"\n### Requirement: {name}\n{statement}\n"
    for title in scenarios:
        text += f"\n#### Scenario: {title}\n- **WHEN** it is {title}\n- **THEN** it is handled\n"
    return text


def borrow(days=14, books=3, scenarios=("Basic",)):
    statement = f"The desk SHALL lend a book for {days} days. It SHALL allow {books} at once."
    return requirement("Borrow", statement, scenarios)


def section(kind, *requirements):
    return f"## {kind} Requirements\n{''.join(requirements)}\n"


def renamed(*pairs):
    entries = []
    for old, new in pairs:
        entries.append(f"\n- FROM: `### Requirement: {old}`\n- TO: `### Requirement: {new}`\n")
    return section("RENAMED", *entries)


def change(name, delta, capability="loans"):
    """The files of a change that has a ready ticket, a ticked task and one delta."""
    return {
        f"openspec/changes/{name}/proposal.md": ticket(),
        f"openspec/changes/{name}/tasks.md": "- [x] 1.1 Build it\n",
        f"openspec/changes/{name}/specs/{capability}/spec.md": delta,
    }


def files(repo):
    """Every file under openspec/, with its bytes."""
    paths = (repo.root / "openspec").rglob("*")
    return {path.relative_to(repo.root): path.read_bytes() for path in paths if path.is_file()}


RETURN = requirement("Return", scenarios=("On time", "Late"))
FINE = requirement("Fine")
LOANS = HEAD + borrow() + RETURN + FINE
