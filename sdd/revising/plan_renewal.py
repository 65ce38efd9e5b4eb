"""Which plans a revision leaves fresh. An edit about something else renews no stale one."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cached_property

from sdd.agents.role import Advice
from sdd.backlog.earlier_tickets import TicketEdit, ticket_edits
from sdd.backlog.stale_plans import current_ticket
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
    """`before` and `after` are one change, around a revision that edits the `edited` paths.

    `holds` is the reviser's word that the documents which it left alone agree with the ticket.
    """

    def __init__(
        self, before: Change, after: Change, edited: Collection[str], feedback: str, holds: bool
    ) -> None:
        self._before = before
        self._after = after
        self._feedback = feedback
        self._edits_ticket = before.path("proposal") in edited
        self._edited_plans = _plans_among(edited, before, after)
        self._stale = (before.ticket or Ticket()).stale_plans
        self.unedited = [name for name in self._stale if f"{before.folder}/{name}" not in edited]
        self._rewords_ticket = current_ticket(before) != current_ticket(after)
        # By path, the kind of each document of which nothing says that it agrees with the ticket.
        self.unvouched = {} if holds else _left_behind(before, after, edited)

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
        if self.unvouched and (self.edits_plan or self._rewords_ticket):
            names = [path.removeprefix(f"{self._after.folder}/") for path in self.unvouched]
            left = f"leave {', '.join(names)} unedited"
        elif self._seems_distracted:
            left = f"seem not to deal with that in {join_names(self._stale)}"
        else:
            return []
        message = (
            f"The ticket has changed since the plan was written, and your edits {left}. "
            "Compare each with the ticket, and add an edit for whatever no longer agrees. "
            "Set `plan_holds` if all that you leave unedited agrees."
        )
        return [Advice(message)]

    @property
    def _seems_distracted(self) -> bool:
        """Feedback may draw the model away from a plan that was stale already."""
        if not (self.edits_plan and self._stale and self._feedback):
            return False
        is_evident = self._ticket_edit and self._follows_ticket
        is_asked_for = self._edits_ticket or _ASKS_FOR_AN_UPDATE.search(self._feedback)
        return not (is_evident or is_asked_for or (self.renews_all and not self.unedited))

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


def _left_behind(before: Change, after: Change, edited: Collection[str]) -> dict[str, str]:
    """The kind of each unedited document that was written for another ticket, by its path."""
    earlier, now = current_ticket(before), current_ticket(after)
    left: dict[str, str] = {}
    for kind, paths in after.plan_paths().items():
        if before.planned_for.get(kind, earlier) != now:
            left |= {path: kind for path in paths if path not in edited}
    return left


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
