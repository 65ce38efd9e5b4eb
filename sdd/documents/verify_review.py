"""Who looked at the work, as a `verify-report.md` that sdd wrote says."""

import re
from dataclasses import dataclass

from sdd.documents.escape import unescaped
from sdd.documents.markdown import Document

_CRITERION = re.compile(r"- \*\*(?P<verdict>Met|Not met|Not reviewed):\*\*")
_APPROVAL = re.compile(r"(.+) approved this diff\. The checks then ran again|Approved by (.+?): ")


@dataclass(frozen=True)
class WorkReview:
    """All is empty or zero where the report doesn't say."""

    criteria: int = 0
    reviewed: int = 0
    needed_second_check: bool = False
    approver: str = ""


def work_review(report: str) -> WorkReview:
    document = Document(report)
    criteria = filter(None, map(_CRITERION.match, _lines_under(document, "acceptance criteria")))
    verdicts = [criterion["verdict"] for criterion in criteria]
    second_check = _lines_under(document, "second check")
    paragraphs = [line for line in second_check if not line.startswith("- ")]
    approver = ""
    for approval in filter(None, map(_APPROVAL.match, paragraphs)):
        approver = unescaped(approval[1] or approval[2])
    return WorkReview(
        criteria=len(verdicts),
        reviewed=len(verdicts) - verdicts.count("Not reviewed"),
        needed_second_check=bool(second_check),
        approver=approver,
    )


def _lines_under(document: Document, key: str) -> list[str]:
    """Without code blocks, which hold what the checks printed."""
    lines = []
    for heading in document.sections(key):
        if heading.level == 2:
            lines += document.prose[heading.body - 1 : heading.last]
    return lines
