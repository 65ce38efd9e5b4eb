"""The recorded releases: one folder each, beside this file, written by `record.py`."""

import hashlib
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Recording:
    folder: Path

    def has(self, path):
        return (self.folder / path).exists()

    def load(self, name):
        return json.loads((self.folder / f"{name}.json").read_bytes())

    def save(self, name, value):
        file = self.folder / f"{name}.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(json.dumps(value, indent=1).encode() + b"\n")

    def keep(self, name, repo):
        """Store a project: every ref, what sdd keeps in .git, and its state folder."""
        kept = self.folder / "projects" / name
        kept.mkdir(parents=True)
        if repo.git("status", "--porcelain"):
            repo.commit(message="Keep what sdd wrote")
        history = subprocess.check_output(["git", "fast-export", "--all"], cwd=repo.root)
        (kept / "history.fast-export").write_bytes(history)

        state = state_folder(repo)
        _copy_files(repo.root / ".git" / "sdd", kept / "git", "nonce-*")
        _copy_files(state, kept / "state", "runs/*.json")
        _copy_files(state, kept / "state", "last-exploration.md")

        # A worktree holds absolute paths, so only its place and its branch are kept.
        worktrees = {}
        for place in state.glob("worktrees/*"):
            branch = repo.at(place).git("branch", "--show-current")
            worktrees[place.relative_to(state).as_posix()] = branch
        if worktrees:
            self.save(f"projects/{name}/worktrees", worktrees)

    def restore(self, name, repo):
        """Fill an empty folder with a stored project, with the same commit ids as it had."""
        kept = self.folder / "projects" / name
        history = (kept / "history.fast-export").read_bytes()
        repo.git("init", "-q", "-b", "main")
        subprocess.run(["git", "fast-import", "--quiet"], input=history, cwd=repo.root, check=True)
        repo.git("reset", "-q", "--hard")

        state = state_folder(repo)
        _copy_files(kept / "git", repo.root / ".git" / "sdd", "**/*")
        _copy_files(kept / "state", state, "**/*")
        if (kept / "worktrees.json").exists():
            for place, branch in self.load(f"projects/{name}/worktrees").items():
                repo.git("worktree", "add", "-q", str(state / place), branch)

    def saved_run(self, name):
        [file] = self.folder.glob(f"projects/{name}/state/runs/*.json")
        return json.loads(file.read_bytes())

    def templates(self):
        """The text of each template, by its name."""
        folder = self.folder / "templates"
        texts = {}
        for file in sorted(folder.glob("*/*")):
            texts[file.relative_to(folder).as_posix()] = file.read_bytes().decode()
        return texts


def state_folder(repo):
    """Worked out here and not asked of sdd: if the rule changed, users' runs would be lost."""
    root = repo.root.resolve()
    digest = hashlib.sha256(os.fsencode(root)).hexdigest()
    return Path(os.environ["SDD_STATE_DIR"]).resolve() / f"{root.name[:40]}-{digest[:12]}"


def _copy_files(source, target, pattern):
    for file in source.glob(pattern):
        if file.is_file():
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


RELEASES = sorted(file.parent.name for file in HERE.glob("*/commands.json"))


@pytest.fixture(name="release", params=RELEASES)
def release_fixture(request):
    """A test that takes this runs once for each recorded release."""
    return Recording(HERE / request.param)
