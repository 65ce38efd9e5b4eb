"""What someone with no model and no coding agent is told."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import LOANS, ticket
from delivering import FOLDER
from linking import confirmed, edit, linked
from spec_texts import SPEC, section
from terminals import shown

from sdd.cli.guessed_commands import suggest_command

SURVEY = ("--engine", "survey")
LINES = [f"step_{number} = {number}\n" for number in range(1, 41)]


def cite_twice(repo):
    """A draft whose ticket and exploration cite the same lines."""
    repo.sdd("new", "due", "set the due date when we lend", *SURVEY)
    repo.commit()


def test_a_draft_lists_no_file_that_only_an_import_ties_in(repo):
    repo.commit({"src/loans.py": f"import shelves\n{LOANS}", "src/shelves.py": "A = 1\n"})
    repo.sdd("new", "due", "set the due date", *SURVEY)
    assert "shelves" not in repo.read("openspec/changes/due/proposal.md")
    exploration = repo.read("openspec/changes/due/exploration.md")
    assert re.search(r"- `src/shelves.py` — .*src/loans.py imports `shelves`", exploration)


def test_a_missing_agent_leads_to_apply_unless_that_would_refuse(shop, repo):
    shop.configure(agent="claude")
    assert "`sdd apply renew`" in repo.sdd("deliver", "--json").json["error"]["fix"]
    assert "`sdd apply renew`" in repo.sdd("ready", "renew").err
    assert shown(repo).rows[-1] == "Next: sdd apply renew"
    shop.ticket("risky", "reversible: false")
    assert "sdd apply" not in repo.sdd("deliver", "risky", "--json").json["error"]["fix"]


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (("plan", "renew"), f"design.md and tasks.md by hand, in {FOLDER}"),
        (("revise", "renew", "shorter"), f"proposal.md and the other documents in {FOLDER}"),
        (("specify", "loans"), f"{SPEC} by hand"),
    ],
)
def test_a_step_that_needs_a_model_names_what_to_write_by_hand(repo, command, file):
    repo.commit({f"{FOLDER}/proposal.md": ticket()})
    error = repo.sdd(*command, *SURVEY, "--json").json["error"]
    assert error["code"] == "needs-model" and file in error["fix"]


def test_a_dropped_change_on_the_subject_is_said_on_screen(repo):
    repo.commit({f"{FOLDER}/proposal.md": ticket()})
    repo.sdd("drop", "renew", "the", "board", "said", "no")
    notice = "A related change, renew, was dropped: the board said no."
    assert notice in repo.sdd("new", "again", "renew loans", *SURVEY).err
    assert "dropped" not in repo.sdd("explore", "fine for days late", *SURVEY).err


def test_a_dropped_change_is_said_before_a_model_is_asked(repo):
    repo.commit({f"{FOLDER}/proposal.md": ticket()})
    repo.sdd("drop", "renew", "too dear")
    told = repo.sdd("explore", "renew loans", "--engine", "claude").err  # None is installed.
    assert told.index("was dropped: too dear.") < told.index("error:")


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")
def test_the_manuals_step_fails_on_a_reworded_requirement(repo):
    page = (Path(__file__).parents[2] / "docs/links.md").read_text("utf-8")
    query = re.search(r"sdd check --json \| jq -e '(.*)'", page)[1]

    def step():
        findings = repo.sdd("check", "--json").out.encode()
        return subprocess.run(["jq", "-e", query], input=findings, capture_output=True).returncode

    confirmed(repo)
    assert step() == 0
    edit(repo, SPEC, "SHALL handle Borrow", "SHALL refuse Borrow")
    assert (repo.sdd("check", "--strict").code, step()) == (0, 1)


def test_a_drifted_spec_leads_to_check(repo):
    confirmed(repo)
    edit(repo, "src/loans.py", "= 14", "= 21")
    rows = shown(repo).rows
    assert "The code has drifted under 1 requirement of loans." in rows
    assert rows[-1] == "Next: sdd check"
    assert repo.sdd("list", "--specs", "--json").json["next"] == "sdd check"


def test_lines_that_two_documents_cite_are_counted_and_fixed_once(repo):
    cite_twice(repo)
    repo.write({"src/loans.py": f"import os\n{LOANS}"})
    (row,) = repo.sdd("list", "--json").json["changes"]
    causes = repo.sdd("check").out.count("[drift-moved]")
    assert row["drift_causes"]["moved"] == causes > 0
    assert row["drift"]["moved"] > causes
    assert f" {causes} moved " in repo.sdd("list").out
    fixed = [line for line in repo.sdd("check", "--fix").out.split("\n") if "Fixed" in line]
    assert len(fixed) == row["drift"]["moved"] // 2
    assert all("exploration.md:" in line and "proposal.md:" in line for line in fixed)


def test_a_drifts_diff_has_three_lines_of_context_and_ready_names_it_once(repo):
    from sdd.documents.pins import Pin, Pins
    from sdd.documents.span import Span

    repo.commit({"src/steps.py": "".join(LINES)})
    pin = Pin.of("src/steps.py", Span(1, 40), [line.rstrip() for line in LINES])
    pins = Pins(commit=repo.git("rev-parse", "HEAD"), pins=(pin,)).comment()
    cited = f"\n## Affected Areas\n- [1-40](/src/steps.py#L1-L40)\n\n{pins}\n"
    repo.commit({f"{FOLDER}/proposal.md": ticket() + cited, f"{FOLDER}/exploration.md": cited})
    edit(repo, "src/steps.py", "step_10 = 10\n", "step_10 = 0\nmore = 1\n")
    edit(repo, "src/steps.py", "step_30 = 30", "step_30 = 0")
    diff = repo.sdd("show", "renew", "--drift").out
    assert re.findall("@@.*", diff) == ["@@ -7,7 +7,8 @@", "@@ -27,7 +28,7 @@"]
    assert " step_7 " in diff and "step_6 " not in diff and "step_14 " not in diff
    assert repo.sdd("ready", "renew").out.count("Pinned again") == 1


def test_apply_shows_a_person_the_documents_and_a_pipe_the_brief(shop, repo):
    repo.commit({f"{FOLDER}/specs/loans/spec.md": section("ADDED", linked("Renew"))})
    page = "\n".join(shown(repo, "apply", "renew").rows)
    assert "The desk SHALL handle Renew." in page and "What to do" in page
    assert "<" not in page and "##" not in page and page.endswith("Next: sdd verify renew")
    assert "<document" in repo.sdd("apply", "renew").out


def test_a_reason_needs_no_quotes_but_a_second_name_is_none(shop, repo):
    shop.ticket("other")
    assert repo.sdd("drop", "renew", "other", "not wanted").code == 2
    blocked = repo.sdd("block", "renew", "wait", "for", "review", "--json").json
    assert "wait for review" in blocked["reason"]


def test_a_guessed_word_leads_to_the_command_that_does_it(repo):
    assert "`sdd ready`" in repo.sdd("unblock").err
    assert suggest_command("Status", ["list"]) == "Did you mean `sdd list`? "
    assert suggest_command("lisst", ["list"]) == "Did you mean list? "
    assert "Did you mean" not in suggest_command("unarchive", ["archive"])


def test_a_rename_asks_for_one_commit(shop, repo):
    page = " ".join(shown(repo, "rename", "renew", "extend").rows)
    assert page.count("Commit") == 1 and "Commit openspec/changes to main" in page


def test_ones_own_claim_is_not_to_be_waited_for(shop, repo):
    repo.sdd("claim", "renew")
    fix = repo.sdd("drop", "renew", "no", "--json").json["error"]["fix"]
    assert fix == "Free it with `sdd release renew`, and run this again."


def test_configuration_that_shares_one_word_of_many_is_not_affected(repo):
    repo.commit({".github/workflows/publish.yaml": "permissions:\n  id-token: write\n"})
    stray = repo.sdd("explore", "lend a book to a member with a token", *SURVEY).out
    assert "src/loans.py" in stray and "publish.yaml" not in stray
    assert "publish.yaml" in repo.sdd("explore", "token", *SURVEY).out
