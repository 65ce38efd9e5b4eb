"""Every failure that a user can meet: what is wrong, where, and what to type next."""


class SddError(Exception):
    """Errors found, or a refusal. `document` hands over work that could not be saved."""

    exit_code = 1

    def __init__(self, code: str, message: str, fix: str, *, path: str = "", line: int = 0) -> None:
        super().__init__(code, message, fix)
        self.code = code
        self.message = message
        self.fix = fix
        self.path = path
        self.line = line
        self.document = ""
        self.page = ""  # What a terminal shows in its place, if it is to be read and not copied.

    def __str__(self) -> str:
        if not self.path:
            return self.message
        if not self.line:
            return f"{self.path}: {self.message}"
        return f"{self.path}:{self.line}: {self.message}"


class UsageError(SddError):
    """The command was called wrongly."""

    exit_code = 2


class OutsideError(SddError):
    """An engine or another program failed."""

    exit_code = 3
