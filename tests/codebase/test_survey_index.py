"""The survey's index can always be trusted: it is current, safe, and rebuilt when damaged."""

import os
import random
import sqlite3
from contextlib import closing

import pytest
from conftest import LOANS
from surveying import RENEWALS, first, found

import sdd
from sdd import disk


def index_file(repo):
    return disk.cache_folder(repo.root.resolve()) / "survey.sqlite"


def backdate(repo):
    for file in repo.root.rglob("*.*"):
        os.utime(file, (1_000_000_000, 1_000_000_000))


def test_uncommitted_work_is_always_seen(repo):
    backdate(repo)
    assert not found(repo, "zebra")
    repo.write({"src/new.py": "zebra = 1\n", "src/loans.py": LOANS.replace("today", "zebra")})
    backdate(repo)
    assert set(found(repo, "zebra")) == {"src/new.py", "src/loans.py"}
    (repo.root / "src/new.py").unlink()
    repo.write({"src/loans.py": LOANS})
    assert not found(repo, "zebra")


def test_an_updated_index_ranks_exactly_as_a_new_one(repo):
    chance = random.Random(2)
    words = ["loan", "renew", "fine", "shelf", "member"]
    for step in range(8):
        name = f"{chance.choice(['src', 'tests'])}/{chance.choice(words)}.py"
        repo.commit({name: "def {}(): {}\n".format(*chance.sample(words, 2))}, chance.choice(words))
        if step % 3 == 2:
            repo.git("checkout", "-q", "HEAD~2")
        updated = sdd.survey("renew a loan", directory=repo.root)
    index_file(repo).unlink()
    assert sdd.survey("renew a loan", directory=repo.root) == updated


def test_a_branch_switch_costs_only_the_files_that_differ(repo):
    repo.commit({"src/fines.py": "RATE = 25\n"})
    backdate(repo)
    repo.git("update-index", "--refresh")
    sdd.survey("loan", directory=repo.root)
    repo.git("checkout", "-q", "HEAD~")
    calls = []
    sdd.survey("loan", directory=repo.root, progress=lambda *call: calls.append(call))
    assert calls == [(1, 1)]


def test_a_cold_build_shows_no_progress_in_a_pipe(repo):
    repo.write({f"src/shelf{n}.py": "books = []\n" for n in range(200)})
    backdate(repo)
    assert repo.sdd("survey", "loan").err == ""


def test_what_becomes_hidden_leaves_the_results(repo):
    repo.commit({"private/keys.py": RENEWALS, ".env": "renew=1\n"}, "Renew")
    assert list(found(repo, "renew")) == ["private/keys.py"]
    repo.write(
        {
            "openspec/config.yaml": "sdd:\n  exclude: [private]\n",
            "openspec/specs/private/spec.md": "renew",
        }
    )
    assert not any(repo.sdd("survey", "renew", "--json").json.values())


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_links_out_of_the_project_are_not_read(repo, tmp_path):
    repo.commit({"lib/deep/a.py": "x = 1\n"})
    (repo.root / "lib").rename(tmp_path / "outside")
    (tmp_path / "outside/deep/a.py").write_text(RENEWALS)
    (repo.root / "lib").symlink_to(tmp_path / "outside")
    (repo.root / "b.py").symlink_to(tmp_path / "outside/deep/a.py")
    assert not found(repo, "renew")


def test_commands_in_the_repository_configuration_are_not_run(repo):
    repo.commit({".gitattributes": "* filter=x diff=x\n", "src/fines.py": "RATE = 1\n"})
    for key in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "diff.external"):
        repo.git("config", key, "touch ran")
    repo.write({"src/loans.py": RENEWALS})
    assert first(repo, "renew") == "src/loans.py"
    assert not (repo.root / "ran").exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + b"\xff" * (len(data) - 8192),
        "PRAGMA user_version = 999",
        "DROP TABLE code",
        "UPDATE history SET commits = '{'",
    ],
)
def test_a_corrupt_or_outdated_index_is_rebuilt(repo, damage):
    expected, file = found(repo, "loan"), index_file(repo)
    if callable(damage):
        file.write_bytes(damage(file.read_bytes()))
    else:
        with closing(sqlite3.connect(file)) as db:
            db.executescript(damage)
    damaged = file.read_bytes()
    assert found(repo, "loan") == expected
    assert file.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_does_not_stop_it(repo, monkeypatch):
    monkeypatch.setenv("SDD_CACHE_DIR", str(repo.root / "README.md"))
    assert first(repo, "loan") == "src/loans.py"


def test_runs_at_once_agree(repo):
    repo.write({f"src/shelf{n}.py": LOANS for n in range(100)})
    runs = [repo.spawn("survey", "loan", "--json") for _ in range(3)]
    outputs = {run.communicate()[0] for run in runs}
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert outputs == {repo.sdd("survey", "loan", "--json").out}
