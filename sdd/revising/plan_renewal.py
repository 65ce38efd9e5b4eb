"""Which plans a revision leaves fresh. An edit about something else renews no stale one."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cached_property

from sdd.agents.role import Advice
from sdd.backlog.earlier_tickets import TicketEdit, ticket_edits
from sdd.codebase.topic import is_filler
from sdd.documents import gist
from sdd.documents.markdown import Document
from sdd.documents.ticket import Ticket
from sdd.project.change import Change
from sdd.wording import join_names

_ASKS_FOR_AN_UPDATE = re.compile(
    r"\bstale\b|\bup.to.date\b"
    r"|\b(?:update|refresh|sync|align|match|bring|follow|carry)\b.{0,80}\b(?:plan|ticket|proposal)\b"
    r"|\b(?:plan|ticket|proposal)\b.{0,80}\b(?:changed|edited|update|agree|match)",
    re.IGNORECASE,
)
_TASK_NUMBER = re.compile(r"^\W*\d+(?:\.\d+)*", re.MULTILINE)


class PlanRenewal:
    """`before` and `after` are one change, around a revision that edits the `edited` paths."""

    def __init__(
        self, before: Change, after: Change, edited: Collection[str], feedback: str
    ) -> None:
        self._before = before
        self._after = after
        self._feedback = feedback
        self._edits_ticket = before.path("proposal") in edited
        self._edited_plans = _plans_among(edited, before, after)
        self._stale = (before.ticket or Ticket()).stale_plans
        self.unedited = [name for name in self._stale if f"{before.folder}/{name}" not in edited]

    @property
    def edits_plan(self) -> bool:
        return bool(self._edited_plans)

    @property
    def renews_all(self) -> bool:
        if not self.edits_plan:
            return False
        if not self._stale or not self._feedback or self._edits_ticket:
            return True
        return self._follows_ticket or bool(_ASKS_FOR_AN_UPDATE.search(self._feedback))

    def advice(self) -> list[Advice]:
        """Feedback may draw the model away from a plan that was stale already."""
        if not (self.edits_plan and self._stale and self._feedback):
            return []
        is_evident = self._ticket_edit and self._follows_ticket
        if is_evident or (self.renews_all and not self.unedited):
            return []
        left = f"leave {join_names(self.unedited)} unedited"
        if not self.unedited:
            left = f"seem not to deal with that in {join_names(self._stale)}"
        message = (
            f"The ticket had changed since the plan was written, and your edits {left}. "
            "Compare each with the ticket, and add an edit for whatever no longer agrees. "
            "If all of it agrees, submit the same report again."
        )
        return [Advice(message)]

    @cached_property
    def _ticket_edit(self) -> TicketEdit | None:
        return ticket_edits(self._before.project, [self._before]).get(self._before.name)

    @cached_property
    def _follows_ticket(self) -> bool:
        """Whether the plan gains a word that the ticket gained, or loses one that it lost.

        Where the earlier ticket is unknown, any of today's words may be a new one.
        """
        today = _wording(self._before, self._before.path("proposal"))
        earlier, today = self._ticket_edit or ("", today)
        ticket_before, ticket_after = _words(earlier), _words(today)
        for path in self._edited_plans:
            before = _words(_wording(self._before, path))
            after = _words(_wording(self._after, path))
            both_gain = (after - before) & (ticket_after - ticket_before)
            both_lose = (before - after) & (ticket_before - ticket_after)
            if both_gain or both_lose:
                return True
        return False


def _plans_among(paths: Collection[str], *changes: Change) -> list[str]:
    plans: set[str] = set()
    for change in changes:
        plans.update(*change.plan_paths().values())
    return [path for path in paths if path in plans]


def _wording(change: Change, path: str) -> str:
    document = change.document_at(path) or Document("")
    if path.lower().endswith(".md"):
        return gist.wording(document)
    return document.text


def _words(text: str) -> Counter[str]:
    words = re.findall(r"\w+", _TASK_NUMBER.sub("", text).casefold())
    return Counter(word for word in words if not is_filler(word))
