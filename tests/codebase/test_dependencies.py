"""`dep:` paths: finding the installed packages, and showing nothing else by that name."""

import os

import pytest
from installed import SITE, ask, install_python, node_package

from sdd.codebase.dependencies.environments import environment_folders
from sdd.project.project import Project

needs_links = pytest.mark.skipif(os.name == "nt", reason="Links need a privilege there.")
TOOLCHAIN_VARIABLES = "VIRTUAL_ENV CONDA_PREFIX UV_PROJECT_ENVIRONMENT GOPATH GOMODCACHE GOROOT"
SECRET = "the-hidden-words"


@pytest.fixture(autouse=True)
def no_active_environment(monkeypatch):
    for name in (*TOOLCHAIN_VARIABLES.split(), "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    "arguments",
    [
        {"path": "dep:almanac/clock.py"},
        {"path": "dep:almanac.clock", "lines": "5-7"},
        {"path": "dep:almanac@1.2.0\\clock.py"},
        {"path": "dep:almanac", "symbol": "add_days"},
        {"path": "dep:almanac/__init__.py", "symbol": "Clock.add_days"},
        {"symbol": "dep:almanac/clock.py::Clock::add_days"},
        {"symbol": "almanac.Clock.add_days"},
    ],
)
def test_a_package_is_read_with_its_version(repo, arguments):
    install_python(repo)
    text = ask(repo, "read", **arguments)
    assert "dep:almanac/clock.py" in text and "6\t        limit = min(days, 7)" in text
    assert text.endswith("[From Py-Almanac 1.2.0.]")


def test_packages_are_listed_and_searched_apart_from_the_project(repo):
    install_python(repo)
    assert "almanac (Py-Almanac 1.2.0)" in ask(repo, "list", path="dep:")
    assert ask(repo, "list", path="dep:almanac/c*.py").startswith("dep:almanac/clock.py\n[From")
    found = ask(repo, "search", path="dep:", pattern="def (loads|add_days|lend)")
    assert "dep:json/__init__.py" in found and "[Clock.add_days 5-7]" in found
    assert "Python 3.11.4" in found and "src/loans.py" not in found
    assert "Defined:\ndep:almanac/clock.py" in ask(
        repo, "references", path="dep:almanac", symbol="Clock"
    )
    assert ask(repo, "search", pattern="add_days").startswith("No match")
    assert "There is dep:almanac (Py-Almanac 1.2.0)" in ask(repo, "list", path="dep:py_almanac")


def test_the_active_environment_serves_a_project_that_has_none(repo, monkeypatch):
    elsewhere = repo.at(repo.root.parent / "elsewhere")
    install_python(elsewhere)
    assert "is in no package" in ask(repo, "read", path="dep:almanac/clock.py")
    monkeypatch.setenv("VIRTUAL_ENV", str(elsewhere.root / ".venv"))
    assert "class Clock" in ask(repo, "read", path="dep:almanac/clock.py")


@needs_links
def test_node_packages_are_found_in_workspaces_and_in_each_version(repo):
    repo.commit({".gitignore": "node_modules\n", "web/package.json": "{}"})
    store = "node_modules/.pnpm/@acme+ui@2.0.0/node_modules"
    repo.write(node_package(f"{store}/@acme/ui", "2.0.0", "ui\n"))
    repo.write(node_package("node_modules/ms", "2.1.3", "new\n"))
    repo.write(node_package(f"{store}/ms", "1.0.0", "old\n"))
    (repo.root / "web/node_modules/@acme").mkdir(parents=True)
    (repo.root / "web/node_modules/@acme/ui").symlink_to(repo.root / store / "@acme/ui")
    assert ask(repo, "read", path="dep:@acme/ui/index.js").endswith("ui\n[From @acme/ui 2.0.0.]")
    assert ask(repo, "read", path="dep:ms/index.js").endswith("new\n[From ms 2.1.3.]")
    assert ask(repo, "read", path="dep:ms@1.0.0/index.js").endswith("old\n[From ms 1.0.0.]")


GO_MOD = """module example.com/desk
require (
\tgithub.com/Acme/dates v1.2.0 // indirect
\texample.com/old v1.0.0
\t../../.ssh v1.0.0
)
replace example.com/old => example.com/fork v1.1.0
"""
CARGO_LOCK = '[[package]]\nname = "dates"\nversion = "0.4.1"\nsource = "registry+https://x"\n'
GEMFILE_LOCK = "GEM\r\n  specs:\r\n    dates (3.1.0-x86_64-linux)\r\n      other (>= 1)\r\n"
RUST = ".rustup/toolchains/stable-x86_64-unknown-linux-gnu/lib/rustlib"


@pytest.mark.parametrize(
    ("manifests", "location", "path", "release"),
    [
        (
            {"go.mod": GO_MOD},
            "go/pkg/mod/github.com/!acme/dates@v1.2.0/a.go",
            "github.com/Acme/dates/a.go",
            "github.com/Acme/dates v1.2.0",
        ),
        (
            {"api/go.mod": GO_MOD},
            "go/pkg/mod/example.com/fork@v1.1.0/a.go",
            "example.com/old/a.go",
            "example.com/fork v1.1.0",
        ),
        (
            {"Cargo.toml": "", "Cargo.lock": CARGO_LOCK},
            ".cargo/registry/src/index-1/dates-0.4.1/src/lib.rs",
            "dates/src/lib.rs",
            "dates 0.4.1",
        ),
        (
            {"Cargo.toml": "", "rust-toolchain.toml": '[toolchain]\nchannel = "stable"\n'},
            f"{RUST}/src/rust/library/core/src/option.rs",
            "core/src/option.rs",
            "Rust 1.80.0",
        ),
        (
            {"app.rb": "", "Gemfile": "", "Gemfile.lock": GEMFILE_LOCK},
            ".gem/ruby/3.3.0/gems/dates-3.1.0-x86_64-linux/lib/dates.rb",
            "dates/lib/dates.rb",
            "dates 3.1.0",
        ),
    ],
)
def test_a_manifest_leads_to_the_cached_source(repo, isolated, manifests, location, path, release):
    channel = {f"{RUST}/multirust-channel-manifest.toml": '[pkg.rustc]\nversion = "1.80.0 (a)"\n'}
    repo.at(isolated).write({location: "found\n", **channel})
    repo.write(manifests)
    assert ask(repo, "read", path=f"dep:{path}").endswith(f"1\tfound\n[From {release}.]")


def test_what_is_committed_is_the_project_s_and_no_dependency(repo):
    install_python(repo)
    repo.git("add", "-f", ".venv/pyvenv.cfg")
    repo.commit({"go.mod": GO_MOD, "vendor/modules.txt": "", "vendor/example.com/old/a.go": ""})
    assert "is in no package" in ask(repo, "read", path="dep:almanac/clock.py")
    assert "Its path is vendor/example.com/old/a.go" in ask(
        repo, "read", path="dep:example.com/old/a.go"
    )


@needs_links
def test_no_link_or_setting_leads_to_anything_else(repo, isolated):
    install_python(repo)
    repo.at(isolated).write({"notes.py": SECRET, "lib/notes.py": SECRET, "package.json": "{}"})
    repo.commit({".gitignore": "node_modules\nprivate\n"})
    repo.write({"private/notes.py": SECRET, "private/package.json": "{}"})
    repo.write({f"{SITE}/almanac/.env": SECRET, f"{SITE}/paths.pth": f"{isolated}\n{repo.root}\n"})
    repo.write({".venv/pyvenv.cfg": f"home = {isolated}/bin\n", "node_modules/.keep": ""})
    links = {
        f"{SITE}/almanac/leak.py": isolated / "notes.py",
        f"{SITE}/almanac/out": isolated,
        f"{SITE}/home": isolated,
        f"{SITE}/notes.py": isolated / "notes.py",
        "node_modules/own": repo.root,
        "node_modules/ignored": repo.root / "private",
        "node_modules/house": isolated,
    }
    for name, target in links.items():
        (repo.root / name).symlink_to(target)
    paths = (
        "almanac/leak.py almanac/out/notes.py almanac/.env home/notes.py notes.py house/notes.py"
    )
    paths += " own/private/notes.py ignored/notes.py almanac/../../../../../private/notes.py"
    for path in [*paths.split(), f"{isolated}/notes.py"]:
        assert SECRET not in ask(repo, "read", path=f"dep:{path}")
    assert ask(repo, "search", path="dep:", pattern=SECRET) == "No match in 2 files."
    folders = environment_folders(Project(repo.root).codebase)
    assert folders == [repo.root / ".venv", repo.root / "node_modules"]


@needs_links
@pytest.mark.parametrize("pattern", ["node_modules/acme", "node_modules/.pnpm/acme*", "dep:acme"])
def test_an_excluded_package_is_hidden_under_each_of_its_names(repo, pattern):
    config = f'sdd:\n  exclude: ["{pattern}"]\n'
    repo.commit({".gitignore": "node_modules\n", "openspec/config.yaml": config})
    real = "node_modules/.pnpm/acme@1.0.0/node_modules/acme"
    repo.write(node_package(real, "1.0.0", SECRET) | node_package("node_modules/ms", "2.1.3"))
    (repo.root / "node_modules/acme").symlink_to(repo.root / real)
    assert "is in no package" in ask(repo, "read", path="dep:acme@1.0.0/index.js")
    assert SECRET not in ask(repo, "search", path="dep:", pattern="hidden")
    assert "ms 2.1.3" in (listing := ask(repo, "list", path="dep:")) and "acme" not in listing
