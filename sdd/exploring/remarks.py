"""A report's assumptions and cause, which a project's own template may have no place for."""

from typing import Any

from sdd.documents.escape import inline
from sdd.render import Templates


def render_with_remarks(templates: Templates, name: str, values: dict[str, Any]) -> str:
    """What the template leaves out is listed among the risks, which every version of it shows."""
    text = templates.render(name, **values)
    left_out = []
    cause = values.get("cause")
    if cause and inline(cause) not in text:
        left_out.append(f"Cause ({values['cause_footing']}): {cause}")
    for assumption in values["assumptions"]:
        if inline(assumption) not in text:
            left_out.append(f"Assumed: {assumption}")
    if not left_out:
        return text
    return templates.render(name, **dict(values, risks=[*values["risks"], *left_out]))
