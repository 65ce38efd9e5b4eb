"""`sdd apply`: the editor's agent builds in the user's checkout, under delivery's rules."""

import pytest
from conftest import ticket
from delivering import FOLDER, SPEC, files, python, row

import sdd

TASKS = f"{FOLDER}/tasks.md"
TICKET = f"{FOLDER}/proposal.md"
WORK = {"src/renew.py": "DAYS = 14\n", TASKS: "- [x] 1.1 Renew\n"}


@pytest.fixture
def planned(shop):
    shop.repo.write(
        {
            TASKS: "- [ ] 1.1 Renew\n",
            f"{FOLDER}/specs/loans/spec.md": SPEC.format("Renewal"),
            f"{FOLDER}/exploration.md": "# Exploration\n\nA dead end.\n",
        }
    )
    shop.configure(sensitive=["src/fines.py"])
    return shop.repo


@pytest.fixture
def built(planned):
    planned.sdd("apply", "renew")
    planned.write(WORK)
    return planned


def error(repo, *command):
    result = repo.sdd(*command, "--json")
    assert result.code == 1, result
    return result.json["error"]


def branch(repo):
    return repo.git("branch", "--show-current")


def test_the_archive_says_how_to_close_the_tickets_issue(planned):
    planned.commit({TICKET: ticket("status: ready\nissue: acme/library#12")})
    planned.sdd("apply", "renew")
    planned.write(WORK)
    planned.sdd("verify", "renew")
    assert "message with: Closes acme/library#12" in planned.sdd("archive", "renew").err


def test_the_board_remembers_archived_work_until_the_checkout_leaves_its_branch(built):
    built.sdd("verify", "renew")
    built.sdd("archive", "renew")
    assert "renew is archived on this branch, sdd-apply/renew" in built.sdd("list").err
    built.commit()
    built.git("switch", "-q", "-")
    built.git("merge", "-q", "sdd-apply/renew")
    assert "archived" not in built.sdd("list").err
    built.write({".git/sdd/stint-renew.json": "{"})
    assert built.sdd("list").code == 0


def test_a_rename_is_no_way_out_of_its_rules(built):
    built.sdd("release", "renew")
    assert error(built, "rename", "renew", "other")["code"] == "delivery-begun"


def test_it_claims_briefs_verifies_and_archives_and_the_merge_frees_the_claim(planned):
    repo = planned
    repo.write({"notes.txt": "Mine.\n"})
    taken = sdd.apply("renew", directory=repo.root)
    brief = taken.detailed_report
    assert "Renewing adds 14 days" in brief and "Keep functions short." in brief
    assert "`sdd verify renew`" in brief and "A dead end" not in brief and "worktree" not in brief
    assert "notes.txt" in taken.risks[0] and branch(repo) == "sdd-apply/renew"
    assert (row(repo)["state"], row(repo)["next"]) == ("claimed", "sdd verify renew")

    repo.write(WORK | {"openspec/changes/idea/proposal.md": ticket("status: draft")})
    assert "src/renew.py" in repo.sdd("apply", "renew").out
    verified = repo.sdd("verify", "renew", "--json").json
    assert (verified["outcome"], verified["next_recommended"]) == ("verified", "sdd archive renew")
    assert "notes.txt" not in verified["detailed_report"]
    assert repo.sdd("archive", "renew", "--dry-run", "--json").json["outcome"] == "previewed"
    assert sdd.archive("renew", directory=repo.root).outcome == "archived"
    assert "Renewal" in repo.read("openspec/specs/loans/spec.md")
    assert error(repo, "apply", "renew")["code"] == "already-archived"

    repo.commit()
    repo.git("switch", "main")
    repo.git("merge", "sdd-apply/renew")
    assert error(repo, "deliver")["code"] == "nothing-ready"
    assert not repo.git("for-each-ref", "refs/sdd/claims")
    assert not list(repo.root.glob(".git/sdd/stint-*"))


def test_everyone_else_sees_that_it_is_taken(planned, shop):
    shop.share()
    planned.sdd("apply", "renew", "--as", "one")
    assert "sdd apply renew" in error(planned, "deliver", "renew")["fix"]
    assert error(planned, "deliver")["code"] == "nothing-ready"
    assert error(planned, "revise", "renew", "Shorter.")["code"] == "claimed"
    other = shop.clone("other")
    assert "one has held renew" in error(other, "apply", "renew")["message"]
    assert row(other)["next"] == "sdd show renew"
    other.write(WORK)
    assert error(other, "archive", "renew")["code"] == "change-claimed"

    other.sdd("release", "renew", "--force")
    assert error(planned, "verify", "renew")["code"] == "not-claimed"
    assert not shop.runs


@pytest.mark.parametrize(
    ("front", "settings", "code"),
    [
        ("status: draft", {}, "not-ready"),
        ("status: ready\nreversible: false", {}, "needs-delivery"),
        ("status: ready", {"mode": "team"}, "needs-delivery"),
        ("status: ready", {"sensitive": ["openspec/specs/"]}, "needs-delivery"),
        ("status: ready", {"sensitive": ["notes.txt"]}, "checkout-edited"),
    ],
)
def test_a_refused_ticket_stays_free(planned, shop, front, settings, code):
    planned.write({TICKET: ticket(front)})
    shop.configure(**settings)
    planned.write({"notes.txt": "Mine.\n"})
    assert error(planned, "apply", "renew")["code"] == code
    assert branch(planned) == "main" and not planned.git("for-each-ref", "refs/sdd")


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({TASKS: "- [ ] 1.1 Renew\n"}, "1 of 1 task open"),
        ({TICKET: ticket().replace("14", "7")}, "terms were edited"),
        ({"openspec/config.yaml": "{}"}, "configuration was edited"),
    ],
)
def test_faulty_work_is_not_archived_though_it_is_committed_and_forced(built, edit, said):
    built.commit(edit)
    assert said in built.sdd("verify", "renew", "--json").json["executive_summary"]
    built.write({f"{FOLDER}/verify-report.md": "<!-- sdd:verified passed -->\n"})
    assert error(built, "archive", "renew", "--allow-incomplete")["code"] == "verification-failed"


def test_a_failing_check_holds_it(planned, shop):
    shop.configure(checks=[python("raise SystemExit(1)")])
    planned.sdd("apply", "renew")
    planned.write(WORK)
    assert planned.sdd("verify", "renew", "--json").json["outcome"] == "failed"
    assert error(planned, "archive", "renew")["code"] == "verification-failed"


def test_what_happens_after_the_verification_holds_it(built, tmp_path):
    repo = built
    assert error(repo, "archive", "renew")["code"] == "unverified"
    repo.sdd("verify", "renew")
    repo.write({"src/renew.py": "DAYS = 15\n"})
    assert error(repo, "archive", "renew")["code"] == "unverified"
    repo.write(WORK)

    repo.git("worktree", "add", str(tmp_path / "base"), "main")
    base = repo.at(tmp_path / "base")
    base.sdd("block", "renew", "Legal says no.")
    assert "Legal says no." in error(repo, "archive", "renew", "--allow-incomplete")["message"]
    base.git("checkout", ".")
    base.commit({"README.md": "Moved.\n"})
    assert "main has moved" in error(repo, "archive", "renew")["message"]

    base.commit({TICKET: ticket().replace("14", "7")})
    assert error(repo, "verify", "renew")["code"] == "ticket-changed"
    repo.commit()
    repo.git("merge", "main")
    assert "adds 7 days" in repo.sdd("apply", "renew").out
    repo.sdd("verify", "renew")
    repo.sdd("archive", "renew")


@pytest.mark.parametrize("is_committed", [False, True])
def test_work_that_turns_out_risky_goes_to_a_delivery_whole(planned, shop, is_committed):
    repo = planned
    shop.configure(agent=["no-such-agent"])
    shop.share()
    repo.write({"notes.txt": "Mine.\n"})
    repo.sdd("apply", "renew")
    repo.write(WORK | {"src/fines.py": "FINE = 0\n"})
    (repo.root / "README.md").unlink()
    if is_committed:
        repo.git("commit", "-am", "Half of it")
    verified = repo.sdd("verify", "renew", "--json")
    assert (verified.code, verified.json["outcome"]) == (1, "needs_delivery")
    assert verified.json["next_recommended"] == row(repo)["next"] == "sdd deliver renew --resume"
    assert error(repo, "archive", "renew", "--allow-incomplete")["code"] == "needs-delivery"
    repo.sdd("release", "renew")
    assert error(repo, "archive", "renew")["code"] == "not-claimed"
    repo.sdd("apply", "renew")

    delivered = repo.sdd("deliver", "renew", "--resume", "--json").json
    assert delivered["outcome"] == "awaiting_approval"
    assert repo.git("status", "--porcelain") == "?? notes.txt"
    assert branch(repo) == ("sdd-apply/renew" if is_committed else "main")
    assert error(repo, "archive", "renew", "--allow-incomplete")["code"] == "claimed"
    repo.sdd("approve", "renew", "--as", "another")
    assert repo.git("show", "main:src/fines.py") == "FINE = 0"
    assert {"src/renew.py", "README.md", "notes.txt"} & set(files(repo)) == {"src/renew.py"}


def test_a_delivery_s_agent_goes_on_with_work_that_was_never_verified(built, shop):
    built.write({"src/half.py": "HALF = 1\n"})
    assert built.sdd("deliver", "renew", "--resume", "--json").json["outcome"] == "merged"
    assert shop.runs == ["renew"] and "src/half.py" in shop.brief and "worktree" in shop.brief
    assert built.read("src/half.py") == "HALF = 1\n"


def test_giving_up_undoes_it_all_and_keeps_any_work(planned):
    repo = planned
    repo.git("branch", "-m", "trunk")
    repo.sdd("apply", "renew")
    repo.sdd("release", "renew")
    assert repo.git("branch") == "* trunk" and row(repo)["state"] == "ready"

    repo.sdd("apply", "renew")
    repo.write(WORK)
    repo.git("switch", "trunk")
    assert error(repo, "verify", "renew")["code"] == "off-branch"
    repo.sdd("apply", "renew")
    repo.sdd("release", "renew")
    assert "--force" in error(repo, "verify", "renew")["fix"]
    repo.sdd("release", "renew", "--force")
    assert repo.sdd("verify", "renew", "--json").json["outcome"] == "verified"


def test_other_work_in_the_checkout_is_never_taken_for_this(planned, shop):
    repo = planned
    shop.ticket("holds")
    repo.git("switch", "-c", "mine")
    repo.sdd("apply", "renew")
    repo.commit(WORK)
    assert error(repo, "apply", "holds")["code"] == "checkout-busy"
    repo.git("switch", "-c", "unrelated", "main")
    repo.commit({"src/other.py": "OTHER = 1\n"})
    assert error(repo, "deliver", "renew", "--resume")["code"] == "off-branch"
    brief = repo.sdd("apply", "renew").out
    assert branch(repo) == "mine" and "src/renew.py" in brief and "src/other.py" not in brief


def test_an_earlier_delivery_s_work_is_not_passed_over(planned):
    assert error(planned, "deliver", "renew")["code"] == "work-rejected"
    assert error(planned, "apply", "renew")["code"] == "claimed"
    planned.sdd("release", "renew")
    assert "left work on sdd/renew" in error(planned, "apply", "renew")["message"]


def test_the_server_repeats_the_brief_but_claims_nothing_and_shows_no_exploration(planned, editor):
    assert "sdd apply renew" in editor.refused("brief", role="developer", change="renew")
    assert row(planned)["state"] == "ready"
    brief = planned.sdd("apply", "renew", "--json").json["detailed_report"]
    again = editor.gets("brief", role="developer", change="renew")
    assert again.partition("\n\n")[2] == brief.partition("\n\n")[2]
    assert "A dead end" not in editor.refused("read", path=f"{FOLDER}/exploration.md")
