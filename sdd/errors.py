"""Every failure that a user can meet: what is wrong, where, and what to type next."""


class SddError(Exception):
    """Errors found, or a refusal. `document` hands over work that could not be saved."""

    exit_code = 1

    def __init__(self, code: str, message: str, fix: str, *, path: str = "", line: int = 0) -> None:
        super().__init__(code, message, fix)
        self.code, self.message, self.fix = code, message, fix
        self.path, self.line = path, line
        self.document = ""

    def __str__(self) -> str:
        where = f"{self.path}:{self.line}" if self.line else self.path
        return f"{where}: {self.message}" if self.path else self.message


class UsageError(SddError):
    """The command was called wrongly."""

    exit_code = 2


class OutsideError(SddError):
    """An engine or another program failed."""

    exit_code = 3
