"""A note of the tickets that are being saved, by which a killed run knows its own work again."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sdd import disk
from sdd.documents.pins import digest
from sdd.project.stores import Store


@contextmanager
def under_receipt(store: Store, change: str, texts: dict[str, str]) -> Iterator[None]:
    """Only a kill leaves the receipt behind."""
    digests = {name: digest([text]) for name, text in texts.items()}
    disk.write_text(_file(store, change), json.dumps(digests))
    try:
        yield
    finally:
        _file(store, change).unlink(missing_ok=True)


def tickets_of_killed_run(store: Store, change: str) -> dict[str, str]:
    """Their texts by name, if the run came far enough for all to be saved. Recover first."""
    texts = {}
    any_as_written = False
    for name, written in _read(store, change).items():
        ticket = store.read(name, "proposal") if store.taken(name) else None
        if not ticket:
            return {}
        texts[name] = ticket.text
        any_as_written |= digest([ticket.text]) == written
    if not any_as_written:  # They are the tickets that it was to replace.
        return {}
    return texts


def _read(store: Store, change: str) -> dict[str, object]:
    try:
        digests = json.loads(_file(store, change).read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    if not isinstance(digests, dict) or not all(map(str.isprintable, digests)):
        return {}
    return digests


def _file(store: Store, change: str) -> Path:
    return disk.state_folder(store.project.root) / f"receipt-{digest([change])}.json"
