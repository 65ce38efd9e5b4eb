"""What a custom schema gives a planner: instructions, a template, rules, and what to withhold."""

import posixpath
from collections.abc import Callable
from datetime import date
from pathlib import Path

from sdd.documents.artifacts import LEAVES_FOLDER, Artifact
from sdd.documents.markdown import Document
from sdd.documents.schema import DocumentKind
from sdd.documents.yamltext import folded_key
from sdd.errors import SddError
from sdd.project.change import Change, is_exploration
from sdd.project.openspec_home import read_users_file
from sdd.project.project import CHANGES
from sdd.project.schemas import SCHEMAS

MAX_GUIDANCE_CHARACTERS = 100_000
MAX_HEADINGS = 500


def rule_keys(kind: DocumentKind) -> tuple[str, ...]:
    """Its keys under `rules` in the configuration."""
    return tuple(dict.fromkeys(map(folded_key, kind.names)))


def withheld_by(change: Change) -> Callable[[str], bool]:
    """Whether a path is any change's exploration, under the usual names or this schema's."""
    kinds = [kind for kind in change.schema.kinds if kind.in_delivery == "withheld"]

    def is_withheld(path: str) -> bool:
        if is_exploration(path):
            return True
        if not path.startswith(f"{CHANGES}/"):
            return False
        _, _, name = path.removeprefix(f"{CHANGES}/").removeprefix("archive/").partition("/")
        return any(kind.matches(name) for kind in kinds)

    return is_withheld


def template_of(change: Change, kind: DocumentKind) -> Document:
    """It is empty if the schema names none. Guidance that can't be used is refused."""
    texts = [_read_template(change, artifact) for artifact in kind.artifacts]
    size = sum(map(len, texts))
    size += sum(len(each.description + each.instruction) for each in kind.artifacts)
    if size > MAX_GUIDANCE_CHARACTERS:
        problem = f"has over {MAX_GUIDANCE_CHARACTERS:,} characters of instruction and template"
        raise _unusable(change, kind.artifacts[0], problem, "Shorten them.")
    template = Document("\n".join(texts).strip())
    if len(template.headings) > MAX_HEADINGS:
        problem = f"has a template with over {MAX_HEADINGS} headings"
        raise _unusable(change, kind.artifacts[0], problem, "Shorten it.")
    return template


def describe_artifacts(change: Change, kind: DocumentKind) -> str:
    """The end of a planner's brief, or nothing. No override of the brief's start can drop it."""
    if not any(each.template or each.instruction for each in kind.artifacts):
        return ""
    return "\n" + change.project.templates.render(
        "prompts/schema-brief.md",
        schema=change.schema.name,
        kind=kind.id,
        artifacts=kind.artifacts,
        template=template_of(change, kind).text,
        is_tracked=is_tracked(change, kind),
        today=date.today().isoformat(),
    )


def is_tracked(change: Change, kind: DocumentKind) -> bool:
    """Whether its boxes are the change's tasks."""
    tasks = change.schema.kind("tasks")
    return kind.id == tasks.id or kind.files[0].lower() == tasks.files[0].lower()


def _read_template(change: Change, artifact: Artifact) -> str:
    if not artifact.template:
        return ""
    if LEAVES_FOLDER.search(artifact.template):
        problem = "has a `template` that leads out of the schema's templates/"
        raise _unusable(change, artifact, problem, "Move the file there.")
    name = posixpath.normpath(artifact.template)
    path = Path(change.schema.file).with_name("templates") / name
    if change.schema.file.startswith(SCHEMAS):
        text = change.project.read(path.as_posix())
    else:
        text = read_users_file(path)
    if text is None:
        fix = f"Add {path.as_posix()}, or correct `template`."
        raise _unusable(change, artifact, "names a template that isn't there", fix)
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _unusable(change: Change, artifact: Artifact, problem: str, fix: str) -> SddError:
    message = f"The artifact `{artifact.id}` {problem}."
    return SddError("schema-invalid", message, fix, path=change.schema.file, line=artifact.line)
