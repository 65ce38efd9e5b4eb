"""`finish: pr`: opening the pull request, through `gh`."""

import shutil

from sdd import git
from sdd.delivery import programs
from sdd.delivery.base import Base
from sdd.delivery.clone import NETWORK_SECONDS
from sdd.delivery.job import DeliveryJob
from sdd.errors import OutsideError

MAX_PULL_REQUEST_CHARACTERS = 60_000


def require_gh(base: Base) -> None:
    if not base.clone.remote or not shutil.which("gh"):
        message = "`finish: pr` needs the `gh` program and `sdd.delivery.remote`."
        raise OutsideError("gh-missing", message, "Provide both, or set `finish: branch`.")


def open_pull_request(job: DeliveryJob, report: str) -> str:
    """Returns its address, or the branch's name if `gh` printed none."""
    argv = ["gh", "pr", "create", f"--base={job.base.branch}", f"--head={job.branch}"]
    argv += [f"--title={job.title}", "--body-file=-"]
    body = report[:MAX_PULL_REQUEST_CHARACTERS]
    result = programs.run(argv, job.clone.top, NETWORK_SECONDS, env=git.environment(), stdin=body)
    words = result.tail.split()
    if result.code != 0 and "already exists" not in result.tail:
        message = f"gh {result.ending}: {' '.join(words)}"
        raise OutsideError("gh-failed", message, "See `gh auth status`.")
    for word in reversed(words):
        if "://" in word:
            return word
    return job.branch
