"""What the specifier is told: the code to start from, and what its spec says and lacks."""

from collections import defaultdict
from collections.abc import Iterator

from sdd.agents.brief import orientation
from sdd.agents.reader import Reader, excerpt_size
from sdd.codebase.kinds import TESTS, place_of
from sdd.codebase.kinds import subject as subject_of
from sdd.documents.span import Span
from sdd.documents.specs import read_spec
from sdd.evidence.standing import DRIFTED, LinkStanding
from sdd.evidence.versions import CodeVersion
from sdd.project.project import SPECS
from sdd.specifying.subject import Subject

CODE_BUDGET = 24_000  # In characters.
SPEC_BUDGET = 30_000
MAX_LISTED = 60


def specifier_brief(reader: Reader, subject: Subject, doubtful: list[LinkStanding]) -> str:
    project = reader.project
    spec = read_spec(subject.spec_text)
    files = sorted(subject.files, key=place_of)
    topic = "" if files else f"{subject.capability.replace('-', ' ')} {spec.purpose[:300]}"
    excerpts = _show_what_fits(reader, _code_to_show(reader, doubtful, files[:MAX_LISTED]))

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
        spec=subject.spec_text[:SPEC_BUDGET],
        is_cut=len(subject.spec_text) > SPEC_BUDGET,
        doubtful=doubtful,
        unlinked=[each.name for each in spec.requirements if "code" not in each.link_kinds],
        untested=[each.name for each in spec.requirements if each.link_kinds == {"code"}],
    )


def _code_to_show(
    reader: Reader, doubtful: list[LinkStanding], files: list[str]
) -> Iterator[tuple[str, list[Span]]]:
    """What has drifted comes first."""
    code = CodeVersion(reader.project.codebase)
    in_order = sorted(doubtful, key=lambda each: each.state not in DRIFTED)
    links = [standing.link for standing in in_order]
    links += [link for standing in in_order for link in standing.requirement.links]
    for link in dict.fromkeys(links):
        if excerpt := code.excerpt(link):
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
