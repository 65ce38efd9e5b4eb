"""Reading a ticket's reproduction back, however the file has been saved since."""

import pytest
from conftest import ticket

from sdd.documents.markdown import Document
from sdd.documents.runs import Experiment, read_reproduction, reproduction_section
from sdd.documents.ticket import read_ticket
from sdd.errors import SddError

AWKWARD = "a\n\n\tb\n````\n## Why\n- [ ] c\n<<<<<<< d\n<!-- /sdd:reproduction -->\nCommand:\n"
RUN = Experiment(command="make\n  check", files={"t/a b.md": AWKWARD, "t/empty": ""}, code=1)
TEXT = f"{ticket()}\n{reproduction_section(RUN)}"


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("## Reproduction\n", "### REPRODUCCIÓN\n\n\n"),
        TEXT.replace("\nCommand:", "\n**command**:").replace("\nFile `t/", "\nfile `./t/"),
        TEXT.replace(" `````", " ~~~"),
        TEXT.removesuffix("<!-- /sdd:reproduction -->\n") + "## Notes\n```\nnot run\n```\n",
    ],
)
def test_it_reads_back_as_it_was_run(text):
    run = read_reproduction(Document(text))
    assert (run.command, run.files) == (RUN.command, RUN.files)
    assert read_ticket(Document(text)) == read_ticket(Document(ticket()))


def test_a_section_that_is_only_prose_or_a_quotation_is_not_run():
    assert not read_reproduction(Document("## Reproduction\nCommand:\n```\ncrash\n```\n"))
    assert not read_reproduction(Document(f"~~~~~~\n{TEXT}~~~~~~\n"))


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace(" v1 ", " v2 "),
        TEXT.replace("\nCommand:", "\nThen:"),
        TEXT.replace("`t/empty`", "`../empty`"),
        TEXT.replace("`t/empty`", "`/empty`"),
        TEXT.replace("`t/empty`", "`t/a b.md`"),
        TEXT + reproduction_section(RUN),
    ],
)
def test_one_that_is_not_understood_is_refused(text):
    with pytest.raises(SddError, match="can't be run"):
        read_reproduction(Document(text))


def test_check_reports_a_damaged_one(repo):
    repo.write({"openspec/changes/renew/proposal.md": TEXT.replace(" v1 ", " v2 ")})
    (finding,) = repo.sdd("check", "--json").json["findings"]
    assert (finding["code"], finding["line"]) == ("reproduction-unreadable", 18)
