"""Exploring by talking: the person's turns, until they choose an ending."""

import re
from collections.abc import Callable

from sdd.agents.reports import Exploration
from sdd.agents.roles import EXPLORER
from sdd.agents.session import Session
from sdd.agents.toolbox import Submission
from sdd.codebase.topic import MAX_CHARACTERS
from sdd.exploring.request import ExploreRequest
from sdd.wording import did_you_mean

HELP = "End with /ticket (act on it), /park REASON (not yet) or /done (findings only)."

_COMMAND = re.compile(r"/([a-z]+)(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
# The model recognises other wordings; these few need no turn to be understood.
_ACT = re.compile(
    r"(?:(?:ok|okay|yes|good|great|please|let's|now)\W+)*"
    r"(?:act on (?:it|this|that)|(?:open|write|make|create|file) (?:a|the) ticket)"
    r"(?:\W+please)?[.!]*",
    re.IGNORECASE,
)


def converse(
    session: Session,
    job: ExploreRequest,
    opening: str,
    check: Callable[[Exploration], list[str]],
    wait: bool,
) -> Submission[Exploration]:
    """The ending is left in the job. With `wait`, `opening` goes with the person's first words."""
    observer = session.options.observer
    observer.note(HELP)
    submission = None if wait else session.talk(EXPLORER, opening, check)
    if submission:  # Nobody has asked for anything yet, whatever the report says.
        observer.reply(f"{submission.report.summary}\n")
    preface = f"{opening}\n\n" if wait else ""
    while True:
        ending, words = _listen(session)
        if not ending:
            submission = session.talk(EXPLORER, preface + words, check)
            if submission and submission.report.ending != "none":
                ending, words = submission.report.ending, submission.report.summary
        elif (
            not submission
            or (words and ending != "park")
            or (ending == "ticket" and submission.report.questions)
        ):
            request = session.toolbox.say("end", ending=ending, reason=words)
            submission = session.ask(EXPLORER, preface + request, check)
        preface = ""
        if not submission:
            continue
        questions = submission.report.questions
        if ending and not (ending == "ticket" and questions):
            job.asked_for_ticket = ending != "done"
            job.park = words if ending == "park" else job.park
            return submission
        observer.reply("\n- ".join([submission.report.summary, *questions]) + "\n")
        if ending:
            observer.note("A ready ticket needs those answered. Answer them, or /park it.")


def _listen(session: Session) -> tuple[str, str]:
    """An ending (done, park or ticket) or none, and the person's words."""
    observer = session.options.observer
    while (line := observer.listen()) is not None:
        line = line.strip()
        command = _COMMAND.fullmatch(line)
        name, rest = (command[1].lower(), command[2] or "") if command else ("", "")
        if len(line) > MAX_CHARACTERS:
            observer.note(f"That is longer than {MAX_CHARACTERS:,} characters. Send less.")
        elif _ACT.fullmatch(line):
            return "ticket", ""
        elif name in ("done", "ticket") or (name == "park" and rest):
            return name, rest
        elif name and (not rest or did_you_mean(name, ("done", "park", "ticket"))):
            observer.note(HELP)  # Otherwise it is talk, as in "/api returns 500".
        elif line:
            return "", line
    return "done", ""
