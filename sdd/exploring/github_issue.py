"""`--issue`: a GitHub issue and its comments, read through `gh`, as material."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from sdd import gh
from sdd.documents.escape import printable
from sdd.documents.issue_references import IssueReference, parse_issue
from sdd.errors import UsageError
from sdd.exploring.abridging import abridge, from_both_ends
from sdd.exploring.material import MAX_BYTES, SHOWN_CHARACTERS, Material
from sdd.project.project import Project
from sdd.scrub import safe_text
from sdd.wording import counted

COMMENT_CHARACTERS = 5000  # For each, once there isn't room for all.
MAX_QUOTED = 200

_FIELDS = "--json=title,body,state,labels,author,url,comments"
_PULL_REQUEST = re.compile(r"/pull/\d+")
_ROOM_FOR_GAP = 100


class _Post(NamedTuple):
    text: str
    left_out: int = 0  # How many lines were cut from it.


def read_issue(
    project: Project, written: int | str, tell: Callable[[str], None] = lambda note: None
) -> Material:
    """`written` is its number, `owner/name#number` or its address."""
    asked = _require_reference(str(written))
    subject = f"issue {asked}"
    arguments = ["issue", "view", str(asked.number), _FIELDS]
    if asked.host:
        gh.require_known_host(project.root, subject, asked.host)
        arguments.append(f"--repo={asked.host}/{asked.repository}")
    elif asked.repository:
        arguments.append(f"--repo={asked.repository}")
    try:
        (answer,) = gh.ask(project.root, subject, *arguments)
        found = _require_reference(answer["url"])
        material = _as_material(found, answer)
        comments = counted(len(answer["comments"]), "comment")
        hidden = sum(bool(comment.get("isMinimized")) for comment in answer["comments"])
        state = printable(answer["state"].lower())
    except (KeyError, TypeError, ValueError, AttributeError):
        raise gh.unexpected_answer(subject) from None
    tell(f"Read {material.name} ({state}, {comments}): {material.title}")
    if hidden:
        tell(f"Left out {counted(hidden, 'comment')} that GitHub hides.")
    return material


def _require_reference(written: str) -> IssueReference:
    reference = parse_issue(written)
    if reference:
        return reference
    shown = " ".join(safe_text(written).split())[:MAX_QUOTED]
    fix = "Give an issue's number, OWNER/NAME#NUMBER, or its address."
    if _PULL_REQUEST.search(written):
        fix += " To act on a pull request's review, use `sdd revise NAME --pr NUMBER`."
        raise UsageError("not-an-issue", f"{shown} is a pull request, not an issue.", fix)
    raise UsageError("not-an-issue", f'"{shown}" names no GitHub issue.', fix)


def _as_material(issue: IssueReference, answer: dict[str, Any]) -> Material:
    comments = [comment for comment in answer["comments"] if not comment.get("isMinimized")]
    if sum(len(post["body"]) for post in [answer, *comments]) > MAX_BYTES:
        message = f"Issue {issue} and its comments are larger than {MAX_BYTES // 10**6} MB."
        raise UsageError("too-large", message, "Save what matters in a file, and use --attach.")

    title = " ".join(safe_text(answer["title"]).split())
    facts = [f"Opened by {_author(answer)}", f"now {answer['state'].lower()}"]
    facts += [f"label: {label['name']}" for label in answer["labels"]]
    opening = _post(f"{title}\n[{'; '.join(facts)}]", answer["body"])
    replies = [_post(f"[Comment by {_author(each)}]", each["body"]) for each in comments]
    text, left_out = _fitted(opening, replies)
    return Material(f"issue {issue}", text, left_out, issue=issue.address, title=title)


def _author(post: dict[str, Any]) -> str:
    login = (post["author"] or {}).get("login") or "a deleted account"
    standing = post.get("authorAssociation")
    if standing in ("OWNER", "MEMBER", "COLLABORATOR"):
        return f"{login} ({standing.lower()})"
    return login


def _post(heading: str, body: str) -> str:
    """Its text is set in, so that none of it can pass for the start of someone else's comment."""
    lines = [f"  {line}".rstrip() for line in safe_text(body).strip().split("\n")]
    return "\n".join([safe_text(heading), *lines]).rstrip()


def _fitted(opening: str, comments: list[str]) -> _Post:
    """The description comes first. Of a long discussion, the middle goes."""
    whole = "\n".join([opening, *comments])
    if len(whole) <= SHOWN_CHARACTERS:
        return _Post(whole)
    room = SHOWN_CHARACTERS - _ROOM_FOR_GAP
    for_comments = min(len(whole) - len(opening), room // 2)
    opening, left_out = abridge(opening, room - for_comments)
    room -= len(opening)

    kept: dict[int, _Post] = {}
    for place in from_both_ends(list(range(len(comments)))):
        post = _Post(*abridge(comments[place], COMMENT_CHARACTERS))
        room -= len(post.text) + 1
        if room < 0:
            break
        kept[place] = post

    texts = [opening]
    gap = f"[sdd left out {counted(len(comments) - len(kept), 'comment')} here]"
    for place, comment in enumerate(comments):
        post = kept.get(place, _Post(gap, comment.count("\n") + 1))
        left_out += post.left_out
        if place in kept or texts[-1] != gap:
            texts.append(post.text)
    return _Post("\n".join(texts), left_out)
