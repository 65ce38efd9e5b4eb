"""A model's spellings of one capability give one delta."""

import pytest
from spec_texts import LOANS

from sdd.planning.capabilities import Capability
from sdd.planning.delta_specs import PlannedDeltas
from sdd.project.change import Change
from sdd.project.project import Project


@pytest.mark.parametrize("on_disk", ["Loans", "loans"])
def test_spellings_that_differ_in_case_are_the_capability_on_disk(folder, on_disk):
    def removing(capability, *names):
        removals = [{"operation": "removed", "name": name} for name in names]
        return Capability.model_validate({"name": capability, "requirements": removals})

    folder.write({f"openspec/specs/{on_disk}/spec.md": LOANS})
    capabilities = [removing("Loans", "Borrow"), removing("loans", "Return", "Fine")]
    planned = PlannedDeltas(Change(Project(folder.root), "c"), {on_disk: LOANS}, capabilities)
    assert list(planned.texts) == [f"openspec/changes/c/specs/{on_disk}/spec.md"]
    (problem,) = planned.problems()
    assert problem == f"This removes every requirement of {on_disk}. Set retire, if meant."
