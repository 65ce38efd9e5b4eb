"""Python's environments. No interpreter is started, since that runs the code in `.pth` files."""

import base64
import hashlib
import os
import re
from collections.abc import Iterator
from functools import cached_property, partial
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
    text_of,
)

SITE_NAMES = ("site-packages", "dist-packages")

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt", "manage.py")
_USUAL_NAMES = (".venv", "venv")
_LIBRARY_NAME = re.compile(r"(?:python|pypy)(\d\.\d+)t?")
_MODULE = re.compile(r"(?!__)\w+(?:\.pyi?|-stubs)?")


def python_stores(place: Workplace) -> Iterator[PackageStore]:
    """The project's own environments; failing those, the active one; failing that, the PATH's."""
    chosen = [(name, folder) for name, folder in _own(place) if _is_environment(place, folder)]
    for name, folder in chosen:
        yield from _stores_of(place, folder, name, is_ambient=False)
    if chosen or not place.has(".py", ".ipynb", *_MANIFESTS):
        return

    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        for folder in folders_in(variable):
            if _is_environment(place, folder):
                yield from _stores_of(place, folder, f"${variable}", is_ambient=False)
                return
    yield from _stores_on_path(place)


def _own(place: Workplace) -> Iterator[tuple[str, Path]]:
    for folder in folders_in("UV_PROJECT_ENVIRONMENT"):
        yield "$UV_PROJECT_ENVIRONMENT", folder
    for folder in place.folders_with(*_MANIFESTS):
        inside = [*entries(folder), folder / ".pixi/envs/default", *entries(folder / ".direnv")]
        for candidate in sorted(inside, key=lambda each: each.name not in _USUAL_NAMES):
            yield place.name_of(candidate), candidate
        yield from _kept_elsewhere(folder)


def _kept_elsewhere(folder: Path) -> Iterator[tuple[str, Path]]:
    """Poetry names an environment by a hash of the project's path. Pipenv writes that path down."""
    hashed = hashlib.sha256(os.fsencode(os.path.normcase(folder))).digest()
    mark = f"-{base64.urlsafe_b64encode(hashed).decode()[:8]}-py"
    poetry = platformdirs.user_cache_dir("pypoetry", appauthor=False)
    for cache in folders_in("POETRY_CACHE_DIR", poetry):
        for home in folders_in("POETRY_VIRTUALENVS_PATH", str(cache / "virtualenvs")):
            yield from (("Poetry's", each) for each in entries(home)[::-1] if mark in each.name)
    for home in folders_in("WORKON_HOME", "~/.local/share/virtualenvs", "~/.virtualenvs"):
        for each in entries(home):
            if text_of(each / ".project").strip() == str(folder):
                yield f"the virtualenv {each.name}", each


def _is_environment(place: Workplace, folder: Path) -> bool:
    is_marked = any(place.bounds.admits(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    return is_marked and place.bounds.admits_store(folder)


def _stores_on_path(place: Workplace) -> Iterator[PackageStore]:
    program = place.installation("python3", "python") or place.installation("python", "python")
    if not program:
        return
    # A virtual environment's program is a link, which leads out of the environment.
    for folder in map(Path, os.get_exec_path()):
        if real(folder / "python3") == program or folder / "python.exe" == program:
            if _is_environment(place, folder.parent):
                yield from _stores_of(place, folder.parent, "the PATH's", is_ambient=True)
                return
            break
    version = first_match(r"(\d\.\d+)", program.name)
    for prefix in (program.parent.parent, program.parent):
        yield from _stores_of(place, prefix, "the PATH's", is_ambient=True, version=version)


def _stores_of(
    place: Workplace, prefix: Path, name: str, *, is_ambient: bool, version: str = ""
) -> Iterator[PackageStore]:
    """In the order in which Python imports."""
    settings = text_of(prefix / "pyvenv.cfg")
    version = _setting(settings, "version(?:_info)?") or version
    base = prefix
    if os.path.isabs(home := _setting(settings, "home")):
        base = _base_behind(prefix, Path(home), version)

    library = _standard_library(base, version)
    if library and place.bounds.admits(library):
        release = Release.of("Python", _version_of(base, library, version))
        packages = partial(_standard_modules, library, release)
        title = f"{release}, the standard library"
        yield PackageStore(title, library, packages, base, is_ambient, is_standard=True)

    sites = _site_folders(prefix, version)
    if _setting(settings, "include-system-site-packages").lower() == "true":
        sites += _site_folders(base, version)
    for site in sites:
        for folder in (site, *_sites_named_in(site)):
            if real(folder).name in SITE_NAMES:
                modules = _SitePackages(folder).packages
                yield PackageStore(f"Python packages, {name}", folder, modules, prefix, is_ambient)


def _setting(settings: str, key: str) -> str:
    return first_match(rf"(?i)^{key} *= *([^\0\n]*)", settings).strip()


def _base_behind(prefix: Path, home: Path, version: str) -> Path:
    """`home` is the folder of the interpreter, or of a link to it."""
    programs = [real(home / f"python{_minor(version)}"), real(prefix / "bin/python")]
    for base in (home.parent, home, *(program.parent.parent for program in programs)):
        if _standard_library(base, version):
            return base
    return prefix


def _library_folders(prefix: Path, version: str) -> list[Path]:
    folders = []
    for folder in [*entries(prefix / "lib")[::-1], *entries(prefix / "lib64")[::-1]]:
        match = _LIBRARY_NAME.fullmatch(folder.name)
        if match and _minor(version) in ("", match[1]):
            folders.append(folder)
    return [*folders, prefix / "Lib"]


def _standard_library(prefix: Path, version: str) -> Path | None:
    for folder in _library_folders(prefix, version):
        is_named_so = real(folder).name == folder.name
        if is_named_so and os.path.isfile(folder / "os.py"):
            return folder
    return None


def _version_of(base: Path, library: Path, stated: str) -> str:
    """The headers are right even where Python was upgraded under its environment."""
    for folder in (base / "include" / library.name, base / "include"):
        if version := first_match(r'PY_VERSION\s+"(.+)"', text_of(folder / "patchlevel.h")):
            return version
    return first_match(r"(\d+(?:\.\d+){1,2})", f"{stated} {library.name}")


def _minor(version: str) -> str:
    return first_match(r"\A(\d+\.\d+)", version)


def _site_folders(prefix: Path, version: str) -> list[Path]:
    libraries = _library_folders(prefix, version)
    folders = [library / "site-packages" for library in libraries]
    as_in_debian = [*_library_folders(prefix / "local", version), prefix / "lib/python3"]
    folders += [library / "dist-packages" for library in as_in_debian]
    return list(filter(os.path.isdir, folders))


def _sites_named_in(site: Path) -> Iterator[Path]:
    """A `.pth` file may add another environment's packages. It may also add the project."""
    for file in entries(site):
        if file.suffix == ".pth":
            lines = map(str.strip, text_of(file).splitlines())
            yield from (
                site / line for line in lines if line.isprintable() and line.endswith(SITE_NAMES)
            )


def _standard_modules(library: Path, release: Release) -> Iterator[Package]:
    for entry in entries(library):
        if _MODULE.fullmatch(entry.name) and real(entry).parent == real(library):
            yield Package.of(entry.name, entry, release)


class _SitePackages:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def packages(self) -> Iterator[Package]:
        """A link may lead to another such folder, as Nix has it, but to no checkout."""
        for entry in entries(self._folder):
            if _MODULE.fullmatch(entry.name) and real(entry).parent.name in SITE_NAMES:
                yield Package(entry.name, entry, partial(self._release_of, entry.name))

    def _release_of(self, name: str, inner: str) -> Release:
        path = f"{name}/{inner}".rstrip("/")
        needles = (f"\n{path},", f"\n{path}/", f"\n{name}/", f"\n{name.removesuffix('.py')}\n")
        for needle in needles:
            for folder, contents in self._contents.items():
                if needle in contents:
                    return _release_in(folder)
        return Release.of(name, None)

    @cached_property
    def _contents(self) -> dict[Path, str]:
        """For each distribution, its files and its modules; failing those, its name will do."""
        contents = {}
        for folder in entries(self._folder):
            if folder.suffix in (".dist-info", ".egg-info"):
                name = folder.stem.partition("-")[0].lower()
                listings = [text_of(folder / "RECORD"), text_of(folder / "top_level.txt"), name]
                contents[folder] = "\n".join(["", *listings, ""])
        return contents


def _release_in(folder: Path) -> Release:
    metadata = text_of(folder / "METADATA") or text_of(folder / "PKG-INFO") or text_of(folder)
    name, _, rest = folder.stem.partition("-")
    name = first_match(r"^Name: *(\S+)", metadata) or name
    return Release.of(name, first_match(r"^Version: *(\S+)", metadata) or rest.partition("-")[0])
