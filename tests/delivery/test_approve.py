"""A risky change waits for a second check, which is bound to its diff."""

import pytest
from delivering import FOLDER, SPEC, WORK, files, python, row, worktree

ELEVEN = "for n in range(11): write(f'gen/{n}.py', 'x')"


@pytest.mark.parametrize(
    ("front", "more", "deed", "risk"),
    [
        ("reversible: false", "", WORK, "irreversible"),
        ("blast_radius: wide", "", WORK, "wide"),
        ("", "", "git('mv', 'src/fines.py', 'fees.py')", "sensitive"),
        ("", "## Out of Scope\n- `gen/`\n", ELEVEN, "11 files"),
        ("", "## Affected Areas\n- `gen/0.py` is new\n", ELEVEN, ""),
        ("", "## Affected Areas\n- all of gen/*.py.\n", ELEVEN, ""),
    ],
)
def test_the_change_decides_whether_it_needs_a_second_check(shop, repo, front, more, deed, risk):
    shop.configure(sensitive=["**/fines.py"])
    shop.ticket("renew", front, more)
    shop.agent(deed)
    before, done = repo.git("rev-parse", "main"), repo.sdd("deliver", "--json")
    assert done.code == 0 and done.json["outcome"] == ("awaiting_approval" if risk else "merged")
    assert risk in " ".join(done.json["risks"])
    assert (repo.git("rev-parse", "main") == before) == bool(risk)


def test_a_sensitive_spec_counts_though_only_the_archive_writes_it(shop, repo):
    repo.write({f"{FOLDER}/specs/access/spec.md": SPEC.format("guests")})
    shop.configure(sensitive=["openspec/specs/access/"])
    assert repo.sdd("deliver", "--json").json["outcome"] == "awaiting_approval"


@pytest.fixture
def waiting(shop, repo):
    shop.ticket("renew", "reversible: false")
    shop.configure(checks=[python("import os; assert not os.path.exists('poison')")])
    shop.share()
    assert repo.sdd("deliver", "--as", "Builder").code == 0
    return shop


def test_someone_else_approves_from_any_clone_after_the_base_has_moved(waiting, repo):
    assert row(repo)["next"] == "sdd approve renew"
    assert (
        repo.sdd("approve", "renew", "--as", " builder", "--json").json["error"]["code"]
        == "own-work"
    )
    repo.commit({"README.md": "Moved"})
    repo.git("push", "-q")
    other = waiting.clone("other", "--depth=1")
    done = other.sdd("approve", "renew", "--as", "checker", "--json").json
    assert done["outcome"] == "merged" and "checker approved" in other.read(done["artifacts"][0])
    assert "Approved-by: checker" in waiting.remote.git("log", "-1")
    assert waiting.remote.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert repo.sdd("deliver", "renew", "--resume").code == 0 and repo.read("src/renew.py")


def test_an_edit_after_submission_must_be_put_up_again(waiting, repo):
    other = waiting.clone("other")
    other.git("switch", "-q", "sdd/renew")
    other.commit({"src/renew.py": " DAYS = 14\n"})
    other.git("push", "-q")
    assert "has been edited" in other.sdd("approve", "renew").err
    assert repo.sdd("deliver", "renew", "--resume", "--json").json["outcome"] == "awaiting_approval"
    assert other.sdd("approve", "renew").code == 0
    assert waiting.remote.git("show", "main:src/renew.py") and waiting.runs == ["renew"]


@pytest.mark.parametrize(
    ("edits", "outcome"), [({}, "merged"), ({"more": ""}, "awaiting_approval")]
)
def test_an_approval_survives_a_moved_base_and_not_an_edit(waiting, repo, edits, outcome):
    repo.commit({"poison": ""})
    repo.git("push", "-q")
    assert "exit code 1" in waiting.clone("other").sdd("approve", "renew").err
    repo.git("rm", "-q", "poison")
    repo.commit({"README.md": "Mended"})
    repo.git("push", "-q")
    worktree(repo).git("merge", "-q", "--no-edit", "main")
    worktree(repo).write(edits)
    assert repo.sdd("deliver", "--resume", "--json").json["outcome"] == outcome


def test_approval_works_in_one_clone_and_only_for_submitted_work(shop, repo):
    shop.ticket("renew", "blast_radius: wide")
    repo.sdd("claim", "--as", "builder")
    assert "not awaiting approval" in repo.sdd("approve", "renew").err
    repo.sdd("deliver")
    assert repo.sdd("approve", "renew").code == 0 and "src/renew.py" in files(repo)
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_the_preview_shows_what_the_archive_will_do_to_the_specs(shop, repo):
    spec = SPEC.format("guests").replace("ADDED ", "")
    delta = SPEC.format("guests").replace("ADDED", "MODIFIED").replace("allow", "refuse")
    repo.commit({"openspec/specs/access/spec.md": f"# access\n\n## Purpose\nAccess.\n\n{spec}"})
    shop.share()
    behind = shop.clone("behind")
    repo.write({f"{FOLDER}/specs/access/spec.md": delta})
    shop.ticket("renew", "reversible: false")
    repo.git("push", "-q")
    repo.sdd("deliver")
    diff = repo.sdd("approve", "renew", "--dry-run").out
    assert "-The system SHALL allow guests.\n+The system SHALL refuse guests.\n" in diff
    assert diff.index("src/renew.py") < diff.index("+++ b/openspec/specs/access/spec.md")
    assert "+The system SHALL refuse guests." in behind.sdd("approve", "renew", "--dry-run").out
