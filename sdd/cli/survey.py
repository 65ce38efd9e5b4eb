"""`sdd survey`."""

import click

from sdd.activity import doing
from sdd.cli.output import echo, print_json, say
from sdd.cli.parameters import directory_option, json_option
from sdd.cli.status_line import status_line
from sdd.cli.topic_argument import read_topic_argument
from sdd.codebase.ranking import Hit, unindexed_notice
from sdd.exploring.survey import SurveyResult, survey
from sdd.project.related import Relative

_SECTIONS = ("files", "tests", "docs", "specs", "changes")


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
    with doing("Searching"):
        result = survey(text, directory=directory, limit=limit, progress=status_line.show_indexing)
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
        echo(click.style(name.capitalize(), bold=True))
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
