"""The table of tools, served alike to every engine and over MCP."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from sdd.agents.desk import Desk
from sdd.agents.mending import MEND_TOOL, MendArguments, SentBack, show_nearly_read
from sdd.agents.reader import Reader
from sdd.agents.reports import Report, input_schema, validation_problems
from sdd.agents.role import RoleSpec
from sdd.agents.tools.experimenting import RunArguments, run_command
from sdd.agents.tools.git_log import HistoryArguments, show_history
from sdd.agents.tools.listing import ListArguments, list_files
from sdd.agents.tools.packages import releases_shown
from sdd.agents.tools.reading import ReadArguments, read_file
from sdd.agents.tools.references import ReferencesArguments, show_references
from sdd.agents.tools.searching import SearchArguments, search_files
from sdd.agents.tools.surveying import SurveyArguments, survey_topic
from sdd.errors import SddError
from sdd.render import Templates

Effect = Literal["reads", "runs", "submits", "edits"]


@dataclass(frozen=True)
class Tool:
    """`call` takes the reader, then the arguments by name. `prompts/tools.md` describes it."""

    arguments: type[Report]
    call: Callable[..., str]
    effect: Effect


# Besides these, each role has a tool that submits its report.
TOOLS = {
    "survey": Tool(SurveyArguments, survey_topic, "reads"),
    "search": Tool(SearchArguments, search_files, "reads"),
    "read": Tool(ReadArguments, read_file, "reads"),
    "references": Tool(ReferencesArguments, show_references, "reads"),
    "list": Tool(ListArguments, list_files, "reads"),
    "history": Tool(HistoryArguments, show_history, "reads"),
    "run": Tool(RunArguments, run_command, "runs"),
}


class Outcome(NamedTuple):
    text: str
    is_error: bool = False
    ends_turn: bool = False  # Tells an agent CLI to stop the model here.


class Toolbox:
    """The tools of these roles. Only the role whose desk is open may submit."""

    def __init__(self, reader: Reader, specs: Sequence[RoleSpec[Any]]) -> None:
        self.reader = reader
        self.desk: Desk[Any] | None = None
        self._tools: dict[str, Tool] = {}
        self._reports: dict[str, type[Report]] = {}
        for spec in specs:
            self._reports[spec.submit_tool] = spec.report
            for name in spec.tools:
                self._tools[name] = TOOLS[name]
            if spec.may_experiment and reader.lab.sandbox:
                self._tools["run"] = TOOLS["run"]
        self._reports[MEND_TOOL] = MendArguments
        self._sent_back = SentBack()

    @property
    def finished(self) -> bool:
        """Whether the report is in, so that the engine should stop."""
        return self.desk is not None and self.desk.closed

    def effect(self, name: str) -> Effect:
        """What a call would do. A made-up tool does nothing, and so counts as one that reads."""
        if name in self._reports:
            return "submits"
        if name in TOOLS:
            return TOOLS[name].effect
        return "reads"

    def definitions(self) -> list[dict[str, Any]]:
        templates = self.reader.project.templates
        inputs = {name: tool.arguments for name, tool in self._tools.items()}
        definitions = []
        for name, arguments in (inputs | self._reports).items():
            description = templates.entry("prompts/tools.md", "tool", name)
            definitions.append(tool_definition(name, description, arguments))
        return definitions

    def call(self, name: str, arguments: Mapping[str, Any]) -> Outcome:
        """Whatever goes wrong comes back as an error that the model can act on."""
        try:
            outcome = self._dispatch(name, arguments)
        except ValidationError as error:
            outcome = Outcome("\n".join(validation_problems(error)), is_error=True)
        except SddError as error:
            outcome = Outcome(f"{error} {error.fix}", is_error=True)
        # A file name that isn't UTF-8 leaves surrogates in the text, which no request can carry.
        return outcome._replace(text=outcome.text.encode(errors="replace").decode())

    def notice(self, name: str, **values: object) -> str:
        """One of the short messages in `prompts/notices.md`."""
        templates = self.reader.project.templates
        return templates.entry("prompts/notices.md", "notice", name, **values)

    def _dispatch(self, name: str, arguments: Mapping[str, Any]) -> Outcome:
        if name in self._tools:
            tool = self._tools[name]
            checked = tool.arguments.model_validate(arguments)
            earlier = len(self.reader.excerpts)
            text = tool.call(self.reader, **checked.model_dump())
            return Outcome(text + releases_shown(self.reader, self.reader.excerpts[earlier:]))

        available = list(self._tools)
        if self.desk and not self.desk.closed:
            if name == self.desk.spec.submit_tool:
                return self._submit(self.desk, arguments)
            if name == MEND_TOOL:
                return self._submit(self.desk, self._sent_back.mended(arguments))
            available.append(self.desk.spec.submit_tool)
        return Outcome(self.notice("unavailable", tool=name, tools=available), is_error=True)

    def _submit(self, desk: Desk[Any], arguments: Mapping[str, Any]) -> Outcome:
        problems = desk.take(arguments)
        self._sent_back = SentBack()
        if desk.accepted:
            return Outcome(self.notice("accepted", problems=desk.accepted.problems))
        self._sent_back = SentBack(desk.spec.submit_tool, arguments)
        return self.refusal(desk.spec, problems)

    def refusal(self, spec: RoleSpec[Any], problems: list[str]) -> Outcome:
        """The answer that sends a report back for repair."""
        text = self.notice("refused", tool=spec.submit_tool, problems=problems)
        if spec.makes_edits:  # No override may drop it.
            text += "\n" + Templates().entry("prompts/notices.md", "notice", "unedited")
        excerpts = show_nearly_read(self.reader, problems)
        templates = self.reader.project.templates
        advice = templates.render("prompts/mending.md", tool=spec.submit_tool, excerpts=excerpts)
        return Outcome(f"{text}\n{advice.rstrip()}", is_error=True)


def tool_definition(name: str, description: str, arguments: type[Report]) -> dict[str, Any]:
    """A tool as the Messages API declares one. Saved runs hold this form too."""
    return {"name": name, "description": description, "input_schema": input_schema(arguments)}
