"""The tutorial and the README show what sdd does today.

They run on a stand-in for iniconfig, or on the real clone that SDD_TEST_INICONFIG names.
"""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest
from iniconfig_stand_in import FILES
from messages import call
from page_reader import Reader, blocks, commands, shows

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
TUTORIAL = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
URL = re.search(r"\$ git clone -q (\S+)", TUTORIAL)[1]
COMMIT = re.search(r"\$ git switch -q -C main (\w+)", TUTORIAL)[1]

# The model-written reports behind the README's sample.
TOPIC = "a file that starts with a byte order mark is refused"
AREA = {
    "path": "src/iniconfig/__init__.py",
    "action": "modify",
    "lines": ["115-120"],
    "why": "gets the text",
}
EXPLORATION = {
    "title": "Skip a byte order mark",
    "kind": "feature",
    "summary": "The mark reaches the parser, which then can't see the first section.",
    "current_state": "`IniConfig` reads the file as UTF-8, or takes `data`. Both keep the mark.",
    "areas": [AREA],
    "approaches": [
        {
            "name": "Strip it from the text",
            "description": "just before parsing",
            "pros": ["Covers `data` too"],
            "cons": ["Callers can't opt out"],
            "effort": "Low",
        },
        {
            "name": "Default to utf-8-sig",
            "description": "let the codec skip it",
            "pros": ["Changes one word"],
            "cons": ["Misses `data`"],
            "effort": "Low",
        },
    ],
    "recommendation": "Strip it from the text, since both ways in meet there.",
    "risks": ["A mark inside a value has to stay."],
    "dead_ends": [],
    "questions": [],
    "ready": True,
}
TICKET = {
    "name": "skip-bom",
    "title": "Skip a byte order mark",
    "problem": 'A file that starts with a byte order mark fails with "unexpected line".',
    "changes": ["A leading mark is ignored, in a file and in `data`"],
    "conclusion": "Files and `data` meet in `IniConfig.__init__`, so one edit covers both.",
    "approach": "Drop one leading U+FEFF from the text before it is split into lines.",
    "areas": [AREA],
    "acceptance": [
        "A file or `data` that starts with the mark is parsed",
        "A mark inside a value is kept",
    ],
    "rejected": ["Defaulting to utf-8-sig: it misses `data`"],
}


@pytest.fixture
def upstream(folder):
    """The path of the repository that the tutorial clones."""
    if real := os.environ.get("SDD_TEST_INICONFIG"):
        return real
    folder.git("init", "-q", "-b", "main")
    folder.commit(FILES, "Parse sections")
    folder.git("tag", COMMIT)  # So that the real commit's name leads somewhere.
    return str(folder.root)


@pytest.fixture
def reader(upstream, folder, tmp_path, monkeypatch):
    """A reader whose `sdd` and `python3` are those under test, and whose git stays offline."""
    desk = folder.at(tmp_path / "desk")
    python = shlex.quote(sys.executable)
    for name, program in {"python3": python, "sdd": f"{python} -m sdd"}.items():
        desk.write({f"bin/{name}": f'#!/bin/sh\nexec {program} "$@"\n'})
        (desk.root / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(desk.root / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    desk.git("config", "--global", f"url.{upstream}.insteadOf", URL)
    return Reader(desk.root)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="The tutorial is written for a Unix shell.")
def test_the_tutorial_runs_as_written_and_the_readme_quotes_it(reader):
    for block in blocks(TUTORIAL):
        reader.follow(block)

    (quoted,) = [block for block in blocks(README) if block.language == "console"]
    for command, shown in commands(quoted):
        outputs = [printed for typed, printed in reader.transcript if typed.startswith(command)]
        assert any(shows(shown, printed) for printed in outputs), command


def test_the_readmes_sample_is_what_sdd_writes(upstream, folder, tmp_path, model):
    clone = folder.at(tmp_path / "iniconfig")
    clone.git("clone", "-q", upstream, ".")
    clone.git("switch", "-q", "-C", "main", COMMIT)
    read = [call("read", path=AREA["path"])]
    model.will(read, [call("submit_exploration", **EXPLORATION)])
    model.will([call("submit_tickets", tickets=[TICKET])])

    clone.sdd("new", "skip-bom", TOPIC)

    written = []
    for name in ("exploration.md", "proposal.md"):
        text = clone.read(f"openspec/changes/skip-bom/{name}")
        written.append(text.partition("\n<!-- sdd:pins")[0])
    assert written == [block.text for block in blocks(README) if block.language == "markdown"]
    assert f'sdd new skip-bom "{TOPIC}"' in README


@pytest.mark.parametrize(
    ("shown", "matches"),
    [
        ("one\ntwo 2026-12-29\nthree\n", True),
        ("…\ntwo …\n…\n", True),
        ("one\nthree\n", False),
        ("one…three\n", False),
        ("…\nthree\n…\none\n", False),
        ("one\n", False),
        ("", False),
    ],
)
def test_shown_output_may_leave_out_only_what_it_marks(shown, matches):
    assert shows(shown, "one\ntwo 2031-01-02\nthree\n") == matches
