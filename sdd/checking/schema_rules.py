"""The rules of `sdd check` about OpenSpec's custom schemas and stores."""

from collections.abc import Iterator

from sdd.checking.check_scope import CheckScope
from sdd.checking.finding import Finding, Level
from sdd.documents.schema import SPEC_DRIVEN, DocumentKind
from sdd.errors import SddError
from sdd.project.change import Change


def broken_schema(scope: CheckScope) -> Iterator[Finding]:
    """The project's own, even with no change that follows it. The gate reports each change's."""
    fault = scope.project.schemas.default.fault
    if fault and scope.with_main_specs:
        yield Finding.of("error", fault)


def broken_schema_documents(scope: CheckScope) -> Iterator[Finding]:
    """The Markdown files that a schema names by a glob. Single files have rules of their own."""
    for row in scope.board.changes:
        change = Change(scope.project, row.name)
        if change.schema is SPEC_DRIVEN:
            continue
        for kind in change.schema.kinds:
            if not kind.is_one_file and kind.id != "specs":
                yield from _faults_in(change, kind)


def _faults_in(change: Change, kind: DocumentKind) -> Iterator[Finding]:
    for path in change.paths(kind.id):
        try:
            document = change.document_at(path)
            if document and path.lower().endswith(".md"):
                document.require_sound(path)
        except SddError as fault:
            is_harmless = fault.code == "fence-unclosed" and kind.id != "tasks"
            level: Level = "warning" if is_harmless or kind.in_delivery == "withheld" else "error"
            yield Finding.of(level, fault, path)


def ignored_store(scope: CheckScope) -> Iterator[Finding]:
    ignored = scope.project.ignored_pointer()
    if ignored and not scope.project.followed:
        yield Finding.of("warning", ignored)
