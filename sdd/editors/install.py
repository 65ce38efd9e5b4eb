"""Setting a project up: the configuration, the editors' commands and the CI workflow."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from sdd.documents import yamltext
from sdd.editors import settings, stack
from sdd.editors.catalog import EDITORS, READ_TOOLS, Editor
from sdd.errors import SddError, UsageError
from sdd.project.project import CHANGES, SPECS, Project, slug
from sdd.wording import did_you_mean

_STAMP = re.compile(r"(?s)(.*)\n(?:#|<!--) sdd init v1 (\w+)(?: -->)?\s*")
_GIT_URL = re.compile(
    r"(?:git\+)?(?:(?P<start>https?://|ssh://(?:\w+@)?|git://)|(?P<user>\w+@[\w.-]+):/?)"
    r"(?P<rest>[\w.~-]+(?::\d+)?(?:/[\w.~+%=#@/-]+)?)"
)


@dataclass(frozen=True)
class Step:
    """What became of one file. A `manual` one is left for the user to add the snippet to."""

    path: str
    action: Literal["created", "updated", "unchanged", "kept", "manual"]
    reason: str = ""
    snippet: str = ""


def init(
    *,
    directory: str | os.PathLike[str] = ".",
    editors: Sequence[str] = (),
    ci: Literal["github"] | None = None,
    source: str = "",
) -> list[Step]:
    """Create `openspec/`, set these editors up, and add CI that installs sdd from `source`."""
    project = Project.find(directory)
    if unknown := next((name for name in editors if name not in EDITORS), None):
        fix = f"{did_you_mean(unknown, EDITORS)}The editors are: {', '.join(EDITORS)}."
        raise UsageError("usage", f"sdd doesn't know the editor {unknown!r}.", fix)
    workflow = _workflow(project, source) if ci else None
    if source and not ci:
        raise UsageError("usage", "--from is only for the CI workflow.", "Add --ci github.")
    files = {path: text for name in editors for path, text in _files(project, name)}
    steps = [_configure(project), *(_install(project, *file) for file in files.items())]
    servers: dict[str, Editor] = {}
    for editor in (editor for name, editor in EDITORS.items() if name in editors):
        servers.setdefault(_settings_path(project, editor), editor)
    steps += [_register(project, path, editor) for path, editor in servers.items()]
    if workflow:
        steps.append(_install(Project(project.top or project.root), *workflow))
    return steps


def installed(project: Project) -> list[str]:
    """The editors that have both our commands and our server in this project."""
    found = []
    for name, editor in EDITORS.items():
        with suppress(SddError):
            files = filter(None, (editor.commands.format("sdd-explore"), editor.agent))
            text = project.read(_settings_path(project, editor)) or ""
            if settings.registered(text) and all((project.root / f).is_file() for f in files):
                found.append(name)
    return found


def _configure(project: Project) -> Step:
    for folder in (SPECS, CHANGES):
        project.path(folder).mkdir(parents=True, exist_ok=True)
    path = project.config_path
    if project.path(path).exists():
        return Step(path, "unchanged")
    found, checks = stack.detect(project)
    project.write(path, project.templates.render("editors/config.yaml", stack=found, checks=checks))
    return Step(path, "created", "; ".join(", ".join(part) for part in (found, checks) if part))


def _files(project: Project, name: str) -> Iterator[tuple[str, str]]:
    editor, render = EDITORS[name], project.templates.render
    tools = [editor.tool.format(tool) for tool in (*READ_TOOLS, "submit_exploration")]
    commands = render("editors/commands.yaml", request=editor.request, forks=editor.forks)
    for command, words in yamltext.load(commands).items():
        text = render(
            f"editors/{editor.template}",
            name=command,
            description=json.dumps(words["description"]),
            hint=json.dumps(words["hint"]),
            body=words["body"],
            isolated="isolated" in words,
            forks=editor.forks,
            tools=tools,
        )
        yield editor.commands.format(command), text
    if editor.agent:
        yield editor.agent, render("editors/agent.md", editor=name, tools=tools)


def _workflow(project: Project, source: str) -> tuple[str, str]:
    if not (url := _GIT_URL.fullmatch(source.strip())):
        message = "The workflow needs sdd's git URL, with no password or token in it."
        fix = "Add --from https://HOST/OWNER/REPO.git, with @TAG at its end to pin a version."
        raise UsageError("bad-source", message, fix)
    name = slug(f"sdd {project.prefix}")
    text = project.templates.render(
        "editors/github.yml",
        name=name,
        folder=project.prefix and json.dumps(project.prefix, ensure_ascii=False),
        source=json.dumps(f"git+{url['start'] or 'ssh://' + url['user'] + '/'}{url['rest']}"),
    )
    return f".github/workflows/{name}.yml", text


def _install(project: Project, path: str, text: str) -> Step:
    """The last line is a hash of the rest, which tells our own older file from an edited one."""
    stamp = f"sdd init v1 {_digest(text)}"
    stamped = text + (f"<!-- {stamp} -->\n" if path.endswith(".md") else f"# {stamp}\n")
    try:
        if (present := project.read(path)) is not None:
            ours = _STAMP.fullmatch(present)
            if not ours or ours[2] != _digest(ours[1]):
                return Step(path, "kept", "it is not as sdd wrote it; delete it for a fresh one")
            if ours[2] == _digest(text):
                return Step(path, "unchanged")
        project.write(path, stamped)
    except SddError as error:
        return Step(path, "manual", str(error), stamped)
    return Step(path, "created" if present is None else "updated")


def _digest(text: str) -> str:
    lines = text.removeprefix("\ufeff").rstrip().splitlines()
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def _settings_path(project: Project, editor: Editor) -> str:
    return next((p for p in editor.settings if (project.root / p).exists()), editor.settings[0])


def _register(project: Project, path: str, editor: Editor) -> Step:
    snippet = settings.snippet(path, editor.key, editor.server)
    try:
        present = project.read(path) or ""
    except SddError as error:
        return Step(path, "manual", str(error), snippet)
    text = settings.merged(path, present, editor.key, editor.server)
    if text == present or (text is None and settings.registered(present)):
        return Step(path, "unchanged")
    if text is None:
        return Step(path, "manual", "It has comments, or sdd can't parse it.", snippet)
    project.write(path, text)
    return Step(path, "updated" if present else "created")
