"""The markup that a model's own Markdown may not bring into a document."""

import re
from collections import Counter
from typing import Any

import pyromark

from sdd.documents.markdown import Document
from sdd.documents.pins import LINK, without_pins

# A link's definition, which no reader sees; and what would pass for front matter.
_UNSEEN_OR_FORGED = re.compile(
    r"^[ >]{0,8}\[[^\]\n]+\]:[ \t]*\S+(?:[ \t]+[\"'(].*)?$|^---\s*?\n(?i:status|reason) *:.*",
    re.MULTILINE,
)


def live_markup(document: Document) -> Counter[str]:
    """All that could hide text from a reviewer, or lead elsewhere, but for citations."""
    found = Counter(_UNSEEN_OR_FORGED.findall("\n".join(document.prose)))
    events: Any = pyromark.events(without_pins(document).encode(errors="replace").decode())
    for event in events:
        match event:
            case {"Html": html} | {"InlineHtml": html}:
                found[html.strip()] += 1
            case {"Start": {"Image": image}}:
                found[f"![…]({image['dest_url']})"] += 1
            case {"Start": {"Link": link}} if link["link_type"] not in ("Autolink", "Email"):
                spelled = f"[…]({link['dest_url']})"
                if link["title"] or not LINK.fullmatch(spelled):
                    found[spelled] += 1
    return found
