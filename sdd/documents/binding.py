"""The words by which a text lays down a rule, or walks through a scenario."""

import re

# No Latin letter may touch the verb, but others may: `系统SHALL允许` and `_SHALL_` both bind.
_WHOLE_WORD = r"(?<![A-Za-z0-9])(?<![A-Za-z0-9]_)(?:{})(?!_?[A-Za-z0-9])"

ENGLISH_VERB = re.compile(_WHOLE_WORD.format("SHALL|MUST"))
# Also in Spanish, Portuguese and French.
BINDING_VERB = re.compile(
    _WHOLE_WORD.format("SHALL|MUST|DEBE(?:N|R[AÁ]N?)?|DEVE(?:M|R[AÁ])?|DOI(?:T|VENT)")
)
# `- **WHEN** it is lent`, `Given a loan` or `**Scenario: Late**`.
_STEP = re.compile(
    r"^[-*+>_\d. \t]*+(?:(?P<step>GIVEN|WHEN|THEN|Given|When|Then)|Scenario(?: Outline)?[*_]*:)"
    r"(?![A-Za-z])",
    re.MULTILINE,
)
_WEAKER_VERB = (
    r"\b(?:(?i:shall|must|should|may not|has to|have to|debe[nr]?|deve[mr]?|doit|muss|müssen)"
    r"|MAY|REQUIRED)\b|必须|必須|应当|不得|долж"
)


def has_steps(text: str) -> bool:
    """Whether a text holds a scenario, with or without its heading."""
    steps = {(match["step"] or "scenario").lower() for match in _STEP.finditer(text)}
    return "scenario" in steps or ("then" in steps and len(steps) > 1)


def binds(text: str) -> bool:
    return bool(BINDING_VERB.search(text)) or has_steps(text)


def may_bind(text: str) -> bool:
    """Also takes a verb that is weaker, or not in capitals."""
    return binds(text) or bool(re.search(_WEAKER_VERB, text))
