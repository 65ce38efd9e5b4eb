"""A pull request's reviews and unresolved threads. Anyone can write one, so the writer counts."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sdd import gh
from sdd.errors import SddError
from sdd.project.project import CHANGES, Project
from sdd.wording import counted, join_names

QUOTED_LINES = 6
_ADDRESS = re.compile(r"https?://(?P<host>[^/]+)/(?P<owner>[^/]+)/(?P<name>[^/]+)/pull/\d+")
_QUERY = """
query {operation}($owner: String!, $name: String!, $number: Int!, $endCursor: String) {{
  repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{
    {connection}(first: 100, after: $endCursor) {{
      pageInfo {{ hasNextPage endCursor }}
      nodes {{ {fields} }}
    }}
  }} }}
}}"""
# `authorAssociation` would not do: a member or a collaborator may be allowed only to read.
_FIELDS = {
    "reviews": "author { login } authorCanPushToRepository state body isMinimized",
    "reviewThreads": """isResolved isOutdated path line originalLine comments(first: 100) {
        totalCount nodes { author { login } state body isMinimized diffHunk
        pullRequestReview { authorCanPushToRepository } } }""",
}
_WITHDRAWN = ("PENDING", "DISMISSED")  # Not yet sent, or struck out by a maintainer.

Node = dict[str, Any]


class Remark(NamedTuple):
    author: str
    text: str
    can_write: bool


class ReviewPoint(NamedTuple):
    """A review's own text, or a thread. `quoted` is the end of the lines that it is about."""

    place: str
    remarks: list[Remark]
    quoted: str = ""

    @property
    def size(self) -> int:
        return len(self.quoted) + sum(len(remark.text) for remark in self.remarks)


def read_review(
    project: Project, name: str, number: int, all_comments: bool
) -> tuple[list[ReviewPoint], list[str]]:
    """The points for this change, and a sentence for each kind of comment that is left out."""
    subject = f"pull request {number}"
    sifter = _Sifter(project, name, all_comments)
    try:
        # gh knows best which of the remotes is meant, and which host is behind it.
        (pull,) = gh.ask(project.root, subject, "pr", "view", str(number), "--json=url")
        address = _ADDRESS.fullmatch(pull["url"])
        if not address:
            raise gh.unexpected_answer(subject)
        for review in _nodes(project, address, number, "reviews"):
            sifter.take_review(review)
        for thread in _nodes(project, address, number, "reviewThreads"):
            sifter.take_thread(thread)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise gh.unexpected_answer(subject) from None
    return sifter.points, sifter.notes()


def _nodes(project: Project, address: re.Match[str], number: int, connection: str) -> list[Node]:
    """One connection at a time, since gh follows only one from page to page."""
    operation = connection[0].upper() + connection[1:]
    query = _QUERY.format(operation=operation, connection=connection, fields=_FIELDS[connection])
    pages = gh.ask(
        project.root,
        f"pull request {number}",
        *("api", "graphql", "--paginate", f"--hostname={address['host']}"),
        f"--raw-field=query={' '.join(query.split())}",
        f"--raw-field=owner={address['owner']}",
        f"--raw-field=name={address['name']}",
        f"--field=number={number}",
    )
    nodes: list[Node] = []
    for page in pages:
        nodes += filter(None, page["data"]["repository"]["pullRequest"][connection]["nodes"])
    return nodes


@dataclass
class _Sifter:
    project: Project
    name: str
    all_comments: bool
    points: list[ReviewPoint] = field(default_factory=list)
    strangers: Counter[str] = field(default_factory=Counter)
    other_changes: Counter[str] = field(default_factory=Counter)
    unread: int = 0

    def take_review(self, review: Node) -> None:
        remarks = self._remarks([review])
        if remarks:
            verdict = review["state"].lower().replace("_", " ")
            self.points.append(ReviewPoint(f"a review ({verdict})", remarks))

    def take_thread(self, thread: Node) -> None:
        if thread["isResolved"]:
            return
        if other := self._other_change_at(thread["path"]):
            self.other_changes[other] += 1
            return
        comments = list(filter(None, thread["comments"]["nodes"]))
        self.unread += thread["comments"]["totalCount"] - len(comments)
        remarks = self._remarks(comments)
        if not remarks:
            return
        place = thread["path"].removeprefix(self.project.prefix)
        if line := thread["line"] or thread["originalLine"]:
            place += f", line {line}"
        if thread["isOutdated"]:
            place += ", which has been edited since"
        hunk = []
        if self._may_show(thread["path"]):
            hunk = comments[0]["diffHunk"].splitlines()[1:]
        self.points.append(ReviewPoint(place, remarks, "\n".join(hunk[-QUOTED_LINES:])))

    def notes(self) -> list[str]:
        notes = []
        if self.strangers:
            comments = counted(self.strangers.total(), "comment")
            notes.append(
                f"Left out {comments} by people without write access "
                f"({join_names(list(self.strangers))}); `sdd revise --all-comments` takes them."
            )
        if self.other_changes:
            threads = counted(self.other_changes.total(), "thread")
            notes.append(f"Left out {threads} about {join_names(list(self.other_changes))}.")
        if self.unread:
            notes.append(f"Left out {counted(self.unread, 'comment')} past a thread's hundredth.")
        return notes

    def _remarks(self, comments: list[Node]) -> list[Remark]:
        remarks = []
        for comment in comments:
            text = "\n".join(comment["body"].splitlines()).strip()
            if not text or comment["isMinimized"] or comment["state"] in _WITHDRAWN:
                continue
            author = (comment["author"] or {}).get("login", "a deleted account")
            review = comment.get("pullRequestReview") or comment
            can_write = review.get("authorCanPushToRepository") is True
            if can_write or self.all_comments:
                remarks.append(Remark(author, text, can_write))
            else:
                self.strangers[author] += 1
        return remarks

    def _may_show(self, path: str) -> bool:
        """GitHub quotes any file, but the model gets only those that it could read itself."""
        try:
            self.project.codebase.find(path.removeprefix(self.project.prefix))
        except SddError:
            return False
        return path.startswith(self.project.prefix)

    def _other_change_at(self, path: str) -> str:
        """One that has been renamed since may be this one, so only open changes count."""
        inside = path.removeprefix(f"{self.project.prefix}{CHANGES}/")
        name, _, _ = inside.partition("/")
        if inside != path and name != self.name and name in self.project.changes():
            return name
        return ""
