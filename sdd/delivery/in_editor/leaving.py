"""The two other ways out of an editor: the work goes to `sdd deliver`, or is given up."""

from contextlib import suppress

from sdd import disk
from sdd.backlog import claims
from sdd.backlog.stint import forget_stint, has_stint, read_stint
from sdd.delivery.develop import WorkState
from sdd.delivery.in_editor.own_checkout import OwnCheckout
from sdd.delivery.job import DeliveryJob
from sdd.delivery.repository.base import Base
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import undated
from sdd.wording import counted, join_names, shell_name


def move_to_delivery(job: DeliveryJob) -> None:
    """Put the checkout's work on the delivery's branch. Until it is there, no file is touched."""
    base, name = job.base, job.name
    own = OwnCheckout(base, name)
    stint = read_stint(base.project, name)
    own.require_on(stint.branch)
    require_ticket_here(base, name, own)
    work = own.work(stint)
    tree = own.tree_of(work)
    if work:
        job.clone.git("branch", "--force", "--no-track", job.branch, own.commit(tree, job.title))
        job.tell(f"your checkout's work on {counted(len(work), 'file')} is now on {job.branch}")

    # Work that nobody has put up for verification may be half done, so the agent goes on with it.
    state = WorkState.BUILT if work and stint.judged == tree else WorkState.NEEDS_WORK
    disk.write_text(claims.nonce_path(base.project, job.claim), state.value)
    job.record(in_editor=False, started=True)
    with suppress(SddError):  # The checkout then merely keeps a copy.
        own.take_out(work)
        own.return_to_base_branch()


def require_ticket_here(base: Base, name: str, own: OwnCheckout) -> None:
    if Change(base.project, name).ticket:
        return
    if undated(name) in base.project.archived():
        message = f"{name} is archived in this checkout already."
        raise SddError("already-archived", message, f"Commit that, and merge it into {base}.")
    raise SddError("checkout-behind", f"This checkout lacks {name}.", own.how_to_catch_up)


def give_up(base: Base, name: str, *, force: bool) -> None:
    """Work that is left in the checkout stays under delivery's rules, unless that is forced."""
    own = OwnCheckout(base, name)
    try:
        stint = read_stint(base.project, name)
        has_work = own.work(stint) or own.lacks_commits_of(stint.branch)
        if has_work and not force:
            return
        if stint.judged and not has_work:
            own.take_out({})  # That is only sdd's report, whose work is gone.
    except SddError:
        if not force:
            raise
    forget_stint(base.project, name)
    own.return_to_base_branch()


def what_remains(base: Base, name: str) -> str:
    """After a release: the work for whose sake `give_up` kept the rules; or nothing."""
    if not has_stint(base.project, name):
        return ""
    stint = read_stint(base.project, name)
    remains = f"Its commits remain on {stint.branch}"
    if work := OwnCheckout(base, name).work(stint):
        remains = f"Its work on {join_names(sorted(work))} remains in this checkout"
    return f"{remains}, so delivery's rules still hold {name}. {ways_on_from_release(name)}"


def ways_on_from_release(name: str) -> str:
    argument = shell_name(name)
    fix = f"To go on with the work, run `sdd apply {argument}`. If a person has discarded it,"
    return f"{fix} `sdd release {argument} --force` makes sdd forget that it was begun."
