"""What a person does about each failure of `sdd verify`, and what `sdd apply` can foresee."""

import os
from pathlib import Path
from typing import NamedTuple

from sdd import git
from sdd.delivery.fault import Fault
from sdd.delivery.repository.base import Base
from sdd.delivery.shell.shell_text import missing_programs
from sdd.delivery.verification import Verification
from sdd.delivery.workbench.refusals import how_to_configure
from sdd.errors import OutsideError
from sdd.project.change import Change
from sdd.project.record import record_path
from sdd.wording import shell_line

_NOT_FOUND = (127, 9009)  # The exit codes of a POSIX shell, and of cmd.exe.


class Remedy(NamedTuple):
    """Failures that are mended alike share one. `fix` is "" if the failure says what to do."""

    failures: list[str]
    fix: str
    commands: list[str]  # They go with the fix, in this order.

    @property
    def in_words(self) -> str:
        commands = f"`{' && '.join(self.commands)}`" if self.commands else ""
        return " ".join(filter(None, [*self.failures, self.fix, commands]))


def remedies_for(base: Base, work: Verification) -> list[Remedy]:
    """Ask once the report is written, since the commands depend on what is uncommitted."""
    failures = [Fault.of(failure) for failure in work.failures]
    edits = [failure for failure in failures if failure.edited]
    remedies = [_for_edits(base, work.change, edits)] if edits else []
    unfound = _fixes_for_unfound(base, work)
    for failure in failures:
        if failure.edited:
            continue
        fix = unfound.get(failure, failure.fix)
        if fix and remedies and remedies[-1].fix == fix:
            remedies[-1].failures.append(failure)
        else:
            remedies.append(Remedy([failure], fix, commands=[]))
    return remedies


def how_to_get_checks(base: Base) -> str:
    fix = "Put the command that runs your tests in that list."
    if base.project.read(base.project.config_path) is None:
        fix = "`sdd init` writes a configuration with the checks that it detects."
    return f"{fix} {how_to_configure(base)}"


def no_checks_notes(base: Base) -> list[str]:
    if base.settings.checks:
        return []
    note = f"`sdd verify` will run no checks: `sdd.delivery.checks` is empty on {base}."
    return [f"{note} {how_to_get_checks(base)}"]


def require_programs(base: Base) -> None:
    """Before the work begins, while the fix is still one edit on the base."""
    if programs := _programs_not_found(base):
        unfound = " ".join(f"`{program}` is not found." for program in programs)
        message = f"`sdd verify` would fail, so the work was not begun. {unfound}"
        raise OutsideError("check-missing", message, _how_to_provide(base))


def missing_program_notes(base: Base) -> list[str]:
    notes = []
    for program in _programs_not_found(base):
        notes.append(f"`sdd verify` will fail: `{program}` is not found. {_how_to_provide(base)}")
    return notes


def _programs_not_found(base: Base) -> list[str]:
    """Those that `sdd verify` is sure to lack, as things are."""
    setup, root = base.settings.setup, base.project.root
    programs = missing_programs(setup, root, os.environ)
    for check in base.settings.checks:
        programs += missing_programs([*setup, check], root, os.environ)
    return list(dict.fromkeys(programs))


def _fixes_for_unfound(base: Base, work: Verification) -> dict[str, str]:
    fixes: dict[str, str] = {}
    for result in work.results:
        missing = missing_programs([result.command], base.project.root, os.environ)
        if result.code in _NOT_FOUND or (result.code and missing and not base.settings.setup):
            program = f"`{missing[0]}`" if missing else "A program that it runs"
            fixes[work.failure_of(result)] = f"{program} is not found. {_how_to_provide(base)}"
    return fixes


def _how_to_provide(base: Base) -> str:
    fix = "Install it, activate the environment that has it, or correct the command."
    return f"{fix} {how_to_configure(base)}"


def _for_edits(base: Base, change: Change, edits: list[Fault]) -> Remedy:
    branch = base.clone.checkout().current_branch()
    commands = _commands_to_agree(base, branch, change, [each.edited for each in edits])
    fix = "Work can't change what it is judged by, so undo that. Or, if a person wants the edit,"
    fix += f" they commit it to {base}"
    if branch != base.branch:
        fix += f" and merge {base} here"
    return Remedy(list(edits), fix + (":" if commands else "."), commands)


def _commands_to_agree(base: Base, branch: str, change: Change, edited: list[str]) -> list[str]:
    """They bring only these edits to the base, and leave the rest of the work as it is."""
    clone, root = base.clone, base.project.root
    checked_out = [worktree.get("branch") for worktree in git.worktrees(clone.top)]
    is_base_elsewhere = branch != base.branch and f"refs/heads/{base.branch}" in checked_out
    if not branch or is_base_elsewhere or not clone.tip(base.branch):
        return []
    pushed = clone.tip(base.branch, clone.remote)
    if not pushed or not clone.contains(pushed, clone.tip(base.branch)):
        return []  # The push would take other commits along, and they may be the work.

    commands = []
    place = [] if root == Path.cwd() else ["-C", str(root)]
    has_stale_plan = bool(change.ticket and change.ticket.stale_plans)
    paths = list(edited)
    if has_stale_plan:  # The gate would close on the edited ticket.
        paths.append(record_path(change))
        commands.append(shell_line(["sdd", "ready", change.name, *place]))
    for step in _git_steps(base, branch, paths, will_be_edited=has_stale_plan):
        commands.append(shell_line(["git", *place, *step]))
    return commands


def _git_steps(base: Base, branch: str, paths: list[str], will_be_edited: bool) -> list[list[str]]:
    clone, root = base.clone, base.project.root
    uncommitted = set(clone.changed(base.project, "HEAD"))
    commit = ["commit", "-m", "Change the terms of the work", "--", *paths]
    save = [commit] if will_be_edited or uncommitted.intersection(paths) else []
    if clone.git("ls-files", "--others", "--", *paths, cwd=root):
        save.insert(0, ["add", "--", *paths])
    push = [["push", clone.remote, base.branch]] if clone.remote else []
    if branch == base.branch:
        return [*save, *push]

    there, back = ["switch", base.branch], ["switch", branch]
    merge = ["merge", "--no-edit", base.branch]
    if clone.tip(branch) == clone.tip(base.branch) == base.now.commit:
        return [there, *save, *push, back, merge]  # What is uncommitted comes along.

    # The base's own edits to these files are merged in first, or they would be overwritten.
    steps = []
    if not clone.contains(clone.tip(branch), base.now.commit):
        steps.append(["merge", "--no-edit", str(base)])
    steps.append(there)
    if not clone.contains(clone.tip(base.branch), base.now.commit):
        steps.append(["merge", "--no-edit", str(base)])
    steps += [["restore", "--source", branch, "--staged", "--worktree", "--", *paths], commit]
    steps += [*push, back, merge]
    # With nothing to put aside, `pop` would take an older stash.
    if uncommitted.difference(paths):
        steps = [["stash", "-u"], *steps, ["stash", "pop"]]
    return [*save, *steps]
