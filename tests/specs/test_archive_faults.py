"""An archive is all or nothing, whatever stops it or runs beside it."""

import os
import shutil
import subprocess
import sys

import pytest
from archiving import LONGER, MORE, PURPOSE, RENEW, archived, refused
from spec_texts import FINE, HEAD, LOANS, RETURN, SPEC, borrow, change, files, renamed, section


@pytest.fixture
def repo(repo):
    repo.commit({SPEC: LOANS})
    return repo


# Stops the process, or fails the call, at the nth thing that changes the disk.
SABOTAGE = """
import os, sys
from sdd.cli.main import run
import sdd.specs.archive
how, left = sys.argv[1], int(sys.argv[2])
def sabotaged(real):
    def call(*args, **options):
        global left
        left -= 1
        if left == 0 and how == "kill":
            os._exit(9)
        if left == 0 or (left < 0 and how == "keep failing"):
            raise OSError(28, "No space left on device")
        return real(*args, **options)
    return call
for name in ("fsync", "replace", "rename", "rmdir"):
    setattr(os, name, sabotaged(getattr(os, name)))
if how == "kill":
    os.unlink = sabotaged(os.unlink)
code = run(["archive", "c", "--accept", "old"])
os._exit(code if left <= 0 else 77)
"""


@pytest.mark.slow
@pytest.mark.parametrize("how", ["kill", "fail", "keep failing"])
def test_after_a_stop_at_any_step_nothing_is_lost_and_the_next_run_finishes(repo, how):
    delta = renamed(("Fine", "Fines")) + section("REMOVED", RETURN) + section("ADDED", RENEW)
    repo.commit(
        {"openspec/specs/old/spec.md": HEAD + FINE}
        | change("c", delta)
        | change("c", PURPOSE + section("ADDED", RENEW), "holds")
        | change("c", section("REMOVED", FINE), "old")
    )
    before, pristine = files(repo), shutil.copytree(repo.root / "openspec", repo.root / "pristine")
    archived(repo, "c", "--accept", "old")
    after = files(repo)
    for step in range(1, 50):
        shutil.rmtree(repo.root / "openspec")
        shutil.copytree(pristine, repo.root / "openspec")
        argv = [sys.executable, "-c", SABOTAGE, how, str(step)]
        stopped = subprocess.run(argv, cwd=repo.root, capture_output=True, text=True)
        assert "Traceback" not in stopped.stderr
        if stopped.returncode == 77:
            break
        if how == "fail":
            assert files(repo) == (before if stopped.returncode else after), step
        if stopped.returncode:
            assert repo.sdd("archive", "c", "--accept", "old").code == 0, step
        assert files(repo) == after, step
    assert 8 < step < 49


def test_archives_at_the_same_moment_lose_nothing(repo):
    repo.commit(LONGER | MORE | change("c", section("ADDED", RENEW)))
    runs = [repo.spawn("archive", name) for name in ("longer", "more", "c", "c")]
    errors = [run.communicate()[1] for run in runs]
    assert sorted(run.returncode for run in runs) == [0, 0, 0, 1], errors
    assert sum("c is done and archived" in error for error in errors) == 1, errors
    assert repo.read(SPEC) == HEAD + borrow(28, 6) + RETURN + FINE + RENEW


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_spec_behind_a_link_is_never_written(repo, tmp_path):
    (repo.root / "openspec/specs/holds").symlink_to(tmp_path)
    repo.write(change("c", section("ADDED", RENEW), "holds"))
    assert refused(repo)["code"] == "link-refused"
    assert not (tmp_path / "spec.md").exists()
