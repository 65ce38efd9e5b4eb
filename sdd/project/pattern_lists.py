"""Reads `exclude` and `sensitive`. A pattern works as it was written, or is refused."""

import re

from sdd.codebase.patterns import PathPattern, spellings
from sdd.documents.yamltext import Written
from sdd.errors import SddError
from sdd.project.typed_yaml import RawSetting, read_items, typed_lines

MAX_PATTERN_CHARACTERS = 1000

_QUOTES = "\"'`“”‘’"
_DASHES = re.compile(r"^(?:-(?:\s+|$))+")
_COMMENT = re.compile(r"(?:^|(?<!\\)\s)#(?:\s.*|$)|(?<!\\)\s#.*")
_BRACKETED_LIST = re.compile(r"\[([^\[\]]*[,/\"'][^\[\]]*)\]")
# Up to a comma or a semicolon that is neither escaped nor between braces or brackets.
_ONE_OF_SEVERAL = re.compile(r"(?:\\.|\{(?:[^{}]|\{[^{}]*\})*\}|\[[^\[\]]*\]|[^,;])+")
# In double quotes, `dumps\new` holds a line break. One after a slash or a star was meant.
_ESCAPED_LETTER = re.compile(r"(?<!\\)(?:\\\\)*\\(?:[0abtvfreNLP_]|(?<![/*]\\)n(?!\"$))")
_EXTENSION = re.compile(r"(?:\.[A-Za-z0-9]{1,10}){1,2}")
# The folders of tools, whose names also end files that nobody means, such as `build.gradle`.
_TOOL_FOLDERS = (".gradle", ".config", ".cache", ".local", ".build", ".bundle", ".cmake", ".nix")
# How other tools say "from the root": `<rootDir>/`, `${workspaceFolder}/` or `$PWD/`.
_ROOT_VARIABLE = re.compile(
    r"(?:<|\$[{(]?)\w*(?:root|workspace|project|basedir|[pc]wd)\w*[>})]?(?=[\\/])", re.IGNORECASE
)

_AS_GITIGNORE = "Write it as in .gitignore, such as `private/` or `'*.sql'`."
_FROM_ROOT = "Write it from the folder that holds openspec/, such as `private/`."
# What a pattern can't be: how to tell, what it is called, and what to do.
_FAULTS = (
    (r"^(?:[A-Za-z]:[\\/]|~[\\/]|\\\\|\$\{?HOME\b|%\w+%|\w+://)", "an absolute path", _FROM_ROOT),
    (
        r"(?:^|[\\/])\.\.(?:[\\/]|$)",
        "a path with `..` in it",
        f"{_FROM_ROOT} Write a path outside that folder from the top of the repository.",
    ),
    (
        r"^\^|[\w)*/]\$$(?<!/\$)|\||\(\?|[.\]]\+(?!\w)|\\[dws][+{]|\.[*+]\\\."
        r"|^\.\*(?:/.|.+\.\*$)|\w/\.\*$",
        "a regular expression",
        _AS_GITIGNORE,
    ),
    (r"^[\w.-]+:(?:\s|$)", "a setting", "Indent it as far as the other settings."),
    (
        r"(?:/\**|\.[A-Za-z]{1,8}|[\"'])\s+(?!\(?\d|copy\b)\S|\s\.?/",
        "several patterns with spaces between",
        "Put commas between them. If the space is part of a name, put a backslash before it.",
    ),
    (r"[\x00-\x1f]|^[\s\\]*$", "not a path", _AS_GITIGNORE),
)


def read_patterns(setting: RawSetting) -> tuple[PathPattern, ...]:
    patterns = []
    for item in read_items(setting):
        for line, text in _lines(setting, item):
            if len(text) > MAX_PATTERN_CHARACTERS:
                problem = f"a line has over {MAX_PATTERN_CHARACTERS:,} characters"
                raise setting.refusal(problem, "Put each pattern on a line of its own.", line)
            patterns += _patterns_on(text, line)
    for pattern in patterns:
        _require_sound(setting, pattern)
    return tuple(patterns)


def _lines(setting: RawSetting, item: Written) -> list[tuple[int, str]]:
    """No path runs over two lines, so each line counts alone, however YAML would fold them."""
    if item.style not in ("'", '"'):
        lines = typed_lines(item)
        return [(line.number, line.text) for line in lines if not line.text.startswith("#")]

    if item.style == '"' and any(_ESCAPED_LETTER.search(text) for text in item.source):
        problem = "YAML takes a backslash between double quotes for an escape"
        raise setting.refusal(problem, "Write `/` between folders, one pattern a line.", item.line)
    negation = "!" if item.tag == "!" else ""
    if len(item.source) > 1 and "\\" not in "".join(item.source):
        return [(line.number, line.text.strip(item.style)) for line in typed_lines(item)]
    return [(item.line, negation + text) for text in item.split("\n")]


def _patterns_on(text: str, line: int) -> list[PathPattern]:
    whole = _DASHES.sub("", _COMMENT.sub("", text).strip())
    if bracketed := _BRACKETED_LIST.fullmatch(whole):
        whole = bracketed[1]
    pieces = [_unquoted(piece) for piece in _ONE_OF_SEVERAL.findall(whole)]

    patterns: list[PathPattern] = []
    for piece in filter(None, pieces):
        pattern = PathPattern(piece)
        pattern.line = line
        if piece.startswith("-"):  # A list's dash, with the space after it left out.
            pattern.also += (_unquoted(piece[1:]),)
        if _EXTENSION.fullmatch(piece) and piece.lower() not in _TOOL_FOLDERS:
            pattern.also += (f"*{piece}",)
        if variable := _ROOT_VARIABLE.match(piece.removeprefix("!")):
            pattern.also += (variable.string[variable.end() :],)
        if len(pieces) > 1 and not patterns:  # A comma may also be part of one name.
            pattern.also += (whole,)
        patterns.append(pattern)
    return patterns


def _unquoted(text: str) -> str:
    text = text.strip().strip(_QUOTES).strip()
    if text.startswith("!"):
        return "!" + text[1:].strip().strip(_QUOTES)
    return text


def _require_sound(setting: RawSetting, pattern: PathPattern) -> None:
    path = pattern.removeprefix("!")
    if not re.fullmatch(r"[\w*/-]+(?:\.\w+)?", path):  # Most are this plain, and have no fault.
        for sign, name, fix in _FAULTS:
            if re.search(sign, path):
                raise setting.refusal(f"`{pattern}` is {name}", fix, pattern.line)
    try:
        spellings(pattern)
    except SddError as error:
        error.line = pattern.line
        raise
