"""One commit, for the `history` tool: its message, and its diff as far as a model may see it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sdd.agents import path_globs
from sdd.agents.reader import LINE_WIDTH, Reader
from sdd.agents.tools.hits import source_first
from sdd.agents.tools.limits import join_within
from sdd.codebase.kinds import kind_of
from sdd.codebase.past import PLAIN, FileChange, Past
from sdd.documents.span import Span
from sdd.errors import SddError
from sdd.scrub import scrub

ROOM_FOR_MESSAGE = 3000
ROOM_FOR_DIFF = 14_000
MIN_ROOM_FOR_FILE = 1500
ROOM_FOR_NAMES = 1500
MAX_FILES = 20
MAX_DIFF_CHARACTERS = 2_000_000

_HUNK = re.compile(r"@@ -\S+ \+(\d+)")
_VERBS = {"A": "added", "D": "deleted"}


class _Commit(NamedTuple):
    id: str
    parents: list[str]
    heading: str
    message: str
    is_cut_off: bool


def show_commit(reader: Reader, revision: str, path: str, spans: Sequence[Span]) -> str:
    """`path` narrows the diff to some files, and `spans` to some lines of their new text."""
    past = Past(reader.project.codebase, reader.withheld)
    commit = _find_commit(past, revision)
    changes = past.changes(commit.id, "".join(commit.parents[:1]))
    showable = past.showable({name for each in changes for name in (each.old_path, each.path)})
    visible = [each for each in changes if not showable.isdisjoint((each.old_path, each.path))]
    if not visible:
        message = f"{revision} changed no file that sdd may show."
        raise SddError("no-such-commit", message, "Go on without it.")

    chosen = _chosen([_without_hidden_name(each, showable) for each in visible], path)
    parts = [f"{commit.heading}\n{_message_of(commit)}"]
    if commit.is_cut_off:
        return f"{parts[0]}\n\n[This clone is shallow and ends here, so there is no diff.]"
    if len(commit.parents) > 1:
        parts.append("[A merge. The diff is against its first parent.]")
    parts += _show_files(past, commit, chosen, spans)
    if not chosen:
        parts.append(f"Under {path}, it changed no file that sdd may show.")
    if len(visible) < len(changes) and not path:
        parts.append("[It also changed files that sdd may not show.]")
    return "\n\n".join(parts)


def _find_commit(past: Past, revision: str) -> _Commit:
    commit_id = _resolve(past, revision)
    command = ["log", "-1", "--format=%P%n%h %as %an%n%B", "--encoding=UTF-8", commit_id, "--"]
    parents, heading, text = past.ask(*command).split("\n", 2)
    headers = past.ask("cat-file", "commit", commit_id).partition("\n\n")[0]
    # Where a shallow clone ends, a commit seems to have added every file.
    is_cut_off = not parents and "\nparent " in headers
    return _Commit(commit_id, parents.split(), heading, text, is_cut_off)


def _resolve(past: Past, revision: str) -> str:
    """A stash, or a commit that was amended away, is no part of the history."""
    with suppress(SddError):
        name = f"{revision}^{{commit}}"
        commit_id = past.ask("rev-parse", "--verify", "--end-of-options", name).strip()
        refs = ("HEAD", "--branches", "--tags", "--remotes")
        if commit_id.isalnum() and not past.ask("rev-list", "-1", commit_id, "--not", *refs, "--"):
            return commit_id
    message = f"{revision} is not one commit of this clone's branches and tags."
    raise SddError("no-such-commit", message, "`history` without `commit` lists some.")


def _message_of(commit: _Commit) -> str:
    message = scrub(commit.message[:MAX_DIFF_CHARACTERS]).strip()
    if len(message) > ROOM_FOR_MESSAGE:
        return f"{message[:ROOM_FOR_MESSAGE]}\n[The rest of the message is cut.]"
    return message


def _without_hidden_name(change: FileChange, showable: set[str]) -> FileChange:
    """Of a rename across the boundary, only the visible name is left, and no text."""
    if change.old_path not in showable:
        return change._replace(status="A", old_path=change.path, old_blob="", blob="")
    if change.path not in showable:
        return change._replace(status="D", path=change.old_path, old_blob="", blob="")
    return change


def _chosen(changes: list[FileChange], path: str) -> list[FileChange]:
    names = [name for change in changes for name in (change.old_path, change.path)]
    wanted = set(path_globs.under(path, names))
    chosen = [change for change in changes if wanted & {change.old_path, change.path}]
    return sorted(chosen, key=lambda change: source_first(change.path))


def _show_files(
    past: Past, commit: _Commit, changes: list[FileChange], spans: Sequence[Span]
) -> list[str]:
    """A lock file or the like is shown only when it is all that was asked for."""
    worth_showing = [change for change in changes if kind_of(change.path)] or changes
    leading = worth_showing[:MAX_FILES]
    secret = past.ever_hidden([change.path for change in leading], commit.id)
    parts = []
    shown = set()
    room = ROOM_FOR_DIFF
    for place, change in enumerate(leading):
        if room < MIN_ROOM_FOR_FILE:
            break
        share = max(MIN_ROOM_FOR_FILE, room // min(2, len(leading) - place))
        body = "[Its text isn't shown: under another name, it is a file that sdd may not show.]"
        if change.blob and change.path not in secret:
            body = _show_diff(past, change, spans, share)
        parts.append(f"{_title(change)}\n{body}".strip())
        shown.add(change)
        room -= len(parts[-1])
    if rest := [_title(change) for change in changes if change not in shown]:
        names = join_within(ROOM_FOR_NAMES, rest, ", ")
        parts.append(f"[Cut. It also changed: {names}. Give one as `path`.]")
    return parts


def _title(change: FileChange) -> str:
    if change.old_path != change.path:
        return f"{change.path} (renamed from {change.old_path})"
    if change.status in _VERBS:
        return f"{change.path} ({_VERBS[change.status]})"
    return change.path


def _show_diff(past: Past, change: FileChange, spans: Sequence[Span], room: int) -> str:
    if not change.is_ordinary:
        return "[A link or a submodule.]"
    try:
        diff = _diff_of(past, change)
    except SddError as error:
        return f"[{error}]"
    if len(diff) > MAX_DIFF_CHARACTERS or "\0" in diff:
        return "[It is binary, or its diff is too large to show.]"

    rows: list[str] = []
    for number, row in _numbered_rows(_scrubbed_rows(diff), change):
        if spans and not any(span.start <= number <= span.end for span in spans):
            continue
        room -= min(len(row), LINE_WIDTH) + 1
        if room < 0:
            rows.append(f'[Cut. Go on with this `path` and lines="{number}-999999".]')
            break
        rows.append(row[:LINE_WIDTH] + ("…" if len(row) > LINE_WIDTH else ""))
    if spans and not rows:
        return "[The diff doesn't reach those lines, as they were numbered then.]"
    return "\n".join(rows)


def _diff_of(past: Past, change: FileChange) -> str:
    """Of two blobs. A path could be a folder on the other side, and bring hidden files with it."""
    if change.status in _VERBS:
        sign, blob = ("+", change.blob) if change.status == "A" else ("-", change.old_blob)
        text = past.ask("cat-file", "blob", blob).removesuffix("\n")
        return "\n".join(sign + line for line in text.split("\n"))
    diff = past.ask("diff", "-U3", "--text", *PLAIN, change.old_blob, change.blob)
    _, mark, hunks = diff.partition("\n@@")
    return (mark + hunks).strip("\n")


def _scrubbed_rows(diff: str) -> list[str]:
    """A secret that was taken out of the files is still in the commit that took it out."""
    rows = diff.replace("\r\n", "\n").split("\n")
    unsigned = scrub("\n".join(row[1:] for row in rows), keep_lines=True)
    return [row[:1] + text for row, text in zip(rows, unsigned.split("\n"), strict=True)]


def _numbered_rows(rows: list[str], change: FileChange) -> Iterator[tuple[int, str]]:
    """Each with its line in the new text; or in the old, if there is no other."""
    number = 1
    for row in rows:
        if hunk := _HUNK.match(row):
            number = int(hunk[1])
        yield number, row
        if change.status == "D" or not row.startswith(("-", "@", "\\")):
            number += 1
