"""`sdd show --drift`, and one warning for one cause."""

import pytest
from conftest import LOANS, ticket

import sdd
from sdd.documents.pins import Pin, Pins, link
from sdd.documents.span import Span

C = "openspec/changes/c"
CODE = "src/loans.py"
EDITED = LOANS.replace("return loan", "return dict(loan)")


def citations(repo, *spans, path=CODE):
    """The end of a document that cites and pins these lines."""
    pins = [Pin.of(path, Span.parse(span), repo.read(path).split("\n")) for span in spans]
    links = "".join(f"- {link('', path, pin.span)}\n" for pin in pins)
    comment = Pins(repo.git("rev-parse", "HEAD"), tuple(pins), ()).comment()
    return f"\n## Affected Areas\n{links}\n{comment}\n"


@pytest.fixture
def cited(repo):
    proposal = ticket() + citations(repo, "8-11")
    repo.commit({f"{C}/proposal.md": proposal, f"{C}/exploration.md": citations(repo, "10-11")})
    return repo


def in_ticket(repo):
    drifted = repo.sdd("show", "c", "--drift", "--json").json["drifted"]
    (drift,) = [each for each in drifted if each["document"].endswith("proposal.md")]
    return drift


def subjects(drift):
    return [commit["subject"] for commit in drift["commits"]]


def edits(drift):
    return [line for line in drift["diff"].splitlines()[2:] if not line.startswith(" ")]


def test_the_diff_has_the_cited_lines_and_only_the_commits_that_edited_them(cited):
    cited.commit({CODE: EDITED}, "Copy the loan")
    cited.commit({CODE: "# Above.\n" + EDITED.replace("True", "1")}, "Edit elsewhere")
    drift = in_ticket(cited)
    assert edits(drift) == ["@@ -8,4 +9,4 @@", "-    return loan", "+    return dict(loan)"]
    assert (subjects(drift), drift["uncommitted"]) == (["Copy the loan"], False)
    printed = cited.sdd("show", "c", "--drift")
    assert "tester: Copy the loan" in printed.out and "+    return dict(loan)" in printed.out
    assert "`sdd ready c`" in printed.err


def test_an_edit_in_the_working_tree_is_said_to_be_uncommitted(cited):
    cited.write({CODE: EDITED.replace("\n", "\r\n")})
    drift = in_ticket(cited)
    assert (drift["commits"], drift["uncommitted"], len(edits(drift))) == ([], True, 3)


def test_the_diff_follows_a_renamed_file(cited):
    cited.git("mv", CODE, "src/lending.py")
    cited.commit(message="Rename")
    assert (in_ticket(cited)["diff"], subjects(in_ticket(cited))) == ("", ["Rename"])
    cited.commit({"src/lending.py": EDITED}, "Copy the loan")
    drift = in_ticket(cited)
    assert "+++ b/src/lending.py" in drift["diff"] and subjects(drift) == ["Copy the loan"]


def test_deleted_lines_are_shown_with_the_commit_that_deleted_them(cited):
    cited.git("rm", "-q", CODE)
    cited.commit(message="Stop lending")
    drift = in_ticket(cited)
    assert edits(drift)[1:] == [f"-{line}" for line in LOANS.split("\n")[7:11]]
    assert subjects(drift) == ["Stop lending"]


def test_text_that_was_cited_before_its_commit_is_found_in_history(repo):
    repo.write({CODE: EDITED})
    repo.commit({f"{C}/proposal.md": ticket() + citations(repo, "8-11")})
    repo.commit({CODE: LOANS}, "Undo")
    drift = in_ticket(repo)
    assert "-    return dict(loan)" in edits(drift) and subjects(drift) == ["Undo"]


def test_text_that_was_never_committed_gets_no_made_up_diff(repo):
    repo.write({CODE: EDITED})
    repo.write({f"{C}/proposal.md": ticket() + citations(repo, "8-11"), CODE: LOANS})
    drift = in_ticket(repo)
    assert "in no commit" in drift["remark"] and edits(drift)[1:] == []


def test_a_file_that_was_renamed_to_a_hidden_name_shows_nothing(cited):
    cited.git("mv", CODE, "src/private.py")
    cited.commit({"openspec/config.yaml": "sdd:\n  exclude: [src/private.py]\n"})
    printed = cited.sdd("show", "c", "--drift").out
    assert "none of it is shown" in printed and "def lend" not in printed


def test_control_characters_in_code_and_subjects_do_not_reach_the_terminal(cited):
    cited.commit({CODE: LOANS.replace("return loan", "return '\x1b]0;x\x07'")}, "Ring \x1b]0;y\x07")
    printed = cited.sdd("show", "c", "--drift").out
    assert "Ring" in printed and "\x1b" not in printed and "\x07" not in printed


def test_no_drift_is_said_only_where_it_is_known(cited):
    assert "No pinned citation of c has drifted" in cited.sdd("show", "c", "--drift").out
    cited.write({f"{C}/exploration.md": "<!-- sdd:pins {broken} -->\n"})
    assert cited.sdd("show", "c", "--drift", "--json").json["error"]["code"] == "pins-unreadable"
    cited.sdd("drop", "c", "no")
    assert cited.sdd("show", "c", "--drift").code == 2


def test_drift_is_shown_on_request_after_the_work_has_begun(cited):
    cited.write({CODE: EDITED, f"{C}/tasks.md": "- [x] 1.1 Do it\n"})
    assert len(sdd.show("c", drift=True, directory=cited.root).diffs) == 2


def test_one_edit_gives_one_warning_and_programs_still_get_each_citation(cited):
    cited.commit({CODE: EDITED})
    text = cited.sdd("check").out
    assert text.count("[drift-changed]") == 1 and text.endswith(": 1 warning.\n")
    assert "also cited at exploration.md:3 (as 10-11)" in text
    for style in ("github", "markdown"):
        assert cited.sdd("check", "--format", style).out.count("drift-changed") == 1

    repeat, warning = cited.sdd("check", "--json").json["findings"]
    assert (warning["level"], warning["path"]) == ("warning", f"{C}/proposal.md")
    assert repeat["level"] == "note"
    assert repeat["same_as"] == {"path": warning["path"], "line": warning["line"]}


def test_edits_in_two_places_give_two_warnings(repo):
    repo.commit({f"{C}/proposal.md": ticket() + citations(repo, "8-11", "14-15")})
    repo.write({CODE: EDITED.replace("True", "1")})
    assert repo.sdd("check").out.count("warning [drift-changed]") == 2


def test_a_change_with_no_ticket_is_not_sent_to_sdd_ready(cited):
    (cited.root / C / "proposal.md").unlink()
    cited.write({CODE: EDITED})
    (finding,) = cited.sdd("check", "--json").json["findings"]
    assert '`sdd explore "TOPIC" --change c`' in finding["fix"]
