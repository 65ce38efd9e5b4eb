"""Finding one change's work among all that the user's checkout holds."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sdd.backlog import claims
from sdd.backlog.stint import Stint
from sdd.delivery.repository.base import BASE_SETTING, Base
from sdd.delivery.repository.checkout import Checkout, TreeEntry
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES
from sdd.wording import shell_name

_BRANCHES = "sdd-apply/"


class OwnCheckout:
    """Paths are from the top of the repository. Looking changes neither files nor the index."""

    def __init__(self, base: Base, name: str) -> None:
        self._base = base
        self._name = name
        self._checkout = base.clone.checkout()
        self._report = base.project.prefix + Change(base.project, name).verification_path
        self._own_branch = _BRANCHES + claims.ref_key(base.project, name)

    @property
    def fork(self) -> str:
        """The newest commit of the base that the checkout has."""
        return self._base.clone.fork_point("HEAD", self._base.now.commit)

    @property
    def branch(self) -> str:
        return self._checkout.current_branch()

    @property
    def branch_for_new_work(self) -> str:
        """Never the base, where a commit of the agent's would be merged work, or the terms."""
        branch = self.branch
        if branch in ("", self._base.branch) or branch.startswith(_BRANCHES):
            return self._own_branch
        return branch

    def lacks_commits_of(self, branch: str) -> bool:
        tip = self._base.clone.tip(branch)
        return bool(tip) and not self._checkout.contains("HEAD", tip)

    def require_on(self, branch: str) -> None:
        if self.branch != branch:
            message = f"The checkout has left {branch}, where {self._name} is being built."
            fix = f"Run `sdd apply {shell_name(self._name)}`, which goes back there."
            raise SddError("off-branch", message, fix)

    @property
    def how_to_catch_up(self) -> str:
        return f"Run `{self._checkout.command('merge', str(self._base))}`, then try again."

    def work(self, stint: Stint) -> dict[str, TreeEntry]:
        """What differs from the base, committed or not, less what did so before the work began."""
        entries = {}
        for path, (_, entry) in self._checkout.differences(self.fork, self._snapshot()).items():
            is_earlier = stint.earlier_edits.get(path) == entry.id
            if not is_earlier and path != self._report and not self._is_in_a_draft(path):
                entries[path] = entry
        return entries

    def tree_of(self, work: Mapping[str, TreeEntry]) -> str:
        """The base's files, as far as the checkout has them, with only this work done to them."""
        with self._spare_index() as spare:
            spare.git("read-tree", self.fork)
            spare.stage_entries(work)
            return spare.git("write-tree")

    def commit(self, tree: str, message: str) -> str:
        """On no branch."""
        return self._base.clone.commit_tree(tree, [self.fork], message)

    def switch_to(self, branch: str) -> None:
        """It is made if it is missing. Uncommitted edits come along."""
        if self.branch == branch:
            return
        if not self._base.clone.tip(branch):
            self._checkout.git("switch", "-q", "--no-track", "-c", branch)
            self._checkout.git("config", f"branch.{branch}.{BASE_SETTING}", self._base.branch)
        elif not self._checkout.succeeds("switch", "-q", branch):
            message = f"The work is on {branch}, and git can't switch to that."
            fix = f"See what `{self._checkout.command('switch', branch)}` says."
            raise SddError("off-branch", message, fix)

    def return_to_base_branch(self) -> None:
        """Leave the branch that sdd made, unless it has commits or an edit is in the way."""
        base_branch = self._base.branch
        is_spent = self._checkout.contains(f"refs/heads/{base_branch}", "HEAD")
        if self.branch == self._own_branch and is_spent:
            self._checkout.attempt("switch", "-q", base_branch)
            self._checkout.attempt("branch", "-d", self._own_branch)

    def take_out(self, work: Mapping[str, TreeEntry]) -> None:
        """Undo what is uncommitted of this work, which must be safe on a branch by now."""
        entries = {}
        for path, (old, new) in self._checkout.differences("HEAD", self._snapshot()).items():
            is_saved = work.get(path) == new or path == self._report
            if is_saved and not old.is_gitlink and not new.is_gitlink:
                entries[path] = new
        if not entries:
            return
        self._checkout.stage_entries(entries)  # Git removes only the new files that it knows.
        restore = ("restore", "--source=HEAD", "--staged", "--worktree")
        from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
        self._checkout.git(*restore, *from_stdin, stdin="\0".join(entries))

    def _snapshot(self) -> str:
        """A tree of the files as they are."""
        with self._spare_index() as spare:
            spare.git("add", "--update")
            new_files = [path for path in spare.new_files() if not path.endswith("/")]
            spare.apply_to(new_files, "update-index", "--add", "--replace")
            return spare.git("write-tree")

    @contextmanager
    def _spare_index(self) -> Iterator[Checkout]:
        checkout = self._checkout
        with TemporaryDirectory(prefix="sdd-") as folder:
            index = Path(folder, "index")
            shutil.copy2(checkout.git_folder / "index", index)  # Git goes by the file's time too.
            yield replace(checkout, env={**checkout.env, "GIT_INDEX_FILE": str(index)})

    def _is_in_a_draft(self, path: str) -> bool:
        """Whether it belongs to a change that the base lacks, which is nobody's terms yet."""
        changes = f"{self._base.project.prefix}{CHANGES}/"
        name, slash, _ = path.removeprefix(changes).partition("/")
        if not path.startswith(changes) or not slash or f"{CHANGES}/{name}" == ARCHIVE:
            return False
        return name not in self._base.now.changes()
