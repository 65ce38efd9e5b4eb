"""A failed `sdd verify` says what mends each failure, and says it once."""

import re
import shlex

import pytest
import yaml
from conftest import ticket
from delivering import FOLDER, PASSES
from linking import edit, linked
from spec_texts import section
from terminals import shown

from sdd.documents.markdown import Document
from sdd.documents.planned_for import planned_entry, ticket_hash

CONFIG = "openspec/config.yaml"
WORK = {"src/renew.py": "def unsign():\n    return 14\n"}
LONG_TASK = (
    "1.1 Teach the desk to renew a loan for the members who ask for that before the deadline"
)


def follow_advice(repo):
    summary = repo.sdd("verify", "renew", "--json").json["executive_summary"]
    for command in re.search(r": `(.+)`$", summary)[1].split(" && "):
        program, *words = shlex.split(command)
        if program == "git":
            repo.git(*words)
        else:
            assert repo.sdd(*words).code == 0
    return summary


def test_a_missing_program_is_told_by_init(repo, monkeypatch):
    repo.write({"mix.exs": ""})
    monkeypatch.setattr("sdd.delivery.shell.shell_text._shell_finds", lambda *_: False)
    assert "can't run: `mix` is not found. Install it" in repo.sdd("init").err
    assert len(repo.sdd("init", "--json").json["warnings"]) == 1


def apply_and_lose_the_runner(repo):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sdd.delivery.shell.shell_text._shell_finds", lambda *_: True)
        assert repo.sdd("apply", "renew").code == 0


@pytest.mark.parametrize("setting", ["checks", "setup"])
def test_a_missing_program_stops_apply_before_it_claims(shop, repo, setting):
    shop.configure(**{setting: ["no-such-runner -q"]})
    error = repo.sdd("apply", "renew", "--json").json["error"]
    assert error["code"] == "check-missing" and "`no-such-runner` is not" in error["message"]
    assert repo.git("branch", "--show-current").strip() == "main"
    assert repo.sdd("release", "renew", "--json").json["error"]["code"] == "not-claimed"


def test_begun_work_is_told_of_a_missing_program_by_apply_and_by_verify(shop, repo):
    shop.configure(checks=["no-such-runner -q"])
    apply_and_lose_the_runner(repo)
    (note,) = repo.sdd("apply", "renew", "--json").json["risks"]
    assert "`no-such-runner` is not found" in note
    repo.write(WORK)
    summary = repo.sdd("verify", "renew", "--json").json["executive_summary"]
    assert "`no-such-runner` is not found" in summary and "committed to main" in summary


@pytest.mark.parametrize("state", ["uncommitted", "committed", "mixed", "shared", "base moved"])
def test_the_steps_for_an_edited_configuration_work(shop, repo, state):
    shop.configure(checks=["no-such-runner"])
    if state == "shared":
        shop.share()
    apply_and_lose_the_runner(repo)
    if state == "base moved":
        repo.git("switch", "-q", "main")
        repo.commit({"NEWS": "More.\n"})
        repo.git("switch", "-q", "-")
    if state in ("mixed", "shared"):
        repo.commit({"src/renew.py": "DAYS = 1\n"})
    repo.write(WORK)
    edit(repo, CONFIG, "no-such-runner", PASSES)
    if state == "committed":
        repo.commit()
    follow_advice(repo)
    assert repo.sdd("verify", "renew", "--json").json["outcome"] == "verified"
    assert "renew.py" not in repo.git("ls-tree", "-r", "main")
    assert repo.read("src/renew.py") == WORK["src/renew.py"] and not repo.git("stash", "list")


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_no_step_pushes_unchecked_commits_along_with_an_edit(shop, repo, branch):
    shop.share()
    repo.commit(WORK)
    repo.git("switch", "-qC", branch)
    repo.write({CONFIG: repo.read(CONFIG) + "# Edited.\n"})
    summary = repo.sdd("verify", "renew", "--json").json["executive_summary"]
    assert "The configuration was edited" in summary and "push origin" not in summary


@pytest.mark.parametrize("is_planned", [False, True])
def test_the_steps_for_an_edited_ticket_work(shop, repo, is_planned):
    if is_planned:
        record = planned_entry({"design": ticket_hash(Document(ticket()), "")})
        plan = {"design.md": "Add a function.\n", ".openspec.yaml": yaml.safe_dump(record)}
        repo.commit({f"{FOLDER}/{name}": text for name, text in plan.items()})
    repo.sdd("apply", "renew")
    repo.write(WORK | {f"{FOLDER}/proposal.md": ticket().replace("14", "7")})
    assert ("sdd ready renew" in follow_advice(repo)) == is_planned
    assert repo.sdd("verify", "renew", "--json").json["outcome"] == "verified"


def test_a_terminal_gets_each_failure_once_with_its_remedy(shop, repo):
    shop.configure(checks=["git no-such-verb"])
    delta = section("ADDED", linked("Renew", code=["src/renew.py::unsing"]))
    tasks = f"- [ ] {LONG_TASK}\n"
    repo.commit({f"{FOLDER}/tasks.md": tasks, f"{FOLDER}/specs/loans/spec.md": delta})
    repo.sdd("apply", "renew")
    repo.write(WORK)
    page = " ".join(" ".join(shown(repo, "verify", "renew").rows).split())
    assert [page.count(words) for words in ("::unsing", "Teach the desk", "exit code")] == [1, 1, 0]
    assert f"tick the finished tasks in {FOLDER}/tasks.md." in page
    assert 'before the …"' in repo.read(f"{FOLDER}/verify-report.md")
    edit(repo, f"{FOLDER}/tasks.md", "[ ]", "[x]")
    page = " ".join(" ".join(shown(repo, "verify", "renew").rows).split())
    assert [page.count(words) for words in ("::unsing", "exit code")] == [1, 1]
    assert "Did you mean unsign?" in page and "is not a git command" in page


def test_a_corrected_link_is_not_said_to_have_had_code(shop, repo):
    delta = f"{FOLDER}/specs/loans/spec.md"
    repo.commit({delta: section("ADDED", linked("Renew", code=["src/renew.py::unsing"]))})
    repo.sdd("apply", "renew")
    repo.write(WORK)
    edit(repo, delta, "unsing", "unsign")
    report = repo.sdd("verify", "renew").out
    assert "::unsing`, which led nowhere, is corrected to `src/renew.py::unsign`." in report
