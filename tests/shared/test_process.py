"""Nothing that a spawned program starts outlives it."""

import subprocess
import sys

import pytest
from processes import alive, eventually

from sdd.process import spawn

SLEEP = "import time; time.sleep(120)"
PARENT = f"""
import os, subprocess, sys, time
ways = [{{}}, {{"start_new_session": True}}, {{"env": {{}}}} if os.name == "posix" else {{}}]
pids = [subprocess.Popen([sys.executable, "-c", {SLEEP!r}], **way).pid for way in ways]
print(os.getpid(), *pids, flush=True)
time.sleep(float(sys.argv[1]))
"""
OWNER = f"""
import sys
from sdd.process import spawn
with spawn([sys.executable, "-c", {PARENT!r}, "120"], cwd=".") as process:
    process.wait()
"""


def test_what_a_finished_program_left_running_is_ended(tmp_path):
    with spawn([sys.executable, "-c", PARENT, "0"], cwd=tmp_path, stdout=subprocess.PIPE) as child:
        pids = child.stdout.readline().split()
        child.wait()
        assert all(map(alive, pids[1:]))
    assert child.returncode == 0
    assert not any(map(alive, pids))


def test_an_exception_ends_the_program_and_spares_its_neighbour(tmp_path):
    argv = [sys.executable, "-c", PARENT, "120"]
    with spawn([sys.executable, "-c", SLEEP], cwd=tmp_path) as neighbour:
        with (
            pytest.raises(KeyboardInterrupt),
            spawn(argv, cwd=tmp_path, stdout=subprocess.PIPE) as child,
        ):
            pids = child.stdout.readline().split()
            raise KeyboardInterrupt
        assert len(pids) == 4 and not any(map(alive, pids))
        assert neighbour.poll() is None


def test_killing_sdd_ends_the_program_too():
    with subprocess.Popen([sys.executable, "-c", OWNER], stdout=subprocess.PIPE) as owner:
        pids = owner.stdout.readline().split()
        owner.kill()
    assert len(pids) == 4 and eventually(lambda: not any(map(alive, pids)))


def test_a_missing_program_is_the_usual_error(tmp_path):
    with pytest.raises(FileNotFoundError), spawn(["no-such-program"], cwd=tmp_path):
        pass
