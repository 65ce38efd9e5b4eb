"""A reason to reject work, with what mends it."""


class Fault(str):
    """To reports and templates it is only its text. A plain string says by itself what to do.

    `edited` is the path of a file that the work must leave alone, if that is the fault.
    """

    fix: str
    edited: str

    def __new__(cls, text: str, fix: str = "", edited: str = "") -> "Fault":
        fault = super().__new__(cls, text)
        fault.fix = fix
        fault.edited = edited
        return fault
