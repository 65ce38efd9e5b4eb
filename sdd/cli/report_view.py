"""A verification report for a terminal, less what says nothing there. The file keeps it all."""

import re
from typing import TYPE_CHECKING

from sdd.cli.output import print_markdown, print_next, print_verbatim, say
from sdd.documents.markdown import Document

if TYPE_CHECKING:
    from sdd.delivery.verify import Verified

_UNREVIEWED = "Nobody compared the diff with these."
_UNREVIEWED_IN_BRIEF = "Nobody compared the diff with the acceptance criteria."
_NO_TASKS = "The change has no task list."
_IDLE_LINES = (
    _NO_TASKS,
    "This change needs a verdict on its risk from someone other than its deliverer.",
)
# A test runner fills such a line to 80 columns, and so it would take two rows.
_BANNER = re.compile(r" ([=_-])\1{9,}( .+ )\1{10,}")


def print_failed(verified: "Verified") -> None:
    """Each failure is said once, with its remedy. They come last, since the output may be long."""
    say("", err=True)
    print_markdown(condensed(verified.page))
    for remedy in verified.remedies:
        say("", err=True)
        for failure in remedy.failures:
            say(f"error: {failure}", err=True)
        if remedy.fix:
            say(f"  fix: {remedy.fix}", err=True)
        for command in remedy.commands:
            print_verbatim(f"    {command}", err=True)
    say("", err=True)
    for path in verified.envelope.artifacts:
        say(f"Wrote {path}", err=True)
    print_next(verified.envelope.next_recommended)


def condensed(report: str) -> str:
    """Only the template's own lines go, and never a word that an agent or a program wrote."""
    document = Document(report)
    is_unreviewed = any(line.startswith(_UNREVIEWED) for line in document.unfenced)
    has_no_tasks = _NO_TASKS in document.unfenced
    kept = []
    for line, prose in zip(document.visible, document.unfenced, strict=True):
        if prose in _IDLE_LINES or prose.startswith("- Done: "):
            continue
        if has_no_tasks and prose == "## Tasks":
            continue
        if is_unreviewed and prose.startswith("- **Not reviewed:** "):
            continue
        if prose.startswith(_UNREVIEWED):
            line = _UNREVIEWED_IN_BRIEF
        elif banner := _BANNER.fullmatch(line):
            line = f" {banner[1] * 3}{banner[2]}{banner[1] * 3}"
        kept.append(line)
    return "\n".join(kept)
