"""Seeing the changes, and setting a ticket's status."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sdd.backlog.board import Board, Row, read_archive, read_board
from sdd.backlog.drift import CurrentCode, Drift, pinned, repin, trace
from sdd.backlog.gate import obstacles, read_backlog
from sdd.backlog.mentions import Mention, mentions
from sdd.documents.escape import printable
from sdd.documents.markdown import Document
from sdd.documents.pins import without_pins
from sdd.documents.ticket import with_status
from sdd.errors import SddError, UsageError
from sdd.project.change import Change
from sdd.project.project import SPECS, Project, blaming, undated
from sdd.wording import did_you_mean, shell_name

Directory = str | os.PathLike[str]


@dataclass(frozen=True)
class Shown:
    """A change or a spec: each document's text by its path. Only files give a `change` row."""

    name: str
    documents: dict[str, str]
    change: Row | None = None
    drift: list[Drift] = field(default_factory=list)
    citations: list[Mention] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        about = asdict(self.change) if self.change else {"name": self.name}
        is_spec = not self.change and all(path.startswith(SPECS) for path in self.documents)
        return about | {
            "kind": "spec" if is_spec else "change",
            "documents": [{"path": path, "text": text} for path, text in self.documents.items()],
            "drifted": [one.to_json() for one in self.drift],
            "citations": [asdict(one) for one in self.citations],
        }


@dataclass(frozen=True)
class Marked:
    """A change once its status is set. `drift` is what could not be pinned again."""

    change: Row
    repinned: list[Drift]
    drift: list[Drift]

    def to_json(self) -> dict[str, Any]:
        return asdict(self.change) | {
            "repinned": [one.to_json() for one in self.repinned],
            "drifted": [one.to_json() for one in self.drift],
        }


def list_changes(
    *, directory: Directory = ".", ready: bool = False, archived: bool = False
) -> Board:
    """The open changes; or only those that delivery may take; or the archived ones."""
    project = Project.find(directory)
    if archived:
        board = read_archive(project, project.archive_folders())
    else:
        board = read_board(CurrentCode(project))
    return replace(board, changes=[r for r in board.changes if r.state == "ready" or not ready])


def list_specs(*, directory: Directory = ".") -> dict[str, Any]:
    """The main specs, each with its number of requirements; None if it can't be read."""
    from sdd.documents.specs import read_spec

    project, specs = Project.find(directory), []
    for name, path in project.specs().items():
        count = None
        with suppress(SddError):
            count = len(read_spec(project.read(path) or "").requirements)
        specs.append({"name": name, "path": path, "requirements": count})
    return {"root": str(project.root), "specs": specs}


def show(name: str, *, store: str = "", directory: Directory = ".") -> Shown:
    """An open change, else an archived one, else a spec. `specs/NAME` always means the spec."""
    project = Project.find(directory)
    path = name.replace("\\", "/").rstrip("/").rpartition("openspec/")[2]
    word, specs = path.removeprefix("changes/"), project.specs()
    if word in project.changes():
        code, change = CurrentCode(project), Change(project, word)
        board = read_board(code, [word])
        return Shown(word, _texts(change), board.changes[0], board.drifts, mentions(code, change))
    word, archive = word.removeprefix("archive/"), project.archive_folders()
    if folders := [folder for folder in archive if word in (folder, undated(folder))]:
        (row,) = read_archive(project, folders[-1:]).changes
        return Shown(row.name, _texts(Change(project, row.name, row.path)), row)
    if (word := path.removeprefix("specs/").removesuffix("/spec.md")) in specs:
        return Shown(word, {specs[word]: without_pins(Document(project.read(specs[word]) or ""))})
    if remembered := _remembered(project, store, word):
        return Shown(word, remembered)
    hint = did_you_mean(word, [*project.changes(), *project.archived(), *specs])
    fix = f"{hint}`sdd list` shows the names, with `--archived` or `--specs` for the rest."
    raise SddError("no-such-change", f"There is no change or spec named {name}.", fix)


def ready(name: str, *, directory: Directory = ".") -> Marked:
    """Open the gate for a complete ticket, and confirm its citations against today's code."""
    change, document = _ticket(name, directory)
    project, name, path = change.project, change.name, change.path("proposal")
    if not document.conflict:
        with blaming(path):
            document = Document(with_status(document, "ready"))
    now = read_backlog(project)
    then = replace(now, tickets={**now.tickets, name: change.ticket_in(document)})
    if found := obstacles(name, then):
        raise SddError(
            found[0].code,
            f"{name} can't be ready. {' '.join(error.message for error in found)}",
            f"{found[0].fix} Then run `sdd ready {shell_name(name)}` again.",
            path=found[0].path or path,
            line=found[0].line,
        )
    code = CurrentCode(project)
    drifts = trace(code, pinned(change))
    _save(change, document.text)
    repinned = repin(code, Change(project, name), drifts, "moved", "changed")
    board = read_board(code, [name])
    return Marked(board.changes[0], repinned, board.drifts)


def block(name: str, reason: str, *, directory: Directory = ".") -> Marked:
    """Close the gate, and say why."""
    if not printable(reason).strip():
        fix = f'Run `sdd block {shell_name(name)} "what it waits for"`.'
        raise UsageError("usage", "A blocked ticket needs a reason.", fix)
    change, document = _ticket(name, directory)
    with blaming(change.path("proposal")):
        _save(change, with_status(document, "blocked", reason))
    return Marked(read_board(CurrentCode(change.project), [change.name]).changes[0], [], [])


def _remembered(project: Project, store: str, name: str) -> dict[str, str]:
    from sdd.project.stores import Store

    with suppress(SddError):
        store = store or project.config.sdd.store
    texts = Store(project, store or "openspec").remembered(name)
    return {key: without_pins(Document(text)) for key, text in texts.items()}


def _ticket(name: str, directory: Directory) -> tuple[Change, Document]:
    project = Project.find(directory)
    change = Change(project, project.existing(name))
    if not (document := change.document("proposal")):
        fix = f"Write one with `sdd propose {shell_name(change.name)}`."
        raise SddError("no-ticket", f"{change.name} has no ticket yet.", fix)
    return change, document


def _save(change: Change, text: str) -> None:
    if text != change.project.read(path := change.path("proposal")):
        change.project.write(path, text)


def _texts(change: Change) -> dict[str, str]:
    """Every Markdown file of a change, in the order of reading. A bad one hides no other."""
    paths = []
    for kind in change.schema.kinds:
        paths += change.paths(kind.id)
    texts = {}
    for path in dict.fromkeys(paths + change.project.markdown_under(change.folder)):
        try:
            if text := change.project.read(path):
                texts[path] = without_pins(Document(text))
        except SddError as error:
            texts[path] = f"({error.message} {error.fix})\n"
    return texts
