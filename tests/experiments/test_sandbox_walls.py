"""What a command can and can't reach, tried on files and servers that these tests make."""

import os
import select
import socket
import subprocess
import sys
import time
import uuid
import venv
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from editing import connected

from sdd.editors.server import mcp_server
from sdd.experiments import sandbox as sandboxing
from sdd.experiments.supervision import MEGABYTE

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only bubblewrap has mounts")


@pytest.fixture
def lab(repo, sandbox):
    with connected(mcp_server(repo.root, experiments=True)) as editor:
        yield editor


def limit(monkeypatch, **limits):
    monkeypatch.setattr(sandboxing, "LIMITS", replace(sandboxing.LIMITS, **limits))


def test_the_copy_holds_what_may_be_read_and_lasts_from_run_to_run(repo, lab):
    hidden = {".env": "a", "build/out": "b", "private/notes": "c", "id_rsa": "d"}
    config = {".gitignore": "build/\n", "openspec/config.yaml": "sdd: {exclude: [private/]}"}
    repo.commit(hidden | config)
    repo.write({"untracked.txt": "new"})
    (repo.root / "alias.py").symlink_to("src/fines.py")
    before = repo.git("status", "--porcelain", "--ignored")

    assert lab.gets("run", command="ls -A | LC_ALL=C sort | xargs; head -1 alias.py") == (
        "Run 1, in a fresh copy: exit code 0.\n"
        ".gitignore README.md alias.py openspec src tests untracked.txt\ndef fine(days_late):"
    )
    lab.gets("run", command="rm -r src", files={"a/b.txt": "  kept \n"})
    assert (
        lab.gets("run", command="wc -c <a/b.txt | xargs; test -d src") == "Run 3: exit code 1.\n8"
    )
    assert "exit code 0" in lab.gets("run", command="test -d src -a ! -e a", fresh=True)
    assert repo.git("status", "--porcelain", "--ignored") == before

    lab.gets("run", command="touch left")
    repo.write({"src/fines.py": "mended"})
    assert lab.gets("run", command="cat src/fines.py left 2>/dev/null").endswith("1.\nmended")


def test_nothing_outside_is_read_written_or_inherited(repo, lab, isolated, tmp_path, monkeypatch):
    monkeypatch.setenv("AMBIENT", "canary")
    (isolated / "diary").write_text("canary")
    (tmp_path / "beside").write_text("canary")
    repo.write({".env": "canary"})
    (repo.root / "link").symlink_to(isolated / "diary")
    files = f"{isolated}/diary ~/diary {tmp_path}/beside {repo.root}/.env link /proc/*/environ"
    written = f"{isolated}/new {tmp_path}/new {repo.root}/new"
    output = lab.gets("run", command=f"env; cat {files}; touch {written}; echo over")
    assert output.endswith("over") and "canary" not in output
    assert not any(map(os.path.exists, written.split()))


def test_no_server_outside_is_reached(lab):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        ports = tcp.getsockname()[1], udp.getsockname()[1]
        command = "echo >/dev/tcp/127.0.0.1/{}; echo >/dev/udp/127.0.0.1/{}; echo over"
        assert lab.gets("run", command=command.format(*ports)).endswith("over")
        assert select.select([tcp, udp], [], [], 0)[0] == []


def test_a_file_is_never_written_through_a_link_or_outside(lab, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "file").write_text("as it was")
    lab.gets("run", command=f"ln -s {outside} folder; ln -s {outside}/file file")
    for path in ("folder/file", "../file", f"{outside}/file", "src", "README.md/a", ".", "a\nb"):
        lab.refused("run", command="true", files={path: "changed"})
    assert lab.gets("run", command="cat file", files={"file": "changed"}).endswith("changed")
    assert [file.read_text() for file in outside.iterdir()] == ["as it was"]


@on_linux
def test_the_projects_environment_is_readable_and_imports_the_copy(repo, lab):
    venv.create(repo.root / ".venv", symlinks=True)
    site = next(repo.root.glob(".venv/lib/*/site-packages")).relative_to(repo.root)
    repo.write(
        {
            "lib/shelf.py": "WHERE = 'checkout'",
            f"{site}/editable.pth": f"{repo.root}/lib\n",
            f"{site}/helper.py": "def fail(): raise KeyError",
            f"{site}/credentials.json": "canary",
            ".venv/pip.conf": "canary",
        }
    )
    command = "python -c 'import helper, json, shelf; print(shelf.WHERE, json, helper)'"
    output = lab.gets("run", command=command, files={"lib/shelf.py": "WHERE = 'copy'"})
    assert "\ncopy <module 'json'" in output and f"from '{site}/helper.py'" in output
    assert str(repo.root) not in output

    output = lab.gets("run", command=f"cat .venv/pip.conf {site}/cred*; touch {site}/new")
    assert "canary" not in output and "Read-only" in output
    assert "installed" in lab.refused("run", command="true", files={f"{site}/helper.py": ""})


def test_a_link_that_poses_as_an_environment_lends_nothing(repo, lab, isolated):
    (isolated / "pyvenv.cfg").write_text(f"home = {isolated}/bin")
    (isolated / "diary").write_text("canary")
    for name in (".venv", "node_modules"):
        (repo.root / name).symlink_to(isolated)
    assert "canary" not in lab.gets("run", command="cat .venv/diary node_modules/diary")


@pytest.mark.parametrize(
    ("limits", "command", "reason"),
    [
        ({"seconds": 3}, "sleep 60", "it ran for over 3 s"),
        ({"output": MEGABYTE // 4}, "seq 100000; sleep 60", "it printed over 0.25 MB"),
        ({"processes": 20}, "for n in {1..30}; do sleep 60 & done; wait", "over 20 processes"),
        (
            {"memory": 40 * MEGABYTE},
            "for n in {1..12}; do (printf -v x %4000000s; sleep 60; :) & done; wait",
            "it took over 40 MB of memory",
        ),
    ],
)
def test_a_command_is_stopped_at_a_limit(lab, monkeypatch, limits, command, reason):
    limit(monkeypatch, **limits)
    first_line, _, output = lab.gets("run", command=command).partition("\n")
    assert "stopped, because" in first_line and reason in first_line
    assert len(output) < 6100


@on_linux
def test_no_one_process_or_file_passes_its_limit(lab, monkeypatch):
    limit(monkeypatch, memory=30 * MEGABYTE, disk=MEGABYTE, scratch=MEGABYTE // 2)
    assert "exit code 0" not in lab.gets("run", command="printf -v x %60000000s")
    fill = "(head -c 2000000 /dev/zero >{0}; :) 2>/dev/null; wc -c <{0}"
    assert lab.gets("run", command=fill.format("/tmp/big")).endswith(str(MEGABYTE // 2))
    assert lab.gets("run", command=fill.format("big")).endswith(str(MEGABYTE))


def test_no_process_outlives_its_command(lab):
    name = uuid.uuid4().hex
    lab.gets("run", command=f"(exec -a {name} sleep 60) & disown; sleep 0.2")
    assert not [each for each in psutil.process_iter(["cmdline"]) if name in str(each.info)]


def test_the_copy_goes_even_if_sdd_is_killed(sandbox):
    script = (
        "import os; from sdd.experiments.throwaway import ThrowawayCopy\n"
        "copy = ThrowawayCopy({}); (copy.root / 'shut').mkdir(0); print(copy.root, flush=True)\n"
        "print(copy._sweeper.pid, flush=True); os._exit(1)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    folder, sweeper = done.stdout.split()
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(int(sweeper)).status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)
    assert not Path(folder).parent.exists()
