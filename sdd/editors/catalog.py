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
_TRUST = "trust the project"
_PATIENCE = {"timeout": 60}  # Seconds. By default, some editors give up on a slow start.


@dataclass(frozen=True, kw_only=True)
class Editor:
    """The defaults are the conventions that several editors share. `{}` stands for a name."""

    title: str
    signs: tuple[str, ...] = ()  # The files and folders that show it to be used in a project.
    program: str = ""  # On the PATH, it shows the same.

    command_path: str = ".agents/skills/{}/SKILL.md"
    command_template: str = "skill.md"  # Under templates/editors/.
    request: str = "what the user wrote with this command"  # How a command refers to its arguments.
    explore_command: str = "/sdd-explore"  # As the user types it.
    consent: str = ""  # What the user must do before the editor starts a project's server.

    agent_path: str = ""  # Empty if sdd installs no sub-agent for it.
    agent_dialect: str = ""  # The editor whose kind of sub-agent file it reads, if not its own.
    forks: bool = False  # Whether a command can name the sub-agent that it runs in.
    tool_name: str = ""  # What the editor calls one of our tools.

    settings_paths: tuple[str, ...] = ()  # The first that exists is used, or else the first.
    own_settings: str = ""  # Where the user adds the server, if a project has no such file.
    settings_schema: str = ""  # The `$schema` that the editor adds to a file that has none.
    servers_key: str = "mcpServers"
    server: dict[str, Any] = field(default_factory=_SERVER.copy)  # Our entry under that key.
    lists_servers: bool = False  # Its servers are a list, in which each has a `name`.


EDITORS = {
    "claude": Editor(
        title="Claude Code",
        consent="approve the sdd server",
        signs=(".claude", "CLAUDE.md"),
        program="claude",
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
        signs=(".opencode", "opencode.json", "opencode.jsonc"),
        program="opencode",
        command_path=".opencode/commands/{}.md",
        command_template="command.md",
        request="$ARGUMENTS",
        forks=True,
        agent_path=".opencode/agents/sdd-explorer.md",
        tool_name="sdd_{}",
        settings_paths=("opencode.json", "opencode.jsonc"),
        settings_schema="https://opencode.ai/config.json",
        servers_key="mcp",
        server={"type": "local", "command": ["sdd", "mcp"]},
    ),
    "gemini": Editor(
        title="Gemini CLI",
        consent=_TRUST,
        signs=(".gemini", "GEMINI.md"),
        program="gemini",
        command_path=".gemini/commands/{}.toml",
        command_template="command.toml",
        request="{{args}}",
        agent_path=".gemini/agents/sdd-explorer.md",
        tool_name="mcp_sdd_{}",
        settings_paths=(".gemini/settings.json",),
    ),
    "codex": Editor(
        title="Codex",
        consent=_TRUST,
        signs=(".codex",),
        program="codex",
        settings_paths=(".codex/config.toml",),
        servers_key="mcp_servers",
        explore_command="$sdd-explore",
    ),
    "cursor": Editor(
        title="Cursor",
        signs=(".cursor", ".cursorrules"),
        program="cursor",
        settings_paths=(".cursor/mcp.json",),
        server={"command": "sdd", "args": ["mcp", "-C", "${workspaceFolder}"]},
    ),
    "vscode": Editor(
        title="VS Code",
        signs=(".vscode", ".github/copilot-instructions.md"),
        program="code",
        agent_path=".github/agents/sdd-explorer.agent.md",
        tool_name="sdd/{}",
        settings_paths=(".mcp.json",),
    ),
    "copilot": Editor(
        title="GitHub Copilot CLI",
        consent=_TRUST,
        signs=(".github/mcp.json",),
        program="copilot",
        agent_path=".github/agents/sdd-explorer.agent.md",
        tool_name="sdd/{}",
        settings_paths=(".mcp.json",),
    ),
    "qwen": Editor(
        title="Qwen Code",
        signs=(".qwen", "QWEN.md"),
        program="qwen",
        command_path=".qwen/skills/{}/SKILL.md",
        agent_path=".qwen/agents/sdd-explorer.md",
        tool_name="mcp__sdd__{}",
        settings_paths=(".qwen/settings.json",),
        server=_SERVER | {"alwaysLoadTools": True},  # Else the model must search for them first.
    ),
    "kimi": Editor(
        title="Kimi Code",
        consent=_TRUST,
        signs=(".kimi-code",),
        program="kimi",
        explore_command="/skill:sdd-explore",
        settings_paths=(".kimi-code/mcp.json",),
    ),
    "pi": Editor(
        title="pi",
        consent=_TRUST,
        signs=(".pi",),
        program="pi",
        explore_command="/skill:sdd-explore",
        settings_paths=(".pi/mcp.json",),
        server=_SERVER | {"exposure": "direct"},  # Else the model must write code to call a tool.
    ),
    "vibe": Editor(
        title="Mistral Vibe",
        consent=_TRUST,
        signs=(".vibe",),
        program="vibe",
        settings_paths=(".vibe/config.toml",),
        servers_key="mcp_servers",
        server={"name": "sdd", "transport": "stdio", **_SERVER, "env": {"SDD_CLIENT": "vibe"}},
        lists_servers=True,
    ),
    "crush": Editor(
        title="Crush",
        signs=(".crush", "crush.json", ".crush.json", "CRUSH.md"),
        program="crush",
        command_path=".crush/commands/{}.md",
        command_template="command.md",
        request="$REQUEST",  # It asks for the value in a dialog.
        settings_paths=("crush.json", ".crush.json"),
        servers_key="mcp",
        server={"type": "stdio"} | _SERVER | _PATIENCE,
    ),
    "kilo": Editor(
        title="Kilo Code",
        signs=(".kilo", ".kilocode", "kilo.json", "kilo.jsonc"),
        program="kilo",
        command_path=".kilo/commands/{}.md",
        command_template="command.md",
        request="$ARGUMENTS",
        forks=True,
        agent_path=".kilo/agents/sdd-explorer.md",
        agent_dialect="opencode",
        tool_name="sdd_{}",
        settings_paths=("kilo.json", "kilo.jsonc"),
        servers_key="mcp",
        server={"type": "local", "command": ["sdd", "mcp"]},
    ),
    "cline": Editor(
        title="Cline",
        signs=(".cline", ".clinerules"),
        program="cline",
        own_settings="~/.cline/data/settings/cline_mcp_settings.json",
        server=_SERVER | _PATIENCE,
    ),
    "continue": Editor(
        title="Continue",
        signs=(".continue",),
        program="cn",
        command_path=".continue/skills/{}/SKILL.md",
        explore_command="Use the skill sdd-explore on",  # Its slash command drops the topic.
        own_settings="~/.continue/config.yaml",
        server={"name": "sdd"} | _SERVER,
        lists_servers=True,
    ),
    "other": Editor(title="your editor", own_settings="your editor's MCP settings"),
}
