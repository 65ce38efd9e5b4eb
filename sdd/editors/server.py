"""`sdd mcp`: the editor's model thinks, and sdd reads, verifies and writes."""

import asyncio
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from sdd.agents import serve
from sdd.agents.desk import Desk
from sdd.agents.ledger import Ledger
from sdd.agents.reader import Reader
from sdd.agents.reports import Report, validation_problems
from sdd.agents.role import Role, RoleSpec
from sdd.agents.toolbox import Effect, Outcome, Toolbox, tool_definition
from sdd.backlog.manage import list_changes
from sdd.editors.roles import EDITOR_ROLES, Assignment, EditorRequest
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.project import Project
from sdd.render import Templates

# Claude Code and OpenCode both stop showing a result at about 50 KB, and OpenCode at 2,000 lines.
MAX_BYTES = 48_000
MAX_LINES = 1_900


class _BriefArguments(Report):
    role: Literal[tuple(EDITOR_ROLES)]  # type: ignore[valid-type]
    topic: str = ""
    change: str = ""


@dataclass
class _Briefing:
    """A role's last brief. Repairs count from it: nothing else shows two reports to be one job."""

    change: str
    assignment: Assignment
    refusals: int = 0


def run(directory: str | os.PathLike[str] = ".") -> None:
    """Serve over stdio until the editor closes it."""
    Project.find(directory)  # A wrong folder is refused at once.
    asyncio.run(_serve_stdio(mcp_server(Path(directory).resolve())))


def mcp_server(directory: Path) -> Server[Any]:
    tools = EditorTools(directory)
    one_at_a_time = ThreadPoolExecutor(max_workers=1)

    async def call(name: str, arguments: dict[str, Any]) -> Outcome:
        return await asyncio.wrap_future(one_at_a_time.submit(tools.call, name, arguments))

    return serve.server(tools.definitions, tools.effect, call)


class EditorTools:
    """Only the ledger and the last briefs outlive a call: all files are read afresh."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._ledger = Ledger()
        self._briefings: dict[str, _Briefing] = {}

    def definitions(self) -> list[dict[str, Any]]:
        try:
            return self._definitions(Project.find(self._directory))
        except SddError:  # A broken override mustn't hide the tools.
            plain = Project(self._directory)
            plain.templates = Templates()
            return self._definitions(plain)

    def effect(self, name: str) -> Effect:
        return self._toolbox(Project(self._directory)).effect(name)

    def call(self, name: str, arguments: Mapping[str, Any]) -> Outcome:
        ledger_before = self._ledger.copy()
        outcome = self._try(name, arguments)
        text, was_cut = _fit_to_editor(outcome.text)
        if was_cut or outcome.is_error:  # What was cut off, or broke halfway, was never seen.
            self._ledger = ledger_before
        return outcome._replace(text=text)

    def _try(self, name: str, arguments: Mapping[str, Any]) -> Outcome:
        try:
            return self._dispatch(Project.find(self._directory), name, arguments)
        except ValidationError as error:
            message = "\n".join(validation_problems(error))
        except SddError as error:
            message = f"{error} {error.fix}\n\n{error.document}".strip()
        except OSError as error:
            message = str(error)
        return Outcome(message, is_error=True)

    def _dispatch(self, project: Project, name: str, arguments: Mapping[str, Any]) -> Outcome:
        if name == "board":
            board = list_changes(directory=project.root)
            return Outcome(_notice(project.templates, "changes", changes=board.changes))
        if name == "brief":
            return self._brief(project, _BriefArguments.model_validate(arguments))
        for role_name, editor_role in EDITOR_ROLES.items():
            for spec in editor_role.specs:
                if name == spec.submit_tool:
                    return self._submit(project, role_name, spec, arguments)
        return self._toolbox(project).call(name, arguments)

    def _brief(self, project: Project, asked: _BriefArguments) -> Outcome:
        request = EditorRequest(asked.change, topic=asked.topic)
        assignment = EDITOR_ROLES[asked.role].assign(project, request)
        spec = assignment.role.spec
        text = project.templates.render(
            "editors/brief.md",
            brief=assignment.role.brief(Reader(project, self._ledger, spec.withheld)),
            role=spec.name,
            prompt=spec.prompt(project),
            change=asked.change,
            basis=assignment.basis,
            later=assignment.later,
        )
        self._briefings[asked.role] = _Briefing(asked.change, assignment)
        return Outcome(text)

    def _submit(
        self, project: Project, role_name: str, spec: RoleSpec[Any], arguments: Mapping[str, Any]
    ) -> Outcome:
        change = str(arguments.get("change") or "").strip()
        briefing = self._briefing(role_name, change)
        briefed = None
        refusals = 0
        if briefing:
            change = briefing.change
            briefed = briefing.assignment
            refusals = briefing.refusals

        def role_for(report: Report) -> Role[Any, Envelope]:
            request = EditorRequest(change, report=report, briefed=briefed)
            return EDITOR_ROLES[role_name].assign(project, request).role

        reader = Reader(project, self._ledger, spec.withheld)
        desk = Desk(spec, lambda report: role_for(report).problems(reader, report), refusals)
        problems = desk.take(arguments)
        if briefing:
            briefing.refusals = desk.refusals
        if not desk.accepted:
            return self._toolbox(project).refusal(spec, problems)

        envelope = role_for(desk.accepted.report).finish(reader, desk.accepted)
        self._briefings.pop(role_name, None)
        return Outcome(_notice(project.templates, "saved", envelope=envelope))

    def _briefing(self, role_name: str, change: str) -> _Briefing | None:
        """The brief that a report answers: the role's last, unless it names another change."""
        briefing = self._briefings.get(role_name)
        if briefing and change in ("", briefing.change):
            return briefing
        return None

    def _definitions(self, project: Project) -> list[dict[str, Any]]:
        templates = project.templates
        return [
            *self._toolbox(project).definitions(),
            tool_definition("brief", _notice(templates, "brief"), _BriefArguments),
            tool_definition("board", _notice(templates, "board"), Report),
        ]

    def _toolbox(self, project: Project) -> Toolbox:
        specs = []
        for editor_role in EDITOR_ROLES.values():
            specs += editor_role.specs
        return Toolbox(Reader(project, self._ledger), specs)


async def _serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _fit_to_editor(text: str) -> tuple[str, bool]:
    """The text as far as an editor would show it, and whether that cut it."""
    data = text.encode(errors="replace")
    if len(data) <= MAX_BYTES and data.count(b"\n") <= MAX_LINES:
        return data.decode(), False
    lines = data[:MAX_BYTES].decode(errors="ignore").split("\n")[:MAX_LINES]
    return "\n".join([*lines, _notice(Templates(), "cut")]), True


def _notice(templates: Templates, name: str, **values: object) -> str:
    return templates.render("editors/notices.md", notice=name, **values).strip()
