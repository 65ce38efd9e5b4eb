"""A virtual environment, and the files that installers leave in it. Nothing is downloaded."""

import json
import os
import venv

# As setuptools writes one for a project whose packages it can't reach by one folder.
FINDER = """\
import importlib.util, sys
MAPPING = {{"desk": {package!r}}}

class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py")

def install():
    sys.meta_path.append(Finder)
"""


class Venv:
    """Each way to install takes the project's folder, which has the package `src/desk`."""

    def __init__(self, repo, root):
        venv.create(root, symlinks=True)
        self.root = root
        self.python = root / "bin/python"
        self.packages = repo.at(next(root.glob("lib/*/site-packages")))

    def activate(self, monkeypatch):
        monkeypatch.setenv("VIRTUAL_ENV", str(self.root))
        monkeypatch.setenv("PATH", f"{self.root / 'bin'}{os.pathsep}{os.environ['PATH']}")

    def by_path_file(self, project):
        self.packages.write({"__editable__.desk-1.pth": f"{project / 'src'}\n"})
        self._record(project, is_editable=True)

    def by_finder(self, project):
        module = "__editable___desk_1_finder"
        self.packages.write({f"{module}.py": FINDER.format(package=str(project / "src/desk"))})
        self.packages.write({"__editable__.desk-1.pth": f"import {module}; {module}.install()\n"})
        self._record(project, is_editable=True)

    def by_links(self, project):
        """Setuptools' strict mode."""
        tree = project / "build/__editable__.desk-1"
        (tree / "desk").mkdir(parents=True)
        for file in (project / "src/desk").glob("*.py"):
            (tree / "desk" / file.name).symlink_to(file)
        self.packages.write({"__editable__.desk-1.pth": f"{tree}\n"})
        self._record(project, is_editable=True)

    def by_copy(self, project):
        files = (project / "src/desk").glob("*.py")
        copies = {f"desk/{file.name}": file.read_text() for file in files}
        self.packages.write(copies)
        self.packages.write({"desk-1.dist-info/RECORD": "".join(f"{name},,\n" for name in copies)})
        self._record(project, is_editable=False)

    def _record(self, project, is_editable):
        origin = {"url": project.as_uri(), "dir_info": {"editable": is_editable}}
        metadata = {
            "METADATA": "Metadata-Version: 2.1\nName: desk\nVersion: 1\n",
            "direct_url.json": json.dumps(origin),
            "entry_points.txt": "[console_scripts]\ndesk = desk.cli:main\n",
        }
        self.packages.write({f"desk-1.dist-info/{name}": text for name, text in metadata.items()})
        script = self.root / "bin/desk"
        script.write_text(f"#!{self.python}\nfrom desk.cli import main\nmain()\n")
        script.chmod(0o755)
