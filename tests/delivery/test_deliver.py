"""A ready ticket runs to its ending: a merge, a branch or a pull request."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from conftest import ticket
from delivering import FOLDER, SPEC, WORK, files, python, row

from sdd.documents.pins import Pin, Pins
from sdd.documents.span import Span

posix = pytest.mark.skipif(os.name != "posix", reason="uses a shell script")


def test_a_ticket_is_built_checked_archived_and_merged(shop, repo):
    tasks = "- [ ] 1.1 Renew\n- [ ] 1.2 Announce\n"
    repo.commit(
        {f"{FOLDER}/tasks.md": tasks, f"{FOLDER}/specs/loans/spec.md": SPEC.format("renewal")}
    )
    shop.configure(checks=[python("open('src/renew.py'); open('litter', 'w')")])
    shop.agent(WORK, f"edit('{FOLDER}/tasks.md', '[ ] 1.1', '[x] 1.1')")
    done = repo.sdd("deliver", "--allow-incomplete", "--json").json
    assert (done["status"], done["outcome"]) == ("success", "merged")
    report = repo.read(done["artifacts"][0])
    assert "passed in" in report and "**Not reviewed:** Renewing adds 14 days" in report
    assert "Done: 1.1 Renew" in report and "**Open**: 1.2 Announce" in report
    assert "allow renewal" in repo.read("openspec/specs/loans/spec.md")
    assert repo.read("src/renew.py") and "litter" not in files(repo)
    assert not repo.git("status", "--porcelain")
    assert repo.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_the_agent_gets_the_ticket_and_never_the_exploration(shop, repo):
    pins = Pins("", (Pin.of("src/fines.py", Span(1, 1), ["def older():"]),)).comment()
    shop.ticket("renew", more=f"\nSee [1](/src/fines.py#L1).\n\n{pins}\n")
    repo.commit({f"{FOLDER}/exploration.md": "DEAD END", f"{FOLDER}/design.md": "Use a counter."})
    shop.agent(
        "assert not list(pathlib.Path().rglob('exploration.md')) and not git('status', '-s')",
        f"assert not pathlib.Path.cwd().is_relative_to({str(repo.root)!r})",
        "assert git('branch', '--show-current').strip() == 'sdd/renew'",
        *(WORK, "git('add', '-A')", "git('commit', '-m', 'Its own commit')"),
    )
    assert repo.sdd("deliver").code == 0
    wanted = (
        "Renewing adds",
        "Use a counter",
        "A lending library",
        "Keep functions",
        "fines.py:1 has",
    )
    assert all(text in shop.brief for text in wanted) and "DEAD END" not in shop.brief
    assert any(path.endswith("-renew/exploration.md") for path in files(repo))


def test_an_uncommitted_draft_is_to_be_finished_before_it_is_committed(shop, repo):
    repo.write({"openspec/changes/fines/proposal.md": "---\nstatus: draft\n---\n# Fines\n"})
    error = repo.sdd("deliver", "fines", "--json").json["error"]
    assert 'Fill in "Why"' in error["message"] and error["fix"].startswith("Run `sdd show fines`")


def test_an_uncommitted_ticket_gets_a_command_that_works(shop, repo, monkeypatch):
    monkeypatch.chdir(shop.outside)
    repo.write({"openspec/changes/fresh/proposal.md": ticket()})
    fix = repo.sdd("deliver", "fresh", "--json").json["error"]["fix"]
    repo.sdd("claim", "renew")
    assert repo.sdd("claim", "--json").json["error"]["fix"] == fix
    for command in fix.removeprefix("Run: ").split(" && "):
        subprocess.run(shlex.split(command), check=True)
    assert repo.sdd("deliver", "fresh").code == 0


@pytest.mark.parametrize(
    "edit", [{"proposal.md": ticket("status: blocked")}, {"tasks.md": "- [ ] 1.1 Renew"}]
)
def test_a_ticket_waits_for_edits_that_the_base_lacks(shop, repo, edit):
    shop.share()
    repo.write({f"{FOLDER}/{name}": text for name, text in edit.items()})
    assert "git -C" in repo.sdd("deliver", "renew").err
    repo.commit()
    assert repo.sdd("deliver", "--all", "--json").json["outcome"] == "nothing_ready"
    assert "push origin main" in repo.sdd("claim", "renew").err and not shop.runs


def test_resuming_starts_no_other_ticket(shop, repo):
    assert repo.sdd("deliver", "--resume", "--json").json["error"]["code"] == "nothing-to-resume"
    assert not shop.runs


def test_a_change_with_a_date_in_its_name_is_seen_to_be_done(shop, repo):
    shop.ticket("2025-01-02-fees")
    assert repo.sdd("deliver", "2025-01-02-fees").code == 0
    assert repo.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


@pytest.mark.parametrize("front", ["status: draft", "status: ready\nblocked_by: [renew]"])
def test_the_gate_stops_a_ticket_that_is_not_ready(shop, repo, front):
    repo.commit({"openspec/changes/later/proposal.md": ticket(front)})
    assert repo.sdd("deliver", "later", "--json").json["error"]["code"] == "not-ready"
    assert not shop.runs


def test_without_checks_it_stops_at_the_branch_until_there_are_some(shop, repo):
    shop.configure(checks=[])
    done = repo.sdd("deliver", "--json").json
    assert done["outcome"] == "branch" and "checks` is empty" in done["executive_summary"]
    assert "src/renew.py" not in files(repo) and "in review" in row(repo)["reason"]
    shop.configure(checks=["git --version"])
    assert repo.sdd("deliver", "renew", "--resume", "--json").json["outcome"] == "merged"


def test_a_claim_lasts_until_the_archived_change_reaches_the_base(shop, repo):
    shop.configure(finish="branch")
    assert repo.sdd("deliver", "--json").json["next_recommended"] == "git merge sdd/renew"
    assert repo.sdd("claim", "--json").json["error"]["code"] == "nothing-ready"
    assert row(repo)["state"] == "claimed"
    repo.git("merge", "-q", "sdd/renew")
    assert repo.sdd("deliver", "--all").code == 0
    assert repo.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


@posix
def test_a_pull_request_is_opened_through_gh(shop, repo, monkeypatch):
    shop.configure(finish="pr")
    shop.share()
    gh = shop.outside / "bin/gh"
    gh.parent.mkdir()
    gh.write_text(
        '#!/bin/sh\n{ echo "$@"; cat; } > "$0.got"\necho https://example.invalid/pull/1\n'
    )
    gh.chmod(0o755)
    monkeypatch.setenv("PATH", f"{gh.parent}:{os.environ['PATH']}")
    done = repo.sdd("deliver")
    assert done.code == 0 and "example.invalid/pull/1" in done.err
    got = gh.with_suffix(".got").read_text()
    assert got.startswith("pr create --base=main --head=sdd/renew") and "# Verification" in got
    assert "src/renew.py" in files(shop.remote, "sdd/renew")
    assert "src/renew.py" not in files(shop.remote)


def test_all_follows_dependencies_and_goes_on_past_a_failure(shop, repo):
    for name, needs in {"after": "renew", "broken": "", "child": "broken"}.items():
        shop.ticket(name, f"blocked_by: [{needs}]")
    shop.agent("assert name != 'broken'", WORK)
    done = repo.sdd("deliver", "--all", "--json")
    outcomes = [(one["name"], one["outcome"]) for one in done.json["deliveries"]]
    assert outcomes == [("broken", "failed"), ("renew", "merged"), ("after", "merged")]
    assert done.code == 1 and row(repo, "child")["state"] == "waiting"
    shop.agent(WORK)
    resumed = repo.sdd("deliver", "--all", "--resume")
    assert resumed.code == 0 and "2 merged" in resumed.err


@pytest.mark.slow
def test_four_workers_drain_twenty_dependent_tickets_each_exactly_once(shop, repo):
    names = ["renew", *(f"step-{n}" for n in range(1, 20))]
    for n, name in enumerate(names):
        front = f"status: ready\nblocked_by: [{names[n - 4] if n >= 4 else ''}]"
        repo.write({f"openspec/changes/{name}/proposal.md": ticket(front)})
        repo.write({f"openspec/changes/{name}/specs/loans/spec.md": SPEC.format(name)})
    shop.agent(f"n = {names}.index(name)", f"n < 4 or open('src/%s.py' % {names}[n - 4])", WORK)
    shop.share()
    clones = [shop.clone(f"worker-{n}") for n in range(4)]
    workers = [clone.spawn("deliver", "--all", "--json") for clone in clones]
    rows = [one for worker in workers for one in json.loads(worker.communicate()[0])["deliveries"]]
    assert [worker.returncode for worker in workers] == [0] * 4
    assert [one for one in rows if one["outcome"] != "merged"] == []
    assert sorted(one["name"] for one in rows) == sorted(shop.runs) == sorted(names)
    merges = shop.remote.git("log", "--first-parent", "--merges", "--format=%s").splitlines()
    assert sorted(merges) == sorted(f"Merge sdd/{name}: Renew loans" for name in names)
    assert shop.remote.git("show", "main:openspec/specs/loans/spec.md").count("SHALL") == 20
    assert shop.remote.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_the_agent_can_be_one_line_of_words(shop, repo, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    repo.write({"agent.py": "open('made', 'w')"})
    shop.configure(agent="python agent.py --quiet")
    assert repo.sdd("deliver").code == 0 and "made" in files(repo)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("delivery: {checks: [make]}", "under a line that says `sdd:`"),
        ("sdd:\n  delivery:\n    sensitive: db/** infra/**", "commas between"),
        ("sdd: {delivery: {remote: --upload-pack=x}}", "no such remote"),
        ("sdd: {delivery: {base: 'a:b'}}", "no commit on a branch"),
    ],
)
def test_settings_that_would_be_misread_are_refused(shop, repo, text, cause):
    repo.commit({"openspec/config.yaml": text})
    assert cause in repo.sdd("claim").err
