"""What an agent's words say of its run: that it gave up, fell short, or wasn't let in."""

import re
from collections.abc import Sequence

# Markdown, a picture or a log's `[prefix]` may come first.
_MARKER = re.compile(
    r"(?:\[[^\]]{0,40}\]|\d{1,3}[.)]|[^\w+\"']|_)*+"
    r"(?:(?:UNFINISHED|Unfinished|^unfinished)[*_`]*+ ?:|UNFINISHED[*_`]*+(?: [-–—]|\.?$))"
    r"(?P<reason>.*)"
)
_NO_REASON = re.compile(
    r"(?:none|nothing|n/a)(?:$|[.,;]| [-–—(]|[–—])|(?:no|false|0)\.?$"
    r"|<[^<>]*>\.?$|\S+,$",  # An instruction's blank, or a line of code.
    re.IGNORECASE,
)
_MARKER_IN_LINE = re.compile(r"(?:[.!?:] |\\n|: ?\")[*_]{0,2}UNFINISHED[*_]{0,2}:(?! <)")

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^“”]*”")
_ADVERBS = r"(?:(?:still|also|just|simply|therefore|thus|really|yet|fully|actually|quite) )*"
_I = rf"\b(?:i|we)(?:'m|'ve| am| are| was| were| have)? {_ADVERBS}"
# Where a sentence may leave out its "I".
_NO_SUBJECT = rf"(?:^[\W\d]*|[:;,–—] ?|\b(?:but|so) )(?:(?:was|am) )?{_ADVERBS}"
_CANNOT = (
    r"(?:could ?n[o']t|can ?not|can't|unable to|(?:not|wasn't|weren't|won't be) able to"
    rf"|(?:not|haven't) been able to|failed to|(?:did not|didn't) manage to) {_ADVERBS}"
)
_DID_NOT = rf"(?:did not|didn't|not|haven't|won't|will not) {_ADVERBS}"
_FINISH = r"(?:finish|complete|implement)(?:e?d)?\b"
_GO_ON = r"(?:proceed|continue|do (?:this|that|it|all|the|task)|get .{1,60}(?:work|pass)(?:ing)?)\b"
_EDIT = r"(?:edit|write|modify|create|update|add|apply|fix|resolve|make (?:the|this|that|any))\b"
_GIVE_UP = r"(?:give|giving|gave|given|had to give|have to give) up\b"
_THE_WORK = r"\b(?:ticket|tasks?(?: [\d.]+)?|work|implementation|feature|change|this|it|the rest)"
_STUB = r"(?:an? )?(?:stub|placeholder|todo)s?\b"
_AT_ALL = r"(?! (?:else|in|to|about|outside|beyond|but|except|other|that|under)\b)"

_OWN_ADMISSION = re.compile(
    rf"{_I}(?:{_CANNOT}(?:{_FINISH}|{_GO_ON}|{_EDIT})|{_DID_NOT}(?:{_FINISH}|get to\b)|{_GIVE_UP}"
    r"|(?:stuck|blocked)(?:$|[.,:]| on| by)|(?:had to stop|stopped|stopping) (?:here|short|because)"
    r"|only (?:partially|partly|managed|got as far)|(?:ran|run) out of"
    rf"|(?:changed nothing|made no changes|{_DID_NOT}(?:changed?|made?|make) any(?:thing| changes))"
    rf"{_AT_ALL})"
)
_IMPERSONAL_ADMISSION = re.compile(
    rf"{_NO_SUBJECT}(?:(?:{_CANNOT}|{_DID_NOT}){_FINISH}|{_CANNOT}{_GO_ON}"
    rf"|{_GIVE_UP}(?! (?:after|when|if|once|only)\b)|ran out of (?:time|context|turns|tokens)"
    rf"|(?:changed nothing|no changes (?:were |have been )?made){_AT_ALL})"
    rf"|^\W*{_GIVE_UP}"
    rf"|{_THE_WORK} (?:is|are|remains?) {_ADVERBS}(?:incomplete|unfinished|only partial"
    rf"|not {_ADVERBS}(?:complete|finished|done|implemented))"
    rf"|{_THE_WORK} {_CANNOT}be (?:done|finished|completed|implemented)"
    rf"|\b(?:left|leaving) .{{0,60}}(?:as {_STUB}|unimplemented|unfinished|incomplete|stubbed)"
    rf"|\b(?:is|are|remains?) (?:only|just|still) {_STUB}|\bremains? (?:{_STUB}|unimplemented)"
    r"|\b(?:not yet|only partially|only partly) (?:implemented|done|finished)|\bnot implemented yet"
)
# Before an admission, these make it a supposition or a thing of the past.
_SUPPOSING = re.compile(r"\b(?:if|unless|whether|at first|initially)\b")
# And these make an impersonal one a description of the code, or its denial.
_DESCRIBING = re.compile(
    r"\b(?:when|whenever|where|previously|before|used to|no longer|instead of|rather than|without"
    r"|replaced?|nothing|none|(?:that|which) (?:was|were|had been)|no \w+(?: \w+)? $)"
)
_NOT_ASKED = re.compile(
    r"out of scope|outside (?:the|this)\b.{0,12} scope|not (?:asked|needed|part of)"
    r"|(?:doesn't|does not|didn't|did not) (?:ask|call) for"
)

# A question that finished work may well end with.
_OFFER = re.compile(
    r"\b(?:also|else|too|next|further|as well|follow.?up|commit|push|pull request|pr)\b"
    r"|^(?:would you like|(?:do you )?want) me to|^any (?:questions|feedback)",
    re.IGNORECASE,
)

_NO_ACCESS = re.compile(
    r"(?:invalid|incorrect|missing|expired|no) (?:x-)?api[ _-]?key|invalid_api_key"
    r"|api[ _-]?key\W{0,2}(?:is |was |has |environment variable )?"
    r"(?:missing|invalid|expired|required|not (?:valid|set|found))"
    r"|(?:set|specify|missing)\b.{0,40}_api_key"
    r"|not (?:logged|signed) in|please (?:run /login|(?:log|sign) ?in)|set an auth method"
    r"|authentication[ _]?(?:error|failed|required)|401\W{1,3}unauthori[sz]ed"
    r"|(?:error|status|http)\W{1,3}(?:code\W{1,3})?40[12]\b"
    r"|(?:oauth|access|refresh) token (?:has |is |was )?(?:expired|revoked)"
    r"|credit balance is too low|(?:out of|insufficient) (?:credit|balance)|insufficient_quota"
    r"|exceeded your (?:current )?quota|(?<!disk )quota (?:exceeded|exhausted)|resource_exhausted"
    r"|(?:reached|hit) your .{0,30}limit|(?:usage|spend(?:ing)?) limit (?:reached|exceeded)",
    re.IGNORECASE,
)
_TEST_OUTPUT = re.compile(r"assert|\bexpected\b|\btests?[_/]", re.IGNORECASE)


def giving_up(lines: Sequence[str]) -> int | None:
    """The index of the last line that starts `UNFINISHED:`, and means it."""
    for index in reversed(range(len(lines))):
        marker = _MARKER.match(lines[index])
        if not marker:
            continue
        following = " ".join(lines[index + 1 : index + 3])
        reason = marker["reason"].strip(" *_`") or following.strip(" *_`-")
        if not _NO_REASON.match(reason):
            return index
    return None


def admission(lines: Sequence[str]) -> str:
    """The first sentence that plainly says that the work isn't finished, or ""."""
    for line in lines:
        misplaced_marker = _MARKER_IN_LINE.search(line)
        if misplaced_marker:
            return line[line.index("UNFINISHED", misplaced_marker.start()) :]
        for sentence in _SENTENCE_END.split(line.strip()):
            if _admits(sentence):
                return sentence
    return ""


def closing_question(lines: Sequence[str]) -> str:
    """The question that the words end with, unless it only offers more. Nobody answered it."""
    if not lines:
        return ""
    sentence = _SENTENCE_END.split(lines[-1].strip(" *_"))[-1]
    is_question = sentence.endswith("?") and len(sentence.split()) > 2
    if is_question and not _OFFER.search(sentence):
        return sentence
    return ""


def denies_access(lines: Sequence[str]) -> bool:
    """Whether a failed program's words say that its login, key or quota was refused."""
    return any(_NO_ACCESS.search(line) and not _TEST_OUTPUT.search(line) for line in lines)


def _admits(sentence: str) -> bool:
    unquoted = _QUOTED.sub("it", sentence).replace("’", "'").replace("*", "")
    words = " ".join(unquoted.casefold().split())
    if _NOT_ASKED.search(words):
        return False
    own = _OWN_ADMISSION.search(words)
    if own:
        return not _SUPPOSING.search(words[: own.start()])
    impersonal = _IMPERSONAL_ADMISSION.search(words)
    if not impersonal:
        return False
    before = words[: impersonal.start()]
    return not _SUPPOSING.search(before) and not _DESCRIBING.search(before)
