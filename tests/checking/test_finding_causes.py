"""One cause gives one finding."""

from conftest import ticket
from spec_texts import FINE, LOANS, RETURN, SPEC, change, requirement, section

import sdd

NEW = [requirement(name) for name in ("Renew", "Hold", "Shelve")]


def found(repo):
    return sdd.check(directory=repo.root).findings


def test_changes_that_build_on_an_open_one_are_one_finding(repo):
    repo.write({SPEC: LOANS} | change("a", section("ADDED", *NEW)))
    repo.commit(
        change("b", section("MODIFIED", *NEW[:2])) | change("c", section("MODIFIED", NEW[2]))
    )
    (finding,) = found(repo)
    assert finding.level == "error" and "b and c build on a," in finding.message
    assert "`blocked_by: [a]`" in finding.fix and "sdd archive" not in finding.fix
    assert "b builds on a," in repo.sdd("archive", "b").err

    for name in "bc":
        repo.write({f"openspec/changes/{name}/proposal.md": ticket("blocked_by: [a]")})
    assert [(each.level, each.fix) for each in found(repo)] == [("warning", "Finish a first.")]


def test_the_same_mistake_throughout_a_delta_is_one_finding(repo):
    repo.commit({SPEC: LOANS} | change("c", section("MODIFIED", *NEW)))
    (finding,) = found(repo)
    assert (finding.code, finding.line) == ("requirement-missing", 3)
    assert "lines 10, 17" in finding.message


def test_two_changes_that_share_requirements_are_one_finding(repo):
    delta = section("MODIFIED", RETURN, FINE)
    repo.commit({SPEC: LOANS} | change("a", delta) | change("b", delta))
    (finding,) = found(repo)
    assert finding.message == 'a and b both change "Return" in loans, "Fine" in loans.'


def test_a_bare_heading_is_one_finding(repo):
    repo.commit({SPEC: LOANS} | change("c", section("ADDED", "### Requirement: Renew\n")))
    assert [each.message for each in found(repo)] == ['"Renew" has no text.']


def test_an_open_fence_is_not_also_reported_by_its_effects(repo):
    delta = section("ADDED", "\n### Requirement: Renew\n```\nIt SHALL renew.\n", NEW[1])
    repo.commit({SPEC: LOANS} | change("c", delta))
    assert [each.code for each in found(repo)] == ["fence-unclosed"]
