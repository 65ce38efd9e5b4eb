"""The `openai` engine: any Chat Completions server. Only the environment says which."""

import os
from urllib.parse import urlsplit

from sdd.agents.choice import require_model
from sdd.agents.loop import TurnLoop
from sdd.agents.run import Engine, EngineRun
from sdd.agents.transcript import Transcript
from sdd.errors import OutsideError

DEFAULT_MODEL = ""
OPENAI_ADDRESS = "https://api.openai.com/v1"
NO_KEY = "none"  # The SDK insists on a key, and most local servers ignore it.


def available() -> bool:
    return bool(_variable("OPENAI_API_KEY") or _variable("OPENAI_BASE_URL"))


def require_access() -> None:
    from sdd.agents.engines.chat.connection import ChatServer  # It loads the SDK.

    ChatServer(_address(), _key()).probe()


def start(run: EngineRun) -> Engine:
    from sdd.agents.engines.chat.completions import Completions
    from sdd.agents.engines.chat.connection import ChatServer

    address = _address()
    _bind_to_server(run.transcript, address)
    key = _key()
    require_model("openai", run.transcript.model)
    return TurnLoop(Completions(ChatServer(address, key), run), run)


def _bind_to_server(transcript: Transcript, address: str) -> None:
    """A run that is resumed in another terminal must not go to OpenAI for want of a variable."""
    began_elsewhere = transcript.server not in ("", _host(OPENAI_ADDRESS))
    if began_elsewhere and "OPENAI_BASE_URL" not in os.environ:
        message = f"The run began on {transcript.server}, and OPENAI_BASE_URL is no longer set."
        raise OutsideError("no-credentials", message, "Set it again.")
    transcript.server = _host(address)


def _address() -> str:
    """One that is blank or malformed was meant for some server, so OpenAI's doesn't stand in."""
    address = os.environ.get("OPENAI_BASE_URL", OPENAI_ADDRESS).strip()
    if not _host(address):
        message = "OPENAI_BASE_URL is not an http or https address."
        fix = "Write it like http://localhost:8080/v1, or unset it to use OpenAI."
        raise OutsideError("no-credentials", message, fix)
    return address


def _host(address: str) -> str:
    """The host and the port, without any password; "" if it is no web address."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https"):
        return ""
    return parts.netloc.rpartition("@")[2]


def _key() -> str:
    key = _variable("OPENAI_API_KEY")
    if not key and _host(_address()) == _host(OPENAI_ADDRESS):
        fix = "Set OPENAI_API_KEY or, for a local server, OPENAI_BASE_URL."
        raise OutsideError("no-credentials", "There is no OpenAI key.", fix)
    if not (key.isascii() and key.isprintable()):
        message = "OPENAI_API_KEY holds a character that no key has."
        raise OutsideError("no-credentials", message, "Copy the key again.")
    return key or NO_KEY


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
