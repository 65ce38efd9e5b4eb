"""`sdd list`, `show`, `ready` and `block`."""

from typing import TYPE_CHECKING, Any

import click

from sdd.cli import screen
from sdd.cli.output import echo, print_json, print_markdown, print_next, print_verbatim, say
from sdd.cli.parameters import (
    announce_store,
    change_argument,
    complete_change_or_spec,
    directory_option,
    json_option,
    reason_arguments,
    store_option,
    whole_reason,
)
from sdd.cli.standing_view import offer_apply, remind_of_unmerged, standing_of, with_steps_at_hand
from sdd.cli.table import one_line, print_board, print_table
from sdd.wording import join_names, shell_name

if TYPE_CHECKING:
    from sdd.backlog.board import Board, Row
    from sdd.backlog.drift import Drift
    from sdd.backlog.manage import Marked, Shown

_RULE_WIDTH = 60


@click.command("list")
@click.option("--ready", "only_ready", is_flag=True, help="Only what delivery may take.")
@click.option("--archived", is_flag=True, help="The archived changes instead.")
@click.option("--specs", is_flag=True, help="The main specs instead.")
@click.option("--graph", is_flag=True, help="Print the dependencies as Mermaid.")
@click.option("--branches", is_flag=True, help="Add what only other branches and worktrees have.")
@click.option("--fetch", is_flag=True, help="First fetch the others' claims from the remote.")
@directory_option
@json_option
def list_command(
    only_ready: bool,
    archived: bool,
    specs: bool,
    graph: bool,
    branches: bool,
    fetch: bool,
    directory: str,
    as_json: bool,
) -> None:
    """Show the board: each change's state and next step.

    \b
    Example:
      sdd list --ready
    """
    from sdd.delivery.shared_board import list_changes

    listings_asked_for = [only_ready, archived, specs].count(True)
    if listings_asked_for > 1 or (specs and graph):
        raise click.UsageError("Use one of --ready, --archived and --specs; specs have no graph.")
    if specs and branches:
        raise click.UsageError("--branches adds changes, so it doesn't go with --specs.")
    if specs and fetch:
        raise click.UsageError("--fetch brings claims, so it doesn't go with --specs.")
    announce_store(directory)
    if specs:
        from sdd.cli.uncovered_view import print_uncovered, with_uncovered
        from sdd.evidence.coverage import list_specs

        listing = with_uncovered(list_specs(directory=directory), directory)
        _print_specs(listing, as_json)
        if not as_json:
            print_uncovered(listing)
        return
    board = list_changes(
        directory=directory, ready=only_ready, archived=archived, branches=branches, fetch=fetch
    )
    if as_json:
        _print_board_json(board, with_graph=graph)
    elif graph:
        print_verbatim(board.graph())
    elif archived:
        _print_archived(board.changes)
    elif branches:
        _print_with_branches(with_steps_at_hand(board.changes, directory))
    elif only_ready and not board.changes:
        say("No change is ready. `sdd list` shows the open ones.")
    else:
        print_board(with_steps_at_hand(board.changes, directory))
        remind_of_unmerged(board, directory)
    if not as_json:
        for note in board.notes:
            say(f"note: {note}", err=True)
    if screen.is_terminal() and not (as_json or graph or archived):
        _print_freshness(directory, fetch)


def _print_freshness(directory: str, is_fetched: bool) -> None:
    from sdd.backlog.waiting_work import freshness
    from sdd.project.project import Project

    if remark := freshness(Project.find_plans(directory), is_fetched=is_fetched):
        say(remark, err=True)


def _print_specs(listing: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(listing)
    elif listing["specs"]:
        counts = ["requirements"]
        if any(spec["linked"] for spec in listing["specs"]):
            counts += ["linked", "tested", "drifted"]
        rows = []
        for spec in listing["specs"]:
            rows.append([spec["name"], *[_count_cell(spec, count) for count in counts]])
        print_table(["SPEC", *map(str.upper, counts)], rows)
    elif listing["records"]:
        say("There are no specs yet.")
    else:
        say("There are no specs yet. `sdd specify` writes one for code that exists.")


def _count_cell(spec: dict[str, Any], count: str) -> str:
    if spec["linked"] and spec[count] is None:
        return "?"
    return str(spec[count] or "-")


def _print_board_json(board: "Board", with_graph: bool) -> None:
    document = board.to_json()
    if with_graph:
        document["graph"] = board.graph()
    print_json(document)


def _print_with_branches(changes: list["Row"]) -> None:
    from sdd.backlog.branch_board import BranchRow

    elsewhere = [change for change in changes if isinstance(change, BranchRow)]
    here = [change for change in changes if not isinstance(change, BranchRow)]
    if here or not elsewhere:
        print_board(here)
        say("")
    if not elsewhere:
        say("No other branch or worktree has a change of its own, as of the last `git fetch`.")
        return
    rows = []
    for change in elsewhere:
        branch = change.branch or "(detached)"
        state = "renamed" if change.was else change.state  # It is no further piece of work.
        rows.append([change.name, state, str(change.tasks), branch, change.author, change.age])
    notes = [change.whereabouts for change in elsewhere]
    print_table(["ELSEWHERE", "STATE", "TASKS", "BRANCH", "AUTHOR", "AGE"], rows, notes)
    print_next(elsewhere[0].next)


def _print_archived(changes: list["Row"]) -> None:
    if not changes:
        say("No change is archived. `sdd list` shows the open ones.")
        return
    rows = []
    for change in changes:
        dated_name = change.path.rpartition("/")[2]
        rows.append([dated_name, change.state, str(change.tasks)])
    notes = [change.reason if change.state == "dropped" else "" for change in changes]
    print_table(["CHANGE", "STATE", "TASKS"], rows, notes)


@click.command()
@click.argument("name", shell_complete=complete_change_or_spec)
@click.option("--drift", is_flag=True, help="Show what became of the cited code instead.")
@store_option
@directory_option
@json_option
def show(name: str, drift: bool, store: str, directory: str, as_json: bool) -> None:
    """Read a change, an archived change or a spec.

    \b
    Example:
      sdd show renew-loans
      sdd show renew-loans --drift
      sdd show specs/loans
    """
    from sdd.checking import listing

    if store != "engram":
        announce_store(directory)
    shown = listing.show(name, store=store, drift=drift, directory=directory)
    if as_json:
        print_json(shown.to_json())
    elif drift:
        from sdd.cli.drift_view import print_drift

        print_drift(shown)
    elif shown.change:
        (change,) = with_steps_at_hand([shown.change], directory)
        _print_change(change, shown)
    else:
        for text in shown.documents.values():
            print_markdown(text)


def _print_change(change: "Row", shown: "Shown") -> None:
    headline, step = standing_of(change)
    if change.tasks.total:
        headline += f" Tasks: {change.tasks}."
    say(headline)
    for drift in dict.fromkeys(map(str, shown.drift)):  # Documents often cite the same lines.
        say(f"  drift: {drift}")
    if any(drift.state != "moved" for drift in shown.drift):
        say(f"  `sdd show {shell_name(change.name)} --drift` has the diffs.")
    documents = dict(shown.documents)
    if screen.is_terminal() and (search := _search_behind_ticket(documents, change.path)):
        del documents[search]
        say(f"The exploration, made without a model, is in {search}")
    print_documents(documents, change.path)
    leads_back_here = step == f"sdd show {shell_name(change.name)}"
    if change.state not in ("done", "dropped") and not leads_back_here:
        say("", err=True)
        print_next(step)


def _search_behind_ticket(documents: dict[str, str], folder: str) -> str:
    """The path of an exploration that is only a search, if there is a ticket to read instead."""
    from sdd.documents.exploration import is_survey
    from sdd.documents.markdown import Document

    path = f"{folder}/exploration.md"
    if f"{folder}/proposal.md" in documents and is_survey(Document(documents.get(path, ""))):
        return path
    return ""


def print_documents(documents: dict[str, str], folder: str) -> None:
    for path, text in documents.items():
        document_name = path.removeprefix(f"{folder}/")
        width = screen.text_width() if screen.is_terminal() else _RULE_WIDTH
        rule = f"── {one_line(document_name)} ".ljust(width, "─")
        echo(f"\n{click.style(rule, dim=True)}\n")
        print_markdown(text)


@click.command()
@change_argument
@directory_option
@json_option
def ready(name: str, directory: str, as_json: bool) -> None:
    """Mark a complete ticket ready for delivery.

    This also confirms the change against today's code: citations that drifted are pinned again.
    And it says that a plan which was written for an earlier ticket still holds.

    \b
    Example:
      sdd ready renew-loans
    """
    from sdd.checking.ready import ready as mark_ready

    announce_store(directory)
    marked = mark_ready(name, directory=directory)
    _print_marked(marked, directory, as_json)


@click.command()
@change_argument
@reason_arguments
@directory_option
@json_option
def block(name: str, reason: str, more: tuple[str, ...], directory: str, as_json: bool) -> None:
    """Keep a ticket from delivery, and say why.

    \b
    Example:
      sdd block renew-loans "waits for the fines policy"
    """
    from sdd.backlog import manage

    announce_store(directory)
    marked = manage.block(name, whole_reason(reason, more, directory), directory=directory)
    _print_marked(marked, directory, as_json)


def _print_marked(marked: "Marked", directory: str, as_json: bool) -> None:
    if as_json:
        print_json(marked.to_json())
        return
    (change,) = with_steps_at_hand([marked.change], directory)
    headline, step = standing_of(change)
    if marked.compared:
        names = join_names([f'"{name}"' for name in marked.compared])
        say(f"Confirmed against the code as it is now: {names}.")
    if marked.compared and marked.change.next.startswith("sdd archive"):
        headline = f"{marked.change.name} can be archived."
    say(headline)
    if marked.confirmed:
        say(f"Taken to hold for the ticket as it is now: {', '.join(marked.confirmed)}")
    if marked.pinned:
        say(f"Pinned to today's code: {join_names(marked.pinned)}")
    _print_drifts("Pinned again", marked.repinned)
    _print_drifts("Not pinned", marked.drift)
    for note in marked.notes:
        say(f"note: {note}", err=True)
    if marked.reminder:
        say(marked.reminder, err=True)
    offer_apply(change)
    print_next(step)


def _print_drifts(label: str, drifts: list["Drift"]) -> None:
    """Lines that several documents cite are named once."""
    places: dict[str, list[str]] = {}
    for drift in drifts:
        document_name = drift.document.rpartition("/")[2]
        places.setdefault(str(drift), []).append(f"{document_name}:{drift.line}")
    for fate, cited_at in places.items():
        say(f"{label} ({', '.join(cited_at)}): {fate}")
