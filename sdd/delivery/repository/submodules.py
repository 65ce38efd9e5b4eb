"""The submodules in a delivery's worktrees: listing them, and filling them from local copies.

Each is a clone of its own, inside the worktree. `git submodule` is not used, since it would write
to the user's configuration and go to the network.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sdd import disk
from sdd.delivery.repository.checkout import GITLINK_MODE, Checkout, TreeEntry
from sdd.delivery.repository.clone import Clone
from sdd.delivery.repository.whole_checkout import remove_folder
from sdd.errors import OutsideError

# In a submodule: where sdd last saw its HEAD agree with the repository around it.
_PLACED = "refs/sdd/placed"
# In a submodule: the commits that are known to exist somewhere else too.
ELSEWHERE = "refs/sdd/elsewhere/"
_FETCH = ("fetch", "-q", "--no-tags", "--no-recurse-submodules", "--")
_HOST = re.compile(r"[^/\\]{2,}:")  # How `https://host/x` and `git@host:x` begin, but not `C:`.


@dataclass(frozen=True)
class Submodule:
    """A gitlink in the index of `parent`. It has no `name` or `url` unless `.gitmodules` has it."""

    clone: Clone
    parent: Checkout
    outer: "Submodule | None"  # The submodule that it lies in.
    path: str
    commit: str
    name: str
    url: str

    @property
    def folder(self) -> Path:
        return self.parent.top / self.path

    @property
    def checkout(self) -> Checkout:
        return self.parent.confined(self.folder)

    @property
    def label(self) -> str:
        """Its path from the top of the worktree."""
        if self.outer:
            return f"{self.outer.label}/{self.path}"
        return self.path

    @property
    def is_populated(self) -> bool:
        return (self.folder / ".git").exists()

    @property
    def is_empty(self) -> bool:
        return self.folder.is_dir() and not any(self.folder.iterdir())

    @property
    def address(self) -> str:
        """Where a fresh clone gets it from."""
        if not self.url.startswith(("./", "../")):
            return self.url
        if self.outer:
            return resolve_address(self.outer.address, self.url)
        own_address = _remote_address(self.clone.checkout(), self.clone.remote)
        return resolve_address(own_address or str(self.clone.top), self.url)

    def inner(self) -> list["Submodule"]:
        if not self.is_populated:
            return []
        return submodules(self.clone, self.checkout, outer=self)

    def intended_commit(self) -> str:
        """Its HEAD, unless that has only been left behind, as by a merge that moved the gitlink."""
        head = self.checkout.commit_id("HEAD")
        if not head or head == self.checkout.commit_id(_PLACED):
            return self.commit
        return head


def submodules(clone: Clone, parent: Checkout, outer: Submodule | None = None) -> list[Submodule]:
    """Those of one checkout, without the ones inside them."""
    links = {path: entry.id for path, entry in parent.index_entries().items() if entry.is_gitlink}
    if not links:
        return []
    declared = declarations(parent)
    found = []
    for path, commit in links.items():
        name, url = declared.get(path, ("", ""))
        found.append(Submodule(clone, parent, outer, path, commit, name, url))
    return found


def with_inner(modules: Sequence[Submodule]) -> Iterator[Submodule]:
    """Each one after those inside it, which is the order in which their work must be pushed."""
    for module in modules:
        yield from with_inner(module.inner())
        yield module


def declarations(checkout: Checkout, commit: str = "") -> dict[str, tuple[str, str]]:
    """By path, the name and the address that `.gitmodules` gives, on disk or in a commit."""
    if commit and checkout.succeeds("cat-file", "-e", f"{commit}:.gitmodules"):
        listing = checkout.paths("config", "--list", "--blob", f"{commit}:.gitmodules")
    elif not commit and (checkout.top / ".gitmodules").is_file():
        listing = checkout.paths("config", "--list", "--file", ".gitmodules")
    else:
        return {}
    values = dict(line.partition("\n")[::2] for line in listing)
    declared = {}
    for key, path in values.items():
        if match := re.fullmatch(r"submodule\.(.+)\.path", key):
            declared[path.rstrip("/")] = (match[1], values.get(f"submodule.{match[1]}.url", ""))
    return declared


def resolve_address(parent: str, relative: str) -> str:
    """An address such as `../lib.git`, as git reads it beside the parent repository's."""
    address = parent.rstrip("/")
    for step in relative.rstrip("/").split("/"):
        if step == "..":
            cut = max(address.rfind("/"), address.rfind("\\"), address.rfind(":") + 1)
            address = address[:cut]
        elif step != ".":
            separator = "" if address.endswith(":") else "/"
            address += separator + step
    return address


def _remote_name(checkout: Checkout) -> str:
    names = checkout.git("remote").splitlines()
    if "origin" in names:
        return "origin"
    return next(iter(names), "")


def _remote_address(checkout: Checkout, remote: str) -> str:
    """In a form that works from any folder; "" if the checkout has no remote."""
    address = checkout.ask("config", f"remote.{remote or _remote_name(checkout)}.url")
    if address and not _HOST.match(address):
        return os.path.normpath(checkout.top / address)
    return address


def place_submodules(modules: Sequence[Submodule], sources: Sequence[Path]) -> None:
    """Bring each to the commit that the index names, unless it holds something else on purpose.

    An empty one is filled if one of the `sources`, other checkouts of its parent, has it filled.
    """
    for module in modules:
        if not module.name:
            continue
        copies = _copies(module, sources)
        if module.is_empty and copies:
            _fill(module, copies)
        elif module.is_populated and module.intended_commit() == module.commit:
            _move(module, copies)
        place_submodules(module.inner(), copies)


def _copies(module: Submodule, sources: Sequence[Path]) -> list[Path]:
    """They are found by name, since the work may have moved the submodule."""
    copies = []
    for source in filter(Path.is_dir, sources):
        for path, (name, _url) in declarations(module.clone.checkout(source)).items():
            if name == module.name and (source / path / ".git").exists():
                copies.append(source / path)
    return copies


def _fill(module: Submodule, copies: list[Path]) -> None:
    """It is moved into place when whole, so that a kill can't leave what looks like edits."""
    outermost = module
    while outermost.outer:
        outermost = outermost.outer
    draft = Path(f"{outermost.parent.top}.submodule")
    remove_folder(draft)
    try:
        _clone_copy(module, copies, draft)
        module.folder.rmdir()
        disk.rename(draft, module.folder)
    finally:
        remove_folder(draft)


def _clone_copy(module: Submodule, copies: list[Path], draft: Path) -> None:
    """The clone gets the copy's remote for its own, so that nothing is ever pushed to the copy."""
    source = module.clone.checkout(copies[0])
    module.clone.git("clone", "-q", "--no-checkout", "-o", "origin", str(source.top), str(draft))
    checkout = module.parent.confined(draft)
    _obtain(module, checkout, copies)
    checkout.git("checkout", "-q", "--force", "--detach", module.commit)
    checkout.git("update-ref", _PLACED, module.commit)

    remote = _remote_name(source)
    copied_refs = checkout.git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")
    deletions = "".join(f"delete {ref}\n" for ref in copied_refs.splitlines())
    checkout.git("update-ref", "--no-deref", "--stdin", stdin=deletions)
    if remote:
        refspec = f"+refs/remotes/{remote}/*:refs/remotes/origin/*"
        checkout.attempt(*_FETCH, "origin", refspec)
    address = _remote_address(source, remote) or module.address
    checkout.git("config", "remote.origin.url", address)


def _move(module: Submodule, copies: list[Path]) -> None:
    checkout = module.checkout
    if checkout.commit_id("HEAD") != module.commit:
        if not checkout.commit_id(module.commit):
            _obtain(module, checkout, copies)
        checkout.git("checkout", "-q", "--detach", module.commit)
    checkout.git("update-ref", _PLACED, module.commit)


def _obtain(module: Submodule, checkout: Checkout, copies: list[Path]) -> None:
    """See that the checkout has the submodule's commit, from somewhere that keeps it too."""
    commit = module.commit
    requests = _places_to_fetch(module, copies)
    while not checkout.commit_id(commit):
        request = next(requests, None)
        if not request:
            message = (
                f"The submodule {module.label} needs the commit {commit[:12]}, "
                "which can't be had from your copy of it or from its remote."
            )
            fix = f"Push the commit to that remote, or fetch it into your own {module.label}."
            raise OutsideError("submodule-missing", message, fix)
        checkout.over_network(*_FETCH, *request)
    checkout.git("update-ref", ELSEWHERE + commit, commit)


def _places_to_fetch(module: Submodule, copies: list[Path]) -> Iterator[tuple[str, str]]:
    """An address and a refspec, the nearest first."""
    for copy in copies:
        yield str(copy), module.commit
    addresses = [_remote_address(module.clone.checkout(copy), "") for copy in copies]
    for address in dict.fromkeys(filter(None, [*addresses, module.address])):
        yield address, module.commit
        yield address, "+refs/heads/*:refs/remotes/origin/*"  # Not every server takes an id.


def empty_used_submodules(modules: Sequence[Submodule]) -> None:
    """Throw away the content of each that isn't just as a fresh checkout would have it."""
    for module in modules:
        if not all(map(_is_pristine, with_inner([module]))):
            remove_folder(module.folder)
            module.folder.mkdir(exist_ok=True)


def _is_pristine(module: Submodule) -> bool:
    if not module.is_populated:
        return module.is_empty
    checkout = module.checkout
    if checkout.commit_id("HEAD") != module.commit or any(checkout.index_flags()):
        return False
    return not checkout.git("status", "--porcelain", "--ignored", "--untracked-files=normal")


def stage_gitlinks(modules: Sequence[Submodule]) -> None:
    """Record each populated submodule's commit, even where a setting tells git to ignore it."""
    for module in modules:
        if module.name and module.is_populated:
            entry = TreeEntry(GITLINK_MODE, module.intended_commit())
            module.parent.stage_entries({module.path: entry})
