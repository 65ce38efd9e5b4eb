"""What the reviewer and the risk assessor are told of the work: its documents, diff and checks."""

from sdd.delivery.job import DeliveryJob
from sdd.delivery.verification import Verification
from sdd.project.change import is_exploration
from sdd.project.project import Project

MAX_DIFF_CHARACTERS = 80_000
MAX_FILE_DIFF_CHARACTERS = MAX_DIFF_CHARACTERS // 2
MAX_REQUIREMENT_CHARACTERS = 20_000


def review_brief(job: DeliveryJob, work: Verification, risks: list[str]) -> str:
    """With `risks` it is the assessor's brief, and without them the reviewer's."""
    diff = ""
    omitted = []
    for path in work.paths:
        if len(diff) > MAX_DIFF_CHARACTERS:
            omitted.append(path)
            continue
        file_diff = _diff_to_show(job, work.change.project, path)
        if file_diff:
            diff += f"{file_diff}\n"
        else:
            omitted.append(path)
    brief = job.brief(
        "reviewer-brief", work.change, work=work, diff=diff, omitted=omitted, risks=risks
    )
    brief += _other_requirements(job, work)
    if not work.earlier_objections:
        return brief
    templates = job.base.now.templates
    objections = templates.render("prompts/earlier-objections.md", work=work)
    return f"{brief}\n{objections}"


def _other_requirements(job: DeliveryJob, work: Verification) -> str:
    """Outside the brief's template, so that no override of it can leave them out."""
    codebase = work.change.project.codebase
    visible = [each for each in work.links.unmentioned if not codebase.hidden(each.path)]
    if not visible:
        return ""
    shown = []
    others = []
    room = MAX_REQUIREMENT_CHARACTERS
    for requirement in visible:
        if len(requirement.text) <= room:
            shown.append(requirement)
            room -= len(requirement.text)
        else:
            others.append(requirement)
    templates = job.base.now.templates
    return "\n" + templates.render("prompts/other-requirements.md", shown=shown, others=others)


def _diff_to_show(job: DeliveryJob, project: Project, path: str) -> str:
    """One file's diff, or "" if the file is withheld from models or its diff is too long."""
    if project.codebase.hidden(path) or is_exploration(path):
        return ""
    path_from_top = path[1:] if path.startswith("/") else project.prefix + path
    plain_diff = ("diff", "--no-color", "--no-ext-diff", job.base.now.commit, "HEAD")
    file_diff = job.clone.git(*plain_diff, "--", path_from_top, cwd=project.top)
    if len(file_diff) >= MAX_FILE_DIFF_CHARACTERS:
        return ""
    return file_diff
