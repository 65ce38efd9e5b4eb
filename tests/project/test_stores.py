"""The stores, against a loopback server that keeps Engram's documented contract."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from revisions import SHORTER, revised
from scripts import READ, explored, proposed

KEYS = ["sdd/renew-loans/explore", "sdd/renew-loans/proposal"]


class Engram(BaseHTTPRequestHandler):
    def do_GET(self):
        url, saved = urlsplit(self.path), self.server.saved
        if url.path == "/health":
            return self.answer(200, {"status": "ok", "service": "engram"})
        if url.path == "/search":
            if not saved:
                return self.answer(404, {"error": "no such project", "code": "unknown_project"})
            words = re.findall(r"\w+", parse_qs(url.query)["q"][0])
            hits = [o for o in saved.values() if all(w in o["title"] + o["content"] for w in words)]
            return self.answer(200, [hit | {"content": "a preview"} for hit in hits][::-1] or None)
        return self.answer(200, [*saved.values()][int(url.path.rpartition("/")[2])])

    def do_POST(self):
        body, server = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server
        if self.path == "/sessions":
            server.sessions.add(body["id"])
            return self.answer(201 if body["project"] else 400, {})
        if body["session_id"] not in server.sessions or server.failing:
            return self.answer(500, {"error": "no"})
        content = re.sub("<private>.*?</private>", "[REDACTED]", body["content"])
        content = content.encode()[: server.limit].decode(errors="ignore").strip()
        number = server.saved.get(body["topic_key"], {"id": len(server.saved)})["id"]
        server.saved[body["topic_key"]] = body | {"id": number, "content": content}
        return self.answer(201, {"id": number, "status": "saved"})

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def engram(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Engram) as server:
        server.saved, server.sessions, server.limit, server.failing = {}, set(), 50_000, False
        monkeypatch.setenv("ENGRAM_PORT", str(server.server_port))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_engram_keeps_both_documents_and_the_project_gets_no_file(repo, model, engram):
    repo.commit({"openspec/config.yaml": "sdd:\n  store: engram\n"})
    model.will(READ, explored(), READ, explored(current_state="A near miss."), proposed())
    repo.sdd("explore", "renew", "--change", "renew-loans")
    repo.sdd("explore", "renew", "--change", "renew-loans-later")
    result = repo.sdd("propose", "renew-loans", "--json").json
    assert "set once" in model.told() and "near miss" not in model.told()
    assert "The gate and delivery need files" in result["executive_summary"]
    assert [engram.saved[key]["type"] for key in KEYS] == ["architecture"] * 2
    assert repo.git("status", "--porcelain") == ""
    assert "Renewing adds 14 days" in repo.sdd("show", "renew-loans").out
    for command in ("ready", "claim", "deliver"):
        assert repo.sdd(command, "renew-loans", "--json").json["error"]["code"] == "needs-files"


def test_hybrid_does_both(repo, model, engram):
    model.will(READ, explored(), proposed())
    assert len(repo.sdd("new", "renew-loans", "--store", "hybrid", "--json").json["artifacts"]) == 4
    ticket = repo.read("openspec/changes/renew-loans/proposal.md")
    assert engram.saved[KEYS[1]]["content"] == ticket.strip()


@pytest.mark.parametrize(("store", "file_count"), [("engram", 0), ("hybrid", 1)])
def test_a_revision_goes_where_the_documents_are_kept(repo, model, engram, store, file_count):
    model.will(READ, explored(), proposed(), revised(SHORTER[0]))
    repo.sdd("new", "renew-loans", "--store", store)
    result = repo.sdd("revise", "renew-loans", "Shorter", "--store", store, "--json").json
    assert result["artifacts"][file_count:] == [f"engram:{KEYS[1]}"]
    assert "Renewing adds 7 days" in engram.saved[KEYS[1]]["content"]
    assert len(list(repo.root.glob("openspec/changes/*/proposal.md"))) == file_count


def test_none_hands_over_both_documents_and_writes_nothing(repo, model):
    model.will(READ, explored(), proposed())
    result = repo.sdd("new", "renew-loans", "--store", "none")
    assert "## Exploration: Renew loans" in result.out and "## Acceptance Criteria" in result.out
    assert repo.git("status", "--porcelain") == ""


def test_an_engram_that_is_down_is_reported_before_any_token_is_spent(repo, model, engram):
    engram.shutdown()
    engram.server_close()
    result = repo.sdd("new", "renew-loans", "--store", "engram", "--json")
    assert (result.code, result.json["error"]["code"], model.requests) == (3, "engram-failed", [])


@pytest.mark.parametrize("limit, failing", [(200, False), (50_000, True)])
def test_a_bad_save_is_an_error_that_hands_over_the_document(repo, model, engram, limit, failing):
    engram.limit, engram.failing = limit, failing
    model.will(READ, explored(), proposed())
    result = repo.sdd("explore", "renew", "--change", "renew-loans", "--store", "engram")
    assert result.code == 3 and "### Ready for Proposal" in result.out
    engram.limit, engram.failing = 50_000, False
    assert repo.sdd("propose", "renew-loans", "--store", "engram").code == 0
    assert "### Ready for Proposal" in model.told()
