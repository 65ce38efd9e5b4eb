"""What looks like a task in a task list, and is not counted as one."""

import re
from collections.abc import Iterator

from sdd.documents.boxes import Box, doubtful_boxes, read_boxes
from sdd.documents.boxless_tasks import bare_items, boxless_tasks
from sdd.documents.loose_text import Weight
from sdd.documents.markdown import Document
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.specs.omissions import Omission
from sdd.wording import join_names


def uncounted_boxes(document: Document, path: str) -> Iterator[Omission]:
    """An open box in the text is a warning. One that is ticked, fenced or absent is a note."""
    boxes = list(doubtful_boxes(document.task_lines))
    if document.front_matter:  # A rule on the first line makes front matter of what follows.
        above = [""] * (document.front_matter.line - 1)
        lines = above + document.front_matter.yaml.split("\n")
        items = [line if line.lstrip().startswith(("-", "*", "[")) else "" for line in lines]
        boxes += doubtful_boxes(items, tasks_count=False)
    notes = [box for box in boxes if box.done]
    if "```" in document.text or "~~~" in document.text:
        notes += _fenced_boxes(document)
    open_lines = {box.line for box in boxes if not box.done}
    open_lines.update(boxless_tasks(document))
    yield from _reported("warning", open_lines, path)
    if document.boxes:  # With no task at all, that is what is said.
        noted_lines = {box.line for box in notes}.union(bare_items(document))
        yield from _reported("note", noted_lines - open_lines, path)


def uncounted_lists(change: Change) -> Iterator[Omission]:
    for path, line in change.open_tasks_elsewhere.items():
        message = "This file has open tasks, which are not counted."
        fix = f"Move them to {change.path('tasks')}."
        yield Omission("warning", SddError("task-uncounted", message, fix, path=path, line=line))


def _fenced_boxes(document: Document) -> list[Box]:
    """Those that have a task's number. Any other is part of an example."""
    pairs = zip(document.visible, document.unfenced, strict=True)
    code = ["" if unfenced.strip() else line for line, unfenced in pairs]
    return [box for box in read_boxes(code) if re.match(r"\d+\.\d", box.text)]


def _reported(weight: Weight, lines: set[int], path: str) -> Iterator[Omission]:
    if not lines:
        return
    first, *others = sorted(lines)
    message = "This line looks like a task, but is not counted as one."
    if others:
        noun = "line" if len(others) == 1 else "lines"
        message += f" The same goes for {noun} {join_names([str(line) for line in others])}."
    fix = "Give each task its own line, as `- [ ] 1.1 Do it`, outside any code or front matter."
    yield Omission(weight, SddError("task-uncounted", message, fix, path=path, line=first))
