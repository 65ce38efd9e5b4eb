"""`--help`, laid out so that no command or default is split between rows."""

import re
from collections.abc import Iterable

import click

from sdd.cli.wrapping import wrapped_line

_MAX_TERM_WIDTH = 20  # A longer flag gets a row of its own.
_RANGE = re.compile(r"\s+\[x>=1\]")  # Nobody needs to be told that a count is positive.
_VERBATIM = "\b\n"


class _Formatter(click.HelpFormatter):
    def write_text(self, text: str) -> None:
        margin = " " * self.current_indent
        paragraphs = []
        for paragraph in text.split("\n\n"):
            rows = wrapped_line(margin + " ".join(paragraph.split()), self.width)
            if paragraph.startswith(_VERBATIM):
                rows = [margin + row for row in paragraph.removeprefix(_VERBATIM).split("\n")]
            paragraphs.append("\n".join(rows))
        self.write("\n\n".join(paragraphs) + "\n")

    def write_dl(
        self, rows: Iterable[tuple[str, str]], col_max: int = 0, col_spacing: int = 2
    ) -> None:
        rows = list(rows)
        widest = max((len(term) for term, _ in rows if len(term) <= _MAX_TERM_WIDTH), default=0)
        column = self.current_indent + widest + col_spacing
        for term, text in rows:
            lead = " " * self.current_indent + term
            if len(term) > widest:
                self.write(f"{lead}\n")
                lead = ""
            for row in wrapped_line(" ".join(_RANGE.sub("", text).split()), self.width - column, 0):
                self.write(f"{lead.ljust(column)}{row}\n")
                lead = ""


class HelpContext(click.Context):
    formatter_class = _Formatter
