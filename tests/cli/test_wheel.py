"""The wheel, built and installed away from the checkout, holds the whole program and runs."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from ast import literal_eval
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
CHANGE = "openspec/changes/renew-loans"
# The folders of the checkout, and where the wheel puts them.
PACKAGED = {"sdd": "sdd", "templates": "sdd/templates"}
LEFTOVERS = shutil.ignore_patterns("__pycache__", ".DS_Store")

pytestmark = pytest.mark.slow


def test_the_installed_wheel_is_complete_and_writes_a_ticket(repo, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source = copy_of_checkout(tmp_path / "source")
    wheel = build(source, tmp_path / "dist")
    with zipfile.ZipFile(wheel) as archive:
        contents = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert contents == packaged_files(source)

    environment = tmp_path / "environment"
    scripts = install(wheel, environment)
    shutil.rmtree(source)

    def run(program, *args):
        path = shutil.which(program, path=scripts)
        assert path, f"{program} was not installed"
        return output(path, *args, cwd=repo.root)

    for package in ("sdd", "sdd.templates"):
        origin = run("python", "-c", f"import {package}; print(ascii({package}.__file__))")
        assert Path(literal_eval(origin)).resolve().is_relative_to(environment.resolve())
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    assert run("sdd", "--version").split()[-1] == project["version"]
    for command in ("explore", "new", "propose"):
        assert run(f"sdd-{command}", "--help").startswith(f"Usage: sdd {command} ")

    run("sdd", "new", "renew-loans", "--engine", "survey")
    assert "src/loans.py" in repo.read(f"{CHANGE}/exploration.md")
    assert repo.read(f"{CHANGE}/proposal.md").startswith("---\nstatus: draft\n")


def copy_of_checkout(source):
    """What a build reads. Building leaves files beside them, so it must not see the checkout."""
    for folder in PACKAGED:
        shutil.copytree(CHECKOUT / folder, source / folder, ignore=LEFTOVERS)
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / file, source)
    return source


def packaged_files(source):
    names = set()
    for folder, package in PACKAGED.items():
        for path in (source / folder).rglob("*"):
            if path.is_file():
                names.add(f"{package}/{path.relative_to(source / folder).as_posix()}")
    return names


def build(source, dist):
    """Call the build backend as pip would, but with the setuptools that is installed here."""
    script = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"
    output(sys.executable, "-c", script, dist, cwd=source)
    (wheel,) = dist.glob("*.whl")
    return wheel


def install(wheel, environment):
    """Install into a new virtual environment, and return the folder of its programs."""
    venv.create(environment, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": environment, "platbase": environment})
    python = shutil.which("python", path=paths["scripts"])
    pip = (sys.executable, "-m", "pip", "--isolated", "--python", python, "install")
    output(*pip, "--no-deps", "--no-index", "--no-compile", "--disable-pip-version-check", wheel)
    # Lend it our libraries. Python runs no .pth file in folders that are added this way, so the
    # hook that leads an editable install to the checkout stays behind.
    libraries = [entry for entry in sys.path if Path(entry).name.endswith("-packages")]
    Path(paths["purelib"], "borrowed.pth").write_text(f"import sys; sys.path += {libraries!a}\n")
    return paths["scripts"]


def output(*argv, cwd=None):
    done = subprocess.run(argv, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
