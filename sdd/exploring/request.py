"""What an `explore` or a `new` was asked for, and how far it has come."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from sdd.exploring.findings import Findings
from sdd.exploring.material import Material
from sdd.wording import shell_name


@dataclass(kw_only=True)
class ExploreRequest:
    command: Literal["explore", "new"]
    topic: str
    change: str
    interactive: bool
    challenge: bool
    overwrite: bool
    init_repo: bool
    store: str
    park: str = ""
    plan: bool = False
    commit: bool = False
    material: list[Material] = field(default_factory=list)
    asked_for_ticket: bool = False  # In a conversation.
    findings: Findings | None = None  # Set once only the ticket is left to write.

    @property
    def may_write_ticket(self) -> bool:
        return self.command == "new" or self.interactive

    @property
    def wants_ticket(self) -> bool:
        return self.asked_for_ticket or (self.command == "new" and not self.interactive)

    @property
    def resume_command(self) -> str:
        words = ["sdd", self.command]
        if self.change and self.command == "explore":
            words.append("--change")
        if self.change:
            words.append(shell_name(self.change))
        words.append("--resume")
        if self.overwrite:
            words.append("--overwrite")
        if self.plan:
            words.append("--plan")
        if self.commit:
            words.append("--commit")
        return " ".join(words)

    def resumed_by(self, asked: "ExploreRequest") -> "ExploreRequest":
        """This request, with whatever the command line that resumes it adds."""
        findings = self.findings
        if asked.topic or asked.interactive or asked.material:  # The explorer has more to hear.
            findings = None
        return ExploreRequest(
            command=asked.command,
            topic=self.topic,
            change=asked.change or self.change,
            interactive=asked.interactive or self.interactive,
            challenge=asked.challenge or self.challenge,
            init_repo=asked.init_repo or self.init_repo,
            store=asked.store or self.store,
            park=asked.park or self.park,
            material=list(dict.fromkeys(self.material + asked.material)),
            asked_for_ticket=self.asked_for_ticket,
            findings=findings,
            # These must be asked for again: the project may have changed since they were meant.
            overwrite=asked.overwrite,
            plan=asked.plan,
            commit=asked.commit,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "command": self.command,
            "topic": self.topic,
            "change": self.change,
            "interactive": self.interactive,
            "challenge": self.challenge,
            "overwrite": self.overwrite,
            "init_repo": self.init_repo,
            "store": self.store,
            "park": self.park,
            "plan": self.plan,
            "commit": self.commit,
            "material": list(map(asdict, self.material)),
            "asked_for_ticket": self.asked_for_ticket,
            "findings": self.findings.to_json() if self.findings else None,
        }
