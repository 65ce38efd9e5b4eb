"""Slips in a delta that `sdd check` points out before anything is built."""

from conftest import ticket
from linking import confirmed, linked
from spec_texts import requirement, section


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


def test_a_link_one_slip_from_the_code_is_noted_and_a_new_name_is_not(repo):
    slips = ["src/loans.py::give_bakc", "src/laons.py"]
    to_come = ["src/loans.py::give_back_all", "src/loans.py::give_back2", "src/renewals.py::renew"]
    links = [*slips, *to_come, "src/loans.py::give_back"]
    propose(repo, "desk", f"## Purpose\nTo lend.\n\n{section('ADDED', linked('Renew', links))}")
    hints = [(each["level"], each["fix"].partition("?")[0]) for each in findings(repo)]
    assert hints == [("note", "Did you mean give_back"), ("note", "Did you mean src/loans.py")]
