"""An applied change hears of its open tasks without waiting for the checks."""

from delivering import FOLDER
from linking import edit, linked
from spec_texts import section

TASKS = f"{FOLDER}/tasks.md"
FAILS = "git no-such-command"


def test_the_checks_wait_for_the_ticks_and_a_dead_link_is_still_told(shop, repo):
    delta = section("ADDED", linked("Renew", ["src/renew.py::renew"]))
    repo.commit({TASKS: "- [ ] 1.1 Renew\n", f"{FOLDER}/specs/loans/spec.md": delta})
    shop.configure(checks=[FAILS])
    repo.sdd("apply", "renew")
    repo.write({"src/renew.py": ""})
    early = repo.sdd("verify", "--json").json
    assert early["outcome"] == "failed" and "None was run" in early["detailed_report"]
    assert early["executive_summary"].count("1 of 1 task open") == 1
    assert "src/renew.py::renew" in early["executive_summary"]
    edit(repo, TASKS, "[ ]", "[x]")
    assert f"`{FAILS}` failed" in repo.sdd("verify", "--json").json["executive_summary"]


def test_a_delivery_reports_both(shop, repo):
    repo.commit({TASKS: "- [ ] 1.1 Renew\n"})
    shop.configure(checks=[FAILS])
    message = repo.sdd("deliver", "--json").json["error"]["message"]
    assert "1 of 1 task open" in message and f"`{FAILS}` failed" in message
