"""The other open changes that edit the requirements which a delivered change edits."""

from sdd.delivery.repository.base import Base
from sdd.project.change import Change
from sdd.project.project import ARCHIVE, CHANGES
from sdd.specs.delta_files import touched_by
from sdd.wording import MAX_NAMED, counted, join_names


def overlaps_with(base: Base, change: Change) -> str:
    """A warning, or "". One that waits for this change expects its edit, and is left out."""
    own = {touch.target for touch in touched_by(change)}
    if not own:
        return ""
    base.now.preload(lambda path: path.startswith(CHANGES) and not path.startswith(ARCHIVE))
    sentences = []
    for name in base.now.changes():
        if name == change.name:
            continue
        touches = [touch for touch in touched_by(Change(base.now, name)) if touch.target in own]
        if touches and change.name not in base.now.backlog.ahead_of(name):
            shared = dict.fromkeys(f'"{each.requirement}" in {each.capability}' for each in touches)
            sentences.append(f"The open change {name} also changes {join_names(list(shared))}.")
    if not sentences:
        return ""
    if unnamed := sentences[MAX_NAMED:]:
        sentences[MAX_NAMED:] = [f"There are overlaps with {counted(len(unnamed), 'other')} too."]
    return " ".join([*sentences, "Whichever merges later may need its delta edited."])
