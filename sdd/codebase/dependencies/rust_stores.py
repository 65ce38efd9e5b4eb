"""The crates that a `Cargo.lock` names, and Rust's standard library if `rust-src` is installed."""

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

_LOCKED = re.compile(r'^name = "([\w-]+)"\nversion = "([\w.+-]+)"\nsource = "(.+)"', re.MULTILINE)
_SHORT_COMMIT = 7
_LIBRARY = "lib/rustlib/src/rust/library"


def rust_stores(place: Workplace) -> Iterator[PackageStore]:
    folders = place.folders_with("Cargo.toml")
    folders = [folder for folder in folders if os.path.isfile(folder / "Cargo.toml")]
    if not folders:
        return
    for folder in folders:
        lock = folder / "Cargo.lock"
        if not os.path.isfile(lock):
            continue
        title = f"Rust crates, {place.name_of(lock)}"
        yield PackageStore(title, folder / "vendor", partial(_vendored, lock, folder / "vendor"))
        for home in folders_in("CARGO_HOME", "~/.cargo"):  # Its top holds the user's tokens.
            yield PackageStore(title, home / "registry", partial(_registered, lock, home))
            yield PackageStore(title, home / "git", partial(_checked_out, lock, home))

    if toolchain := rust_toolchain(place):
        manifest = text_of(toolchain / "lib/rustlib/multirust-channel-manifest.toml")
        release = Release.of("Rust", first_match(r'^\[pkg\.rustc\]\nversion = "(\S+)', manifest))
        library = toolchain / _LIBRARY
        packages = partial(_standard_crates, library, release)
        title = f"{release}, the standard library"
        yield PackageStore(title, library, packages, toolchain, is_ambient=True, is_standard=True)


def _locked(lock: Path) -> list[tuple[Release, str]]:
    """Each with its source, the newest version first. The project's own crates have none."""
    found = _LOCKED.findall(text_of(lock))
    return [(Release.of(name, version), source) for name, version, source in reversed(found)]


def _vendored(lock: Path, vendor: Path) -> Iterator[Package]:
    for release, _ in _locked(lock):
        for folder in (vendor / "-".join(release), vendor / release.name):
            if real(folder) == folder and _field(folder, "version") == release.version:
                yield Package.of(release.name, folder, release)


def _registered(lock: Path, home: Path) -> Iterator[Package]:
    registries = entries(home / "registry/src")
    for release, source in _locked(lock):
        if not source.startswith("git+"):
            for registry in registries:
                yield Package.of(release.name, registry / "-".join(release), release)


def _checked_out(lock: Path, home: Path) -> Iterator[Package]:
    """A repository may hold several crates, at its top or up to two folders down."""
    for release, source in _locked(lock):
        commit = first_match(rf"^git\+.*#([0-9a-f]{{{_SHORT_COMMIT}}})", source)
        for checkout in home.glob(f"git/checkouts/*/{commit}*") if commit else []:
            for folder in (checkout, *checkout.glob("*"), *checkout.glob("*/*")):
                if _field(folder, "name") == release.name:
                    yield Package.of(release.name, folder, release)


def _field(crate: Path, key: str) -> str:
    return first_match(rf'^{key} *= *"(.*?)"', text_of(crate / "Cargo.toml"))


def rust_toolchain(place: Workplace) -> Path | None:
    """The one that rustup would choose, or else the one whose compiler is on the PATH."""
    for home in folders_in("RUSTUP_HOME", "~/.rustup"):
        choices = [os.environ.get("RUSTUP_TOOLCHAIN", "")]
        for folder in place.upward:
            text = text_of(folder / "rust-toolchain") or text_of(folder / "rust-toolchain.toml")
            choices += [
                first_match(r'^channel *= *"(.+?)"', text),
                first_match(r"\A([\w.-]+)$", text),
            ]
        choices.append(first_match(r'^default_toolchain = "(.+)"', text_of(home / "settings.toml")))
        chosen = next(filter(None, choices), "")
        for toolchain in entries(home / "toolchains"):
            if re.fullmatch(rf"{re.escape(chosen)}(?:-[a-z].*)?", toolchain.name):
                return toolchain
    compiler = place.installation("rustc")
    return compiler.parent.parent if compiler else None


def _standard_crates(library: Path, release: Release) -> Iterator[Package]:
    for entry in filter(os.path.isdir, entries(library)):
        yield Package.of(entry.name, entry, release)
