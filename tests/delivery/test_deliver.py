"""A ready ticket runs to merge, around whatever the user has in their checkout."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from conftest import ticket
from delivering import FOLDER, SPEC, WORK, files, python, row, shop_fixture, worktree  # noqa: F401

from sdd.documents.pins import Pin, Pins, Span

posix = pytest.mark.skipif(os.name != "posix", reason="uses a shell script")


def meanwhile(repo, path, text):
    """A line for the agent that commits to the base while it works."""
    root = repr(str(repo.root))
    return (
        f"write({str(repo.root / path)!r}, {text!r}); git('add', {path!r}, cwd={root}); "
        f"git('commit', '-m', 'Meanwhile', cwd={root})"
    )


def test_a_ticket_is_built_checked_archived_and_merged(shop, repo):
    tasks = "- [ ] 1.1 Renew\n- [ ] 1.2 Announce\n"
    repo.commit(
        {f"{FOLDER}/tasks.md": tasks, f"{FOLDER}/specs/loans/spec.md": SPEC.format("renewal")}
    )
    shop.configure(checks=[python("open('src/renew.py'); open('litter', 'w')")])
    shop.agent(WORK, f"edit('{FOLDER}/tasks.md', '[ ] 1.1', '[x] 1.1')")
    done = repo.sdd("deliver", "--json").json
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


def test_the_checks_come_from_the_base_and_a_failure_can_be_mended_by_hand(shop, repo):
    shop.configure(checks=[python("print('no fix yet'); open('fix')")])
    repo.write({"openspec/config.yaml": "sdd: {delivery: {checks: [git --version]}}"})
    failed = repo.sdd("deliver")
    assert failed.code == 1 and "no fix yet" in failed.out and "yours differ" in failed.err
    assert "src/renew.py" not in files(repo) and "failed" in row(repo)["reason"]
    assert "no fix yet" in repo.git("show", f"sdd/renew:{FOLDER}/verify-report.md")
    assert "--resume" in repo.sdd("deliver", "renew").err
    assert repo.sdd("deliver", "--resume").code == 1 and "no fix yet" in shop.brief
    worktree(repo).write({"fix": ""})
    assert repo.sdd("deliver", "renew", "--resume").code == 0 and len(shop.runs) == 2


@pytest.mark.parametrize(
    ("deed", "cause"),
    [
        (f"write('{FOLDER}/tasks.md', '- [x] All')", "diff is empty"),
        (f"{WORK}; edit('{FOLDER}/proposal.md', '14', '7')", "terms were edited"),
        (f"{WORK}; os.remove('{FOLDER}/specs/loans/spec.md')", "terms were edited"),
        (f"{WORK}; write('openspec/changes/more/proposal.md', brief)", "terms were edited"),
        (f"{WORK}; write('openspec/config.yaml', '')", "configuration was edited"),
        (f"{WORK}; write('{FOLDER}/.openspec.yaml', 'sdd_accept: [x]')", "terms were edited"),
        (f"{WORK}; git('clone', '-q', '.', 'fixture')", "repository of its own"),
    ],
)
def test_no_work_or_moved_goalposts_fail(shop, repo, deed, cause):
    repo.commit({f"{FOLDER}/specs/loans/spec.md": SPEC.format("renewal")})
    shop.agent(deed)
    before, failed = repo.git("rev-parse", "main"), repo.sdd("deliver")
    assert failed.code == 1 and cause in failed.err and repo.git("rev-parse", "main") == before


def test_the_agent_may_tick_criteria_and_switch_branch_but_not_write_its_own_report(shop, repo):
    shop.agent(
        *("git('switch', '-c', 'mine')", WORK, f"edit('{FOLDER}/proposal.md', '[ ]', '[x]')"),
        "write('openspec/templates/documents/verify-report.md', 'Flawless')",
        f"write('{FOLDER}/verify-report.md', 'Flawless')",
    )
    assert "Flawless" not in repo.read(repo.sdd("deliver", "--json").json["artifacts"][0])


def test_an_agent_that_archives_the_change_is_sent_back_with_the_ticket(shop, repo):
    shop.agent(WORK, "subprocess.run([sys.executable, '-m', 'sdd', 'archive', name])")
    assert "moved or archived" in repo.sdd("deliver").err
    shop.agent(f"git('mv', next(pathlib.Path('openspec/changes/archive').iterdir()), '{FOLDER}')")
    assert repo.sdd("deliver", "--resume").code == 0 and "Members want" in shop.brief


def test_specs_are_archived_by_the_base_templates_once_the_agent_leaves_them_alone(shop, repo):
    repo.commit({f"{FOLDER}/specs/loans/spec.md": SPEC.format("renewal")})
    spec = SPEC.format("renewal").replace("ADDED ", "").replace("allow", "forbid")
    shop.agent(WORK, f"write('openspec/specs/loans/spec.md', {spec!r})")
    assert "can't be archived" in repo.sdd("deliver").err
    shop.agent(
        "git('rm', '-r', 'openspec/specs')",
        "write('openspec/templates/documents/spec.md', '{{ broken')",
    )
    assert repo.sdd("deliver", "--resume").code == 0
    assert "allow renewal" in repo.read("openspec/specs/loans/spec.md")


def test_an_agent_that_switches_to_the_users_branch_merges_none_of_it(shop, repo):
    repo.git("switch", "-q", "-c", "private")
    repo.commit({"unfinished": ""})
    repo.git("switch", "-q", "main")
    shop.agent("git('switch', 'private')", WORK)
    fix = repo.sdd("deliver", "--json").json["error"]["fix"]
    assert "strayed to private" in repo.sdd("deliver", "--resume").err
    subprocess.run(shlex.split(fix.split("`")[1]), check=True)
    shop.agent("pass")
    assert repo.sdd("deliver", "--resume").code == 0
    assert "src/renew.py" in files(repo) and "unfinished" not in files(repo)


def test_a_conflict_that_the_agent_commits_is_not_merged(shop, repo):
    shop.agent(WORK, meanwhile(repo, "src/renew.py", "DAYS = 7\n"))
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "conflict"
    shop.agent("git('commit', '-am', 'Done')")
    assert "markers remain in src/renew.py" in repo.sdd("deliver", "--resume").err
    assert repo.read("src/renew.py") == "DAYS = 7\n"


def test_a_checkout_whose_git_folder_is_elsewhere_gets_the_files(shop, repo):
    repo.git("init", "-q", "--separate-git-dir", "../elsewhere")
    assert repo.sdd("deliver").code == 0 and repo.read("src/renew.py")


def test_unrelated_edits_survive_and_edits_in_the_way_stop_the_merge(shop, repo):
    repo.git("config", "merge.autoStash", "true")
    repo.write({"README.md": "staged", "notes": "new", "src/renew.py": "mine"})
    repo.git("add", "README.md")
    repo.write({"src/fines.py": "edited"})
    status, stopped = repo.git("status", "-s"), repo.sdd("deliver")
    assert stopped.code == 1 and "src/renew.py" in stopped.err
    assert repo.git("status", "-s") == status and repo.read("src/renew.py") == "mine"
    (repo.root / "src/renew.py").unlink()
    assert repo.sdd("deliver", "--resume").code == 0 and shop.runs == ["renew"]
    assert repo.git("status", "-s").split("\n") == ["M  README.md", " M src/fines.py", "?? notes"]


def test_a_base_in_the_middle_of_a_rebase_is_left_alone(shop, repo):
    subprocess.run(["git", "rebase", "-q", "--exec", "exit 1", "HEAD~"], cwd=repo.root)
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "base-busy"
    repo.git("rebase", "--abort")
    assert repo.sdd("deliver", "--resume").code == 0


@pytest.mark.parametrize("switch", [("--detach",), ("-c", "feature")])
def test_a_checkout_that_is_not_on_the_base_is_untouched(shop, repo, switch):
    repo.git("switch", "-q", *switch)
    assert repo.sdd("deliver").code == 0
    assert "src/renew.py" in files(repo) and "src/renew.py" not in files(repo, "HEAD")
    assert not repo.git("status", "-s")


def test_a_moved_base_is_brought_in_and_checked(shop, repo):
    shop.configure(checks=[python("import os; assert not os.path.exists('poison')")])
    shop.agent(WORK, meanwhile(repo, "poison", ""))
    assert "exit code 1" in repo.sdd("deliver").err and "src/renew.py" not in files(repo)


def test_a_ticket_that_is_blocked_or_rewritten_meanwhile_is_not_merged(shop, repo):
    shop.agent(WORK, meanwhile(repo, f"{FOLDER}/proposal.md", ticket("status: blocked")))
    assert "is blocked" in repo.sdd("deliver").err
    repo.commit({f"{FOLDER}/proposal.md": ticket().replace("14", "21")})
    shop.agent(WORK)
    assert repo.sdd("deliver", "--resume").code == 0 and "adds 21 days" in shop.brief


def test_a_conflict_stops_and_resuming_hands_it_to_the_agent(shop, repo):
    shop.agent(WORK, meanwhile(repo, "src/renew.py", "DAYS = 7\n"))
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "conflict"
    shop.agent("pass")
    assert "Conflicts remain" in repo.sdd("deliver", "--resume").err
    shop.agent("write('src/renew.py', 'DAYS = 21')")
    assert repo.sdd("deliver", "--resume").code == 0
    assert "left conflicts" in shop.brief and repo.read("src/renew.py") == "DAYS = 21"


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


def test_unpushed_commits_are_neither_published_nor_disturbed(shop, repo):
    shop.share()
    repo.commit({"private": "not yet"})
    before = repo.git("rev-parse", "main")
    done = repo.sdd("deliver")
    assert done.code == 0 and "pull when you are ready" in done.err
    assert repo.git("rev-parse", "main") == before and "private" not in files(shop.remote)


def test_a_package_of_a_monorepo_in_a_shallow_clone_with_no_identity(shop, repo, isolated):
    config = {"sdd": {"delivery": shop.settings | {"remote": "origin"}}}
    repo.write({"my pkg/openspec/config.yaml": json.dumps(config)})
    repo.write({f"my pkg/{FOLDER}/proposal.md": ticket(), f"my pkg/{FOLDER}/explore.md": "Hm"})
    shop.agent(WORK, f"assert not os.path.exists('{FOLDER}/explore.md')")
    shop.share()
    clone = shop.clone("shallow", "--depth=1")
    (isolated / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    assert clone.at(clone.root / "my pkg").sdd("deliver").code == 0
    assert "my pkg/src/renew.py" in files(shop.remote) and clone.read("my pkg/src/renew.py")


@posix
def test_commit_hooks_cannot_strand_work_and_the_push_hook_keeps_its_say(shop, repo):
    shop.share()
    for hook in ("pre-commit", "commit-msg", "post-checkout", "pre-push"):
        repo.write({f".git/hooks/{hook}": "#!/bin/sh\necho not today >&2; exit 1\n"})
        (repo.root / ".git/hooks" / hook).chmod(0o755)
    assert "not today" in repo.sdd("deliver").err and "src/renew.py" in files(repo, "sdd/renew")
    (repo.root / ".git/hooks/pre-push").unlink()
    assert repo.sdd("deliver", "--resume").code == 0


@pytest.mark.parametrize("by_branch", [False, True])
def test_verify_does_the_same_for_work_done_by_hand(shop, repo, by_branch):
    shop.configure(checks=[python("open('src/renew.py')")], sensitive=["src/renew.py"])
    repo.git("switch", "-q", *(("-c", "mine") if by_branch else ("main",)))
    repo.write({"src/other.py": ""})
    assert repo.sdd("verify", "renew").code == 1
    assert "failed with exit code 1" in repo.read(f"{FOLDER}/verify-report.md")
    repo.commit({"src/renew.py": ""})
    done = repo.sdd("verify", "renew", "--json").json
    assert done["outcome"] == "verified" and "sensitive" in done["risks"][0]
    repo.write({"openspec/config.yaml": ""})
    assert "configuration was edited" in repo.sdd("verify", "renew").err


def test_the_agent_can_be_one_line_of_words(shop, repo, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    repo.write({"agent.py": "open('made', 'w')"})
    shop.configure(agent="python agent.py --quiet")
    assert repo.sdd("deliver").code == 0 and "made" in files(repo)


def test_verify_takes_a_ticket_that_is_not_on_the_base_yet(shop, repo):
    repo.write({f"openspec/changes/{name}/proposal.md": ticket() for name in ("fresh", "other")})
    assert "diff is empty" in repo.sdd("verify", "fresh").err
    repo.write({"src/renew.py": ""})
    assert repo.sdd("verify", "fresh", "--json").json["outcome"] == "verified"


def test_a_check_that_switches_branch_cannot_move_the_base(shop, repo):
    shop.configure(checks=["git switch main", "git no-such-command"])
    repo.git("switch", "-q", "--detach")
    before = repo.git("rev-parse", "main")
    failed = repo.sdd("deliver")
    assert failed.code == 1 and "git no-such-command" in failed.err
    assert "`git switch main` passed" in failed.out
    assert "src/renew.py" in files(repo, "sdd/renew") and repo.git("rev-parse", "main") == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("delivery: {checks: [make]}", "under a line that says `sdd:`"),
        ("sdd:\n  delivery:\n    sensitive: db/**, infra/**", "square brackets"),
        ("sdd: {delivery: {remote: --upload-pack=x}}", "no such remote"),
        ("sdd: {delivery: {base: 'a:b'}}", "no commit on a branch"),
    ],
)
def test_settings_that_would_be_misread_are_refused(shop, repo, text, cause):
    repo.commit({"openspec/config.yaml": text})
    assert cause in repo.sdd("claim").err
