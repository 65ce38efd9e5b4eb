"""`sdd specify`: a spec for code that exists."""

import os
from dataclasses import replace

from sdd.agents.options import Options
from sdd.agents.session import offering_by_hand, perform
from sdd.checking.spec_advice import spec_command
from sdd.envelope import Envelope
from sdd.project.project import Project
from sdd.specifying.specifier import Specifier
from sdd.specs.delta_files import main_spec_path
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
    name = specifier.subject.capability
    spec = f"{main_spec_path(project, name)} by hand, with links to the code"
    with offering_by_hand(f"Or write {spec}, and run `{spec_command('confirm', name)}`."):
        envelope = perform(specifier, project, options or Options(), usage)
    return replace(envelope, usage=usage)
