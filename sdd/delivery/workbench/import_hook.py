"""Sends each Python import that would come from another checkout to its twin in the work.

A copy of this file, with a call of `install` at its end, is loaded by every Python that a check
starts. So it imports nothing of sdd's, and keeps to syntax that Python 3.6 can read.
"""

import os
import sys
from _thread import get_ident
from importlib import machinery, util

TYPE_CHECKING = False  # `typing` is slow to import.
if TYPE_CHECKING:
    from typing import Any

_TOOL_FOLDERS = ("node_modules", "site-packages", "dist-packages", ".cargo", ".direnv")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_SOURCE_FOLDERS = ("src", "", "lib")
_COPY_REFUSAL = (
    "`%s` would come from an installed copy of the project, and not from the work being checked. "
    "Install the project with `pip install -e`, or put that command in `sdd.delivery.setup`."
)


def is_within(path: str, folder: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(folder + os.sep))


def locate(path: str, work: str, others: "list[str]") -> "tuple[str, str]":
    """The other checkout that holds a path, and the path's twin; or two empty strings."""
    real_path = os.path.realpath(path)
    holders = [top for top in [work] + others if is_within(real_path, top)]
    if not holders:
        return "", ""
    top = max(holders, key=len)  # One checkout may lie inside another.
    if top == work or is_within(real_path, os.path.join(top, ".git")):
        return "", ""
    return top, work + real_path[len(top) :]


def is_tool(path: str, top: str, work: str) -> bool:
    """Whether a path in the checkout `top` is among installed tools and libraries."""
    path = os.path.realpath(path)
    home = os.path.realpath(os.path.expanduser("~"))
    while len(path) > len(top):
        parent, name = os.path.split(path)
        if name in _TOOL_FOLDERS:
            return True
        if name in ("bin", "Scripts") and os.path.exists(os.path.join(parent, "pyvenv.cfg")):
            return True
        if any(os.path.exists(os.path.join(path, mark)) for mark in _ENVIRONMENT_MARKS):
            return True
        # A library cloned into the checkout, or `~/.pyenv` where the checkout is the home folder.
        is_foreign = os.path.isdir(os.path.join(path, ".git"))
        is_users = parent == home and name.startswith(".")
        if (is_foreign or is_users) and not os.path.exists(work + path[len(top) :]):
            return True
        path = parent
    return False


def read_source(metadata_folder: str) -> "tuple[str, bool]":
    """The folder that a distribution was installed from, if any, and whether as editable."""
    try:
        with open(os.path.join(metadata_folder, "direct_url.json"), "rb") as file:
            text = file.read().decode("utf-8")
        import json

        origin = json.loads(text)
        is_editable = bool(origin["dir_info"].get("editable"))
        address = origin["url"].partition("file://")[2]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return "", False
    if "%" in address:
        from urllib.parse import unquote

        address = unquote(address)
    if os.name == "nt":
        address = address.lstrip("/")
    return address, is_editable


class WorkFinder:
    """A finder of modules and a path hook. Python's own finders search, and it moves the result."""

    def __init__(self, work: str, others: "list[str]", copies: "dict[str, str]") -> None:
        self.work_being_checked = work
        self.others = others
        self.known_copies = copies  # The work's folder for each metadata folder.
        self.copied_files: "dict[str, tuple[str, str]]" = {}
        self.asking: "set[tuple[int, str]]" = set()
        self.library = os.path.realpath(os.path.dirname(os.__file__))

    def twin(self, path: str) -> str:
        """The twin of a path to the project's code in another checkout, or ""."""
        top, twin = locate(path, self.work_being_checked, self.others)
        if not top or is_tool(path, top, self.work_being_checked):
            return ""
        if is_within(self.library, top) and is_within(os.path.realpath(path), self.library):
            return ""
        return twin

    def finder_for_folder(self, folder: str) -> "Any":
        """The entry stays on `sys.path`, where it may also supply the project's metadata."""
        twin = self.twin(folder)
        # Setuptools' strict mode builds a tree of links there, which `find_spec` follows.
        if not twin or "__editable__" in twin:
            raise ImportError(folder)
        return machinery.FileFinder(
            twin,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        question = (get_ident(), name)
        if question in self.asking:  # Another finder that wraps the rest is asking us in turn.
            return None
        self.asking.add(question)
        try:
            spec = self._ask_other_finders(name, path, target)
            if spec:
                return self._moved(spec)
            return self._find_added(name)
        finally:
            self.asking.discard(question)

    def _ask_other_finders(self, name: str, path: "Any", target: "Any") -> "Any":
        finders: "list[Any]" = list(sys.meta_path)
        if self in finders:
            finders = finders[finders.index(self) + 1 :]
        for finder in finders:
            spec = hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
            if spec:
                return spec
        return None

    def _moved(self, spec: "Any") -> "Any":
        """A namespace package has no file. Its modules are moved as they are imported."""
        if not spec.has_location or not spec.origin:
            return spec
        twin = self.twin(spec.origin)
        if twin:
            moved = _spec_at(spec.name, twin)
            if not moved:
                raise ModuleNotFoundError("No module named %r" % spec.name, name=spec.name)
            return moved
        if spec.origin not in self.copied_files:
            return spec
        project, relative_path = self.copied_files[spec.origin]
        for folder in _SOURCE_FOLDERS:
            moved = _spec_at(spec.name, os.path.join(project, folder, relative_path))
            if moved:
                return moved
        raise RuntimeError(_COPY_REFUSAL % spec.name)  # Tests are skipped on an ImportError.

    def _find_added(self, name: str) -> "Any":
        """Setuptools' finder lists the modules that it installed, and the work may add to them."""
        if "." in name:
            return None
        for finder_name, finder in list(sys.modules.items()):
            if not finder_name.startswith("__editable___"):
                continue
            for installed in getattr(finder, "MAPPING", {}).values():
                beside = os.path.join(os.path.dirname(installed), name)
                is_old = os.path.exists(beside + ".py") or os.path.exists(beside + "/__init__.py")
                twin = self.twin(beside)
                spec = twin and not is_old and _spec_at(name, twin + ".py")
                if spec:
                    return spec
        return None

    def list_copied_files(self) -> None:
        """Note the files that a plain `pip install .` copied from another checkout."""
        for folder in list(sys.path):
            if not folder.endswith("-packages") or not os.path.isdir(folder):
                continue
            for name in os.listdir(folder):
                if name.endswith(".dist-info"):
                    self._list_if_copy(folder, os.path.join(folder, name))

    def _list_if_copy(self, folder: str, metadata_folder: str) -> None:
        source, is_editable = read_source(metadata_folder)
        project = self.known_copies.get(metadata_folder) or (source and self.twin(source))
        record = os.path.join(metadata_folder, "RECORD")
        if is_editable or not project or not os.path.exists(record):
            return
        with open(record, "rb") as file:
            lines = file.read().decode("utf-8", "replace").splitlines()
        for line in lines:
            relative_path = os.path.normpath(line.rsplit(",", 2)[0].strip('"'))
            self.copied_files[os.path.join(folder, relative_path)] = (project, relative_path)


def _spec_at(name: str, file: str) -> "Any":
    """The module that stands in a file's place. It may have become a package, or ceased to be."""
    folder, file_name = os.path.split(file)
    stem = file_name.partition(".")[0]
    if stem == "__init__":
        folder, stem = os.path.split(folder)
    found = machinery.PathFinder.find_spec(stem, [folder])
    if not found or stem == name:
        return found
    if not found.has_location:
        return machinery.PathFinder.find_spec(name, [folder])
    return util.spec_from_file_location(name, found.origin)


def install(work: str, others: "list[str]", copies: "dict[str, str]") -> None:
    if any(getattr(finder, "work_being_checked", "") == work for finder in sys.meta_path):
        return
    finder = WorkFinder(work, others, copies)
    finder.list_copied_files()
    for entry in list(sys.path):  # Tools such as mypy search the path by themselves.
        twin = finder.twin(entry)
        if os.path.isdir(twin) and twin not in sys.path:
            sys.path.insert(sys.path.index(entry), twin)
    sys.meta_path.insert(0, finder)
    sys.path_hooks.insert(0, finder.finder_for_folder)
    sys.path_importer_cache.clear()


def load_next_sitecustomize(own_folder: str) -> None:
    """Load the `sitecustomize` that this one hides, such as Debian's or a coverage tool's."""
    if own_folder not in sys.path:
        return
    later_folders = sys.path[sys.path.index(own_folder) + 1 :]
    spec = machinery.PathFinder.find_spec("sitecustomize", later_folders)
    if spec and spec.loader:
        module = sys.modules["sitecustomize"] = util.module_from_spec(spec)
        spec.loader.exec_module(module)
