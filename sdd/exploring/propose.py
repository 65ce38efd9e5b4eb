"""`propose`: the ticket, from an exploration that was saved earlier."""

import os
from dataclasses import replace

from sdd.agents.choice import NO_MODEL, choose_engine
from sdd.agents.options import Options
from sdd.agents.session import perform
from sdd.documents import exploration
from sdd.documents.markdown import Document
from sdd.envelope import Envelope
from sdd.exploring.basis import Basis, saved_basis
from sdd.exploring.filing import finish_killed_filing
from sdd.exploring.findings import require_unarchived
from sdd.exploring.follow_up import commit_changes
from sdd.exploring.offline import decline_experiments, draft_ticket
from sdd.exploring.proposer import Proposer, rehearse_ticket
from sdd.project.project import Project
from sdd.project.stores import Store
from sdd.usage import Usage


def propose(
    name: str,
    *,
    adopt: bool = False,
    commit: bool = False,
    overwrite: bool = False,
    init_repo: bool = False,
    store: str = "",
    directory: str | os.PathLike[str] = ".",
    options: Options | None = None,
) -> Envelope:
    """Write the ticket from the change's exploration, or from the last standalone one.

    With `adopt`, a name that is like another change's is not taken for a typo.
    """
    project = Project.find(directory)
    options = options or Options()
    if commit:
        project.require_files(store)
    chosen_store = Store(project, store)
    name = require_unarchived(project, name)
    envelope = None
    if not overwrite:
        envelope = finish_killed_filing(chosen_store, name)
    if not envelope:
        basis = saved_basis(chosen_store, name, overwrite, init_repo, adopt)
        envelope = _write_tickets(chosen_store, basis, options)
    if commit:
        envelope = commit_changes(project, envelope)
    return envelope


def _write_tickets(store: Store, basis: Basis, options: Options) -> Envelope:
    title = exploration.title(Document(basis.exploration))
    options.observer.note(f"Working from: {title or basis.name}")  # It may be the wrong one.

    usage = Usage(choose_engine(options, store.project.config.sdd, "proposer"))
    if usage.engine == NO_MODEL:
        decline_experiments(options)
        envelope = draft_ticket(store, basis)
    else:
        rehearse_ticket(store.project)
        envelope = perform(Proposer(store, basis), store.project, options, usage)

    summary = envelope.executive_summary
    if basis.adopted:
        summary = f'Adopted the last standalone exploration, "{title}". {summary}'
    return replace(envelope, executive_summary=summary, usage=usage)
