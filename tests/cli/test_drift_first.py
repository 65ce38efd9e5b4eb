"""A person is sent to read drift before they build on it, and told what pinning again leaves."""

from conftest import LOANS, ticket
from delivering import FOLDER
from linking import edit
from terminals import shown

from sdd.documents.pins import Pin, Pins, link
from sdd.documents.span import Span

CODE = "src/loans.py"


def cite_lend(repo):
    span = Span(8, 11)
    area = f"- `{CODE}` — `lend`, `timedelta`, `renew` ({link('', CODE, span)})"
    pin = Pin.of(CODE, span, LOANS.splitlines())
    pins = Pins(commit=repo.git("rev-parse", "HEAD").strip(), pins=(pin,))
    text = f"{ticket()}\n## Affected Areas\n{area}\n\n{pins.comment()}\n"
    repo.commit({f"{FOLDER}/proposal.md": text})


def test_the_board_leads_a_person_to_changed_lines_but_not_to_moved_ones(shop, repo):
    cite_lend(repo)
    repo.commit({CODE: f"\n{LOANS}"})
    assert "sdd deliver renew" in "".join(shown(repo, "list").rows)
    edit(repo, CODE, "today + ", "today - ")
    assert "sdd show renew --drift" in "".join(shown(repo, "list").rows)
    assert shown(repo).rows[-1] == "Next: sdd show renew --drift"
    assert repo.sdd("list", "--json").json["changes"][0]["next"] == "sdd deliver renew"


def test_ready_notes_a_name_that_the_cited_lines_have_lost(repo):
    cite_lend(repo)
    edit(repo, CODE, "def lend(", "def hand_out(")
    (note,) = repo.sdd("ready", "renew", "--json").json["notes"]
    line = repo.read(f"{FOLDER}/proposal.md").splitlines().index("## Affected Areas") + 2
    assert note.startswith("`lend` is no longer in the cited lines.")
    assert note.endswith(f"{FOLDER}/proposal.md:{line}.")
