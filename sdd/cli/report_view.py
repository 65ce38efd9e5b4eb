"""A verification report for a terminal, less what says nothing there. The file keeps it all."""

import re
from typing import TYPE_CHECKING

from sdd.cli.output import print_markdown, print_next, print_verbatim, say
from sdd.documents.markdown import Document

if TYPE_CHECKING:
    from sdd.delivery.in_editor.remedies import Remedy
    from sdd.envelope import Envelope

_UNREVIEWED = "Nobody compared the diff with these."
_UNREVIEWED_IN_BRIEF = "Nobody compared the diff with the acceptance criteria."
_OUTPUT_OF = "The end of the output of "
_IDLE_LINES = (
    "## Tasks",
    "The change has no task list.",
    "This change needs a verdict on its risk from someone other than its deliverer.",
)
# A test runner fills such a line to 80 columns, and so it would take two rows.
_BANNER = re.compile(r" ([=_-])\1{9,}( .+ )\1{10,}")
_TICKED = " are ticked, by whoever did the work."
_FAILED_COMMAND = re.compile(r"- `.*` (?:failed with exit code|timed out after|changed the work)")
_DEAD_LINK = re.compile(r"- \*\*.* links to `(.+)`, which isn't there\.")
_EMPTY_SECTION = re.compile(r"^## (?:Checks|Links)\n*(?=^## |^Nobody compared |\Z)", re.MULTILINE)
_NONE_RUN = "None was run, because of the faults above."


def print_failed(envelope: "Envelope", remedies: list["Remedy"]) -> None:
    """Each failure is said once, with its remedy. They come last, since the output may be long."""
    failures = " ".join(failure for remedy in remedies for failure in remedy.failures)
    report = condensed(_without_failures(envelope.detailed_report, failures))
    say("", err=True)
    print_markdown(_EMPTY_SECTION.sub("", report))
    for remedy in remedies:
        say("", err=True)
        for failure in remedy.failures:
            say(f"error: {failure}", err=True)
        if remedy.fix:
            say(f"  fix: {remedy.fix}", err=True)
        for command in remedy.commands:
            print_verbatim(f"    {command}", err=True)
    say("", err=True)
    for path in envelope.artifacts:
        say(f"Wrote {path}", err=True)
    print_next(envelope.next_recommended)


def _without_failures(report: str, failures: str) -> str:
    document = Document(report)
    kept = []
    is_in_list = False
    for line, prose in zip(document.visible, document.unfenced, strict=True):
        is_in_list = prose.startswith("**Failed.**") or (is_in_list and not prose.startswith("#"))
        if (is_in_list and prose.startswith("- ")) or _repeats(prose, failures):
            continue
        kept.append("None was run, because of the faults below." if prose == _NONE_RUN else line)
    return "\n".join(kept)


def _repeats(line: str, failures: str) -> bool:
    if dead_link := _DEAD_LINK.fullmatch(line):
        return f" {dead_link[1]}," in failures
    if line.startswith("- **Open**: "):
        return "The work is unfinished" in failures
    return line.startswith("**Still fails.**") or bool(_FAILED_COMMAND.match(line))


def condensed(report: str) -> str:
    """Only the template's own lines go, and never a word that an agent or a program wrote."""
    document = Document(report)
    is_unreviewed = any(line.startswith(_UNREVIEWED) for line in document.unfenced)
    kept = []
    for line, prose in zip(document.visible, document.unfenced, strict=True):
        if prose in _IDLE_LINES or prose.startswith("- Done: "):
            continue
        is_criterion = prose.startswith(("## Acceptance Criteria", "- **Not reviewed:** "))
        if is_unreviewed and is_criterion:
            continue
        if prose.startswith(_UNREVIEWED):
            line = _UNREVIEWED_IN_BRIEF
        elif prose.endswith(_TICKED):
            line = f"Tasks: {line}"
        elif banner := _BANNER.fullmatch(line):
            line = f" {banner[1] * 3}{banner[2]}{banner[1] * 3}"
        kept.append(line)
    return "\n".join(kept)


def before_its_error(report: str) -> str:
    """Less the failures, which the error that follows names. A lone output needs no command."""
    document = Document(report)
    outputs = [line for line in document.unfenced if line.startswith(_OUTPUT_OF)]
    kept = []
    part = ""
    for line, prose in zip(document.visible, document.unfenced, strict=True):
        if prose.startswith(("#", "**Failed.**")):
            part = prose.partition(".")[0]
        is_failed_check = part == "## Checks" and outputs and " passed in " not in prose
        if prose.startswith("- ") and (part == "**Failed" or is_failed_check):
            continue
        kept.append("The end of the failed command's output:" if [prose] == outputs else line)
    return "\n".join(kept)
