"""The `openai` engine on the real llama.cpp server, with a model that is too weak for the job.

They are skipped unless SDD_TEST_LLAMA names `llama-server`, and SDD_TEST_GGUF a model's file.
"""

import os
import socket
import subprocess
import time
from contextlib import suppress
from http.client import HTTPConnection

import pytest

pytestmark = pytest.mark.slow

CLEAR_ENDINGS = {"no-report", "answer-cut", "model-looping", "out-of-turns", "context-full"}


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """A function that starts the server with these flags, in place of any that it started."""
    program = os.environ.get("SDD_TEST_LLAMA")
    weights = os.environ.get("SDD_TEST_GGUF")
    if not (program and weights):
        pytest.skip("SDD_TEST_LLAMA and SDD_TEST_GGUF are not both set")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    monkeypatch.setenv("SDD_MODEL", "weak")
    started = []

    def stop():
        for process in started:
            process.kill()
            process.wait()

    def serve(*flags):
        stop()
        command = [program, "-m", weights, "--host", "127.0.0.1", "--port", str(port)]
        command += ["--api-key", "made-up-key", "-t", "1", "-np", "1", "--seed", "1", *flags]
        command += ["-fa", "off", "-ctk", "f32", "-ctv", "f32"]  # Far quicker on a plain CPU.
        with (tmp_path / "server.log").open("ab") as log:
            started.append(subprocess.Popen(command, stdout=log, stderr=log))
        while not is_ready(port):
            assert started[-1].poll() is None, (tmp_path / "server.log").read_text()
            time.sleep(0.2)

    yield serve
    stop()


def is_ready(port):
    with suppress(OSError):
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def explore(repo, *args):
    return repo.sdd("explore", "--change", "c", "--json", *args).json


def test_a_wrong_key_and_a_small_context_are_named_and_the_run_goes_on(repo, serve, monkeypatch):
    serve("-c", "512")
    with monkeypatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", "wrong")
        assert explore(repo, "renew loans")["error"]["code"] == "unauthorized"
    assert explore(repo, "--resume")["error"]["code"] == "context-full"

    serve("-c", "1400")  # The model may ramble until this is full.
    ended = explore(repo, "--resume", "--max-turns", "5")
    if "error" in ended:
        assert ended["error"]["code"] in CLEAR_ENDINGS and "--resume" in ended["error"]["fix"]
        assert repo.git("status", "--porcelain") == ""
    else:
        assert repo.read(ended["artifacts"][0]).startswith("## Exploration:")
