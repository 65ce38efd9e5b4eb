"""One run of the coding agent, and what it said and was refused."""

from sdd.delivery import programs
from sdd.delivery.account import AgentAccount
from sdd.delivery.job import DeliveryJob
from sdd.delivery.presets import agent_command
from sdd.errors import OutsideError

MAX_QUOTED_CHARACTERS = 200


def run_agent(job: DeliveryJob, brief: str, env: dict[str, str]) -> AgentAccount:
    worktree = job.worktree
    settings = job.base.settings
    agent = agent_command(settings, worktree.root)
    env = {**env, **agent.env, **job.clone.identity}
    job.tell(f"{agent.program} is at work in {worktree.root} (its output: {worktree.log})")
    result = programs.run(
        agent.argv, worktree.root, settings.agent_seconds, env, stdin=brief, log=worktree.log
    )
    last_words = result.tail.split("\n")[-1].strip()[:MAX_QUOTED_CHARACTERS]
    if result.code == 0:
        return AgentAccount(last_words)
    code = "agent-timeout" if result.code is None else "agent-failed"
    failure = OutsideError(code, f"The agent {result.ending}.", f"Its output is in {worktree.log}.")
    return AgentAccount(last_words, failure=failure)
