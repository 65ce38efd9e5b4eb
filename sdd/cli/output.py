"""The ways that commands print and end. A terminal gets text fitted to it, and a pipe as it is."""

import json
import re
from typing import TYPE_CHECKING

import click

from sdd.cli import screen
from sdd.cli.status_line import status_line
from sdd.cli.wrapping import wrapped, wrapped_line
from sdd.documents.escape import printable
from sdd.wording import counted

if TYPE_CHECKING:
    from sdd.envelope import Envelope
    from sdd.errors import SddError
    from sdd.usage import Usage

INTERRUPTED = 130  # The exit code that shells give to Ctrl-C.
LEVEL_COLOURS = {"error": "red", "warning": "yellow", "note": "blue"}  # The worst is first.
_DIFF_COLOURS = {"+": "green", "-": "red"}
_DIFF_INDENT = 4
_LATER_FRONT_MATTER = re.compile(r"^---\nstatus: .*\n(?:\w+: .*\n)*---$", re.MULTILINE)
_LABEL = re.compile(r"^ *(error|warning|note|fix|Next):", re.MULTILINE)
_LABEL_COLOURS = LEVEL_COLOURS | {"Next": "green"}
# How an archive's summary ends. No command of sdd's does that step.
_TO_COMMIT = re.compile(r" (Commit (?:it\.|the work, and merge .*))$")
# The summaries of these say by themselves how far the work came.
_PLAIN_OUTCOMES = ("findings", "drafted", "parked", "branch", "failed")


def echo(text: str, err: bool = False) -> None:
    """Print rows that are laid out already. Their styles are left out where they aren't wanted."""
    with status_line.out_of_the_way():
        click.echo(text, err=err, color=screen.has_colour(err))


def say(text: str, err: bool = False, indent: int | None = None) -> None:
    echo(fitted(text, err, indent), err)


def fitted(text: str, err: bool = False, indent: int | None = None) -> str:
    """Wrapped, if it is for a terminal. `indent` is that of a line's later rows."""
    text = printable(text)
    if not screen.is_terminal(err):
        return text
    rows = wrapped(text, screen.text_width(err), indent)
    return _LABEL.sub(_styled_label, "\n".join(rows))


def _styled_label(label: re.Match[str]) -> str:
    return click.style(label.group(), fg=_LABEL_COLOURS.get(label[1]), bold=True)


def print_verbatim(text: str, err: bool = False) -> None:
    """For what is to be copied or parsed, and so is never wrapped."""
    echo(printable(text), err)


def error_text(error: "SddError") -> str:
    return f"error: {error}\n  fix: {error.fix}"


def print_next(step: str, err: bool = True) -> None:
    say(f"Next: {step}", err)


def split_off_step(text: str, command: str, folder: str) -> tuple[str, str]:
    """The text less what it asks a person to do, and the next step: that, or else the command.

    `folder` is that of the change which the text is about.
    """
    from sdd.backlog.first_step import take_first_step

    rest, first = take_first_step(text, command, verbs=("Fill in ", "Commit "))
    if not first:
        return text, command
    step = str(first).replace(" proposal.md,", f" {folder}/proposal.md,")
    return rest, step.replace("this version of it", folder)


def print_json(value: object) -> None:
    echo(json.dumps(value, indent=2))


def print_diff(diff: str) -> None:
    for line in printable(diff).splitlines():
        rows = [line]
        if screen.is_terminal():
            rows = wrapped_line(line, screen.columns(), _DIFF_INDENT)
        echo(click.style("\n".join(rows), fg=_DIFF_COLOURS.get(line[:1])))


def print_markdown(text: str) -> None:
    """Rendered on a terminal, less its front matter and comments; as it is in a pipe."""
    if not screen.is_terminal():
        print_verbatim(text.rstrip())
        return
    from sdd.cli.markdown_view import rendered
    from sdd.documents.markdown import Document

    visible_text = "\n".join(Document(text).visible)
    echo(rendered(_LATER_FRONT_MATTER.sub("\n---\n", visible_text)))


def print_envelope(envelope: "Envelope", as_json: bool, notes: bool = False) -> None:
    """The report on stdout; what was done, and the next command, on stderr.

    With `notes`, the risks are told too. On a terminal the next step still comes last.
    """
    if as_json:
        print_json(envelope.to_json())
        return
    is_read = screen.is_terminal(err=True)
    if envelope.detailed_report:
        if is_read:  # It sets the report apart from the progress above it.
            say("", err=True)
        print_markdown(envelope.detailed_report)
        say("", err=True)
    summary, step = _for_a_person(envelope) if is_read else _for_a_log(envelope)
    if summary:
        say(summary, err=True)
    if notes and is_read:
        print_risks(envelope)
    for path in envelope.artifacts:
        say(f"Wrote {path}", err=True)
    if envelope.usage.turns:
        _print_usage(envelope.usage)
    if step.startswith("sdd approve "):  # It is refused to the deliverer.
        say(f"Next, for someone else to run: {step}", err=True)
    elif step:
        print_next(step)
    if notes and not is_read:
        print_risks(envelope)


def _for_a_log(envelope: "Envelope") -> tuple[str, str]:
    """The summary, unless the report has it, and the next step."""
    summary = envelope.executive_summary
    if envelope.status != "success":
        summary = f"{envelope.status.capitalize()}: {summary}"
    elif summary in envelope.detailed_report:
        summary = ""
    return summary, envelope.next_recommended


def _for_a_person(envelope: "Envelope") -> tuple[str, str]:
    from sdd.backlog.handover import COMMIT_FIRST

    summary, step = envelope.executive_summary, envelope.next_recommended
    if envelope.artifacts:
        summary, step = split_off_step(summary, step, envelope.artifacts[0].rpartition("/")[0])
    if COMMIT_FIRST in summary and step.startswith("sdd deliver "):
        summary = summary.replace(COMMIT_FIRST, "")
        step = f"Review it and commit it to the base branch, then run `{step}`."
    if envelope.outcome == "archived" and (to_commit := _TO_COMMIT.search(summary)):
        summary, step = summary[: to_commit.start()], to_commit[1]

    if envelope.outcome == "needs_clarification":
        return "The explorer needs your answers to the open questions.", step
    if envelope.status == "partial" and envelope.outcome not in _PLAIN_OUTCOMES:
        return f"This is only partly done. {summary}", step
    if summary in envelope.detailed_report and screen.is_terminal():
        return "", step
    return summary, step


def print_risks(envelope: "Envelope") -> None:
    for risk in envelope.risks:
        say(f"note: {risk}", err=True)


def _print_usage(usage: "Usage") -> None:
    say(
        f"{usage.model or usage.engine}: {counted(usage.turns, 'turn')}, "
        f"{usage.input_tokens:,} tokens in (and {usage.cached_tokens:,} cached), "
        f"{usage.output_tokens:,} out",
        err=True,
    )
