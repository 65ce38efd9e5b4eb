"""`sdd mcp`: the editor's model thinks, and sdd reads, verifies and writes."""

import asyncio
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from sdd.agents import serve
from sdd.agents.ledger import Ledger
from sdd.agents.reader import Reader
from sdd.agents.reports import Report
from sdd.agents.toolbox import Desk, Outcome, Toolbox, explained, schema
from sdd.backlog.manage import list_changes
from sdd.editors.jobs import JOBS, ROLES, Job
from sdd.errors import SddError
from sdd.project.project import Project
from sdd.render import Templates

# Claude Code and OpenCode both stop showing a result at about 50 KB, and OpenCode at 2,000 lines.
MAX_BYTES, MAX_LINES = 48_000, 1_900


class _Brief(Report):
    role: Literal["explorer", "proposer", "planner"]
    topic: str = ""
    change: str = ""


class Tools:
    """Only the ledger and the last briefs outlive a call: all files are read afresh."""

    def __init__(self, directory: Path) -> None:
        self.directory, self.ledger = directory, Ledger()
        self._briefed: dict[str, Job] = {}

    def definitions(self) -> list[dict[str, Any]]:
        with suppress(SddError):
            return _definitions(Project.find(self.directory))
        plain = Project(self.directory)
        plain.templates = Templates()  # A broken override mustn't hide the tools.
        return _definitions(plain)

    def call(self, name: str, arguments: Mapping[str, Any]) -> Outcome:
        before = {path: dict(lines) for path, lines in self.ledger.shown.items()}
        try:
            toolbox = Toolbox(Reader(Project.find(self.directory), self.ledger), ROLES)
            text, failed = self._answer(toolbox, name, arguments)
        except ValidationError as error:
            text, failed = "\n".join(explained(error)), True
        except SddError as error:
            text, failed = f"{error} {error.fix}\n\n{error.document}".strip(), True
        except OSError as error:
            text, failed = str(error), True
        data = text.encode(errors="replace")
        cut = len(data) > MAX_BYTES or data.count(b"\n") > MAX_LINES
        if failed or cut:  # What was cut off, or in a brief that broke halfway, was never seen.
            self.ledger.shown = before
        if cut:
            kept = data[:MAX_BYTES].split(b"\n")[:MAX_LINES]
            data = b"\n".join([*kept, _say(Templates(), "cut").encode()])
        return Outcome(data.decode(errors="ignore"), failed)

    def _answer(self, toolbox: Toolbox, name: str, arguments: Mapping[str, Any]) -> Outcome:
        reader, templates = toolbox.reader, toolbox.reader.project.templates
        if name == "board":
            board = list_changes(directory=reader.project.root)
            return Outcome(_say(templates, "changes", changes=board.changes))
        if name == "brief":
            asked = _Brief.model_validate(arguments)
            job = JOBS[asked.role](reader, asked.change)
            brief = job.brief(asked.topic)
            self._briefed[asked.role] = job
            return Outcome(brief)
        if not (role := next((role for role in ROLES if role.tool == name), None)):
            return toolbox.call(name, arguments)
        kind = role.model or role.name
        change = str(arguments.get("change") or "").strip()
        job = JOBS[kind](reader, change, self._briefed.get(kind))
        # Repairs are counted from a brief. Without one, nothing says that two reports are one job.
        desk = Desk(role, job.problems, job.briefed.refusals if job.briefed else 0)
        problems = desk.take(arguments)
        if job.briefed:
            job.briefed.refusals = desk.refusals
        if not (desk.closed and desk.latest):
            return Outcome(toolbox.say("refused", tool=name, problems=problems), True)
        envelope = job.save(desk.latest)
        self._briefed.pop(kind, None)
        return Outcome(_say(templates, "saved", envelope=envelope))


def run(directory: str | os.PathLike[str] = ".") -> None:
    """Serve over stdio until the editor closes it."""
    Project.find(directory)
    tools, worker = Tools(Path(directory).resolve()), ThreadPoolExecutor(max_workers=1)

    async def call(name: str, arguments: dict[str, Any]) -> tuple[Outcome, bool]:
        return await asyncio.wrap_future(worker.submit(tools.call, name, arguments)), False

    async def serving() -> None:
        server = serve.server(tools.definitions, call)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(serving())


def _definitions(project: Project) -> list[dict[str, Any]]:
    ours = [
        {"name": name, "description": _say(project.templates, name), "input_schema": inputs}
        for name, inputs in (("brief", schema(_Brief)), ("board", schema(Report)))
    ]
    return Toolbox(Reader(project), ROLES).definitions() + ours


def _say(templates: Templates, notice: str, **values: object) -> str:
    return templates.render("editors/notices.md", notice=notice, **values).strip()
