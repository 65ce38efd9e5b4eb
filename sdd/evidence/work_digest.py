"""A hash of what some work does to the code, by which a report is tied to the diff that it judged.

It has no line numbers in it, so it outlasts a commit, a rebase or a merge of the base.
"""

import hashlib
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from sdd import git

_DIGITS = 16
_CODE = ("--", ":/", ":(exclude)openspec")
_MAGIC = {"GIT_LITERAL_PATHSPECS": "0", "GIT_DIFF_OPTS": "-u3"}
# Unlike `git diff`, it ignores the user's taste in diffs, so that every clone gets the same text.
_DIFF = ("diff-index", "--patch", "--full-index", "--no-renames", "--ignore-submodules=dirty")
# Only a binary file needs the ids of its two versions.
_PLACES = re.compile(r"^@@ .*\n|^index .*\n(?!Binary files )|^ (?=\n)", re.MULTILINE)


def work_digest(root: Path, start: str) -> str:
    """Of the checkout's difference from a commit, committed or not, outside `openspec/`."""
    litter = [f"--exclude={pattern}" for pattern in git.LITTER]
    others = ("ls-files", "-z", "--others", "--exclude-standard", *litter, *_CODE)
    listed = git.git(root, *others, env=_MAGIC).split("\0")[:-1]
    new_files = [path for path in listed if not path.endswith("/")]
    with TemporaryDirectory(prefix="sdd-") as folder:
        env = _index_with(new_files, root, Path(folder, "index")) if new_files else {}
        patch = git.git(root, *_DIFF, start, *_CODE, env=env | _MAGIC)
    edits = _PLACES.sub("", patch).encode(errors="surrogateescape")
    return hashlib.sha256(edits).hexdigest()[:_DIGITS]


def _index_with(new_files: list[str], root: Path, spare: Path) -> dict[str, str]:
    """The variables under which git knows of these files. The user's own index stays as it is."""
    index = root / git.git(root, "rev-parse", "--git-path", "index").rstrip("\n")
    shutil.copy2(index, spare)
    env = {"GIT_INDEX_FILE": str(spare)}
    add = ("add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
    git.git(root, "-c", "core.sparseCheckout=false", *add, stdin="\0".join(new_files), env=env)
    return env
