"""Words that send a ticket's reader to the exploration or the talk, which a developer won't have.

A product may have conversations and discussions of its own, so no word counts by itself.
"""

import re

_WHICH = r"(?:(?:earlier|previous|prior|original|above|saved) )?"
_WRITE_UP = r"(?:\.md|'s \w+| notes| report| findings| doc(?:ument)?)"
_EXPLORATION = rf"(?:(?:the|our|my) {_WHICH})?exploration{_WRITE_UP}?"
_TALK = r"(?:conversation|discussion|chat)"
_OUR_TALK = rf"(?:our {_WHICH}{_TALK}|the {_TALK} (?:above|we had))"
_THE_TALK = rf"the {_WHICH}{_TALK}"
# The noun ends here, as it doesn't in "the conversation history".
_ENDS = r"(?= ?(?:$|[.,;:!?)—–])| - | (?:for|above|earlier|on|about|with|to|we|it|this|the)\b)"
_CLAUSE_STARTS = r"(?:^|(?<=[(—–])|(?<=[.;:!?—–-] )|(?<=details, )|(?<=details )|(?<=please ))"
_SEE = r"(?:see(?: also)?|refer to|consult|cf\.)"
_SETTLED = r"(?:discussed|agreed|decided|described|explained|noted|outlined|mentioned|said)"
# With one of these words before it, "see" tells what somebody does with the product.
_NO_SUBJECT = (
    r"(?<!can )(?<!cannot )(?<!can't )(?<!may )(?<!to )(?<!not )(?<!will )(?<!and )(?<!who )"
    r"(?<!ers )(?<!ors )(?<!they )(?<!should )(?<!must )"
)

_POINTS_BACK = re.compile(
    rf"\b{_NO_SUBJECT}(?:{_SEE}|as (?:\w+ )?in|according to) {_EXPLORATION}{_ENDS}"
    rf"|\b(?:per|{_SETTLED} (?:in|during)) (?=the |our ){_EXPLORATION}{_ENDS}"
    rf"|\b{_NO_SUBJECT}(?:{_SEE}|per|{_SETTLED} (?:in|during)) {_OUR_TALK}{_ENDS}"
    rf"|{_CLAUSE_STARTS}(?:{_SEE}|per) {_THE_TALK}{_ENDS}"
    rf"|\b(?:as per|as {_SETTLED} (?:in|during)|(?-i:See)) {_THE_TALK}{_ENDS}"
    rf"|\bas (?:we|you and I|previously|already) (?:have )?discussed\b(?! in (?!the |our ))"
    rf"|\bas discussed{_ENDS}|{_CLAUSE_STARTS}as discussed\b(?! in )",
    re.IGNORECASE,
)
# "Discussed" may be a state that the product gives to something.
_STATE = re.compile(
    r"\b(?:mark|flag|label|tag|show|count|record|list|appear|store|treat|display)\w* "
    r"(?:[^ ,]+ ){0,4}?as (?:already |previously )?discussed"
    r"|\b(?:archived|closed|filed|saved) as discussed",
    re.IGNORECASE,
)
# "Patrons see" starts a sentence about what they do with the product.
_SOMEONE_SEES = re.compile(r"(?:^|(?<=[.;:] ))(?:the |all )?(?!details)\w+s see\b", re.IGNORECASE)
_KINDS_OF_SUBJECT = (
    re.compile(r"explor", re.IGNORECASE),
    re.compile(r"conversation|discuss|chat", re.IGNORECASE),
)
_BEYOND_DOUBT = re.compile(r"\b(?:we|our|above)\b|\.md", re.IGNORECASE)
_QUOTATION = re.compile(r"```.*?```|`[^`]*`|\"[^\"]*\"|“[^“”]*”")
_EXPLORATION_FILE = re.compile(r"(?<!\S)`?(?:\S*/)?exploration\.md`?")


def pointer_back(text: str, subject: str = "") -> str:
    """The first such words, or nothing. What is quoted is the product's text, and doesn't count.

    `subject` is what the ticket is about, such as its title and its files.
    """
    line = " ".join(text.replace("*", "").split())
    line = _EXPLORATION_FILE.sub("exploration.md", line)
    line = _QUOTATION.sub("…", line)
    line = _STATE.sub("…", line)
    line = _SOMEONE_SEES.sub("…", line)
    for pointer in _POINTS_BACK.findall(line):
        if _BEYOND_DOUBT.search(pointer) or not _names_the_subject(pointer, subject):
            return str(pointer)
    return ""


def _names_the_subject(pointer: str, subject: str) -> bool:
    return any(kind.search(pointer) and kind.search(subject) for kind in _KINDS_OF_SUBJECT)
