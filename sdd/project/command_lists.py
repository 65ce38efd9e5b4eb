"""Reads `checks` and `setup`. A command is what its author typed, or is refused."""

import re

from sdd.documents.yamltext import Written
from sdd.project.typed_yaml import RawSetting, TypedLine, read_items, typed_lines

# The patterns are left for `re` to compile, since most configurations need few of them.
_PROGRAMS = (
    "sh|bash|zsh|pwsh|cd|export|source|echo|test|grep|git|make|just|task|cmake|ctest|bazel|docker"
    "|python[\\d.]*|pytest|tox|nox|ruff|mypy|pyright|flake8|pylint|black|pip3?|uvx?|poetry|pipenv"
    "|node|npm|npx|pnpm|yarn|bunx?|deno|tsc|eslint|prettier|jest|vitest|go|golangci-lint|cargo"
    "|mvn|gradle|sbt|bundle|rake|rspec|rubocop|composer|php|dotnet|mix|swift|dart|flutter"
    "|terraform|shellcheck|pre-commit|sdd|true|false|exit"
)
# A well-known program, a script, or a negation.
_COMMAND_START = (
    rf"(?:\w+=\S*\s+)*(?:{_PROGRAMS}|!|\.[\\/]\S*[^\s./]|\S+\.(?:sh|bash|bat|cmd|ps1|exe)"
    r"|(?:\S+/)?(?:bin|\.bin|scripts?|tools|ci|\.ci)/\S+)(?:\s|$)"
)
_QUOTED_OR_ESCAPED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\""""
_COMMENT = r"(?:^|\s)#.*"
_UNFINISHED_END = r"(?:[\\|&;({]|(?:^|[\s;])(?:do|then|else))$"
_OPTION_OR_OPERATOR = rf"(?!-(?:{_PROGRAMS})\s)--?\w|--(?:\s|$)|[|&<>;)]|\d>"
# A path, a glob, a quoted text or a usual folder.
_ARGUMENT = r"[\"'_]|\S*[/*:.]|(?:src|tests|lib|app|docs)(?:\s|$)"
# These change only the shell that runs them.
_ONLY_SETS_THE_SCENE = (
    r"(?:cd\s+\S+|(?:export\s+)?\w+=\S*|export(?:\s+\w+=\S*)+|(?:source|\.)\s+\S*(?:activate|env))"
)
_ONE_A_LINE = "Start each command with `- `, all indented alike."


def read_commands(setting: RawSetting) -> tuple[str, ...]:
    """Each command gets a shell of its own, so an item such as `cd web` joins those after it."""
    commands = []
    for item in read_items(setting):
        command = _command(setting, item)
        if command:
            _require_sound(setting, item, command)
            commands.append(command)

    joined = []
    scene = ""
    for position, command in enumerate(commands, 1):
        bare = _masked(command)
        sets_scene = re.fullmatch(_ONLY_SETS_THE_SCENE, bare) and not re.search("[;&|]", bare)
        if sets_scene and position < len(commands):
            scene += f"{command}; "
        else:
            joined.append(scene + command)
    return tuple(joined)


def looks_like_command(text: str) -> bool:
    return bool(re.match(_COMMAND_START, text))


def _command(setting: RawSetting, item: Written) -> str:
    is_negated = item.tag == "!" and item.style not in ("|", ">")
    if item.tag and not is_negated and not item.tag.endswith(":str"):
        fix = "Put the whole command in quotes, with a space after a `!` that negates it."
        raise setting.refusal("YAML takes a leading `!` for a tag, and drops it", fix, item.line)
    if item.style == "|":
        return item.strip()

    unfolded = _unfold(setting, item)
    if item.style in ("", ">"):
        return unfolded
    if is_negated:
        return f"! {item.strip()}"
    return item.strip()


def _unfold(setting: RawSetting, item: Written) -> str:
    """Join the lines as YAML does, provided that each goes on with the command before it."""
    lines = typed_lines(item)
    if item.style in ("'", '"'):
        opening = lines[0].text.partition(item.style)[2]
        lines[0] = lines[0]._replace(text=opening)
        lines[-1] = lines[-1]._replace(text=lines[-1].text.removesuffix(item.style))
    is_listed = item is not setting.value

    commands: list[str] = []
    earlier: list[TypedLine] = []  # The lines of the command in hand.
    for line in lines:
        if not line.text:
            earlier = []
        elif line.text.startswith("#") and item.style == ">":
            continue
        elif not earlier:
            commands.append(line.text)
            earlier = [line]
        elif _continues(commands[-1], earlier, line, is_listed):
            start = _without_comment(commands[-1]).removesuffix("\\").rstrip()
            commands[-1] = f"{start} {line.text}"
            earlier.append(line)
        else:
            problem = f"YAML joins `{line.text}` to the line above, and makes one command of them"
            fix = f"{_ONE_A_LINE} To go on with one command, write `- |` and end lines with `\\`."
            raise setting.refusal(problem, fix, line.number)
    return "\n".join(commands) or item.tag.partition("tag:")[0]


def _continues(command: str, earlier: list[TypedLine], line: TypedLine, is_listed: bool) -> bool:
    if re.match(r"-(?:\s|$)", line.text):
        return False
    if _has_open_quote(command) or re.search(_UNFINISHED_END, _without_comment(command)):
        return True
    if re.match(_OPTION_OR_OPERATOR, line.text):
        return True
    if looks_like_command(line.text) or line.text.split()[0] == command.split()[0]:
        return False
    if not is_listed:  # With no dash at all, lines are more likely a list than one command.
        return any(other.text.startswith("-") for other in earlier[1:])
    is_hanging = line.indent > earlier[0].indent
    return is_hanging or len(earlier) > 1 or bool(re.match(_ARGUMENT, line.text))


def _require_sound(setting: RawSetting, item: Written, command: str) -> None:
    problem, fix = _fault(item, command)
    if problem:
        raise setting.refusal(problem, fix, item.line)


def _fault(item: Written, command: str) -> tuple[str, str]:
    """What is wrong with a command and how to mend it; or two empty texts."""
    if all(line.strip()[:1] in ("#", "") for line in command.split("\n")):
        return "an item is only a comment, which would always pass", "Delete it."
    if command.startswith("-") or command == "!":
        fix = f"{_ONE_A_LINE} Put quotes around one that starts with `[`."
        return f"`{command.splitlines()[0]}` is not a command", fix
    if not item.style and item.is_before_comment and _has_open_quote(command):
        fix = "Write `- |`, and the command on the next line, indented."
        return f"YAML takes ` #` for a comment, which leaves only `{command}`", fix
    if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", command):
        problem = "YAML takes a backslash between double quotes for an escape"
        return problem, "Use single quotes, or double the backslash."
    if ", " in command and "\n" not in command and _lists_commands(command):
        return f"`{command}` is several commands with commas between", _ONE_A_LINE
    return "", ""


def _lists_commands(command: str) -> bool:
    first, *others = _masked(_without_comment(command)).split(", ")
    return not re.search(r"\becho\s", first) and any(map(looks_like_command, others))


def _masked(command: str) -> str:
    """The same length, with all that is quoted or escaped written as underscores."""
    return re.sub(_QUOTED_OR_ESCAPED, lambda quoted: "_" * len(quoted[0]), command)


def _without_comment(command: str) -> str:
    masked = _masked(command)
    comment = re.search(_COMMENT, masked)
    if not comment or re.search("[\"']", masked[: comment.start()]):
        return command
    return command[: comment.start()].rstrip()


def _has_open_quote(command: str) -> bool:
    return bool(re.search("[\"']", _masked(_without_comment(command))))
