"""The commits behind some lines, for the `history` tool."""

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import eq

from sdd import git
from sdd.agents.reader import Reader, SourceFile
from sdd.agents.tools.limits import join_within
from sdd.backlog.alignment import align
from sdd.codebase.commit_log import is_shallow
from sdd.codebase.past import PLAIN, Past
from sdd.documents.span import Span, join_spans
from sdd.errors import SddError
from sdd.scrub import scrub

MAX_COMMITS = 15
MAX_RANGES = 50
SUBJECT_WIDTH = 200
ROOM_FOR_RANGES = 200

_BLAMED_LINE = re.compile(r"^([0-9a-f]{40,64}) \d+ (\d+)", re.MULTILINE)


def show_line_history(reader: Reader, file: SourceFile, spans: Sequence[Span]) -> str:
    """The lines are numbered as they are in the file now, whatever is committed."""
    past = Past(reader.project.codebase, reader.withheld)
    asked = [number for span in spans for number in range(span.start, span.end + 1)]
    committed = _numbers_in_last_commit(reader, file)
    today = {committed[number]: number for number in asked if number in committed}

    rows = [f"{file.path}:{_ranges(asked)}"]
    if uncommitted := [number for number in asked if number not in committed]:
        rows.append(f"Not committed in this file: {_ranges(uncommitted)}")
    if today:
        rows += _commits_behind(past, file.path, today)
    if is_shallow(past.codebase):
        rows.append("[This clone is shallow, so its oldest commit stands for all before it.]")
    return "\n".join(rows)


def _numbers_in_last_commit(reader: Reader, file: SourceFile) -> dict[int, int]:
    """By today's number. Git would compare the two itself, but would run the file's filters."""
    (blob,) = git.blobs(reader.project.root, [f"HEAD:./{file.path}"], git.OFFLINE)
    text = (blob or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
    before = text.removesuffix("\n").split("\n") if text else []
    now = list(file.lines)
    # Only the part between the first edit and the last needs comparing, which is slow.
    head = _common_length(before, now)
    tail = _common_length(before[head:][::-1], now[head:][::-1])
    old = tuple(before[head : len(before) - tail])
    new = tuple(now[head : len(now) - tail])
    alignment = align(old, new)
    if old and new and not alignment:
        message = f"{file.path} differs too much from its last commit to tell which line is which."
        raise SddError("too-large", message, "Ask for the commits of the `path` alone.")

    numbers = {number: number for number in range(1, head + 1)}
    numbers.update({len(now) - step: len(before) - step for step in range(tail)})
    for kind, old_start, old_end, new_start, _ in alignment:
        if kind == "equal":
            for step in range(1, old_end - old_start + 1):
                numbers[head + new_start + step] = head + old_start + step
    return numbers


def _common_length(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, one, other)))


def _commits_behind(past: Past, path: str, today: dict[int, int]) -> list[str]:
    """`today` has each line's number in the file, by its number in the last commit."""
    spans = join_spans(Span(number, number) for number in today)
    if len(spans) > MAX_RANGES:
        spans = [Span(spans[0].start, spans[-1].end)]
    path = past.from_top(path)
    last_changed = _blame(past, path, spans, today)
    all_changes, failure = _all_changes(past, path, spans)

    commits = _describe(past, list(dict.fromkeys([*last_changed, *all_changes])))
    listed = sorted(commits, key=lambda each: each not in last_changed)[:MAX_COMMITS]
    rows = []
    for commit_id in filter(listed.__contains__, commits):
        remark = "an earlier version"
        if commit_id in last_changed:
            remark = f"last changed {_ranges(last_changed[commit_id])}"
        rows.append(f"{commits[commit_id]} ({remark})")
    hidden = [line for each in last_changed.keys() - commits.keys() for line in last_changed[each]]
    if hidden:
        rows.append(f"From a file that sdd may not show: {_ranges(hidden)}")
    if len(commits) > MAX_COMMITS or len(all_changes) > MAX_COMMITS:
        rows.append("[Cut: there are older commits. Narrow it to fewer lines.]")
    return rows + failure


def _blame(past: Past, path: str, spans: list[Span], today: dict[int, int]) -> dict[str, list[int]]:
    """Today's lines, by the commit that last changed them."""
    ranges = [f"-L{span.start},{span.end}" for span in spans]
    command = ["blame", "--porcelain", "--no-textconv", "--no-ignore-revs-file", *ranges]
    lines: dict[str, list[int]] = {}
    for commit_id, number in _BLAMED_LINE.findall(past.ask(*command, "HEAD", "--", path)):
        if int(number) in today:
            lines.setdefault(commit_id, []).append(today[int(number)])
    return lines


def _all_changes(past: Past, path: str, spans: list[Span]) -> tuple[list[str], list[str]]:
    """The last commit to a line is often only a formatter's. Returns the ids, and any note."""
    ranges = [f"-L{span.start},{span.end}:{path}" for span in spans]
    command = ["log", f"-n{MAX_COMMITS + 1}", "--format=%H", "--no-merges", "--no-patch", *PLAIN]
    try:
        listing = past.ask(*command, "--no-follow", "-M", *ranges, "HEAD")
    except SddError as error:
        return [], [f"[Earlier versions weren't searched. {error}]"]
    return re.findall(r"(?m)^[0-9a-f]{40,64}$", listing), []


def _describe(past: Past, commit_ids: list[str]) -> dict[str, str]:
    """By id, newest first. One that changed only hidden files is left out."""
    command = ["log", "--stdin", "--no-walk", "-z", "--format=%x00%H %h %as %s", "--name-only"]
    command += ["-c", "--root", "--no-renames", "--no-follow", "--encoding=UTF-8", *PLAIN]
    log = past.ask(*command, stdin="\n".join(commit_ids) + "\n")
    paths_by_heading = {}
    for record in re.split(r"\0(?=[0-9a-f]{40,64} )", log)[1:]:
        heading, *names = record.split("\0")
        paths_by_heading[heading] = {past.from_root(name.lstrip("\n")) for name in names if name}
    showable = past.showable(set().union(*paths_by_heading.values()))
    described = {}
    for heading, paths in paths_by_heading.items():
        commit_id, _, words = heading.partition(" ")
        if paths & showable:
            described[commit_id] = scrub(words)[:SUBJECT_WIDTH]
    return described


def _ranges(numbers: Sequence[int]) -> str:
    spans = join_spans(Span(number, number) for number in numbers)
    return join_within(ROOM_FOR_RANGES, list(map(str, spans)), ",")
