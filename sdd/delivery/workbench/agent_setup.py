"""The setup in the agent's worktree, where anything that git sees of it would pass for work."""

import json
from collections.abc import Callable

from sdd import disk
from sdd.delivery.workbench.environment import WorkEnvironment
from sdd.delivery.workbench.refusals import how_to_configure
from sdd.delivery.workbench.running import FailedSetup, run_setup
from sdd.delivery.workbench.tracked import CheckoutState, remove_files, untracked_files
from sdd.errors import OutsideError
from sdd.scrub import scrub
from sdd.wording import join_names


def set_up_if_due(environment: WorkEnvironment, tell: Callable[[str], None]) -> bool:
    """False if it failed in a way that may be the work's doing, and so the agent's to mend."""
    if not environment.setup:
        return True
    record_file = environment.folder / "setup.json"
    subject = [list(environment.setup), environment.layer_names]
    base_commit = environment.base.now.commit
    record = json.loads(record_file.read_bytes()) if record_file.exists() else {}
    has_succeeded = record.get("subject") == subject
    if has_succeeded and record["base"] == base_commit:
        return True
    try:
        _set_up_leaving_no_trace(environment, tell)
    except OutsideError as error:
        if not has_succeeded or not environment.holds_work:
            raise
        tell(f"{error} It has succeeded here before, so the work may be at fault.")
        return False
    disk.write_text(record_file, json.dumps({"subject": subject, "base": base_commit}))
    return True


def _set_up_leaving_no_trace(environment: WorkEnvironment, tell: Callable[[str], None]) -> None:
    base, top = environment.base, environment.top
    before = CheckoutState(base.clone, top)
    untracked_before = untracked_files(base.clone, top)
    try:
        failed_setup = run_setup(environment, before, tell)
    finally:
        before.restore()
        litter = untracked_files(base.clone, top) - untracked_before
        removed = remove_files(top, litter)
    if failed_setup:
        raise _setup_error(failed_setup, how_to_configure(base))
    if removed:
        message = f"The setup leaves files that git doesn't ignore: {join_names(removed)}."
        fix = f"They have been removed. List them in .gitignore, and commit that to {base}."
        raise OutsideError("setup-failed", message, fix)


def _setup_error(failed_setup: FailedSetup, how_to_edit: str) -> OutsideError:
    result, fault = failed_setup
    if fault:
        message = fault
        fix = f"That has been undone. {how_to_edit}"
    else:
        message = f"The setup command `{result.command}` {result.ending}."
        fix = f"Make it work in a fresh checkout, or mend `sdd.delivery.setup`. {how_to_edit}"
    error = OutsideError("setup-failed", message, fix)
    error.document = scrub(result.tail)
    return error
