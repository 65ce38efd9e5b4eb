"""Words that send a ticket's reader to the exploration or the talk, which a developer won't have.

A product may have conversations and discussions of its own, so no word counts by itself.
"""

import re

_WHICH = r"(?:(?:earlier|previous|prior|original|above|saved) )?"
_EXPLORATION = rf"(?:(?:the|our|my) {_WHICH})?exploration(?:\.md|'s \w+| notes| report| document)?"
_TALK = r"(?:conversation|discussion|chat)"
_OUR_TALK = rf"(?:our {_WHICH}{_TALK}|the {_TALK} (?:above|we had))"
_THE_TALK = rf"the {_WHICH}{_TALK}"
# The noun ends here, as it doesn't in "the conversation history".
_ENDS = r"(?= ?(?:$|[.,;:!?)—–])| - | (?:for|above|earlier|and|on|about|with|we|it|this|the)\b)"
_CLAUSE_STARTS = r"(?:^|(?<=[(—–])|(?<=[.;:!?—–-] )|(?<=details, )|(?<=details )|(?<=please ))"
_SEE = r"(?:see(?: also)?|refer to|consult|cf\.)"
_SETTLED = r"(?:discussed|agreed|decided|described|explained|noted|outlined|mentioned|said)"
_NOT_AN_ABILITY = r"(?<!can )(?<!cannot )(?<!can't )(?<!may )(?<!to )(?<!not )(?<!will )"

_POINTS_BACK = re.compile(
    rf"\b{_NOT_AN_ABILITY}(?:{_SEE}|as (?:\w+ )?in|according to) {_EXPLORATION}{_ENDS}"
    rf"|\b(?:per|{_SETTLED} (?:in|during)) (?=the |our ){_EXPLORATION}{_ENDS}"
    rf"|\b{_NOT_AN_ABILITY}(?:{_SEE}|per|{_SETTLED} (?:in|during)) {_OUR_TALK}{_ENDS}"
    rf"|{_CLAUSE_STARTS}(?:{_SEE}|per) {_THE_TALK}{_ENDS}"
    rf"|\b(?:as per|as {_SETTLED} (?:in|during)|(?-i:See)) {_THE_TALK}{_ENDS}"
    rf"|\bas (?:we|you and I|previously|already) (?:have )?discussed\b(?! in (?!the |our ))"
    rf"|\bas discussed{_ENDS}",
    re.IGNORECASE,
)
# "Discussed" may be a state that the product gives to something.
_STATE = re.compile(
    r"\b(?:mark|flag|label|tag|show|count|record|list)\w* (?:\S+ ){0,4}?as discussed", re.IGNORECASE
)
_QUOTATION = re.compile(r"```.*?```|`[^`]*`|\"[^\"]*\"|“[^“”]*”")
_EXPLORATION_FILE = re.compile(r"(?<!\S)`?(?:\S*/)?exploration\.md`?")


def pointer_back(text: str) -> str:
    """The first such words, or nothing. What is quoted is the product's text, and doesn't count."""
    line = " ".join(text.replace("*", "").split())
    line = _EXPLORATION_FILE.sub("exploration.md", line)
    line = _QUOTATION.sub("…", line)
    line = _STATE.sub("…", line)
    pointer = _POINTS_BACK.search(line)
    if not pointer:
        return ""
    return pointer[0]
