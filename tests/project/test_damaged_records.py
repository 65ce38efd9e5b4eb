"""A damaged record or journal gives an error or is set aside, and never a traceback."""

import json

import pytest
from conftest import ticket

from sdd import disk

C = "openspec/changes/c"


@pytest.mark.parametrize(
    "record",
    [
        "sdd: text\n",
        "sdd: {version: soon}\n",
        "sdd: {version: 2}\n",
        "sdd: {bases: [loans]}\n",
        "sdd: {bases: {loans: {Borrow: [a]}}}\n",
        "sdd: {bases: {loans: {Borrow: }}}\n",
        "retire_capabilities: maybe\n",
        "- a list\n",
        "<<<<<<< ours\nschema: a\n=======\nschema: b\n>>>>>>> theirs\n",
        b"\xff\xfe",
    ],
)
def test_a_damaged_record_is_one_finding_and_is_left_as_it_is(repo, record):
    repo.write({f"{C}/proposal.md": ticket(), f"{C}/.openspec.yaml": record})
    before = (repo.root / C / ".openspec.yaml").read_bytes()
    (finding,) = repo.sdd("check", "--fix", "--json").json["findings"]
    assert (finding["level"], finding["path"]) == ("error", f"{C}/.openspec.yaml")
    assert (repo.root / C / ".openspec.yaml").read_bytes() == before


@pytest.mark.parametrize(
    "journal",
    [
        "{",
        "[]",
        "[" * 5000,
        json.dumps({f"{C}/proposal.md": 5}),
        json.dumps({f"{C}/proposal.md": [None, 5]}),
        json.dumps({"src/planted.py": [None, "text"]}),
        json.dumps({f"{C}/\ud800": [None, "text"]}),
    ],
    ids=["cut", "list", "deep", "entry", "text", "outside", "surrogate"],
)
def test_a_damaged_journal_writes_nothing_and_is_reported_once(repo, journal):
    disk.write_text(disk.state_folder(repo.root.resolve()) / "pending.json", journal)
    assert "its journal is damaged" in repo.sdd("new", "renew-loans").err
    assert repo.sdd("new", "renew-loans").code == 0
    changed = repo.git("status", "--porcelain", "-uall").splitlines()
    assert all("renew-loans" in line for line in changed)
