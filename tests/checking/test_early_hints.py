"""Slips in a delta that `sdd check` points out before anything is built."""

from conftest import ticket
from linking import confirmed, linked
from spec_texts import requirement, section

FOLDER = "openspec/changes/renew"


def propose(repo, capability, delta, name="renew"):
    folder = f"openspec/changes/{name}"
    repo.write({f"{folder}/proposal.md": ticket(), f"{folder}/specs/{capability}/spec.md": delta})


def findings(repo):
    return repo.sdd("check", "--json").json["findings"]


def test_a_misspelled_capability_gets_the_name_of_the_spec(repo):
    confirmed(repo)
    propose(repo, "laons", section("MODIFIED", requirement("Fine")))
    (finding,) = findings(repo)
    assert finding["fix"].startswith("Did you mean loans? If so, rename the delta's folder.")


def test_a_missing_purpose_is_one_note_before_the_archive_and_one_after(repo):
    for name in ("holds", "renew", "shelves"):
        propose(repo, name, section("ADDED", requirement("Ask")), name)
    propose(
        repo, "fines", f"## Purpose\nTo fine.\n\n{section('ADDED', requirement('Ask'))}", "fine"
    )
    (note,) = findings(repo)
    assert (note["level"], note["code"]) == ("note", "purpose-missing")
    assert note["message"].endswith("holds would have no Purpose. The same goes for 2 more files.")
    assert "renew would have no Purpose." in repo.sdd("ready", "renew").err

    for name in ("holds", "renew", "shelves", "fine"):
        assert repo.sdd("archive", name, "--allow-incomplete").err.count("Purpose") == (
            name != "fine"
        )
    (note,) = findings(repo)
    assert (note["code"], note["path"]) == ("purpose-missing", "openspec/specs/holds/spec.md")
    assert repo.sdd("check", "--strict").code == 0
