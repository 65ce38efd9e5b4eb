"""Checking what a report cites against the files and the ledger, and pinning it."""

import os
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sdd import git
from sdd.agents.line_mentions import LineMention, line_mentions
from sdd.agents.mentioned_files import MentionedFiles
from sdd.agents.reader import Reader, SourceFile
from sdd.agents.reports import Area, Report, parts_of, texts_of
from sdd.documents.escape import Markdown, inline, printable
from sdd.documents.pins import Pin, Pins, is_dependency, link
from sdd.documents.span import Span
from sdd.errors import SddError
from sdd.project.project import Project
from sdd.wording import counted

MAX_NAMED_SPANS = 10
MAX_NEARLY_READ_LINES = 12


class NearlyRead(str):
    """The problem with a range that was read but for a few lines, which can simply be shown."""

    path: str
    unread: list[Span]


@dataclass(frozen=True)
class Cited:
    """An area as a document shows it. Lines that failed the check get no link and no pin."""

    path: str
    action: str
    why: str
    pins: tuple[Pin, ...]
    links: tuple[Markdown, ...]
    problems: tuple[str, ...]


class _CheckedPath(NamedTuple):
    path: str
    pins: tuple[Pin, ...] = ()
    problems: tuple[str, ...] = ()


def cite(reader: Reader, areas: Iterable[Area]) -> list[Cited]:
    """Check each area. One that is given twice counts once."""
    distinct = {repr(area): area for area in areas}
    return [_cite_area(reader, area) for area in distinct.values()]


def citation_problems(
    reader: Reader, areas: Iterable[Area], report: Report, given: str = ""
) -> list[str]:
    """What is wrong with these areas, and with any `path:line` in the report's prose.

    The report may repeat a place outside the project that is in the `given` text, such as a topic.
    """
    problems = _problems_of(cite(reader, areas)) + _prose_problems(reader, report, given)
    return list(dict.fromkeys(problems))


def cites_lines(reader: Reader, areas: Iterable[Area]) -> bool:
    """Whether any of the areas names lines of the project that were really read."""
    return any(area.pins and not is_dependency(area.path) for area in cite(reader, areas))


def unmarked(problems: Iterable[str], areas: Iterable[Cited]) -> list[str]:
    """The problems that a document doesn't already show beside an area."""
    marked = set(_problems_of(areas))
    return [problem for problem in problems if problem not in marked]


def pins_of(project: Project, areas: Iterable[Cited]) -> Pins:
    commit = ""
    if project.top:
        commit = git.commit_id(project.root)
    pins: list[Pin] = []
    for area in areas:
        pins += area.pins
    return Pins(commit, tuple(pins))


def _problems_of(areas: Iterable[Cited]) -> list[str]:
    problems: list[str] = []
    for area in areas:
        problems += area.problems
    return problems


def _prose_problems(reader: Reader, report: Report, given: str) -> list[str]:
    mentions: list[LineMention] = []
    for text in texts_of(report):
        mentions += line_mentions(printable(text))
    return mentioned_line_problems(reader, mentions, _listed_paths(report), given)


def mentioned_line_problems(
    reader: Reader, mentions: Sequence[LineMention], listed: Container[str], given: str
) -> list[str]:
    """What is wrong with these places in prose. A `listed` path is checked elsewhere."""
    if not mentions:
        return []

    files = MentionedFiles(reader.project)
    known = {(mention.path, mention.ranges) for mention in line_mentions(given)}
    problems: list[str] = []
    for mention in dict.fromkeys(mentions):
        paths = files.meant_by(mention) or _installed_files_meant(reader, mention)
        is_accounted_for = mention.path in listed or (mention.path, mention.ranges) in known
        if paths:
            problems += _mention_problems(reader, mention, paths)
        elif files.claims_a_file(mention) and not is_accounted_for:
            problems.append(
                f"{mention.path}:{mention.ranges[0]} is in no file that you were shown. "
                "Correct the path, or leave out the line, or quote output in a code block."
            )
    return problems


def _installed_files_meant(reader: Reader, mention: LineMention) -> list[str]:
    """A dependency's file that was read may be named by the end of its path."""
    if is_dependency(mention.path):
        file = reader.try_open(mention.path)
        return [file.path] if file else []
    if mention.is_quoted or mention.is_loose:
        return []
    shown = filter(is_dependency, reader.ledger.shown)
    return [path for path in shown if path.endswith((f":{mention.path}", f"/{mention.path}"))]


def _listed_paths(report: Report) -> set[str]:
    """An area answers for its own path, which may be external or deleted, unless it is new."""
    areas = [part for part in parts_of(report) if isinstance(part, Area)]
    paths = {area.path for area in areas if area.action != "create"}
    return paths | {path.partition(":")[0] for path in paths}


def _mention_problems(reader: Reader, mention: LineMention, paths: list[str]) -> tuple[str, ...]:
    """A short path may fit several files. It is sound if it is sound for one that was read."""
    shown = [path for path in paths if path in reader.ledger.shown]
    outcomes: list[tuple[str, ...]] = []
    for path in shown or paths[:1]:
        try:
            file = reader.open(path)
        except SddError as error:
            outcomes.append((str(error),))
        else:
            outcomes.append(_check_lines(reader, file, list(mention.ranges)).problems)
    return min(outcomes, key=len)


def _cite_area(reader: Reader, area: Area) -> Cited:
    if is_dependency(area.path):
        return _cite_dependency(reader, area)
    try:
        path, pins, problems = _check_area(reader, area)
    except SddError as error:
        path, pins, problems = _CheckedPath(area.path, problems=(f"{error} {error.fix}",))
    links = tuple(link(reader.project.prefix, path, pin.span) for pin in pins)
    return Cited(path, area.action, area.why, pins, links, problems)


def _cite_dependency(reader: Reader, area: Area) -> Cited:
    """It is external whatever the report says, and its version stands beside it."""
    unchecked = Cited(area.path, "external", area.why, (), (), ())
    if area.action in ("create", "delete"):
        return replace(unchecked, problems=(f"{area.path} is a dependency's, and can't change.",))
    try:
        found = reader.project.dependencies.locate(area.path)
        checked = _CheckedPath(found.path)
        if area.lines:
            checked = _check_lines(reader, reader.open(area.path), area.lines)
    except SddError as error:
        if area.action == "external" and not area.lines:
            return unchecked  # It claims no code, so it needn't be installed.
        return replace(unchecked, problems=(f"{error} {error.fix}",))
    release = str(found.release)
    pins = tuple(replace(pin, release=release) for pin in checked.pins)
    links = tuple(link("", pin.path, pin.span, release) for pin in pins) or (inline(release),)
    return Cited(found.path, "external", area.why, pins, links, checked.problems)


def _check_area(reader: Reader, area: Area) -> _CheckedPath:
    if area.action == "external":
        return _CheckedPath(area.path)
    if area.action == "create":
        return _check_new_path(reader, area.path)
    if area.lines:
        return _check_lines(reader, reader.open(area.path), area.lines)
    return _check_file_or_folder(reader, area.path)


def _check_new_path(reader: Reader, path: str) -> _CheckedPath:
    codebase = reader.project.codebase
    path = codebase.relative(path)
    if os.path.lexists(codebase.root / path) and path in codebase.files():
        problem = f"{path} exists already, so its action can't be create."
        return _CheckedPath(path, problems=(problem,))
    return _CheckedPath(path)


def _check_file_or_folder(reader: Reader, written: str) -> _CheckedPath:
    reader.files_under(written)  # It refuses a path that stands for no visible file.
    path = reader.project.codebase.relative(written) or "."
    if written.endswith("/"):
        path += "/"
    return _CheckedPath(path)


def _check_lines(reader: Reader, file: SourceFile, ranges: list[str]) -> _CheckedPath:
    pins = set()
    problems = []
    for written in ",".join(ranges).split(","):
        try:
            span = Span.parse(written)
        except ValueError as error:
            problems.append(f"{file.path}: {error}.")
            continue
        problem = _span_problem(reader, file, span)
        if problem:
            problems.append(problem)
        else:
            pins.add(Pin.of(file.path, span, file.lines))
    in_order = sorted(pins, key=lambda pin: pin.span)
    return _CheckedPath(file.path, tuple(in_order), tuple(problems))


def _span_problem(reader: Reader, file: SourceFile, span: Span) -> str:
    if span.end > len(file.lines):
        return f"{file.path} has {counted(len(file.lines), 'line')}, so {span} is past its end."
    unseen = reader.ledger.unseen(file.path, span, file.lines)
    if not unseen:
        return ""
    spans = ", ".join(map(str, unseen[:MAX_NAMED_SPANS]))
    problem = f"{file.path}: lines {spans} were not read, or have changed since."
    if not _is_nearly_read(reader, file, span, unseen):
        return problem
    if not any(line.strip() for gap in unseen for line in gap.of(file.lines)):
        return ""  # Showing blank lines would cost a turn, and tell the model nothing.
    mendable = NearlyRead(problem)
    mendable.path = file.path
    mendable.unread = unseen
    return mendable


def _is_nearly_read(reader: Reader, file: SourceFile, span: Span, unseen: list[Span]) -> bool:
    """Not if lines have changed since they were shown, for then the rest may mean another thing."""
    if any(reader.ledger.has_shown_any(file.path, gap) for gap in unseen):
        return False
    unread = sum(len(gap.of(file.lines)) for gap in unseen)
    read = len(span.of(file.lines)) - unread
    return unread <= min(read, MAX_NEARLY_READ_LINES)
