"""The table of roles that an editor can take over MCP. They are the command line's own."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sdd.agents.reports import Report
from sdd.agents.role import Role, RoleSpec
from sdd.codebase.topic import require_topic
from sdd.documents.markdown import Document
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.exploring.basis import Basis, require_no_ticket, saved_basis
from sdd.exploring.explorer import Explorer, rehearse_exploration
from sdd.exploring.findings import require_unarchived
from sdd.exploring.github_issue import read_issue
from sdd.exploring.material import Material, default_topic, gather
from sdd.exploring.proposer import Proposals, Proposer, rehearse_ticket
from sdd.exploring.rivals import edition_of, require_edition
from sdd.planning.document_planner import DocumentPlanner
from sdd.planning.missing import kinds_to_plan
from sdd.planning.plan import PLANNERS, planner_for
from sdd.planning.planner import Planner
from sdd.project.project import Project
from sdd.project.stores import Store
from sdd.revising.feedback import gather_feedback
from sdd.revising.reviser import Reviser
from sdd.specifying.specifier import Specifier


@dataclass(frozen=True)
class Assignment:
    """A role with its job. `editors/brief.md` gets the other fields."""

    role: Role[Any, Envelope]
    basis: Basis | None = None
    later: list[str] = field(default_factory=list)  # The documents to write after this one.
    is_ahead: bool = False  # It is briefed beside the explorer, whose report must come first.
    change: str = ""  # If the role has named it.


@dataclass(frozen=True)
class EditorRequest:
    """A call for a brief, which may have a topic; or a submission, which has a report."""

    change: str
    topic: str = ""
    material: str = ""
    issue: str = ""
    adopt: bool = False  # A new name is meant as it is typed, however like another it is.
    feedback: str = ""
    pr: int = 0  # A pull request, whose review is feedback too.
    is_ahead: bool = False  # The role that it follows has a brief for this change, and no report.
    report: Report | None = None
    briefed: Assignment | None = None  # What the brief for this change gave, if one came first.
    unnamed: Assignment | None = None  # What the role's last brief gave, if that named no change.


class EditorRole(NamedTuple):
    specs: list[RoleSpec[Any]]
    assign: Callable[[Project, EditorRequest], Assignment]  # It runs at every call.
    resolve: Callable[[Project, str], str]  # How its command finds a change by name or by path.
    takes_material: bool = False  # An attached text, or an issue.
    starts_a_topic: bool = False  # Its brief ends the experiments that came before.
    follows: str = ""  # The role whose report it works from. The two may be briefed together.

    def change_named(self, project: Project, written: str) -> str:
        """The change's plain name, or nothing if the editor named none."""
        if not written:
            return ""
        return self.resolve(project, written)


def _assign_explorer(project: Project, request: EditorRequest) -> Assignment:
    store = Store(project)
    topic = ""
    material = []
    if not request.report:
        material = _material(project, request)
        topic = request.topic
        if not topic and not request.issue:
            topic = request.change.replace("-", " ")
        topic = require_topic(topic or (default_topic(material) if material else ""))
        rehearse_exploration(project)
    elif request.briefed:
        return request.briefed  # It knows the topic, and which exploration it may replace.
    elif request.unnamed and isinstance(request.unnamed.role, Explorer):
        material = list(request.unnamed.role.material)  # The report is the first to give a name.
    return Assignment(Explorer(store, topic, request.change, material=material))


def _material(project: Project, request: EditorRequest) -> list[Material]:
    attached = [Material("the attached text", request.material)] if request.material else []
    issue = read_issue(project, request.issue) if request.issue else None
    return gather(project, attached, issue)


def _assign_proposer(project: Project, request: EditorRequest) -> Assignment:
    store = Store(project)
    name = request.change
    if not name and isinstance(request.report, Proposals):
        name = require_unarchived(project, _change_meant(project, request.report))
    if request.is_ahead and not store.read(name, "exploration"):
        require_no_ticket(store, name, overwrite=False)
        basis = Basis(name, exploration="")
        return Assignment(Proposer(store, basis), basis=basis, is_ahead=True)
    try:
        basis = saved_basis(store, name, adopt=request.adopt or bool(request.briefed))
    except SddError as error:
        if error.code != "no-exploration" or not project.top:
            raise
        basis = Basis(name, exploration="")  # The editor's conversation may have been enough.
    if not request.report:
        rehearse_ticket(project)
    elif request.briefed and request.briefed.basis:
        require_edition(store, name, edition_of(Document(request.briefed.basis.exploration)))
    return Assignment(Proposer(store, basis), basis=basis)


def _assign_planner(project: Project, request: EditorRequest) -> Assignment:
    name = require_change(request)
    missing = kinds_to_plan(project, name)
    if not request.report:
        if not missing:
            raise _planned_already(name, "plan")
        return Assignment(planner_for(project, name, missing[0]), later=missing[1:])

    planner = _planner_answered(project, request, missing)
    return Assignment(planner, later=[kind for kind in missing if kind != planner.kind])


def _planner_answered(project: Project, request: EditorRequest, missing: list[str]) -> Planner[Any]:
    """The one that was briefed, since it knows what it was shown; else the first that fits."""
    briefed = request.briefed.role if request.briefed else None
    if isinstance(briefed, Planner) and isinstance(request.report, briefed.spec.report):
        if briefed.kind not in missing:
            raise _planned_already(request.change, briefed.kind)
        return briefed
    for kind in missing:
        planner = planner_for(project, request.change, kind)
        if isinstance(request.report, planner.spec.report):
            return planner
    if not missing:
        raise _planned_already(request.change, "plan")
    message = f"{request.change} has that document already, or its schema has another form for it."
    raise SddError(
        "plan-exists", message, f"Call `brief` with role `planner` for the {missing[0]}."
    )


def _assign_reviser(project: Project, request: EditorRequest) -> Assignment:
    if request.briefed:
        return request.briefed  # It knows the feedback, and what the documents said.
    reviser = Reviser(Store(project), require_change(request))
    words = request.feedback or request.topic
    reviser.hear(gather_feedback(project, reviser.name, words, request.pr))
    return Assignment(reviser)


def _assign_specifier(project: Project, request: EditorRequest) -> Assignment:
    if request.briefed:
        return request.briefed  # It knows the capability, and what its spec said.
    words = [word.strip("\"'`") for word in re.findall(r'"[^"]+"|[^\s,]+', request.topic)]
    if not words:
        fix = "Give `topic`: the capability's name, and then any paths."
        raise SddError("usage", "No capability is named.", fix)
    specifier = Specifier(project, words[0], words[1:], request.change)
    return Assignment(specifier, change=specifier.subject.change)


# By the name that the `brief` tool takes.
EDITOR_ROLES = {
    "explorer": EditorRole(
        [Explorer.spec],
        _assign_explorer,
        require_unarchived,
        takes_material=True,
        starts_a_topic=True,
    ),
    "proposer": EditorRole(
        [Proposer.spec], _assign_proposer, require_unarchived, follows="explorer"
    ),
    "planner": EditorRole(
        [*(planner.spec for planner in PLANNERS.values()), DocumentPlanner.spec],
        _assign_planner,
        Project.require_open,
    ),
    "reviser": EditorRole([Reviser.spec], _assign_reviser, Project.change_meant),
    "specifier": EditorRole([Specifier.spec], _assign_specifier, Project.change_meant),
}


def require_change(request: EditorRequest) -> str:
    if not request.change:
        raise SddError("usage", "No change is named.", "Give `change`; `board` lists them.")
    return request.change


def _change_meant(project: Project, report: Proposals) -> str:
    """The first ticket that has an open change's name; failing that, the first."""
    open_changes = project.changes()
    for ticket in report.tickets:
        if ticket.name in open_changes:
            return ticket.name
    return report.tickets[0].name


def _planned_already(name: str, documents: str) -> SddError:
    message = f"{name} has its {documents} already."
    return SddError("plan-exists", message, "The person can edit or delete the files.")
