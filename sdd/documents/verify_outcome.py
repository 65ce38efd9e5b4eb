"""How a verification ended, as its `verify-report.md` says, whichever tool wrote that."""

import re

from sdd.documents.markdown import Document

_OUTCOME_LINE = re.compile(r"^<!-- sdd:verified (\w+) -->\s*$", re.MULTILINE)
# Before that line was written, the outcome was the first of these words.
_BOLD_OUTCOME = re.compile(r"(?:\*\*|__)(Failed|Passed|Not tested)\.(?:\*\*|__)")
# Other tools write `**Verdict**: FAIL`, or the word under a heading.
_VERDICT = re.compile(
    r"^[#*\-\d. ]*+(?:(?:final|overall) )?(?:verdict|veredicto(?: final)?)\W*+"
    r"(pass|fail)(?:ed)?\b",
    re.IGNORECASE | re.MULTILINE,
)


def verification_outcome(report: str) -> str:
    """`passed`, `failed` or `untested`; "" if the report doesn't say."""
    document = Document(report)
    if outcomes := _OUTCOME_LINE.findall(report.removeprefix(document.bom)):
        return str(outcomes[-1])
    prose = "\n".join(document.prose)
    if bold := _BOLD_OUTCOME.search(prose):
        return "untested" if bold[1] == "Not tested" else bold[1].lower()
    if verdicts := _VERDICT.findall(prose):
        return f"{verdicts[-1].lower()}ed"
    return ""
