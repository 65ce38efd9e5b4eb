"""The person learns which of a change's requirements were built and left without links."""

from archiving import record
from delivering import FOLDER
from linking import LEND, codes, confirmed, edit, linked
from spec_texts import SPEC, requirement, section

DELTA = f"{FOLDER}/specs/loans/spec.md"
ADDED = section("ADDED", requirement("Renew") + linked("Extend", [LEND]))
NOTE = 'There are no links for "Renew", so'


def test_a_delivery_names_them_and_merges(shop, repo):
    repo.commit({DELTA: ADDED})
    done = repo.sdd("deliver", "--json").json
    assert done["outcome"] == "merged" and NOTE in done["executive_summary"]
    assert "**Renew** has no links" in repo.read(done["artifacts"][0])
    assert codes(repo) == []


def test_verify_and_archive_name_them_for_an_applied_change(shop, repo):
    confirmed(repo)
    reworded = [requirement(name, "It SHALL be quick.") for name in ("Borrow", "Fine")]
    repo.commit({DELTA: ADDED + section("MODIFIED", "".join(reworded))})
    record(repo, "renew")
    repo.commit()
    repo.sdd("apply", "renew")
    repo.write({"src/renew.py": ""})
    verified = repo.sdd("verify", "--json").json
    assert verified["outcome"] == "verified"
    assert 'no links for "Renew", "Fine", so' in verified["executive_summary"]

    statement = "The desk SHALL handle Fine.\n"
    edit(repo, SPEC, statement, f"{statement}\n- Code: `src/renew.py`\n")
    assert NOTE in repo.sdd("verify", "--json").json["executive_summary"]
    assert NOTE in repo.sdd("archive").err


def test_work_that_nobody_asked_to_link_gets_no_remark(shop, repo):
    repo.commit({DELTA: ADDED})
    repo.write({"src/renew.py": ""})
    for command in ("verify", "archive"):
        done = repo.sdd(command, "renew", "--json")
        assert done.code == 0 and "no links" not in done.out


def test_they_are_named_once_on_a_line_after_where_the_work_is(shop, repo):
    repo.commit({DELTA: ADDED})
    shop.configure(finish="branch")
    done = repo.sdd("deliver")
    assert (done.out + done.err).count("no links") == 1
    assert f"renew is delivered. It is on sdd/renew, ready to merge.\n{NOTE}" in done.err


def test_they_are_named_once_to_the_deliverer_and_once_to_the_approver(shop, repo):
    repo.write({DELTA: ADDED})
    shop.ticket("renew", "reversible: false")
    for done in (repo.sdd("deliver"), repo.sdd("approve", "renew", "--as", "other")):
        assert done.code == 0 and (done.out + done.err).count("no links") == 1
