"""`sdd survey`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click

from sdd.cli.common import directory_option, json_option, print_json, say, topic_of
from sdd.codebase.index import Progress
from sdd.codebase.ranking import Hit
from sdd.exploring.survey import survey

_WORTH_A_BAR = 200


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
    text = topic_of(topic) or ""
    with indexing_bar() as progress:
        findings = survey(text, directory=directory, limit=limit, progress=progress)
    if as_json:
        print_json(findings.to_json())
        return
    sections = [(name, items) for name, items in vars(findings).items() if items]
    for number, (name, items) in enumerate(sections):
        say(f"\n{name.capitalize()}" if number else name.capitalize())
        for item in items:
            lines = ", ".join(map(str, item.lines)) if isinstance(item, Hit) else ""
            say(f"  {item.path}:{lines}".rstrip(":").replace("\n", " "))
            say(f"      {'; '.join(item.reasons)}".replace("\n", " "))
    if not sections:
        say("Nothing matches this topic. Try words that the code would use, or a file's name.")


@contextmanager
def indexing_bar() -> Iterator[Progress]:
    """A bar on stderr, which appears only once there are many files to index."""
    with ExitStack() as stack:
        bars = []

        def advance(done: int, total: int) -> None:
            if total < _WORTH_A_BAR:
                return
            if done == 1:
                label = f"Indexing {total:,} files"
                bar = click.progressbar(
                    length=total, label=label, file=sys.stderr, update_min_steps=total // 100
                )
                bars.append(stack.enter_context(bar))
            bars[-1].update(1)

        yield advance
