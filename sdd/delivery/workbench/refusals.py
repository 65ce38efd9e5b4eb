"""Commands that would test something other than the work, or that can't run in it."""

import os

from sdd.delivery.repository.base import Base
from sdd.delivery.shell.shell_text import missing_programs
from sdd.delivery.workbench.command_paths import programs_left_behind, reached_paths, shell_scripts
from sdd.delivery.workbench.environment import WorkEnvironment
from sdd.delivery.workbench.links import links_out_of_work
from sdd.errors import OutsideError, SddError
from sdd.wording import join_names


def reaching_commands(environment: WorkEnvironment) -> list[str]:
    """A fault for each command whose own words lead to another checkout."""
    faults = []
    for command in environment.setup + environment.base.settings.checks:
        for path in _reached(environment, command)[:1]:
            faults.append(_naming_fault(environment, f"`{command}`", path))
    return faults


def reaching_files(environment: WorkEnvironment) -> list[str]:
    """A fault for each script or link of the work that leads to another checkout."""
    faults = []
    for command in environment.setup + environment.base.settings.checks:
        for name, text in shell_scripts(command, environment.root):
            # A relative path may follow a `cd`.
            paths = list(filter(os.path.isabs, _reached(environment, text)))
            if paths:
                faults.append(_naming_fault(environment, name, paths[0]))
    return list(dict.fromkeys(faults)) + _reaching_links(environment)


def _reached(environment: WorkEnvironment, text: str) -> list[str]:
    env = {**environment.for_checks(), "PWD": str(environment.root)}
    return reached_paths(text, environment.root, env, environment.checkouts)


def _naming_fault(environment: WorkEnvironment, culprit: str, path: str) -> str:
    root = environment.root
    relative_path = os.path.relpath(environment.checkouts.twin(root / path), root.resolve())
    return (
        f"{culprit} names a path in another checkout, so it would not use the work. "
        f"Commands run in the work's root: write `{relative_path}` for that path."
    )


def _reaching_links(environment: WorkEnvironment) -> list[str]:
    links = links_out_of_work(
        environment.root, environment.tracked_links, environment.for_checks(), environment.checkouts
    )
    if not links:
        return []
    names = [str(link).removeprefix(f"{environment.top}{os.sep}") for link in links]
    return [
        f"The checks would follow {join_names(names)} into another checkout, and test that. "
        "Make a committed link relative, and have `sdd.delivery.setup` install packages, as "
        "`npm ci` does, rather than link to them."
    ]


def refuse_reaching_commands(environment: WorkEnvironment) -> None:
    faults = reaching_commands(environment)
    if faults:
        raise SddError("check-outside-work", " ".join(faults), how_to_configure(environment.base))


def refuse_reaching_files(environment: WorkEnvironment) -> None:
    """Once there is work, the file may be the agent's, and it gets the chance to mend it."""
    faults = reaching_files(environment)
    if faults and not environment.holds_work:
        fix = f"An edit counts once it is committed to {environment.base}."
        raise SddError("check-outside-work", " ".join(faults), fix)


def refuse_missing_programs(environment: WorkEnvironment) -> None:
    base, root = environment.base, environment.root
    checks = base.settings.checks
    missing = missing_programs(checks, root, environment.for_checks())
    missing += programs_left_behind(checks, root, base.project.root, environment.checkouts)
    for program in missing:
        is_relative_path = os.path.dirname(program) and not os.path.isabs(program)
        if not is_relative_path:
            way = "Install it outside the checkout, or activate the environment that has it"
        elif base.clone.ask("ls-tree", base.now.commit, "--", program, cwd=root):
            continue  # The work has removed it, and the agent must bring it back.
        elif environment.checkouts.is_tool((base.project.root / program).parent):
            way = "Activate that environment before you run sdd, and leave it out of the check"
        else:
            way = "Commit it"
        message = f"The checks need `{program}`, which a fresh checkout doesn't have."
        fix = f"{way}; or add a command that installs it to `sdd.delivery.setup`."
        raise OutsideError("check-missing", message, f"{fix} {how_to_configure(base)}")


def how_to_configure(base: Base) -> str:
    return f"An edit to {base.now.config_path} counts once it is committed to {base}."
