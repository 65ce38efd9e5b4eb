"""A dependency's lines are cited with their version, and checked against the installed one."""

import shutil

import pytest
from installed import CLOCK, install_almanac, install_python, node_package
from messages import call
from scripts import AREA, explored, proposed

CITED = {"path": "dep:almanac/clock.py", "lines": ["5-7"], "why": "caps the days"}
READS = [call("read", path="src/loans.py"), call("read", symbol="almanac.Clock.add_days")]
TICKET = "openspec/changes/renew-loans/proposal.md"


@pytest.fixture
def cited(repo, model):
    install_python(repo)
    model.will(READS, explored(), proposed(areas=[AREA, CITED]))
    repo.sdd("new", "renew-loans")
    return repo


def findings(repo, *flags):
    found = repo.sdd("check", "--json", *flags).json["findings"]
    return [(finding["level"], finding["code"], finding["message"]) for finding in found]


def test_only_lines_that_were_read_can_be_cited_in_areas_or_in_prose(repo, model):
    install_python(repo)
    unread = explored(
        areas=[CITED | {"lines": ["1-7"], "action": "external"}],
        current_state="See dep:almanac/__init__.py:1 and dep:nowhere/a.py:3.",
    )
    forged = "See almanac/clock.py:6, and [x 1, 5](dep:almanac/clock.py#L5)."
    model.will(READS, unread, explored(areas=[CITED], current_state=forged))
    document = repo.sdd("explore", "renew", "--json").json["detailed_report"]
    refusal = model.results()[0]["content"]
    assert "clock.py: lines 1-4 were not read" in refusal
    assert "__init__.py: lines 1 were not read" in refusal and "dep:nowhere/a.py:3 is in" in refusal
    link = "[Py-Almanac 1.2.0, 5-7](dep:almanac/clock.py#L5-L7)"
    assert f"- `dep:almanac/clock.py` — (external) caps the days ({link})" in document
    assert document.count("](dep:") == 1 and "Unverified" not in document


def test_an_upgrade_matters_only_if_it_touches_the_cited_lines(cited):
    install_almanac(cited, "1.2.1", CLOCK + "\n\nVERSION = 2\n")
    assert findings(cited) == []

    install_almanac(cited, "1.3.0", f"import os\n{CLOCK}")
    versions = "(cited in Py-Almanac 1.2.0; Py-Almanac 1.3.0 is installed)."
    moved = f"dep:almanac/clock.py:5-7 has moved to dep:almanac/clock.py:6-8 {versions}"
    assert findings(cited) == [("note", "drift-moved", moved)]
    assert findings(cited, "--fix") == []
    assert "[Py-Almanac 1.3.0, 6-8](dep:almanac/clock.py#L6-L8)" in cited.read(TICKET)

    install_almanac(cited, "2.0.0", f"import os\n{CLOCK}".replace("7)", "30)"))
    assert [finding[:2] for finding in findings(cited)] == [("warning", "drift-changed")]
    cited.sdd("ready", "renew-loans")
    assert findings(cited) == [] and '"release":"Py-Almanac 2.0.0"' in cited.read(TICKET)

    next(cited.root.rglob("clock.py")).unlink()
    assert [finding[:2] for finding in findings(cited)] == [("warning", "drift-gone")]


def test_where_it_is_not_installed_it_is_unchecked_and_not_gone(cited):
    shutil.rmtree(cited.root / ".venv")
    cited.write(node_package("node_modules/almanac", "9.0.0") | {".gitignore": "node_modules\n"})
    message = "The citations of Py-Almanac 1.2.0 were not checked: sdd can't read it here."
    assert findings(cited) == [("note", "dependency-unchecked", message)]
    assert cited.sdd("check", "--strict").code == 0
