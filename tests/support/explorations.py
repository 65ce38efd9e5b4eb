"""What the tests of `sdd explore` share."""

from sdd.documents.markdown import Document

SAVED = "openspec/changes/renew-loans/exploration.md"
HEADINGS = [
    "## Exploration: Renew loans",
    "### Current State",
    "### Affected Areas",
    "### Approaches",
    "### Recommendation",
    "### Risks",
    "### Ready for Proposal",
]


def explore(repo, *args):
    return repo.sdd("explore", "renew a loan", "--change", "renew-loans", "--json", *args)


def headings(text):
    return [f"{'#' * heading.level} {heading.title}" for heading in Document(text).headings]
