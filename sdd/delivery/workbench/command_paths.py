"""The paths that a command's own words name.

Unlike `shell/`, this looks into substitutions, reads cmd.exe's lines too, and never gives up.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from sdd.delivery.workbench.checkouts import Checkouts
from sdd.delivery.workbench.launchers import quote

_ESCAPE = "" if os.name == "nt" else r"\\.|"
_QUOTED = re.compile(rf"""'([^']*)'|"((?:{_ESCAPE}[^"])*+)"|({_ESCAPE}(?!))""", re.DOTALL)
_TOKEN = re.compile(
    rf"""(?P<comment>\#[^\n]*)
    |(?P<redirection>\d*>[>&|]?\s*[^\s;&|()`]*)
    |(?P<separator>[;&|()`\n])
    |(?P<word>(?:'[^']*'|"(?:{_ESCAPE}[^"])*+"|{_ESCAPE}[^\s;&|()`<>])+)""",
    re.VERBOSE | re.DOTALL,
)
_VARIABLE = re.compile(r"\$\{?(\w+)\}?|%(\w+)%")
_OPTION_OR_NAME = re.compile(r"^(?:[\w.-]+=|-[A-Za-z](?=[/\\]))")  # `--rootdir=`, `X=` or `-I`
_STRING_IN_CODE = re.compile(r"""["']([^"']+)["']""")
_FROM_WILDCARD = re.compile(r"[^/\\]*[*?].*")
_ASSIGNMENT = re.compile(r"\w+=")
_SHELLS = ("sh", "bash", "dash", "zsh")
_TAKE_SCRIPT = (".", "source", *_SHELLS)
_RUN_NO_CODE = ("echo", "printf")
_MAX_SCRIPT_BYTES = 100_000
# After one of these, a `.venv` or a `node_modules` that was missing may be there.
_MAY_INSTALL = re.compile(
    r"\b(cd|\w*venv|virtualenv|uv|poetry|pdm|pipenv|hatch|conda|\w*mamba|pixi|p?npm|yarn|bun"
    r"|make|just|task|\w*sh|ln|cp|tar|install|setup|bootstrap)\b"
)


class Word(NamedTuple):
    text: str  # Without its quotes, and with its variables filled in.
    start: int
    end: int


def named_paths(command: str, env: Mapping[str, str]) -> Iterator[str]:
    """Whatever may be a path, the strings in a program's text after `node -e` included."""
    for words in _simple_commands(command, env):
        texts = [word.text for word in words]
        if os.path.basename(texts[0]) in _RUN_NO_CODE:
            continue
        follows_shell = False
        for previous, text in zip(["", *texts], texts, strict=False):
            if follows_shell and re.fullmatch(r"-[a-z]*c", previous):
                yield from named_paths(text, env)
            else:
                yield from _OPTION_OR_NAME.sub("", text).split(os.pathsep)
                yield from _STRING_IN_CODE.findall(text)
            follows_shell |= os.path.basename(text) in _SHELLS


def reached_paths(
    command: str, root: Path, env: Mapping[str, str], checkouts: Checkouts
) -> list[str]:
    """The paths by which a command would use another checkout's code."""
    reached = []
    for path in named_paths(command, env):
        leaves_root = os.path.isabs(path) or path.startswith(os.pardir)
        whole_path = os.path.join(root, _FROM_WILDCARD.sub("", path))
        if leaves_root and "\0" not in path and checkouts.is_other_code(whole_path):
            reached.append(path)
    return reached


def shell_scripts(command: str, root: Path) -> Iterator[tuple[str, str]]:
    """The name and the text of each shell script of the work that a command runs."""
    for words in _simple_commands(command, {}):
        name = _program_or_script(words)
        file = root / name
        if os.path.isabs(name) or not os.path.isfile(file) or not os.access(file, os.R_OK):
            continue
        with file.open("rb") as script:
            text = script.read(_MAX_SCRIPT_BYTES).decode("utf-8", "replace")
        if name.endswith(".sh") or re.match(r"#!.*sh\b", text):
            yield name, text


def replace_paths(command: str, env: Mapping[str, str], replacement: Callable[[str], str]) -> str:
    """Replace each word that is a whole path, unless its replacement is ""."""
    for words in reversed(_simple_commands(command, env)):
        for word in reversed(words):
            new_path = os.path.isabs(word.text) and replacement(word.text)
            if new_path:
                command = command[: word.start] + quote(new_path) + command[word.end :]
    return command


def programs_left_behind(
    commands: tuple[str, ...], root: Path, users_root: Path, checkouts: Checkouts
) -> list[str]:
    """The programs named by a relative path that only the user's checkout has."""
    left_behind = []
    is_first = True
    for words in _simple_commands("\n".join(commands), {}):
        program = _program_or_script(words)
        users_file = users_root / program
        is_missing = os.path.isfile(users_file) and not os.path.exists(root / program)
        stays_missing = is_first or checkouts.is_tool(users_file.parent)
        if os.path.dirname(program) and is_missing and stays_missing:
            left_behind.append(program)
        first, *others = [word.text for word in words]
        if _MAY_INSTALL.search(" ".join([os.path.basename(first), *others])):
            break
        is_first = False
    return left_behind


def _program_or_script(words: list[Word]) -> str:
    texts = [word.text for word in words if not _ASSIGNMENT.match(word.text)]
    if texts and texts[0] in _TAKE_SCRIPT:
        texts = [text for text in texts[1:] if not text.startswith("-")]
    return next(iter(texts), "")


def _simple_commands(command: str, env: Mapping[str, str]) -> list[list[Word]]:
    commands: list[list[Word]] = [[]]
    for token in _TOKEN.finditer(command):
        if token["separator"]:
            commands.append([])
        elif token["word"]:
            commands[-1].append(Word(_meaning(token["word"], env), *token.span()))
    return [words for words in commands if words]


def _meaning(word: str, env: Mapping[str, str]) -> str:
    unquoted = _QUOTED.sub(lambda match: match[1] or match[2] or (match[3] or "")[1:], word)
    filled_in = _VARIABLE.sub(lambda match: env.get(match[1] or match[2], match[0]), unquoted)
    return os.path.expanduser(filled_in)
