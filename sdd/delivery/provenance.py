"""Where a branch's commits come from. A name proves nothing, so this asks git."""

import re
from difflib import SequenceMatcher

from sdd.delivery.docket import Docket
from sdd.delivery.repository.base import Base
from sdd.delivery.terms import same_terms
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.scrub import secret_variables

# How alike two versions of a ticket must be for the later to pass as an edit of the earlier.
MIN_TITLE_LIKENESS = 0.7
MIN_SHARED_WORDS = 0.5

_TRIAL = re.compile(r"(?:merge|pull|reset)\b.*\bsdd/")  # In a reflog.


def purged_base(base: Base, docket: Docket, tip: str) -> str:
    """The newest commit that the work took from the base and that the base has since lost."""
    clone = base.clone
    ref = f"refs/heads/{base.branch}"
    if clone.remote:
        ref = f"refs/remotes/{clone.remote}/{base.branch}"
    former_tips = {docket.base, *_former_tips(base, ref)}
    _fork_point(base, tip)  # It deepens a shallow clone, in which a commit only seems lost.
    for commit in clone.git("rev-list", "--topo-order", tip, f"^{base.now.commit}", "--").split():
        if commit in former_tips:
            return commit
    return ""


def _former_tips(base: Base, ref: str) -> set[str]:
    """Not a delivery's own commits, which someone may merge by hand to try them, and take off."""
    tips, tried = set(), set()
    for entry in base.clone.ask("log", "--walk-reflogs", "--format=%H %gs", ref, "--").splitlines():
        commit, _, reason = entry.partition(" ")
        tips.add(commit)
        if _TRIAL.match(reason):
            tried.add(commit)
    return tips - tried


def dropped_push(base: Base, branch: str, tip: str) -> bool:
    """Whether the work holds commits that were pushed from here, and then taken off the remote."""
    clone = base.clone
    pushed = clone.last_pushed(branch) if clone.remote else ""
    if not pushed or not clone.contains(tip, pushed) or clone.contains(base.now.commit, pushed):
        return False
    return not clone.contains(clone.tip(branch, clone.remote), pushed)


def unpushed_base(base: Base, branch: str, tip: str) -> str:
    """The newest commit that the work took from the user's own base branch, if it is unpushed."""
    clone = base.clone
    if not clone.remote:
        return ""
    taken = clone.ask("merge-base", f"refs/heads/{base.branch}", tip)
    if not taken or clone.contains(base.now.commit, taken):
        return ""
    if clone.contains(clone.tip(branch, clone.remote), taken):
        return ""
    return taken


def is_for_another_ticket(base: Base, name: str, started_from: str, *, strictly: bool) -> bool:
    """Whether the ticket is no longer the one at that commit. `strictly`, any edit counts."""
    if started_from == base.now.commit:
        return False
    earlier = Change(base.at(started_from), name)
    present = Change(base.now, name)
    if not earlier.ticket or _was_deleted_since(base, earlier, started_from):
        return True
    if same_terms(earlier, present):
        return False
    return strictly or not _is_edit(earlier, present)


def starting_point(base: Base, tip: str, purged: str) -> str:
    """The commit of the base, as it is or as it was, that the work rests on, or ""."""
    return purged or _fork_point(base, tip)


def known_secrets(base: Base) -> list[tuple[str, str]]:
    return secret_variables(*dict.fromkeys([base.project.root, base.clone.top]))


def leaked_variables(base: Base, tip: str, *, in_history: bool) -> list[str]:
    """The secret variables whose values the work has in its files or, `in_history`, ever had."""
    secrets = known_secrets(base)
    if not secrets:
        return []
    clone = base.clone
    plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--text", "-U0")
    if in_history:
        text = clone.git("log", "--cc", "--format=%B", *plain, tip, f"^{base.now.commit}", "--")
    else:
        text = clone.git("diff", *plain, f"{base.now.commit}...{tip}", "--")

    leaked = []
    for variable, value in secrets:
        if value in text and not _base_holds(base, value):
            leaked.append(variable)
    return list(dict.fromkeys(leaked))


def _fork_point(base: Base, tip: str) -> str:
    try:
        return base.clone.fork_point(tip, base.now.commit)
    except SddError as error:
        if error.code != "unrelated" or (base.clone.shared / "shallow").exists():
            raise
    return ""  # The base's whole history has been rewritten.


def _was_deleted_since(base: Base, change: Change, commit: str) -> bool:
    deletions = ("log", "-1", "--format=%H", "--first-parent", "-m", "--diff-filter=D", "-s")
    since = f"{commit}..{base.now.commit}"
    path = change.path("proposal")
    answer = base.clone.git(*deletions, "--no-renames", since, "--", path, cwd=base.project.root)
    return bool(answer)


def _is_edit(earlier: Change, present: Change) -> bool:
    titles = [change.ticket.title.casefold() for change in (earlier, present) if change.ticket]
    if len(titles) < 2 or SequenceMatcher(a=titles[0], b=titles[1]).ratio() < MIN_TITLE_LIKENESS:
        return False
    earlier_words = _words(earlier)
    return len(earlier_words & _words(present)) >= MIN_SHARED_WORDS * len(earlier_words)


def _words(change: Change) -> set[str]:
    """Those of the ticket's prose. Its headings are the same in every ticket."""
    document = change.document("proposal")
    words: set[str] = set()
    for line in document.prose if document else []:
        if not line.startswith("#"):
            words.update(line.casefold().split())
    return words


def _base_holds(base: Base, value: str) -> bool:
    """A value that is committed already, such as a test database's password, is no secret."""
    search = ("grep", "--quiet", "--fixed-strings", "-f", "-", base.now.commit)
    return base.clone.attempt(*search, stdin=value).returncode == 0
