"""One run of the coding agent, and what it said and was refused."""

import os
from pathlib import Path

from sdd import disk
from sdd.activity import doing
from sdd.delivery import programs
from sdd.delivery.coder import admissions
from sdd.delivery.coder.account import AgentAccount
from sdd.delivery.coder.agent_output import AgentOutput, RunEnding
from sdd.delivery.coder.last_words import without_middle
from sdd.delivery.coder.preset_events import output_class
from sdd.delivery.coder.presets import agent_command
from sdd.delivery.job import DeliveryJob
from sdd.delivery.programs import ProgramResult
from sdd.documents.escape import printable
from sdd.errors import OutsideError
from sdd.scrub import scrub_for_git

LAST_LINES = 10  # A plain program's last words.
COMPLAINT_LINES = 4  # Where a program that fails says why.
MAX_LAST_WORDS_CHARACTERS = 4000
MAX_QUOTED_CHARACTERS = 300


def run_agent(job: DeliveryJob, brief: str, env: dict[str, str]) -> AgentAccount:
    """`env` is the agent's whole environment, but for what a preset and git need."""
    start = job.worktree.head
    result, output = _run_logged(job, brief, env)
    last_lines = _last_lines(output)
    last_words = scrub_for_git("\n".join(last_lines))
    doubts = _spoken_doubts(output, last_lines) + _unmade_edits(job, output, start)
    return AgentAccount(
        last_words=without_middle(last_words, MAX_LAST_WORDS_CHARACTERS),
        refused=[scrub_for_git(action) for action in output.refused],
        doubts=[scrub_for_git(doubt) for doubt in doubts],
        failure=_failure(result, output, last_lines, job.worktree.log),
    )


def _run_logged(
    job: DeliveryJob, brief: str, env: dict[str, str]
) -> tuple[ProgramResult, AgentOutput]:
    worktree = job.worktree
    settings = job.base.settings
    agent = agent_command(settings, worktree.root)
    env = {**env, **agent.env, **job.clone.identity}
    with programs.open_log(worktree.log) as log:
        argv = agent.argv
        if agent.settings:
            settings_file = worktree.log.with_suffix(".settings.json")  # Out of the agent's reach.
            disk.write_text(settings_file, agent.settings)
            argv = [*argv, "--settings", str(settings_file)]

        def show(text: str) -> None:
            log.write(f"{text}\n".encode())
            for line in text.split("\n"):
                job.options.observer.agent_line(line)

        job.tell(f"{agent.program} is at work in {worktree.root} (its output: {worktree.log})")
        output = output_class(agent.program)(brief, f"{worktree.top}{os.sep}", show)
        seconds = settings.agent_seconds
        try:
            with doing(f"The agent is working on {job.name}"):
                result = programs.run(
                    argv, worktree.root, seconds, env, stdin=brief, listener=output.take
                )
        except OSError as error:
            if not error.filename:  # Such as a full disk, which is no fault of the agent's.
                raise
            message = f"The coding agent can't be run: {error.strerror}."
            fix = f"Check that `{agent.program}` starts by itself. A script needs a `#!` line."
            raise OutsideError("agent-failed", message, fix) from error
        output.close()
    return result, output


def _last_lines(output: AgentOutput) -> list[str]:
    """The model's last message; or the last that was printed, from any `UNFINISHED:` line on."""
    printed = output.printed.lines
    if output.ending is RunEnding.FINISHED:
        return output.message.lines
    if output.ending:
        return output.message.lines + printed[-COMPLAINT_LINES:]
    marker = admissions.giving_up(printed)
    if marker is not None and len(printed) - marker > LAST_LINES:
        return printed[marker:]
    return printed[-LAST_LINES:]


def _failure(
    result: ProgramResult, output: AgentOutput, last_lines: list[str], log: Path
) -> OutsideError | None:
    ending = output.ending
    see_log = f"Its output is in {log}."
    complaint = output.printed.lines[-COMPLAINT_LINES:]
    if ending is RunEnding.UNAUTHORIZED or (result.code and admissions.denies_access(complaint)):
        fix = f"Log the agent in, or see to its key or credit. {see_log}"
        return OutsideError("agent-unauthorized", f"The agent {RunEnding.UNAUTHORIZED.value}.", fix)
    if result.code is None:
        return OutsideError("agent-timeout", f"The agent {result.ending}.", see_log)
    if admissions.giving_up(last_lines) is not None:
        return OutsideError("agent-unfinished", "The agent says that it didn't finish.", see_log)
    if result.code and ending in (None, RunEnding.SILENT, RunEnding.FINISHED):
        return OutsideError("agent-failed", f"The agent {result.ending}.", see_log)
    if ending and ending is not RunEnding.FINISHED:
        return OutsideError("agent-unfinished", f"The agent {ending.value}.", see_log)
    return None


def _spoken_doubts(output: AgentOutput, last_lines: list[str]) -> list[str]:
    earlier_marker = output.message.earlier_marker or output.printed.earlier_marker
    admission = admissions.admission(last_lines) or earlier_marker
    admission = admission or admissions.closing_question(last_lines)
    marker = admissions.giving_up(last_lines)
    if marker is not None:  # Or a silent second run would pass the same code.
        admission = last_lines[marker]
    if not admission:
        return []
    quote = without_middle(scrub_for_git(admission), MAX_QUOTED_CHARACTERS)
    return [f'The agent may not have finished. It said: "{quote}"']


def _unmade_edits(job: DeliveryJob, output: AgentOutput, start: str) -> list[str]:
    """A file outside the worktree is no part of the work, so a refusal there raises no doubt."""
    if not output.refused_edits:
        return []
    worktree = job.worktree
    changed = set()
    for name in job.clone.changed(worktree.change().project, start):
        folder = worktree.top if name.startswith("/") else worktree.root
        changed.add(folder / name.removeprefix("/"))
    doubts = []
    for edit in output.refused_edits:
        file = Path(os.path.realpath(worktree.root / printable(edit)))
        if file.is_relative_to(worktree.top) and file not in changed:
            path = file.relative_to(worktree.top).as_posix()
            doubts.append(f"The agent was not allowed to edit {path}, which is unchanged.")
    return list(dict.fromkeys(doubts))
