"""What is put up for a second check, as its approver is shown it."""

from dataclasses import dataclass

from sdd.backlog.claims import Stage
from sdd.delivery.claiming import MAX_NOTE_CHARACTERS
from sdd.delivery.job import DeliveryJob
from sdd.delivery.verification import REPORT
from sdd.documents.markdown import Document
from sdd.project.change import Change
from sdd.project.project import CHANGES
from sdd.specs.archive_plan import SpecTexts, merged_diff, spec_diff
from sdd.specs.merge import merge

_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative")


@dataclass(frozen=True)
class Submission:
    name: str
    owner: str
    reasons: str  # Why it needs the check, as sentences.
    diffstat: str
    diff: str


def read_submission(job: DeliveryJob) -> Submission:
    claim, clone = job.claim, job.clone
    fork = clone.fork_point(claim.submitted, job.base.now.commit)
    plans = f"{job.base.project.prefix}openspec"
    report = f"{job.base.project.prefix}{CHANGES}/{job.name}/{REPORT}"

    def diff(*options: str) -> str:
        """The code comes first. The report is sdd's own, and no part of the work."""
        command = ("--no-literal-pathspecs", "diff", *_PLAIN, *options, fork, claim.submitted, "--")
        code = clone.git(*command, f":(exclude,literal){plans}")
        rest = clone.git(*command, f":(literal){plans}", f":(exclude,literal){report}")
        return "\n".join(filter(None, [code, rest]))

    return Submission(
        name=job.name,
        owner=claim.owner,
        reasons=_reasons(job),
        diffstat=diff("--stat=78"),
        diff=diff() + "\n",
    )


def requirements_diff(job: DeliveryJob) -> str:
    """What the archive will do to the specs. It follows the approval, so no commit has it yet."""
    submitted = Change(job.base.at(job.claim.submitted), job.name)
    project = submitted.project
    merged = merge(submitted)
    if not merged.errors:
        return merged_diff(project, merged)
    # This checkout may lack the history that the merge needs. The deltas still say what is meant.
    return spec_diff({path: SpecTexts(None, project.read(path)) for path in submitted.spec_paths})


def _reasons(job: DeliveryJob) -> str:
    """The claim's note has them, unless it was cut short or has been replaced since."""
    claim = job.claim
    is_first_note = claim.stage == Stage.AWAITING_APPROVAL and not claim.approver
    if is_first_note and len(claim.note) < MAX_NOTE_CHARACTERS:
        return claim.note
    submitted = Change(job.base.at(claim.submitted), job.name)
    report = Document(submitted.project.read(submitted.verification_path) or "")
    reasons = []
    for heading in report.sections("second check"):
        reasons += [line[2:] for line in report.content(heading) if line.startswith("- ")]
    return " ".join(reasons) or claim.note
