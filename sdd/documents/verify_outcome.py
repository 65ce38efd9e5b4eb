"""How a verification ended, as its `verify-report.md` says, whichever tool wrote that."""

import re

from sdd.documents.markdown import Document

_OUTCOME_LINE = re.compile(r"^<!-- sdd:verified (\w+) -->\s*$", re.MULTILINE)
_JUDGED_LINE = re.compile(r"^<!-- sdd:judged v1 (\w+) -->\s*$", re.MULTILINE)
# Before those lines were written, the outcome was the first of these words.
_BOLD_OUTCOME = re.compile(r"(?:\*\*|__)(Failed|Passed|Not tested)\.(?:\*\*|__)")
# Other tools write `**Verdict**: FAIL`, or the word under a heading or in the next cell.
_LABELLED = (
    r"(?im)^(?:[^\w\n]|[_\d])*+(?:verification )?(?:{label})[\W_]*+"
    r"(?:(?P<passed>pass(?:ed)?|aprobado)"
    r"|fail(?:ed|ure|ing)?|not pass(?:ed)?|rejected|fallido|rechazado)(?![a-z])"
    r"(?!(?: tests)?[*:| ]+0\b)"  # Not a count, such as `Failed: 0`.
)
# The label that speaks for the whole report comes before one that may be for a part of it.
_VERDICT_LABELS = (
    "(?:final|overall) (?:verdict|status|result)|veredicto final",
    "verdict|veredicto",
)
_WEAK_LABEL = "status|result|outcome|estado|resultado"


def judged_line(digest: str) -> str:
    return f"<!-- sdd:judged v1 {digest} -->\n"


def judged_digest(report: str) -> str:
    """That of the diff which the report is about; "" if it doesn't say."""
    digests = _JUDGED_LINE.findall(report)
    return str(digests[-1]) if digests else ""


def verification_outcome(report: str) -> str:
    """`passed`, `failed` or `untested`; "" if the report doesn't say."""
    if not report:
        return ""
    document = Document(report)
    text = report.removeprefix(document.bom)
    if outcomes := _OUTCOME_LINE.findall(text):
        return str(outcomes[-1])
    prose = "\n".join(document.prose)
    bold = _BOLD_OUTCOME.search(prose)
    starts_line = bold and prose[bold.start() - 1 : bold.start()] in ("", "\n")
    if not starts_line and (verdict := _verdict(prose)):
        return verdict
    if bold:
        return "untested" if bold[1] == "Not tested" else bold[1].lower()
    # Front matter, a YAML block or a mere status can show a failure, but vouches for nothing.
    if "failed" in (_verdict(text), _last_outcome(prose, _WEAK_LABEL)):
        return "failed"
    if "Fix before archiving." in prose:  # How OpenSpec's verification ends when it fails.
        return "failed"
    return ""


def _verdict(text: str) -> str:
    for label in _VERDICT_LABELS:
        if outcome := _last_outcome(text, label):
            return outcome
    return ""


def _last_outcome(text: str, label: str) -> str:
    passes = re.findall(_LABELLED.format(label=label), text)
    if not passes:
        return ""
    return "passed" if passes[-1] else "failed"
