"""Pinning the citations that a person wrote in a ticket, and naming those that stay unpinned."""

from contextlib import suppress
from dataclasses import replace

from sdd.backlog.drift import CurrentCode
from sdd.backlog.mentions import files_meant, plain_citations, unpinned_links
from sdd.documents import pins
from sdd.documents.markdown import Document
from sdd.documents.pins import Pin
from sdd.documents.span import Span
from sdd.errors import SddError
from sdd.project.change import Change
from sdd.wording import join_names


def pin_new_links(code: CurrentCode, change: Change) -> list[str]:
    """Pin the ticket's links to lines that exist, and return their places. No word is changed."""
    ticket = _ticket_with_readable_pins(change)
    new = []
    for _, path, lines in unpinned_links(ticket, change.project.prefix):
        if pin := _pin_of(code, path, lines):
            new.append(pin)
    if not new:
        return []
    saved = pins.read_pins(ticket)
    updated = replace(saved, pins=(*saved.pins, *new))
    if all(pin.is_in_place(code.lines(pin.path)) for pin in saved.pins):
        updated = replace(updated, commit=code.commit)  # Or the old one is needed to trace them.
    change.project.write(change.path("proposal"), pins.with_pins_comment(ticket, updated))
    return [f"{pin.path}:{pin.span}" for pin in dict.fromkeys(new)]


def unwatched_notes(code: CurrentCode, change: Change) -> list[str]:
    """One note, if the ticket has citations whose drift sdd won't see."""
    if not code.view:
        return []
    ticket = _ticket_with_readable_pins(change)
    prefix = change.project.prefix
    cited = [(path, lines) for _, path, lines in unpinned_links(ticket, prefix)]
    fix = "Only a link to lines of this project's files is pinned."
    for _, written, lines in plain_citations(ticket):
        paths = files_meant(code, written)
        if paths:
            cited.append((written, lines))
        if len(paths) == 1 and (pin := _pin_of(code, paths[0], lines)):
            example = pins.link(prefix, pin.path, pin.span)
            fix = f"`sdd ready` pins those written as links, such as {example}."
    if not cited:
        return []
    places = join_names([f"{path}:{lines}" for path, lines in dict.fromkeys(cited)])
    return [f"{change.path('proposal')}: Not watched for drift: {places}. {fix}"]


def _ticket_with_readable_pins(change: Change) -> Document:
    """Empty if they are damaged, which `sdd check` reports."""
    with suppress(SddError):
        ticket = change.document("proposal") or Document("")
        pins.read_pins(ticket)
        return ticket
    return Document("")


def _pin_of(code: CurrentCode, path: str, lines: str) -> Pin | None:
    try:
        span = Span.parse(lines)
    except ValueError:
        return None
    if span.end > len(code.lines(path)):
        return None
    return Pin.of(path, span, code.lines(path))
