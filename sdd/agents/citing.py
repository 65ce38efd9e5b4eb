"""Checking what a report cites against the files and the ledger, and pinning it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from sdd import git
from sdd.agents.reader import Reader
from sdd.agents.reports import Area, Report
from sdd.documents.escape import Markdown
from sdd.documents.pins import Pin, Pins, Span, link
from sdd.errors import SddError
from sdd.project.project import Project

_IN_PROSE = re.compile(r"(?<![\w./-])([\w./-]{1,300}\.\w{1,10}):(\d{1,9}(?:-\d{1,9})?)\b")


@dataclass(frozen=True)
class Cited:
    """An area as a document shows it. Lines that failed the check get no link and no pin."""

    path: str
    action: str
    why: str
    pins: tuple[Pin, ...]
    links: tuple[Markdown, ...]
    problems: tuple[str, ...]


def cite(reader: Reader, areas: Iterable[Area]) -> list[Cited]:
    return [_cited(reader, area) for area in {repr(area): area for area in areas}.values()]


def citation_problems(reader: Reader, areas: Iterable[Area], report: Report) -> list[str]:
    """What is wrong with these areas, and with any `path:line` in the report's prose."""
    problems = [problem for cited in cite(reader, areas) for problem in cited.problems]
    files = reader.project.codebase.files()
    for path, written in _IN_PROSE.findall(report.model_dump_json().replace("\\n", " ")):
        if path in files:
            with suppress(SddError):
                problems += _pinned(reader, path, [written])[1]
    return list(dict.fromkeys(problems))


def unmarked(problems: Iterable[str], cited: Iterable[Cited]) -> list[str]:
    """The problems that a document doesn't already show beside an area."""
    marked = {problem for area in cited for problem in area.problems}
    return [problem for problem in problems if problem not in marked]


def pins_of(project: Project, cited: Iterable[Cited]) -> Pins:
    commit = git.commit_id(project.root) if project.top else ""
    return Pins(commit, tuple(pin for area in cited for pin in area.pins))


def _cited(reader: Reader, area: Area) -> Cited:
    path, codebase = area.path, reader.project.codebase
    pins: list[Pin] = []
    problems: list[str] = []
    try:
        if area.action == "create":
            path = codebase.relative(path)
            if os.path.lexists(codebase.root / path) and path in codebase.files():
                problems = [f"{path} exists already, so its action can't be create."]
        elif area.action != "external" and area.lines:
            pins, problems = _pinned(reader, path, area.lines)
            path = codebase.find(path)
        elif area.action != "external":
            reader.under(path)
            path = (codebase.relative(path) or ".") + ("/" if path.endswith("/") else "")
    except SddError as error:
        problems = [f"{error} {error.fix}"]
    links = tuple(link(reader.project.prefix, path, pin.span) for pin in pins)
    return Cited(path, area.action, area.why, tuple(pins), links, tuple(problems))


def _pinned(reader: Reader, path: str, ranges: list[str]) -> tuple[list[Pin], list[str]]:
    path, lines = reader.open(path)
    pins, problems = [], []
    for written in (part for text in ranges for part in text.split(",")):
        try:
            span = Span.parse(written)
        except ValueError as error:
            problems.append(f"{path}: {error}.")
            continue
        if span.end > len(lines):
            problems.append(f"{path} has {len(lines)} lines, so {span} is past its end.")
        elif unseen := reader.ledger.unseen(path, span, lines):
            which = ", ".join(map(str, unseen[:10]))
            problems.append(f"{path}: lines {which} were not read, or have changed since.")
        else:
            pins.append(Pin.of(path, span, lines))
    return sorted(set(pins), key=lambda pin: pin.span), problems
