"""What tickets are written from, and whether they may be written."""

from dataclasses import dataclass

from sdd.documents import exploration
from sdd.documents.markdown import Document
from sdd.documents.pins import digest, read_pins, without_pins
from sdd.errors import SddError
from sdd.exploring.adoption import refuse_likely_typo, sound_standalone
from sdd.exploring.findings import Findings, earlier_exploration, require_unarchived
from sdd.exploring.request import ExploreRequest
from sdd.project.stores import Store
from sdd.wording import did_you_mean, shell_name

MAX_QUOTED_OBJECTION = 500


@dataclass(frozen=True)
class Basis:
    name: str  # With none, the first ticket names the change.
    exploration: str
    # The change has no exploration of its own, so it takes this one, saved with the tickets.
    adopted: bool = False
    hold: str = ""  # It parks the tickets, and says why.
    overwrite: bool = False
    init_repo: bool = False

    @property
    def issue(self) -> str:
        """Every ticket that comes of the exploration is for its issue, if it has one."""
        return read_pins(Document(self.exploration)).issue


def _refuse_dropped(store: Store, name: str) -> None:
    """Whoever names it may not know, and would get a ticket for the last exploration instead."""
    drop = store.project.archived().drop_of(name)
    if drop and name not in store.project.changes():
        fix = f'To take it up again, run `sdd new {shell_name(name)} "TOPIC"`.'
        raise SddError("already-archived", f"{name} was dropped: {drop.reason}", fix)


def saved_basis(
    store: Store, name: str, overwrite: bool = False, init_repo: bool = False, adopt: bool = False
) -> Basis:
    """From the change's own exploration, or else from this project's last standalone one.

    With `adopt`, a new name is meant as it is typed, however like another it is.
    """
    project = store.project
    store.recover()
    name = require_unarchived(project, name)
    require_no_ticket(store, name, overwrite)
    own = earlier_exploration(store, name)
    if not own and not adopt:
        _refuse_dropped(store, name)
    if not own and not store.standalone:
        others = set(project.changes()) - {name}
        fix = f'{did_you_mean(name, others)}Start with `sdd new {shell_name(name)} "TOPIC"`.'
        raise SddError("no-exploration", f"There is no exploration for {name} to work from.", fix)
    if not own and not adopt:
        refuse_likely_typo(store, name)
    if not project.top and not init_repo:
        fix = f"Run `sdd propose {shell_name(name)} --init-repo` to create one."
        raise SddError("no-repository", "A ticket needs a git repository, and there is none.", fix)

    document = own or sound_standalone(store)
    hold = ""
    objection = exploration.objection(document)
    if objection:
        hold = f"Not ready for a proposal: {objection[:MAX_QUOTED_OBJECTION]}"
    return Basis(
        name, document.text, adopted=not own, hold=hold, overwrite=overwrite, init_repo=init_repo
    )


def ticket_follows(store: Store, request: ExploreRequest, findings: Findings) -> bool:
    """Whether a run goes on from its findings. Only a parked ticket may leave questions open."""
    if findings.questions and not request.park:
        return False
    has_repository = bool(store.project.top) or request.init_repo
    return request.wants_ticket and has_repository


def fresh_basis(store: Store, request: ExploreRequest, findings: Findings) -> Basis:
    """From the findings of the run in hand."""
    is_saved = False
    if request.change:
        require_no_ticket(store, request.change, request.overwrite)
        is_saved = store.read(request.change, "exploration") is not None
    return Basis(
        request.change,
        findings.document,
        adopted=not is_saved,
        hold=request.park or findings.hold,
        overwrite=request.overwrite,
        init_repo=request.init_repo,
    )


def require_no_ticket(store: Store, name: str, overwrite: bool) -> None:
    """Only a draft that sdd wrote, and that nobody has touched, gives way unasked."""
    if overwrite or store.backend == "none":
        return
    ticket = store.read(name, "proposal")
    if ticket and not _is_untouched_draft(ticket):
        fix = f"See it with `sdd show {shell_name(name)}`, or replace it with --overwrite."
        raise SddError("ticket-exists", f"{name} has a ticket already.", fix)


def _is_untouched_draft(ticket: Document) -> bool:
    return read_pins(ticket).written == (digest([without_pins(ticket)]),)
