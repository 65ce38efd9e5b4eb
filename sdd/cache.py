"""A project's small caches, each one JSON object. One that can't be used is only a miss."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sdd import disk


def read_cache(root: Path, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads((disk.cache_folder(root) / name).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def write_cache(root: Path, name: str, content: Mapping[str, object]) -> None:
    folder = disk.cache_folder(root)
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        disk.write_text(folder / name, json.dumps(content))
