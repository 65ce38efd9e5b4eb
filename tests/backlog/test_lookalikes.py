"""A pin follows its own code, and never some other code that reads the same."""

from dataclasses import replace

import pytest
from conftest import ticket

from sdd.backlog.locating import locate
from sdd.documents import pins
from sdd.documents.markdown import Document
from sdd.documents.pins import Pin, Pins
from sdd.documents.span import Span

PROPOSAL = "openspec/changes/c/proposal.md"
RENEW = "def renew(loan):\n    if loan.overdue:\n        return None\n    loan.extend()\n\n"
WAIVE = "def waive(fine):\n    if fine.paid:\n        return None\n    fine.clear()\n\n"
COPY = RENEW.replace("renew", "reserve")
LEND = "def lend(book):\n    book.out = True\n    return book\n\n"
TWICE = (
    "def renew(loan):\n    if a:\n        return None\n    if b:\n        return None\n    go()\n"
)
SCRIPT = "function renew(loan) {\n  if (late) {\n    return null;\n  }\n  extend();\n}\n"
HEADER = "import os\nimport sys\n"
EVIDENCE = ["all", "no history", "first release"]


def located(before, after, evidence, span="3"):
    old_lines = before.splitlines()
    pin = Pin.of("desk.py", Span.parse(span), old_lines)
    if evidence == "first release":
        pin = replace(pin, around=None)
    state, place = locate(pin, after.splitlines(), [] if evidence == "no history" else old_lines)
    return state, str(place or "")


def citing(repo, path, span):
    pin = Pin.of(path, Span.parse(span), repo.read(path).splitlines())
    comment = Pins(repo.git("rev-parse", "HEAD"), (pin,)).comment()
    return f"{ticket()}\nSee {pins.link('', path, pin.span)}.\n\n{comment}\n"


@pytest.mark.parametrize("evidence", EVIDENCE)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (RENEW + LEND, LEND + WAIVE),
        (RENEW, HEADER + WAIVE),
        (RENEW + LEND, WAIVE + LEND),  # On the very same line.
        (RENEW + WAIVE, WAIVE),
        (RENEW + COPY, COPY),
        (TWICE, TWICE.replace("    if a:\n        return None\n", "")),
        (SCRIPT, HEADER + SCRIPT.replace("renew", "waive").replace("extend", "clear")),
    ],
)
def test_a_lookalike_is_never_taken_for_deleted_code(before, after, evidence):
    assert located(before, after, evidence) in [("gone", ""), ("changed", "")]


@pytest.mark.parametrize("evidence", EVIDENCE)
@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (RENEW, RENEW.replace("def renew(loan", "async def renew(loan, days"), ("unchanged", "3")),
        (RENEW, RENEW.replace("overdue", "late").replace("extend", "push"), ("unchanged", "3")),
        (RENEW, RENEW.replace("renew", "prolong"), ("unchanged", "3")),
        (RENEW, RENEW.replace("    if", "    log()\n    if"), ("moved", "4")),
        (RENEW + LEND, LEND + RENEW, ("moved", "7")),
        (RENEW, WAIVE + RENEW, ("moved", "8")),
        (RENEW + COPY, COPY + RENEW, ("moved", "8")),
        (TWICE, HEADER + TWICE, ("moved", "5")),
        (SCRIPT, HEADER + SCRIPT, ("moved", "5")),
        (RENEW + WAIVE, HEADER + RENEW.replace("None", "False") + WAIVE, ("changed", "5")),
        (RENEW + WAIVE, RENEW.replace("        return None\n", "") + WAIVE, ("gone", "")),
    ],
)
def test_the_cited_code_is_followed(before, after, expected, evidence):
    assert located(before, after, evidence) == expected


@pytest.mark.parametrize("evidence", EVIDENCE)
def test_a_deleted_function_is_not_another_that_shares_a_line(evidence):
    before = "LOAN_DAYS = 14\n" + RENEW + "FINE = 20\n"
    assert located(before, HEADER + WAIVE, evidence, "2-5") in [("gone", ""), ("changed", "")]


def test_an_early_pin_without_history_is_not_moved_on_one_line():
    pin = replace(Pin.of("desk.py", Span(3, 3), RENEW.splitlines()), around=None)
    assert locate(pin, (LEND + WAIVE).splitlines()) == ("changed", None)


def test_neither_fix_nor_ready_pins_a_lookalike(repo):
    repo.commit({"desk.py": RENEW})
    repo.commit({PROPOSAL: citing(repo, "desk.py", "3")})
    repo.commit({"desk.py": HEADER + WAIVE})
    repo.sdd("check", "--fix")
    assert "Not pinned" in repo.sdd("ready", "c").out
    assert repo.git("status", "--porcelain") == ""
    assert repo.sdd("check", "--strict").code == 1


def test_a_new_file_with_a_lookalike_is_not_the_deleted_file(repo):
    repo.commit({"desk.py": HEADER + RENEW})
    repo.commit({PROPOSAL: citing(repo, "desk.py", "1")})
    (repo.root / "desk.py").unlink()
    repo.write({"fines.py": "import os\n" + WAIVE})
    (finding,) = repo.sdd("check", "--fix", "--json").json["findings"]
    assert finding["code"] == "drift-gone"


@pytest.mark.parametrize("path", ["README.md", "docs/Guide.RST", "data/fees.csv"])
def test_a_link_to_a_rendered_file_asks_for_its_plain_lines(path):
    link = pins.link("", path, Span(4, 6))
    assert link == f"[4-6](/{path}?plain=1#L4-L6)"
    for text in (link, link.replace("?plain=1", "")):
        (cited,) = pins.citations(Document(text), "")
        assert (cited.path, cited.span) == (path, (4, 6))
