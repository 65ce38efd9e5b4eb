"""What a project is built with and how it runs its tests, as its manifests tell."""

import re
from fnmatch import filter as matching

from sdd.errors import SddError
from sdd.project.project import Project

# A manifest, what it shows, and (file, pattern, test command) clues, of which the first counts.
_NPM_TEST = r'"test"\s*:\s*"(?!echo)'
_STACKS = (
    ("pyproject.toml setup.py setup.cfg requirements*.txt Pipfile", "Python", (
        ("uv.lock", r'name = "pytest"', "uv run pytest -q"),
        ("poetry.lock", r'name = "pytest"', "poetry run pytest -q"),
        ("pytest.ini conftest.py", "", "pytest -q"),
        ("pyproject.toml setup.* tox.ini requirements*.txt Pipfile", "pytest", "pytest -q"),
        ("manage.py", "", "python manage.py test"),
        ("test tests test_*.py", "", "pytest -q"),
    )),
    ("package.json", "JavaScript", (("package.json", _NPM_TEST, "{npm} test"),)),
    ("go.mod", "Go", (("go.mod", "", "go test ./..."),)),
    ("Cargo.toml", "Rust", (("Cargo.toml", "", "cargo test"),)),
    ("pom.xml", "Maven", (("mvnw", "", "./mvnw test"), ("pom.xml", "", "mvn test"))),
    ("build.gradle*", "Gradle", (("gradlew", "", "./gradlew test"), ("*", "", "gradle test"))),
    ("Gemfile", "Ruby", (
        ("Gemfile .rspec", "rspec", "bundle exec rspec"),
        ("Rakefile", "", "bundle exec rake test"),
    )),
    ("composer.json", "PHP", (
        ("composer.json", r'"test"\s*:', "composer test"),
        ("phpunit.xml*", "", "vendor/bin/phpunit"),
    )),
    ("*.sln *.slnx *.csproj *.fsproj", ".NET", (("*", "", "dotnet test"),)),
    ("mix.exs", "Elixir", (("mix.exs", "", "mix test"),)),
    ("Package.swift", "Swift", (("Package.swift", "", "swift test"),)),
)  # fmt: skip
_FRAMEWORKS = ("Django", "Flask", "FastAPI", "TypeScript", "React", "Vue", "Svelte", "Rails")
_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run"}


def detect(project: Project) -> tuple[list[str], list[str]]:
    """The stack and the test commands."""
    names = [path.name for path in project.root.iterdir()]

    def has(globs: str, pattern: str = "") -> bool:
        found = (name for glob in globs.split() for name in matching(names, glob))
        return any(not pattern or re.search(pattern, _text(project, name)) for name in found)

    npm = next((runner for lock, runner in _RUNNERS.items() if has(lock)), "npm")
    stack, checks = [], []
    for manifests, language, clues in _STACKS:
        if has(manifests):
            stack.append(language)
            needs = r"""(?im)(?:^|["']){}(?=["'\[<>=~]|\s+[<>=~]|\s*$)"""
            stack += [name for name in _FRAMEWORKS if has(manifests, needs.format(name))]
            checks += [run.format(npm=npm) for *clue, run in clues if has(*clue)][:1]
    if not checks and has("Makefile", r"(?m)^test\s*:"):
        checks.append("make test")
    return list(dict.fromkeys(stack)), checks


def _text(project: Project, name: str) -> str:
    try:
        return (project.read(name) or "").removeprefix("\ufeff")
    except SddError:  # This is only a first guess, in a file that the user will read.
        return ""
