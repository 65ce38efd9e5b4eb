"""A release's templates as a project's overrides, each with a last line that says it was used."""

import json


def install(release, repo):
    for name, text in release.templates().items():
        repo.write({f"openspec/templates/{name}": text + _last_line(name)})
    repo.commit(message="Override every template")


def was_used(name, evidence):
    """Whether a template's last line is anywhere in some texts, results or requests."""
    return _mark(name) in json.dumps(evidence)


def _last_line(name):
    if name.endswith(".md"):
        return f"\n{_mark(name)}\n"
    # A comment, except in commands.yaml, where the indent makes it part of the last command.
    return f"    # {_mark(name)}\n"


def _mark(name):
    return f"overridden:{name}"
