"""The reasons why work needs a second check: what its ticket admits, and what it touches."""

import fnmatch
import re

from sdd.backlog.gate import stale_plan
from sdd.codebase.view import matcher
from sdd.delivery.repository.base import Base
from sdd.documents.markdown import Document
from sdd.documents.ticket import Ticket
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.wording import counted, join_names

TEAM_REASON = "The project's deliveries are reviewed by a team."

_OUT_OF_SCOPE = ("out of scope", "non goals", "fuera de alcance")
_CODE_SPAN_OR_WORD = re.compile(r"`([^`\n]+)`|([^\s`(),;:\[\]\"']+)")
_LINE_NUMBERS = re.compile(r":[\d,-]+$")  # The end of `src/loans.py:8-11,14`.
# A name with a slash or a star after its first letter, such as `src/` or `src/*.py`. A bare `*` or
# `*.py` would name everything.
_FOLDER_OR_GLOB = re.compile(r"\w.*[*/]")


def find_risks(base: Base, agreed: Change, change: Change, paths: list[str]) -> list[str]:
    """`agreed` is the change as the base has it, and `change` as the work on `paths` left it."""
    risks = ticket_risks(agreed.ticket or Ticket())
    # The gate has seen the base's plan, but not one that a team wrote before the ticket changed.
    if stale := stale_plan(change.name, change.ticket or Ticket()):
        risks.append(stale.message)

    sensitive = sensitive_paths(base, change, paths)
    if sensitive:
        risks.append(f"It touches sensitive files: {_listed(sensitive)}.")

    unnamed = _unnamed_paths(base, agreed, paths)
    if len(unnamed) > base.settings.max_unnamed_files:
        files = counted(len(unnamed), "file")
        risks.append(f"It touches {files} that the ticket didn't name: {_listed(unnamed)}.")
    return risks


def why_only_delivery(base: Base, name: str, project: Project | None = None) -> list[str]:
    """The reasons, known before the work, for which a ticket can't be taken with `sdd apply`.

    `project` has the ticket, if the base's isn't meant.
    """
    agreed = Change(project or base.now, name)
    reasons = find_risks(base, agreed, agreed, paths=[])
    if base.settings.mode == "team":
        reasons.append(TEAM_REASON)
    return reasons


def ticket_risks(ticket: Ticket) -> list[str]:
    risks = []
    if not ticket.reversible:
        risks.append("The ticket is irreversible.")
    if ticket.blast_radius == "wide":
        risks.append("The ticket's blast radius is wide.")
    return risks


def sensitive_paths(base: Base, change: Change, paths: list[str]) -> list[str]:
    """The main specs that the archive will write count as touched."""
    main_specs = [path.replace(change.folder, "openspec", 1) for path in change.spec_paths]
    is_sensitive = matcher(base.settings.sensitive)
    sensitive = []
    for path in paths + main_specs:
        if is_sensitive(path):
            sensitive.append(path)
        elif (change.project.root / path).is_dir():  # A submodule, in which any file may differ.
            inside = f"{path.lstrip('/')}/"
            is_named = any(line.lstrip("/").startswith(inside) for line in base.settings.sensitive)
            if is_named or is_sensitive(f"{path}/any"):
                sensitive.append(path)
    return sensitive


def _unnamed_paths(base: Base, agreed: Change, paths: list[str]) -> list[str]:
    """The paths that the ticket names neither outright, nor by a folder or a glob."""
    names = mentioned_names(agreed.document("proposal") or Document(""))
    globs = []
    for name in names:
        if _FOLDER_OR_GLOB.search(name):
            globs.append(f"{name}*" if name.endswith("/") else name)

    unnamed = []
    for path in paths:
        spellings = {path, path.lstrip("/"), base.project.prefix + path}
        if names & spellings:
            continue
        if not any(fnmatch.fnmatchcase(path, glob) for glob in globs):
            unnamed.append(path)
    return unnamed


def mentioned_names(ticket: Document) -> set[str]:
    """The words and code spans that could be paths, except those that it puts out of scope."""
    lines = list(ticket.visible)
    for heading in ticket.sections(*_OUT_OF_SCOPE):
        lines[heading.line : heading.last] = [""] * (heading.last - heading.line)

    names = set()
    for code_span, word in _CODE_SPAN_OR_WORD.findall("\n".join(lines)):
        if code_span:
            name = _LINE_NUMBERS.sub("", code_span)
        else:
            without_emphasis = word.strip("*")
            name = without_emphasis.rstrip(".")
        names.add(name.removeprefix("./"))
    return names


def _listed(paths: list[str]) -> str:
    return join_names([f"`{path}`" for path in paths])
