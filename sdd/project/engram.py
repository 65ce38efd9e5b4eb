"""Engram, a local memory server, as a place to keep documents."""

import json
import os
from http import HTTPStatus
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from sdd.errors import OutsideError

DEFAULT_PORT = "7437"
TIMEOUT_SECONDS = 10
MAX_HITS = 20
_DAMAGE_MARK = "<!-- sdd: Engram did not keep this document whole -->\n"
_MOVED_MARK = "<!-- sdd: this document has moved -->\n"


class Engram:
    """Its address comes from the environment only: a repository must not choose where text goes."""

    def __init__(self, project: str, directory: str) -> None:
        port = os.environ.get("ENGRAM_PORT") or DEFAULT_PORT
        url = os.environ.get("ENGRAM_URL") or f"http://127.0.0.1:{port}"
        self.url = url.rstrip("/")
        self.project = project.lower()
        self.directory = directory
        health = self._request("/health")
        if not isinstance(health, dict) or health.get("service") != "engram":
            raise self._failure("it is some other service")

    def read(self, key: str) -> str | None:
        """The document under a key; None if there is none, or it was not kept whole."""
        observation = self._find(key)
        if observation is None:
            return None
        text = self._content(observation)
        if not text or text.startswith((_DAMAGE_MARK, _MOVED_MARK)):
            return None
        return text

    def save(self, key: str, text: str) -> None:
        """Engram truncates in silence, so the document is read back."""
        session = f"sdd-{self.project}"
        self._request("/sessions", id=session, project=self.project, directory=self.directory)
        observation = self._post_observation(session, key, text)
        kept = self._content(observation)
        if kept.strip() == text.strip():
            return
        # Marked, so that no later run takes the part for the whole.
        self._post_observation(session, key, _DAMAGE_MARK + text)
        sizes = f"{len(kept.encode()):,} of {len(text.encode()):,} bytes"
        message = f"Engram truncated or altered {key}: it kept {sizes}."
        fix = "Upgrade Engram, whose limit was once 2,000 bytes, or use --store openspec."
        raise OutsideError("engram-truncated", message, fix)

    def retire(self, key: str, new_key: str) -> None:
        """Leave a pointer in the place of a document, which then reads as absent."""
        self.save(key, f"{_MOVED_MARK}It is now under {new_key}.")

    def _find(self, key: str) -> dict[str, Any] | None:
        """There is no look-up by key, and a search finds near misses too."""
        query = {"q": key, "project": self.project, "scope": "project", "limit": MAX_HITS}
        hits = self._request(f"/search?{urlencode(query)}") or []
        if not isinstance(hits, list):
            raise self._failure("its answer to a search isn't a list")
        for hit in hits:
            if isinstance(hit, dict) and hit.get("title") == key:
                return hit
        return None

    def _post_observation(self, session: str, key: str, text: str) -> Any:
        return self._request(
            "/observations",
            content=text,
            session_id=session,
            project=self.project,
            title=key,
            topic_key=key,
            type="architecture",
            scope="project",
        )

    def _content(self, observation: Any) -> str:
        try:
            number = int(observation["id"])
            stored = self._request(f"/observations/{number}")
            return str(stored["content"])
        except (KeyError, TypeError, ValueError, OverflowError):
            raise self._failure("its answer isn't an observation") from None

    def _request(self, route: str, **body: str) -> Any:
        """A POST if there is a body, else a GET. It never goes through a proxy."""
        data = json.dumps(body).encode() if body else None
        try:
            request = Request(self.url + route, data, {"Content-Type": "application/json"})
            opener = build_opener(ProxyHandler({}))
            with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                return json.load(response)
        except HTTPError as error:
            if route.startswith("/search") and _is_unknown_project(error):
                return None
            raise self._failure(str(error)) from None
        except (OSError, ValueError, HTTPException, RecursionError) as error:
            raise self._failure(str(error)) from None

    def _failure(self, cause: str) -> OutsideError:
        fix = "Start it with `engram serve`, check ENGRAM_PORT, or use --store openspec."
        return OutsideError("engram-failed", f"Engram at {self.url} can't be used: {cause}.", fix)


def _is_unknown_project(error: HTTPError) -> bool:
    """Engram's answer until a project has data. Any other 404 is a failure."""
    try:
        return error.code == HTTPStatus.NOT_FOUND and b"unknown_project" in error.read()
    except (OSError, HTTPException):
        return False
