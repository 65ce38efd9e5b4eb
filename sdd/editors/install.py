"""Setting a project up: the configuration, the editors' commands and the CI workflow."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal, NamedTuple

from sdd.delivery.coder.presets import PRESETS
from sdd.documents import yamltext
from sdd.editors import settings, stack
from sdd.editors.catalog import EDITORS, EXPLORER_TOOLS, Editor
from sdd.errors import SddError, UsageError
from sdd.jinja import OVERRIDES
from sdd.project.project import CHANGES, SPECS, Project, blaming, slug
from sdd.project.typed_yaml import RawSetting, read_as
from sdd.wording import did_you_mean

# A file that ends in `# sdd init v1 DIGEST`, or in the same as an HTML comment.
_STAMPED_FILE = re.compile(r"(?s)(?P<body>.*)\n(?:#|<!--) sdd init v1 (?P<digest>\w+)(?: -->)?\s*")
_DIGEST_LENGTH = 12
# It leaves no room for a password or a token, since the URL is written into a committed file.
_GIT_URL = re.compile(
    r"(?:git\+)?"
    r"(?:(?P<scheme>https?://|ssh://(?:\w+@)?|git://)"
    r"|(?P<login>\w+@[\w.-]+):/?)"  # git@example.com:owner/sdd.git
    r"(?P<rest>[\w.~-]+(?::\d+)?(?:/[\w.~+%=#@/-]+)?)"
)


@dataclass(frozen=True)
class Step:
    """What became of one file. A `manual` one is left for the user to add the snippet to."""

    path: str
    action: Literal["created", "updated", "unchanged", "kept", "manual"]
    reason: str = ""
    snippet: str = ""
    folder: str = ""  # The whole name of the folder that `path` is from, if it is in one.


@dataclass(frozen=True)
class _SlashCommand:
    """An entry of commands.yaml."""

    description: str = ""
    hint: str = ""
    body: str = ""
    isolated: bool = False  # It runs in the exploring sub-agent.
    builds: bool = False  # It runs in a fresh context, with the editor's own tools.


class _Workflow(NamedTuple):
    path: str  # From the top of the repository, where GitHub looks for it.
    text: str


def init(
    *,
    directory: str | os.PathLike[str] = ".",
    editors: Sequence[str] = (),
    ci: Literal["github"] | None = None,
    source: str = "",
) -> list[Step]:
    """Create `openspec/`, set these editors up, and add CI that installs sdd from `source`."""
    project = Project.find(directory)
    _require_known(editors)
    if source and not ci:
        raise UsageError("usage", "--from is only for the CI workflow.", "Add --ci github.")
    # These are rendered before anything is written, so that a mistake leaves the project as it was.
    workflow = _render_workflow(project, source) if ci else None
    editor_files: dict[str, str] = {}
    for name in editors:
        editor_files.update(_render_editor_files(project, name))

    steps = [_create_config(project, editors)]
    for path, text in editor_files.items():
        steps.append(_install_file(project, path, text))
    for path, editor in _editors_by_settings_path(project, editors).items():
        steps.append(_register_server(project, path, editor))
    steps = [replace(step, folder=str(project.root)) for step in steps]
    for name in dict.fromkeys(editors):
        if place := EDITORS[name].own_settings:
            reason = "sdd writes only in the project"
            steps.append(Step(place, "manual", reason, settings.snippet(place, EDITORS[name])))
    if workflow:
        repository = Project(project.top or project.root)
        step = _install_file(repository, workflow.path, workflow.text)
        steps.append(replace(step, folder=str(repository.root)))
    return steps


def installed(project: Project) -> list[str]:
    """The editors that have both our commands and our server in this project."""
    return [name for name, editor in EDITORS.items() if _is_installed(project, editor)]


def in_use(project: Project) -> list[str]:
    """The editors that the project's files or the PATH show, and that aren't set up yet."""
    names = []
    for name, editor in EDITORS.items():
        has_sign = any((project.root / sign).exists() for sign in editor.signs)
        is_found = has_sign or (editor.program and shutil.which(editor.program))
        if is_found and not _is_installed(project, editor) and not awaits_user(project, editor):
            names.append(name)
    return names


def awaits_user(project: Project, editor: Editor) -> bool:
    """Whether all that sdd can do for it is done, since the server's entry is the user's to add."""
    return bool(editor.own_settings) and _has_commands(project, editor)


def _is_installed(project: Project, editor: Editor) -> bool:
    if editor.own_settings:
        return False
    try:
        settings_text = project.read(_settings_path(project, editor)) or ""
    except SddError:
        return False
    return settings.has_server(settings_text) and _has_commands(project, editor)


def _has_commands(project: Project, editor: Editor) -> bool:
    paths = [editor.command_path.format("sdd-explore")]
    if editor.agent_path:
        paths.append(editor.agent_path)
    return all((project.root / path).is_file() for path in paths)


def _require_known(editor_names: Sequence[str]) -> None:
    unknown = next((name for name in editor_names if name not in EDITORS), None)
    if unknown is not None:
        fix = f"{did_you_mean(unknown, EDITORS)}The editors are: {', '.join(EDITORS)}."
        raise UsageError("usage", f"sdd doesn't know the editor {unknown!r}.", fix)


def _render_workflow(project: Project, source: str) -> _Workflow:
    pip_url = _pip_url(source)
    name = slug(f"sdd {project.prefix}")
    folder = json.dumps(project.prefix, ensure_ascii=False) if project.prefix else ""
    text = project.templates.render(
        "editors/github.yml", name=name, folder=folder, source=json.dumps(pip_url)
    )
    return _Workflow(f".github/workflows/{name}.yml", text)


def _pip_url(source: str) -> str:
    url = _GIT_URL.fullmatch(source.strip())
    if not url:
        message = "The workflow needs sdd's git URL, with no password or token in it."
        fix = "Add --from https://HOST/OWNER/REPO.git, with @TAG at its end to pin a version."
        raise UsageError("bad-source", message, fix)
    if url["scheme"]:
        return f"git+{url['scheme']}{url['rest']}"
    return f"git+ssh://{url['login']}/{url['rest']}"


def _render_editor_files(project: Project, editor_name: str) -> dict[str, str]:
    """The editor's commands and its sub-agent, by path."""
    editor = EDITORS[editor_name]
    render = project.templates.render
    tools = [editor.tool_name.format(tool) for tool in EXPLORER_TOOLS]
    commands_yaml = render("editors/commands.yaml", request=editor.request, forks=editor.forks)
    files = {}
    for name, command in _read_slash_commands(commands_yaml).items():
        files[editor.command_path.format(name)] = render(
            f"editors/{editor.command_template}",
            name=name,
            description=json.dumps(command.description),
            hint=json.dumps(command.hint),
            body=command.body,
            isolated=command.isolated,
            builds=command.builds,
            forks=editor.forks,
            tools=tools,
        )
    if editor.agent_path:
        dialect = editor.agent_dialect or editor_name
        files[editor.agent_path] = render("editors/agent.md", editor=dialect, tools=tools)
    return files


def _read_slash_commands(text: str) -> dict[str, _SlashCommand]:
    """An override may have keys of its own, which are left alone."""
    types = {field.name: field.type for field in fields(_SlashCommand)}
    commands = {}
    with blaming(f"{OVERRIDES}/editors/commands.yaml"):
        for name, entry in yamltext.load(text).items():
            if not isinstance(entry, yamltext.Table) or not entry.get("body"):
                message = f"The command `{name}` has no `body`."
                fix = "Mend the override, or delete it to use sdd's own template."
                raise SddError("template-broken", message, fix)
            values = {}
            for key in filter(entry.get, types):
                values[key] = read_as(types[key], RawSetting(f"{name}.{key}", entry[key], line=0))
            commands[name] = _SlashCommand(**values)
    return commands


def _create_config(project: Project, editors: Sequence[str]) -> Step:
    for folder in (SPECS, CHANGES):
        project.path(folder).mkdir(parents=True, exist_ok=True)
    path = project.config_path
    if project.path(path).exists():
        return Step(path, "unchanged")
    technologies, setup, checks = stack.detect(project)
    guesses = {"stack": technologies, "setup": setup, "checks": checks}
    agent = next((name for name in editors if name in PRESETS), "")
    text = project.templates.render("editors/config.yaml", agent=agent, **guesses)
    project.write(path, text)
    written_setup = [command for command in setup if command in text]  # An override may have none.
    detected = [", ".join(names) for names in (technologies, written_setup, checks) if names]
    return Step(path, "created", "; ".join(detected))


def _install_file(project: Project, path: str, text: str) -> Step:
    """The last line is a hash of the rest, which tells our own older file from an edited one."""
    stamped_text = text + _stamp_line(path, text)
    try:
        existing = project.read(path)
        if existing is not None:
            digest = _digest_if_unedited(existing)
            if not digest:
                return Step(path, "kept", "it is not as sdd wrote it; delete it for a fresh one")
            if digest == _digest(text):
                return Step(path, "unchanged")
        project.write(path, stamped_text)
    except SddError as error:
        return Step(path, "manual", reason=str(error), snippet=stamped_text)
    return Step(path, "created" if existing is None else "updated")


def _stamp_line(path: str, text: str) -> str:
    stamp = f"sdd init v1 {_digest(text)}"
    if path.endswith(".md"):
        return f"<!-- {stamp} -->\n"
    return f"# {stamp}\n"


def _digest_if_unedited(stamped_text: str) -> str | None:
    stamped = _STAMPED_FILE.fullmatch(stamped_text)
    if stamped and stamped["digest"] == _digest(stamped["body"]):
        return stamped["digest"]
    return None


def _digest(text: str) -> str:
    """A byte order mark or other line ends are no edit, so they don't count."""
    lines = text.removeprefix("\ufeff").rstrip().splitlines()
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:_DIGEST_LENGTH]


def _editors_by_settings_path(project: Project, names: Sequence[str]) -> dict[str, Editor]:
    """Where editors share a file, the one that comes first in the catalog decides our entry."""
    editors: dict[str, Editor] = {}
    for name, editor in EDITORS.items():
        if name in names and editor.settings_paths:
            editors.setdefault(_settings_path(project, editor), editor)
    return editors


def _settings_path(project: Project, editor: Editor) -> str:
    for path in editor.settings_paths:
        if (project.root / path).exists():
            return path
    return editor.settings_paths[0]


def _register_server(project: Project, path: str, editor: Editor) -> Step:
    snippet = settings.snippet(path, editor)
    try:
        existing = project.read(path) or ""
    except SddError as error:
        return Step(path, "manual", reason=str(error), snippet=snippet)
    edited = settings.with_server(path, existing, editor)
    if edited is None:
        if settings.has_server(existing):
            return Step(path, "unchanged")
        reason = "It has comments, or sdd can't parse it."
        return Step(path, "manual", reason=reason, snippet=snippet)
    if edited == existing:
        return Step(path, "unchanged")
    project.write(path, edited)
    return Step(path, "updated" if existing else "created")
