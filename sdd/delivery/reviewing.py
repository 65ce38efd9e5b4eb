"""A team's review: the reviewer is asked and then, for risky work, perhaps the risk assessor."""

from sdd.agents.session import perform
from sdd.delivery.assessor import Assessor
from sdd.delivery.job import DeliveryJob
from sdd.delivery.reviewer import Reviewer
from sdd.delivery.verification import Opinion, Verification


def review_once(job: DeliveryJob, work: Verification, earlier: Opinion | None) -> Opinion:
    """Each role judges a commit once, however often the base moves: an `earlier` answer stands."""
    project = work.change.project
    opinion = earlier
    if not opinion:
        job.tell("reviewing")
        opinion = Opinion(perform(Reviewer(job, work), project, job.options, job.usage))

    reviewed = work.with_opinion(opinion)
    wants_assessment = job.base.settings.risk_review == "model" and reviewed.risks
    if not wants_assessment or reviewed.failures or opinion.assessment:
        return opinion

    job.tell("assessing the risk")
    assessment = perform(Assessor(job, reviewed), project, job.options, job.usage)
    if not assessment.is_safe:
        return Opinion(opinion.review, assessment.why)
    assessor = f"the risk assessor ({job.usage.model or job.usage.engine})"
    return Opinion(opinion.review, assessment.why, approver=assessor)
