"""Where each editor keeps its commands, its sub-agents and its MCP servers."""

from dataclasses import dataclass, field
from typing import Any

# The tools of our server that an editor's exploring sub-agent may use.
EXPLORER_TOOLS = (
    *("survey", "search", "read", "references", "list", "history"),
    *("brief", "submit_exploration", "submit_repair"),
    "run",  # The server offers it only under --experiments.
)
_SERVER = {"command": "sdd", "args": ["mcp"]}


@dataclass(frozen=True, kw_only=True)
class Editor:
    """The defaults are the conventions that several editors share. `{}` stands for a name."""

    title: str

    command_path: str = ".agents/skills/{}/SKILL.md"
    command_template: str = "skill.md"  # Under templates/editors/.
    request: str = "what the user wrote with this command"  # How a command refers to its arguments.
    explore_command: str = "/sdd-explore"  # As the user types it.

    agent_path: str = ""  # Empty if sdd installs no sub-agent for it.
    forks: bool = False  # Whether a command can name the sub-agent that it runs in.
    tool_name: str = ""  # What the editor calls one of our tools.

    settings_paths: tuple[str, ...]  # The first that exists is used, or else the first.
    servers_key: str = "mcpServers"
    server: dict[str, Any] = field(default_factory=_SERVER.copy)  # Our entry under that key.


EDITORS = {
    "claude": Editor(
        title="Claude Code",
        command_path=".claude/skills/{}/SKILL.md",
        request="$ARGUMENTS",
        forks=True,
        agent_path=".claude/agents/sdd-explorer.md",
        tool_name="mcp__sdd__{}",
        settings_paths=(".mcp.json",),
        # Else it may start the sub-agent before the server is up, and refuse it for lack of tools.
        server=_SERVER | {"alwaysLoad": True},
    ),
    "opencode": Editor(
        title="OpenCode",
        command_path=".opencode/commands/{}.md",
        command_template="command.md",
        request="$ARGUMENTS",
        forks=True,
        agent_path=".opencode/agents/sdd-explorer.md",
        tool_name="sdd_{}",
        settings_paths=("opencode.json", "opencode.jsonc"),
        servers_key="mcp",
        server={"type": "local", "command": ["sdd", "mcp"]},
    ),
    "gemini": Editor(
        title="Gemini CLI",
        command_path=".gemini/commands/{}.toml",
        command_template="command.toml",
        request="{{args}}",
        agent_path=".gemini/agents/sdd-explorer.md",
        tool_name="mcp_sdd_{}",
        settings_paths=(".gemini/settings.json",),
    ),
    "codex": Editor(
        title="Codex",
        settings_paths=(".codex/config.toml",),
        servers_key="mcp_servers",
        explore_command="$sdd-explore",
    ),
    "cursor": Editor(
        title="Cursor",
        settings_paths=(".cursor/mcp.json",),
        server={"command": "sdd", "args": ["mcp", "-C", "${workspaceFolder}"]},
    ),
    "vscode": Editor(
        title="VS Code",
        agent_path=".github/agents/sdd-explorer.agent.md",
        tool_name="sdd/{}",
        settings_paths=(".mcp.json",),
    ),
}
