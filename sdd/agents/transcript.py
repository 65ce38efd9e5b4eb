"""All that is needed to go on with a conversation. Saved runs hold its JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any

from sdd.agents.ledger import Ledger
from sdd.documents.runs import Experiment


@dataclass
class Transcript:
    """`history` is the engine's own, in its provider's format. It is only ever appended to."""

    engine: str = ""
    model: str = ""
    system: str = ""
    tools: list[dict[str, Any]] = field(default_factory=list)
    history: list[Any] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)
    reply: str = ""  # The last thing that the model said.
    # The host that it went to, where one engine has many. Never an address to use.
    server: str = ""
    runs: list[Experiment] = field(default_factory=list)

    def declares(self, tool: str) -> bool:
        return any(definition["name"] == tool for definition in self.tools)

    def to_json(self) -> dict[str, Any]:
        return {
            "engine": self.engine,
            "model": self.model,
            "system": self.system,
            "tools": self.tools,
            "history": self.history,
            "ledger": self.ledger.shown,
            "reply": self.reply,
            "server": self.server,
            "runs": [asdict(run) for run in self.runs],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Transcript":
        return cls(
            engine=data["engine"],
            model=data["model"],
            system=data["system"],
            tools=data["tools"],
            history=data["history"],
            ledger=Ledger(data["ledger"]),
            reply=data["reply"],
            server=data.get("server", ""),
            runs=[Experiment(**run) for run in data.get("runs", [])],
        )
