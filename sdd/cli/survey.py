"""`sdd survey`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click

from sdd.cli.output import print_json, say
from sdd.cli.parameters import directory_option, json_option
from sdd.cli.topic_argument import read_topic_argument
from sdd.codebase.index import Progress
from sdd.codebase.ranking import Hit, unindexed_notice
from sdd.exploring.survey import SurveyResult, survey
from sdd.project.related import Relative

_SECTIONS = ("files", "tests", "docs", "specs", "changes")
_MIN_FILES_FOR_BAR = 200
_BAR_REDRAWS = 100


@click.command("survey")
@click.argument("topic", nargs=-1, required=True)
@click.option("--limit", default=10, show_default=True, metavar="N", help="How many files to list.")
@directory_option
@json_option
def survey_command(topic: tuple[str, ...], limit: int, directory: str, as_json: bool) -> None:
    """Rank the files that a topic touches. No model.

    TOPIC is a few words, a whole bug report, or - for stdin. Its first line counts most.

    \b
    Example:
      sdd survey "let members renew a loan"
      sdd survey - < traceback.txt
    """
    text = read_topic_argument(topic) or ""
    with _indexing_bar() as progress:
        result = survey(text, directory=directory, limit=limit, progress=progress)
    if as_json:
        print_json(result.to_json())
    else:
        _print_survey(result)
    if result.unindexed:
        say(unindexed_notice(result.unindexed), err=True)


def _print_survey(result: SurveyResult) -> None:
    sections = [(name, getattr(result, name)) for name in _SECTIONS if getattr(result, name)]
    if not sections:
        say("Nothing matches this topic. Try words that the code would use, or a file's name.")
    for position, (name, entries) in enumerate(sections):
        if position > 0:
            say("")
        say(name.capitalize())
        for entry in entries:
            _print_entry(entry)


def _print_entry(entry: Hit | Relative) -> None:
    spans = entry.lines if isinstance(entry, Hit) else ()
    line_ranges = ", ".join(map(str, spans))
    location = f"{entry.path}:{line_ranges}".rstrip(":")
    reasons = "; ".join(entry.reasons)
    # A file's name may hold a line break.
    say("  " + location.replace("\n", " "))
    say("      " + reasons.replace("\n", " "))


@contextmanager
def _indexing_bar() -> Iterator[Progress]:
    """A bar on stderr, which appears only once there are many files to index."""
    with ExitStack() as stack:
        bars = []  # If the index turns out to be damaged, indexing starts again with a new bar.

        def advance(done: int, total: int) -> None:
            if total < _MIN_FILES_FOR_BAR:
                return
            if done == 1:
                bar = click.progressbar(
                    length=total,
                    label=f"Indexing {total:,} files",
                    file=sys.stderr,
                    update_min_steps=total // _BAR_REDRAWS,
                )
                bars.append(stack.enter_context(bar))
            bars[-1].update(1)

        yield advance
