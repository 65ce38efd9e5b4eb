"""The `survey` engine: the same documents from what a search really finds, with no model."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from sdd.agents.options import Options
from sdd.agents.reader import Reader
from sdd.agents.reports import Area
from sdd.agents.role import Submission
from sdd.agents.tools.ranges import end_before_thought
from sdd.agents.tools.traced import readable_frames
from sdd.codebase.frame_places import Place
from sdd.codebase.kinds import SOURCE, is_fixture, place_of
from sdd.codebase.line_ranking import Spot, lines_in
from sdd.codebase.ranking import Hit, rank, unindexed_notice
from sdd.codebase.search import history
from sdd.codebase.syntax.definition import Definition
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.codebase.words import terms
from sdd.documents import exploration
from sdd.documents.escape import Markdown, code, printable
from sdd.documents.markdown import Document
from sdd.documents.pins import is_dependency, read_pins, with_pins_comment
from sdd.documents.span import Span
from sdd.envelope import Envelope
from sdd.experiments.sandbox import sandbox_if_asked
from sdd.exploring.basis import Basis, fresh_basis, require_no_ticket, ticket_follows
from sdd.exploring.explorer import Exploration, write_up
from sdd.exploring.filing import file_tickets, front_matter, with_findings, with_pins
from sdd.exploring.findings import Findings, earlier_exploration, findings_envelope, keep_findings
from sdd.exploring.headline import name_of, title_of
from sdd.exploring.material import Material, issue_among, joined, quoted, subject_of, survey_words
from sdd.exploring.request import ExploreRequest
from sdd.project.related import related
from sdd.project.stores import Store

FILES = 5
TESTS = 2
CITED_SPOTS = 2  # In each file.
NAMES = 3  # Of what a file's passages define.
QUOTED_FILES = 2
QUOTED_LINES = 30
QUOTED_WIDTH = 160
COMMITS = 3

_AMPLE_ROOM = 10**6
_FEW_TERMS = 2
_FAR_WEAKER = 0.5  # Of the best file's score.


def decline_experiments(options: Options) -> None:
    """Say why none will be run: there is no sandbox, or else no model."""
    if sandbox_if_asked(options.experiments):
        options.observer.note("No experiment is run, because that needs a model.")


def explore_offline(reader: Reader, store: Store, request: ExploreRequest) -> Envelope:
    request = replace(request, topic=subject_of(request.topic, request.material))
    report = _survey_report(reader, request.topic, request.material)
    with store.lock():  # Another run's documents come wholly before these, or wholly after.
        if request.command == "new":
            require_no_ticket(store, request.change, request.overwrite)
        return _save_survey(reader, store, request, Submission(report))


def _save_survey(
    reader: Reader, store: Store, request: ExploreRequest, submission: Submission[Exploration]
) -> Envelope:
    earlier = earlier_exploration(store, request.change, request.overwrite)
    issue = issue_among(request.material)
    if earlier and not exploration.is_survey(earlier):
        summary = "The saved exploration is more than a survey, so it stays as it is."
        hold = exploration.objection(earlier)
        findings = Findings(earlier.text, summary, request.change, partial=True, hold=hold)
        if issue:
            noted = with_pins_comment(earlier, replace(read_pins(earlier), issue=issue.issue))
            findings = keep_findings(store, replace(findings, document=noted), request.change)
    else:
        findings = write_up(reader, submission, earlier, surveyed=True, issue=issue)
        findings = keep_findings(store, findings, request.change)

    if not ticket_follows(store, request, findings):
        return findings_envelope(store, findings)
    basis = fresh_basis(store, request, findings)
    return with_findings(draft_ticket(store, basis, request.topic), findings)


def draft_ticket(store: Store, basis: Basis, topic: str = "") -> Envelope:
    """Save a ticket with what is known filled in, and the rest left for a person."""
    document = Document(basis.exploration)
    title = Markdown(exploration.title(document) or basis.name)
    is_survey = exploration.is_survey(document)
    areas = exploration.section(document, "areas")
    conclusion = ""
    if not is_survey:
        conclusion = exploration.section(document, "recommendation")
    body = store.project.templates.render(
        "documents/draft.md",
        title=title,
        problem=topic or title,
        conclusion=Markdown(conclusion),
        areas=Markdown(areas),
        has_areas=areas not in ("", "None found."),
        surveyed=is_survey,
    )
    front = front_matter("draft", basis.hold, issue=basis.issue)
    text = with_pins(front + body, replace(read_pins(document), issue=""))

    envelope = file_tickets(store, basis, {basis.name: text})
    summary = f"No model was used. {envelope.executive_summary}"
    return replace(envelope, status="partial", executive_summary=summary)


def _survey_report(reader: Reader, topic: str, material: list[Material]) -> Exploration:
    """What an explorer would hand in, had it done no more than the survey."""
    words = survey_words(topic, material)
    ranking = rank(reader.project.codebase, words, FILES, reader.progress, joined(material))
    hits = [hit for hit in ranking.files if _can_be_named(hit)]
    hits = [hit for hit in hits if not _is_stray(hit, hits[0], words)]
    files = [_narrowed(hit, ranking.spots) for hit in hits if hit.has_own_evidence]
    nearby = [hit for hit in hits if not hit.has_own_evidence]
    tests = [hit for hit in ranking.tests if _is_telling_test(hit, files)][:TESTS]
    described = [_described(reader, hit) for hit in files + tests]
    areas = [area for area, _ in described]
    areas += _failing_dependency(reader, ranking.places)
    names = [name for _, defined in described[: len(files)] for name in defined]

    lead = f"No source file matches the topic. {unindexed_notice(ranking.unindexed)}".strip()
    if files:
        lead = f"The best match is {files[0].path}."
    opening = quoted(reader.project, material)
    state = _current_state(reader, topic, files, areas, nearby, names)
    # Validation would make a plain string of the Markdown, which would then be escaped again.
    return Exploration.model_construct(
        title=title_of(topic),
        summary=f"{lead} No model was used, so this is only what a search found.",
        current_state=Markdown(opening + state),
        areas=areas,
        ready=False,
        name=name_of(topic) or _name_after(files),
    )


def _name_after(files: list[Hit]) -> str:
    """For a topic in a script that a name can't hold."""
    return f"change {PurePosixPath(files[0].path).stem}" if files else ""


def _can_be_named(hit: Hit) -> bool:
    """A document can't hold a path with control characters in it."""
    return printable(hit.path) == hit.path


def _is_stray(hit: Hit, leader: Hit, words: str) -> bool:
    """Configuration or an example that source code far outscores, or with one word of many."""
    is_aside = place_of(leader.path) == SOURCE and place_of(hit.path) != SOURCE
    is_weak = hit.score < _FAR_WEAKER * leader.score and not hit.is_pointed_at
    is_chance = hit.rests_on_one_word and len(set(terms(words))) > _FEW_TERMS
    return is_aside and (is_weak or is_chance)


def _is_telling_test(test: Hit, files: list[Hit]) -> bool:
    if files and is_fixture(test.path) and not test.is_pointed_at:
        return False
    return _can_be_named(test) and (test.has_own_evidence or any(map(test.is_named_after, files)))


def _narrowed(hit: Hit, spots: tuple[Spot, ...]) -> Hit:
    """Whatever a document cites is pinned, so it cites only the likeliest."""
    own = [spot for spot in spots if spot.path == hit.path]
    return replace(hit, lines=lines_in(hit.path, own[:CITED_SPOTS]))


def _described(reader: Reader, hit: Hit) -> tuple[Area, list[str]]:
    """Its area, and the names that its passages define, which tell more than why it ranks."""
    if not reader.show_excerpt(hit.path, hit.lines, _AMPLE_ROOM):  # Only what was shown is cited.
        return Area(path=hit.path, why="; ".join(hit.reasons)), []
    file = OutlinedFile.of_lines(hit.path, reader.open(hit.path).lines)
    names = _names_in(file, hit.lines)
    why = ", ".join(map(code, names))
    return Area(path=hit.path, lines=[str(span) for span in sorted(hit.lines)], why=why), names


def _names_in(file: OutlinedFile, spans: tuple[Span, ...]) -> list[str]:
    """Of the innermost definitions there, the few that hold the most lines, in the file's order."""
    found: list[Definition] = []
    for span in spans:
        holders = Counter(file.holding(line) for line in range(span.start, span.end + 1))
        found += [holder for holder, _ in holders.most_common() if holder]
    outer = {definition.parent for definition in found}
    starts: dict[str, int] = {}
    for definition in found:
        if definition not in outer:
            starts.setdefault(definition.qualified_name, definition.span.start)
    return sorted(list(starts)[:NAMES], key=starts.__getitem__)


def _failing_dependency(reader: Reader, places: Sequence[Place]) -> list[Area]:
    """The innermost frame, if it is in an installed package."""
    for frame in readable_frames(reader, places)[:1]:
        span = is_dependency(frame.path) and frame.span(reader)
        if span and reader.show_excerpt(frame.path, [span], _AMPLE_ROOM):
            return [Area(path=frame.path, lines=[str(span)], why="the traceback ends here")]
    return []


def _current_state(
    reader: Reader,
    topic: str,
    files: list[Hit],
    areas: list[Area],
    nearby: list[Hit],
    names: list[str],
) -> Markdown:
    project = reader.project
    paths = [hit.path for hit in files]
    excerpts = []
    for hit, area in zip(files[:QUOTED_FILES], areas, strict=False):
        if area.lines:
            excerpts.append(_quotation(reader, hit))
    commits = []
    if paths:
        commits = history(project.codebase, paths[:1], "", COMMITS)
    text = project.templates.render(
        "documents/surveyed.md",
        excerpts=excerpts,
        found=bool(areas),
        nearby=nearby,
        commits=commits,
        near=related(project, topic, paths, names),
    )
    return Markdown(text.strip())


def _quotation(reader: Reader, hit: Hit) -> tuple[str, Span, str]:
    file = OutlinedFile.of_lines(hit.path, reader.open(hit.path).lines)
    span = hit.lines[0]
    limit = span.start + QUOTED_LINES - 1
    if span.end > limit:
        span = Span(span.start, end_before_thought(file, Span(span.start, limit)))
    lines = span.of(file.lines)
    text = "\n".join(line[:QUOTED_WIDTH] for line in lines)
    return hit.path, span, textwrap.dedent(text)
