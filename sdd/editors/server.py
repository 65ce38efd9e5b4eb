"""`sdd mcp`: the editor's model thinks, and sdd reads, verifies and writes."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from sdd.agents import serve
from sdd.agents.toolbox import Effect, Outcome
from sdd.editors.editor_tools import EditorTools, definitions, effect_of, failure
from sdd.editors.paging import max_bytes_for
from sdd.editors.workspace import Workspace
from sdd.errors import SddError
from sdd.experiments.sandbox import sandbox_if_asked
from sdd.project.project import Project
from sdd.render import Templates
from sdd.revising.reviser import Reviser

ROOTS_SECONDS = 10
_ROOTS = "roots"  # Our key for the question, in the protocol's versions that ask by result.


def run(directory: str | os.PathLike[str] | None = None, experiments: bool | None = None) -> None:
    """Serve over stdio until the editor closes it. `directory` is what `-C` gave."""
    given = Path(directory or ".")
    Project.find(given)  # A wrong folder is refused at once.
    workspace = Workspace(given.resolve(), is_named=bool(directory), is_fixed=given.is_absolute())
    if workspace.is_fixed:
        workspace.project()
    asyncio.run(_serve_stdio(_Connection(workspace, experiments).server()))


def mcp_server(directory: Path, experiments: bool | None = None) -> Server[Any]:
    """The server as it is when started in that folder."""
    return _Connection(Workspace(directory.resolve()), experiments).server()


class _Connection:
    """One client. Each project that it opens has a ledger and briefs of its own."""

    def __init__(self, workspace: Workspace, experiments: bool | None) -> None:
        self._workspace = workspace
        self._sandbox = sandbox_if_asked(experiments)
        self._open_folders: list[Path] = []
        self._is_worth_asking = not workspace.is_fixed
        self._tools_by_root: dict[Path, EditorTools] = {}
        self._last_root = Project.find(workspace.start).root
        self._one_at_a_time = ThreadPoolExecutor(max_workers=1)

    def server(self) -> Server[Any]:
        return serve.server_for(self._definitions, self._effect, self._answer)

    def _definitions(self) -> list[dict[str, Any]]:
        try:
            return definitions(self._workspace.project(self._open_folders), self._sandbox)
        except SddError:  # A broken override mustn't hide the tools, nor must a wrong folder.
            plain = Project(self._workspace.start)
            plain.templates = Templates()
            return definitions(plain, self._sandbox)

    def _effect(self, name: str) -> Effect:
        if name == Reviser.spec.submit_tool:  # The other reports only add to what people wrote.
            return "edits"
        return effect_of(Project(self._workspace.start), name)

    async def _answer(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        """The client is asked for its roots at every call: it needn't tell us when they change."""
        capabilities = context.session.client_capabilities
        if self._is_worth_asking and capabilities and capabilities.roots is not None:
            if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
                self._take_roots(await self._ask_for_roots(context))
            elif params.request_state == _ROOTS:
                self._take_roots((params.input_responses or {}).get(_ROOTS))
            else:
                question: types.InputRequests = {_ROOTS: types.ListRootsRequest()}
                return types.InputRequiredResult(input_requests=question, request_state=_ROOTS)

        hello = context.session.client_params
        max_bytes = max_bytes_for(hello.client_info.name if hello else "")
        call = self._one_at_a_time.submit(
            self._call, self._open_folders, params.name, params.arguments or {}, max_bytes
        )
        return serve.result_of(await asyncio.wrap_future(call))

    async def _ask_for_roots(
        self, context: ServerRequestContext[Any]
    ) -> types.ListRootsResult | None:
        request = types.ListRootsRequest()
        try:
            asking = context.session.send_request(request, types.ListRootsResult)
            return await asyncio.wait_for(asking, ROOTS_SECONDS)
        except TimeoutError:
            self._is_worth_asking = bool(self._open_folders)  # It has answered before.
        except (MCPError, ValidationError):
            pass
        return None

    def _take_roots(self, answer: object) -> None:
        """Without an answer, the last one stands."""
        if not isinstance(answer, types.ListRootsResult):
            return
        self._open_folders = [_folder_at(str(root.uri)) for root in answer.roots]

    def _call(
        self, open_folders: list[Path], name: str, arguments: dict[str, Any], max_bytes: int
    ) -> Outcome:
        try:
            project = self._workspace.project(open_folders)
        except (SddError, OSError) as error:
            return failure(error)
        has_moved = project.root != self._last_root
        self._last_root = project.root
        tools = self._tools_by_root.setdefault(project.root, EditorTools(self._sandbox))
        return tools.call(project, name, arguments, max_bytes, has_moved)


def _folder_at(uri: str) -> Path:
    parts = urlsplit(uri)
    if parts.netloc in ("", "localhost"):
        return Path(url2pathname(parts.path))
    return Path(url2pathname(f"//{parts.netloc}{parts.path}"))  # A share on Windows.


async def _serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
