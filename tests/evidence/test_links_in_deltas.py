"""Links on their way through a delta and the archive."""

import os
import subprocess

import pytest
from archiving import archived, record
from linking import (
    BORROW,
    DAYS,
    FINE,
    GIVE_BACK,
    LEND,
    LINKED,
    LOCK,
    TEST,
    codes,
    confirmed,
    edit,
    linked,
)
from spec_texts import HEAD, SPEC, change, files, renamed, requirement, section

LONGER = "The desk SHALL lend for 21 days."


def modifying(name, *args, **options):
    return change(name, section("MODIFIED", linked("Borrow", *args, **options)))


def test_the_archive_pins_what_it_touches_and_nothing_else(repo):
    confirmed(repo)
    added = section("ADDED", linked("Late", [FINE]))
    repo.commit(change("c", added + section("MODIFIED", requirement("Borrow", LONGER))))
    edit(repo, "src/loans.py", "= 14", "= 21")
    edit(repo, "src/loans.py", "True", "1")
    before = files(repo)
    assert repo.sdd("archive", "c", "--dry-run").code == 0
    assert files(repo) == before
    assert linked("Borrow", [LEND, DAYS], [TEST], LONGER) in archived(repo)
    (finding,) = repo.sdd("check", "--json").json["findings"]
    assert finding["message"].startswith('"Return" may no longer hold')


@pytest.mark.parametrize("is_recorded", [False, True])
@pytest.mark.parametrize("order", ["abc", "cba", "bca"])
def test_parallel_changes_merge_links_as_sets_apart_from_the_words(repo, order, is_recorded):
    confirmed(repo)
    repo.write(modifying("a", [LEND, DAYS, FINE], [TEST]))
    repo.write(modifying("b", [LEND, DAYS], [TEST], LONGER))
    repo.commit(modifying("c", [LEND], [TEST]))
    for name in order:
        if is_recorded:
            record(repo)
        spec = archived(repo, name)
        repo.commit()
    assert spec == LINKED.replace(BORROW, linked("Borrow", [LEND, FINE], [TEST], LONGER))
    assert codes(repo) == []


def test_a_link_added_to_the_spec_is_no_clash_with_a_removal(repo):
    confirmed(repo)
    repo.commit(change("c", section("REMOVED", "### Requirement: Return\n")))
    edit(repo, SPEC, f"`{GIVE_BACK}`", f"`{GIVE_BACK}`, `{FINE}`")
    assert "Return" not in archived(repo) + repo.read(LOCK)


def test_none_takes_out_the_last_link_of_a_kind(repo):
    confirmed(repo)
    statement = "The desk SHALL handle Borrow.\n\n- Tests: none"
    repo.commit(change("c", section("MODIFIED", requirement("Borrow", statement))))
    assert archived(repo) == LINKED.replace(BORROW, linked("Borrow", [LEND, DAYS]))


def test_a_rename_carries_the_pins_and_confirms_nothing(repo):
    confirmed(repo)
    repo.commit(change("c", renamed(("Borrow", "Lend"))))
    edit(repo, "src/loans.py", "= 14", "= 21")
    archived(repo)
    assert (codes(repo), "Borrow" in repo.read(LOCK)) == (["evidence-changed"], False)


def test_a_link_that_cannot_be_pinned_is_said_when_the_archive_is_forced(repo):
    repo.commit(change("c", section("ADDED", linked("Borrow", ["src/loans.py::lent", DAYS]))))
    risks = repo.sdd("archive", "c", "--allow-incomplete", "--json").json["risks"]
    assert '"Borrow" links to src/loans.py::lent, which sdd can\'t find to pin.' in risks
    assert codes(repo) == ["evidence-gone"]


def test_a_retired_capability_takes_its_lock_along(repo):
    confirmed(repo, HEAD + BORROW)
    repo.commit(change("c", section("REMOVED", "### Requirement: Borrow\n")))
    assert repo.sdd("archive", "c", "--accept", "loans").code == 0
    assert not (repo.root / SPEC).parent.exists()


@pytest.mark.clients
def test_links_pass_openspecs_validation_and_travel_through_its_archive(repo, client):
    confirmed(repo)
    repo.commit(modifying("c", [LEND, FINE], [TEST], LONGER))
    quiet = {**os.environ, "OPENSPEC_TELEMETRY": "0", "DO_NOT_TRACK": "1", "CI": "1"}
    validate = ["validate", "--all", "--strict"]
    for arguments in (validate, ["archive", "c", "--yes"], validate):
        subprocess.run([client("openspec"), *arguments], cwd=repo.root, env=quiet, check=True)
    assert f"- Code: `{LEND}`, `{FINE}`" in repo.read(SPEC)
    assert codes(repo) == ["evidence-unconfirmed"]


def test_a_delivery_commits_the_pins_of_its_work(shop):
    shop.repo.commit(change("renew", section("ADDED", linked("Renew", ["src/renew.py::DAYS"]))))
    assert shop.repo.sdd("deliver", "renew").code == 0
    assert "src/renew.py::DAYS" in shop.repo.git("show", f"main:{LOCK}")
    assert (codes(shop.repo), shop.repo.git("status", "--porcelain")) == ([], "")
