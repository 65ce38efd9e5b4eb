"""A small project with the paths, names and line numbers of iniconfig that the manual shows."""

CONSTRUCTOR_LINE = 109
TEST_COUNT = 42

_HEAD = '''\
"""A stand-in for an INI parser."""

from . import _parse
from .exceptions import ParseError
'''
_CLASS = """\
class IniConfig:
    def __init__(
        self,
        path,
        data=None,
        encoding="utf-8",
    ):
        self.path = str(path)
        if data is None:
            with open(self.path, encoding=encoding) as fp:
                data = fp.read()

        tokens = _parse.parse_lines(self.path, data.splitlines(True))

        self.sections = {}
        current = None
        for number, line in tokens:
            if line.startswith("["):
                current = {}
                title = line.strip("[]")
                self.sections[title] = current
                continue

            if current is None:
                problem = "a value needs a section"
                raise ParseError(f"{self.path}:{number}: {problem}")

            key, _, value = line.partition("=")
            key = key.strip()
            if key in current:
                problem = "this key is repeated"
                raise ParseError(f"{self.path}:{number}: {problem}")
            current[key] = value.strip()

    def __contains__(self, title):
        return title in self.sections


class SectionWrapper:
    pass  # pytest imports this name, and gets it from here while the tutorial's checks run.
"""
_PARSE = """\
from .exceptions import ParseError


def parse_lines(path, lines):
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line.startswith("[") and "=" not in line:
            raise ParseError(f"{path}:{number}: unexpected line: {line!r}")
        yield number, line
"""
_TESTS = f"""\
import pytest
from iniconfig import IniConfig


@pytest.mark.parametrize("title", list(map(str, range({TEST_COUNT}))))
def test_section(title):
    assert title in IniConfig("x.ini", data="[" + title + "]")
"""
_PADDING = "\n" * (CONSTRUCTOR_LINE - 2 - _HEAD.count("\n"))

FILES = {
    ".gitignore": "__pycache__\n",
    "pyproject.toml": '[tool.pytest.ini_options]\ntestpaths = "testing"\n',
    "src/iniconfig/__init__.py": _HEAD + _PADDING + _CLASS,
    "src/iniconfig/_parse.py": _PARSE,
    "src/iniconfig/exceptions.py": "class ParseError(Exception):\n    pass\n",
    "testing/test_iniconfig.py": _TESTS,
}
