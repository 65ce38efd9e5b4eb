"""The tools that an editor gets: those of its roles, with `brief` and `board`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

from pydantic import Field, ValidationError

from sdd.agents.brief import how_to_experiment
from sdd.agents.desk import Desk
from sdd.agents.ledger import Ledger
from sdd.agents.mending import MEND_TOOL, SentBack
from sdd.agents.reader import Reader, withholds_nothing
from sdd.agents.reports import Report, validation_problems
from sdd.agents.role import RoleSpec
from sdd.agents.toolbox import Effect, Outcome, Toolbox, tool_definition
from sdd.checking.listing import list_offline
from sdd.editors.briefings import Briefings
from sdd.editors.notices import (
    board_notice,
    notice,
    saved_notice,
    with_dropped_edits_told,
    with_project_named,
)
from sdd.editors.paging import REST_PREFIX, Page, Pager
from sdd.editors.roles import EDITOR_ROLES, Assignment, EditorRequest, require_change
from sdd.errors import SddError
from sdd.experiments.lab import Lab
from sdd.experiments.sandbox import Sandbox
from sdd.project.change import is_exploration
from sdd.project.project import Project

_DEVELOPER = "developer"  # It hands in no report, so it has no row among the roles.


class _BriefArguments(Report):
    role: Literal[(*EDITOR_ROLES, _DEVELOPER)]  # type: ignore[valid-type]
    topic: str = ""
    material: str = ""
    issue: str = ""
    change: str = ""
    adopt: bool = False
    feedback: str = ""
    pr: int = Field(default=0, ge=0)


def definitions(project: Project, sandbox: Sandbox | None = None) -> list[dict[str, Any]]:
    templates = project.templates
    return [
        *_toolbox(Reader(project, lab=Lab(sandbox))).definitions(),
        tool_definition("brief", notice(templates, "brief"), _BriefArguments),
        tool_definition("board", notice(templates, "board"), Report),
    ]


def effect_of(project: Project, name: str) -> Effect:
    return _toolbox(Reader(project)).effect(name)


def failure(error: Exception) -> Outcome:
    message = str(error)
    if isinstance(error, ValidationError):
        message = "\n".join(validation_problems(error))
    elif isinstance(error, SddError):
        message = f"{error} {error.fix}\n\n{error.document}".strip()
    return Outcome(message, is_error=True)


class EditorTools:
    """The work on one project. Only what the model was told outlives a call: no file does."""

    def __init__(self, sandbox: Sandbox | None = None) -> None:
        self._lab = Lab(sandbox)
        self._ledger = Ledger()
        self._pager = Pager()
        self._briefings = Briefings()
        self._is_project_known = False  # A brief or a save has named it since the last move.
        self._sent_back = SentBack()
        self._held = SentBack()  # Tickets that came while their exploration was sent back.
        # From a role's brief to its last report, every tool withholds what that role doesn't get.
        self._withheld: Callable[[str], bool] = withholds_nothing

    def call(
        self,
        project: Project,
        name: str,
        arguments: Mapping[str, Any],
        max_bytes: int,
        has_moved: bool,
    ) -> Outcome:
        """`has_moved` says that the call before was about another project."""
        # What it shows goes in a copy of the ledger, since not all of it may reach the model.
        reader = Reader(project, self._ledger.copy(), self._withheld, lab=self._lab)
        path = str(arguments.get("path")).strip()
        try:
            if name == "read" and path.startswith(REST_PREFIX):
                return Outcome(self._deliver(self._next_page(reader, path, max_bytes)))
            outcome = self._dispatch(reader, name, arguments)
        except (ValidationError, SddError, OSError) as error:
            outcome = failure(error)
            reader.excerpts.clear()

        text = outcome.text
        # A brief may go to a fresh context, so each names it.
        is_first_save = not self._is_project_known and effect_of(project, name) == "submits"
        names_project = (name == "brief" or is_first_save) and not outcome.is_error
        if has_moved or names_project:
            text = with_project_named(text, project)
            self._is_project_known = names_project
        page = self._pager.first_page(text, reader.excerpts, max_bytes)
        return outcome._replace(text=self._deliver(page))

    def _next_page(self, reader: Reader, address: str, max_bytes: int) -> Page:
        for path in self._pager.paths_in(address):
            reader.find(path)  # It refuses a file that has been hidden since.
        return self._pager.next_page(address, max_bytes)

    def _deliver(self, page: Page) -> str:
        for line in page.lines:
            self._ledger.record(line.path, line.number, line.text)
        return page.text

    def _dispatch(self, reader: Reader, name: str, arguments: Mapping[str, Any]) -> Outcome:
        project = reader.project
        if name == "board":
            board = list_offline(directory=project.root)
            return Outcome(board_notice(project, board.changes))
        if name == "brief":
            return self._brief(reader, _BriefArguments.model_validate(arguments))
        if name == MEND_TOOL:
            arguments = self._sent_back.mended(arguments)
            name = self._sent_back.submit_tool
        for role_name in self._likeliest_roles(project, arguments):
            for spec in EDITOR_ROLES[role_name].specs:
                if name == spec.submit_tool:
                    with self._recalling_the_brief(project, spec, arguments):
                        return self._submit(reader, role_name, spec, arguments)
        return _toolbox(reader).call(name, arguments)

    @contextmanager
    def _recalling_the_brief(
        self, project: Project, spec: RoleSpec[Any], arguments: Mapping[str, Any]
    ) -> Iterator[None]:
        """A report that is refused under another change's name is kept, to be mended."""
        try:
            yield
        except SddError as error:
            named = str(arguments.get("change") or "").strip()
            briefed = self._briefings.changes_awaiting(spec.submit_tool)
            if named and briefed and project.change_meant(named) not in briefed:
                self._sent_back = SentBack(spec.submit_tool, arguments)
                error.message = f"The brief was for {briefed[-1]}, not {named}. {error.message}"
                error.fix = f'Call {MEND_TOOL} with `fields`: {{"change": "{briefed[-1]}"}}.'
            raise

    def _likeliest_roles(self, project: Project, arguments: Mapping[str, Any]) -> list[str]:
        """Two roles share `submit_specs`, so those briefed for this change come first."""
        named = str(arguments.get("change") or "").strip()
        change = project.change_meant(named) if named else ""
        return [*self._briefings.roles_briefed_for(change), *EDITOR_ROLES]

    def _brief(self, reader: Reader, asked: _BriefArguments) -> Outcome:
        project = reader.project
        if asked.role == _DEVELOPER:
            return self._brief_developer(project, asked.change)
        editor_role = EDITOR_ROLES[asked.role]
        change = editor_role.change_named(project, asked.change)
        for field, given in (("material", asked.material), ("issue", asked.issue)):
            if given and not editor_role.takes_material:
                raise SddError("usage", f"Only the explorer takes `{field}`.", "Leave it out.")
        request = EditorRequest(
            change,
            topic=asked.topic,
            material=asked.material,
            issue=asked.issue,
            adopt=asked.adopt,
            feedback=asked.feedback,
            pr=asked.pr,
            is_ahead=bool(change and self._briefings.find(editor_role.follows, change)),
        )
        assignment = editor_role.assign(project, request)
        change = assignment.change or change
        spec = assignment.role.spec
        reader.withheld = spec.withheld
        text = project.templates.render(
            "editors/brief.md",
            brief=assignment.role.brief(reader),
            role=spec.name,
            prompt=spec.prompt(project) + how_to_experiment(reader, spec),
            change=change,
            basis=assignment.basis,
            later=assignment.later,
            is_ahead=assignment.is_ahead,
        )
        if editor_role.starts_a_topic:
            self._lab.start_over()
        self._briefings.start(asked.role, change, assignment)
        self._withheld = spec.withheld
        if self._is_awaiting_repair(spec):  # That job has started afresh.
            self._sent_back = self._held = SentBack()
            if spec.makes_edits:
                text = with_dropped_edits_told(text)
        if spec.withheld is not withholds_nothing:
            self._pager.forget()  # The rest of an earlier answer may hold what is now withheld.
        return Outcome(text)

    def _brief_developer(self, project: Project, change: str) -> Outcome:
        """Only `sdd apply` claims a ticket: the exploring sub-agent has this tool too."""
        from sdd.delivery.apply import applied_brief  # Some clients won't wait for a slow start.

        name = project.require_open(require_change(EditorRequest(change)))
        text = applied_brief(project.root, name)
        self._withheld = is_exploration
        self._pager.forget()
        return Outcome(text)

    def _submit(
        self, reader: Reader, role_name: str, spec: RoleSpec[Any], arguments: Mapping[str, Any]
    ) -> Outcome:
        project = reader.project
        editor_role = EDITOR_ROLES[role_name]
        change = editor_role.change_named(project, str(arguments.get("change") or "").strip())
        briefing = self._briefings.find(role_name, change)
        briefed = None
        refusals = 0
        if briefing:
            change = briefing.change
            briefed = briefing.assignment
            refusals = briefing.refusals

        if briefed and briefed.is_ahead:
            followed = EDITOR_ROLES[editor_role.follows]
            if any(map(self._is_awaiting_repair, followed.specs)):
                self._held = SentBack(spec.submit_tool, arguments)
                return Outcome(notice(project.templates, "held"), is_error=True)

        unnamed = self._briefings.unnamed(role_name)

        def assign(report: Report) -> Assignment:
            request = EditorRequest(change, report=report, briefed=briefed, unnamed=unnamed)
            return editor_role.assign(project, request)

        reader.withheld = spec.withheld
        desk = Desk(spec, lambda report: assign(report).role.problems(reader, report), refusals)
        desk.has_advised = role_name in self._briefings.advised
        problems = desk.take(arguments)
        if desk.has_advised:
            self._briefings.advised.add(role_name)
        if briefing:
            briefing.refusals = desk.refusals
        if not desk.accepted:
            self._sent_back = SentBack(spec.submit_tool, arguments)
            return _toolbox(reader).refusal(spec, problems)

        assignment = assign(desk.accepted.report)
        envelope = assignment.role.finish(reader, desk.accepted)
        next_tool = self._briefings.tool_of_follower(role_name, change)
        if self._held.submit_tool:
            next_tool = MEND_TOOL
        self._sent_back, self._held = self._held, SentBack()
        self._briefings.end(role_name)
        self._withheld = assignment.role.spec.withheld if assignment.later else withholds_nothing
        return Outcome(saved_notice(project, envelope, next_tool))

    def _is_awaiting_repair(self, spec: RoleSpec[Any]) -> bool:
        return self._sent_back.submit_tool == spec.submit_tool


def _toolbox(reader: Reader) -> Toolbox:
    specs = []
    for editor_role in EDITOR_ROLES.values():
        specs += editor_role.specs
    return Toolbox(reader, specs)
