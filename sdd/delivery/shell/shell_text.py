"""A check or a setup command as its author meant it, and the programs that it needs."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sdd.delivery.shell.cmd_line import cmd_line, cmd_parts
from sdd.delivery.shell.shell_syntax import ShellCommand, Statement, parse, simple_commands
from sdd.delivery.shell.shell_tokens import UnknownSyntaxError
from sdd.delivery.shell.strict_script import needs_bash, strict_script
from sdd.process import find

_BUILT_IN = re.compile(
    r"[.:\[]|alias|bg|break|builtin|cd|command|continue|declare|echo|eval|exec|exit|export|false"
    r"|fg|getopts|hash|jobs|kill|let|local|mapfile|popd|printf|pushd|pwd|read|readonly|return|set"
    r"|shift|shopt|source|test|times?|trap|true|type|typeset|ulimit|umask|unalias|unset|wait"
)
_BUILT_INTO_CMD = re.compile(
    r"(?i)assoc|call|cd|chdir|cls|copy|date|del|dir|echo\W?|endlocal|erase|exit|for|ftype|goto|if"
    r"|md|mkdir|mklink|move|path|pause|popd|pushd|rd|ren|rename|rmdir|set|setlocal|start|time"
    r"|title|type|ver|vol"
)
_LAUNCHERS = ("env", "exec", "time", "nohup")  # Each starts the program that is named next.
_LITERAL = re.compile(r"""(['"]?)([\w./\\:+@ -]+)\1""")
# Any other command may install a program or change PATH, for all that can be told from outside.
_ONLY_JUDGES = re.compile(
    r"^(?:cd|echo|printf|true|set|sleep|grep|git|diff|ls|mkdir|\[) "
    r"|test|lint|check|fmt|format|vet|clippy|mypy|pyright|ruff|flake8|black|tsc|prettier|rspec"
)
_MAY_INSTALL = re.compile(
    r"^(?:\.|source|eval) |install|setup|bootstrap|prepare|deps|\b(?:add|sync|get|path)\b"
)


class _Call(NamedTuple):
    program: str  # "" if it isn't sure to be looked for, or its name isn't known.
    text: str


def runnable(command: str) -> str:
    """The line to give the shell for a configured command.

    It fails if any of its lines does. Show people the configured command, and not this.
    """
    if _uses_cmd():
        return cmd_line(command)
    return strict_script(command)


def missing_programs(commands: Sequence[str], root: Path, env: Mapping[str, str]) -> list[str]:
    """The programs that these commands, run in turn in `root`, would surely fail to find."""
    folders = [os.path.join(root, folder) for folder in os.get_exec_path(env)]
    if _uses_cmd():
        folders.append(str(root))
    depends_on_folder = _uses_cmd() or not all(map(os.path.isabs, os.get_exec_path(env)))

    missing = []
    for program, text in _calls_in_turn(commands):
        # The work itself may create a script that is given by a relative path.
        is_relative = bool(os.path.dirname(program)) and not os.path.isabs(program)
        if program and not is_relative and not _shell_finds(program, folders):
            missing.append(program)
        elif _may_provide_programs(text) or (depends_on_folder and text.startswith("cd ")):
            break
    return list(dict.fromkeys(missing))


def relative_programs(command: str) -> list[str]:
    """The programs that a command starts by their path from the root, before it can make them."""
    paths = []
    for program, text in _calls_in_turn([command]):
        if os.path.dirname(program) and not os.path.isabs(program):
            paths.append(program)
        if _may_provide_programs(text) or text.startswith("cd "):
            break
    return paths


def _uses_cmd() -> bool:
    return os.name == "nt"


def _shell_finds(program: str, folders: list[str]) -> bool:
    """cmd.exe also runs whatever else PATHEXT lists, such as a `.py` file."""
    path = os.pathsep.join(folders)
    return bool(find(program, path=path) or shutil.which(program, path=path))


def _may_provide_programs(text: str) -> bool:
    words = f"{text.lower()} "
    return bool(_MAY_INSTALL.search(words)) or not _ONLY_JUDGES.search(words)


def _calls_in_turn(commands: Sequence[str]) -> list[_Call]:
    calls = []
    for command in commands:
        calls += _cmd_calls(command) if _uses_cmd() else _shell_calls(command)
    return calls


def _cmd_calls(command: str) -> list[_Call]:
    calls = []
    for part in cmd_parts(command):
        program = _literal(re.split(r"[\s&|<>]", part)[0])
        if "||" in part or _BUILT_INTO_CMD.fullmatch(program):
            program = ""
        calls.append(_Call(program, part))
    return calls


def _shell_calls(script: str) -> list[_Call]:
    try:
        statements = parse(script)
    except UnknownSyntaxError:
        return [_Call("", "")]
    calls = []
    if needs_bash(script):
        calls.append(_Call("bash", "true"))
    for statement in statements:
        if statement.first.keyword == "function" or statement.first.argv == ["set", "+e"]:
            return [*calls, _Call("", "")]
        certain = _certain_commands(statement)
        for command in simple_commands([statement]):
            program = _program(command) if command in certain else ""
            calls.append(_Call(program, " ".join(command.words)))
    return calls


def _certain_commands(statement: Statement) -> list[ShellCommand]:
    """Those that have to run for it to pass: not in a branch, and with no `||` to fall back on."""
    is_conditional = statement.first.program in ("command", "type", "which", "[", "test")
    if "||" in statement.operators or is_conditional:
        return []
    commands = []
    for pipeline in statement.pipelines:
        for command in pipeline.commands:
            commands.append(command)
            if command.keyword in ("(", "{"):
                for inner in command.bodies[0]:
                    commands += _certain_commands(inner)
    return commands


def _program(command: ShellCommand) -> str:
    if any(word.startswith("PATH=") for word in command.words):
        return ""
    for word in command.argv:
        if word in _LAUNCHERS or re.match(r"\w+=", word):
            continue
        program = _literal(word)
        if program.startswith("-") or "\\" in program or _BUILT_IN.fullmatch(program):
            return ""
        return program
    return ""


def _literal(word: str) -> str:
    """The word without its quotes, or "" if a shell would work something out from it."""
    literal = _LITERAL.fullmatch(word)
    return literal[2] if literal else ""
