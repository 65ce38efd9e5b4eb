"""`explore` and `new`: from a topic to findings and, in the same conversation, to tickets."""

import os
from collections.abc import Sequence
from dataclasses import replace

from sdd.agents.choice import NO_MODEL, choose_engine, converses
from sdd.agents.options import Options
from sdd.agents.reader import Reader
from sdd.agents.tools.surveying import take_survey
from sdd.codebase.topic import require_topic
from sdd.documents.issue_references import issues_written_in
from sdd.envelope import Envelope
from sdd.errors import UsageError
from sdd.exploring.basis import require_no_ticket
from sdd.exploring.decisions import dropped_notice, has_dropped_changes
from sdd.exploring.explorer import rehearse_exploration
from sdd.exploring.filing import finish_killed_filing, with_findings
from sdd.exploring.findings import earlier_exploration, require_unarchived
from sdd.exploring.follow_up import commit_changes, plan_tickets
from sdd.exploring.github_issue import read_issue
from sdd.exploring.investigation import investigate
from sdd.exploring.material import (
    Attachment,
    Material,
    cut_notices,
    default_topic,
    gather,
    hide_originals,
    issue_among,
    joined,
    survey_words,
)
from sdd.exploring.offline import decline_experiments, explore_offline
from sdd.exploring.proposer import rehearse_ticket
from sdd.exploring.request import ExploreRequest
from sdd.exploring.saved_runs import SavedRun, run_to_resume
from sdd.project.project import Project
from sdd.project.stores import Store
from sdd.usage import Usage


def explore(
    topic: str = "",
    *,
    change: str | None = None,
    attach: Attachment | Sequence[Attachment] = (),
    issue: int | str | None = None,
    interactive: bool = False,
    challenge: bool = False,
    resume: bool = False,
    overwrite: bool = False,
    init_repo: bool = False,
    store: str = "",
    directory: str | os.PathLike[str] = ".",
    options: Options | None = None,
) -> Envelope:
    """Investigate a topic. With `resume`, the topic is optional and answers the saved run.

    `issue` is a GitHub issue's number or address. The topic is optional with that too.
    """
    project = Project.find(directory)
    options = options or Options()
    if change is not None:
        change = require_unarchived(project, change)
    request = ExploreRequest(
        command="explore",
        topic=topic,
        change=change or "",
        material=_material(project, attach, issue, options),
        interactive=interactive,
        challenge=challenge,
        overwrite=overwrite,
        init_repo=init_repo,
        store=store,
    )
    return _carry_out(project, request, resume, options)


def new(
    name: str,
    topic: str | None = None,
    *,
    park: str | None = None,
    attach: Attachment | Sequence[Attachment] = (),
    issue: int | str | None = None,
    plan: bool = False,
    commit: bool = False,
    interactive: bool = False,
    challenge: bool = False,
    resume: bool = False,
    overwrite: bool = False,
    init_repo: bool = False,
    store: str = "",
    directory: str | os.PathLike[str] = ".",
    options: Options | None = None,
) -> Envelope:
    """Explore, then write the ticket. The topic defaults to the `issue`, or the name's words."""
    project = Project.find(directory)
    options = options or Options()
    name = require_unarchived(project, name)
    if park is not None and not park.strip():
        raise UsageError("usage", "--park has no reason.", "Say what the ticket waits for.")
    if plan or commit:
        project.require_files(store)
    if topic is None and issue is None and not resume:
        topic = name.replace("-", " ")

    request = ExploreRequest(
        command="new",
        topic=topic or "",
        change=name,
        material=_material(project, attach, issue, options),
        interactive=interactive,
        challenge=challenge,
        overwrite=overwrite,
        init_repo=init_repo,
        store=store,
        park=park or "",
        plan=plan,
        commit=commit,
    )
    envelope = _carry_out(project, request, resume, options)
    if plan:
        envelope = plan_tickets(project, envelope, options)
    if commit:
        envelope = commit_changes(project, envelope)
    return envelope


def _material(
    project: Project,
    attach: Attachment | Sequence[Attachment],
    issue: int | str | None,
    options: Options,
) -> list[Material]:
    if issue is None:
        return gather(project, attach)
    return gather(project, attach, read_issue(project, issue, options.observer.note))


def _carry_out(project: Project, asked: ExploreRequest, resume: bool, options: Options) -> Envelope:
    if asked.interactive and not (asked.topic or resume or issue_among(asked.material)):
        asked.topic = options.observer.listen() or ""
    if asked.material and not asked.topic and not resume:
        asked.topic = default_topic(asked.material)
    if asked.topic or not resume:
        asked.topic = require_topic(asked.topic)
    for notice in cut_notices(asked.material):
        options.observer.note(notice)

    if resume:
        run = run_to_resume(project.root, asked, options.engine)
    else:
        run = SavedRun(project.root, asked)
    request = run.request
    if request.material:
        hide_originals(project, request.material)
    store = Store(project, request.store)
    if request.findings:
        filed = finish_killed_filing(store, request.change)
        if filed:
            run.discard()
            filed = with_findings(filed, request.findings)
            return replace(filed, usage=Usage(run.transcript.engine))
    _rehearse_saving(store, request)
    if notice := _unlinked_ticket_notice(store, request):
        options.observer.note(notice)

    engine = run.transcript.engine or choose_engine(options, project.config.sdd, "explorer")
    run.transcript.engine = engine
    if request.interactive and not converses(engine):
        message = f"The {engine} engine can't hold a conversation."
        fix = "Leave out -i, or use --engine anthropic, claude or openai."
        raise UsageError("no-conversation", message, fix)
    reader = Reader(project, progress=options.observer.indexing)
    dropped = _dropped_before(reader, request)
    if engine == NO_MODEL and not request.challenge:
        decline_experiments(options)
        envelope = replace(explore_offline(reader, store, request), usage=Usage(NO_MODEL))
    else:
        if dropped:  # Before any token is spent, too.
            options.observer.note(dropped)
        envelope = investigate(store, run, options, asked.topic, asked.material)
    return replace(envelope, executive_summary=f"{envelope.executive_summary} {dropped}".rstrip())


def _dropped_before(reader: Reader, request: ExploreRequest) -> str:
    if not has_dropped_changes(reader.project):  # Most projects are spared a second survey.
        return ""
    words = survey_words(request.topic, request.material)
    survey = take_survey(reader, words, joined(request.material))
    return dropped_notice(reader.project, survey.relatives.folders, request.change)


def _unlinked_ticket_notice(store: Store, request: ExploreRequest) -> str:
    """Exploring never edits a ticket, so one that is there already doesn't learn of the issue."""
    issue = issue_among(request.material)
    if not issue or not request.change or request.command == "new":
        return ""
    ticket = store.read(request.change, "proposal")
    if not ticket or issues_written_in(ticket):
        return ""
    return f"For {request.change} to close it, add `issue: {issue.issue}` to its ticket."


def _rehearse_saving(store: Store, request: ExploreRequest) -> None:
    """Meet whatever would stop the saving before any token is spent."""
    project = store.project
    if request.command == "new":
        store.recover()
        require_no_ticket(store, request.change, request.overwrite)
    if request.change:
        require_unarchived(project, request.change)  # It may be archived since it was paused.
        store.read(request.change, "exploration")  # To be replaced, it must be readable too.

    rehearse_exploration(project, earlier_exploration(store, request.change, request.overwrite))
    if request.may_write_ticket:
        rehearse_ticket(project)
