"""The file that holds an archive's plan while it is carried out."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sdd import disk
from sdd.errors import SddError
from sdd.project.project import ARCHIVE, SPECS
from sdd.specs.archive_plan import ArchivePlan, SpecTexts

VERSION = 1


def write_journal(journal: Path, plan: ArchivePlan) -> None:
    disk.write_text(journal, json.dumps({"version": VERSION, "archived": asdict(plan)}))


def read_journal(journal: Path) -> ArchivePlan:
    """Recovery writes and deletes what this names, so nothing in it is taken on trust."""
    try:
        saved = json.loads(journal.read_bytes())
        if saved["version"] > VERSION:
            message = "A later sdd began an archive here, and didn't end it."
            fix = "Upgrade sdd, and run this again."
            raise SddError("journal-unreadable", message, fix, path=str(journal))
        if saved["version"] == VERSION and (plan := _sound_plan(saved["archived"])):
            return plan
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    message = "An archive was cut off, and this record of it is damaged, so sdd can't undo it."
    fix = f"See that {SPECS} is as it should be (`git diff` helps), then delete {journal}."
    raise SddError("journal-unreadable", message, fix, path=str(journal))


def _sound_plan(saved: dict[str, Any]) -> ArchivePlan | None:
    files = {}
    for path, texts in saved["files"].items():
        are_texts = isinstance(texts, list) and all(isinstance(each, str | None) for each in texts)
        if not are_texts or not _is_inside(SPECS, path):
            return None
        files[path] = SpecTexts(*texts)
    plan = ArchivePlan(**{**saved, "files": files})
    counts = [count for operations in plan.counts.values() for count in operations.values()]
    is_sound = (
        _is_inside(ARCHIVE, plan.folder)
        and isinstance(plan.notes, list)
        and all(isinstance(text, str) for text in (plan.name, *plan.notes))
        and all(isinstance(count, int) for count in counts)
    )
    return plan if is_sound else None


def _is_inside(folder: str, path: str) -> bool:
    return path.startswith(f"{folder}/") and ".." not in path.split("/") and "\0" not in path
