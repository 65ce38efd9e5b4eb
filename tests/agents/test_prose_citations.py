"""Every mention of lines in a report's prose is checked, and nothing else is taken for one."""

import pytest
from explorations import explore
from messages import call
from scripts import READ, explored, proposed

from sdd.agents.citing import citation_problems
from sdd.agents.reader import Reader
from sdd.documents.span import Span
from sdd.exploring.explorer import Exploration
from sdd.project.project import Project

TWO_LINES = "one\ntwo\n"
FILES = ("Makefile", "bin/lend", "bin/node", "docker/run.sh", "old/loans.py", "src/__init__.py")
ODD_FILES = ("app/(shop)/[id].tsx", "docs/loan rules.md", "src/préstamos.py", "docs/借阅API.md")

PAST_THE_END = r"""
    src/loans.py:900 ¶ See⏎src/loans.py:900 ¶ See→src/loans.py:900 ¶ ./src/loans.py:900
    /src/loans.py:900 ¶ src\loans.py:900 ¶ ROOT/src/loans.py:900 ¶ (loans.py:900-950).
    src/loans.py:8,900 ¶ src/loans.py:8, 900. ¶ src/loans.py:8–900 ¶ src/loans.py:8..900
    src/loans.py:8 and :900 ¶ src/loans.py:900:5 ¶ src/loans.py:L900 ¶ src/loans.py#L900
    [here](/src/loans.py#L8-L900) ¶ src/loans.py line 900 ¶ `src/loans.py`, lines 8 to 900
    `loans.py` (line 900) ¶ loans.py at Line 900 ¶ **src/loans.py**:900 ¶ loans.py L900
    lines 8 and 900 of `src/loans.py`. ¶ line 900 in src/loans.py. ¶ src/loans.py(900,5): error
    File "src/loans.py", line 900, in lend ¶ ```⏎src/loans.py:900⏎``` ¶ a|b⏎-|-⏎x|loans.py:900
    Makefile:900 ¶ bin/lend:900 ¶ src/\_\_init\_\_.py:900 ¶ app/(shop)/[id].tsx:900
    docs/loan rules.md:900 ¶ /docs/loan%20rules.md#L900 ¶ src/préstamos.py:900
    见src/loans.py:900处 ¶ src/loans.py：900 ¶ docs/借阅API.md:900 ¶ _src/loans.py:900_
    src/loans.py::lend:900 ¶ `src/loans.py:8-11`, `:900` sets it ¶ src/loans.py:8‑900
    src/loans.py?plain=1#L900 ¶ src/loans.py (900-950) ¶ src/loans.py: 900-950. ¶ loans.py:900-end
    L900 of loans.py ¶ line 900 of the loans.py file ¶ loans.py ll. 8-900 ¶ Set⏎at loans.py:900.
    loans.py#900 ¶ loans.py(900) ¶ loans.py: 900 ¶ `loans.py`: 900. It is ¶ loans.py[900].
    loans.py(900,5) ¶ loans.py[900:950] ¶ loans.py :900 ¶ loans.py, ln 900
    loans.py:line 900 ¶ loans.py in lend(), line 900 ¶ `loans.py` (`lend`, lines 900-950)
    loans.py's line 900 ¶ loans.py between lines 8 and 900 ¶ loans.py starting at line 900
    line 900 (src/loans.py) ¶ lines 8-900 from loans.py ¶ File|Lines⏎-|-⏎`loans.py`|8-900
    loans.py#lines-900 ¶ loans.py (~line 900) ¶ loans.py line ~900 ¶ loans.py (approx. line 900)
    [loans.py](src/loans.py):900 ¶ <code>loans.py</code>:900
"""
INVENTED = """
    `nothere.py:5`, at lending ¶ src/nothere.py:5 ¶ /src/nothere.py:5 ¶ lib/Nothere.java:5-9
    nothere.rs line 5 ¶ Dockerfile:5 ¶ bin/nothere line 5 ¶ src/Loans.py:5 ¶ lib/loans.py:8
    It is set at lending (nothere.py:5). ¶ ```⏎# nothere.py:5⏎due = 14⏎```
    nothere.py:5000 ¶ lib/nothere.zzz:5 ¶ .env:3 ¶ at src/nothere.py:5 ¶ src/nothere.py#5
    nothere.js:4 ¶ chart.js:40-60
"""
SOUND = """
    src/loans.py:8-11 ¶ loans.py:8, 900 days later ¶ src/loans.py:8:900 ¶ src/loans.py#L8C900
    localhost:8080 ¶ example.com:443 ¶ docs.rs:443 ¶ db.internal:5432 ¶ 127.0.0.1:8000 ¶ at 12:30
    python:3.11 ¶ node:20 ¶ Node.js:20 ¶ redis:7-alpine ¶ docker/app:1 ¶ ghcr.io/org/app.js:1
    a 16:9 ratio ¶ org.slf4j:slf4j-api:2 ¶ loans[1:900] ¶ loan.due:14 ¶ the file line 900
    https://example.com/src/loans.py#L900 ¶ http://localhost:8080/a.js:9 ¶ src/loans.py: 900 days
    /usr/lib/python3.11/json/decoder.py:355 ¶ C:\\Python\\Lib\\os.py:900 ¶ ~/lib/a.py:9
    File "/app/src/loans.py", line 900, in lend ¶ File "requests/api.py", line 59, in get
    .venv/lib/site-packages/click/core.py:900 ¶ node_modules/a/index.js:9 ¶ ../other/a.py:9
    at org.shop.Cart.add(Cart.java:42) ¶ at run (node:internal/main.js:9:1) ¶ a/b.py:5: KeyError
    ```⏎  lib/loans.py:900 in lend⏎``` ¶ It prints `rules.yaml:3: unknown key`.
    Error⏎    at async Cart.add (lib/cart.js:9:1) ¶ It dies in node:internal/main.js:9.
    Errors read `file.py:12` ¶ path/to/a.py:12 ¶ api.example.sh:80 ¶ src/loans.py:5 - 900 days
    src/loans.py:8, 2024-01-01 ¶ src/loans.py:8, 100% ¶ src/loans.py: 20-900 days ¶ loans.py (900)
    chart.js:4 ¶ Three.js:150 ¶ fuse.js:7 ¶ acme/next.js#900 ¶ res.json(900) ¶ lend(900)
    loans.py: 900 of 950 pass ¶ loans.py: 1,900 lines ¶ File|Lines⏎-|-⏎loans.py|900
    ```⏎src/loans.py: 900⏎``` ¶ fixed in loans.py #900
"""


def cases(table):
    spelt_out = table.strip().replace("\n", "¶").replace("⏎", "\n").replace("→", "\t")
    return [case.strip() for case in spelt_out.split("¶")]


@pytest.fixture
def problems(repo):
    """The problems of a report with this text, from a model that was shown `src/loans.py`."""
    repo.write(dict.fromkeys(FILES + ODD_FILES, TWO_LINES))
    repo.write({"package.json": '{"dependencies": {"fuse.js": "7"}}'})
    reader = Reader(Project(repo.root))
    reader.show_excerpt("src/loans.py", [Span(1, 15)], room=10_000)

    def check(text, topic="", **fields):
        text = text.replace("ROOT", reader.project.root.as_posix())
        report = Exploration(title="x", summary="x", ready=False, risks=[text], **fields)
        return " ".join(citation_problems(reader, [], report, topic))

    return check


def test_lines_past_the_end_are_found_however_they_are_spelt(problems):
    assert [text for text in cases(PAST_THE_END) if "past its end" not in problems(text)] == []


def test_a_file_that_is_not_there_is_found(problems):
    assert [text for text in cases(INVENTED) if "is in no file" not in problems(text)] == []


def test_ports_times_tags_and_other_peoples_tracebacks_pass(problems):
    assert [text for text in cases(SOUND) if problems(text)] == []


def test_a_place_outside_may_come_from_the_topic_or_an_external_area(problems):
    text = "It fails in requests/api.py:59."
    assert not problems(text, topic="timeout from requests/api.py:59")
    assert problems(text, topic="timeout from requests/api.py")
    assert not problems(text, areas=[{"path": "requests/api.py", "action": "external"}])


def test_a_ticket_may_repeat_the_place_that_its_exploration_had_from_the_topic(repo, model):
    text = "It fails in requests/api.py:59."
    model.will(READ, explored(current_state=text), proposed(problem=text))
    assert repo.sdd("new", "renew-loans", text, "--json").json["outcome"] == "handed_off"


def test_a_ticket_may_not_repeat_a_place_that_its_exploration_invented(repo, model):
    text = "It is set in nothere.py:5."
    model.will(READ, *[explored(current_state=text)] * 4, *[proposed(problem=text)] * 4)
    assert repo.sdd("new", "renew-loans", "--json").json["outcome"] == "drafted"


def test_an_objection_that_rests_on_an_invented_place_says_so(repo, model):
    objects = [call("submit_challenge", objections=[{"claim": "See nothere.py:5."}])]
    model.will(
        READ, explored(), *[objects] * 4, explored(), [call("submit_challenge", objections=[])]
    )
    assert "See nothere.py:5. (Evidence unverified.)" in explore(repo, "--challenge").json["risks"]


def test_an_invented_place_goes_back_and_is_marked_if_it_stays(repo, model):
    invented = explored(current_state="It is set in `nothere.py:5`, and loans.py:900-950.")
    model.will(READ, *[invented] * 4)
    result = explore(repo).json
    assert result["status"] == "partial"
    assert "**Unverified:** nothere.py:5 is in no file" in result["detailed_report"]
    assert "src/loans.py has 15 lines, so 900-950 is past its end" in model.told()
