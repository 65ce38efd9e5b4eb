"""What merging a change and reading the main specs show: most of the work of `sdd check`."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sdd.checking.kept_answers import KeptAnswers
from sdd.documents.specs import Spec, flaws, is_placeholder, read_spec
from sdd.documents.ticket import Ticket
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.specs.delta_files import Touch
from sdd.specs.history import History
from sdd.specs.omissions import NO_PURPOSE, Omission


class TrialMerge(NamedTuple):
    """What merging a change's deltas showed."""

    errors: list[SddError]
    cautions: list[SddError]
    omissions: list[Omission]
    touched: list[Touch]
    links: list[tuple[str, int, str, str]]


def trial_merge(
    change: Change, ticket: Ticket | None, history: History, kept: KeptAnswers | None
) -> TrialMerge:
    if kept and (answer := kept.about_change(change.name, ticket)):
        return _read_merge(*answer)
    from sdd.specs.merge import merge  # It is slow to import.

    merged = merge(change, history=history)
    if kept:
        errors, cautions = _as_rows(merged.errors), _as_rows(merged.cautions)
        omissions = [(weight, _as_row(error)) for weight, error in merged.omissions]
        answer = (errors, cautions, omissions, merged.touched, merged.links)
        kept.keep_for_change(change.name, answer, history, merged.errors)
    return TrialMerge(
        merged.errors, merged.cautions, merged.omissions, merged.touched, merged.links
    )


def spec_flaws(
    project: Project, paths: Collection[str], kept: KeptAnswers | None
) -> list[tuple[str, SddError]]:
    """Each with its spec's path."""
    if not paths:
        return []
    known = (kept and kept.about_specs()) or {}
    found = []
    for path in paths:
        if path not in known:
            try:
                text = project.read(path) or ""
            except SddError as error:
                found.append((path, error))
                continue
            spec = read_spec(text)
            known[path] = _as_rows([*flaws(spec), *_unwritten_purpose(spec)])
            if kept:
                kept.keep_for_specs(known)
        found += [(path, _read_error(*row)) for row in known[path]]
    return found


def _unwritten_purpose(spec: Spec) -> list[SddError]:
    if not is_placeholder(spec.purpose.partition("<!--")[0]):  # A comment may follow a real one.
        return []
    line = spec.document.sections("purpose", "proposito")[0].line
    message = "The Purpose is still a placeholder."
    return [SddError(NO_PURPOSE, message, "Say what this capability is for.", line=line)]


def _as_rows(errors: list[SddError]) -> list[tuple[object, ...]]:
    return [_as_row(error) for error in errors]


def _as_row(error: SddError) -> tuple[object, ...]:
    return error.code, error.message, error.fix, error.path, error.line


def _read_error(code: str, message: str, fix: str, path: str, line: int) -> SddError:
    return SddError(code, message, fix, path=path, line=line)


def _read_merge(errors: Any, cautions: Any, omissions: Any, touched: Any, links: Any) -> TrialMerge:
    return TrialMerge(
        errors=[_read_error(*row) for row in errors],
        cautions=[_read_error(*row) for row in cautions],
        omissions=[Omission(weight, _read_error(*row)) for weight, row in omissions],
        touched=[Touch(*row) for row in touched],
        links=links,
    )
