"""The real Claude Code and OpenCode, pointed at the scripted model."""

import json
import os
import sys
from pathlib import Path

import pytest
from messages import say

PREFIX = {"claude": "mcp__sdd__", "opencode": "sdd_"}
QUIET = (
    *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DO_NOT_TRACK"),
    *("OPENCODE_DISABLE_AUTOUPDATE", "OPENCODE_DISABLE_MODELS_FETCH"),
    "OPENCODE_DISABLE_LSP_DOWNLOAD",
)


class Cli:
    """The scripted model, as one client sees it."""

    def __init__(self, name, model):
        self.name = name
        self.model = model
        self.prefix = PREFIX[name]

    def will(self, *steps):
        """Script these steps, with our tools under the names that this client gives them."""
        for step in steps:
            self.model.will([self._with_prefix(block) for block in step])
            if self.name == "opencode" and step[0].get("name", "").startswith("submit"):
                self.model.will([say("Done.")])  # Nothing can stop it before a closing remark.

    def _with_prefix(self, block):
        if block["type"] != "tool_use":
            return block
        return block | {"name": self.prefix + block["name"]}

    def offered(self, request):
        """The tools that a request offers the model, under our names for them."""
        names = {tool["name"].removeprefix(self.prefix) for tool in request.get("tools", [])}
        return names - {"DeferredToolPlaceholder"}  # Claude Code's own, which does nothing.


@pytest.fixture(name="cli", params=list(PREFIX))
def cli_fixture(request, client, model, monkeypatch, isolated):
    folders = [client(request.param).parent.absolute(), Path(sys.executable).parent]
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    for name in QUIET:
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("npm_config_offline", "true")
    config = {
        "model": "anthropic/claude-sonnet-4-6",
        "enabled_providers": ["anthropic"],
        "provider": {"anthropic": {"options": {"baseURL": f"{model.url}/v1"}}},
    }
    (isolated / ".config/opencode").mkdir(parents=True)
    (isolated / ".config/opencode/opencode.json").write_text(json.dumps(config))
    model.strict = False  # What a client sends is its makers' business.
    return Cli(request.param, model)
