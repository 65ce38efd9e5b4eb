"""What a saved run must hold. A person or another program may have changed the file."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints, TypeAdapter

from sdd.agents.choice import ENGINES
from sdd.agents.transcript import Transcript
from sdd.documents.runs import Experiment
from sdd.exploring.request import ExploreRequest

_LineNumber = Annotated[str, StringConstraints(pattern=r"^[1-9][0-9]{0,8}$")]


class _SavedRequest(BaseModel):
    job: dict[str, Any]


class _DeclaredTool(BaseModel):
    name: str


class _SavedTranscript(BaseModel):
    engine: str
    model: str
    system: str
    tools: list[_DeclaredTool]
    history: list[dict[str, Any]]
    ledger: dict[str, dict[_LineNumber, str]]
    reply: str
    server: str = ""
    runs: list[Experiment] = []


class _ApiMessage(BaseModel):
    role: str
    content: list[dict[str, Any]]


class _ChatPrompt(BaseModel):
    role: Literal["user", "tool"]
    content: str
    tool_call_id: str = ""


class _ChatTurn(BaseModel):
    role: Literal["assistant"]


class _CliMessage(BaseModel):
    message: str


class _CliSession(BaseModel):
    session: str = Field(pattern=r"^[^\x00]*$")


_CLI_HISTORY = list[_CliMessage | _CliSession]
_HISTORY_BY_ENGINE: dict[str, Any] = {
    "anthropic": list[_ApiMessage],
    "claude": _CLI_HISTORY,
    "opencode": _CLI_HISTORY,
    "openai": list[_ChatPrompt | _ChatTurn],
}


def read_run(data: dict[str, Any]) -> tuple[ExploreRequest, Transcript]:
    """It raises a ValueError for what doesn't fit. Keys that it doesn't know do no harm."""
    job = _SavedRequest.model_validate(data).job
    job["store"] = job.get("store") or ""  # It is null if the command line named no store.
    request = TypeAdapter(ExploreRequest).validate_python(job)
    if request.findings and not request.findings.name.isprintable():
        raise ValueError("the findings have no usable name")

    runs = _SavedTranscript.model_validate(data).runs
    transcript = Transcript.from_json(data | {"runs": list(map(asdict, runs))})
    if transcript.engine not in ENGINES:
        raise ValueError(f"there is no engine {transcript.engine!r}")
    if transcript.engine in _HISTORY_BY_ENGINE:
        TypeAdapter(_HISTORY_BY_ENGINE[transcript.engine]).validate_python(transcript.history)
    return request, transcript
