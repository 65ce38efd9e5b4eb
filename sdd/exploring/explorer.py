"""The explorer's job, for the command line and the editor alike: brief, check, write up, save."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sdd.agents.brief import cited_code, orientation
from sdd.agents.citing import citation_problems, cite, pins_of, unmarked
from sdd.agents.reader import Reader
from sdd.agents.reports import Exploration
from sdd.agents.toolbox import Submission
from sdd.documents import exploration
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins, without_pins
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import Project, blaming
from sdd.project.stores import Store


@dataclass(frozen=True)
class Findings:
    """A finished exploration, under its `name` or a suggested one. `hold` is why work must wait."""

    document: str
    summary: str
    name: str
    partial: bool = False
    hold: str = ""
    questions: list[str] = field(default_factory=list)
    risks: list[str] = field(default_factory=list)
    artifacts: list[str] = field(default_factory=list)


def checked_name(project: Project, name: str) -> str:
    """An open change's name or a new one; never that of an archived change."""
    if project.require_usable(name) not in project.changes() and name in project.archived():
        fix = f"Choose another name, such as {name}-2."
        raise SddError("already-archived", f"{name} is done and archived.", fix)
    return name


def earlier_exploration(store: Store, change: str) -> Document | None:
    """The saved exploration, provided that a person's edits in it can be told apart."""
    if not change or not (document := store.read(change, "exploration")):
        return None
    with blaming(Change(store.project, change).path("exploration")):
        read_pins(document)
        if line := document.conflict or document.unclosed:
            message = "The exploration has conflict markers, or a fence or comment left open."
            fix = "Mend it, then run this again."
            raise SddError("exploration-broken", message, fix, line=line)
    return document


def explorer_brief(
    reader: Reader, topic: str, change: str, earlier: Document | None, talking: bool = False
) -> str:
    return reader.project.templates.render(
        "prompts/explorer-brief.md",
        topic=topic,
        change=change,
        talking=talking,
        cited=cited_code(reader, read_pins(earlier).pins).strip() if earlier else "",
        orientation=orientation(reader, topic),
        existing=without_pins(earlier) if earlier else "",
        kept=[passage.text for passage in exploration.personal_edits(earlier)] if earlier else [],
    )


def exploration_problems(reader: Reader, report: Exploration) -> list[str]:
    problems = citation_problems(reader, report.areas, report)
    if report.ready and report.questions:
        problems.append(
            "ready is true beside an open question. Set it to false, or, if the question "
            "doesn't block the work, state your assumption under risks instead."
        )
    if report.ready and not (report.current_state and report.recommendation):
        problems.append("A report that is ready needs a current_state and a recommendation.")
    return problems


def write_up(
    reader: Reader,
    submission: Submission[Exploration],
    earlier: Document | None = None,
    disputed: Sequence[str] = (),
    blocker: str = "",
    surveyed: bool = False,
) -> Findings:
    """`disputed` are a challenger's unsettled objections; `blocker` is one that stops the work."""
    project, report = reader.project, submission.report
    areas = cite(reader, report.areas)
    ready = report.ready and not report.questions and not blocker
    text = project.templates.render(
        "documents/exploration.md",
        **{**dict(report), "areas": areas, "ready": ready},
        unverified=unmarked(submission.problems, areas),
        disputed=disputed,
        blocker=blocker,
        surveyed=surveyed,
    )
    document = exploration.sealed(text, pins_of(project, areas), earlier, project.prefix)
    hold = blocker or " ".join(report.questions) or report.summary
    if ready or surveyed:  # A person's own "No" still stands.
        hold = exploration.objection(Document(document))
    doubts = " Some of it failed sdd's checks, and is marked unverified."
    return Findings(
        document=document,
        summary=report.summary + (doubts if submission.problems else ""),
        name=report.name or report.change or report.title,
        partial=surveyed or bool(submission.problems),
        hold=hold,
        questions=report.questions,
        risks=[*report.risks, *disputed, *(f"Unverified: {p}" for p in submission.problems)],
    )


def keep(store: Store, findings: Findings, change: str) -> Findings:
    """Save under the change; with no change, or if that fails, for `sdd propose` to adopt."""
    if change and store.kind != "none":
        try:
            artifacts = store.save({(change, "exploration"): findings.document})
        except SddError:
            store.standalone = findings.document
            raise
        return replace(findings, name=change, artifacts=artifacts)
    store.standalone = findings.document
    return replace(findings, name=change or store.free_name(findings.name))


def findings_envelope(store: Store, findings: Findings, answer_with: str = "") -> Envelope:
    """`answer_with` is the command that takes answers to the questions, where there is one."""
    step, summary = f"sdd propose {shlex.quote(findings.name)}", findings.summary
    if findings.artifacts and store.read(findings.name, "proposal"):
        step = f"sdd show {shlex.quote(findings.name)}"
    elif not store.project.top:
        step += " --init-repo"
        summary += " A ticket needs a git repository, and there is none here."
    if store.kind == "none":
        step += " --store openspec"
    elif store.kind != store.project.config.sdd.store:
        step += f" --store {store.kind}"
    return Envelope(
        status="partial" if findings.partial else "blocked" if findings.questions else "success",
        executive_summary=summary,
        detailed_report=exploration.readable(findings.document),
        artifacts=findings.artifacts,
        next_recommended=answer_with if findings.questions and answer_with else step,
        risks=findings.risks,
        outcome="needs_clarification" if findings.questions else "findings",
    )
