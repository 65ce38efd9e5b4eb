"""A branch belongs to one ticket and one history, and neither output nor secrets reach git."""

import pytest
from conftest import ticket
from delivering import FOLDER, WORK, files, python, row

OLD_WORK = "write('src/abandoned.py', 'old')"
OTHER_TICKET = ticket(title="Waive fines").replace("Members want to keep", "Staff forgive")
PASSWORD = "made-up-Pw7Zq41x"


def reachable_files(repo, *refs):
    return repo.git("log", "--format=", "--name-only", *(refs or ["--all"])).split()


def everything_in(repo):
    """Every commit message and every version of every file."""
    return repo.git("log", "--all", "--patch")


def fail_once(shop, repo, *deeds):
    shop.agent(*deeds, "sys.exit(1)")
    assert repo.sdd("deliver", "--json").json["error"]["code"] == "agent-failed"
    shop.agent(WORK)


@pytest.mark.parametrize("release", [True, False], ids=["released", "still claimed"])
@pytest.mark.parametrize("successor", ["after a deletion", "in one commit"])
def test_work_for_an_earlier_ticket_of_the_same_name_is_set_aside(shop, repo, release, successor):
    fail_once(shop, repo, OLD_WORK)
    if release:
        assert repo.sdd("release", "renew").code == 0
    if successor == "after a deletion":
        repo.git("rm", "-rq", FOLDER)
        repo.commit()
        repo.commit({f"{FOLDER}/proposal.md": ticket()})
    else:
        repo.commit({f"{FOLDER}/proposal.md": OTHER_TICKET})

    done = repo.sdd("deliver", "renew", "--resume")
    assert done.code == 0 and "src/abandoned.py" not in reachable_files(repo, "main")
    kept = repo.git("for-each-ref", "--format=%(refname)", "refs/sdd/set-aside")
    assert kept in done.err and "src/abandoned.py" in files(repo, kept)


def test_abandoned_work_on_the_remote_is_kept_there_and_not_merged(shop, repo):
    shop.share()
    fail_once(shop, repo, OLD_WORK)
    other = shop.clone("other")
    assert other.sdd("release", "renew", "--force").code == 0
    other.commit({f"{FOLDER}/proposal.md": OTHER_TICKET})
    other.git("push", "-q")
    assert other.sdd("deliver").code == 0
    assert "src/abandoned.py" not in reachable_files(shop.remote, "main")
    assert "src/abandoned.py" in reachable_files(shop.remote)


def test_a_ticket_that_is_edited_under_its_claim_keeps_its_work(shop, repo):
    fail_once(shop, repo, "write('src/begun.py', 'x = 1')")
    shop.ticket("renew", more="- [ ] Renewing twice is refused\n")
    assert repo.sdd("deliver", "--resume").code == 0 and "src/begun.py" in files(repo)


@pytest.mark.parametrize("who", ["this clone", "a fresh clone"])
def test_a_purged_commit_never_comes_back_and_the_work_is_moved(shop, repo, who):
    shop.share()
    repo.commit({"dump.sql": "members"})
    repo.git("push", "-q")
    fail_once(shop, repo, "write('src/begun.py', 'x = 1')")
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.git("push", "-qf", "origin", "main")
    deliverer = repo
    if who == "a fresh clone":
        deliverer = shop.clone("other")
        assert deliverer.sdd("release", "renew", "--force").code == 0

    assert deliverer.sdd("deliver", "renew", "--resume").code == 0
    assert {"src/begun.py", "src/renew.py"} < set(files(shop.remote))
    assert "dump.sql" not in reachable_files(shop.remote)


@pytest.mark.parametrize("during", ["the agent", "the checks"])
@pytest.mark.parametrize("finish", ["merge", "branch"])
def test_a_purge_under_way_is_not_undone_by_the_push(shop, repo, during, finish):
    shop.share()
    once = (shop.outside / "once").as_posix()
    rewind = ["git", "-C", shop.remote.root.as_posix(), "update-ref", "refs/heads/main", "main~"]
    purge = f"import os, subprocess; os.path.exists('{once}') or subprocess.run({rewind})"
    purge += f"; open('{once}', 'w')"
    shop.configure(finish=finish)
    if during == "the agent":
        shop.agent(WORK, purge)
    else:
        shop.configure(checks=[python(purge)])
    repo.commit({"dump.sql": "members"})
    repo.git("push", "-q")

    assert repo.sdd("deliver", "--json").json["error"]["code"] == "base-rewritten"
    assert "dump.sql" not in reachable_files(shop.remote)
    assert repo.sdd("deliver", "--resume").code == 0 and shop.runs == ["renew"]
    assert "src/renew.py" in reachable_files(shop.remote)
    assert "dump.sql" not in reachable_files(shop.remote)


def test_an_approval_can_not_bring_a_purged_commit_back(shop, repo):
    shop.ticket("renew", "reversible: false")
    repo.commit({"dump.sql": "members"})
    assert repo.sdd("deliver", "--json").json["outcome"] == "awaiting_approval"
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert "was rewritten" in repo.sdd("approve", "renew", "--as", "other").err
    assert repo.sdd("deliver", "--resume", "--json").json["outcome"] == "awaiting_approval"
    assert repo.sdd("approve", "renew", "--as", "other").code == 0
    assert "dump.sql" not in reachable_files(repo, "main") and "src/renew.py" in files(repo)


def test_what_a_check_or_the_agent_prints_is_shown_and_never_committed(shop, repo, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    printing = "import os, sys; print('no' + 'where', os.environ['DB_PASSWORD']); sys.exit(1)"
    shop.configure(checks=[python(printing)])
    old_template = "{% for result in work.results %}{{ result.tail }}{% endfor %}"
    repo.commit({"openspec/templates/documents/check-results.md": old_template})
    shop.share()

    for deed in (WORK, printing):
        shop.agent(deed)
        failed = repo.sdd("deliver", "renew", "--resume")
        assert failed.code and "nowhere" in failed.out and PASSWORD not in failed.out + failed.err
    assert "nowhere" in row(repo)["reason"]
    repo.write({"src/by_hand.py": "x = 1"})
    assert repo.sdd("verify", "renew").code == 1
    for text in (
        everything_in(repo),
        everything_in(shop.remote),
        repo.read(f"{FOLDER}/verify-report.md"),
    ):
        assert "nowhere" not in text and PASSWORD not in text


def test_a_secret_in_the_work_is_never_pushed(shop, repo, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    shop.share()
    shop.agent(WORK, "write('debug.log', os.environ['DB_PASSWORD'])")
    assert "secret value of DB_PASSWORD" in repo.sdd("deliver").err
    shop.agent("os.remove('debug.log')")
    assert repo.sdd("deliver", "--resume").code == 0
    assert "src/renew.py" in files(shop.remote) and PASSWORD not in everything_in(shop.remote)
