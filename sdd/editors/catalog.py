"""Where each editor keeps its commands, its sub-agents and its MCP servers."""

from dataclasses import dataclass, field
from typing import Any

READ_TOOLS = ("survey", "search", "read", "list", "history", "brief")
_SHARED_SKILLS = ".agents/skills/{}/SKILL.md"
_SERVER = {"command": "sdd", "args": ["mcp"]}


@dataclass(frozen=True, kw_only=True)
class Editor:
    """`forks` means that a command can name the sub-agent that it runs in."""

    title: str
    commands: str = _SHARED_SKILLS
    template: str = "skill.md"
    request: str = "what the user wrote with this command"
    forks: bool = False
    agent: str = ""
    tool: str = ""
    settings: tuple[str, ...]
    key: str = "mcpServers"
    server: dict[str, Any] = field(default_factory=_SERVER.copy)
    explore: str = "/sdd-explore"


EDITORS = {
    "claude": Editor(
        title="Claude Code",
        commands=".claude/skills/{}/SKILL.md",
        request="$ARGUMENTS",
        forks=True,
        agent=".claude/agents/sdd-explorer.md",
        tool="mcp__sdd__{}",
        settings=(".mcp.json",),
        # Else it may start the sub-agent before the server is up, and refuse it for lack of tools.
        server=_SERVER | {"alwaysLoad": True},
    ),
    "opencode": Editor(
        title="OpenCode",
        commands=".opencode/commands/{}.md",
        template="command.md",
        request="$ARGUMENTS",
        forks=True,
        agent=".opencode/agents/sdd-explorer.md",
        tool="sdd_{}",
        settings=("opencode.json", "opencode.jsonc"),
        key="mcp",
        server={"type": "local", "command": ["sdd", "mcp"]},
    ),
    "gemini": Editor(
        title="Gemini CLI",
        commands=".gemini/commands/{}.toml",
        template="command.toml",
        request="{{args}}",
        agent=".gemini/agents/sdd-explorer.md",
        tool="mcp_sdd_{}",
        settings=(".gemini/settings.json",),
    ),
    "codex": Editor(
        title="Codex", settings=(".codex/config.toml",), key="mcp_servers", explore="$sdd-explore"
    ),
    "cursor": Editor(
        title="Cursor",
        settings=(".cursor/mcp.json",),
        server={"command": "sdd", "args": ["mcp", "-C", "${workspaceFolder}"]},
    ),
    "vscode": Editor(
        title="VS Code",
        agent=".github/agents/sdd-explorer.agent.md",
        tool="sdd/{}",
        settings=(".mcp.json",),
    ),
}
