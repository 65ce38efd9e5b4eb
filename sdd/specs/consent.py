"""The edits that could lose someone's work. Each is refused until the user accepts it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from sdd.documents.commonmark import rendered_words
from sdd.documents.pins import digest
from sdd.documents.specs import Requirement, clean_name
from sdd.errors import SddError
from sdd.specs.comparison import difference, dropped_scenarios, plain_title
from sdd.specs.history import NO_HISTORY, SHALLOW, STACKED, UNCOMMITTED
from sdd.wording import in_words, shell_name, shell_word

_TOKEN_DIGITS = 8
_EDIT_FIRST = "Edit the delta until it says all that should hold. Then"


@dataclass(frozen=True)
class Consent:
    """What the user has accepted for a change. Each `confirm_` method raises unless it is here."""

    change: str
    given: Collection[str] | None = None  # Names or tokens. None if the command takes none.
    stored: Collection[str] = ()  # In the change's record: tokens only.
    used: dict[str, str] = field(default_factory=dict)  # The name of each token that was needed.

    def confirm_missing_removal(self, capability: str, name: str, similar_name: str) -> None:
        self._require(
            name,
            seen=similar_name,
            code="requirement-missing",
            message=f'The {capability} spec has no requirement "{name}" to remove.',
            advice=f'Did you mean "{similar_name}"? If it is gone already,',
        )

    def confirm_changed_removal(self, base: Requirement, now: Requirement) -> None:
        diff = difference(base, now, "then", "the spec now")
        newer = dropped_scenarios(now, base)
        self._require(
            now.name,
            seen=now.body,
            code="clash",
            message=f'"{now.name}" has changed since this delta removed it.{_loss(newer)}\n{diff}',
            advice="To remove it all the same,",
        )

    def confirm_clash(self, base: Requirement, now: Requirement, wanted: Requirement) -> None:
        lost = dropped_scenarios(now, wanted)
        lines = [
            f'This change and another both changed the same part of "{now.name}".{_loss(lost)}',
            difference(base, now, "before both", "the spec now"),
            difference(base, wanted, "before both", "this change"),
        ]
        self._require(
            now.name,
            seen=now.body,
            code="clash",
            message="\n".join(lines),
            advice=_EDIT_FIRST,
            lost=lost,
        )

    def confirm_reversal(self, now: Requirement, wanted: Requirement) -> None:
        diff = difference(now, wanted, "the spec now", "this change")
        lost = dropped_scenarios(now, wanted)
        reversal = f'This delta gives "{now.name}" the text that it had before an edit.'
        self._require(
            now.name,
            seen=now.body,
            code="clash",
            message=f"{reversal}{_loss(lost)}\n{diff}",
            advice="To keep that edit, take the requirement out of MODIFIED. To undo it,",
            lost=lost,
        )

    def confirm_dropped_scenarios(self, now: Requirement, titles: Sequence[str]) -> None:
        listed = ", ".join(f'"{title}"' for title in titles)
        self._require(
            now.name,
            seen=now.body,
            code="scenario-dropped",
            message=f'"{now.name}" would lose scenarios that the spec has: {listed}.',
            advice="MODIFIED replaces the whole requirement, so copy them in. To drop them,",
            lost=titles,
        )

    def confirm_unknown_base(
        self, doubt: str, now: Requirement, wanted: Requirement | None
    ) -> None:
        diff = difference(now, wanted, "the spec now", "this change")
        lost = dropped_scenarios(now, wanted) if wanted else []
        message = (
            f'Nothing records which text of "{now.name}" this delta was written against, and '
            f"{doubt}. It could undo another change.{_loss(lost)}\n{diff}"
        )
        if doubt == SHALLOW:
            code = "history-shallow"
            advice = "Run `git fetch --unshallow`. Or, if all of that is meant,"
        elif doubt == NO_HISTORY:
            code = "base-unknown"
            advice = (
                "`sdd check --fix` records it, unless an archived change edited it. "
                "Or, if all of that is meant,"
            )
        elif doubt == UNCOMMITTED:
            code = "base-unknown"
            advice = "If all of that is meant, record that with `sdd check --fix`, or"
        elif doubt == STACKED:
            code = "base-unknown"
            advice = "To keep that change's edit, copy it into this delta. To undo it,"
        else:
            code = "base-unknown"
            advice = _EDIT_FIRST
        self._require(now.name, seen=now.body, code=code, message=message, advice=advice, lost=lost)

    def confirm_retirement(self, capability: str, spec_text: str) -> None:
        self._require(
            capability,
            seen=spec_text,
            code="spec-emptied",
            message=f"This removes every requirement of {capability}.",
            advice="To retire the capability,",
        )

    def _require(
        self,
        name: str,
        *,
        seen: str,
        code: str,
        message: str,
        advice: str,
        lost: Sequence[str] = (),
    ) -> None:
        """Raise unless `name` is accepted. The fix is `advice`, ended by the ways to accept."""
        # A token holds only for the text and the loss that the user saw, so it is safe to store.
        words = " ".join(rendered_words(seen))
        token = _token(name, [words, *map(plain_title, lost)])
        given = {clean_name(accepted) for accepted in self.given or ()}
        tokens = {*given, *self.stored}
        as_first_released = _token(name, seen.split())
        if name in given or token in tokens or as_first_released in tokens:
            self.used[token] = name
            self.used[_token(name, [words])] = name  # It still holds once they are copied in.
            return
        change, subject = shell_name(self.change), shell_word(name)
        yaml_token = token.replace("'", "''")
        route = (
            f"run `sdd accept {change} {subject}`, "
            f"which adds `sdd_accept: ['{yaml_token}']` to the change's .openspec.yaml."
        )
        if self.given is not None:
            route = f"run `sdd archive {change} --accept {subject}`. To leave it open, {route}"
        raise SddError(code, message, f"{advice} {route}")


def _token(name: str, words: list[str]) -> str:
    return f"{name}@{digest(words)[:_TOKEN_DIGITS]}"


def scenarios_in_words(titles: Sequence[str]) -> str:
    noun = "scenario" if len(titles) == 1 else "scenarios"
    quoted = [f'"{title}"' for title in titles]
    return f"the {noun} {in_words(quoted)}"


def _loss(titles: Sequence[str]) -> str:
    """A diff may make a lost scenario look renamed, so it is said in words."""
    if not titles:
        return ""
    return f" The spec would lose {scenarios_in_words(titles)}."
