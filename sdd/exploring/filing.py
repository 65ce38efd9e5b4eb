"""Making a ticket's file of its text, saving tickets, and reporting what the gate says of them."""

from collections.abc import Sequence
from dataclasses import replace

from sdd import git
from sdd.backlog import gate
from sdd.backlog.handover import COMMIT_FIRST
from sdd.documents import exploration, yamltext
from sdd.documents.escape import printable
from sdd.documents.markdown import Document
from sdd.documents.pins import Pins, digest
from sdd.documents.ticket import Ticket, read_ticket
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.exploring.basis import Basis, require_no_ticket
from sdd.exploring.findings import Findings, require_unarchived
from sdd.exploring.receipts import tickets_of_killed_run, under_receipt
from sdd.exploring.rivals import another_run_saved, edition_of, require_edition, require_still_there
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.project.stores import Store
from sdd.wording import shell_name

_OUTCOME_BY_STATE = {"draft": "drafted", "blocked": "parked"}


def front_matter(
    status: str,
    hold: str,
    blocked_by: Sequence[str] = (),
    reversible: bool = True,
    blast_radius: str = "low",
    issue: str = "",
) -> str:
    """The front matter is the gate, so no template has a say in it. A hold blocks the ticket."""
    lines = ["---"]
    if hold:
        lines.append("status: blocked")
        lines.append(f"reason: {yamltext.scalar(printable(hold))}")
    else:
        lines.append(f"status: {status}")
    if blocked_by:
        names = [printable(name) for name in blocked_by]
        lines.append(f"blocked_by: {yamltext.one_line_list(names)}")
    lines.append(f"reversible: {str(reversible).lower()}")
    lines.append(f"blast_radius: {blast_radius}")
    if issue:
        lines.append(f"issue: {yamltext.scalar(printable(issue))}")
    lines.append("---")
    return "\n".join(lines) + "\n"


def with_pins(text: str, pins: Pins) -> str:
    """A draft also gets its own hash, by which a later run sees whether anyone has edited it."""
    if read_ticket(Document(text)).status == "draft":
        pins = replace(pins, written=(digest([text]),))
    return f"{text}\n{pins.comment()}\n"


def file_tickets(store: Store, basis: Basis, texts: dict[str, str]) -> Envelope:
    """Save the tickets, given by name, and an adopted exploration: all of them or none."""
    home = basis.name or next(iter(texts))
    documents = {}
    if basis.adopted:
        documents[home, "exploration"] = basis.exploration
    for name, text in texts.items():
        documents[name, "proposal"] = text

    with store.lock():
        try:
            _require_room(store, basis, home)
        except SddError as error:
            error.document = "\n".join(texts.values())
            raise
        documents |= _settled_exploration(store, basis, home)
        project = store.project
        if basis.init_repo and not project.top and store.backend != "none":
            git.git(project.root, "init", "--quiet")
            project.top = project.root
        with under_receipt(store, basis.name, texts):
            artifacts = store.save(documents)
        if artifacts:
            _use_up_standalone(store, basis.exploration)
    return _tickets_envelope(store, basis, texts, artifacts)


def finish_killed_filing(store: Store, change: str) -> Envelope | None:
    """What a run would have reported, if it was killed as it saved this change's tickets."""
    with store.lock():
        store.recover()
        texts = tickets_of_killed_run(store, change)
        if not texts:
            return None
        home = change or next(iter(texts))
        saved = store.read(home, "exploration") or Document("")
        # They are saved again as they stand, for the kill may have come between two stores.
        basis = Basis(change, saved.text, adopted=bool(saved.text), overwrite=True)
        envelope = file_tickets(store, basis, texts)
    if envelope.outcome == "drafted":
        return replace(envelope, status="partial")
    return envelope


def with_findings(envelope: Envelope, findings: Findings) -> Envelope:
    """The tickets' envelope, for a run that explored first."""
    if findings.partial:
        envelope = replace(envelope, status="partial")
    return replace(
        envelope,
        artifacts=list(dict.fromkeys(findings.artifacts + envelope.artifacts)),
        risks=list(dict.fromkeys(envelope.risks + findings.risks)),
    )


def backlog_with(project: Project, tickets: dict[str, Ticket]) -> gate.Backlog:
    """The backlog as it would be with these tickets in it."""
    backlog = gate.read_backlog(project)
    return replace(backlog, tickets={**backlog.tickets, **tickets})


def _require_room(store: Store, basis: Basis, home: str) -> None:
    """Tickets stand only beside the exploration that they were written from."""
    if basis.name:
        require_unarchived(store.project, basis.name)
    if basis.name and basis.exploration and not basis.adopted:
        require_still_there(store, basis.name)
    require_no_ticket(store, home, basis.overwrite)
    require_edition(store, home, edition_of(Document(basis.exploration)))
    if basis.adopted and store.backend != "none":
        own = store.read(home, "exploration")
        if own and own.text != basis.exploration:
            raise another_run_saved(home)


def _settled_exploration(store: Store, basis: Basis, home: str) -> dict[tuple[str, str], str]:
    """The change's own, if a person has answered its questions and it still says No."""
    saved = None if basis.adopted else store.read(home, "exploration")
    if not saved:
        return {}
    settled = exploration.with_verdict_settled(saved)
    if settled == saved.text:
        return {}
    return {(home, "exploration"): settled}


def _use_up_standalone(store: Store, adopted: str) -> None:
    """Another run may have left a newer one since."""
    if store.standalone == adopted:
        store.standalone = ""


def _saved_ticket(store: Store, name: str, text: str) -> Ticket:
    """One that replaces another may have left that one's plan stale."""
    ticket = read_ticket(Document(text))
    if store.keeps_files and (saved := Change(store.project, name).ticket):
        return replace(ticket, stale_plans=saved.stale_plans)
    return ticket


def _tickets_envelope(
    store: Store, basis: Basis, texts: dict[str, str], artifacts: list[str]
) -> Envelope:
    tickets = {name: _saved_ticket(store, name, text) for name, text in texts.items()}
    backlog = backlog_with(store.project, tickets)
    verdicts = {name: gate.verdict_for(name, backlog) for name in texts}

    sentences = []
    ready = []
    for name, verdict in verdicts.items():
        if verdict.state == "ready":
            sentences.append(f"{name} is ready.")
            ready.append(name)
        else:
            sentences.append(gate.describe(name, verdict.state, verdict.reason))
    summary = " ".join(sentences)
    first = next(iter(ready or texts))

    if store.keeps_files:
        next_command = verdicts[first].next
        if ready:
            summary += COMMIT_FIRST
    else:
        summary += (
            f" The gate and delivery need files, which the {store.backend} store doesn't write."
        )
        next_command = f"sdd show {shell_name(first)} --store engram"

    shown = list(texts.values())
    if not artifacts:  # Nothing was saved, so the report is all that the person gets.
        shown.insert(0, basis.exploration)
        next_command = ""
    return Envelope(
        executive_summary=summary,
        detailed_report="\n".join(map(exploration.readable, shown)),
        artifacts=artifacts,
        next_recommended=next_command,
        outcome=_OUTCOME_BY_STATE.get(verdicts[first].state, "handed_off"),
    )
