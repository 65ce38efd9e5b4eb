"""The sentence that asks a person to do something before any command can help.

An envelope carries it only as part of its summary, so it is both written and found here.
"""

import re
from typing import NamedTuple

_SENTENCE = re.compile(
    r"(?:^|(?<=[.?!] ))(?P<action>(?:(?![.?!] )[^`])+), then run `(?P<command>[^`]+)`\."
)


class FirstStep(NamedTuple):
    action: str
    command: str

    def __str__(self) -> str:
        return f"{self.action}, then run `{self.command}`."


def take_first_step(
    text: str, next_command: str, verbs: tuple[str, ...]
) -> tuple[str, FirstStep | None]:
    """The text less a step that starts with one of the verbs, and that step."""
    if not next_command.startswith("sdd show "):  # Any other command works as things are.
        return text, None
    for found in _SENTENCE.finditer(text):
        if found["action"].startswith(verbs):
            rest = text[: found.start()] + text[found.end() :].lstrip()
            return rest.rstrip(), FirstStep(found["action"], found["command"])
    return text, None
