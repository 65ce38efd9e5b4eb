"""A link that a change brings must lead somewhere once the work is done."""

import pytest
from archiving import record
from conftest import ticket
from delivering import FOLDER, WORK
from linking import DAYS, LEND, TEST, codes, confirmed, edit, linked
from spec_texts import SPEC, change, files, requirement, section

DELTA = f"{FOLDER}/specs/loans/spec.md"
TYPO = "src/loans.py::lends"


def adding(*links):
    return section("ADDED", linked("Renew", links))


@pytest.mark.parametrize(("link", "meant"), [(TYPO, "lend"), ("src/laons.py", "src/loans.py")])
def test_the_archive_refuses_a_mistyped_link_and_check_suggests_the_same(repo, link, meant):
    repo.commit({**change("c", adding(link)), "openspec/changes/c/tasks.md": "- [x] 1.1 Do\n"})
    before = files(repo)
    error = repo.sdd("archive", "c", "--json").json["error"]
    assert error["code"] == "link-unresolved" and f"Did you mean {meant}?" in error["fix"]
    assert files(repo) == before
    assert f"Did you mean {meant}?" in repo.sdd("check").out
    assert repo.sdd("archive", "c", "--allow-incomplete").code == 0


def test_prose_that_only_looks_like_a_link_stops_no_archive(repo):
    prose = (
        "It SHALL build.\n\n- Code: `dist/app.js`, `loans.py:12`\n- Tests: `a.sh` by `npm run t:x`"
    )
    repo.commit(change("c", section("ADDED", requirement("Build", prose))))
    assert repo.sdd("archive", "c", "--json").json["outcome"] == "archived"


def test_a_dead_link_that_a_delta_only_repeats_stops_no_archive(repo):
    confirmed(repo)
    longer = linked("Borrow", [LEND, DAYS], [TEST], "The desk SHALL lend for longer.")
    repo.commit(change("c", section("MODIFIED", longer)))
    record(repo)
    edit(repo, "src/loans.py", "LOAN_DAYS = 14", "")
    assert repo.sdd("archive", "c", "--dry-run").code == 0
    edit(repo, SPEC, f", `{DAYS}`", "")
    assert repo.sdd("archive", "c").code == 0 and DAYS not in repo.read(SPEC)


@pytest.mark.parametrize("is_applied", [False, True])
def test_verify_fails_until_the_link_is_corrected(shop, repo, is_applied):
    repo.commit({DELTA: adding(TYPO)})
    if is_applied:
        repo.sdd("apply", "renew")
    repo.write({"src/renew.py": ""})
    done = repo.sdd("verify", "renew", "--json").json
    assert done["outcome"] == "failed" and "Did you mean lend?" in done["executive_summary"]
    edit(repo, DELTA, TYPO, LEND)
    assert repo.sdd("verify", "renew", "--json").json["outcome"] == "verified"
    assert repo.sdd("archive", "renew").code == 0 and codes(repo) == []


def test_a_deliverys_agent_is_sent_back_and_may_correct_the_link(shop, repo):
    repo.commit({DELTA: adding(TYPO)})
    shop.agent(WORK, f"if 'Did you mean lend?' in brief: edit({DELTA!r}, {TYPO!r}, {LEND!r})")
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "work-rejected"
    assert repo.sdd("deliver", "renew", "--resume", "--json").json["outcome"] == "merged"
    assert shop.runs == ["renew", "renew"] and codes(repo) == []


def test_a_draft_with_no_work_is_not_verified(shop, repo):
    repo.write({"openspec/changes/idea/proposal.md": ticket("status: draft")})
    assert repo.sdd("verify", "idea", "--json").json["error"]["code"] == "nothing-to-verify"
    assert not (repo.root / "openspec/changes/idea/verify-report.md").exists()
    repo.write({"src/idea.py": ""})
    assert repo.sdd("verify", "idea", "--json").json["outcome"] == "verified"
