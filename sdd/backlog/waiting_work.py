"""What the last fetch shows of delivered work that waits for a person, and of the base."""

from collections.abc import Mapping
from dataclasses import replace

from sdd import git
from sdd.backlog import claims
from sdd.backlog.claims import Claim, Stage
from sdd.backlog.gate import Verdict
from sdd.backlog.handover import base_ref, ref_label
from sdd.cache import read_cache, write_cache
from sdd.errors import SddError
from sdd.project.project import CHANGES, Project
from sdd.wording import shell_name

_CACHE = "conflicts.json"
_CONFLICTED = 1  # Git before 2.38 can't try a merge in this way, and exits with another code.


def conflicting(
    project: Project, held: Mapping[str, Claim], verdicts: Mapping[str, Verdict]
) -> dict[str, Verdict]:
    """New verdicts for those whose branch awaits a person, and no longer merges into the base."""
    waiting = []
    for name, claim in held.items():
        awaits_person = claim.stage in (Stage.IN_REVIEW, Stage.AWAITING_APPROVAL)
        if awaits_person and name in verdicts and not claim.in_editor:
            waiting.append(claim)
    if not waiting:
        return {}
    try:
        settings = project.config.sdd.delivery
    except SddError:  # `sdd check` reports it.
        return {}

    base = base_ref(project, settings.base, settings.remote)
    folder = f"refs/remotes/{settings.remote}/sdd/" if settings.remote else "refs/heads/sdd/"
    layout = "--format=%(refname) %(objectname)"
    listing = git.attempt(project.root, "for-each-ref", layout, base, folder).stdout
    tips = dict(line.split(" ") for line in listing.split("\n")[:-1])
    pairs = {}
    for claim in waiting:
        branch = folder + claims.ref_key(project, claim.name)
        if base in tips and branch in tips:
            pairs[claim.name] = f"{tips[base]} {tips[branch]}"

    conflicts = _conflicts(project, list(pairs.values()))
    amended = {}
    for name, pair in pairs.items():
        if conflicts[pair]:
            amended[name] = _to_resume(project, held[name], verdicts[name], ref_label(base))
    return amended


def _conflicts(project: Project, pairs: list[str]) -> dict[str, bool]:
    """Each pair of commits is merged once, since `list` must be quick."""
    known = read_cache(project.root, _CACHE)
    answers = {pair: bool(known.get(pair)) for pair in pairs}
    for pair in answers.keys() - known.keys():
        trial = ("merge-tree", "--write-tree", "--no-messages", *pair.split())
        answers[pair] = git.attempt(project.root, *trial, env=git.OFFLINE).returncode == _CONFLICTED
    if not answers.keys() <= known.keys():
        write_cache(project.root, _CACHE, answers)
    return answers


def _to_resume(project: Project, claim: Claim, verdict: Verdict, base: str) -> Verdict:
    argument = shell_name(claim.name)
    resume = f"sdd deliver {argument} --resume"
    conflict = f"Its branch now conflicts with {base}"
    if claims.is_held_here(project, claim):
        return replace(verdict, reason=f"{conflict}. {verdict.reason}", next=resume)
    reason = f"{conflict}, so {claim.owner} runs `{resume}`. {verdict.reason}"
    return replace(verdict, reason=reason, next=f"sdd show {argument}")


def freshness(project: Project, *, is_fetched: bool) -> str:
    """What the board may lack of a shared backlog, as a sentence or two; "" if it is not shared."""
    try:
        settings = project.config.sdd.delivery
    except SddError:  # `sdd check` reports it.
        return ""
    if not settings.remote or not project.top:
        return ""
    if not is_fetched:
        return "Claims are as sdd last fetched them. `sdd list --fetch` updates them."
    base = base_ref(project, settings.base, settings.remote)
    if git.attempt(project.root, "rev-list", "-1", f"HEAD..{base}", "--", CHANGES).stdout:
        return f"The tickets are your checkout's, and {ref_label(base)} has newer ones: pull them."
    return ""
