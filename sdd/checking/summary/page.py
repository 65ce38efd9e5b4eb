"""The summary as GitHub shows it: with links that work there, no mentions, and within its size."""

import os
import posixpath
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

import pyromark

from sdd.checking.finding import LEVELS, tally
from sdd.checking.summary.change_account import ChangeAccount, readable
from sdd.checking.summary.fork import Fork
from sdd.checking.summary.pairing import folder_of
from sdd.checking.summary.requirement_diffs import RequirementDiff, SpecComparison
from sdd.checking.summary.summarize import Summary
from sdd.documents import escape, gist
from sdd.documents.escape import Markdown
from sdd.documents.markdown import Document
from sdd.documents.spec_headings import SCENARIO
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.specs.history import History
from sdd.wording import counted

TEMPLATE = "documents/pull-request.md"
_LEAD = "documents/pull-request-lead.md"
_AFTERTHOUGHTS = ("Out of scope", "Risks", "Rollback", "Open questions")  # Left to the ticket.
MAX_BYTES = 1_000_000  # GitHub shows nothing of a job summary that is over 1 MiB.
_OPENING_CHARACTERS = 700  # Of a long passage. The rest is folded.
_MAX_OPEN_LINES = 40  # Of a diff. A longer one is folded.
_MAX_LINKED_DOCUMENTS = 6
_ADDRESS_OR_MENTION = re.compile(rb"(?<![^\s(])https?://[\w-]+\.\S+|(?<![A-Za-z0-9])@(?=\w)")
_TOP_LEVEL_ITEM = re.compile(r"(?:[-*+]|\d+[.)])\s")
_VERBS = {
    "added": "adds",
    "edited": "edits",
    "renamed": "renames",
    "archived": "archives",
    "dropped": "drops",
    "reopened": "reopens",
    "deleted": "deletes",
}


@dataclass(frozen=True)
class Detail:
    """The most lines of one diff or passage, and the most entries of one list."""

    lines: int
    entries: int


# Each is tried if the page was too long with the one before.
_DETAILS = (Detail(10**6, 10**6), Detail(100, 200), Detail(20, 50), Detail(5, 10))


@dataclass(frozen=True)
class PageTools:
    """What the template may call, as `page`."""

    head: str
    unlinkable: frozenset[str]
    prefix: str
    address: str
    detail: Detail = _DETAILS[0]

    @property
    def is_cut(self) -> bool:
        return self.detail != _DETAILS[0]

    def link(self, path: str, label: str = "", line: int = 0) -> Markdown:
        """Only a file that HEAD has as it is now can be linked to."""
        text = escape.code(label or self.prefix + path + (f":{line}" if line else ""))
        if path in self.unlinkable:
            return text
        place = quote(self.prefix + path, errors="surrogateescape")
        if line:
            place += f"?plain=1#L{line}"
        return Markdown(f"[{text}]({self.address}/blob/{self.head}/{place})")

    def diff(self, lines: Sequence[str]) -> Markdown:
        if not lines:
            return Markdown("")
        return escape.fenced(textwrap.dedent("\n".join(self._within_limit(lines))), "diff")

    def foldable_diff(self, lines: Sequence[str], most_open: int = _MAX_OPEN_LINES) -> Markdown:
        if len(lines) <= most_open:
            return self.diff(lines)
        label = f"A diff of {counted(len(lines), 'line')}"
        return Markdown(f"<details><summary>{label}</summary>\n\n{self.diff(lines)}\n\n</details>")

    def statement_and_scenarios(self, requirement: RequirementDiff) -> tuple[list[str], list[str]]:
        """The two halves of the diff of one that is added or removed whole."""
        lines = requirement.diff
        for index, line in enumerate(lines):
            if requirement.scenarios and SCENARIO.match(line[2:]):
                return lines[:index], lines[index:]
        return lines, []

    def operations(self, requirements: Sequence[RequirementDiff]) -> str:
        """Such as `2 added, 1 modified`."""
        counts = Counter(requirement.operation for requirement in requirements)
        return ", ".join(f"{count} {operation}" for operation, count in counts.items())

    def main_documents(self, change: ChangeAccount) -> list[str]:
        in_folder = [path for path in change.documents if posixpath.dirname(path) == change.path]
        return in_folder[:_MAX_LINKED_DOCUMENTS]

    def split(self, text: str) -> tuple[str, str]:
        """A passage's opening, which ends with a paragraph or a list item, and the rest."""
        document = Document("\n".join(self._within_limit(text.split("\n"))))
        length = 0
        previous = ""
        for index, line in enumerate(document.unfenced):
            starts_block = _TOP_LEVEL_ITEM.match(line) or (
                line[:1].strip() and not previous.strip()
            )
            is_worth_folding = len(document.text) - length > _OPENING_CHARACTERS / 2
            if starts_block and length > _OPENING_CHARACTERS and is_worth_folding:
                opening = "".join(document.lines[:index])
                if not opening.rstrip().endswith((":", "**")):  # That would introduce nothing.
                    return opening, "".join(document.lines[index:])
            previous = document.lines[index]
            length += len(previous)
        return document.text, ""

    def counted(self, count: int, noun: str) -> str:
        return counted(count, noun)

    def _within_limit(self, lines: Sequence[str]) -> list[str]:
        if not self.is_cut:
            return list(lines)
        most = self.detail.lines
        kept = [line if len(line) < 1000 else f"{line[:1000]} …" for line in lines[:most]]
        if len(lines) > most:
            kept += ["", f"… and {counted(len(lines) - most, 'more line')}"]
        return kept


def render_summary(
    summary: Summary, project: Project, strict: bool, fixed: list[str], ending: str
) -> str:
    """The template is the merge base's, so that the work can't choose what its reviewer sees."""
    findings = sorted(summary.caused + summary.inherited, key=lambda one: LEVELS.index(one.level))
    shown = [finding for finding in findings if not finding.same_as]
    to_weigh = [finding for finding in shown if finding.code != "drift-moved"]
    attention = defaultdict(list)
    for concern in summary.attention:
        attention[concern.subject].append(concern.message)
    tools = PageTools(
        summary.fork.head, _unlinkable(summary), project.prefix, _repository_address()
    )
    values: dict[str, Any] = {
        "summary": replace(summary, before=Project(project.root)),
        "headline": _headline(summary),
        "passed": not any(finding.fails(strict) for finding in findings),
        "tally": tally(findings),
        "tally_elsewhere": tally(summary.elsewhere),
        "fails_elsewhere": any(finding.fails(strict) for finding in summary.elsewhere),
        "findings": to_weigh,
        "moved": len(shown) - len(to_weigh),
        "inherited": set(summary.inherited),
        "attention": list(attention.items()),
        "fixed": fixed,
        "edited": _edited_requirements(summary),
    }
    for detail in _DETAILS:
        page = summary.before.templates.render(
            TEMPLATE, page=replace(tools, detail=detail), **values
        )
        text = _without_mentions(f"{page}\n{ending}".rstrip() + "\n")
        if len(text.encode()) <= MAX_BYTES:
            return text
    notice = (
        "**This summary is cut off at GitHub's limit of 1 MiB.** Add `--json` to get it all.\n\n"
    )
    return notice + text.encode()[:MAX_BYTES].decode(errors="ignore")


def render_lead(before: Project, change: Change, fork: Fork, most_characters: int) -> str:
    """Why an archived change was made and what it changes; "" if even its shortest is too long."""
    passages = gist.ticket_passages(readable(change, "proposal") or Document(""))
    comparison = SpecComparison(before, change.project, fork, History(change.project))
    values = {
        "passages": [passage for passage in passages if passage.label not in _AFTERTHOUGHTS],
        "requirements": comparison.asked_by(change),
    }
    for detail in _DETAILS:
        tools = PageTools(fork.head, frozenset(), before.prefix, _repository_address(), detail)
        lead = _without_mentions(before.templates.render(_LEAD, page=tools, **values))
        if len(lead) <= most_characters:
            return lead.strip()
    return ""


def _headline(summary: Summary) -> str:
    """Such as `This pull request adds 1 change and archives 2 changes`."""
    events = Counter(change.event for change in summary.changes)
    phrases = [f"{_VERBS[event]} {counted(count, 'change')}" for event, count in events.items()]
    if summary.specs:
        phrases.append(f"edits {counted(len(summary.specs), 'main spec')} directly")
    if summary.affected:
        phrases.append(f"changes the code of {counted(len(summary.affected), 'requirement')}")
    if not summary.fork.paths:
        return "Nothing differs from the base"
    if not phrases:
        return "This pull request alters no change and no requirement"
    *others, last = phrases
    if others:
        return f"This pull request {', '.join(others)} and {last}"
    return f"This pull request {last}"


def _edited_requirements(summary: Summary) -> set[tuple[str, str]]:
    """By capability and name: those that a change or a direct edit in the work deals with."""
    edited = [each for change in summary.changes for each in change.requirements]
    edited += [each for spec in summary.specs for each in spec.requirements]
    return {(each.capability, each.name) for each in edited}


def _unlinkable(summary: Summary) -> frozenset[str]:
    fork = summary.fork
    folders = set(map(folder_of, fork.uncommitted))
    folders.update(change.path for change in summary.changes if change.event == "deleted")
    return fork.deleted | fork.uncommitted | fork.ignored | folders


def _repository_address() -> str:
    """A job summary needs whole addresses. Elsewhere, links lead from a pull request's page."""
    server = os.environ.get("GITHUB_SERVER_URL")
    repository = os.environ.get("GITHUB_REPOSITORY")
    if server and repository:
        return f"{server}/{repository}"
    return ".."


def _without_mentions(markdown: str) -> str:
    """A space of no width after each `@` outside code keeps GitHub from notifying anyone."""

    def defused(match: re.Match[bytes]) -> bytes:
        return b"@&#8203;" if match[0] == b"@" else match[0]

    source = escape.printable(markdown).encode()
    events: Any = pyromark.events_with_range(
        source.decode(), options=pyromark.Options.ENABLE_TABLES
    )
    pieces = []
    position = 0
    for event, span in events:
        is_code = type(event) is dict and ("Code" in event or "CodeBlock" in event.get("Start", ""))
        if is_code:
            pieces.append(_ADDRESS_OR_MENTION.sub(defused, source[position : span["start"]]))
            pieces.append(source[span["start"] : span["end"]])
            position = span["end"]
    pieces.append(_ADDRESS_OR_MENTION.sub(defused, source[position:]))
    return b"".join(pieces).decode()
