"""The `survey` engine: the same documents from what a search really finds, with no model."""

from dataclasses import replace

from sdd.agents.reader import Reader
from sdd.agents.reports import Area, Exploration
from sdd.agents.toolbox import Submission
from sdd.codebase.ranking import rank
from sdd.codebase.search import history
from sdd.codebase.topic import read_topic
from sdd.documents import exploration
from sdd.documents.escape import Markdown, printable
from sdd.documents.markdown import Document
from sdd.documents.pins import Span, read_pins
from sdd.envelope import Envelope
from sdd.exploring.explorer import Findings, write_up
from sdd.exploring.proposer import Basis, file_tickets, render_front, sealed_ticket
from sdd.project.related import related
from sdd.project.stores import Store

FILES, TESTS, EXCERPTS, EXCERPT_LINES, COMMITS = 6, 3, 3, 12, 5


def survey_findings(reader: Reader, topic: str, earlier: Document | None) -> Findings:
    project = reader.project
    found = rank(project.codebase, topic, FILES, reader.progress)
    paths, areas, excerpts = [], [], []
    for hit in (*found.files, *found.tests[:TESTS]):
        if printable(hit.path) != hit.path:
            continue  # A document can't name it.
        shown = reader.excerpt(hit.path, hit.lines, room=10**6)
        why = "; ".join(hit.reasons[:3] if hit in found.files else ("a test", *hit.reasons[:3]))
        lines = [str(span) for span in hit.lines] if shown else []
        areas.append(Area(path=hit.path, lines=lines, why=why))
        if hit in found.files:
            paths.append(hit.path)
        if shown and hit.path in paths[:EXCERPTS]:
            start, end = hit.lines[0]
            span = Span(start, min(end, start + EXCERPT_LINES - 1))
            text = "\n".join(line[:160] for line in span.of(reader.open(hit.path)[1]))
            excerpts.append((hit.path, span, text))
    state = project.templates.render(
        "documents/surveyed.md",
        excerpts=excerpts,
        found=bool(areas),
        commits=history(project.codebase, paths[:EXCERPTS], "", COMMITS) if paths else [],
        near=related(project, topic, paths),
    )
    headline = topic.partition("\n")[0].strip()
    parsed = read_topic(headline)
    words = dict.fromkeys(parsed.words[term] for term in parsed.title)
    lead = f"The best match is {paths[0]}." if paths else "No source file matches the topic."
    report = Exploration.model_construct(
        title=headline[:1].upper() + headline[1:100] + ("…" if headline[100:] else ""),
        summary=f"{lead} No model was used, so no approaches were compared.",
        current_state=Markdown(state.strip()),
        areas=areas,
        ready=False,
        name="-".join([*words][:4]),
    )
    return write_up(reader, Submission(report), earlier, surveyed=True)


def draft_ticket(store: Store, basis: Basis, topic: str = "") -> Envelope:
    """A ticket with what is known filled in, and the rest left for a person."""
    document = Document(basis.exploration)
    title, judged = exploration.title(document) or basis.name, not exploration.is_survey(document)
    body = store.project.templates.render(
        "documents/draft.md",
        title=Markdown(title),
        problem=topic or Markdown(title),
        conclusion=Markdown(exploration.section(document, "recommendation") if judged else ""),
        areas=Markdown(exploration.section(document, "areas")),
    )
    text = sealed_ticket(render_front("draft", basis.hold) + body, read_pins(document))
    envelope = file_tickets(store, basis, {basis.name: text})
    todo = " No model was used, so its empty sections are yours to fill in."
    return replace(envelope, status="partial", executive_summary=envelope.executive_summary + todo)
