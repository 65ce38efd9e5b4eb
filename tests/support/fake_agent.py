"""Stands in for `claude` or `opencode`: python fake_agent.py PLAN ARGUMENTS...

PLAN is a JSON file with a list of steps for each run. It logs each run beside that file.
"""

import json
import os
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

plan, arguments = Path(sys.argv[1]), sys.argv[2:]
if arguments[0] == "debug":
    sys.exit(print("{}"))
steps, *later = json.loads(plan.read_text())
plan.write_text(json.dumps(later or [steps]))
seen = {"arguments": arguments, "cwd": os.getcwd(), "stdin": sys.stdin.read(), "answers": []}


def request(method, **params):
    if "--mcp-config" in arguments:
        config = json.loads(Path(arguments[arguments.index("--mcp-config") + 1]).read_text())
        seen["url"] = config["mcpServers"]["sdd"]["url"]
    else:
        seen["url"] = json.loads(os.environ["OPENCODE_CONFIG_CONTENT"])["mcp"]["sdd"]["url"]
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with urllib.request.urlopen(urllib.request.Request(seen["url"], body.encode(), headers)) as got:
        seen["answers"].append(json.load(got)["result"])


for step in steps:
    if step == "connect":
        request("tools/list")
    elif step == "hang":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
        plan.with_name("draft").write_text(f"{os.getpid()} {child.pid}")
        plan.with_name("draft").rename(plan.with_name("pids"))
        time.sleep(120)
    elif isinstance(step, str):
        print(step, flush=True)
        print(step, file=sys.stderr)
    elif isinstance(step, list):
        request("tools/call", name=step[0]["name"], arguments=step[0]["input"])
    else:
        print(json.dumps(step), flush=True)
with plan.with_name("log").open("a") as log:
    print(json.dumps(seen), file=log)
