"""A finished exploration: reading the one before it, keeping it, and reporting it."""

from dataclasses import dataclass, field, replace
from typing import Any

from sdd.backlog.reach import delivery_branches
from sdd.documents import exploration
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins
from sdd.envelope import Envelope, Status
from sdd.errors import SddError
from sdd.exploring.adoption import keep_standalone
from sdd.project.change import Change
from sdd.project.project import Project, blaming, slug, undated
from sdd.project.stores import Store
from sdd.wording import shell_name


@dataclass(frozen=True)
class Findings:
    document: str
    summary: str
    name: str  # The change's, or one to suggest.
    partial: bool = False
    hold: str = ""  # Why the work must wait, if it must.
    questions: list[str] = field(default_factory=list)
    risks: list[str] = field(default_factory=list)
    artifacts: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "document": self.document,
            "summary": self.summary,
            "name": self.name,
            "partial": self.partial,
            "hold": self.hold,
            "questions": self.questions,
            "risks": self.risks,
            "artifacts": self.artifacts,
        }


def require_unarchived(project: Project, name: str) -> str:
    """The plain name of an open change, or one that is fit for a new change; else a refusal."""
    meant = project.change_meant(name)
    if meant in project.changes() or not project.archive_folder(meant):
        return project.require_usable(name)
    plain_name = undated(meant.removeprefix("archive/"))
    fix = f"Choose another name, such as {slug(plain_name)}-2."
    archived = project.archived()
    if plain_name in archived or not archived.drop_of(plain_name):
        raise SddError("already-archived", f"{meant} is done and archived.", fix)
    # A dropped change's name is free again, unless a delivery would take its old work up.
    if delivery_branches(project, plain_name):
        message = f"{meant} was dropped, and the branch of its delivery still has that name."
        raise SddError("already-archived", message, fix)
    return project.require_usable(name)


def earlier_exploration(store: Store, change: str, overwrite: bool = False) -> Document | None:
    """The saved one to build on. One in which a person's edits can't be told apart is refused."""
    if overwrite or not change:
        return None
    document = store.read(change, "exploration")
    if not document:
        return None
    with blaming(Change(store.project, change).path("exploration")):
        read_pins(document)  # It refuses damaged pins.
        line = document.conflict_line or document.unclosed_line
        if line:
            message = "The exploration has conflict markers, or a fence or comment left open."
            fix = "Mend it, then run this again."
            raise SddError("exploration-broken", message, fix, line=line)
    return document


def keep_findings(store: Store, findings: Findings, change: str) -> Findings:
    """Save under the change. With no change, or if that fails, keep it for `sdd propose`."""
    if not change or store.backend == "none":
        name = change or store.free_name(findings.name)
        keep_standalone(store, findings.document, name)
        return replace(findings, name=name)
    try:
        artifacts = store.save({(change, "exploration"): findings.document})
    except SddError:
        keep_standalone(store, findings.document, change)
        raise
    return replace(findings, name=change, artifacts=artifacts)


def findings_envelope(store: Store, findings: Findings, answer_command: str = "") -> Envelope:
    """`answer_command` takes the answers to the questions, where the run can be resumed."""
    summary = findings.summary
    name = shell_name(findings.name)
    if findings.artifacts and store.read(findings.name, "proposal"):
        next_command = f"sdd show {name}"
    elif store.project.top:
        next_command = f"sdd propose {name}"
    else:
        next_command = f"sdd propose {name} --init-repo"
        summary += " A ticket needs a git repository, and there is none here."
    next_command += _store_flag(store)
    if findings.questions and answer_command:
        next_command = answer_command

    return Envelope(
        status=_status(findings),
        executive_summary=summary,
        detailed_report=exploration.readable(findings.document),
        artifacts=findings.artifacts,
        next_recommended=next_command,
        risks=findings.risks,
        outcome="needs_clarification" if findings.questions else "findings",
    )


def _store_flag(store: Store) -> str:
    if store.backend == "none":
        return " --store openspec"
    if store.backend != store.project.config.sdd.store:
        return f" --store {store.backend}"
    return ""


def _status(findings: Findings) -> Status:
    if findings.partial:
        return "partial"
    if findings.questions:
        return "blocked"
    return "success"
