"""Two runs on one change: the one that comes second to save must not mix its work with the first's.

Each look here is made under the store's lock, which is then held until the write.
"""

from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins
from sdd.errors import SddError
from sdd.project.stores import Store
from sdd.wording import shell_name

# Which run wrote an exploration. A person's edits, and `sdd check --fix`, leave it as it is.
Edition = tuple[str, ...]


def edition_of(document: Document | None) -> Edition:
    """Nothing, if no run is known to have written it."""
    if not document:
        return ()
    try:
        return read_pins(document).written
    except SddError:
        return ()


def saved_edition(store: Store, change: str) -> Edition:
    if not change or store.backend == "none":
        return ()
    return edition_of(store.read(change, "exploration"))


def require_edition(store: Store, change: str, expected: Edition) -> None:
    if saved_edition(store, change) not in ((), expected):
        raise another_run_saved(change)


def require_still_there(store: Store, change: str) -> None:
    """For a run that began from a saved exploration. Saving would bring the change back."""
    if store.backend != "none" and not store.taken(change):
        message = f"{change} was dropped, renamed or deleted meanwhile, so this run saved nothing."
        raise SddError("no-such-change", message, "`sdd list` shows the open changes.")


def another_run_saved(change: str) -> SddError:
    message = f"Another run saved an exploration of {change} meanwhile, so this one saved nothing."
    fix = f"See what is there with `sdd show {shell_name(change)}`."
    return SddError("explored-meanwhile", message, fix)
