"""The gems that a `Gemfile.lock` names, and Ruby's standard library."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sdd.codebase.dependencies.bounds import real
from sdd.codebase.dependencies.store import (
    Package,
    PackageStore,
    Release,
    Workplace,
    entries,
    first_match,
    folders_in,
    text_of,
)

_LOCKED_GEM = re.compile(r"^    (\w[\w.-]*) \((\w[\w.-]*)\)$", re.MULTILINE)
_VERSION_FOLDER = re.compile(r"\d+\.\d+\.\d+(?:\+\d+)?")
_USER_HOMES = ("~/.gem/ruby", "~/.local/share/gem/ruby")


def ruby_stores(place: Workplace) -> Iterator[PackageStore]:
    if not place.has(".rb"):
        return
    program = place.installation("ruby", "ruby")
    prefix = program.parent.parent if program else None
    for folder in place.folders_with("Gemfile"):
        lock = folder / "Gemfile.lock"
        if os.path.isfile(lock):
            for home in _gem_homes(folder, prefix):
                # The rest of such a folder may hold the user's key to a registry.
                for gems in (home / "gems", home / "bundler/gems"):
                    title = f"Ruby gems, {place.name_of(lock)}"
                    yield PackageStore(title, gems, partial(_locked_gems, lock, gems))

    if prefix:
        for library in _versions_in(prefix / "lib/ruby")[:1]:
            release = Release.of("Ruby", _version_of(prefix, library))
            packages = partial(_standard_files, library, release)
            title = f"{release}, the standard library"
            yield PackageStore(title, library, packages, prefix, is_ambient=True, is_standard=True)


def _gem_homes(folder: Path, prefix: Path | None) -> Iterator[Path]:
    settings = text_of(folder / ".bundle/config")
    chosen = first_match(r"""^BUNDLE_PATH: *["']?([^"'\0\n]+)""", settings)
    bundle = folder / (chosen or os.environ.get("BUNDLE_PATH") or "vendor/bundle")
    yield from _versions_in(bundle / "ruby")
    yield from folders_in("GEM_HOME")
    yield from folders_in("GEM_PATH")
    for home in _USER_HOMES:
        yield from _versions_in(Path(os.path.expanduser(home)))
    if prefix:
        yield from _versions_in(prefix / "lib/ruby/gems")
        yield from _versions_in(prefix.parent / "var/lib/gems")  # As in Debian.
        yield prefix / "share/rubygems-integration/all"


def _versions_in(folder: Path) -> list[Path]:
    """The newest first."""
    return [each for each in entries(folder)[::-1] if _VERSION_FOLDER.fullmatch(each.name)]


def _locked_gems(lock: Path, gems: Path) -> Iterator[Package]:
    for section in text_of(lock).split("\n\n"):
        commit = first_match(r"^  revision: ([0-9a-f]{12})", section)
        checkouts = [each for each in entries(gems) if each.name.endswith(commit)] if commit else []
        for name, version in _LOCKED_GEM.findall(section):
            folders = [gems / f"{name}-{version}"] if section.lstrip().startswith("GEM") else []
            for checkout in checkouts:
                homes = (checkout, checkout / name)
                folders += [home for home in homes if os.path.isfile(home / f"{name}.gemspec")]
            for folder in folders:
                if "gems" in (each.name for each in real(folder).parents[:2]):
                    yield Package.of(name, folder, Release.of(name, version.partition("-")[0]))


def _version_of(prefix: Path, library: Path) -> str:
    """The library's folder is named for the first release of its series."""
    in_debian = prefix.glob(f"lib/*/ruby/{library.name}/rbconfig.rb")
    for settings in (*library.glob("*/rbconfig.rb"), *in_debian):
        return ".".join(re.findall(r'"(?:MAJOR|MINOR|TEENY)"\] = "(\d+)"', text_of(settings)))
    return library.name.rpartition(".")[0]


def _standard_files(library: Path, release: Release) -> Iterator[Package]:
    for entry in entries(library):
        yield Package.of(entry.name, entry, release)
