"""The modules that a `go.mod` requires, and Go's standard library."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import platformdirs

from sdd.codebase.dependencies.bounds import real
from sdd.codebase.dependencies.store import (
    Package,
    PackageStore,
    Release,
    Workplace,
    entries,
    first_match,
    folders_in,
    is_name,
    text_of,
)

_DIRECTIVE = re.compile(r"^[ \t]*(require|replace)\b[ \t]*(\([^)]*\)?|.*)", re.MULTILINE)


def go_stores(place: Workplace) -> Iterator[PackageStore]:
    folders = [each for each in place.folders_with("go.mod") if os.path.isfile(each / "go.mod")]
    if not folders:
        return
    for folder in folders:
        manifest = folder / "go.mod"
        title = f"Go modules, {place.name_of(manifest)}"
        if os.path.isfile(folder / "vendor/modules.txt"):
            vendor = folder / "vendor"
            yield PackageStore(title, vendor, partial(_vendored, manifest, vendor))
        elif cache := _module_cache():
            yield PackageStore(title, cache, partial(_cached, manifest, cache))

    program = place.installation("go")
    for root in folders_in("GOROOT", *([str(program.parent.parent)] if program else [])):
        if version := first_match(r"\Ago(\S+)", text_of(root / "VERSION")):
            release = Release.of("Go", version)
            packages = partial(_standard_packages, root / "src", release)
            title = f"{release}, the standard library"
            yield PackageStore(
                title, root / "src", packages, root, is_ambient=True, is_standard=True
            )


def _module_cache() -> Path | None:
    """`go env -w` keeps its settings in a file, which the environment overrules."""
    saved = text_of(platformdirs.user_config_path("go", appauthor=False, roaming=True) / "env")
    first_path = first_match(r"^GOPATH=(.+)", saved).split(os.pathsep)[0]
    workspace = next(folders_in("GOPATH", first_path or "~/go"), None)
    usual = str(workspace / "pkg/mod") if workspace else ""
    default = first_match(r"^GOMODCACHE=(.+)", saved) or usual
    return next(filter(Path.is_absolute, folders_in("GOMODCACHE", default)), None)


def _required(manifest: Path) -> dict[str, Release]:
    """By the path that code imports: the module, or the one that replaces it."""
    required = {}
    replacements = []
    text = re.sub(r'//.*|"', "", text_of(manifest))
    for directive, body in _DIRECTIVE.findall(text):
        for line in body.strip("()").splitlines():
            old, _, new = (side.split() for side in line.partition("=>"))
            if directive == "require" and len(old) == 2:
                required[old[0]] = Release.of(*old)
            elif old:
                replacements.append((old, new))
    for (name, *version), new in replacements:
        if name in required and version in ([], [required[name].version]):
            del required[name]
            if len(new) == 2:  # Otherwise it is a folder, and nothing installed.
                required[name] = Release.of(*new)
    return {name: release for name, release in required.items() if is_name(name)}


def _vendored(manifest: Path, vendor: Path) -> Iterator[Package]:
    for name, release in _required(manifest).items():
        if real(vendor / name) == vendor / name:
            yield Package.of(name, vendor / name, release)


def _cached(manifest: Path, cache: Path) -> Iterator[Package]:
    for name, release in _required(manifest).items():
        folder = re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", "@".join(release))
        yield Package.of(name, cache / folder, release)


def _standard_packages(source: Path, release: Release) -> Iterator[Package]:
    for entry in filter(os.path.isdir, entries(source)):
        yield Package.of(entry.name, entry, release)
