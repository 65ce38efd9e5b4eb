"""Made-up projects for `scaling.py`. Each builder fills a repository in proportion to `size`."""

import subprocess

import sdd
from sdd.documents.pins import Pin, Pins, link
from sdd.documents.span import Span

WIDE = "src/wide.py"
FUNCTION_LINES = 5
SCENARIO = "#### Scenario: Usual\n- **WHEN** it is asked\n- **THEN** it answers\n"


def git(root, *arguments, stdin=None):
    command = ["git", "-C", root, *arguments]
    return subprocess.check_output(command, input=stdin, text=True).strip()


def new_project(root):
    root.mkdir()
    git(root, "init", "-q", "-b", "main")
    git(root, "config", "user.name", "benchmark")
    git(root, "config", "user.email", "b@example.invalid")
    git(root, "config", "gc.auto", "0")
    commit(root, {"openspec/config.yaml": "sdd:\n  delivery:\n    checks: ['true']\n"})
    return root


def commit(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Work")


def commit_quickly(root, commits):
    """Each is a branch, a path and a text. A new branch starts from main."""
    start = git(root, "rev-parse", "main")
    stream = []
    begun = set()
    for branch, path, text in commits:
        stream.append(f"commit refs/heads/{branch}\ncommitter b <b@example.invalid> now")
        stream.append("data 4\nWork")
        if branch not in begun:
            stream.append(f"from {start}")
        begun.add(branch)
        stream.append(f"M 100644 inline {path}\ndata {len(text)}\n{text}")
    git(root, "fast-import", "--quiet", "--date-format=now", stdin="\n".join(stream))
    git(root, "reset", "-q", "--hard")


def function(name, limit):
    return f"def {name}(days):\n    left_{name} = shared(days)\n    return days < {limit}\n\n\n"


def wide_file(size, offset=0):
    return "".join(function(f"rule_{number}", number + offset) for number in range(size))


def source_files(size, offset=0):
    """One file with `size` functions, and `size` files with one. All call the same function."""
    files = {WIDE: wide_file(size, offset), "src/shared.py": "def shared(days):\n    return days\n"}
    for number in range(size):
        files[f"src/part_{number}.py"] = function(f"part_{number}", number + offset)
    return files


def ticket(name, blocked_by="", details=""):
    path = f"openspec/changes/{name}/proposal.md"
    text = (
        f"---\nstatus: ready\nreversible: true\nblocked_by: [{blocked_by}]\n---\n# Do {name}\n\n"
        "## Why\nLoans are too short.\n\n## What Changes\n- A renewal adds 14 days.\n\n"
        "## Out of Scope\n- Fines.\n\n## Acceptance Criteria\n- A renewed loan is due later.\n\n"
        f"## Evidence\n{details}"
    )
    return path, text


def spec(name, links):
    text = "## Purpose\nWhat this part does.\n\n## Requirements\n"
    for number, target in enumerate(links):
        text += f"\n### Requirement: Rule {number}\nThe system SHALL follow rule {number}.\n"
        text += f"\n- Code: `{target}`\n\n{SCENARIO}"
    return f"openspec/specs/{name}/spec.md", text


def code(root, size):
    commit(root, source_files(size))


def waiting_changes(root, size):
    tickets = [ticket(f"later-{number}", blocked_by="first") for number in range(size)]
    commit(root, dict([ticket("first"), *tickets]))


def branches(root, size):
    commit_quickly(root, [(f"b{number}", *ticket(f"idea-{number}")) for number in range(size)])


def cite(root, size, places):
    """A ticket that pins these places, in code that has just been committed."""
    files = source_files(size)
    commit(root, files)
    pins = [Pin.of(path, span, files[path].splitlines()) for path, span in places]
    details = "".join(f"- See {link('', pin.path, pin.span)}.\n" for pin in pins)
    comment = Pins(git(root, "rev-parse", "HEAD"), tuple(pins)).comment()
    commit(root, dict([ticket("first", details=f"{details}\n{comment}\n")]))


def long_ticket(root, size):
    cite(root, size, [(f"src/part_{number}.py", Span(1, 3)) for number in range(size)])


def drifted_files(root, size):
    long_ticket(root, size)
    commit(root, source_files(size, offset=1))


def drifted_lines(root, size):
    starts = range(1, size * FUNCTION_LINES, FUNCTION_LINES)
    cite(root, size, [(WIDE, Span(start, start + 2)) for start in starts])
    commit(root, {WIDE: wide_file(size, offset=1)})


def long_spec(root, size):
    links = [f"{WIDE}::rule_{number}" for number in range(size)]
    commit(root, source_files(size) | dict([spec("wide", links)]))


def linked_specs(root, size):
    """`size` confirmed requirements, ten to a spec."""
    links = [f"src/part_{number}.py::part_{number}" for number in range(size)]
    names = {f"area-{start}": links[start : start + 10] for start in range(0, size, 10)}
    commit(root, source_files(size) | dict(spec(*each) for each in names.items()))
    for name in names:
        sdd.confirm(name, directory=root)
    commit(root, {})


def edited_branch(root, size):
    """It edits all the linked code, and adds `size` changes."""
    linked_specs(root, size)
    git(root, "switch", "-qc", "work")
    tickets = dict(ticket(f"idea-{number}") for number in range(size))
    commit(root, source_files(size, offset=1) | tickets)


def long_log(root, size):
    """100 lines for each file, with a traceback through it."""
    lines = []
    for number in range(size):
        lines += [f"INFO request {number}-{step} was served" for step in range(96)]
        lines.append("Traceback (most recent call last):")
        lines.append(f'  File "/srv/src/part_{number}.py", line 2, in part_{number}')
        lines += ["    shared(days)", f"ValueError: no loan {number}"]
    commit(root, source_files(size) | {"error.log": "\n".join(lines)})


def long_history(root, size):
    commit_quickly(root, [("main", WIDE, wide_file(20, offset)) for offset in range(size)])
