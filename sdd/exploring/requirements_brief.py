"""For the explorer's brief: the requirements that govern the files in its survey."""

from collections import defaultdict
from collections.abc import Sequence

from sdd.codebase.words import terms
from sdd.evidence.governing import Governing, linked_requirements, requirements_governing
from sdd.evidence.standing import LinkStanding, read_link_evidence
from sdd.project.project import Project
from sdd.wording import shortened

REQUIREMENTS_BUDGET = 2500  # In characters.
_MAX_STATEMENT = 300
_MAX_LINKS = 3
_MAX_SPECS_NAMED = 5


def requirements_brief(project: Project, topic: str, paths: Sequence[str]) -> str:
    """`paths` are best first. Those that share most words with the topic get the room."""
    governing = requirements_governing(project, paths)
    visible = [each for each in governing if not project.codebase.hidden(each.path)]
    if not visible:
        return ""
    topic_terms = set(terms(topic))

    def relevance(each: Governing) -> float:
        shared = topic_terms.intersection(terms(each.requirement.text))
        place = min(paths.index(link.path) for link in each.links)
        return (1 + len(shared)) / (2 + place)

    visible.sort(key=relevance, reverse=True)
    standings = _standings(project)
    lines = []
    room = REQUIREMENTS_BUDGET
    for each in visible:
        line = _line(each) + _doubt(standings[each.path, each.requirement.line])
        room -= len(line)
        if room < 0:
            break
        lines.append(line)
    left_out = visible[len(lines) :]
    specs = list(dict.fromkeys(each.path for each in left_out))[:_MAX_SPECS_NAMED]
    values = {"lines": lines, "more": len(left_out), "specs": specs}
    return project.templates.render("prompts/governing.md", **values) + "\n"


def _standings(project: Project) -> dict[tuple[str, int], list[LinkStanding]]:
    """By each requirement's place. One whose lock can't be used has none."""
    evidence = read_link_evidence(project, project.codebase, list(linked_requirements(project)))
    standings = defaultdict(list)
    for standing in evidence.standings:
        standings[standing.path, standing.requirement.line].append(standing)
    return standings


def _doubt(standings: list[LinkStanding]) -> str:
    """In the line itself, so that no override of the template can leave it out."""
    drifted = [each for each in standings if each.has_drifted]
    if drifted:
        what = "is gone" if drifted[0].state == "gone" else "has changed"
        more = f", and {len(drifted) - 1} more" if drifted[1:] else ""
        return f" [DRIFTED, so it may be false: {drifted[0].link} {what}{more}]"
    if not standings or any(each.state != "confirmed" for each in standings):
        return " [not confirmed against the code]"
    return ""


def _line(each: Governing) -> str:
    statement = " ".join(each.requirement.without_links().statement.split())
    links = ", ".join(map(str, each.links[:_MAX_LINKS]))
    name = f"{each.capability}, {each.requirement.name}"
    return f"{name}: {shortened(statement, _MAX_STATEMENT)} ({links})"
