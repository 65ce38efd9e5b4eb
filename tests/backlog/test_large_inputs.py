"""What keeps long files and large boards from costing the square of their size."""

import random

import pytest
from conftest import ticket

from sdd.backlog.alignment import align, follow
from sdd.documents.span import Span
from sdd.project.project import Project


def test_a_long_file_that_is_compared_in_parts_lines_up_as_a_whole():
    old = [f"line {number}" if number % 4 else "" for number in range(3000)]
    new = [*old[2900:], *old[:2900]]  # A block has moved, against the order of the rest.
    for index in sorted(random.Random(1).sample(range(3000), 200), reverse=True):
        new[index : index + 1] = [f"new {index}"] * (index % 3)

    alignment = align(tuple(old), tuple(new))
    assert [line for _, start, end, _, _ in alignment for line in old[start:end]] == old
    assert [line for _, _, _, start, end in alignment for line in new[start:end]] == new
    places = {line: number for number, line in enumerate(new, 1) if line}
    for number, line in enumerate(old[:2900], 1):
        if line in places:
            assert follow(Span(number, number), alignment) == Span(places[line], places[line])


@pytest.mark.parametrize("command", ["list", "check", "ready first", "drop first Unwanted"])
def test_other_tools_dependencies_do_not_list_the_changes_for_each_ticket(
    repo, monkeypatch, command
):
    waiting = ticket("status: ready\ndepends_on: [First, a-library]")
    files = {f"openspec/changes/next-{number}/proposal.md": waiting for number in range(30)}
    repo.commit(files | {"openspec/changes/first/proposal.md": ticket()})
    assert repo.sdd("show", "next-7", "--json").json["blocked_by"] == ["first"]

    listings = []
    changes = Project.changes
    monkeypatch.setattr(Project, "changes", lambda self: listings.append(1) or changes(self))
    assert repo.sdd(*command.split()).code == 0
    assert len(listings) < 30
