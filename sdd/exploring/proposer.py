"""The proposer's job, for the command line and the editor alike: brief, check, render, save."""

import re
import shlex
from dataclasses import dataclass, replace

import yaml

from sdd import git
from sdd.agents.brief import cited_code, orientation
from sdd.agents.citing import citation_problems, cite, pins_of, unmarked
from sdd.agents.reader import Reader
from sdd.agents.reports import Proposal, Tickets
from sdd.agents.roles import PROPOSER
from sdd.agents.toolbox import Submission
from sdd.backlog import gate
from sdd.backlog.gate import read_backlog
from sdd.documents import exploration, yamltext
from sdd.documents.escape import printable
from sdd.documents.markdown import Document
from sdd.documents.pins import Pins, digest, read_pins, without_pins
from sdd.documents.ticket import Ticket, read_ticket
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.exploring.explorer import checked_name, earlier_exploration
from sdd.project.project import Project, slug
from sdd.project.stores import Store
from sdd.wording import did_you_mean

_POINTS_BACK = re.compile(
    r"(?i)\b(?:see|per|as \w+ in|refer to) (?:the |our )?(?:exploration|conversation)\b(?! of)"
    r"|\bas (?:we |previously )?discussed\b"
)
COMMIT_FIRST = " Delivery takes it from the base branch, so review and commit it."
_OUTCOMES = {"draft": "drafted", "blocked": "parked"}


@dataclass(frozen=True)
class Basis:
    """What tickets are written from. With no `name`, the first ticket names the change.

    An `adopted` exploration is saved with the tickets. `hold` parks them, and says why.
    """

    name: str
    exploration: str
    adopted: bool = False
    hold: str = ""
    overwrite: bool = False
    init_repo: bool = False


def saved_basis(store: Store, name: str, overwrite: bool = False, init_repo: bool = False) -> Basis:
    """The change's own exploration, or else this project's last standalone one."""
    store.recover()
    refuse_existing(store, checked_name(store.project, name), overwrite)
    own = earlier_exploration(store, name)
    if not own and not store.standalone:
        others = set(store.project.changes()) - {name}
        fix = f'{did_you_mean(name, others)}Start with `sdd new {shlex.quote(name)} "TOPIC"`.'
        raise SddError("no-exploration", f"There is no exploration for {name} to work from.", fix)
    if not store.project.top and not init_repo:
        fix = f"Run `sdd propose {shlex.quote(name)} --init-repo` to create one."
        raise SddError("no-repository", "A ticket needs a git repository, and there is none.", fix)
    document = own or Document(store.standalone)
    refusal = exploration.objection(document)
    hold = f"Not ready for a proposal: {refusal[:500]}" if refusal else ""
    return Basis(name, document.text, not own, hold, overwrite, init_repo)


def refuse_existing(store: Store, name: str, overwrite: bool) -> None:
    """Only a draft that sdd wrote, and that nobody has touched, gives way unasked."""
    if overwrite or store.kind == "none" or not (ticket := store.read(name, "proposal")):
        return
    if read_pins(ticket).written != (digest([without_pins(ticket)]),):
        fix = f"See it with `sdd show {shlex.quote(name)}`, or replace it with --overwrite."
        raise SddError("ticket-exists", f"{name} has a ticket already.", fix)


def proposer_brief(reader: Reader, basis: Basis, fresh: bool = True) -> str:
    """A `fresh` proposer didn't explore, so it gets the exploration and the code that it cites."""
    document = Document(basis.exploration)
    return reader.project.templates.render(
        "prompts/proposer-brief.md",
        name=basis.name,
        park=basis.hold,
        others=[name for name in reader.project.changes() if name != basis.name],
        exploration=without_pins(document) if fresh else "",
        orientation=orientation(reader) if fresh else "",
        cited=cited_code(reader, read_pins(document).pins) if fresh else "",
    )


def ticket_problems(reader: Reader, store: Store, basis: Basis, report: Tickets) -> list[str]:
    tickets = _named(report, basis)
    names = [ticket.name for ticket in tickets]
    problems = citation_problems(reader, [a for t in tickets for a in t.areas], report)
    if basis.name and basis.name not in names:
        problems.append(f"One ticket must be named {basis.name}.")
    known = _with(store.project, {t.name: Ticket(blocked_by=tuple(t.blocked_by)) for t in tickets})
    for ticket in tickets:
        found = [f"{error} {error.fix}" for error in gate.obstacles(ticket.name, known)]
        if names.count(ticket.name) > 1 or not _is_free(store, basis, ticket.name):
            better = store.free_name(ticket.name, names)
            found.append(f"The name is taken or malformed. Try {better}.")
        needed: dict[str, object] = {"problem": ticket.problem}
        if not (basis.hold or ticket.blocked_reason):
            needed.update(approach=ticket.approach or ticket.changes, acceptance=ticket.acceptance)
        found += [f"{key} is empty." for key, value in needed.items() if not value]
        if back := _POINTS_BACK.search(ticket.model_dump_json()):
            found.append(f'"{back[0]}" points at something that the developer won\'t have.')
        problems += [f"{ticket.name}: {problem}" for problem in found]
    return problems


def save_tickets(
    reader: Reader, store: Store, basis: Basis, submission: Submission[Tickets]
) -> Envelope:
    """Tickets that failed their checks are kept, as drafts."""
    with store.lock():
        texts: dict[str, str] = {}
        tickets = _named(submission.report, basis)
        for ticket in tickets:
            name = ticket.name
            if name in texts or not _is_free(store, basis, name):
                name = store.free_name(name, [*texts, basis.name])
            texts[name] = render_ticket(reader, ticket, basis.hold, submission.problems)
        envelope = file_tickets(store, basis, texts)
    doubts = [f"Unverified: {problem}" for problem in submission.problems]
    return replace(
        envelope,
        status="partial" if doubts else envelope.status,
        risks=[risk for ticket in tickets for risk in ticket.risks] + doubts,
    )


def render_ticket(reader: Reader, ticket: Proposal, hold: str, problems: tuple[str, ...]) -> str:
    front = render_front("draft" if problems else "ready", hold or ticket.blocked_reason, ticket)
    areas = cite(reader, ticket.areas)
    values = {**dict(ticket), "areas": areas, "unverified": unmarked(problems, areas)}
    body = reader.project.templates.render("documents/proposal.md", **values)
    return sealed_ticket(front + body, pins_of(reader.project, areas))


def rehearse(project: Project) -> None:
    """Meet a broken template before any token is spent."""
    PROPOSER.prompt(project)
    render_ticket(Reader(project), Proposal(name="x", title="x"), "", ())


def render_front(status: str, reason: str, ticket: Proposal | None = None) -> str:
    """The front matter is the gate, so no template has a say in it. A reason blocks."""
    terms = {
        "status": "blocked" if reason else status,
        "reason": reason and yamltext.scalar(printable(reason)),
        "blocked_by": ticket and ticket.blocked_by and _flow(ticket.blocked_by),
        "reversible": "true" if not ticket or ticket.reversible else "false",
        "blast_radius": ticket.blast_radius if ticket else "low",
    }
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in terms.items() if value) + "---\n"


def sealed_ticket(text: str, pins: Pins) -> str:
    if read_ticket(Document(text)).status == "draft":
        pins = replace(pins, written=(digest([text]),))
    return f"{text}\n{pins.comment()}\n"


def file_tickets(store: Store, basis: Basis, texts: dict[str, str]) -> Envelope:
    """Save the tickets, and an adopted exploration, all or none; then ask the gate."""
    project, home = store.project, basis.name or next(iter(texts))
    documents = {(home, "exploration"): basis.exploration} if basis.adopted else {}
    documents |= {(name, "proposal"): text for name, text in texts.items()}
    try:
        refuse_existing(store, home, basis.overwrite)
    except SddError as error:
        error.document = "\n".join(texts.values())
        raise
    if basis.init_repo and not project.top and store.kind != "none":
        git.git(project.root, "init", "--quiet")
        project.top = project.root
    artifacts = store.save(documents)
    if basis.adopted and artifacts:
        store.standalone = ""
    known = _with(project, {name: read_ticket(Document(text)) for name, text in texts.items()})
    verdicts = {name: gate.verdict_for(name, known) for name in texts}
    first = next((name for name in texts if verdicts[name].state == "ready"), next(iter(texts)))
    summary = " ".join(
        f"{name} is ready." if verdict.state == "ready" else f"{name}: {verdict.reason}"
        for name, verdict in verdicts.items()
    )
    step = verdicts[first].next
    if not store.files:
        summary += f" The gate and delivery need files, which the {store.kind} store doesn't write."
        step = f"sdd show {shlex.quote(first)} --store engram" if artifacts else ""
    elif verdicts[first].state == "ready":
        summary += COMMIT_FIRST
    shown = texts.values() if artifacts else [basis.exploration, *texts.values()]
    return Envelope(
        executive_summary=summary,
        detailed_report="\n".join(map(exploration.readable, shown)),
        artifacts=artifacts,
        next_recommended=step,
        outcome=_OUTCOMES.get(verdicts[first].state, "handed_off"),
    )


def _named(report: Tickets, basis: Basis) -> list[Proposal]:
    """A lone ticket is the change's own, whatever the model called it."""
    if basis.name and len(report.tickets) == 1:
        return [report.tickets[0].model_copy(update={"name": basis.name})]
    return report.tickets


def _is_free(store: Store, basis: Basis, name: str) -> bool:
    return name == basis.name or (name == slug(name) and not store.taken(name))


def _with(project: Project, tickets: dict[str, Ticket]) -> gate.Backlog:
    known = read_backlog(project)
    return replace(known, tickets={**known.tickets, **tickets})


def _flow(names: list[str]) -> str:
    plain = [" ".join(printable(name).split()) for name in names]
    return yaml.safe_dump(plain, default_flow_style=True, allow_unicode=True, width=1 << 30).strip()
