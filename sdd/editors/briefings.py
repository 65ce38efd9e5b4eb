"""The briefs that an editor has been given, and has not yet answered with a report."""

from dataclasses import dataclass

from sdd.editors.roles import EDITOR_ROLES, Assignment


@dataclass
class Briefing:
    """A role's last brief. Repairs count from it: nothing else shows two reports to be one job."""

    change: str
    assignment: Assignment
    refusals: int = 0


class Briefings:
    def __init__(self) -> None:
        self._by_role: dict[str, Briefing] = {}  # The latest is the last.
        self.advised: set[str] = set()  # The roles whose unsaved report has had its advice.

    def start(self, role_name: str, change: str, assignment: Assignment) -> None:
        self._forget(role_name)
        self._by_role[role_name] = Briefing(change, assignment)

    def end(self, role_name: str) -> None:
        """The editor knows its own report better than a brief that was written before it."""
        self._forget(role_name)
        for name, editor_role in EDITOR_ROLES.items():
            if editor_role.follows == role_name:
                self._by_role.pop(name, None)

    def find(self, role_name: str, change: str) -> Briefing | None:
        """The brief that a report answers: the role's last, unless it names another change."""
        briefing = self._by_role.get(role_name)
        if briefing and change in ("", briefing.change):
            return briefing
        return None

    def tool_of_follower(self, role_name: str, change: str) -> str:
        """The submit tool of a role that was briefed ahead of this one's report, if one was."""
        for name, editor_role in EDITOR_ROLES.items():
            briefing = self.find(name, change)
            if editor_role.follows == role_name and briefing and briefing.assignment.is_ahead:
                return briefing.assignment.role.spec.submit_tool
        return ""

    def unnamed(self, role_name: str) -> Assignment | None:
        """What the role's last brief gave, if that named no change."""
        briefing = self._by_role.get(role_name)
        if briefing and not briefing.change:
            return briefing.assignment
        return None

    def roles_briefed_for(self, change: str) -> list[str]:
        """The latest first."""
        return [name for name in reversed(self._by_role) if self.find(name, change)]

    def changes_awaiting(self, submit_tool: str) -> list[str]:
        """The latest last."""
        changes = []
        for briefing in self._by_role.values():
            if briefing.change and briefing.assignment.role.spec.submit_tool == submit_tool:
                changes.append(briefing.change)
        return changes

    def _forget(self, role_name: str) -> None:
        self._by_role.pop(role_name, None)
        self.advised.discard(role_name)
