"""What a project is built with and how it runs its tests, as its manifests tell."""

import fnmatch
import re
from typing import NamedTuple

from sdd.errors import SddError
from sdd.project.project import Project


class _TestClue(NamedTuple):
    """The command runs the tests if one of the files exists, and has the pattern if any."""

    command: str
    files: str  # Globs, with spaces between.
    pattern: str = ""


class _Ecosystem(NamedTuple):
    name: str
    manifests: str  # Globs, with spaces between.
    clues: list[_TestClue]  # The first that fits counts.


_ECOSYSTEMS = (
    _Ecosystem(
        "Python",
        manifests="pyproject.toml setup.py setup.cfg requirements*.txt Pipfile",
        clues=[
            _TestClue("uv run pytest -q", "uv.lock", pattern='name = "pytest"'),
            _TestClue("poetry run pytest -q", "poetry.lock", pattern='name = "pytest"'),
            _TestClue("pytest -q", "pytest.ini conftest.py"),
            _TestClue("pytest -q", "pyproject.toml setup.* tox.ini", pattern="pytest"),
            _TestClue("pytest -q", "requirements*.txt Pipfile", pattern="pytest"),
            _TestClue("python manage.py test", "manage.py"),
            _TestClue("pytest -q", "test tests test_*.py"),
        ],
    ),
    _Ecosystem(
        "JavaScript",
        manifests="package.json",
        # The script that `npm init` writes only echoes an error.
        clues=[_TestClue("{npm} test", "package.json", pattern=r'"test"\s*:\s*"(?!echo)')],
    ),
    _Ecosystem("Go", manifests="go.mod", clues=[_TestClue("go test ./...", "go.mod")]),
    _Ecosystem("Rust", manifests="Cargo.toml", clues=[_TestClue("cargo test", "Cargo.toml")]),
    _Ecosystem(
        "Maven",
        manifests="pom.xml",
        clues=[_TestClue("./mvnw test", "mvnw"), _TestClue("mvn test", "pom.xml")],
    ),
    _Ecosystem(
        "Gradle",
        manifests="build.gradle*",
        clues=[_TestClue("./gradlew test", "gradlew"), _TestClue("gradle test", "*")],
    ),
    _Ecosystem(
        "Ruby",
        manifests="Gemfile",
        clues=[
            _TestClue("bundle exec rspec", "Gemfile .rspec", pattern="rspec"),
            _TestClue("bundle exec rake test", "Rakefile"),
        ],
    ),
    _Ecosystem(
        "PHP",
        manifests="composer.json",
        clues=[
            _TestClue("composer test", "composer.json", pattern=r'"test"\s*:'),
            _TestClue("vendor/bin/phpunit", "phpunit.xml*"),
        ],
    ),
    _Ecosystem(
        ".NET", manifests="*.sln *.slnx *.csproj *.fsproj", clues=[_TestClue("dotnet test", "*")]
    ),
    _Ecosystem("Elixir", manifests="mix.exs", clues=[_TestClue("mix test", "mix.exs")]),
    _Ecosystem(
        "Swift", manifests="Package.swift", clues=[_TestClue("swift test", "Package.swift")]
    ),
)
_MAKE_TEST_TARGET = r"(?m)^test\s*:"
_RUNNERS_BY_LOCK_FILE = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run"}
_FRAMEWORKS = ("Django", "Flask", "FastAPI", "TypeScript", "React", "Vue", "Svelte", "Rails")
# The name as a whole dependency: "react", django>=5, flask[async], or alone on a line.
_DEPENDENCY = r"""(?im)(?:^|["']){name}(?=["'\[<>=~]|\s+[<>=~]|\s*$)"""


def detect(project: Project) -> tuple[list[str], list[str]]:
    """The languages and frameworks, and the test commands."""
    root = _RootFolder(project)
    technologies = []
    checks = []
    for ecosystem in _ECOSYSTEMS:
        if not root.has(ecosystem.manifests):
            continue
        technologies.append(ecosystem.name)
        for framework in _FRAMEWORKS:
            if root.has(ecosystem.manifests, _DEPENDENCY.format(name=framework)):
                technologies.append(framework)
        for clue in ecosystem.clues:
            if root.has(clue.files, clue.pattern):
                checks.append(clue.command.format(npm=_script_runner(root)))
                break
    if not checks and root.has("Makefile", _MAKE_TEST_TARGET):
        checks.append("make test")
    return list(dict.fromkeys(technologies)), checks


def _script_runner(root: "_RootFolder") -> str:
    for lock_file, runner in _RUNNERS_BY_LOCK_FILE.items():
        if root.has(lock_file):
            return runner
    return "npm"


class _RootFolder:
    """What lies directly in a project's root."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._names = [path.name for path in project.root.iterdir()]

    def has(self, globs: str, pattern: str = "") -> bool:
        """Whether a name fits one of the globs and, if a pattern is given, its text has that."""
        for glob in globs.split():
            for name in fnmatch.filter(self._names, glob):
                if not pattern or re.search(pattern, self._text(name)):
                    return True
        return False

    def _text(self, name: str) -> str:
        try:
            text = self._project.read(name) or ""
        except SddError:  # This is only a first guess, in a file that the user will read.
            return ""
        return text.removeprefix("\ufeff")
