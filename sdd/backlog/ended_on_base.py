"""Changes that are open in this checkout, and over on the shared base as it was last fetched."""

import re
from collections.abc import Collection
from dataclasses import replace

from sdd import git
from sdd.backlog.board import Board, Row
from sdd.backlog.handover import base_ref, ref_label
from sdd.documents.drop_note import DROP_NOTE
from sdd.errors import SddError
from sdd.project.names import folder_meant, undated
from sdd.project.project import CHANGES, Project
from sdd.wording import shell_line

_REMOTE = re.compile(r"^[^#\n]*remote", re.MULTILINE | re.IGNORECASE)  # Outside a comment.
_DIFF = ("diff", "--name-status", "-z", "--no-renames", "--relative", "--diff-filter=AM")


def with_endings(project: Project, board: Board) -> Board:
    """Each such row is done or dropped, and its next step is to bring the base in."""
    base = _shared_base(project) if board.changes else ""
    if not base:
        return board
    endings = _endings(project, base, [row.name for row in board.changes])
    if not endings:
        return board
    label = ref_label(base)
    command = _command_to_catch_up(project, label)
    rows = []
    for row in board.changes:
        if row.name in endings:
            row = _ended(row, label, command, is_dropped=endings[row.name])
        rows.append(row)
    return replace(board, changes=rows)


def _shared_base(project: Project) -> str:
    """Its ref, or "". Parsing the configuration is slow, so that waits for a sign of a remote."""
    try:
        if not project.top or not _REMOTE.search(project.read(project.config_path) or ""):
            return ""
        settings = project.config.sdd.delivery
    except SddError:  # `sdd check` reports it.
        return ""
    return base_ref(project, settings.base, settings.remote) if settings.remote else ""


def _endings(project: Project, base: str, names: Collection[str]) -> dict[str, bool]:
    """Those that the base has put in the archive since the fork, and whether each was dropped."""
    listing = git.attempt(project.root, *_DIFF, f"HEAD...{base}", "--", CHANGES, env=git.OFFLINE)
    still_open = set()
    archived: dict[str, bool] = {}
    for status, path in re.findall(r"(\w)\0([^\0]+)\0", listing.stdout):
        name, _, rest = path.removeprefix(f"{CHANGES}/").partition("/")
        folder, _, file = rest.partition("/")
        if name != "archive":
            still_open.add(name)  # The name may have been taken again.
        elif status == "A" and file:
            archived[folder] = archived.get(folder, False) or file.lower() == DROP_NOTE
    if not archived:
        return {}

    new_folders = list(archived.keys() - set(project.archive_folders()))
    new_names = set(map(undated, new_folders))
    endings = {}
    for name in names:
        may_have_ended = undated(name) in new_names and name not in still_open
        if may_have_ended and (folder := folder_meant(name, new_folders)):
            endings[name] = archived[folder]
    return endings


def _command_to_catch_up(project: Project, label: str) -> str:
    remote = project.config.sdd.delivery.remote
    here = git.attempt(project.root, "branch", "--show-current").stdout.strip()
    if label == f"{remote}/{here}":
        return shell_line(["git", "pull", remote, here])
    return shell_line(["git", "merge", label])


def _ended(row: Row, label: str, command: str, *, is_dropped: bool) -> Row:
    ending = "dropped" if is_dropped else "archived"
    return replace(
        row,
        state="dropped" if is_dropped else "done",
        reason=f"It is {ending} on {label}, and your checkout is behind. Run `{command}`.",
        assigned_to=None,
        next=command,
    )
