"""The links that a change would bring into the specs, and that lead nowhere."""

from collections.abc import Iterator
from typing import NamedTuple

from sdd.backlog.drift import CurrentCode
from sdd.documents.deltas import targets
from sdd.documents.links import Link, looks_like_file
from sdd.documents.specs import Requirement, read_spec
from sdd.errors import SddError
from sdd.evidence.gone_links import LINE_NUMBERS, misspelled_file, why_gone
from sdd.evidence.locks import lock_path
from sdd.evidence.versions import CodeVersion
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.specs.delta_files import deltas, main_spec_path
from sdd.specs.merge import Merge, merge, merged_text
from sdd.wording import MAX_NAMED


class _BroughtLink(NamedTuple):
    path: str  # Of the delta.
    spec_path: str
    requirement: Requirement
    link: Link


def unresolved_links(
    change: Change, *, merged: Merge | None = None, earlier: Project | None = None
) -> list[SddError]:
    """For finished work. Each fix is the start of a sentence. A record has rules of its own.

    `earlier` has the specs as they were before the work, if it may have edited them.
    """
    project = change.project
    brought = [] if change.is_record else list(_brought(change, earlier or project))
    if not brought:
        return []
    current = CurrentCode(project)
    if not current.view:  # The archive says that it pinned nothing.
        return []
    code = CodeVersion(current.view)
    found = code.fingerprints(each.link for each in brought)
    gone = [each for each in brought if not found[each.link]]
    if not any(_names_a_definition(each.link) for each in brought):
        gone = [each for each in gone if _is_more_than_prose(each, current)]
    if not gone:
        return []

    errors: list[SddError] = []
    for path, _, requirement, link in _reaching_the_specs(project, gone, merged or merge(change)):
        reason, hint = "sdd can't find that", ""
        if len(errors) < MAX_NAMED:  # Each may take a search of all the files' names.
            reason, hint = why_gone(link, code, current)
        message = f'"{requirement.name}" links to {link}, but {reason}.'
        fix = f"{hint}Correct the link, or write what it names"
        errors.append(SddError("link-unresolved", message, fix, path=path, line=requirement.line))
    return errors


def _brought(change: Change, earlier: Project) -> Iterator[_BroughtLink]:
    """The deltas' links, less those that the spec has under the same requirement already."""
    for path, capability, delta in deltas(change):
        stated = [edit for edit in delta.edits if edit.kind not in ("removed", "renamed")]
        linked = [edit.requirement for edit in stated if edit.requirement.links]
        if not linked:
            continue
        spec_path = main_spec_path(earlier, capability)
        spec_text = earlier.read(spec_path) or ""
        in_spec = {each.name: each.links for each in read_spec(spec_text).requirements}
        in_spec |= {wanted.name: now.links for now, wanted in targets(delta, spec_text) if wanted}
        for requirement in linked:
            for link in requirement.links:
                if link not in in_spec.get(requirement.name, ()):
                    yield _BroughtLink(path, spec_path, requirement, link)


def _names_a_definition(link: Link) -> bool:
    has_name = bool(link.symbol) and not LINE_NUMBERS.fullmatch(link.symbol)
    return has_name and looks_like_file(link.path)


def _is_more_than_prose(brought: _BroughtLink, current: CurrentCode) -> bool:
    """Someone who never heard of links may write `Code: dist/app.js` or `Tests: a.py:12` too."""
    if current.project.path(lock_path(brought.spec_path)).exists():
        return True
    return bool(misspelled_file(brought.link.path, current))


def _reaching_the_specs(
    project: Project, links: list[_BroughtLink], merged: Merge
) -> list[_BroughtLink]:
    """A delta may repeat a link that the spec has lost since, and the merge leaves that out."""
    if merged.errors:
        return links
    in_specs: set[Link] = set()
    for editor, delta in merged.drafts.values():
        for requirement in read_spec(merged_text(project, editor, delta) or "").requirements:
            in_specs.update(requirement.links)
    return [each for each in links if each.link in in_specs]
