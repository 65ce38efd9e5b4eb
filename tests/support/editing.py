"""An editor, as the real MCP client."""

from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from scripts import EXPLORATION


class Editor:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def gets(self, tool, /, **arguments):
        return self._call(tool, arguments, False)

    def refused(self, tool, /, **arguments):
        return self._call(tool, arguments, True)

    def explores(self, **changed):
        self.gets("read", path="src/loans.py")
        return self.gets("submit_exploration", **EXPLORATION | changed)

    def _call(self, tool, arguments, failed):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        (content,) = result.content
        assert (bool(result.is_error), result.structured_content) == (failed, None), content.text
        return content.text


@contextmanager
def connected(server):
    from mcp import Client  # It is slow to import, and most tests don't need it.

    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield Editor(portal, client)


@pytest.fixture
def editor(repo):
    from sdd.editors.server import mcp_server

    with connected(mcp_server(repo.root)) as editor:
        yield editor
