"""Spec-driven development. The names in `__all__` are the whole public Python API."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sdd.agents.options import Observer, Options
    from sdd.backlog.manage import block
    from sdd.checking.check import check
    from sdd.checking.listing import show
    from sdd.checking.ready import ready
    from sdd.delivery.apply import apply
    from sdd.delivery.approve import approve
    from sdd.delivery.claim import claim, release
    from sdd.delivery.deliver import deliver, deliver_all
    from sdd.delivery.guarded_archive import archive
    from sdd.delivery.shared_board import list_changes
    from sdd.delivery.verify import verify
    from sdd.envelope import Envelope
    from sdd.errors import SddError
    from sdd.exploring.explore import explore, new
    from sdd.exploring.material import Material
    from sdd.exploring.propose import propose
    from sdd.exploring.survey import survey
    from sdd.lifecycle.drop import drop
    from sdd.lifecycle.rename import rename
    from sdd.planning.plan import plan
    from sdd.revising.revise import revise
    from sdd.specifying.specify import specify
    from sdd.specs.accept import accept
    from sdd.specs.confirm import confirm
else:

    def __getattr__(name: str) -> object:
        """Import on first use, so that each command loads only what it needs."""
        for module, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"sdd.{module}"), name)
        raise AttributeError(f"module 'sdd' has no attribute {name!r}")


_HOMES = {
    "agents.options": ("Observer", "Options"),
    "errors": ("SddError",),
    "delivery.guarded_archive": ("archive",),
    "backlog.manage": ("block",),
    "checking.check": ("check",),
    "checking.listing": ("show",),
    "delivery.shared_board": ("list_changes",),
    "checking.ready": ("ready",),
    "delivery.claim": ("claim", "release"),
    "delivery.deliver": ("deliver", "deliver_all"),
    "delivery.apply": ("apply",),
    "delivery.approve": ("approve",),
    "envelope": ("Envelope",),
    "specs.accept": ("accept",),
    "specs.confirm": ("confirm",),
    "exploring.explore": ("explore", "new"),
    "lifecycle.drop": ("drop",),
    "lifecycle.rename": ("rename",),
    "exploring.material": ("Material",),
    "planning.plan": ("plan",),
    "exploring.propose": ("propose",),
    "revising.revise": ("revise",),
    "specifying.specify": ("specify",),
    "exploring.survey": ("survey",),
    "delivery.verify": ("verify",),
}
__all__ = [
    "Envelope",
    "Material",
    "Observer",
    "Options",
    "SddError",
    "accept",
    "apply",
    "approve",
    "archive",
    "block",
    "check",
    "claim",
    "confirm",
    "deliver",
    "deliver_all",
    "drop",
    "explore",
    "list_changes",
    "new",
    "plan",
    "propose",
    "ready",
    "release",
    "rename",
    "revise",
    "show",
    "specify",
    "survey",
    "verify",
]
