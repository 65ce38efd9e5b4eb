"""Engram, a local memory server, as a place to keep documents."""

import json
import os
from http.client import HTTPException
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from sdd.errors import OutsideError

SECONDS = 10
_DAMAGED = "<!-- sdd: Engram did not keep this document whole -->\n"


class Engram:
    """Its address comes from the environment only: a repository must not choose where text goes."""

    def __init__(self, project: str, directory: str) -> None:
        port = os.environ.get("ENGRAM_PORT") or "7437"
        self.url = (os.environ.get("ENGRAM_URL") or f"http://127.0.0.1:{port}").rstrip("/")
        self.project, self.directory = project.lower(), directory
        health = self._ask("/health")
        if not isinstance(health, dict) or health.get("service") != "engram":
            raise self._failure("it is some other service")

    def read(self, key: str) -> str | None:
        """There is no look-up by key, and a search finds near misses too."""
        query = urlencode({"q": key, "project": self.project, "scope": "project", "limit": 20})
        found = self._ask(f"/search?{query}") or []
        exact = [hit for hit in found if isinstance(hit, dict) and hit.get("title") == key]
        text = self._content(exact[0]) if exact else None
        return None if not text or text.startswith(_DAMAGED) else text

    def save(self, key: str, text: str) -> None:
        """Engram truncates in silence, so the document is read back."""
        session = f"sdd-{self.project}"
        self._ask("/sessions", id=session, project=self.project, directory=self.directory)
        fields = {"session_id": session, "project": self.project, "title": key, "topic_key": key}
        fields |= {"type": "architecture", "scope": "project"}
        kept = self._content(self._ask("/observations", content=text, **fields))
        if kept.strip() != text.strip():
            self._ask("/observations", content=_DAMAGED + text, **fields)
            sizes = f"{len(kept.encode()):,} of {len(text.encode()):,} bytes"
            message = f"Engram truncated or altered {key}: it kept {sizes}."
            fix = "Upgrade Engram, whose limit was once 2,000 bytes, or use --store openspec."
            raise OutsideError("engram-truncated", message, fix)

    def _content(self, observation: Any) -> str:
        try:
            return str(self._ask(f"/observations/{int(observation['id'])}")["content"])
        except (KeyError, TypeError, ValueError):
            raise self._failure("its answer isn't an observation") from None

    def _ask(self, route: str, **body: str) -> Any:
        data = json.dumps(body).encode() if body else None
        try:
            request = Request(self.url + route, data, {"Content-Type": "application/json"})
            with build_opener(ProxyHandler({})).open(request, timeout=SECONDS) as response:
                return json.load(response)
        except (OSError, ValueError, HTTPException) as error:
            raise self._failure(str(error)) from None

    def _failure(self, cause: str) -> OutsideError:
        fix = "Start it with `engram serve`, check ENGRAM_PORT, or use --store openspec."
        return OutsideError("engram-failed", f"Engram at {self.url} can't be used: {cause}.", fix)
