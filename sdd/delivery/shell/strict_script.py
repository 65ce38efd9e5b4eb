"""Adds to a POSIX shell script what makes it fail when one of its commands does.

`set -e` won't do: it overlooks `a && b` and `! a`. Nor will `pipefail`: dash lacks it, and it
would make `! git diff | grep -q x` pass wrongly.
"""

import re
import shlex
from operator import itemgetter

from sdd.delivery.shell.shell_syntax import (
    Pipeline,
    ShellCommand,
    Statement,
    parse,
    simple_commands,
)
from sdd.delivery.shell.shell_tokens import UnknownSyntaxError, tokenize

# At the end of a pipe these only show text, and succeed whatever it says.
VIEWERS = (
    *("tee", "tail", "head", "cat", "less", "more", "sed", "awk", "cut", "tr", "sort", "uniq"),
    *("wc", "nl", "fold", "column", "ts", "xcpretty", "xcbeautify", "go-junit-report"),
)
_TESTS = ("[", "[[", "test")
_JUMPS = ("exit", "return", "break", "continue")
_LOOPS = ("for", "while", "until")
_SCENE_SETTERS = ("", ".", "source", "export", "unset")  # The first is `NAME=value` alone.
_SAVED_STATUS = re.compile(r'(\w+)="?\$\?')
_BASH_PROGRAMS = ("source", "pushd", "popd", "shopt", "declare", "mapfile", "let", "time")
_BASH_TOKEN = re.compile(
    r"\[\[\s|\(\(|[<>]\(|\w+\+?=\(|\$'|&>|\|&|<<<|pipefail$|==$|.*\$\{?PIPESTATUS"
    r"""|[^'"$]*\{[^'"]*,[^'"]*\}"""
)

# Descriptor 8 carries the statuses to the last part, and 9 is the real standard output. `cat` takes
# what `head` leaves, or the program would be cut off before its verdict.
_BEFORE_SOURCE = "{ { { ( "
_AFTER_SOURCE = " ) 8>&- 9>&-; echo $? >&8; }"
_BEFORE_VIEWERS = "{ { "
_AFTER_VIEWERS = (
    "; } >&9 || echo $? >&8; cat >/dev/null; }; } 8>&1"
    ' | ( read -r a || a=1; read -r b || b=0; exit "$((a | b))" ); } 9>&1'
)
_NOTE_JOB = ' sdd_jobs="${sdd_jobs-} $!";'
_BEFORE_WAIT = "for sdd_job in ${sdd_jobs-}; do "
_AFTER_WAIT = ' "$sdd_job" || exit; done; sdd_jobs='


def strict_script(script: str) -> str:
    """One plain command comes back as it is."""
    try:
        statements = parse(script)
    except UnknownSyntaxError:
        return f"set -e\n{script}"
    editor = _ScriptEditor(script, statements)
    editor.edit(statements, within="", counts=True)
    if needs_bash(script):
        return f"exec bash -c {shlex.quote(editor.result())}"
    return editor.result()


def needs_bash(script: str) -> bool:
    """Another shell would refuse it, or misread it: to dash, `pytest &> log` always succeeds."""
    if re.match(r"#!.*\bbash\b", script):
        return True
    if any(_BASH_TOKEN.match(token.text) for token in tokenize(script)):
        return True
    return any(command.program in _BASH_PROGRAMS for command in simple_commands(parse(script)))


class _ScriptEditor:
    """It only ever inserts, so quoting, comments and here-documents stay as they are."""

    def __init__(self, script: str, statements: list[Statement]) -> None:
        self._script = script
        self._insertions: list[tuple[int, str]] = []
        self._minds_pipes = "pipefail" in script or "PIPESTATUS" in script
        commands = simple_commands(statements)
        waits = any(command.words == ["wait"] for command in commands)
        kills = any(command.program.endswith("kill") for command in commands)
        self._awaits_jobs = waits and not kills  # A job that is killed was meant to fail.

    def result(self) -> str:
        pieces = []
        start = 0
        for position, text in sorted(self._insertions, key=itemgetter(0)):
            pieces += [self._script[start:position], text]
            start = position
        return "".join(pieces) + self._script[start:]

    def edit(self, statements: list[Statement], *, within: str, counts: bool) -> None:
        """`within` is the keyword of the command around them, if there is one.

        `counts` is false where a failure is somebody's question, as in the test of an `if`.
        """
        handled = self._handled_positions(statements)
        for position, statement in enumerate(statements):
            must_pass = counts and position not in handled
            is_last = not within and statement is statements[-1]
            stops = must_pass and not is_last
            is_optional = stops and _is_short_if(statement, within)
            if is_optional:
                self._insert(statement.pipelines[-1].commands[0].start, "{ ")
            for pipeline in statement.pipelines:
                is_plain = "||" not in statement.operators and not pipeline.is_negated
                self._edit_pipeline(pipeline, must_pass and is_plain)
            if self._awaits_jobs:
                self._edit_job(statement, must_pass)
            if stops:
                self._insert(statement.last.end, " || exit; }" if is_optional else " || exit")

    def _edit_job(self, statement: Statement, must_pass: bool) -> None:
        """A bare `wait` forgets how the jobs ended, so each is waited for by its id."""
        if statement.ampersand:
            self._insert(statement.ampersand.end, _NOTE_JOB)
        elif must_pass and statement.first.words == ["wait"]:
            self._insert(statement.first.start, _BEFORE_WAIT)
            self._insert(statement.first.end, _AFTER_WAIT)

    def _handled_positions(self, statements: list[Statement]) -> set[int]:
        """The statements whose failure the author has taken in hand."""
        handled = set()
        errors_are_off = False
        for position, statement in enumerate(statements):
            following = statements[position + 1] if statement is not statements[-1] else None
            if statement.first.program == "set":
                errors_are_off = _turns_errors_off(statement.first, errors_are_off)
            if errors_are_off or self._is_handled(statement, following):
                handled.add(position)
            # Between `code=$?` and `exit $code` comes the tidying up.
            if saved := _SAVED_STATUS.search(" ".join(statement.last.words)):
                handled.update(range(position, self._last_use(saved[1], statements)))
        return handled

    def _last_use(self, variable: str, statements: list[Statement]) -> int:
        use = re.compile(rf"\b{variable}\b(?!=)")
        for position in reversed(range(len(statements))):
            if use.search(self._text(statements[position])):
                return position
        return 0

    def _edit_pipeline(self, pipeline: Pipeline, counts: bool) -> None:
        commands = pipeline.commands
        sources = list(commands)
        while len(sources) > 1 and _only_shows(sources[-1], counts):
            sources.pop()
        hides_failure = len(sources) < len(commands) and not _may_never_end(sources)
        is_wrapped = hides_failure and not self._minds_pipes

        if is_wrapped:
            self._insert(commands[0].start, _BEFORE_SOURCE)
        for command in sources:
            is_verdict = command is sources[-1] and command.keyword != "function"
            for condition in command.conditions:
                self.edit(condition, within=command.keyword, counts=False)
            for body in command.bodies:
                self.edit(body, within=command.keyword, counts=counts and is_verdict)
        if is_wrapped:
            self._insert(sources[-1].end, _AFTER_SOURCE)
            self._insert(commands[len(sources)].start, _BEFORE_VIEWERS)
            self._insert(commands[-1].end, _AFTER_VIEWERS)

    def _is_handled(self, statement: Statement, following: Statement | None) -> bool:
        if statement.ampersand:
            return True
        if statement.operators[-1:] == ["&&"] and _jumps(statement.last):  # `grep -q x && exit 1`
            return True
        if not statement.first.argv and re.search(r"\$\(.*\bgrep\b", self._text(statement)):
            return not statement.operators and not statement.first.keyword  # `n=$(grep -c x f)`
        return following is not None and self._reads_status(following)

    def _reads_status(self, statement: Statement) -> bool:
        """Only printing `$?` deals with nothing."""
        first = statement.first
        is_alone = first is statement.last and not first.redirections
        if is_alone and first.program in ("echo", "printf"):
            return False
        start = re.split(r"[;\n]", self._script[first.start : first.end])[0]
        return bool(re.search(r"\$\{?(?:\?|PIPESTATUS)", re.sub(r"'[^']*'", "", start)))

    def _text(self, statement: Statement) -> str:
        return self._script[statement.first.start : statement.last.end]

    def _insert(self, position: int, text: str) -> None:
        self._insertions.append((position, text))


def _turns_errors_off(command: ShellCommand, was_off: bool) -> bool:
    option = re.search(r"([-+])(?:\w*e\w*|\w*o errexit)(?: |$)", " ".join(command.argv[1:]))
    if not option:
        return was_off
    return option[1] == "+"


def _is_short_if(statement: Statement, within: str) -> bool:
    """`[ -f x ] && y` is no assertion within a loop, nor where `y` only sets the scene."""
    is_test = statement.first.program.partition(" ")[0] in _TESTS
    if statement.operators != ["&&"] or not is_test or statement.pipelines[-1].is_negated:
        return False
    last = statement.last
    return within in _LOOPS or (not last.keyword and last.program in _SCENE_SETTERS)


def _jumps(command: ShellCommand) -> bool:
    if command.keyword in ("{", "(") and command.bodies[0]:
        return _jumps(command.bodies[0][-1].last)
    return command.program in _JUMPS


def _only_shows(command: ShellCommand, counts: bool) -> bool:
    """`grep -v` thins a log out, except where the question is whether it leaves anything."""
    if command.program == "grep":
        flags = "".join(word for word in command.argv if re.fullmatch(r"-[A-Za-z]+", word))
        return counts and "v" in flags and "q" not in flags
    return command.program.rpartition("/")[2] in VIEWERS


def _may_never_end(sources: list[ShellCommand]) -> bool:
    """Such as `yes | head`, which relies on being cut off."""
    fillers = ("yes", "base64", "od", "xxd", *VIEWERS)
    return all(command.program in fillers for command in sources)
