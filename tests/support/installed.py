"""Dependencies as their package managers lay them out, and the read tools over them."""

from sdd.agents.reader import Reader
from sdd.agents.toolbox import Toolbox
from sdd.exploring.explorer import EXPLORER
from sdd.project.project import Project

SITE = ".venv/lib/python3.11/site-packages"
CLOCK = '''\
"""Dates."""


class Clock:
    def add_days(self, day, days):
        limit = min(days, 7)
        return day + limit
'''


def ask(repo, tool, **arguments):
    return Toolbox(Reader(Project.find(repo.root)), [EXPLORER]).call(tool, arguments).text


def install_python(repo):
    """A virtual environment with one package, and an interpreter's files outside the project."""
    python = repo.at(repo.root.parent / "python")
    python.write(
        {"lib/python3.11/os.py": "", "lib/python3.11/json/__init__.py": "def loads(): 0\n"}
    )
    settings = f"home = {python.root / 'bin'}\nversion = 3.11.4\n"
    repo.write({".venv/pyvenv.cfg": settings, ".venv/.gitignore": "*\n"})
    install_almanac(repo, "1.2.0", CLOCK)
    return python


def install_almanac(repo, version, clock):
    """The distribution is named otherwise than its module, as many are."""
    for old in (repo.root / SITE).glob("*.dist-info/*"):
        old.unlink()
        if not any(old.parent.iterdir()):
            old.parent.rmdir()
    info = f"{SITE}/py_almanac-{version}.dist-info"
    repo.write(
        {
            f"{SITE}/almanac/__init__.py": "from .clock import Clock\n",
            f"{SITE}/almanac/clock.py": clock,
            f"{info}/METADATA": f"Name: Py-Almanac\nVersion: {version}\n",
            f"{info}/RECORD": "almanac/__init__.py,,\nalmanac/clock.py,,\n",
        }
    )


def node_package(folder, version, text="module.exports = 1;\n"):
    return {f"{folder}/package.json": f'{{"version": "{version}"}}', f"{folder}/index.js": text}
