"""Exploring by talking: the person's turns, until they choose an ending."""

import re
from typing import NamedTuple

from sdd.agents.options import Observer
from sdd.agents.role import Submission
from sdd.agents.session import Session
from sdd.codebase.topic import MAX_CHARACTERS
from sdd.exploring.explorer import Exploration, Explorer
from sdd.wording import did_you_mean

HELP = "End with /ticket (act on it), /park REASON (not yet) or /done (findings only)."
ENDINGS = ("done", "park", "ticket")

_COMMAND = re.compile(r"/(?P<name>[a-z]+)(?:\s+(?P<words>.*))?", re.IGNORECASE | re.DOTALL)
# The model recognises other wordings; these few need no turn to be understood.
_ASKS_FOR_TICKET = re.compile(
    r"(?:(?:ok|okay|yes|good|great|please|let's|now)\W+)*"
    r"(?:act on (?:it|this|that)|(?:open|write|make|create|file) (?:a|the) ticket)"
    r"(?:\W+please)?[.!]*",
    re.IGNORECASE,
)


class Wish(NamedTuple):
    """What the person wants: one of the endings or, with none, to talk on."""

    ending: str
    words: str = ""


class Conversation:
    def __init__(self, session: Session, explorer: Explorer) -> None:
        self._session = session
        self._explorer = explorer
        self._observer = session.observer
        self._preface = ""
        self._latest: Submission[Exploration] | None = None  # Unless talk has outdated it.

    def hold(self, opening: str, person_first: bool) -> tuple[Submission[Exploration], Wish]:
        """The last report, and the ending chosen. The opening may wait for the person to speak."""
        self._observer.note(HELP)
        if person_first:
            self._preface = f"{opening}\n\n"
        else:
            self._latest = self._session.talk(self._explorer, opening)
        if self._latest:  # Nobody has asked for an ending yet, whatever the report says.
            self._observer.reply(f"{self._latest.report.summary}\n")

        while True:
            wish = self._pass_on(_listen(self._observer))
            if not self._latest:
                continue
            report = self._latest.report
            must_answer_first = wish.ending == "ticket" and report.questions
            if wish.ending and not must_answer_first:
                return self._latest, wish
            self._observer.reply("\n- ".join([report.summary, *report.questions]) + "\n")
            if must_answer_first:
                self._observer.note(
                    "A ready ticket needs those answered. Answer them, or /park it."
                )

    def _pass_on(self, wish: Wish) -> Wish:
        """Let the model hear the person. It may find an ending in what sdd took for talk."""
        preface = self._preface
        self._preface = ""
        if not wish.ending:
            self._latest = self._session.talk(self._explorer, preface + wish.words)
            if self._latest and self._latest.report.ending != "none":
                return Wish(self._latest.report.ending, self._latest.report.summary)
        elif self._needs_new_report(wish):
            request = self._session.toolbox.notice("end", ending=wish.ending, reason=wish.words)
            self._latest = self._session.ask(self._explorer, preface + request)
        return wish

    def _needs_new_report(self, wish: Wish) -> bool:
        if not self._latest:
            return True
        if wish.ending == "park":  # Its words are the ticket's reason, and change no finding.
            return False
        if wish.ending == "ticket" and self._latest.report.questions:
            return True
        return bool(wish.words)


def _listen(observer: Observer) -> Wish:
    while True:
        line = observer.listen()
        if line is None:
            return Wish("done")
        line = line.strip()
        if len(line) > MAX_CHARACTERS:
            observer.note(f"That is longer than {MAX_CHARACTERS:,} characters. Send less.")
        elif line:
            wish = _understand(line)
            if wish:
                return wish
            observer.note(HELP)


def _understand(line: str) -> Wish | None:
    """None for what is meant as a command, and is none."""
    if _ASKS_FOR_TICKET.fullmatch(line):
        return Wish("ticket")
    command = _COMMAND.fullmatch(line)
    if not command:
        return Wish("", line)
    name = command["name"].lower()
    words = command["words"] or ""
    if name in ("done", "ticket") or (name == "park" and words):
        return Wish(name, words)
    if words and not did_you_mean(name, ENDINGS):  # It is talk, as in "/api returns 500".
        return Wish("", line)
    return None
