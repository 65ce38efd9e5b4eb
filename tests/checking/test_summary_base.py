"""What `--base` compares, whom a finding is blamed on, and how the page reaches GitHub."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pyromark
import pytest
import yaml
from conftest import LOANS, ticket
from pull_requests import (
    CHANGES,
    LOANS_SPEC,
    RENEW,
    SPEC,
    branch_off,
    page,
    renewal,
    requirement,
    review,
    work_fixture,  # noqa: F401
)

from sdd.checking.summary import page as page_module
from sdd.documents import pins
from sdd.documents.span import Span

ROOT = Path(__file__).parents[2]
BROKEN = {f"{CHANGES}/broken/proposal.md": ticket("status: redy")}


def citing(*lines):
    spans = [Span(line, line) for line in lines]
    links = "".join(f"- {pins.link('', 'src/loans.py', span)}\n" for span in spans)
    pinned = tuple(pins.Pin.of("src/loans.py", span, LOANS.splitlines()) for span in spans)
    return f"{ticket()}\n## Affected Areas\n{links}\n{pins.Pins(pins=pinned).comment()}\n"


def test_what_the_base_gained_since_is_not_the_pull_requests(work):
    work.git("switch", "-q", "main")
    work.commit(BROKEN | {SPEC: LOANS_SPEC.replace("Lending.", "More.")})
    work.git("switch", "-q", "work")
    work.commit({"README.md": "New\n"})
    assert review(work)["paths"] == ["README.md"]
    work.git("merge", "-q", "--no-commit", "main")
    assert review(work)["paths"] == ["README.md"]
    assert page(work).startswith("## This pull request alters no change and no requirement")


def test_work_that_is_the_base_itself_says_so(work):
    assert page(work).startswith("## Nothing differs from the base\n")


def test_uncommitted_files_count_and_get_no_link(work, monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://forge.invalid")
    monkeypatch.setenv("GITHUB_REPOSITORY", "o/r")
    package = work.at(work.root / "my app")
    package.write({f"{CHANGES}/a/proposal.md": ticket()})
    work.commit()
    package.write({f"{CHANGES}/a/design.md": "Plain.\n"})
    text = page(package)
    folder = f"https://forge.invalid/o/r/blob/{work.git('rev-parse', 'HEAD')}/my%20app/{CHANGES}/a"
    assert f"[`proposal.md`]({folder}/proposal.md) · `design.md`\n" in text
    assert "uncommitted edits to 1 file." in text


@pytest.mark.parametrize(
    ("ref", "fix"),
    [
        ("mian", "Did you mean main?"),
        ("main...HEAD", "no range"),
        ("", "git branch"),
        ("-p", "git"),
    ],
)
def test_a_bad_ref_is_refused(work, ref, fix):
    refused = work.sdd("check", f"--base={ref}", "--json")
    assert refused.code == 2 and refused.json["error"]["code"] == "bad-base"
    assert fix in refused.json["error"]["fix"]


def test_each_refusal_in_a_shallow_clone_names_a_command_that_works(work, tmp_path):
    work.commit({"README.md": "New\n"})
    work.git("clone", "-q", "--depth=1", work.root.as_uri(), str(tmp_path / "clone"))
    clone = work.at(tmp_path / "clone")
    for code in ("bad-base", "history-shallow"):
        error = clone.sdd("check", "--base", "origin/main", "--json").json["error"]
        assert error["code"] == code
        clone.git(*re.search("`git (fetch .*?)`", error["fix"])[1].split())
    assert "no findings" in clone.sdd("check", "--base", "origin/main").out


def test_a_base_needs_a_repository(folder):
    assert "--base needs git" in folder.sdd("check", "--base", "main").err


def test_only_the_drift_that_the_work_causes_is_reported(repo):
    code = LOANS.replace("= 14", "= 15")
    branch_off(repo, {f"{CHANGES}/old/proposal.md": citing(5, 15), "src/loans.py": code})
    repo.commit({"src/loans.py": "# Above\n" + code.replace("True", "False")})
    found = review(repo)
    assert [each["message"][:15] for each in found["caused"]] == ["src/loans.py:15"]
    assert [each["message"][:15] for each in found["elsewhere"]] == ["src/loans.py:5 "]
    assert repo.sdd("check", "--base", "main").code == 0
    assert repo.sdd("check", "--base", "main", "--strict").code == 1


def test_lines_that_only_moved_need_no_attention(repo):
    branch_off(repo, {f"{CHANGES}/old/proposal.md": citing(5, 15)})
    repo.commit({"src/loans.py": f"# Above\n{LOANS}"})
    text = page(repo)
    assert "Needs attention" not in text and "are not listed: 2 notes." in text


def test_an_old_error_fails_only_work_that_touches_its_change(repo):
    branch_off(repo, BROKEN | {f"{CHANGES}/latin/design.md": b"caf\xe9"})
    assert "The check finds nothing new." in page(repo)
    assert "left out: 2 errors. Without `--base`, `sdd check` fails" in page(repo)
    assert "::error" not in repo.sdd("check", "--base", "main", "--format", "github").out
    repo.git("mv", f"{CHANGES}/broken", f"{CHANGES}/moved")
    failed = repo.sdd("check", "--base", "main", "--format", "markdown")
    assert failed.code == 1 and "(unknown-status, there before)" in failed.out


def test_an_edit_of_a_spec_is_blamed_for_the_delta_that_it_breaks(work):
    work.commit({SPEC: LOANS_SPEC.replace("Requirement: Borrow", "Requirement: Take out")})
    checked = work.sdd("check", "--base", "main", "--json")
    assert checked.code == 1
    assert [each["code"] for each in checked.json["review"]["caused"]] == ["requirement-missing"]


def test_an_overlap_is_not_new_because_one_of_its_changes_is_gone(repo):
    repo.commit({SPEC: LOANS_SPEC})
    branch_off(repo, renewal() | renewal(folder=f"{CHANGES}/a") | renewal(folder=f"{CHANGES}/b"))
    repo.git("rm", "-rq", RENEW)
    assert review(repo)["caused"] == []


def test_text_stays_text(work):
    hostile = "</details><img src=x> @ana ` [a](http://x.invalid/a) `@code`"
    proposal = ticket(f"status: blocked\nreason: '{hostile}'", title=hostile)
    for sentence in ("Move the due date.", "Renewing adds 14 days"):
        proposal = proposal.replace(sentence, hostile)
    added = requirement(hostile, f"It SHALL {hostile}\n\n````\n```\n<b>@bo</b>\n````")
    work.write({f"{RENEW}/specs/loans/spec.md": f"## ADDED Requirements\n{added}"})
    work.commit({f"{RENEW}/proposal.md": proposal})
    html = pyromark.html(page(work))
    assert not re.search('<img|<b>|href="http', html)
    assert html.count("<details>") == html.count("</details>")
    assert not re.search(r"@\w", re.sub(r"(?s)<code.*?</code>", "", html))
    assert "@\u200bana" in html and "+ &lt;b&gt;@bo&lt;/b&gt;" in html


def test_a_summary_over_the_limit_is_shortened_and_says_so(work, monkeypatch):
    added = "".join(requirement(f"R{n}", f"It SHALL {'go ' * 99}.") for n in range(150))
    work.commit({f"{RENEW}/specs/more/spec.md": f"## ADDED Requirements\n{added}"})
    assert "GitHub comment" in work.sdd("check", "--format", "markdown", "--base", "main").err
    monkeypatch.setattr(page_module, "MAX_BYTES", 40_000)
    text = page(work)
    assert len(text.encode()) < 40_000
    assert "shortened to fit GitHub's limit" in text and "And 101 more requirements." in text


def test_the_work_cannot_replace_the_summary_and_an_older_override_follows_it(work):
    released = (ROOT / "tests/release/911b712/templates/documents/review.md").read_text("utf-8")
    overrides = {"review.md": f"Our own.\n{released}", "pull-request.md": "All is well."}
    work.write({f"openspec/templates/documents/{name}": text for name, text in overrides.items()})
    work.commit({f"{RENEW}/proposal.md": ticket()})
    summary, _, own = page(work).rpartition("\nOur own.\n")
    assert "Its risk is lowered" in summary and "| `renew` | **ready** |" in own
    work.git("branch", "-f", "main")
    assert page(work).startswith("All is well.")


@pytest.mark.skipif(os.name == "nt", reason="the runner's own bash is needed")
@pytest.mark.parametrize(
    ("source", "base", "only_changed", "heading", "code"),
    [
        ("action.yml", "main", "false", "This pull request", 1),
        ("action.yml", "main", "true", "This pull request", 0),
        ("action.yml", "unfetched", "false", "sdd check failed", 1),
        ("workflow", "main", "", "This pull request", 0),
        ("workflow", "unfetched", "", "sdd check failed", 0),
    ],
)
def test_ci_writes_the_summary(repo, tmp_path, source, base, only_changed, heading, code):
    repo.sdd("init", "--ci", "github", "--from", "https://example.invalid/sdd.git")
    branch_off(repo, BROKEN)
    repo.commit({"README.md": "New\n"})
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    job = yaml.safe_load(repo.read(".github/workflows/sdd.yml"))["jobs"]["check"]
    if source == "action.yml":
        job = yaml.safe_load((ROOT / source).read_text())["runs"]
    script = 'sdd() { "$PYTHON" -m sdd "$@"; }\n' + job["steps"][-1]["run"]
    summary = tmp_path / "summary.md"
    inputs = {"PYTHON": sys.executable, "DIRECTORY": ".", "ONLY_CHANGED": only_changed}
    env = os.environ | inputs | {"GITHUB_STEP_SUMMARY": str(summary), "GITHUB_BASE_REF": base}
    done = subprocess.run(["bash", "-ec", script], cwd=repo.root, env=env, capture_output=True)
    assert done.returncode == code and summary.read_text().startswith(f"## {heading}")
    if source == "action.yml":
        assert ("needs `fetch-depth: 0`" in summary.read_text()) == (base == "unfetched")
