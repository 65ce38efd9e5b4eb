"""Making a Python project's checks import the work, however the project has been installed."""

import hashlib
import os
import re
import shutil
import tomllib
from collections.abc import Sequence
from pathlib import Path

from sdd import disk, git
from sdd.delivery.workbench import import_hook
from sdd.delivery.workbench.checkouts import Checkouts
from sdd.delivery.workbench.command_paths import named_paths, replace_paths
from sdd.delivery.workbench.interpreter import (
    Interpreter,
    first_python,
    probe,
    python_of_environment,
)
from sdd.delivery.workbench.layer import Layer
from sdd.delivery.workbench.tracked import is_ignored
from sdd.delivery.workbench.variables import put_first

_HOOK_CALLS = """

install({work!a}, {others!a}, {copies!a})
if __name__ == "sitecustomize":
    load_next_sitecustomize(os.path.dirname(__file__))
"""
_INSTALLS = re.compile(r"\b(pip[\d.]*|setup\.py|flit|maturin)\b.*\b(install|develop)\b")
_VERSION_FILES = ("_version.py", "__version__.py", "version.py")
_LAYER_KEY_LENGTH = 8


class PythonProject:
    """The Pythons that some commands use: the one on the PATH, and any that they name."""

    def __init__(self, checkouts: Checkouts, root: Path, commands: Sequence[str]) -> None:
        self._checkouts = checkouts
        self._root = root
        self._commands = commands
        self._hook_folder = ""
        self._ignores_bytecode = is_ignored(root, "__pycache__/any.pyc")
        self.layers: list[Layer] = []
        self._on_path = first_python(os.environ.get("PATH", ""))
        programs = {self._on_path}
        for command in commands:
            for path in named_paths(command, os.environ):
                programs.add(python_of_environment(path))
        probed = [probe(program, root) for program in sorted(programs - {""})]
        self._interpreters = [interpreter for interpreter in probed if interpreter]

    def add_related_checkouts(self, worktree_folders: Sequence[Path]) -> None:
        """It may be installed from another clone, or from a worktree that has been removed."""
        for interpreter in self._interpreters:
            for source in map(Path, interpreter.sources()):
                if self._checkouts.twin(source) or source.is_relative_to(self._checkouts.work):
                    continue
                for folder in (source, *source.parents):
                    if folder.parent in worktree_folders:
                        self._checkouts.add(folder)
                top = git.top_level(source)
                if top and self._shares_history_with(top):
                    self._checkouts.add(top)

    def _shares_history_with(self, top: Path) -> bool:
        first_commits = git.attempt(top, "rev-list", "--max-parents=0", "HEAD").stdout.split()
        latest_commit = git.commit_id(top)  # A shallow clone lacks the first ones.
        return any(git.blobs(self._root, [*first_commits, latest_commit], git.OFFLINE))

    def prepare(self, folder: Path, *, may_install: bool, has_setup: bool) -> None:
        """Write the hook and the layers. Unless `may_install`, pip is the user's own affair."""
        hook = self._write_hook(folder / "python")
        uses_pip = may_install and any(map(_INSTALLS.search, self._commands))
        for interpreter in self._interpreters:
            if os.path.realpath(interpreter.prefix).startswith(self._checkouts.work + os.sep):
                continue
            needs_shield = uses_pip or (has_setup and interpreter.is_virtual)
            if needs_shield or self._installed_from(interpreter) or self._copies(interpreter):
                key = hashlib.sha256(os.fsencode(interpreter.prefix)).hexdigest()
                layer = Layer(interpreter, folder / f"venv-{key[:_LAYER_KEY_LENGTH]}")
                layer.build(hook)
                self.layers.append(layer)

    def _write_hook(self, folder: Path) -> Path:
        copies: dict[str, str] = {}
        for interpreter in self._interpreters:
            copies |= self._copies(interpreter)
        work, others = self._checkouts.work, self._checkouts.others
        calls = _HOOK_CALLS.format(work=work, others=others, copies=copies)
        hook = folder / "sitecustomize.py"
        disk.write_text(hook, Path(import_hook.__file__).read_text("utf-8") + calls)
        self._hook_folder = str(folder)
        return hook

    def _installed_from(self, interpreter: Interpreter) -> list[str]:
        """The folders of other checkouts whose code the interpreter has been given."""
        checkouts = self._checkouts
        sources = interpreter.sources()
        return [path for path in sources if checkouts.twin(path) and not checkouts.is_tool(path)]

    def _copies(self, interpreter: Interpreter) -> dict[str, str]:
        """A distribution of the project's name is a copy, even if it came from a wheel."""
        name = _project_name(self._root)
        copies = {}
        for folder in interpreter.metadata_folders():
            source, is_editable = import_hook.read_source(str(folder))
            is_from_work = Path(source).is_relative_to(self._checkouts.work)
            is_namesake = _normal_name(folder.name.partition("-")[0]) == name
            if is_namesake and not is_editable and not is_from_work:
                copies[str(folder)] = str(self._root)
        return copies

    def lend_version_files(self) -> None:
        """An install writes these from git's tags, and a package can't be imported without one."""
        sources: set[str] = set()
        for interpreter in self._interpreters:
            sources.update(filter(os.path.isdir, self._installed_from(interpreter)))
        for source in map(Path, sources):
            list_ignored = ("ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")
            for path in git.attempt(source, *list_ignored).stdout.split("\0"):
                if Path(path).name in _VERSION_FILES:
                    self._lend(source / path)

    def _lend(self, file: Path) -> None:
        twin = Path(self._checkouts.twin(file))
        if not twin.exists() and twin.parent.is_dir() and is_ignored(twin.parent, twin.name):
            shutil.copy(file, twin)

    def apply(self, env: dict[str, str]) -> None:
        put_first(env, "PYTHONPATH", self._hook_folder)
        if not self._ignores_bytecode:  # It would be committed, and the next check would change it.
            env["PYTHONDONTWRITEBYTECODE"] = "1"
        if os.path.isabs(env.get("UV_PROJECT_ENVIRONMENT", "")):
            env["UV_PROJECT_ENVIRONMENT"] = f"{self._hook_folder}-uv"
        for layer in self.layers:
            if os.path.dirname(layer.under.program) == os.path.dirname(self._on_path):
                self._activate(layer, env)

    def _activate(self, layer: Layer, env: dict[str, str]) -> None:
        """If the work makes its own twin of the user's `.venv`, that one comes first."""
        own_scripts = self._checkouts.twin(layer.under.scripts)
        put_first(env, "PATH", own_scripts, layer.scripts)
        env["VIRTUAL_ENV"] = str(layer.folder)
        if own_scripts and os.path.isdir(own_scripts):
            env["VIRTUAL_ENV"] = os.path.dirname(own_scripts)

    def through_layers(self, command: str) -> str:
        """The command, with each program that it names by its path taken from the layer."""
        return replace_paths(command, os.environ, self._in_layer)

    def _in_layer(self, path: str) -> str:
        folder, name = os.path.split(path)
        for layer in self.layers:
            is_beside = os.path.realpath(folder) == os.path.realpath(layer.under.scripts)
            if is_beside and layer.under.is_virtual and (layer.scripts / name).exists():
                return str(layer.scripts / name)
        return ""


def _project_name(root: Path) -> str:
    try:
        document = tomllib.loads((root / "pyproject.toml").read_text("utf-8-sig"))
        table = document.get("project") or document["tool"]["poetry"]
        return _normal_name(table["name"])
    except (OSError, ValueError, LookupError, TypeError):
        return ""


def _normal_name(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
