"""Where a schema's document may be written. Both the schema and the model may be a stranger's."""

import re

from sdd.documents.drop_note import DROP_NOTE
from sdd.documents.schema import EXPLORATION, DocumentKind, Schema
from sdd.project.change import VERIFICATION_FILES

_MAX_DEPTH = 8
_MAX_NAME_BYTES = 150
_PLAIN_NAME = r"(?i)(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))\w[\w .+@()-]*(?<![ .])"
_NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".docx", ".xlsx", ".pptx", ".zip")


def has_a_place(schema: Schema, kind: DocumentKind) -> bool:
    """Whether there is any path that a planner could write it to."""
    patterns = kind.files[:1] if kind.is_one_file else kind.files
    return any(not path_problem(schema, kind, _sample_of(pattern)) for pattern in patterns)


def path_problem(schema: Schema, kind: DocumentKind, path: str) -> str:
    """Why this path from the change's folder can't be written as that kind, or nothing."""
    if not kind.matches(path):
        return f"The schema asks for {' or '.join(kind.artifacts[0].files)}."
    *folders, name = path.lower().split("/")
    # No listing shows a hidden folder, so only a file with a fixed name is found in one again.
    if kind.is_one_file and name.endswith(".md"):
        folders = [re.sub(r"^\.(?!git)", "", folder) for folder in folders]
    if len(folders) > _MAX_DEPTH or not all(map(_is_plain, [*folders, name])):
        return "Give it a short path of letters, digits and hyphens, with nothing hidden."
    if name.endswith(_NOT_TEXT):
        return "Only text can be written."
    is_sdds = name in EXPLORATION.files or path.lower() in (DROP_NOTE, *VERIFICATION_FILES)
    if is_sdds or schema.is_anothers(path, kind.id):
        return "That path is another document's."
    return ""


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(_PLAIN_NAME, name)) and len(name.encode()) <= _MAX_NAME_BYTES


def _sample_of(pattern: str) -> str:
    """A path that the glob matches."""
    path = re.sub(r"\[!.[^\]]*\]", "_", pattern)
    path = re.sub(r"\[(.)[^\]]*\]", r"\1", path)
    return re.sub(r"\*+|\?", "x", path)
