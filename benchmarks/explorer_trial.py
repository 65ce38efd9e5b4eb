"""A model writes a ticket from a symptom, once with `sdd mcp` and once with a shell. Unix only.

    explorer_trial.py prepare FOLDER CLONES TASK...   check each task out, twice, before its fix
    explorer_trial.py start FOLDER TASK sdd|shell     print what the model is told
    explorer_trial.py turn FOLDER TASK sdd|shell      one turn: a JSON list of calls on stdin
    explorer_trial.py count FOLDER                    turns and bytes
    explorer_trial.py blind FOLDER CLONES             a file for the judge of each task

The model is any agent that can run these commands. CLONES holds each repository as OWNER+NAME.
The tasks are in explorer_tasks.jsonl: real commits, with model-written symptoms.
"""

import json
import random
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

ARMS = ("sdd", "shell")
IDLE_SECONDS = 1800
MAX_SHELL_OUTPUT = 30_000  # As in Claude Code.
TASKS = {}
for line in Path(__file__).with_name("explorer_tasks.jsonl").read_text().splitlines():
    TASKS[json.loads(line)["id"]] = json.loads(line)

SDD_JOB = """\
Start a change named `task` from this report, as /sdd-new does, and end with its ticket.
Nobody can answer questions, so take sensible defaults.
"""
SHELL_JOB = """\
Investigate this report, and end with a ticket for a developer who will see only the ticket and the
code: the problem, what was found and decided, the options rejected, the approach, the files and
lines to touch, acceptance criteria, and the risks. Size it to the work. Nobody can answer
questions, so take sensible defaults. Each turn costs time and money: make independent calls
together, and stop when more reading wouldn't change your advice.

Your tools:
shell {"command": "..."}  Runs in the repository. Only read, as with git and sed; run no code.
submit_ticket {"text": "..."}  Hands in the ticket, as Markdown.
"""


def git(folder, *arguments):
    return subprocess.run(
        ["git", "-C", folder, *arguments], check=True, capture_output=True, text=True
    ).stdout


def clone_of(clones, task):
    return Path(clones, task["repo"].replace("/", "+")).resolve()


def prepare(folder, clones, *names):
    """A checkout's only ref is the fix's parent, so that no log shows anything later."""
    for name in names:
        clone = clone_of(clones, TASKS[name])
        parent = git(clone, "rev-parse", f"{TASKS[name]['commit']}^").strip()
        objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        for arm in ARMS:
            checkout = folder / name / arm
            checkout.mkdir(parents=True)
            git(checkout, "init", "--initial-branch=main")
            (checkout / ".git/objects/info/alternates").write_text(objects)
            git(checkout, "update-ref", "HEAD", parent)
            # It reports a failure, and carries on, if the clone lacks some large file.
            subprocess.run(["git", "-C", checkout, "checkout", "-qf"], capture_output=True)


def start(folder, name, arm):
    job = SHELL_JOB
    if arm == "sdd":
        subprocess.Popen(
            [sys.executable, __file__, "serve", folder, name],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        while not (folder / name / "socket").exists():
            time.sleep(0.2)
        tools = ask_server(folder / name, "tools/list", {})["tools"]
        job = f"{SDD_JOB}\n{slash_command()}\nYour tools:\n{json.dumps(tools)}\n"
    print(f"{job}\nThe report: {TASKS[name]['symptom']}")


def slash_command():
    import yaml

    from sdd.render import Templates

    commands = Templates().render("editors/commands.yaml", request="(below)", forks=False)
    return yaml.safe_load(commands)["sdd-new"]["body"]


def serve(folder, name):
    """Keep one `sdd mcp` alive across the turns, as an editor does."""
    server = subprocess.Popen(
        [Path(sys.executable).with_name("sdd"), "mcp"],
        cwd=folder / name / "sdd",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    client = {"name": "trial", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    send(id=0, method="initialize", params=hello)
    server.stdout.readline()
    send(method="notifications/initialized")
    address = str(folder / name / "socket")
    with server, socket.create_server(address, family=socket.AF_UNIX) as listener:
        listener.settimeout(IDLE_SECONDS)
        while not (folder / name / "sdd/openspec/changes/task/proposal.md").exists():
            connection, _ = listener.accept()
            with connection, connection.makefile("rw") as stream:
                send(id=1, **json.loads(stream.readline()))
                stream.write(server.stdout.readline())


def ask_server(task_folder, method, params):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(task_folder / "socket"))
        with connection.makefile("rw") as stream:
            print(json.dumps({"method": method, "params": params}), file=stream, flush=True)
            return json.loads(stream.readline())["result"]


def turn(folder, name, arm):
    """The calls are as in [{"tool": "read", "arguments": {"path": "a.py"}}]."""
    calls = json.load(sys.stdin)
    for call in calls:
        answer = answer_with_sdd if arm == "sdd" else answer_with_shell
        call["result"] = answer(folder / name, call["tool"], call.get("arguments", {}))
        print(f"=== {call['tool']}\n{call['result']}")
    with (folder / name / f"{arm}.jsonl").open("a") as log:
        print(json.dumps(calls), file=log)


def answer_with_sdd(task_folder, tool, arguments):
    result = ask_server(task_folder, "tools/call", {"name": tool, "arguments": arguments})
    return result["content"][0]["text"]


def answer_with_shell(task_folder, tool, arguments):
    if tool == "submit_ticket":
        (task_folder / "shell.md").write_text(arguments["text"])
        return "Accepted."
    finished = subprocess.run(
        ["bash", "-c", arguments["command"]],
        cwd=task_folder / "shell",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    return finished.stdout[:MAX_SHELL_OUTPUT]


def count(folder):
    totals = {arm: [0, 0, 0] for arm in ARMS}
    print("task  arm    turns   read  written")
    for log in sorted(folder.glob("*/*.jsonl")):
        turns = [json.loads(line) for line in log.read_text().splitlines()]
        calls = [call for calls in turns for call in calls]
        read = sum(len(call["result"].encode()) for call in calls)
        written = sum(len(json.dumps(call.get("arguments", {}))) for call in calls)
        print(f"{log.parent.name:5} {log.stem:6} {len(turns):5} {read:6} {written:8}")
        for place, figure in enumerate((len(turns), read, written)):
            totals[log.stem][place] += figure
    for measure, ours, theirs in zip(("turns", "read", "written"), *totals.values(), strict=True):
        print(f"{measure}: {ours} with sdd, {theirs} with a shell: {ours / theirs:.2f}")


def blind(folder, clones):
    """The judge gets the two tickets in a seeded order, without sdd's marks. The key is printed."""
    for shell_ticket in sorted(folder.glob("*/shell.md")):
        task = TASKS[shell_ticket.parent.name]
        ours = (shell_ticket.parent / "sdd/openspec/changes/task/proposal.md").read_text()
        ours = re.sub(r"(?s)\A---.*?---\n|<!-- sdd:pins.*?-->", "", ours)
        ours = re.sub(r"\[([\d-]+)\]\(/[^)]*\)", r"\1", ours)
        tickets = [("sdd", ours), ("shell", shell_ticket.read_text())]
        random.Random(task["commit"]).shuffle(tickets)
        parts = [f"THE REPORT\n{task['symptom']}"]
        parts.append("THE REAL CHANGE\n" + git(clone_of(clones, task), "show", task["commit"]))
        for number, (_, text) in enumerate(tickets, 1):
            parts.append(f"TICKET {number}\n{text}")
        (folder / f"judge-{task['id']}.txt").write_text("\n\n".join(parts))
        print(f"{task['id']}: ticket 1 is from {tickets[0][0]}")


if __name__ == "__main__":
    steps = {step.__name__: step for step in (prepare, start, serve, turn, count, blind)}
    if len(sys.argv) < 3 or sys.argv[1] not in steps:
        sys.exit(__doc__)
    steps[sys.argv[1]](Path(sys.argv[2]).resolve(), *sys.argv[3:])
