"""The document planner: any artifact of a custom schema, from its instruction and its template."""

from pydantic import Field

from sdd.agents.citing import NearlyRead
from sdd.agents.reader import Reader
from sdd.agents.role import Submission
from sdd.errors import OutsideError
from sdd.planning.document_paths import path_problem
from sdd.planning.missing import existing_texts
from sdd.planning.planner import Plan, Planner, planner_spec
from sdd.planning.schema_guidance import is_tracked, template_of
from sdd.planning.submitted_file import SubmittedFile
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.wording import join_names, shell_name

MAX_FILES = 50
MAX_PROBLEMS = 40


class SchemaDocument(Plan):
    files: dict[str, str] = Field(min_length=1, max_length=MAX_FILES)  # Each text, by its path.


class DocumentPlanner(Planner[SchemaDocument]):
    template = "prompts/schema-brief.md"
    spec = planner_spec("document", SchemaDocument)

    def __init__(self, project: Project, name: str, kind: str, overwrite: bool = False) -> None:
        self.kind = kind
        super().__init__(project, name, overwrite)
        change = Change(project, self.name)
        self._folder = change.folder
        self._schema = change.schema
        self._kind = change.schema.kind(kind)
        self._template = template_of(change, self._kind)
        self._holds_tasks = is_tracked(change, self._kind)

    def problems(self, reader: Reader, report: SchemaDocument) -> list[str]:
        problems = self._bars(report)
        for name, file in self._files(report).items():
            for flaw in file.flaws(reader):
                # The toolbox knows such a problem by its type, and shows the unread lines.
                problems.append(flaw if isinstance(flaw, NearlyRead) else f"{name}: {flaw}")
        return problems[:MAX_PROBLEMS]

    def render(self, reader: Reader, submission: Submission[SchemaDocument]) -> dict[str, str]:
        report = submission.report
        if self._bars(report):  # It will only be handed back.
            return dict(report.files)
        texts = {}
        for name, file in self._files(report).items():
            texts[f"{self._folder}/{name}"] = file.render(reader, self._kind.pinned)
        return texts

    def write(self, change: Change, report: SchemaDocument, texts: dict[str, str]) -> list[str]:
        """They take the place of any earlier files of the kind."""
        if bars := self._bars(report):
            message = f"The {self.kind} was not written. {' '.join(bars[:MAX_PROBLEMS])}"
            fix = f"Mend the text and save it yourself, or run `sdd plan {shell_name(self.name)}`."
            raise OutsideError("plan-unsound", message, fix)
        earlier = existing_texts(change, self.kind)
        written = super().write(change, report, texts)
        for path in earlier.keys() - texts.keys():
            change.project.path(path).unlink()
        return written

    def summary(self, report: SchemaDocument) -> str:
        return f"Wrote {join_names(list(self._files(report)))}."

    def _bars(self, report: SchemaDocument) -> list[str]:
        bars = []
        files = self._files(report)
        has_twins = len(set(map(str.lower, files))) < len(report.files)
        if has_twins or (self._kind.is_one_file and len(files) > 1):
            bars.append("Two of the files stand for the same document.")
        for name, file in files.items():
            if problem := path_problem(self._schema, self._kind, name):
                bars.append(f"{name}: {problem}")
            bars += [f"{name}: {bar}" for bar in file.bars()]
        return bars

    def _files(self, report: SchemaDocument) -> dict[str, SubmittedFile]:
        """By their paths from the change's folder, spelled as on disk or in the schema."""
        earlier = [path.removeprefix(f"{self._folder}/") for path in self._replaceable]
        spellings = {name.lower(): name for name in (*self._kind.files, *earlier)}
        files = {}
        for written, text in report.files.items():
            name = written.replace("\\", "/").removeprefix("./").removeprefix(f"{self._folder}/")
            name = spellings.get(name.lower(), name)
            files[name] = SubmittedFile(name, text, self._template, self._holds_tasks)
        return files
