"""What became of a drifted citation: the diff of the cited lines, and the commits that made it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from sdd.backlog import trail
from sdd.backlog.alignment import align, follow
from sdd.backlog.drift import CurrentCode, Drift
from sdd.backlog.file_edits import MAX_EDITS, CommittedEdit, EditCommit, file_edits
from sdd.backlog.locating import locate
from sdd.codebase.commit_log import showable_among
from sdd.documents.frozen_lines import frozen
from sdd.documents.pins import Pin
from sdd.documents.span import Span

CONTEXT = 3  # Lines on each side of an edit.
HIDDEN = "The file is ignored or excluded now, so none of it is shown."
NO_ORIGINAL = "The text that was cited is in no commit of this clone, so there is no diff."
TODAYS_LINES = "These are the lines as they are now."
GUESSED = "The new side is a guess, from a diff of the whole file."
CUT = f"Only the file's last {MAX_EDITS} commits were looked at."


@dataclass(frozen=True)
class DriftDiff:
    """`diff` is unified, and empty for lines that only moved. The commits are newest first.

    `uncommitted` says that the working tree has a part in it, and `remark` what can't be shown.
    """

    drift: Drift
    diff: str = ""
    commits: tuple[EditCommit, ...] = ()
    uncommitted: bool = False
    remark: str = ""
    cited: tuple[str, ...] = ()  # The lines as they were pinned, if git has them.

    def to_json(self) -> dict[str, object]:
        return self.drift.to_json() | {
            "diff": self.diff,
            "commits": [asdict(commit) for commit in self.commits],
            "uncommitted": self.uncommitted,
            "remark": self.remark,
        }


class _Original(NamedTuple):
    """A version of the file that holds the cited text."""

    commit: str
    lines: Sequence[str]
    span: Span


class _Excerpt(NamedTuple):
    """What stands for a citation in one version of its file."""

    start: int = 0
    lines: tuple[str, ...] = ()


def drift_diffs(code: CurrentCode, drifts: Sequence[Drift]) -> list[DriftDiff]:
    """One for each of these traced citations, in their order. No hidden text is on either side."""
    if not drifts or not code.view:
        return []
    # A file that was renamed to a hidden name still holds its old text.
    last_names = {drift.path: code.follow_renames(drift.path) for drift in drifts}
    paths = {*last_names, *last_names.values()}
    showable = showable_among(code.view, set(filter(trail.is_plain_path, paths)))

    by_file = defaultdict(list)
    for drift in drifts:
        by_file[drift.commit, drift.path].append(drift)
    diffs: dict[Drift, DriftDiff] = {}
    for (commit, path), in_file in by_file.items():
        if not {path, last_names[path]} <= showable:
            diffs |= {drift: DriftDiff(drift, remark=HIDDEN) for drift in in_file}
            continue
        path_now = next((drift.now.path for drift in in_file if drift.now), last_names[path])
        file = _CitedFile(code, commit, path, path_now)
        by_pin = {drift.pin: drift for drift in in_file}  # Documents often cite the same lines.
        explained = {pin: file.explain(drift) for pin, drift in by_pin.items()}
        diffs |= {drift: replace(explained[drift.pin], drift=drift) for drift in in_file}
    return [diffs[drift] for drift in drifts]


class _CitedFile:
    """One file, from the commit at which it was pinned to the working tree."""

    def __init__(self, code: CurrentCode, commit: str, path: str, path_now: str) -> None:
        self._code = code
        self._commit = commit
        self._path = path
        self._path_now = path_now
        self._today = frozen(code.lines(path_now))
        wanted = [(commit, path), (code.commit, path_now), (code.commit, path)]
        texts = trail.earlier_texts(code.project, wanted)
        self._pinned, new_at_head, old_at_head = map(frozen, texts)
        self._at_head = new_at_head or old_at_head
        self._is_rename_uncommitted = bool(old_at_head) and path_now != path
        self._edits_by_start: dict[str, list[CommittedEdit]] = {}

    def explain(self, drift: Drift) -> DriftDiff:
        original = self._original(drift.pin)
        if not original:
            return self._without_original(drift)

        now = _excerpt(drift.pin, original, self._today)
        if drift.now:
            now = _Excerpt(drift.now.span.start, tuple(drift.now.span.of(self._today)))
        elif drift.state == "gone":
            now = _Excerpt()
        then = _Excerpt(original.span.start, tuple(original.span.of(original.lines)))
        diff = ""
        if drift.state != "moved":
            diff = _unified(self._path, then, self._path_now, now)

        edits = self._edits_since(original.commit)
        commits = []
        for edit in edits:
            if _is_cause(drift, original, edit.before, edit.after, edit.is_rename):
                commits.append(edit.commit)
        remarks = []
        if now.lines and not drift.now:
            remarks.append(GUESSED)
        if len({edit.commit for edit in edits}) >= MAX_EDITS:
            remarks.append(CUT)
        uncommitted = _is_cause(
            drift, original, self._at_head, self._today, self._is_rename_uncommitted
        )
        causes = tuple(dict.fromkeys(commits))
        return DriftDiff(drift, diff, causes, uncommitted, " ".join(remarks), then.lines)

    def _original(self, pin: Pin) -> _Original | None:
        """The pinned commit lacks the text if that wasn't committed yet, or a squash lost it."""
        if span := pin.find(self._pinned):
            return _Original(self._commit, self._pinned, span)
        for edit in self._whole_history:
            if pin.is_in_place(edit.after):
                return _Original(edit.commit.id, edit.after, pin.span)
        for edit in self._whole_history:
            if span := pin.find(edit.after):
                return _Original(edit.commit.id, edit.after, span)
        return None

    def _without_original(self, drift: Drift) -> DriftDiff:
        if drift.state == "moved":
            return DriftDiff(drift)
        if not drift.now:
            return DriftDiff(drift, remark=NO_ORIGINAL)
        now = _Excerpt(drift.now.span.start, tuple(drift.now.span.of(self._today)))
        diff = _unified(self._path_now, now, self._path_now, now)
        return DriftDiff(drift, diff, remark=f"{NO_ORIGINAL} {TODAYS_LINES}")

    @cached_property
    def _whole_history(self) -> list[CommittedEdit]:
        return self._edits_since("")

    def _edits_since(self, commit: str) -> list[CommittedEdit]:
        if commit not in self._edits_by_start:
            paths = [self._path, self._path_now]
            self._edits_by_start[commit] = file_edits(self._code.project, paths, since=commit)
        return self._edits_by_start[commit]


def _is_cause(
    drift: Drift, original: _Original, before: Sequence[str], after: Sequence[str], is_rename: bool
) -> bool:
    """Whether one step from version to version did to the cited lines what has become of them."""
    old = _excerpt(drift.pin, original, before)
    new = _excerpt(drift.pin, original, after)
    if drift.state == "moved":
        return is_rename or old.start != new.start
    return list(map(str.rstrip, old.lines)) != list(map(str.rstrip, new.lines))


def _excerpt(pin: Pin, original: _Original, lines: Sequence[str]) -> _Excerpt:
    """Where nothing shows for certain which lines they are, a diff's guess will do."""
    state, span = locate(pin, lines, original.lines)
    if state == "changed" and not span:
        span = follow(original.span, align(frozen(original.lines), frozen(lines)))
    if not span:
        return _Excerpt()
    return _Excerpt(span.start, tuple(span.of(lines)))


def _unified(old_path: str, old: _Excerpt, new_path: str, new: _Excerpt) -> str:
    """Numbered as in the files. Cited lines that don't differ at all are shown whole."""
    all_replaced = [("replace", 0, len(old.lines), 0, len(new.lines))]
    rows = []
    for action, old_from, old_to, new_from, new_to in align(old.lines, new.lines) or all_replaced:
        if action == "equal":
            rows += [f" {line}" for line in new.lines[new_from:new_to]]
        else:
            rows += [f"-{line}" for line in old.lines[old_from:old_to]]
            rows += [f"+{line}" for line in new.lines[new_from:new_to]]

    lines = [f"--- a/{old_path}", f"+++ b/{new_path}"]
    old_line, new_line = old.start, new.start
    for is_shown, group in groupby(zip(rows, _near_edits(rows), strict=True), itemgetter(1)):
        block = [row for row, _ in group]
        old_count = sum(not row.startswith("+") for row in block)
        new_count = sum(not row.startswith("-") for row in block)
        if is_shown:
            lines += [f"@@ -{old_line},{old_count} +{new_line},{new_count} @@", *block]
        old_line += old_count
        new_line += new_count
    return "".join(line.rstrip("\r") + "\n" for line in lines)


def _near_edits(rows: list[str]) -> list[bool]:
    """For each row of a diff, whether it is an edit or its context."""
    edited = [not row.startswith(" ") for row in rows]
    if not any(edited):
        return [True] * len(rows)
    return [any(edited[max(0, at - CONTEXT) : at + CONTEXT + 1]) for at in range(len(rows))]
