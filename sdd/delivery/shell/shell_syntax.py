"""The outline of a POSIX shell script: its statements, their pipelines and their commands."""

import re
from dataclasses import dataclass, field

from sdd.delivery.shell.shell_tokens import Token, UnknownSyntaxError, tokenize

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_CLOSERS = {"then", "elif", "else", "fi", "do", "done", "esac", "}", ")", ";;", ";;&", ""}


@dataclass
class ShellCommand:
    """A simple command has `words`. A compound one has a `keyword`, and statements inside."""

    start: int
    end: int = 0
    words: list[str] = field(default_factory=list)
    redirections: list[str] = field(default_factory=list)
    keyword: str = ""
    conditions: list[list["Statement"]] = field(default_factory=list)
    bodies: list[list["Statement"]] = field(default_factory=list)

    @property
    def argv(self) -> list[str]:
        """The words after any `NAME=value`."""
        for position, word in enumerate(self.words):
            if not _ASSIGNMENT.match(word):
                return self.words[position:]
        return []

    @property
    def program(self) -> str:
        return next(iter(self.argv), "")


@dataclass
class Pipeline:
    is_negated: bool
    commands: list[ShellCommand]


@dataclass
class Statement:
    """Pipelines, with an `&&` or an `||` between each two."""

    pipelines: list[Pipeline]
    operators: list[str]
    ampersand: Token | None = None  # It runs in the background if it has one.

    @property
    def first(self) -> ShellCommand:
        return self.pipelines[0].commands[0]

    @property
    def last(self) -> ShellCommand:
        return self.pipelines[-1].commands[-1]


def parse(script: str) -> list[Statement]:
    try:
        parser = _ShellParser(tokenize(script))
        statements = parser.read_statements()
    except RecursionError:
        raise UnknownSyntaxError from None
    if parser.next_text:
        raise UnknownSyntaxError
    return statements


def simple_commands(statements: list[Statement]) -> list[ShellCommand]:
    """All of them, however deep, in the order in which they are written."""
    commands = []
    for statement in statements:
        for pipeline in statement.pipelines:
            for command in pipeline.commands:
                commands.append(command)
                for inner in command.conditions + command.bodies:
                    commands += simple_commands(inner)
    simple = [command for command in commands if not command.keyword]
    return sorted(simple, key=lambda command: command.start)


class _ShellParser:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = [*tokens, Token("operator", "", 0, 0)]  # The last stands for the end.
        self._position = 0

    @property
    def next_text(self) -> str:
        return self._tokens[self._position].text

    def read_statements(self) -> list[Statement]:
        statements = []
        self._skip_line_ends()
        while self.next_text not in _CLOSERS:
            statement = self._read_statement()
            statements.append(statement)
            if self.next_text == "&":
                statement.ampersand = self._take()
            elif self.next_text not in _CLOSERS:
                self._take(";", "\n")
            self._skip_line_ends()
        return statements

    def _read_statement(self) -> Statement:
        statement = Statement([self._read_pipeline()], operators=[])
        while self.next_text in ("&&", "||"):
            statement.operators.append(self._take().text)
            self._skip_line_ends()
            statement.pipelines.append(self._read_pipeline())
        return statement

    def _read_pipeline(self) -> Pipeline:
        is_negated = self._accept("!")
        commands = [self._read_command()]
        while self._accept("|") or self._accept("|&"):
            self._skip_line_ends()
            commands.append(self._read_command())
        return Pipeline(is_negated, commands)

    def _read_command(self) -> ShellCommand:
        command = ShellCommand(start=self._tokens[self._position].start)
        if self.next_text in ("(", "{", "if", "while", "until", "for", "case", "function"):
            command.keyword = self._take().text
            self._read_compound(command)
        while (kind := self._tokens[self._position].kind) != "operator":
            if kind == "redirection":
                command.redirections.append(self._take().text)
                self._take()
            elif command.keyword:
                break
            else:
                command.words.append(self._take().text)
        if len(command.words) == 1 and self.next_text == "(":
            command.keyword = "function"
            self._read_function(command)
        if not (command.keyword or command.words or command.redirections):
            raise UnknownSyntaxError
        command.end = self._tokens[self._position - 1].end
        return command

    def _read_compound(self, command: ShellCommand) -> None:
        match command.keyword:
            case "(":
                command.bodies.append(self._read_until(")"))
            case "{":
                command.bodies.append(self._read_until("}"))
            case "if":
                self._read_branches(command)
            case "while" | "until":
                command.conditions.append(self._read_until("do"))
                command.bodies.append(self._read_until("done"))
            case "for":
                self._skip_past(";", "\n")
                self._read_until("do")
                command.bodies.append(self._read_until("done"))
            case "case":
                self._read_cases(command)
            case "function":
                command.words.append(self._take().text)
                self._read_function(command)

    def _read_branches(self, command: ShellCommand) -> None:
        while not command.conditions or self._accept("elif"):
            command.conditions.append(self._read_until("then"))
            command.bodies.append(self.read_statements())
        if self._accept("else"):
            command.bodies.append(self.read_statements())
        self._take("fi")

    def _read_cases(self, command: ShellCommand) -> None:
        self._skip_past("in")
        self._skip_line_ends()
        while not self._accept("esac"):
            self._skip_past(")")
            command.bodies.append(self.read_statements())
            if self.next_text != "esac":
                self._take(";;", ";;&")
            self._skip_line_ends()

    def _read_function(self, command: ShellCommand) -> None:
        if self._accept("("):
            self._take(")")
        self._skip_line_ends()
        command.bodies += self._read_command().bodies

    def _read_until(self, closer: str) -> list[Statement]:
        statements = self.read_statements()
        self._take(closer)
        return statements

    def _take(self, *expected: str) -> Token:
        if not self.next_text or (expected and self.next_text not in expected):
            raise UnknownSyntaxError
        self._position += 1
        return self._tokens[self._position - 1]

    def _accept(self, text: str) -> bool:
        if self.next_text != text:
            return False
        self._take()
        return True

    def _skip_past(self, *texts: str) -> None:
        while self._take().text not in texts:
            pass

    def _skip_line_ends(self) -> None:
        while self._accept("\n"):
            pass
