"""What a command may read besides the copy: the project's installed packages, and its tools."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sdd import git
from sdd.codebase.secret_names import is_secret
from sdd.codebase.view import Codebase
from sdd.experiments.confiners import SYSTEM_PATH, Cell, Loan
from sdd.experiments.throwaway import Sources, is_real
from sdd.experiments.toolchains import DOWNLOADS, parts_of, toolchain_prefixes
from sdd.scrub import scrub_for_git, without_folder

_FOLDER_BY_MANIFEST = {"package.json": "node_modules", "composer.json": "vendor"}
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "requirements.txt")
_LOGIN_FILES = ("pip.conf", "npmrc", ".condarc")
_VARIABLES = {
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "NO_COLOR": "1",
    "USER": "sandbox",
    "PYTHONUNBUFFERED": "1",  # Or what a stopped program had printed would be lost.
    "PYTHONDONTWRITEBYTECODE": "1",  # Or an edit within the same second could go unseen.
    "CARGO_NET_OFFLINE": "true",
}


class Outfit:
    """A copy may stand in for several checkouts of one project. The first one's packages win."""

    def __init__(self, codebases: Sequence[Codebase]) -> None:
        self._loans: dict[Path, Path] = {}  # The source of each, by its place.
        self._masked: list[Path] = []
        self._programs: list[Path] = []
        self._variables = dict(_VARIABLES)
        self._roots = [codebase.root for codebase in codebases]
        self._labels: dict[Path, str] = {}
        equipped = [codebase.root for codebase in codebases if self._lend_installed(codebase)]
        self.places = list(dict.fromkeys([*equipped, self._roots[-1]]))
        self._lend_toolchains(codebases[-1])

    def holds(self, path: str) -> bool:
        """Whether a path of the project lies in a folder that is lent, and so is not copied."""
        return path.startswith(self._lent_folders)

    def without_lent(self, sources: Sources) -> dict[str, Path]:
        lent = self._lent_folders
        return {path: file for path, file in sources.items() if not f"{path}/".startswith(lent)}

    def cell(self, copy: Path) -> Cell:
        root = self.places[0]
        import_roots = [root]
        if (copy / "src").is_dir() and not (copy / "src/__init__.py").exists():
            import_roots.insert(0, root / "src")
        variables = {
            **self._variables,
            "PATH": os.pathsep.join(map(str, [*self._programs, *SYSTEM_PATH])),
            # Before any installed release of the project, which no edit would reach.
            "PYTHONPATH": os.pathsep.join(map(str, import_roots)),
        }
        loans = []
        for place, source in sorted(self._loans.items()):
            # A command may have put a link where the folder is to be mounted.
            mount_points = [copy / path for path in self._paths_to(place)]
            if source.exists() and all(is_real(point.parent) for point in mount_points):
                loans.append(Loan(source, place))
        return Cell(copy, self.places, loans, self._masked, variables)

    def without_local_paths(self, text: str, copy: Path) -> str:
        """Paths in the project start from its root, and other folders get a label."""
        labels = self._labels | dict.fromkeys([*self._roots, copy], "\0")
        for folder in sorted(labels, key=lambda folder: len(str(folder)), reverse=True):
            text = without_folder(text, folder, labels[folder])
        return scrub_for_git(text.replace("\0/", "").replace("\0", "."))

    @property
    def _lent_folders(self) -> tuple[str, ...]:
        folders = []
        for place in self._loans:
            folders += [f"{path.as_posix()}/" for path in self._paths_to(place)]
        return tuple(folders)

    def _paths_to(self, place: Path) -> list[Path]:
        return [place.relative_to(root) for root in self.places if place.is_relative_to(root)]

    def _lend_installed(self, codebase: Codebase) -> bool:
        """Returns whether the checkout has any packages of its own."""
        has_any = False
        if codebase.top and codebase.top != codebase.root:
            self._labels[codebase.top] = "[repository]"
        for folder in dict.fromkeys(_package_folders(codebase)):
            if _is_tracked(codebase, folder) or not self._may_lend(folder):
                continue
            has_any = True
            self._lend_packages(folder, codebase)
        return has_any

    def _lend_toolchains(self, codebase: Codebase) -> None:
        suffixes = {posixpath.splitext(path)[1] for path in codebase.paths()}
        prefixes = toolchain_prefixes(suffixes, codebase.top or codebase.root)
        if ".py" in suffixes and os.environ.get("VIRTUAL_ENV"):
            prefixes.insert(0, Path(os.environ["VIRTUAL_ENV"]).absolute())
        for prefix in prefixes:
            if not (prefix / "pyvenv.cfg").exists():
                self._lend_prefix(prefix)
            elif "VIRTUAL_ENV" not in self._variables and self._may_lend(prefix):
                self._lend_packages(prefix, codebase)
        for download in DOWNLOADS:
            folder = Path(os.environ.get(download.variable) or download.default).expanduser()
            if download.suffix in suffixes and self._lend(folder / download.part):
                self._variables[download.variable] = str(folder)
                self._labels[folder] = "[packages]"

    def _lend_packages(self, folder: Path, codebase: Codebase) -> None:
        self._lend(folder)
        self._masked += _hidden_within(folder, codebase)
        self._programs += [path for path in (folder / "bin", folder / ".bin") if path.is_dir()]
        for name in (folder, folder.resolve()):
            if not any(name.is_relative_to(root) for root in self._roots):
                self._labels[name] = "[packages]"
        if (folder / "pyvenv.cfg").exists():
            self._variables.setdefault("VIRTUAL_ENV", str(folder))
            for prefix in _base_pythons(folder):
                self._lend_prefix(prefix)

    def _lend_prefix(self, prefix: Path) -> None:
        if not self._may_lend(prefix) or any(map(prefix.is_relative_to, self._roots)):
            return
        for part in parts_of(prefix):
            self._lend(part)
            self._labels[prefix] = "[toolchain]"
        if prefix in self._labels:
            self._programs.append(prefix / "bin")

    def _lend(self, path: Path) -> bool:
        """Also under its real name, by which its own scripts may know it."""
        if not self._may_lend(path):
            return False
        source = path.resolve()
        self._loans[path] = self._loans[source] = source
        return True

    def _may_lend(self, path: Path) -> bool:
        """Never the home folder or the project, nor a folder that holds one of them."""
        source = Path(os.path.realpath(path))
        if not source.exists() or not path.is_absolute() or is_secret(f"{source.as_posix()}/_"):
            return False
        private = (Path.home().resolve(), *self._roots)
        return not any(folder.is_relative_to(source) for folder in private)


def _package_folders(codebase: Codebase) -> Iterator[Path]:
    """Virtual environments and the like: in the root, above it in its repository, or in a part."""
    root = codebase.root
    top = codebase.top or root
    homes = [folder for folder in (root, *root.parents) if folder.is_relative_to(top)]
    for folder in homes:
        yield from _environments_in(folder)
        yield folder / "node_modules"
    for path in codebase.files():
        folder_name, name = posixpath.split(path)
        if name in _FOLDER_BY_MANIFEST and "node_modules/" not in path:
            yield root / folder_name / _FOLDER_BY_MANIFEST[name]
        elif name in _PYTHON_MANIFESTS and "site-packages/" not in path:
            yield from _environments_in(root / folder_name)


def _environments_in(folder: Path) -> list[Path]:
    found = [config.parent for config in folder.glob("*/pyvenv.cfg")]
    active = os.environ.get("VIRTUAL_ENV")
    return sorted(found, key=lambda path: (str(path) != active, path.name != ".venv", path))


def _is_tracked(codebase: Codebase, folder: Path) -> bool:
    """Such a folder or link came with the repository, and may be made to lead anywhere."""
    if not os.path.lexists(folder):
        return False
    if not codebase.top:
        return folder.is_symlink()
    listing = git.attempt(folder.parent, "ls-files", "--", folder.name)
    return bool(listing.returncode or listing.stdout)


def _base_pythons(environment: Path) -> list[Path]:
    """The installation that a virtual environment was made from, under each of its names."""
    prefixes = [Path(os.path.realpath(environment / "bin/python")).parent.parent]
    with suppress(OSError):
        for line in (environment / "pyvenv.cfg").read_text("utf-8", "replace").splitlines():
            key, _, value = line.partition("=")
            if key.strip() == "home":
                prefixes.append(Path(value.strip()).parent)
    return [prefix for prefix in prefixes if any(prefix.glob("lib*/*/os.py"))]


def _hidden_within(folder: Path, codebase: Codebase) -> list[Path]:
    """The secret and the excluded files and folders among some packages, by their real paths."""
    source = folder.resolve()
    prefix = ""
    is_hidden = is_secret
    if source.is_relative_to(codebase.root):
        prefix = f"{source.relative_to(codebase.root).as_posix()}/"
        is_hidden = codebase.hidden

    hidden = []
    for parent, folders, names in os.walk(source):
        here = prefix + f"{parent}/".removeprefix(f"{source}/")
        for name in [name for name in folders if is_hidden(f"{here}{name}/_")]:
            folders.remove(name)
            hidden.append(Path(parent, name))
        for name in names:
            if name in _LOGIN_FILES or is_hidden(here + name):
                hidden.append(Path(parent, name))
    return [path for path in hidden if not path.is_symlink() and not _is_certificates(path)]


def _is_certificates(path: Path) -> bool:
    """Many a package can't start without its list of authorities, which is public."""
    if path.suffix != ".pem" or not path.is_file():
        return False
    with suppress(OSError):
        content = path.read_bytes()
        return b"BEGIN CERTIFICATE" in content and b"PRIVATE KEY" not in content
    return False
