"""`explore` and `new`: from a topic to findings and, in the same conversation, to tickets."""

import os
from dataclasses import asdict, replace
from functools import partial

from sdd.agents import transcript
from sdd.agents.engine import CONVERSING, Options, choose
from sdd.agents.reader import Reader
from sdd.agents.reports import Exploration
from sdd.agents.roles import EXPLORER, PROPOSER
from sdd.agents.session import Session
from sdd.agents.toolbox import Submission
from sdd.agents.transcript import Transcript
from sdd.codebase.topic import require_topic
from sdd.documents.exploration import is_survey, objection
from sdd.documents.markdown import Document
from sdd.envelope import Envelope
from sdd.errors import SddError, UsageError
from sdd.exploring import explorer, proposer
from sdd.exploring.challenger import Point, debate
from sdd.exploring.conversation import converse
from sdd.exploring.explorer import Findings
from sdd.exploring.offline import draft_ticket, survey_findings
from sdd.exploring.propose import committed, planned, proposed, proposed_afresh
from sdd.exploring.proposer import Basis
from sdd.exploring.request import ExploreRequest, resumable, resumed
from sdd.project.project import Project
from sdd.project.stores import Store
from sdd.usage import Usage


def explore(
    topic: str = "",
    *,
    change: str | None = None,
    interactive: bool = False,
    challenge: bool = False,
    resume: bool = False,
    overwrite: bool = False,
    init_repo: bool = False,
    store: str = "",
    directory: str | os.PathLike[str] = ".",
    options: Options | None = None,
) -> Envelope:
    """Investigate a topic. With `resume`, the topic is optional and answers the saved run."""
    project = Project.find(directory)
    name = "" if change is None else explorer.checked_name(project, change)
    job = ExploreRequest(
        "explore", topic, name, interactive, challenge, overwrite, init_repo, store
    )
    return _run(project, job, resume, options or Options())


def new(
    name: str,
    topic: str | None = None,
    *,
    park: str | None = None,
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
    """Explore, then write the ticket. The topic defaults to the name's words."""
    project, options = Project.find(directory), options or Options()
    explorer.checked_name(project, name)
    if park is not None and not park.strip():
        raise UsageError("usage", "--park has no reason.", "Say what the ticket waits for.")
    if plan or commit:
        project.require_files(store)
    topic = ("" if resume else name.replace("-", " ")) if topic is None else topic
    job = ExploreRequest("new", topic, name, interactive, challenge, overwrite, init_repo, store)
    job.park, job.plan, job.commit = park or "", plan, commit
    envelope = _run(project, job, resume, options)
    envelope = planned(project, envelope, options) if plan else envelope
    return committed(project, envelope) if commit else envelope


def _run(project: Project, job: ExploreRequest, resume: bool, options: Options) -> Envelope:
    if job.interactive and not job.topic and not resume:
        job.topic = options.observer.listen() or ""
    if job.topic or not resume:
        job.topic = require_topic(job.topic)
    words = job.topic
    job, saved = resumed(project, job, options.engine) if resume else (job, Transcript(vars(job)))
    store = Store(project, job.store)
    _rehearse(store, job)
    saved.engine = saved.engine or choose(options)
    if job.interactive and saved.engine not in CONVERSING:
        message = f"The {saved.engine} engine can't hold a conversation."
        fix = "Leave out -i, or use --engine anthropic or --engine claude."
        raise UsageError("no-conversation", message, fix)
    if saved.engine == "survey" and not job.challenge:
        reader = Reader(project, progress=options.observer.indexing)
        return replace(_surveyed(reader, store, job), usage=Usage("survey"))
    roles = (EXPLORER, PROPOSER) if job.may_write_ticket else (EXPLORER,)
    transcript.prune(project.root)
    with resumable(job, saved), Session(project, roles, options, transcript=saved) as session:
        notice = _resume_notice(session, job, words) if saved.history else ""
        if edited := _edited(store, job):
            found = edited
        elif job.findings:
            found = Findings(**job.findings)
        else:
            found, notice = _explored(session, store, job, notice, words), ""
        if not _goes_on(project, job, found):
            answer = f'{job.resume_command} "YOUR ANSWERS"'
            return replace(explorer.findings_envelope(store, found, answer), usage=session.usage)
        job.findings, basis = job.findings or asdict(found), _basis(store, job, found)
        if any(tool["name"] == PROPOSER.tool for tool in saved.tools):
            brief = proposer.proposer_brief(session.reader, basis, fresh=bool(edited))
            message = "\n".join([notice, PROPOSER.prompt(project), brief]).strip()
            envelope = proposed(session, store, basis, message)
        else:  # It began as a plain `explore`, and tools can't be added midway.
            envelope = proposed_afresh(store, basis, options, session.usage)
    saved.discard(project.root)
    return replace(_after(found, envelope), usage=session.usage)


def _explored(
    session: Session, store: Store, job: ExploreRequest, notice: str, words: str
) -> Findings:
    reader = session.reader
    check = partial(explorer.exploration_problems, reader)
    opening = notice or explorer.explorer_brief(
        reader, job.topic, job.change, _earlier(store, job), job.interactive
    )
    if job.interactive:
        submission = converse(session, job, opening, check, wait=bool(notice) and not words)
    else:
        submission = session.ask(EXPLORER, opening, check)
    found = _saved(reader, store, job, submission, [])  # It outlives a challenger that fails.
    points: list[Point] = []
    if job.challenge and not found.questions:
        submission, points = debate(session, job.topic, submission, check)
        found = _saved(reader, store, job, submission, points)
    # Once only a ticket is left to replace, later edits of the exploration are safe again.
    job.overwrite &= job.may_write_ticket and bool(store.read(found.name, "proposal"))
    overruled = job.asked_for_ticket and not any(point.objection.blocking for point in points)
    return replace(found, hold="") if overruled else found


def _saved(
    reader: Reader,
    store: Store,
    job: ExploreRequest,
    submission: Submission[Exploration],
    points: list[Point],
) -> Findings:
    blocker = next((point.objection.claim for point in points if point.objection.blocking), "")
    disputed = [str(point) for point in points]
    try:
        earlier = _earlier(store, job)  # Read late: a person may edit during the run.
    except SddError as error:
        error.document = explorer.write_up(reader, submission, None, disputed, blocker).document
        raise
    found = explorer.write_up(reader, submission, earlier, disputed, blocker)
    return explorer.keep(store, found, job.change)


def _edited(store: Store, job: ExploreRequest) -> Findings | None:
    """The findings of a paused run, if a person has changed their document since."""
    if job.findings and (found := Findings(**job.findings)).artifacts:
        now = explorer.earlier_exploration(store, found.name)
        if now and now.text.strip() != found.document.strip():
            return replace(found, document=now.text, hold=objection(now))
    return None


def _surveyed(reader: Reader, store: Store, job: ExploreRequest) -> Envelope:
    earlier = _earlier(store, job)
    if earlier and not is_survey(earlier):
        summary = "The saved exploration is more than a survey, so it stays as it is."
        found = Findings(earlier.text, summary, job.change, partial=True, hold=objection(earlier))
    else:
        found = explorer.keep(store, survey_findings(reader, job.topic, earlier), job.change)
    if not _goes_on(store.project, job, found):
        return explorer.findings_envelope(store, found)
    return _after(found, draft_ticket(store, _basis(store, job, found), job.topic))


def _goes_on(project: Project, job: ExploreRequest, found: Findings) -> bool:
    """Whether a ticket follows. Only a parked one can stand beside open questions."""
    possible = bool(project.top or job.init_repo) and bool(job.park or not found.questions)
    return job.wants_ticket and possible


def _basis(store: Store, job: ExploreRequest, found: Findings) -> Basis:
    if job.change:
        proposer.refuse_existing(store, job.change, job.overwrite)
    adopted = not (job.change and store.read(job.change, "exploration"))
    hold = job.park or found.hold
    return Basis(job.change, found.document, adopted, hold, job.overwrite, job.init_repo)


def _after(found: Findings, envelope: Envelope) -> Envelope:
    return replace(
        envelope,
        status="partial" if found.partial else envelope.status,
        artifacts=found.artifacts + envelope.artifacts,
        risks=list(dict.fromkeys(envelope.risks + found.risks)),
    )


def _earlier(store: Store, job: ExploreRequest) -> Document | None:
    return None if job.overwrite else explorer.earlier_exploration(store, job.change)


def _resume_notice(session: Session, job: ExploreRequest, words: str) -> str:
    changed = session.reader.forget_changed_files()
    news = f" Changed since: {', '.join(changed)}." if changed else ""
    session.options.observer.note(f"Resuming: {job.topic[:200]}.{news}")
    if job.interactive and session.transcript.reply:
        session.options.observer.reply(f"{session.transcript.reply}\n")
    tool = PROPOSER.tool if job.findings else EXPLORER.tool
    talking = job.interactive and not job.findings
    return session.toolbox.say("resume", changed=changed, words=words, talking=talking, tool=tool)


def _rehearse(store: Store, job: ExploreRequest) -> None:
    """Meet whatever would stop the saving before any token is spent."""
    if job.command == "new":
        store.recover()
        proposer.refuse_existing(store, job.change, job.overwrite)
    if job.change:
        explorer.checked_name(store.project, job.change)  # It may be archived since it was paused.
        store.read(job.change, "exploration")  # To be replaced, it must be readable too.
    blank = Exploration(title="x", summary="x", ready=False)
    explorer.write_up(Reader(store.project), Submission(blank), _earlier(store, job))
    if job.may_write_ticket:
        proposer.rehearse(store.project)
