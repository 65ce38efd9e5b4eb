"""Changing the links in a requirement's text. What needn't change keeps its bytes."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from sdd.documents.escape import code
from sdd.documents.links import LINK_KINDS, Link, LinkEntry, LinkKind, read_entries


def link_lines(links: Collection[Link]) -> list[str]:
    """The lines that sdd writes for these links, without line ends."""
    lines = []
    for kind in LINK_KINDS:
        if of_kind := [link for link in links if link.kind == kind]:
            lines.append(f"- {kind.capitalize()}: {_listed(of_kind)}")
    return lines


def keeping_links(text: str, kept: Collection[Link], entries: Sequence[LinkEntry]) -> str:
    """The text less its other links. With none kept, it is only what the requirement says."""
    if not entries:
        return text
    lines = text.split("\n")
    for entry in reversed(entries):
        remaining = [link for link in entry.links if link in kept]
        if remaining and remaining == entry.links:
            continue
        start = entry.start
        is_last_of_block = entry.stop == len(lines) or not lines[entry.stop].strip()
        if not remaining and is_last_of_block and start and not lines[start - 1].strip():
            start -= 1
        lines[start : entry.stop] = link_lines(remaining)
    return "\n".join(lines)


def adding_links(statement: str, added: Sequence[Link]) -> str:
    """They join the line of their kind, or else go below the statement."""
    for kind in LINK_KINDS:
        if of_kind := [link for link in added if link.kind == kind]:
            statement = _adding_of_kind(statement, kind, of_kind)
    return statement


def moving_links(text: str, moves: Mapping[Link, Link]) -> str:
    """The text with each of these links replaced where it stands."""
    lines = text.split("\n")
    for entry in reversed(read_entries(text)):
        if any(link in moves for link in entry.links):
            block = "\n".join(lines[entry.start : entry.stop])
            lines[entry.start : entry.stop] = _moved(block, entry, moves).split("\n")
    return "\n".join(lines)


def merged_links(
    base: Collection[Link], now: Sequence[Link], wanted: Sequence[Link], named: Collection[LinkKind]
) -> list[Link]:
    """Both sides' additions and removals. A delta removes only among the kinds that it names."""
    removed = {link for link in base if link.kind in named and link not in wanted}
    kept = [link for link in now if link not in removed]
    return kept + [link for link in wanted if link not in base and link not in now]


def _adding_of_kind(statement: str, kind: LinkKind, added: Sequence[Link]) -> str:
    lines = statement.split("\n")
    entries = read_entries(statement)
    for entry in entries:
        is_plain = entry.stop == entry.start + 1 and lines[entry.start].endswith("`")
        if is_plain and entry.kinds == {kind}:
            lines[entry.start] += f", {_listed(added)}"
            return "\n".join(lines)
    if not entries:
        said = statement.rstrip("\n")
        ending = statement[len(said) :] or "\n"
        return "\n\n".join(filter(None, [said, *link_lines(added)])) + ending
    place = entries[0].start if kind == "code" else entries[-1].stop
    if kind == "code" and not lines[place].startswith("- "):
        place = entries[-1].stop  # A label without a bullet would become part of the new item.
    lines[place:place] = link_lines(added)
    return "\n".join(lines)


def _moved(block: str, entry: LinkEntry, moves: Mapping[Link, Link]) -> str:
    for link, start, end in reversed(entry.written):
        leans_on_neighbour = link.path not in block[start:end].replace("\\", "/")
        if link in moves or leans_on_neighbour:
            block = block[:start] + _listed([moves.get(link, link)]) + block[end:]
    return block


def _listed(links: Iterable[Link]) -> str:
    return ", ".join(code(str(link)) for link in links)
