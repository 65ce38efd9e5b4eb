"""Tools as an MCP server: over stdio for an editor, or on loopback for an agent CLI."""

import logging
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import uvicorn
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from sdd.agents.toolbox import Effect, Outcome

# Claude Code stops after a result with this mark, without paying for a closing remark.
_END_TURN = {"claude/endTurn": True}
_SHUTDOWN_SECONDS = 5

CallHandler = Callable[
    [ServerRequestContext[Any], types.CallToolRequestParams],
    Awaitable[types.CallToolResult | types.InputRequiredResult],
]


def server(
    definitions: Callable[[], list[dict[str, Any]]],
    effect: Callable[[str], Effect],
    call: Callable[[str, dict[str, Any]], Awaitable[Outcome]],
) -> Server[Any]:
    """For tools that are the same whoever calls them."""

    async def call_tool(
        context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        return result_of(await call(params.name, params.arguments or {}))

    return server_for(definitions, effect, call_tool)


def server_for(
    definitions: Callable[[], list[dict[str, Any]]],
    effect: Callable[[str], Effect],
    call_tool: CallHandler,
) -> Server[Any]:
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        tools = []
        for definition in definitions():
            hints = _hints(effect(definition["name"]))
            tools.append(types.Tool(**definition, annotations=hints))
        return types.ListToolsResult(tools=tools)

    return Server(
        "sdd", version=version("sdd-workflow"), on_list_tools=list_tools, on_call_tool=call_tool
    )


def result_of(outcome: Outcome) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(text=outcome.text)],
        is_error=outcome.is_error,
        _meta=_END_TURN if outcome.ends_turn else None,
    )


@contextmanager
def on_loopback(mcp_server: Server[Any]) -> Iterator[str]:
    """Serve from a thread, and give the URL. Its path is a secret: keep it off command lines."""
    path = f"/{secrets.token_urlsafe()}"
    app = mcp_server.streamable_http_app(
        streamable_http_path=path, json_response=True, stateless_http=True
    )
    # A client that we end in mid-call is no news, and would be logged as a traceback.
    logging.getLogger("mcp").setLevel(logging.CRITICAL)
    config = uvicorn.Config(app, log_config=None, log_level="critical", timeout_graceful_shutdown=1)
    web_server = uvicorn.Server(config)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        _, port = listener.getsockname()
        thread = threading.Thread(target=web_server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{port}{path}"
        finally:
            web_server.should_exit = True
            thread.join(_SHUTDOWN_SECONDS)


def _hints(effect: Effect) -> types.ToolAnnotations:
    """Only what differs from the protocol's defaults, and makes a difference to some client.

    Codex asks before a call that may write, unless it is neither destructive nor open-world.
    """
    if effect == "reads":
        return types.ToolAnnotations(read_only_hint=True)
    return types.ToolAnnotations(destructive_hint=effect == "edits", open_world_hint=False)
