"""Comparing the project with the merge base: `sdd check --base`."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from sdd import git
from sdd.backlog.board import Board
from sdd.backlog.drift import CurrentCode
from sdd.backlog.snapshot import Snapshot
from sdd.checking.finding import Finding
from sdd.checking.summary.blame import blame
from sdd.checking.summary.change_account import ChangeAccount, FileEdit, account_of
from sdd.checking.summary.concerns import Concern, concerns_about, losses
from sdd.checking.summary.followed_links import FollowedLink, without_followed_links
from sdd.checking.summary.fork import Fork
from sdd.checking.summary.knock_on import concerns_for, knock_ons
from sdd.checking.summary.pairing import MovedFolders, Pair, folder_of, pair_changes
from sdd.checking.summary.requirement_diffs import SpecComparison, SpecDiff
from sdd.documents.prose_diff import code_diff
from sdd.errors import SddError
from sdd.evidence.affected import Affected, affected_requirements
from sdd.project.project import ARCHIVE, Project
from sdd.project.schemas import SCHEMAS
from sdd.specs.history import History

_SETTINGS = ("openspec/config.", "openspec/templates/", f"{SCHEMAS}/")


@dataclass(frozen=True)
class Summary:
    """A finding is `caused` by the work, `inherited` with what it touches, or `elsewhere`."""

    fork: Fork
    changes: list[ChangeAccount]
    specs: list[SpecDiff]
    affected: list[Affected]  # The requirements whose code differs.
    followed: list[FollowedLink]
    settings: list[FileEdit]  # The configuration, templates and schemas.
    other_paths: list[str]  # Under `openspec/`, and in no change, main spec or setting.
    moved_away: frozenset[str]  # The earlier names of the files that were renamed.
    attention: list[Concern]
    caused: list[Finding]
    inherited: list[Finding]
    elsewhere: list[Finding]
    softened: dict[Finding, Finding]  # The note in `caused` that stands for each of these errors.
    before: Project = field(repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        lists: dict[str, Sequence[Any]] = {
            "changes": self.changes,
            "specs": self.specs,
            "affected": self.affected,
            "followed": self.followed,
            "settings": self.settings,
            "attention": self.attention,
            "caused": self.caused,
            "elsewhere": self.elsewhere,
        }
        return {
            "base": self.fork.ref,
            "merge_base": self.fork.commit,
            "paths": sorted(self.fork.paths),
            "uncommitted": sorted(self.fork.uncommitted),
            **{key: list(map(asdict, items)) for key, items in lists.items()},
        }


def summarize(
    project: Project,
    fork: Fork,
    board: Board,
    findings: Sequence[Finding],
    history: History,
    names: Collection[str] | None,
) -> Summary:
    """With `names`, only those open changes are described."""
    before = Snapshot(project, fork.commit)
    before.preload(lambda path: path in fork.paths or not path.startswith(ARCHIVE))
    pairs = pair_changes(before, project, fork.paths)
    moved_away = fork.renamed | _moved_with_folders(fork, pairs)
    rows = {row.path: row for row in board.changes}
    if names:
        pairs = [pair for pair in pairs if pair.new and pair.new.folder in rows]

    comparison = SpecComparison(before, project, fork, history)
    moves = MovedFolders(pairs)
    tip = git.commit_id(project.root, fork.ref) if pairs else fork.commit
    base = before if tip == fork.commit else Snapshot(project, tip)
    changes = []
    attention = []
    for pair in pairs:
        account = account_of(pair, rows.get(pair.change.folder), fork, comparison, moves)
        changes.append(account)
        attention += concerns_about(pair, account, base)
    changes.sort(key=_reading_order)
    specs = [] if names else comparison.direct_edits()
    for spec in specs:
        attention += [Concern(spec.path, *loss) for loss in losses(spec.requirements)]
    loose_paths = [] if names else _loose_paths(before, project, fork, pairs)
    setting_paths = [path for path in loose_paths if path.startswith(_SETTINGS)]
    for path in setting_paths:
        attention.append(Concern(path, "settings-changed", "It changes how sdd works here."))

    affected = []
    followed: list[FollowedLink] = []
    if not names and CurrentCode(project).view:
        affected = affected_requirements(project, fork.commit, fork.paths)
        specs, followed = without_followed_links(project, fork, specs)

    blamed = blame(findings, before, fork, pairs, affected)
    archives = any(change.event == "archived" for change in changes)
    softened = knock_ons(blamed.caused, set(map(folder_of, fork.paths)), archives=archives)
    attention += concerns_for(softened.values())
    return Summary(
        fork=fork,
        changes=changes,
        specs=specs,
        affected=affected,
        followed=followed,
        settings=[_setting_edit(before, project, path) for path in setting_paths],
        other_paths=[path for path in loose_paths if not path.startswith(_SETTINGS)],
        moved_away=moved_away,
        attention=attention,
        caused=[softened.get(finding, finding) for finding in blamed.caused],
        inherited=blamed.inherited,
        elsewhere=blamed.elsewhere,
        softened=softened,
        before=before,
    )


def _moved_with_folders(fork: Fork, pairs: list[Pair]) -> set[str]:
    """Git sees no rename until the new file is staged."""
    new_folders = {pair.old.folder: pair.new.folder for pair in pairs if pair.old and pair.new}
    moved = set()
    for path in fork.deleted:
        folder = folder_of(path)
        new_path = new_folders.get(folder, folder) + path.removeprefix(folder)
        if new_path in fork.paths and new_path not in fork.deleted:
            moved.add(path)
    return moved


def _reading_order(change: ChangeAccount) -> tuple[bool, bool]:
    """An edit that only follows from a rename or a drop comes after its cause."""
    return change.is_history, change.event == "edited" and not change.needs_reading


def _loose_paths(before: Project, now: Project, fork: Fork, pairs: list[Pair]) -> list[str]:
    folders = {change.folder for pair in pairs for change in (pair.old, pair.new) if change}
    main_specs = {*before.specs().values(), *now.specs().values()}
    paths = [path for path in fork.planning_paths if path not in main_specs]
    return [path for path in paths if folder_of(path) not in folders]


def _setting_edit(before: Project, now: Project, path: str) -> FileEdit:
    try:
        old, new = before.read(path), now.read(path)
    except SddError:
        return FileEdit(path, "edited", [])
    if new is None:
        return FileEdit(path, "deleted", [])
    return FileEdit(path, "added" if old is None else "edited", code_diff(old or "", new))
