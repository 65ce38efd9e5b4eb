"""What settles a change's drifted citations, for `sdd check` and `sdd show --drift` to say."""

from collections.abc import Sequence

from sdd.backlog.drift import Drift
from sdd.backlog.gate import State
from sdd.wording import shell_name


def drift_advice(drifts: Sequence[Drift], state: State) -> str:
    """`state` is that of the change whose citations these are."""
    name = shell_name(drifts[0].change)
    if all(drift.state == "moved" for drift in drifts):
        return f"Run `sdd check --fix {name}`."
    if state == "exploring":  # `sdd ready` needs a ticket.
        return f'To bring it up to date, run `sdd explore "TOPIC" --change {name}`.'
    if not all(drift.now for drift in drifts):
        return "If the change still holds, correct or delete each citation that has no place now."
    if state in ("draft", "blocked"):
        return f"If the change still holds and may be delivered, run `sdd ready {name}`."
    return f"If the change still holds, run `sdd ready {name}`."
