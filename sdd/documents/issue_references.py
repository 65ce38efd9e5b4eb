"""How a GitHub issue is named: by a person, in a ticket, and after a keyword that closes it."""

import re
from typing import NamedTuple

from sdd.documents.markdown import Document
from sdd.documents.ticket_terms import read_table
from sdd.errors import SddError

_REPOSITORY = r"(?P<repository>\w[\w.-]*/[\w.-]+)"
_NUMBER = r"(?P<number>[1-9][0-9]{0,8})"
_SHORT = re.compile(rf"(?:{_REPOSITORY}?#|GH-)?{_NUMBER}", re.IGNORECASE | re.ASCII)
_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?)://)?(?:www\.(?=github\.com/))?(?P<host>\w[\w.-]*(?::\d+)?)"
    rf"/{_REPOSITORY}/issues/{_NUMBER}/?(?:[?#]\S*)?",
    re.IGNORECASE | re.ASCII,
)
_KEY_LINES = re.compile(
    r"^[ \t]*issue[ \t]*:(?P<value>.*(?:\n[ \t]*-.*)*)", re.IGNORECASE | re.MULTILINE
)
# Wider than GitHub's own rule, so as to see through emphasis, escapes and links.
_CLOSING = re.compile(
    r"(?<![a-z0-9])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?![a-z0-9])"
    r"(?=(?:[\s:*_~\\<\[]|&nbsp;)*+(?:[^\[\]\n]{0,200}\]\((?=http))?(?P<reference>"
    r"(?:(?:[a-z0-9][\w.\\-]{0,80}/[\w.\\-]{1,200})?(?:#|&#35;|&num;)|GH\\?-)\d+"
    r"|(?:https?://|www\.)[^\s/]{1,200}/[^\s/]{1,80}/[^\s/]{1,200}/(?:issues|pull)/\d+))",
    re.IGNORECASE,
)


class IssueReference(NamedTuple):
    """With no `repository` or no `host`, it means the project's own."""

    number: int
    repository: str = ""  # As `owner/name`.
    host: str = ""
    scheme: str = "https"

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"

    @property
    def address(self) -> str:
        """The fullest name that it has."""
        if not self.host:
            return str(self)
        return f"{self.scheme}://{self.host}/{self.repository}/issues/{self.number}"

    def may_be(self, other: "IssueReference") -> bool:
        """Whether they agree in all that both of them state."""
        pairs = [(self.repository, other.repository), (self.host, other.host)]
        differs = any(ours and theirs and ours.lower() != theirs.lower() for ours, theirs in pairs)
        return self.number == other.number and not differs


def parse_issue(written: str) -> IssueReference | None:
    """From `12`, `#12`, `GH-12`, `owner/name#12` or an address."""
    written = written.strip().removeprefix("<").removesuffix(">")
    if short := _SHORT.fullmatch(written):
        return IssueReference(int(short["number"]), short["repository"] or "")
    if full := _ADDRESS.fullmatch(written):
        scheme = (full["scheme"] or "https").lower()
        return IssueReference(int(full["number"]), full["repository"], full["host"].lower(), scheme)
    return None


def issues_written_in(ticket: Document) -> list[str]:
    """The entries of its `issue` key. A team may have its own use for it, so none is a fault."""
    if not ticket.front_matter:
        return []
    try:
        table = read_table(ticket)
        if "issue" not in table:
            return []
        value = table["issue"]
    except SddError:  # A broken ticket is still work to be done on its issue.
        value = None
    entries = value if isinstance(value, list) else str(value or "").split(",")
    # To YAML, the `#12` of `issue: #12` is a comment.
    if not all(entries) and (typed := _KEY_LINES.search(ticket.front_matter.yaml)):
        entries = re.split(r",|\n[ \t]*-", typed["value"])
    trimmed = [str(entry).strip(" \t\r\n[]\"'") for entry in entries]
    return list(filter(None, trimmed))


def closed_by(text: str) -> list[str]:
    """The issues that GitHub may close for this message, as they are written."""
    return [match["reference"] for match in _CLOSING.finditer(text)]


def without_closing(text: str) -> str:
    """`Fixes #9` becomes `Fixes issue #9`, which links to the issue and leaves it open."""
    return _CLOSING.sub(r"\g<0> issue", text)
