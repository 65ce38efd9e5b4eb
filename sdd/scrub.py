"""Taking secrets out of text that is to be committed, pushed or shown.

Scrub a text before cutting it short: half a secret can't be recognised.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote

import platformdirs

from sdd.documents.escape import printable
from sdd.secret_shapes import COMMON_WORDS, TextSpan, assigned_spans, secret_spans

MARK = "[redacted]"

_SECRET_NAME = re.compile(
    r"PASSWORD|PASSWD|PASSPHRASE|SECRET|CREDENTIAL|WEBHOOK|(?:TOKEN|APIKEY|ACCESSKEY)(?![A-Z])"
    r"|(?<![A-Z])(?:KEYS?|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|SALT|JWT|CREDS)(?![A-Z])|_PWD?$"
)
# These say where a secret is or what it is for, or hold the half of it that is public.
_HARMLESS_NAME = re.compile(
    r"_(?:FILE|PATH|DIR|SOCK|NAME|ID|USER|USERNAME|TYPE|METHOD|MODE|PROVIDER|BACKEND|HOST|DOMAIN"
    r"|HEADER|PREFIX|ALGORITHM|REGION|ISSUER|AUDIENCE|SCOPES?|TTL|TIMEOUT|EXPIRY|LENGTH)$"
    r"|PUBLIC|PUBLISHABLE|^GIT_CONFIG_KEY_|(?:CACHE|PROJECT|SORT|PRIMARY|PARTITION)_KEY$"
)
_URL_USER = re.compile(r"://(?P<user>[^\s/:@]*+)(?::(?!\d+/)(?P<password>[^\s,]{1,500}))?@")
_ENV_LINE = re.compile(r"^[ \t]*(?:export )?(\w+) ?= ?[\"']?([^\s\"'$][^\s\"']*)", re.MULTILINE)
_MIN_LENGTH = 6
_MIN_WORD_LENGTH = 8  # A shorter word or number would be found in any text.
# For each number of kinds of character, the length from which a value is no accident.
_DISTINCTIVE_LENGTHS = {0: 20, 1: 20, 2: 12, 3: 8}
# Those that `printable` would take only the first byte of: titles, links and character sets.
_LONG_ESCAPE = re.compile(r"\x1b(?:\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?|\[[0-?]*+[ -/]*+[@-~]|\(B)")


def scrub(text: str, keep_lines: bool = False) -> str:
    """The text with each secret replaced by a mark. With `keep_lines`, no line moves."""
    spans = sorted([*_variable_spans(text), *secret_spans(text)])
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        if start > position or not pieces:  # Secrets that touch or overlap share one mark.
            pieces += [text[position:start], MARK]
        if keep_lines:
            pieces.append("\n" * text.count("\n", max(position, start), end))
        position = max(position, end)
    pieces.append(text[position:])
    return "".join(pieces)


def safe_text(output: str) -> str:
    """Without terminal escapes, and only then without secrets, since a colour can split one."""
    lines = output.replace("\r\n", "\n").replace("\r", "\n")
    return scrub(printable(_LONG_ESCAPE.sub("", lines)))


def scrub_for_git(text: str) -> str:
    """Also without this machine's home and state folders, for what is committed or pushed."""
    state = os.environ.get("SDD_STATE_DIR") or platformdirs.user_state_dir("sdd")
    text = without_folder(scrub(text), Path(state), "[state]")
    return without_folder(text, Path(os.path.expanduser("~")), "~")


def secret_variables(*folders: Path) -> list[tuple[str, str]]:
    """The name and value of each secret that is so distinctive that a copy of it is a leak.

    They are the environment's, and those in the folders' `.env` files. Of a key that has many
    lines, one stands for the rest, since a copy may be indented or escaped.
    """
    variables = list(os.environ.items())
    for folder in folders:
        for file in folder.glob(".env*"):
            with suppress(OSError):
                if file.is_file():
                    variables += _ENV_LINE.findall(file.read_text("utf-8-sig", "replace"))
    secrets = []
    for name, secret in _variable_secrets(variables):
        line = max(reversed(secret.splitlines()), key=len).strip()
        if _is_distinctive(line):
            secrets.append((name, line))
    return secrets


def _variable_spans(text: str) -> Iterator[TextSpan]:
    for _, secret in _variable_secrets(os.environ.items()):
        for spelling in _spellings(secret):
            for match in re.finditer(re.escape(spelling), text):
                yield match.span()


def _variable_secrets(variables: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for name, value in variables:
        for secret in _secrets_in(name.upper(), value.strip()):
            if not _is_ordinary(secret):
                yield name, secret


def _secrets_in(name: str, value: str) -> Iterator[str]:
    """The whole value if the name says so, and then any password that is a part of it."""
    is_address = "://" in value and "WEBHOOK" not in name
    if _SECRET_NAME.search(name) and not _HARMLESS_NAME.search(name) and not is_address:
        yield value
    for start, end in assigned_spans(value):
        yield value[start:end]
    for match in _URL_USER.finditer(value):
        if match["password"]:
            yield match["password"]
        elif _is_distinctive(match["user"]):
            yield match["user"]


def _is_ordinary(value: str) -> bool:
    if len(value) < _MIN_LENGTH or value.casefold() in COMMON_WORDS:
        return True
    if value.isalpha() or value.isdigit():
        return len(value) < _MIN_WORD_LENGTH
    return os.path.isabs(value) and os.path.exists(value)


def _is_distinctive(value: str) -> bool:
    """A placeholder such as `test-secret-123` isn't, since tests and examples may well hold it."""
    words = re.findall(r"[^\W\d_]+|\d{5,}", value.casefold())
    if COMMON_WORDS.issuperset(words):
        return False
    kinds = sum(bool(re.search(kind, value)) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return len(value) >= _DISTINCTIVE_LENGTHS[kinds]


def _spellings(secret: str) -> set[str]:
    """As it is, and as a URL, JSON or a Python traceback would have it."""
    spellings = set()
    for form in (secret, unquote(secret)):
        raw = os.fsencode(form)
        spellings |= {form, json.dumps(form)[1:-1], repr(form)[1:-1]}
        for encoded in (quote(raw), quote(raw, safe=""), quote_plus(raw)):
            spellings |= {encoded, re.sub("%..", lambda code: code[0].lower(), encoded)}
    return spellings


def without_folder(text: str, folder: Path, mark: str) -> str:
    """Only where a path starts with it. A link such as `[4](/app/a.py#L4)` is no such path."""
    names = set()
    for path in (folder.absolute(), folder.resolve()):
        if path.name:  # Some containers have / for a home.
            names |= {str(path), path.as_posix(), json.dumps(str(path))[1:-1]}
    for name in sorted(names, key=len, reverse=True):
        text = re.sub(rf"(?<![\w.~\]])(?<!\]\(){re.escape(name)}(?![\w-]|\.\w)", mark, text)
    return text
