"""The words that people try for a command, from other tools or as the opposite of one of ours."""

from collections.abc import Iterable

from sdd.wording import did_you_mean

# Spelling alone would answer `unblock` with `block`, which does the opposite.
_GUESSES = {
    "list": "status ls board backlog changes tickets queue next todo",
    "list --specs": "specs spec coverage",
    "list --archived": "log history",
    "show": "view cat read info open get describe",
    "show NAME --drift": "diff",
    "check": "validate lint drift review",
    "check --fix": "fix repair",
    "new": "add create change ticket draft",
    "explore": "ask investigate research",
    "survey": "search find grep",
    "ready": "unblock unpark unpause",
    "block": "park hold pause defer unready",
    "drop": "delete remove rm cancel abandon discard reject",
    "rename": "mv move",
    "plan": "design tasks",
    "revise": "edit amend",
    "claim": "assign take",
    "release": "unclaim unassign unlock free abort stop",
    "deliver": "run ship",
    "deliver NAME --resume": "resume continue retry",
    "apply": "start begin work build implement",
    "verify": "test",
    "archive": "done finish complete close merge sync",
    "confirm": "pin repin",
    "init": "setup install configure config update",
    "COMMAND --help": "help",
    "--version": "version",
}
# No command undoes these.
_BY_HAND = ("undo", "undrop", "unarchive", "reopen", "restore")


def suggest_command(word: str, commands: Iterable[str]) -> str:
    """A sentence that ends in a space, or nothing."""
    if word.casefold() in _BY_HAND:
        return "No command undoes a drop or an archive: restore the files with git. "
    for command, guesses in _GUESSES.items():
        if word.casefold() in guesses.split():
            return f"Did you mean `sdd {command}`? "
    return did_you_mean(word, commands)
