"""`propose`: the ticket from a saved exploration; and the planning and commit that may follow."""

import os
import shlex
from dataclasses import replace
from functools import partial

from sdd import git
from sdd.agents.engine import Options, choose
from sdd.agents.roles import PROPOSER
from sdd.agents.session import Session
from sdd.documents import exploration
from sdd.documents.markdown import Document
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.exploring import proposer
from sdd.exploring.offline import draft_ticket
from sdd.exploring.proposer import Basis
from sdd.planning.plan import plan
from sdd.project.project import CHANGES, Project
from sdd.project.stores import Store
from sdd.usage import Usage


def propose(
    name: str,
    *,
    commit: bool = False,
    overwrite: bool = False,
    init_repo: bool = False,
    store: str = "",
    directory: str | os.PathLike[str] = ".",
    options: Options | None = None,
) -> Envelope:
    """Write the ticket from the change's exploration, or from the last standalone one."""
    project, options = Project.find(directory), options or Options()
    if commit:
        project.require_files(store)
    kept = Store(project, store)
    basis = proposer.saved_basis(kept, name, overwrite, init_repo)
    title = exploration.title(Document(basis.exploration))
    adoption = f'Adopted the last standalone exploration, "{title}". ' if basis.adopted else ""
    options.observer.note(f"Working from: {title or name}")  # It may be the wrong one.
    usage = Usage(choose(options))
    if usage.engine == "survey":
        envelope = draft_ticket(kept, basis)
    else:
        envelope = proposed_afresh(kept, basis, options, usage)
    summary = adoption + envelope.executive_summary
    envelope = replace(envelope, executive_summary=summary, usage=usage)
    return committed(project, envelope) if commit else envelope


def proposed_afresh(store: Store, basis: Basis, options: Options, usage: Usage) -> Envelope:
    proposer.rehearse(store.project)
    with Session(store.project, [PROPOSER], options, usage=usage) as session:
        return proposed(session, store, basis, proposer.proposer_brief(session.reader, basis))


def proposed(session: Session, store: Store, basis: Basis, brief: str) -> Envelope:
    check = partial(proposer.ticket_problems, session.reader, store, basis)
    return proposer.save_tickets(session.reader, store, basis, session.ask(PROPOSER, brief, check))


def planned(project: Project, envelope: Envelope, options: Options) -> Envelope:
    """The same envelope, once each ticket that it wrote has been planned."""
    names = [path.split("/")[2] for path in envelope.artifacts if path.endswith("/proposal.md")]
    if names and envelope.usage.engine == "survey":
        summary = f"{envelope.executive_summary} Nothing was planned: that needs a model."
        return replace(envelope, executive_summary=summary)
    options = replace(options, engine=envelope.usage.engine)
    for name in names:
        try:
            more = plan(name, directory=project.root, options=options)
        except SddError as error:
            error.fix += f" The ticket is saved: go on with `sdd plan {shlex.quote(name)}`."
            raise
        envelope.usage.add(more.usage)
        envelope = replace(
            envelope,
            executive_summary=f"{envelope.executive_summary} {more.executive_summary}",
            status=more.status if envelope.status == "success" else envelope.status,
            artifacts=envelope.artifacts + more.artifacts,
            risks=envelope.risks + more.risks,
        )
    return envelope


def committed(project: Project, envelope: Envelope) -> Envelope:
    """The same envelope, once the folders of the changes that it wrote are committed."""
    files = [path for path in envelope.artifacts if path.startswith(CHANGES)]
    names = list(dict.fromkeys(path.split("/")[2] for path in files))
    if not names or not project.top:
        return envelope
    folders = [f"{CHANGES}/{name}" for name in names]
    verb = "Propose" if any(path.endswith("/proposal.md") for path in files) else "Explore"
    try:
        git.git(project.root, "add", "--", *folders)
        if git.git(project.root, "diff", "--cached", "--name-only", "--", *folders):
            git.git(project.root, "commit", "-m", f"{verb} {', '.join(names)}", "--", *folders)
    except SddError as error:
        error.fix = f"{', '.join(files)}: saved, but not committed. Mend that, then `git commit`."
        raise
    summary = envelope.executive_summary.replace(proposer.COMMIT_FIRST, "")
    return replace(envelope, executive_summary=f"{summary} Committed.")
