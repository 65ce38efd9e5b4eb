"""What OpenSpec keeps for the user, outside any project: schemas, and the registry of stores."""

import os
import sys
from pathlib import Path

from sdd.errors import SddError


def data_folder() -> Path:
    """OpenSpec follows XDG on macOS too, so this is not the platform's own folder."""
    return _folder("XDG_DATA_HOME", on_windows="LOCALAPPDATA", elsewhere="~/.local/share")


def read_users_file(path: Path) -> str | None:
    """None if there is none. Links are followed here: they are the user's own."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        message = f"This can't be read: {error.strerror}."
        raise SddError("unreadable", message, "Check its permissions.", path=str(path)) from None


def registered_stores() -> dict[str, Path]:
    """Each store's folder, by its id."""
    from sdd.documents import yamltext

    path = data_folder() / "stores" / "registry.yaml"
    text = read_users_file(path) or ""
    try:
        stores = yamltext.load(text).get("stores") or {}
        return {id: Path(store["backend"]["local_path"]) for id, store in stores.items()}
    except (SddError, AttributeError, KeyError, TypeError):
        message = "OpenSpec's registry of stores is damaged."
        fix = "Mend it, or delete it and run `openspec store register PATH` for each store."
        raise SddError("store-unknown", message, fix, path=str(path)) from None


def default_store() -> str:
    """The id of the store that OpenSpec uses where there is no `openspec/`, or nothing."""
    import json

    folder = _folder("XDG_CONFIG_HOME", on_windows="APPDATA", elsewhere="~/.config")
    try:
        settings = json.loads(read_users_file(folder / "config.json") or "{}")
        return str(settings.get("defaultStore") or "")
    except (ValueError, AttributeError):  # OpenSpec goes by its defaults then, too.
        return ""


def _folder(variable: str, *, on_windows: str, elsewhere: str) -> Path:
    home = os.environ.get(variable)
    if not home and sys.platform == "win32":
        home = os.environ.get(on_windows)
    return Path(home or os.path.expanduser(elsewhere), "openspec")
