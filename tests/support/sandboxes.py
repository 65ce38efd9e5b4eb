"""What the tests of experiments share."""

import os

import pytest
from messages import call

from sdd.errors import SddError
from sdd.experiments.sandbox import find_sandbox

# The library lends for 14 days, so this fails until it lends for 7.
REPRO = {"tests/repro.sh": "grep -q 'LOAN_DAYS = 7' src/loans.py || { echo too long; exit 3; }\n"}
RUN_REPRO = call("run", command="sh tests/repro.sh", files=REPRO)


@pytest.fixture(name="sandbox")
def sandbox_fixture():
    """This machine's sandbox, or a skip that says why there is none."""
    try:
        return find_sandbox()
    except SddError as error:
        if os.environ.get("SDD_TEST_SANDBOX"):
            raise
        pytest.skip(f"{error} {error.fix}")


@pytest.fixture(name="no_sandbox")
def no_sandbox_fixture(monkeypatch, tmp_path):
    """A confining program that fails to start, as bubblewrap does in a plain container."""
    _put_first(monkeypatch, tmp_path, "echo 'No permissions to create new namespace' >&2; exit 1")


@pytest.fixture(name="leaky_sandbox")
def leaky_sandbox_fixture(monkeypatch, tmp_path):
    """A confining program that only runs what follows its options."""
    _put_first(monkeypatch, tmp_path, 'until [ "$1" = -- ]; do shift; done; shift; exec "$@"')


def _put_first(monkeypatch, tmp_path, script):
    if os.name == "nt":
        pytest.skip("Windows has no sandbox to stand in for")
    folder = tmp_path / "programs"
    folder.mkdir()
    for name in ("bwrap", "srt"):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
