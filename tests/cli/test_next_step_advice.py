"""The next step that a person is given is the one that they can take."""

from conftest import ticket
from terminals import shown

from sdd.cli.output import split_off_step

WORK = {"src/renew.py": "DAYS = 14\n"}


def page(repo, *args):
    return " ".join(" ".join(shown(repo, *args).rows).split())


def test_an_archive_leads_to_the_commit_and_its_preview_to_no_override(shop, repo):
    repo.sdd("apply", "renew")
    repo.write(WORK)
    repo.sdd("verify", "renew")
    preview = repo.sdd("archive", "renew", "--dry-run", "--json").json
    assert preview["next_recommended"] == "sdd archive renew"
    told = page(repo, "archive", "renew")
    assert told.endswith("Next: Commit the work, and merge sdd-apply/renew into main.")
    assert told.count("Commit") == 1


def test_the_branch_of_applied_work_leads_to_verify_and_needs_no_name(shop, repo):
    def next_step():
        return repo.sdd("list", "--json").json["changes"][0]["next"]

    repo.sdd("apply", "renew")
    assert next_step() == "sdd verify renew"
    repo.git("switch", "-q", "main")
    assert next_step() == "sdd apply renew"
    assert (repo.sdd("verify").code, repo.sdd("archive").code) == (2, 2)
    repo.sdd("apply", "renew")
    repo.write(WORK)
    assert repo.sdd("verify", "--json").json["outcome"] == "verified"
    assert repo.sdd("archive", "--json").json["outcome"] == "archived"


def test_a_rename_suggests_no_name_that_is_taken(shop, repo):
    def fix(name):
        return repo.sdd("rename", "renew", name, "--json").json["error"]["fix"]

    assert fix("Renew") == "Written so, it is renew, which is taken. Give another name."
    assert fix("Renew Loans") == "Try renew-loans."


def test_with_an_agent_nothing_is_said_of_apply(shop, repo):
    told = page(repo, "ready", "renew")
    assert told.endswith("Next: sdd deliver renew") and "apply" not in told


def test_with_no_agent_a_terminal_is_sent_to_apply_where_that_works(shop, repo):
    shop.configure(agent="claude")
    shop.ticket("risky", "reversible: false")
    repo.write({"openspec/changes/later/proposal.md": ticket("status: draft")})
    assert page(repo, "ready", "later").endswith("then run `sdd apply later`.")
    assert page(repo, "show", "renew").endswith("Next: sdd apply renew")
    board = page(repo, "list")
    assert "sdd apply renew" in board and "sdd deliver risky" in board
    assert "sdd apply" not in repo.sdd("list").out
    repo.sdd("apply", "renew")
    assert "sdd apply" not in page(repo, "list")  # This checkout is busy.


def test_the_step_that_specifies_says_what_it_needs(repo):
    assert "`sdd specify` needs a model" in page(repo, "list", "--specs")


def test_a_summary_that_starts_like_a_step_is_not_taken_for_one():
    summary = "Commit hooks now run first. It is ready."
    step = "Commit it to main, then run `sdd deliver hooks`."
    assert split_off_step(f"{summary} {step}", "sdd show hooks", "hooks") == (summary, step)
