"""`sdd specify`: a spec for code that exists."""

import os
from dataclasses import replace

from sdd.agents.options import Options
from sdd.agents.session import perform
from sdd.envelope import Envelope
from sdd.project.project import Project
from sdd.specifying.specifier import Specifier
from sdd.usage import Usage


def specify(
    capability: str,
    *paths: str | os.PathLike[str],
    change: str = "",
    directory: str | os.PathLike[str] = ".",
    options: Options | None = None,
) -> Envelope:
    """Write a change that states what the code does today. `paths` say where to start reading."""
    project = Project.find(directory)
    specifier = Specifier(project, capability, [os.fspath(path) for path in paths], change)
    usage = Usage()
    envelope = perform(specifier, project, options or Options(), usage)
    return replace(envelope, usage=usage)
