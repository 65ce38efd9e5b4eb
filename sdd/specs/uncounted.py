"""What looks like a checkbox in a task list, and is not counted as a task."""

import re
from collections.abc import Iterable, Iterator

from sdd.documents.boxes import Box, doubtful_boxes, read_boxes
from sdd.documents.loose_text import Weight
from sdd.documents.markdown import Document
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.specs.omissions import Omission
from sdd.wording import join_names

_TASK_LIST_PATH = r"(?i)(?<![a-z])(?:tasks|todo)(?![a-z]).*\.md$"


def uncounted_boxes(document: Document, path: str) -> Iterator[Omission]:
    """An open box in the text is a warning. One that is ticked, or in a code fence, is a note."""
    boxes = list(doubtful_boxes(document.unfenced))
    if document.front_matter:  # A rule on the first line makes front matter of what follows.
        above = [""] * (document.front_matter.line - 1)
        lines = above + document.front_matter.yaml.split("\n")
        items = [line if line.lstrip().startswith(("-", "*", "[")) else "" for line in lines]
        boxes += doubtful_boxes(items, tasks_count=False)
    notes = [box for box in boxes if box.done]
    if "```" in document.text or "~~~" in document.text:
        notes += _fenced_boxes(document)
    yield from _reported("warning", [box for box in boxes if not box.done], path)
    if document.boxes:  # Otherwise it is said that the list has no task at all.
        yield from _reported("note", notes, path)


def uncounted_lists(change: Change, other_paths: Iterable[str]) -> Iterator[Omission]:
    """Open tasks in a file such as `tasks-frontend.md` or `phase-2/tasks.md`."""
    for path in other_paths:
        is_named_so = re.search(_TASK_LIST_PATH, path.removeprefix(change.folder))
        if not is_named_so or path in change.spec_paths or path in change.paths("tasks"):
            continue
        try:
            document = change.document_at(path) or Document("")
        except SddError:  # Nothing shows that it holds tasks.
            continue
        unfinished = [box for box in document.boxes if not box.done]
        if unfinished:
            message = "This file has open tasks, which are not counted."
            fix = f"Move them to {change.path('tasks')}."
            error = SddError("task-uncounted", message, fix, path=path, line=unfinished[0].line)
            yield Omission("warning", error)


def _fenced_boxes(document: Document) -> list[Box]:
    """Those that have a task's number. Any other is part of an example."""
    pairs = zip(document.visible, document.unfenced, strict=True)
    code = ["" if unfenced.strip() else line for line, unfenced in pairs]
    return [box for box in read_boxes(code) if re.match(r"\d+\.\d", box.text)]


def _reported(weight: Weight, boxes: list[Box], path: str) -> Iterator[Omission]:
    if not boxes:
        return
    first, *others = sorted(box.line for box in boxes)
    message = "This line has something like a checkbox, which is not counted as a task."
    if others:
        noun = "line" if len(others) == 1 else "lines"
        message += f" The same goes for {noun} {join_names([str(line) for line in others])}."
    fix = "Give each task its own line, as `- [ ] 1.1 Do it`, outside any code or front matter."
    yield Omission(weight, SddError("task-uncounted", message, fix, path=path, line=first))
