"""`sdd apply` for a person: the documents and the steps, in place of an agent's brief."""

from sdd.backlog.drift import drifted
from sdd.cli.board import print_documents
from sdd.cli.output import print_markdown, say
from sdd.documents.escape import code
from sdd.documents.markdown import Document
from sdd.documents.pins import without_pins
from sdd.project.change import Change
from sdd.project.project import Project
from sdd.wording import shell_name


def print_assignment(name: str, directory: str) -> None:
    project = Project.find(directory)
    change = Change(project, project.require_open(name))
    argument = shell_name(change.name)

    documents = {}
    for path in change.paths_used_as("terms", "guidance"):
        if text := project.read(path):
            documents[path] = without_pins(Document(text))
    print_documents(documents, change.folder)

    steps = ["Build what the ticket says, with tests, on this branch."]
    if drifted(change):
        steps.insert(0, f"Read `sdd show {argument} --drift`, since the cited code has moved on.")
    if change.tasks:
        steps.append(f"Tick each task in {code(change.path('tasks'))} when it is done.")
    steps.append(f"Run `sdd verify {argument}`, and mend what it reports.")
    steps.append(f"Run `sdd archive {argument}`, then commit the work and merge it.")
    numbered = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    rule = "The work is judged by these documents, so edit only their links and tick their tasks."
    say("")
    print_markdown(f"# What to do\n\n{numbered}\n\n{rule}")
    say("")
    # Some editors run their agent's commands in a terminal.
    say(f"A coding agent must follow the brief that `sdd apply {argument} --json` prints.")
