"""Tracebacks of many languages and machines, and the files that they lead to. Model-written."""

import json

import pytest
from conftest import LOANS
from surveying import found

from sdd.codebase.frame_places import FramePlacer
from sdd.codebase.frames import read_stacks
from sdd.codebase.view import Codebase

PYTHON = """Traceback (most recent call last):
  File "/srv/my app/desk.py", line 9, in serve
    lend(book)
  File "C:\\new\\loans.py", line 3, in lend
KeyError: 'due'"""
IN_PYTHON = ["C:/new/loans.py:3 lend", "/srv/my app/desk.py:9 serve"]
TRACEBACKS = {
    PYTHON: IN_PYTHON,
    json.dumps({"level": "error", "exc_info": PYTHON}): IN_PYTHON,
    "\r\n".join(f"web-1  | \x1b[31m{line}\x1b[0m" for line in PYTHON.split("\n")): IN_PYTHON,
    'Stack (most recent call first):\n File "a.py", line 1 in f\n File "b.py", line 2 in g': [
        "a.py:1 f",
        "b.py:2 g",
    ],
    "___ test_a ___\ntests/t.py:3: \n\nsrc/a.py:7: in f\n  g()\nsrc/b.py:2: KeyError": [
        "src/b.py:2",
        "src/a.py:7 f",
        "tests/t.py:3",
    ],
    "E\n    at async Desk.renew [as r] (file:///my%20app/a.mjs:3:9)\n    at /app/(shop)/b.js:4:1\n"
    "    at f (webpack-internal:///(rsc)/./src/c.tsx:5:1)\nf@http://x:3000/d.ts?t=1:6:2": [
        "/my app/a.mjs:3 renew",
        "/app/(shop)/b.js:4",
        "./src/c.tsx:5 f",
        "d.ts:6 f",
    ],
    "goroutine 7 [select]:\nmain.wait()\n\t/w/b.go:2 +0x1\n\n"
    "goroutine 1 [running]:\nx.io/desk.(*Desk).Renew.func1({0x1, 0x2})\n\t/w/a.go:5 +0x1d": [
        "/w/a.go:5 Renew",
        "/w/b.go:2 wait",
    ],
    "thread 'main' panicked at src/a.rs:2:7:\nboom\nbacktrace:\n"
    "   5: desk::renew::{{closure}}\n             at ./src/b.rs:9:1": [
        "src/a.rs:2",
        "./src/b.rs:9 renew",
    ],
    "E\n\tat a.Desk.main(Desk.java:7)\nCaused by: F\n"
    "\tat app//a.Loan.lambda$renew$0(Loan.java:4)": [
        "Loan.java:4 renew",
        "Desk.java:7 main",
    ],
    "a.rb:4:in 'block in Desk#renew': boom (E)\n\tfrom /x/b.rb:7:in `serve'": [
        "a.rb:4 renew",
        "/x/b.rb:7 serve",
    ],
    "   at A.Desk.<Renew>d__3.MoveNext() in C:\\My Code\\Desk.cs:line 12\n"
    "   bei A.Loan.Due[T](T x) in /s/Loan.cs:Zeile 3.\n   at A.Shelf`1.Find(String title)": [
        "C:/My Code/Desk.cs:12 Renew",
        "/s/Loan.cs:3 Due",
        "Shelf.cs:0 Find",
    ],
    "Uncaught E: boom in /www/a.php:8\nStack trace:\n#0 /www/b.php(21): Desk->renew()\n#1 {main}": [
        "/www/a.php:8",
        "/www/b.php:21",
    ],
    "a.c:2:6: warning: unused\nb.c:3:9: error: x\nc.ts(4,1): error TS1: x\n"
    "[ERROR] /D.java:[5,2] x\nwarning: y\n --> e.rs:6:1\nerror: z\n --> f.rs:7:1": [
        "b.c:3",
        "c.ts:4",
        "/D.java:5",
        "f.rs:7",
        "a.c:2",
        "e.rs:6",
    ],
    "At 12:30:45, version 1.2:3 said no.": [],
}


@pytest.mark.parametrize("text", TRACEBACKS, ids=range(len(TRACEBACKS)))
def test_frames_are_read_innermost_first(text):
    frames = [frame for stack in read_stacks(text) for frame in stack]
    places = [f"{frame.path}:{frame.line} {frame.function}".strip() for frame in frames]
    assert places == TRACEBACKS[text]


FILES = {
    "src/desk/__init__.py": "",
    "src/desk/loans.py": "def lend(): ...",
    "src/desk/json/decoder.py": "def decode(): ...",
    "env/site-packages/bank/loans.py": "",
    "tools/loans.py": "def count(): ...",
    "web/package.json": '{"name": "desk-ui"}',
    "web/lib/index.js": "",
    "web/src/cart.ts": "function add() {}",
    "app/main.go": "func main() {}",
    "jvm/Utils.kt": "package com.acme\n",
}
MEANINGS = {
    'File "/code/desk/loans.py", line 1, in renamed': "src/desk/loans.py",
    'File "/srv/app/loans.py", line 1, in count': "tools/loans.py",
    'File "/srv/other/loans.py", line 1, in unknown': None,
    'File "/v/site-packages/desk/loans.py", line 1': "src/desk/loans.py",
    'File "/v/site-packages/bank/loans.py", line 1, in lend': "dep:bank/loans.py",
    'File "/usr/lib/python3.12/json/decoder.py", line 1, in decode': "dep:json/decoder.py",
    "at f (/a/node_modules/desk-ui/lib/index.js:1:1)": "web/lib/index.js",
    "at f (/a/node_modules/.pnpm/x@1/node_modules/@b/c/lib/index.js:1:1)": "dep:@b/c/lib/index.js",
    "at add (/app/dist/cart.js:90:1)": "web/src/cart.ts",
    "at add (node:internal/cart.js:90:1)": None,
    "\t/go/src/app/main.go:1 +0x1": "app/main.go",
    "\t/usr/local/go/src/net/http/main.go:1 +0x1": "dep:net/http/main.go",
    "\t/go/pkg/mod/x.io/!a/app@v1.0.0/main.go:1 +0x1": "dep:x.io/A/app/main.go",
    "  at /u/.cargo/registry/src/i-1/sha-1-0.9.8/src/lib.rs:1:1": "dep:sha-1/src/lib.rs",
    "/r/gems/3.3.0/gems/rack-test-2.1.0/lib/a.rb:1:in `f'": "dep:rack-test/lib/a.rb",
    "at com.acme.UtilsKt.f(Utils.kt:1)": "jvm/Utils.kt",
    "at org.other.UtilsKt.f(Utils.kt:1)": None,
}


def test_a_frame_means_a_file_of_ours_only_where_more_than_its_name_fits(folder):
    folder.write(FILES)
    placer = FramePlacer(Codebase(folder.root), FILES)
    meanings = dict.fromkeys(MEANINGS)
    for text in MEANINGS:
        for place in placer.places(read_stacks(text)):
            meanings[text] = " ".join(place.paths) or f"dep:{place.installed.path}"
    assert meanings == MEANINGS


def test_frames_lead_the_survey_at_their_lines_whatever_the_words_say(repo):
    padding = "".join(f"def other_{number}():\n    pass\n\n\n" for number in range(30))
    repo.commit({"src/desk.py": padding + "def serve():\n    go()\n", "src/loans.py": LOANS})
    topic = (
        "fine days_late in fines.py\nTraceback (most recent call last):\n"
        '  File "/app/tests/test_loans.py", line 5, in test_lend\n'
        '  File "/app/src/loans.py", line 15, in give_back\n'
        '  File "/app/src/desk.py", line 7, in serve\n'  # From before the file grew.
    )
    hits = found(repo, topic)
    assert list(hits) == ["src/desk.py", "src/loans.py", "src/fines.py"]
    assert [hits[path]["lines"][0] for path in list(hits)[:2]] == ["121-122", "1-15"]
    assert "in the traceback" in found(repo, topic, "tests")["tests/test_loans.py"]["reasons"]
