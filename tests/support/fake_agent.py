"""Stands in for `claude` or `opencode`: python fake_agent.py PLAN ARGUMENTS...

PLAN is a JSON file with a list of steps for each run; the last list serves for every later run.
Each run is logged beside that file. A step is one of these:

    "connect"         ask sdd's server for its tools
    "guess the path"  ask the same at the usual path, /mcp
    "hang"            start a child, write both process ids beside PLAN, and sleep
    any other text    print it, on stdout and stderr
    a list            make the tool call that is first in it
    an object         print it as an event
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

PLAN = Path(sys.argv[1])
ARGUMENTS = sys.argv[2:]


def main():
    if ARGUMENTS[0] == "debug":  # OpenCode is asked for the user's configuration.
        print("{}")
        return
    steps, *later_runs = json.loads(PLAN.read_text())
    PLAN.write_text(json.dumps(later_runs or [steps]))
    message = sys.stdin.buffer.read().decode()
    record = {"arguments": ARGUMENTS, "cwd": os.getcwd(), "stdin": message, "answers": []}
    for step in steps:
        take(step, record)
    with PLAN.with_name("log").open("a") as log:
        print(json.dumps(record), file=log)


def take(step, record):
    if step == "connect":
        ask_server(record, "tools/list")
    elif step == "guess the path":
        record["status of guess"] = status_of_guess()
    elif step == "hang":
        hang()
    elif isinstance(step, str):
        print(step, flush=True)
        print(step, file=sys.stderr)
    elif isinstance(step, list):
        call = step[0]
        ask_server(record, "tools/call", name=call["name"], arguments=call["input"])
    else:
        print(json.dumps(step), flush=True)


def ask_server(record, method, **params):
    record["url"] = server_url()
    record["answers"].append(post(record["url"], method, params)["result"])


def status_of_guess():
    from urllib.error import HTTPError

    try:
        post(server_url().rpartition("/")[0] + "/mcp", "tools/list", {})
    except HTTPError as error:
        return error.code
    return 200


def server_url():
    if "--mcp-config" in ARGUMENTS:
        config = Path(ARGUMENTS[ARGUMENTS.index("--mcp-config") + 1])
        return json.loads(config.read_text())["mcpServers"]["sdd"]["url"]
    return json.loads(os.environ["OPENCODE_CONFIG_CONTENT"])["mcp"]["sdd"]["url"]


def post(url, method, params):
    from urllib.request import Request, urlopen  # Slow to load, and many runs never connect.

    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with urlopen(Request(url, body.encode(), headers)) as response:
        return json.load(response)


def hang():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    # Renamed into place, so that a test which waits for the file never reads half of it.
    draft = PLAN.with_name("draft")
    draft.write_text(f"{os.getpid()} {child.pid}")
    draft.rename(PLAN.with_name("pids"))
    time.sleep(120)


main()
