"""A claimed change can't be revised. Each refusal names the route that its claim leaves open."""

from sdd.backlog.claims import Claim, Stage, is_held_here, read_claims, ref_key
from sdd.errors import SddError
from sdd.project.project import Project
from sdd.wording import shell_name


def require_unclaimed(project: Project, name: str) -> None:
    claim = read_claims(project).get(name)
    if not claim:
        return
    holder = "You hold" if is_held_here(project, claim) else f"{claim.owner} holds"
    message = f"{holder} {name}, and the work goes by its documents as they are."
    raise SddError("claimed", message, _route(project, claim))


def refuse_if_handed_over(project: Project, name: str) -> None:
    """A delivery archives the change on its branch, and so before anyone has reviewed it."""
    if name in project.changes() or not project.archive_folder(name):
        return
    claim = read_claims(project).get(name)
    if claim and claim.started:
        message = f"{name} is archived in this checkout, and its delivery is still claimed."
        fix = f"If it is merged, start a new change. {_route(project, claim)}"
        raise SddError("already-archived", message, fix)


def _route(project: Project, claim: Claim) -> str:
    name = shell_name(claim.name)
    if claim.stage == Stage.UNREADABLE:
        return f"Upgrade sdd. Or, if it is abandoned, run `sdd release {name} --force`."
    run = "run"
    if not is_held_here(project, claim):
        run = f"have {claim.owner} run"
    if not claim.started:
        again = "apply" if claim.in_editor else "claim"
        return (
            f"First {run} `sdd release {name}`. Then revise it on the base branch, "
            f"commit that there, and {run} `sdd {again} {name}` again."
        )
    route = (
        "To have the work changed, add a criterion to the ticket on the base branch by hand, "
        f"run `sdd ready {name}`, and commit and push that. "
        f"Or push a commit of your own to sdd/{ref_key(project, claim.name)}. "
        f"Then {run} `sdd deliver {name} --resume`."
    )
    if claim.stage == Stage.WORKING:
        return f"Wait for its delivery to stop. {route}"
    return route
