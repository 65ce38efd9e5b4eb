"""What the specifier is told: the code to start from, and what its spec says and lacks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from sdd.agents.brief import orientation
from sdd.agents.reader import Reader, excerpt_size
from sdd.backlog.drift import CurrentCode
from sdd.checking.evidence_details import DriftDetails, edit_of
from sdd.codebase.kinds import TESTS, place_of
from sdd.codebase.kinds import subject as subject_of
from sdd.documents.links import Link
from sdd.documents.span import Span
from sdd.documents.specs import Spec, read_spec, rewritten
from sdd.evidence.standing import DRIFTED, LinkStanding
from sdd.evidence.versions import CodeVersion
from sdd.project.project import SPECS
from sdd.specifying.repairing import successors
from sdd.specifying.subject import Subject

CODE_BUDGET = 24_000  # In characters.
SPEC_BUDGET = 30_000
DIFF_BUDGET = 12_000
NEIGHBOUR_BUDGET = 4000  # For the links that are confirmed, which only a rewording must read.
MAX_LISTED = 60


class _Doubt(NamedTuple):
    """A link that isn't confirmed, with all the requirements that have it."""

    link: Link
    state: str
    requirements: list[str]
    successor: Link | None
    diff: str


def specifier_brief(reader: Reader, subject: Subject, doubtful: list[LinkStanding]) -> str:
    project = reader.project
    spec = read_spec(subject.spec_text)
    files = sorted(subject.files, key=place_of)
    moves = successors(project, doubtful)
    excerpts = _show_what_fits(reader, _code_to_show(reader, doubtful, moves, files[:MAX_LISTED]))
    topic = f"{subject.capability.replace('-', ' ')} {spec.purpose[:300]}"
    if files or any(excerpts.values()):  # A survey would show the same code again.
        topic = ""
    in_question = list(dict.fromkeys(each.requirement.name for each in doubtful))
    spec_text = _abridged(spec, in_question) if in_question else subject.spec_text

    purposes = {}
    for name, text in subject.main_specs.items():
        if name != subject.capability and not project.codebase.hidden(f"{SPECS}/{name}/spec.md"):
            purposes[name] = read_spec(text).purpose
    return project.templates.render(
        "prompts/specifier-brief.md",
        capability=subject.capability,
        orientation=orientation(reader, topic),
        files=files[:MAX_LISTED],
        more_files=len(files[MAX_LISTED:]),
        tests=_tests_of(reader, files)[:MAX_LISTED],
        excerpts=excerpts,
        stale=[],
        purposes=list(purposes.items())[:MAX_LISTED],
        spec=spec_text[:SPEC_BUDGET],
        is_cut=len(spec_text) > SPEC_BUDGET,
        in_question=in_question,
        doubts=_doubts(reader, doubtful, moves),
        unlinked=[each.name for each in spec.requirements if "code" not in each.link_kinds],
        untested=[each.name for each in spec.requirements if each.link_kinds == {"code"}],
    )


def _abridged(spec: Spec, in_question: list[str]) -> str:
    """Of a requirement that is linked and confirmed, only the statement."""
    settled = {}
    for requirement in spec.requirements:
        if requirement.name not in in_question and "code" in requirement.link_kinds:
            said = requirement.without_links()
            settled[requirement.line] = replace(said, parts=said.parts[:1])
    return rewritten(spec, settled, [])


def _doubts(
    reader: Reader, doubtful: list[LinkStanding], moves: Mapping[Link, Link]
) -> list[_Doubt]:
    details = DriftDetails(CurrentCode(reader.project), CodeVersion(reader.project.codebase))
    alike = defaultdict(list)
    for standing in doubtful:
        alike[standing.state, edit_of(standing)].append(standing)
    doubts = []
    room = DIFF_BUDGET
    for standings in alike.values():
        first = standings[0]
        diff = ""
        if first.state == "changed" and room > 0 and reader.try_open(first.link.path):
            diff = "\n".join(details.diff(first)).encode(errors="replace").decode()
            room -= len(diff)
        names = [each.requirement.name for each in standings]
        doubts.append(_Doubt(first.link, first.state, names, moves.get(first.link), diff))
    return doubts


def _code_to_show(
    reader: Reader, doubtful: list[LinkStanding], moves: Mapping[Link, Link], files: list[str]
) -> Iterator[tuple[str, list[Span]]]:
    """What has drifted comes first."""
    code = CodeVersion(reader.project.codebase)
    in_order = sorted(doubtful, key=lambda each: each.state not in DRIFTED)
    in_doubt = dict.fromkeys(moves.get(standing.link, standing.link) for standing in in_order)
    for link in in_doubt:
        if excerpt := code.excerpt(link):
            yield link.path, list(excerpt.spans)
    neighbours = dict.fromkeys(link for each in in_order for link in each.requirement.links)
    room = NEIGHBOUR_BUDGET
    for link in sorted(neighbours, key=lambda link: link.kind):
        excerpt = None if link in in_doubt else code.excerpt(link)
        if excerpt and (size := len("\n".join(excerpt.lines))) <= room:
            room -= size
            yield link.path, list(excerpt.spans)
    for path in files:
        file = reader.try_open(path)
        if file and file.lines:
            yield path, [Span(1, len(file.lines))]


def _show_what_fits(reader: Reader, wanted: Iterator[tuple[str, list[Span]]]) -> dict[str, str]:
    """Each whole or not at all, since half of a definition can't be linked to."""
    spans_by_path: dict[str, list[Span]] = defaultdict(list)
    room = CODE_BUDGET
    for path, spans in wanted:
        file = reader.try_open(path)
        if not file:
            continue
        earlier = spans_by_path[path]
        size = excerpt_size(file, earlier + spans) - excerpt_size(file, earlier)
        if size <= room:
            earlier += spans
            room -= size
    return reader.show_excerpts(spans_by_path, 2 * CODE_BUDGET)  # The gaps take room too.


def _tests_of(reader: Reader, files: list[str]) -> list[str]:
    """Those that are named after these files."""
    if not files:
        return []
    subjects = set(map(subject_of, files))
    others = sorted(set(reader.files_under("")) - set(files))
    return [path for path in others if subject_of(path) in subjects and place_of(path) == TESTS]
