"""A model's answer in a conversation, which arrives in pieces."""

import re
import threading

import click

from sdd.cli import screen
from sdd.cli.output import echo
from sdd.documents.escape import printable
from sdd.documents.markdown import Document

# After a blank line, an indented line still belongs to the list item above.
_NEW_BLOCK = re.compile(r"\n[ \t]*\n(?=\S)")


class ReplyPrinter:
    """A pipe gets each piece as it comes. A terminal gets each block once it is whole, rendered."""

    def __init__(self, err: bool) -> None:
        self._err = err
        self._held = ""
        self._is_mid_line = False
        self._lock = threading.RLock()  # An agent CLI's tool calls come on another thread.

    def add(self, piece: str) -> None:
        if not screen.is_terminal(self._err):
            self._pass_on(piece)
            return
        with self._lock:
            unseen = len(self._held.rstrip())
            self._held += piece
            for gap in reversed(list(_NEW_BLOCK.finditer(self._held, unseen))):
                if not Document(self._held[: gap.end()]).unclosed_line:  # Not inside a fence.
                    self._print_up_to(gap.end())
                    return

    def finish(self) -> None:
        """Call before anything else is printed."""
        with self._lock:
            self._print_up_to(len(self._held))

    def _print_up_to(self, end: int) -> None:
        block, self._held = self._held[:end], self._held[end:]
        if block.strip():
            from sdd.cli.markdown_view import rendered

            echo("", self._err)
            echo(rendered(block, self._err), self._err)

    def _pass_on(self, piece: str) -> None:
        if piece.strip() or self._is_mid_line:
            click.echo(printable(piece), nl=False, err=self._err)
            self._is_mid_line = piece != "\n"
