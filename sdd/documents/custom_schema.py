"""A team's own schema as sdd's kinds: which artifacts are the five that sdd knows."""

from dataclasses import replace

from sdd.documents import globs
from sdd.documents.artifact_timing import timings
from sdd.documents.artifacts import Artifact, read_artifacts
from sdd.documents.schema import (
    DELTAS,
    DESIGN,
    EXPLORATION,
    PROPOSAL,
    SPEC_DRIVEN,
    TASKS,
    DocumentKind,
    Schema,
    Timing,
)

_EXPLORATION_IDS = ("exploration", "explore", "brainstorm", "brainstorming")


def read_schema(name: str, text: str, file: str = "") -> Schema:
    """Any other artifact is a kind of its own, which guides a delivery."""
    artifacts, tracked, needed = read_artifacts(text)
    tracked = tracked or _files_of("tasks", artifacts) or TASKS.files
    known = {
        "exploration": EXPLORATION,
        "proposal": _proposal_kind(artifacts),
        "specs": _deltas_kind(artifacts),
        "design": _design_kind(artifacts),
        "tasks": _tasks_kind(tracked),
    }
    kinds = {"exploration": known["exploration"], "proposal": known["proposal"]}
    timing_by_id = timings(artifacts, tracked, needed)
    for artifact in artifacts:
        id = _known_id(artifact, tracked)
        if id:
            kind = kinds.get(id, known[id])
            kinds[id] = replace(kind, artifacts=(*kind.artifacts, artifact))
            continue
        id = artifact.id
        while id in known or id in kinds:
            id += f" ({artifact.files[0]})"
        kinds[id] = _own_kind(id, artifact, timing_by_id[artifact.id])
    # A file under a usual name is still read, but the schema doesn't ask for it.
    for id, kind in known.items():
        kinds.setdefault(id, replace(kind, is_plan=False))
    return Schema(name, tuple(kinds.values()), file)


def _known_id(artifact: Artifact, tracked: tuple[str, ...]) -> str:
    """Which of sdd's five kinds an artifact is, or nothing."""
    files = _lower(artifact.files)
    if files == _lower(tracked):
        is_task_list = artifact.id == "tasks" or files == TASKS.files
        return "tasks" if is_task_list else ""
    if artifact.id == "design" and _is_one_document(files):
        return "design"
    if all(file.startswith("specs/") and file.endswith(".md") for file in files):
        return "specs"
    if artifact.id == "specs" and files == ("spec.md",):
        return "specs"
    for kind in SPEC_DRIVEN.kinds:
        if kind.id not in ("specs", "tasks") and set(files) <= set(kind.files):
            return kind.id
    return ""


def _proposal_kind(artifacts: list[Artifact]) -> DocumentKind:
    """`proposal.md` comes first under any schema: it is where sdd has been keeping the gate."""
    files = _files_of("proposal", artifacts)
    if not _is_one_document(files):
        return PROPOSAL
    return replace(PROPOSAL, files=(*PROPOSAL.files, *files))


def _deltas_kind(artifacts: list[Artifact]) -> DocumentKind:
    """A lone `spec.md` is no delta where the schema has another use for it."""
    for artifact in artifacts:
        if artifact.id != "specs" and _lower(artifact.files) == ("spec.md",):
            return replace(DELTAS, files=DELTAS.files[:1])
    return DELTAS


def _design_kind(artifacts: list[Artifact]) -> DocumentKind:
    files = _files_of("design", artifacts)
    if not _is_one_document(files):
        return DESIGN
    return replace(DESIGN, files=(*files, *DESIGN.files))


def _tasks_kind(tracked: tuple[str, ...]) -> DocumentKind:
    """As in OpenSpec, `tasks.md` counts while there is no file that the schema tracks."""
    if _is_one_path(tracked):
        return replace(TASKS, files=(*tracked, *TASKS.files))
    return replace(TASKS, files=tracked, is_one_file=False)


def _own_kind(id: str, artifact: Artifact, timing: Timing) -> DocumentKind:
    is_one_file = _is_one_document(artifact.files)
    kind = DocumentKind(
        id, artifact.files, is_one_file=is_one_file, timing=timing, artifacts=(artifact,)
    )
    if artifact.id.lower() in _EXPLORATION_IDS:
        return replace(kind, in_delivery="withheld", timing="before-ticket")
    if artifact.id == "proposal" or timing == "after-work":
        return kind
    return replace(kind, is_plan=timing != "before-ticket", pinned=is_one_file)


def _files_of(id: str, artifacts: list[Artifact]) -> tuple[str, ...]:
    for artifact in artifacts:
        if artifact.id == id:
            return artifact.files
    return ()


def _is_one_path(files: tuple[str, ...]) -> bool:
    return len(files) == 1 and not globs.is_glob(files[0])


def _is_one_document(files: tuple[str, ...]) -> bool:
    return _is_one_path(files) and files[0].lower().endswith(".md")


def _lower(files: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(file.lower() for file in files)
