"""What the engines that call an API share: what a status means, and when to try again."""

import re
from collections.abc import Mapping
from contextlib import suppress

from sdd.agents.options import Observer
from sdd.errors import OutsideError

ATTEMPTS = 4
PROBE_SECONDS = 20
LONGEST_WAIT_SECONDS = 60
MAX_EXPLANATION = 1000

# Each engine adds the statuses whose fix names its own settings.
CODE_AND_FIX = {
    400: ("api-error", "Mend what the server names, or try another --model."),
    402: ("payment-required", "Add credit to the account, or raise its spend limit."),
    403: ("forbidden", "Check that this key may use this model."),
    429: ("rate-limited", "Wait a little."),
    529: ("overloaded", "Wait a little."),
}
OTHER_CODE_AND_FIX = ("api-error", "Try again later.")

Headers = Mapping[str, str]

# Every status from 500 up is retried too. An error inside a stream comes with the status 200.
_RETRYABLE_STATUSES = (200, 408, 409, 429)
# Low credit and a spend limit come as 400, and a monthly cap as 429.
_ABOUT_MONEY = re.compile(
    r"billing_error|credit.balance|spend(?:ing)?.(?:limit|cap)|usage.limit"
    r"|insufficient.(?:credit|quota)",
    re.IGNORECASE,
)


def lacks_money(status: int, body: object, headers: Headers) -> bool:
    """Whether a refusal stands for 402, whatever it came as."""
    if status == 429 and _forbids_retry(headers):
        return True
    will_pass = status == 429 and "retry-after" in headers
    return status in (400, 429) and bool(_ABOUT_MONEY.search(str(body))) and not will_pass


def may_pass(status: int, headers: Headers) -> bool:
    """Whether another try could end differently."""
    return not _forbids_retry(headers) and (status in _RETRYABLE_STATUSES or status >= 500)


def announce_retry(
    failure: OutsideError, attempt: int, headers: Headers, observer: Observer
) -> float:
    """Return the seconds to wait before the next attempt, or raise if there is to be none."""
    seconds = _seconds_to_wait(headers, attempt)
    if attempt >= ATTEMPTS or seconds > LONGEST_WAIT_SECONDS:
        raise failure from None
    observer.note(f"{failure} Trying again in {seconds:g} s.")
    return seconds


def model_refused(reason: str = "") -> OutsideError:
    message = "The model declined to answer."
    if reason:
        message = f"The model declined to answer ({reason})."
    return OutsideError("model-refused", message, "Reword the topic, or try another --model.")


def _seconds_to_wait(headers: Headers, attempt: int) -> float:
    """As long as the server asks; otherwise half a second, doubled at each attempt."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    return 2.0 ** (attempt - 2)


def _forbids_retry(headers: Headers) -> bool:
    return headers.get("x-should-retry", "").lower() == "false"
