"""What sdd tells an editor beside a role's own words. `editors/notices.md` has the text."""

from sdd.backlog.handover import COMMIT_FIRST
from sdd.envelope import Envelope
from sdd.errors import SddError
from sdd.project.project import Project
from sdd.render import Templates

_MAX_OPENING = 2000  # Characters.


def saved_notice(project: Project, envelope: Envelope) -> str:
    """The report is saved by now, so a broken override mustn't make it look refused."""
    values = {
        "envelope": envelope,
        "keeps_nothing": project.config.sdd.store == "none",
        "is_uncommitted": COMMIT_FIRST in envelope.executive_summary,
    }
    try:
        return notice(project.templates, "saved", **values)
    except SddError as error:
        return f"{notice(Templates(), 'saved', **values)}\n\n{error} {error.fix}"


def with_project_named(text: str, project: Project) -> str:
    """At the end of the first paragraph, which is on the first page. No override can drop it."""
    naming = notice(Templates(), "project", root=project.root)
    opening, gap, rest = text.partition("\n\n")
    if len(opening) > _MAX_OPENING:
        return f"{naming}\n{text}"
    return f"{opening.rstrip()}\n{naming}{gap}{rest}"


def notice(templates: Templates, name: str, **values: object) -> str:
    return templates.entry("editors/notices.md", "notice", name, **values)
