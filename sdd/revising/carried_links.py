"""The links in a revised delta: the spec's are carried over, and new ones are checked."""

from collections import defaultdict
from collections.abc import Mapping

from sdd.documents.deltas import read_delta, targets
from sdd.documents.link_lines import with_links_set
from sdd.documents.links import Link
from sdd.documents.specs import read_spec
from sdd.planning.linking import Linker
from sdd.project.change import Change
from sdd.specs.delta_files import deltas


def carry_links(
    linker: Linker, before: Change, after: Change, main_specs: Mapping[str, str]
) -> list[str]:
    """Write them into each modified requirement that was edited. Returns the problems."""
    specs = {capability.lower(): text for capability, text in main_specs.items()}
    problems = []
    wanted_links: dict[str, dict[int, list[Link]]] = defaultdict(dict)  # By path and line.
    for path, capability, delta in deltas(after):
        spec = specs.get(capability.lower(), "")
        earlier = [edit.requirement for edit in read_delta(before.project.read(path) or "").edits]
        known = {link for each in earlier + read_spec(spec).requirements for link in each.links}
        for edit in delta.edits:
            problems += linker.checked((), edit.requirement.links, trusted=known).problems

        unedited = {requirement.text for requirement in earlier}
        for now, wanted in targets(delta, spec):
            if wanted and wanted.text not in unedited:
                carried = [link for link in now.links if link.kind not in wanted.link_kinds]
                wanted_links[path][wanted.line] = [*wanted.links, *carried]
    for path, links_by_line in wanted_links.items():
        after.project.write(path, with_links_set(after.project.read(path) or "", links_by_line))
    return problems
