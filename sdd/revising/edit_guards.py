"""What an edit may not do to a Markdown document, since feedback may come from a stranger."""

import re
from collections import Counter
from collections.abc import Iterator

from sdd.documents import exploration
from sdd.documents.exploration_edits import personal_edits
from sdd.documents.markdown import Document
from sdd.documents.markup import live_markup
from sdd.documents.planned_for import lines_without_places
from sdd.exploring.pointing_back import pointer_back
from sdd.revising.protection import altered_regions

_TASK_NUMBER = re.compile(r"^\d+(?:\.\d+)*\.?\s+")
_MAX_QUOTED = 80


def guard_problems(
    before: Document, after: Document, kind: str, prefix: str, subject: str
) -> Iterator[str]:
    """`subject` is what the change is about, such as its name."""
    if fault := after.fault():
        yield f"{fault.message} {fault.fix}"
        return
    for region in altered_regions(before, after, kind):
        yield f"An edit can't change, add or hide {region}."
    for markup in live_markup(after) - live_markup(before):
        yield (
            f"{markup[:_MAX_QUOTED]!r} would be HTML, a comment, front matter or a link. "
            "Write it as plain text, or in backticks."
        )
    yield from _tick_problems(before, after, kind, prefix)
    if kind != "exploration":  # Delivery gets all the others, and never that.
        for pointer in _pointers(after, subject) - _pointers(before, subject):
            yield f'"{pointer}" points at something that the developer won\'t have.'
    if kind == "exploration" and _has_firm_no(before) and not exploration.objection(after):
        yield "The verdict's No is a person's or the challenger's, and only a person lifts it."


def _tick_problems(before: Document, after: Document, kind: str, prefix: str) -> Iterator[str]:
    """A tick says that those very words were done. Only a task's must stay: a criterion may go."""
    old = _ticked(before, prefix)
    new = _ticked(after, prefix)
    for text in new - old:
        yield f"{text[:_MAX_QUOTED]!r} would be ticked, though nobody did it. Leave its box empty."
    if kind != "tasks":
        return
    for text in old - new:
        yield (
            f"The ticked task {text[:_MAX_QUOTED]!r} must stay as it is, but for its number. "
            "If that work has to change, add a task that changes it."
        )


def _ticked(document: Document, prefix: str) -> Counter[str]:
    bare = Document("\n".join(lines_without_places(document, prefix)))
    ticked = [" ".join(box.text.split()) for box in bare.boxes if box.done]
    return Counter(_TASK_NUMBER.sub("", text) for text in ticked)


def _pointers(document: Document, subject: str) -> set[str]:
    return {pointer_back(line, subject) for line in document.prose} - {""}


def _has_firm_no(document: Document) -> bool:
    if not exploration.objection(document):
        return False
    is_by_hand = any(block.section == "verdict" for block in personal_edits(document))
    return is_by_hand or bool(exploration.blocking_objection(document))
