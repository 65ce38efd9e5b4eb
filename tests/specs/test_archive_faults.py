"""An archive is all or nothing, whatever stops it or runs beside it."""

import os
import shutil
import subprocess
import sys

import disk_faults
import pytest
from archiving import LONGER, MORE, PURPOSE, RENEW, archived, refused
from spec_texts import FINE, HEAD, LOANS, RETURN, SPEC, borrow, change, files, renamed, section

ARCHIVE = ("archive", "c", "--accept", "old")


@pytest.fixture
def repo(repo):
    repo.commit({SPEC: LOANS})
    return repo


def archive_with_fault(repo, how, step):
    """The exit code of an archive that meets this fault, or None if it ends before that step."""
    if how == "kill":
        argv = [sys.executable, disk_faults.__file__, str(step), *ARCHIVE]
        killed = subprocess.run(argv, cwd=repo.root, capture_output=True, text=True)
        if killed.returncode == disk_faults.NEVER_STRUCK:
            return None
        assert killed.returncode == disk_faults.KILLED, killed.stderr
        return killed.returncode
    fault = disk_faults.Fault(how, step)
    with pytest.MonkeyPatch.context() as patch:
        for name in disk_faults.WRITES:
            patch.setattr(os, name, fault.around(getattr(os, name)))
        result = repo.sdd(*ARCHIVE)
    if not fault.struck:
        return None
    assert result.code == 0 or "No space left" in result.err
    return result.code


@pytest.mark.parametrize(
    "how", [pytest.param("kill", marks=pytest.mark.slow), "fail", "keep failing"]
)
def test_after_a_stop_at_any_step_nothing_is_lost_and_the_next_run_finishes(repo, how):
    delta = renamed(("Fine", "Fines")) + section("REMOVED", RETURN) + section("ADDED", RENEW)
    repo.commit(
        {"openspec/specs/old/spec.md": HEAD + FINE}
        | change("c", delta)
        | change("c", PURPOSE + section("ADDED", RENEW), "holds")
        | change("c", section("REMOVED", FINE), "old")
    )
    before = files(repo)
    pristine = shutil.copytree(repo.root / "openspec", repo.root / "pristine")
    archived(repo, "c", "--accept", "old")
    after = files(repo)
    for step in range(1, 50):
        shutil.rmtree(repo.root / "openspec")
        shutil.copytree(pristine, repo.root / "openspec")
        code = archive_with_fault(repo, how, step)
        if code is None:
            break
        if code != 0:
            if how == "fail":
                assert files(repo) == before, step
            assert repo.sdd(*ARCHIVE).code == 0, step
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
