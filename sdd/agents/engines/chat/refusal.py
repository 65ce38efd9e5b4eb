"""What a server's error means. Servers agree on little here, so its words count too."""

import re
from dataclasses import dataclass, field

from sdd.agents.engines import api_faults
from sdd.errors import OutsideError

ENLARGE_THE_CONTEXT = (
    "Give the model a larger context (-c for llama-server, OLLAMA_CONTEXT_LENGTH for Ollama), "
    "or use another --model."
)

_CODE_AND_FIX = api_faults.CODE_AND_FIX | {
    401: ("unauthorized", "Check OPENAI_API_KEY."),
    404: ("unknown-model", "Check --model, `sdd.model`, and OPENAI_BASE_URL with its /v1."),
    413: ("context-full", ENLARGE_THE_CONTEXT),
    503: ("overloaded", "Wait a little."),
}
_TURN_TOOLS_ON = "Turn tool calls on in the server, or use a --model that can make them."
_STATUS_BY_WORDS = {
    r"context.(?:length|size|window|overflow)|maximum.(?:model|context).length"
    r"|(?:prompt|input) is too long|exceeds the maximum number of tokens": 413,
    r"invalid.api.key|authentication.error": 401,
    r"model.not.found|not a valid model|unexpected endpoint": 404,
    r"rate.limit|insufficient.quota": 429,
}
_ABOUT_TOOLS = re.compile(
    r"enable-auto-tool-choice|requires --jinja|not support tools|support tool use", re.IGNORECASE
)


@dataclass
class Refusal(Exception):
    """An error from the server. `status` is 200 if it came in place of an answer, or amid one."""

    status: int
    body: object
    headers: api_faults.Headers = field(default_factory=dict)

    @property
    def may_pass(self) -> bool:
        return not self._is_about_tools and api_faults.may_pass(self._status_meant, self.headers)

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, str(self.body), re.IGNORECASE))

    def failure(self, host: str) -> OutsideError:
        code, fix = _CODE_AND_FIX.get(self._status_meant, api_faults.OTHER_CODE_AND_FIX)
        message = f"{host} answered {self._status_given}: {self._explanation}."
        if self._is_about_tools:
            code, fix = "no-tool-calls", _TURN_TOOLS_ON
        if code == "context-full":
            message = f"The model's context is too small. {message}"
        return OutsideError(code, message, fix)

    @property
    def _is_about_tools(self) -> bool:
        return bool(_ABOUT_TOOLS.search(str(self.body)))

    @property
    def _status_given(self) -> int:
        match self.body:
            case {"code": int(code)} if self.status == 200 and 400 <= code < 600:
                return code
        return self.status

    @property
    def _status_meant(self) -> int:
        status = self._status_given
        if status in (200, 400, 422, 500):  # These say only that something is wrong.
            status = self._status_by_words() or status
        if api_faults.lacks_money(status, self.body, self.headers):
            return 402
        return 400 if status == 422 else status

    def _status_by_words(self) -> int:
        for words, status in _STATUS_BY_WORDS.items():
            if self.mentions(words):
                return status
        return 0

    @property
    def _explanation(self) -> str:
        match self.body:
            case {"message": str(words)} | {"detail": str(words)} if words:
                pass
            case _:
                words = str(self.body or "no reason given")
        return " ".join(words.split())[: api_faults.MAX_EXPLANATION].rstrip(".")
