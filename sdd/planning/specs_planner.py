"""The specs planner: what the change does to the requirements, as delta specs."""

from sdd.agents.reader import Reader
from sdd.agents.role import Submission
from sdd.documents.pins import Pin
from sdd.documents.specs import read_spec
from sdd.planning.capabilities import Capability
from sdd.planning.delta_specs import PlannedDeltas
from sdd.planning.linking import Linker
from sdd.planning.planner import Plan, Planner, planner_spec
from sdd.project.change import Change
from sdd.project.project import SPECS, Project
from sdd.project.related import related

SPECS_BUDGET = 16_000  # In characters.


class Specs(Plan):
    capabilities: list[Capability] = []
    skip_specs: bool = False


class SpecsPlanner(Planner[Specs]):
    kind = "specs"
    template = "documents/delta.md"
    spec = planner_spec(kind, Specs)
    _rendered: PlannedDeltas  # For `write`, which has no reader to check the links with.

    def __init__(self, project: Project, name: str, overwrite: bool = False) -> None:
        super().__init__(project, name, overwrite)
        # The deltas rest on the main specs as they are now, even if those move on meanwhile.
        self._main_specs = {}
        for capability, path in project.specs().items():
            self._main_specs[capability] = project.read(path) or ""

    def main_specs_shown(
        self, project: Project, title: str, pins: list[Pin]
    ) -> tuple[dict[str, str], dict[str, str]]:
        """Every purpose. Every text too, if they all fit; otherwise those that are related."""
        visible = {}
        for name, text in self._main_specs.items():
            if not project.codebase.hidden(f"{SPECS}/{name}/spec.md"):
                visible[name] = text
        purposes = {name: read_spec(text).purpose for name, text in visible.items()}
        if sum(map(len, visible.values())) <= SPECS_BUDGET:
            return purposes, visible

        texts = {}
        room = SPECS_BUDGET
        for relative in related(project, title, [pin.path for pin in pins]).specs:
            text = visible.get(relative.name, "")
            if text and len(text) <= room:
                texts[relative.name] = text
                room -= len(text)
        return purposes, texts

    def problems(self, reader: Reader, report: Specs) -> list[str]:
        if report.skip_specs == bool(report.capabilities):
            return ["Give either capabilities, or skip_specs: true."]
        return self._deltas(reader, report).problems()

    def render(self, reader: Reader, submission: Submission[Specs]) -> dict[str, str]:
        self._rendered = self._deltas(reader, submission.report)
        return self._rendered.texts

    def write(self, change: Change, report: Specs, texts: dict[str, str]) -> list[str]:
        if not texts and not report.skip_specs:
            return []
        return self._rendered.save()

    def summary(self, report: Specs) -> str:
        if not report.capabilities:
            return "Wrote no specs."
        names = ", ".join(capability.name for capability in report.capabilities)
        return f"Specified {names}."

    def _deltas(self, reader: Reader, report: Specs) -> PlannedDeltas:
        change = self.change(reader)
        return PlannedDeltas(change, self._main_specs, report.capabilities, Linker(reader))
