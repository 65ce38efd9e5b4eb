"""Where a branch's commits come from. A name proves nothing, so this asks git."""

from difflib import SequenceMatcher

from sdd.delivery.docket import Docket
from sdd.delivery.repository.base import Base
from sdd.delivery.scrub import secret_variables
from sdd.delivery.terms import same_terms
from sdd.errors import SddError
from sdd.project.change import Change

# How alike two versions of a ticket must be for the later to pass as an edit of the earlier.
MIN_TITLE_LIKENESS = 0.7
MIN_SHARED_WORDS = 0.5


def purged_base(base: Base, docket: Docket, tip: str) -> str:
    """The newest commit that the work took from the base and that the base has since lost."""
    clone = base.clone
    ref = f"refs/heads/{base.branch}"
    if clone.remote:
        ref = f"refs/remotes/{clone.remote}/{base.branch}"
    former_tips = {docket.base, *clone.ask("rev-list", "--walk-reflogs", ref, "--").split()}
    _fork_point(base, tip)  # It deepens a shallow clone, in which a commit only seems lost.
    for commit in clone.git("rev-list", "--topo-order", tip, f"^{base.now.commit}", "--").split():
        if commit in former_tips:
            return commit
    return ""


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


def leaked_variables(base: Base, tip: str, *, in_history: bool) -> list[str]:
    """The secret variables whose values the work has in its files or, `in_history`, ever had."""
    secrets = secret_variables()
    if not secrets:
        return []
    clone = base.clone
    plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--text", "-U0")
    if in_history:
        text = clone.git("log", "--cc", "--format=%B", *plain, tip, f"^{base.now.commit}", "--")
    else:
        text = clone.git("diff", *plain, f"{base.now.commit}...{tip}", "--")

    leaked = []
    for variable, value in secrets.items():
        if value in text and not _base_holds(base, value):
            leaked.append(variable)
    return leaked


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
