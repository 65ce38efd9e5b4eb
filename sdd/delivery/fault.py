"""A reason to reject work, with what mends it."""


class Fault(str):
    """It is a string because a project's own templates take failures for strings."""

    fix: str  # It is "" if the text says what to do.
    edited: str  # The file that the work had to leave alone, if that is the fault.

    def __new__(cls, text: str, fix: str = "", edited: str = "") -> "Fault":
        fault = super().__new__(cls, text)
        fault.fix = fix
        fault.edited = edited
        return fault

    @classmethod
    def of(cls, failure: str) -> "Fault":
        return failure if isinstance(failure, cls) else cls(failure)
