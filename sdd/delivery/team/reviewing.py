"""A team's review: the reviewer is asked and then, for risky work, perhaps the risk assessor.

A no from either goes into the docket before anything else happens.
"""

from sdd.agents.session import perform
from sdd.delivery.job import DeliveryJob
from sdd.delivery.standing import fingerprint_work
from sdd.delivery.team.assessor import Assessor
from sdd.delivery.team.reviewer import Reviewer
from sdd.delivery.verification import Judged, Opinion, Verification


def review_once(job: DeliveryJob, work: Verification, tip: str, earlier: Opinion | None) -> Opinion:
    """Each role judges a commit once, however often the base moves: an `earlier` answer stands."""
    opinion = earlier or Opinion(_review(job, work, tip))
    reviewed = work.with_opinion(opinion)
    if reviewed.failures or opinion.assessment or not _is_for_assessor(job, reviewed):
        return opinion

    # Once it has said no, a person decides. Else any trifling edit would be another throw.
    refusals = job.docket.unanswered("assessor")
    if refusals:
        return Opinion(opinion.review, " ".join(refusals))

    job.tell("assessing the risk")
    assessment = perform(Assessor(job, reviewed), work.change.project, job.options, job.usage)
    if not assessment.is_safe:
        subject = fingerprint_work(job, tip)
        job.remember(job.docket.with_objections("assessor", [assessment.why], subject))
        return Opinion(opinion.review, assessment.why)
    assessor = f"the risk assessor ({job.usage.model or job.usage.engine})"
    return Opinion(opinion.review, assessment.why, approver=assessor)


def _review(job: DeliveryJob, work: Verification, tip: str) -> Judged:
    job.tell("reviewing")
    review = perform(Reviewer(job, work), work.change.project, job.options, job.usage)
    if review.failures:
        subject = fingerprint_work(job, tip)
        job.remember(job.docket.with_objections("reviewer", review.failures, subject))
    else:
        job.remember(job.docket.with_reviewer_answered())
    return review


def _is_for_assessor(job: DeliveryJob, work: Verification) -> bool:
    return job.base.settings.risk_review == "model" and bool(work.risks) and not work.for_a_person
