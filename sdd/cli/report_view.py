"""A verification report for a terminal, less what says nothing there. The file keeps it all."""

import re

from sdd.documents.markdown import Document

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
