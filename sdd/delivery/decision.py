"""Whether work may merge. Nothing else answers that, and nothing here does I/O."""

from enum import Enum, auto

from sdd.delivery.verification import Verification
from sdd.project.config import DeliverySettings


class MergeDecision(Enum):
    REJECT = auto()  # The work has a fault, or failed a check or its review.
    AWAIT_APPROVAL = auto()  # It is risky, and nobody has given the second check.
    HAND_OVER = auto()  # It is sound, but merging it is someone else's step.
    MERGE = auto()


def decide(work: Verification, approver: str, settings: DeliverySettings) -> MergeDecision:
    """`approver` gave the second check to this very work, and is "" if nobody has."""
    if work.failures:
        return MergeDecision.REJECT
    if work.risks and not approver:
        return MergeDecision.AWAIT_APPROVAL
    if settings.finish != "merge":
        return MergeDecision.HAND_OVER
    if not settings.checks:  # Work that nothing has tested never merges by itself.
        return MergeDecision.HAND_OVER
    return MergeDecision.MERGE
