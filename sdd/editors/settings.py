"""Adding our server to an editor's settings, leaving every other byte as it is."""

import json
import re
import textwrap
import tomllib
from itertools import islice
from typing import Any

import yaml

from sdd.editors.catalog import Editor

_SERVER_ENTRY = (
    r"^(?!\s*(?://|#)).*"  # A line that is no comment,
    r"""(?:"sdd"\s*:\s*\{|\[mcp_servers\.["']?sdd["']?\])"""  # with "sdd": { or [mcp_servers.sdd]
    r"|^sdd\s*="  # Or a key in a TOML table.
    r"""|^[^#\n]*\bname\s*=\s*["']sdd["']"""  # Or the name of a table in a list.
)
_MAX_GUESSES = 20


def snippet(path: str, editor: Editor) -> str:
    """Settings that hold nothing but our server."""
    servers = [editor.server] if editor.lists_servers else {"sdd": editor.server}
    if path.endswith(".yaml"):
        return yaml.safe_dump({editor.servers_key: servers}, sort_keys=False)
    if not _is_toml(path):
        return json.dumps({editor.servers_key: servers}, indent=2) + "\n"
    table = f"[{editor.servers_key}.sdd]\n"
    if editor.lists_servers:
        table = f"[[{editor.servers_key}]]\n"
    for key, value in editor.server.items():
        table += f"{key} = {_toml_value(value)}\n"
    return table


def _toml_value(value: object) -> str:
    """For our own values, that is JSON with another sign after each key."""
    return json.dumps(value, separators=(", ", " = "))


def has_server(text: str) -> bool:
    """Whether settings name a server `sdd`, even if they have comments and can't be parsed."""
    return bool(re.search(_SERVER_ENTRY, text, re.MULTILINE))


def with_server(path: str, text: str, editor: Editor) -> str | None:
    """The settings with our server in them, or None if that can't be done safely."""
    if not text.strip("\ufeff \t\r\n"):
        return _new_settings(path, editor)
    try:
        return _insert_server(path, text, editor)
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None  # They don't parse, or don't have the shape of settings.


def _new_settings(path: str, editor: Editor) -> str:
    text = snippet(path, editor)
    if not editor.settings_schema:
        return text
    return json.dumps({"$schema": editor.settings_schema} | json.loads(text), indent=2) + "\n"


def _insert_server(path: str, text: str, editor: Editor) -> str | None:
    """Where the entry goes is a guess; parsing the result proves it."""
    settings = _parse(path, text)
    entry = {"sdd": editor.server}
    if editor.lists_servers:
        servers = settings.get(editor.servers_key, [])
        names = [server.get("name") for server in servers]
        wanted = settings | {editor.servers_key: [*servers, editor.server]}
    else:
        names = servers = settings.get(editor.servers_key, {})
        wanted = settings | {editor.servers_key: servers | entry}
    if "sdd" in names:
        return text

    if _is_toml(path):
        # TOML can't add a table to a list that is written out, even an empty one.
        rest = re.sub(rf"(?m)^{editor.servers_key} *= *\[\] *\r?$\n?", "", text)
        guesses = [f"{rest.rstrip()}\n\n{snippet(path, editor)}"]
    elif editor.servers_key in settings:
        opening = rf'"{editor.servers_key}"\s*:\s*\{{'
        guesses = _json_insertions(text, entry, after=opening, depth=1)
    else:
        guesses = _json_insertions(text, {editor.servers_key: entry}, after=r"\{", depth=0)

    newline = "\r\n" if "\r\n" in text else "\n"
    for guess in guesses:
        edited = re.sub(r"(?<!\r)\n", newline, guess)
        if _parse(path, edited) == wanted:
            return edited
    return None


def _json_insertions(text: str, member: dict[str, Any], *, after: str, depth: int) -> list[str]:
    """For each match of `after`, which opens an object: the text with `member` first in it."""
    indent = _indent_of(text)
    margin = indent * depth
    member_text = json.dumps(member, indent=indent).removeprefix("{").removesuffix("\n}")
    member_text = textwrap.indent(member_text, margin)
    insertions = []
    for opening in islice(re.finditer(after, text), _MAX_GUESSES):
        head = text[: opening.end()]
        rest = text[opening.end() :]
        object_is_empty = rest.lstrip().startswith("}")
        if object_is_empty:
            insertions.append(f"{head}{member_text}\n{margin}{rest.lstrip()}")
        else:
            insertions.append(f"{head}{member_text},{rest}")
    return insertions


def _indent_of(json_text: str) -> str:
    first_key = re.search(r'\n([ \t]+)"', json_text)
    if first_key:
        return first_key[1]
    return "  "


def _parse(path: str, text: str) -> Any:
    text = text.removeprefix("\ufeff")
    if _is_toml(path):
        return tomllib.loads(text)
    return json.loads(text)


def _is_toml(path: str) -> bool:
    return path.endswith(".toml")
