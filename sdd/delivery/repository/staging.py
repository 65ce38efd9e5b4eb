"""Staging all that a worktree holds, which is more than `git add -A` can be trusted with."""

from collections.abc import Collection

from sdd.delivery.repository.checkout import Checkout
from sdd.delivery.repository.clone import Clone
from sdd.delivery.repository.submodules import declarations, stage_gitlinks, submodules
from sdd.delivery.repository.whole_checkout import make_whole


def stage_everything(clone: Clone, checkout: Checkout, *, hidden: Collection[str]) -> None:
    """The `hidden` files stay as they are, and a repository that is no submodule is left out."""
    make_whole(checkout, leaving=hidden)
    modules = submodules(clone, checkout)
    # A gitlink that `.gitmodules` doesn't know would hide whatever is in its folder.
    hiding = [module.path for module in modules if not module.name and not module.is_empty]
    checkout.apply_to(hiding, "update-index", "--force-remove")
    checkout.git("add", "--update")
    stage_gitlinks(modules)

    new = checkout.new_files()
    files = [path for path in new if not path.endswith("/")]
    new_modules = [path for path in declarations(checkout) if f"{path}/" in new]
    checkout.apply_to(files + new_modules, "update-index", "--add", "--replace")
