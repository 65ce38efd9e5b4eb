"""What a project is built with and how it is set up and tested, as its manifests tell."""

import fnmatch
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sdd.delivery.workbench.tracked import is_ignored
from sdd.errors import SddError
from sdd.project.project import Project


class Stack(NamedTuple):
    technologies: list[str]  # Languages and frameworks.
    setup: list[str]  # What installs the dependencies that a fresh worktree lacks.
    checks: list[str]


class _Clue(NamedTuple):
    """The command is the guess if one of the files exists, and has the pattern if any."""

    command: str
    files: str  # Globs, with spaces between.
    pattern: str = ""


class _Ecosystem(NamedTuple):
    name: str
    manifests: str  # Globs, with spaces between.
    clues: list[_Clue]  # For its tests. The first that fits counts.
    setup: tuple[_Clue, ...] = ()  # The same. Most tools fetch what they need by themselves.


class _NodeTool(NamedTuple):
    name: str
    lock_files: str
    install: str  # It leaves the lock file as it is.


_HAS_NODE_PACKAGES = r'"(?:dependencies|devDependencies|workspaces)"\s*:\s*[{\[]\s*"'
_ECOSYSTEMS = (
    _Ecosystem(
        "Python",
        manifests="pyproject.toml setup.py setup.cfg requirements*.txt Pipfile",
        clues=[
            _Clue("uv run pytest -q", "uv.lock", pattern='name = "pytest"'),
            _Clue("poetry run pytest -q", "poetry.lock", pattern='name = "pytest"'),
            _Clue("pdm run pytest -q", "pdm.lock", pattern='name = "pytest"'),
            _Clue("pipenv run pytest -q", "Pipfile.lock", pattern='"pytest"'),
            _Clue("pytest -q", "pytest.ini conftest.py"),
            _Clue("pytest -q", "pyproject.toml setup.* tox.ini", pattern="pytest"),
            _Clue("pytest -q", "requirements*.txt Pipfile", pattern="pytest"),
            _Clue("python manage.py test", "manage.py"),
            _Clue("pytest -q", "test tests test_*.py"),
        ],
        setup=(
            _Clue("", "uv.lock", pattern='name = "pytest"'),  # `uv run` installs.
            _Clue("poetry install", "poetry.lock", pattern='name = "pytest"'),
            _Clue("pdm sync", "pdm.lock", pattern='name = "pytest"'),
            _Clue("pipenv sync --dev", "Pipfile.lock", pattern='"pytest"'),
        ),
    ),
    _Ecosystem(
        "JavaScript",
        manifests="package.json",
        # The script that `npm init` writes only echoes an error.
        clues=[_Clue("{npm} test", "package.json", pattern=r'"test"\s*:\s*"(?!echo)')],
        setup=(_Clue("{npm_install}", "package.json", pattern=_HAS_NODE_PACKAGES),),
    ),
    _Ecosystem("Go", manifests="go.mod", clues=[_Clue("go test ./...", "go.mod")]),
    _Ecosystem("Rust", manifests="Cargo.toml", clues=[_Clue("cargo test", "Cargo.toml")]),
    _Ecosystem(
        "Maven",
        manifests="pom.xml",
        clues=[_Clue("./mvnw test", "mvnw"), _Clue("mvn test", "pom.xml")],
    ),
    _Ecosystem(
        "Gradle",
        manifests="build.gradle*",
        clues=[_Clue("./gradlew test", "gradlew"), _Clue("gradle test", "*")],
    ),
    _Ecosystem(
        "Ruby",
        manifests="Gemfile",
        clues=[
            _Clue("bundle exec rspec", "Gemfile .rspec", pattern="rspec"),
            _Clue("bundle exec rake test", "Rakefile"),
        ],
        setup=(_Clue("bundle install", "Gemfile"),),
    ),
    _Ecosystem(
        "PHP",
        manifests="composer.json",
        clues=[
            _Clue("composer test", "composer.json", pattern=r'"test"\s*:'),
            _Clue("vendor/bin/phpunit", "phpunit.xml*"),
        ],
        setup=(_Clue("composer install --no-interaction", "composer.json"),),
    ),
    _Ecosystem(
        ".NET", manifests="*.sln *.slnx *.csproj *.fsproj", clues=[_Clue("dotnet test", "*")]
    ),
    _Ecosystem(
        "Elixir",
        manifests="mix.exs",
        clues=[_Clue("mix test", "mix.exs")],
        setup=(_Clue("mix deps.get", "mix.lock"),),
    ),
    _Ecosystem("Swift", manifests="Package.swift", clues=[_Clue("swift test", "Package.swift")]),
)
_MAKE_TEST_TARGET = r"(?m)^test\s*:"
_NODE_TOOLS = (
    _NodeTool("pnpm", "pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
    # Later versions of Yarn take this flag for their own `--immutable`.
    _NodeTool("yarn", "yarn.lock", "yarn install --frozen-lockfile"),
    _NodeTool("bun run", "bun.lock bun.lockb", "bun install --frozen-lockfile"),
    _NodeTool("npm", "package-lock.json npm-shrinkwrap.json", "npm ci"),
)
_NPM_WITHOUT_LOCK = _NodeTool("npm", "", "npm install --no-package-lock")
_FRAMEWORKS = ("Django", "Flask", "FastAPI", "TypeScript", "React", "Vue", "Svelte", "Rails")
# The name as a whole dependency: "react", django>=5, flask[async], or alone on a line.
_DEPENDENCY = r"""(?im)(?:^|["']){name}(?=["'\[<>=~]|\s+[<>=~]|\s*$)"""


def detect(project: Project) -> Stack:
    root = _RootFolder(project)
    technologies = []
    setup = []
    checks = []
    for ecosystem in _ECOSYSTEMS:
        if not root.has(ecosystem.manifests):
            continue
        technologies.append(ecosystem.name)
        for framework in _FRAMEWORKS:
            if root.has(ecosystem.manifests, _DEPENDENCY.format(name=framework)):
                technologies.append(framework)
        setup += _guess(project, root, ecosystem.setup)
        checks += _guess(project, root, ecosystem.clues)
    if not checks and root.has("Makefile", _MAKE_TEST_TARGET):
        checks.append("make test")
    return Stack(list(dict.fromkeys(technologies)), setup, checks)


def _guess(project: Project, root: "_RootFolder", clues: Sequence[_Clue]) -> list[str]:
    """The command of the first clue that fits, if there is one."""
    fitting = next((clue for clue in clues if root.has(clue.files, clue.pattern)), None)
    if not fitting or not fitting.command:
        return []
    if "{npm" not in fitting.command:
        return [fitting.command]
    tool = _node_tool(project)
    return [fitting.command.format(npm=tool.name, npm_install=tool.install)]


def _node_tool(project: Project) -> _NodeTool:
    """By the nearest lock file that a worktree would have. A workspace keeps it further up."""
    folders = [project.root, *project.root.parents[: project.prefix.count("/")]]
    for folder in folders:
        if folder != project.root and not _is_workspace(folder):
            continue
        for tool in _NODE_TOOLS:
            locks = [name for name in tool.lock_files.split() if (folder / name).is_file()]
            if any(not is_ignored(folder, name) for name in locks):
                return tool
    return _NPM_WITHOUT_LOCK


def _is_workspace(folder: Path) -> bool:
    files = _RootFolder(Project(folder))
    return files.has("pnpm-workspace.yaml") or files.has("package.json", '"workspaces"')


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
