"""The ways to name an issue, and the words that would close one."""

from sdd.documents.issue_references import (
    closed_by,
    issues_written_in,
    parse_issue,
    without_closing,
)
from sdd.documents.markdown import Document

ADDRESS = "https://github.com/acme/lib.js/issues/12"


def test_an_issue_is_named_as_people_type_and_paste_it():
    names = {
        "12": "#12",
        " #12 ": "#12",
        "gh-12": "#12",
        "acme/lib.js#12": "acme/lib.js#12",
        f"<{ADDRESS}/>": ADDRESS,
        f"{ADDRESS}#issuecomment-5": ADDRESS,
        "www.GitHub.com/acme/lib.js/issues/12?x=1": ADDRESS,
        "http://git.example:8443/a/b/issues/1": "http://git.example:8443/a/b/issues/1",
    }
    assert {written: parse_issue(written).address for written in names} == names
    others = ["", "0", "-1", "1.5", "１２", "PROJ-12", "12\nCloses #9", "--web", "a/b", "9" * 10]
    others += [ADDRESS.replace("issues", "pull"), "https://me@github.com/a/b/issues/1"]
    assert [written for written in others if parse_issue(written)] == []


def test_the_key_is_read_however_it_is_typed():
    keys = {
        "issue: 12  # the crash": ["12"],
        "issue: #12": ["#12"],
        "Issue: '#12'": ["#12"],
        "issue: #12, #13": ["#12", "#13"],
        "issue:\r\n  - 12\r\n  - a/b#13": ["12", "a/b#13"],
        f"issue: {ADDRESS}": [ADDRESS],
        "issue: 12\nbroken: [": ["12"],
        "issue:\n  - 12\n  - #13\nstatus: ready": ["12", "#13"],
        "issue:": [],
        "other:\n  issue: 12": [],
    }
    for key, entries in keys.items():
        assert issues_written_in(Document(f"\ufeff---\n{key}\n---\n# T\nissue: 9\n")) == entries


def test_words_that_would_close_an_issue_come_to_only_mention_it():
    closing = ["Fixes #9", "CLOSED: #9", "resolve\n a/b#9", "fix#9", "fixed GH-9", r"closes \#9"]
    closing += ["**Fixes** #9", "_fix_ [#9](x)", f"Fixes <{ADDRESS}>", f"fixes [it]({ADDRESS})"]
    closing += ["fix fix #9", r"Closes a/b\_c#9", "closes https://github.com/a/b/pull/9"]
    for text in closing:
        assert closed_by(text) and not closed_by(without_closing(text)), text
    assert without_closing("Fix #9, closes: #10") == "Fix issue #9, closes issue: #10"
    for text in ("hotfix #9", "fixture #9", "Fix the crash (#9)", "Fix 9 tests", "fix src/a.py#L9"):
        assert without_closing(text) == text
