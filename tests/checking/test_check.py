"""`sdd check`: findings, drift, formats, watching, and the action."""

import os
import queue
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import yaml
from conftest import LOANS, ticket

from sdd import git
from sdd.checking import watch
from sdd.documents.markdown import Document
from sdd.documents.pins import Pin, Pins, link, read_pins
from sdd.documents.span import Span

C = "openspec/changes/c"
PROPOSAL = f"{C}/proposal.md"
SPEC = "### Requirement: Borrow\nIt SHALL lend for 14 days.\n\n#### Scenario: Due\n- WHEN lent\n"
MAIN = {
    "openspec/specs/loans/spec.md": f"# Loans\n\n## Purpose\nLend.\n\n## Requirements\n\n{SPEC}"
}
ABOVE = "import os\nimport sys\n"


def citing(repo, *spans, path="src/loans.py", prefix="", front="status: ready"):
    """A ticket that cites and pins these lines, as sdd writes one."""
    pins = [Pin.of(path, Span.parse(span), repo.read(path).split("\n")) for span in spans]
    links = ", ".join(link(prefix, path, pin.span) for pin in pins)
    comment = Pins(repo.git("rev-parse", "HEAD"), tuple(pins), ("abc123",)).comment()
    return f"{ticket(front)}\n## Affected Areas\n- `{path}` — lends ({links})\n\n{comment}\n"


def findings(repo, *args):
    return repo.sdd("check", "--json", *args).json["findings"]


def codes(repo, *args):
    return [(each["level"], each["code"]) for each in findings(repo, *args)]


def modifying(name, days, front="status: ready"):
    delta = f"## MODIFIED Requirements\n\n{SPEC.replace('14', days)}"
    folder = f"openspec/changes/{name}"
    return {f"{folder}/proposal.md": ticket(front), f"{folder}/specs/loans/spec.md": delta}


@pytest.fixture
def cited(repo):
    repo.commit({PROPOSAL: citing(repo, "8-11", "14-15")})
    return repo


def test_early_phases_and_the_archive_give_no_finding(repo):
    repo.write(
        {
            "openspec/changes/idea/exploration.md": "## Exploration: x\n",
            "openspec/changes/idea/state.yaml": "```yaml\n: [\n",
            "openspec/changes/draft/proposal.md": "# Only a title\n",
            PROPOSAL: ticket(),
            "openspec/changes/archive/2026-01-02-old/proposal.md": ticket("status: ?") + "```",
        }
    )
    checked = repo.sdd("check", "--strict")
    assert (checked.code, checked.out) == (0, "Checked 3 open changes: no findings.\n")


def test_only_strict_fails_on_a_warning(repo):
    repo.write({PROPOSAL: ticket("blocked_by: [ghost]"), f"{C}/design.md": "\n"})
    assert codes(repo) == [("warning", "empty-document"), ("warning", "unknown-dependency")]
    assert repo.sdd("check").code == 0
    strict = repo.sdd("check", "--strict")
    assert strict.code == 1 and "unknown-dependency" in strict.out


def test_a_fence_that_hides_tasks_is_an_error(repo):
    repo.write({f"{C}/tasks.md": "- [x] One\n\n```\n- [ ] Two\n", f"{C}/design.md": "<!-- a\n"})
    assert codes(repo) == [("warning", "fence-unclosed"), ("error", "fence-unclosed")]


def test_a_broken_configuration_is_named_and_the_rest_is_checked(cited):
    broken = "rules:\n  apply:\n    - Small commits\n    tdd: true\n"
    cited.write({"openspec/config.yaml": broken, "src/loans.py": ABOVE + LOANS})
    *drift, config = findings(cited)
    assert (config["level"], config["path"], config["line"]) == ("error", "openspec/config.yaml", 4)
    assert len(drift) == 2 and cited.sdd("list").code == 0
    cited.write({"openspec/config.yaml": "sdd: {exclude: [src]}\n" + broken})
    assert codes(cited) == [("note", "citations-skipped"), ("error", "invalid-yaml")]


def test_what_archive_would_refuse_is_an_error(repo):
    files = modifying("c", "28")
    repo.commit(MAIN | {path: text.replace("Borrow", "Borow") for path, text in files.items()})
    (finding,) = findings(repo)
    assert finding["level"] == "error" and '"Borrow"' in finding["fix"]


def test_changes_to_one_requirement_overlap(repo):
    repo.commit(MAIN | modifying("longer", "28") | modifying("shorter", "7"))
    (overlap,) = findings(repo, "shorter")
    assert overlap["message"] == 'shorter and longer both change "Borrow" in loans.'
    assert overlap["path"] == "openspec/changes/shorter/specs/loans/spec.md"
    assert codes(repo) == [("warning", "overlap")]
    repo.write(modifying("shorter", "7", "status: ready\nblocked_by: [longer]"))
    assert codes(repo) == [("note", "overlap")]


def test_fix_records_what_a_delta_was_written_against(repo):
    repo.commit(MAIN | modifying("c", "28"))
    assert len(repo.sdd("check", "--fix", "--json").json["fixed"]) == 1
    assert "14 days" in repo.read(f"{C}/.openspec.yaml")
    assert repo.sdd("check", "--fix", "--json").json["fixed"] == []


def test_loose_citations_warn_only_past_the_end(repo):
    areas = (
        "## 2. Affected areas\n- `loans.py:4-6` - here\n- `src/fines.py:1, 90` - there\n"
        "- `src/holds.py:5` (new)\n- `localhost:8080`\n```\nsrc/fines.py:77\n```\n"
    )
    repo.write({f"{C}/explore.md": areas, f"{C}/tasks.md": "- [ ] 1.1 Do it\n"})
    (finding,) = findings(repo)
    assert (finding["code"], finding["line"]) == ("citation-past-end", 3)
    repo.write({f"{C}/tasks.md": "- [x] 1.1 Do it\n"})  # The work may have shortened the file.
    assert findings(repo) == []
    assert repo.sdd("show", "c", "--json").json["citations"][0]["paths"] == ["src/loans.py"]


@pytest.mark.parametrize(
    ("code", "states"),
    [
        (LOANS.replace("\n", "  \r\n"), []),
        (LOANS.replace("14", "28"), []),
        (ABOVE + LOANS, ["moved", "moved"]),
        (LOANS.replace("return loan", "return None"), ["changed"]),
        (LOANS.partition("def give_back")[0], ["gone"]),
        (LOANS.partition("def lend")[0] + LOANS[LOANS.index("def give") :], ["gone", "moved"]),
        (None, ["gone", "gone"]),
    ],
)
def test_drift_is_reported_and_leaves_the_gate_open(cited, code, states):
    (cited.root / "src/loans.py").unlink()
    cited.write({"src/loans.py": code} if code else {})
    levels = {"moved": "note", "changed": "warning", "gone": "warning"}
    expected = [(levels[state], f"drift-{state}") for state in states]
    if not code:  # The file's deletion is one cause.
        expected[1] = ("note", "drift-gone")
    assert sorted(codes(cited)) == sorted(expected)
    (row,) = cited.sdd("list", "--json").json["changes"]
    assert (row["state"], row["drift"]) == ("ready", {s: states.count(s) for s in levels})


def test_a_changed_line_is_not_mistaken_for_its_twin(repo):
    repo.commit({"a.py": "def a():\n    return None\n\n\ndef b():\n    return None\n"})
    repo.commit({PROPOSAL: citing(repo, "2", path="a.py")})
    repo.write({"a.py": repo.read("a.py").replace("None", "1", 1)})
    assert codes(repo) == [("warning", "drift-changed")]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_fix_follows_moved_lines_and_rewrites_only_the_citation(cited, end):
    before = "\ufeff" + cited.read(PROPOSAL).replace("[14-15]", "[see]").replace("\n", end)
    cited.write({PROPOSAL: before, "src/loans.py": ABOVE + LOANS})
    assert cited.sdd("check", "--fix").out.count("Fixed ") == 2
    expected = before.replace("8-11]", "10-13]").replace("L8-L11", "L10-L13")
    text, _, comment = cited.read(PROPOSAL).partition("<!--")
    assert text == expected.replace("L14-L15", "L16-L17").partition("<!--")[0]
    assert comment.endswith(f"-->{end}") and findings(cited) == []
    assert read_pins(Document(cited.read(PROPOSAL))).written == ("abc123",)


@pytest.mark.parametrize("way", ["plain", "staged", "twice", "shallow"])
def test_fix_follows_a_renamed_file(cited, tmp_path, way):
    new = "lib/loans.py" if way == "shallow" else "lib/préstamo (1).py"
    (cited.root / "lib").mkdir()
    if way == "twice":
        cited.git("mv", "src/loans.py", "src/between.py")
        cited.commit()
    (cited.root / ("src/between.py" if way == "twice" else "src/loans.py")).rename(cited.root / new)
    if way != "plain":
        cited.git("add", "-A") if way == "staged" else cited.commit()
    if way == "shallow":
        cited.git("clone", "-q", "--depth=1", cited.root.as_uri(), str(tmp_path / "clone"))
        cited = cited.at(tmp_path / "clone")
    assert findings(cited, "--fix") == []
    assert f"- `{new}` — lends ({link('', new, Span(8, 11))}, " in cited.read(PROPOSAL)


def test_drift_in_a_package_of_a_monorepo(repo):
    package = repo.at(repo.root / "my api")
    repo.commit({"my api/src/loans.py": LOANS})
    package.commit({PROPOSAL: citing(package, "8-11", prefix="my api/")})
    package.git("mv", "src/loans.py", "src/lending.py")
    assert (
        f"::notice file=my api/{PROPOSAL},line=19," in package.sdd("check", "--format=github").out
    )
    assert findings(package, "--fix") == []
    assert "(/my%20api/src/lending.py#L8-L11)" in package.read(PROPOSAL)


def test_ready_pins_again_only_what_drifted_and_lists_it(repo):
    repo.commit({PROPOSAL: citing(repo, "1", "8-11", "14-15", front="status: draft")})
    code = LOANS.replace("def lend(member", "\n\ndef lend(who").partition("\n\ndef give_back")[0]
    repo.commit({"src/loans.py": code})
    assert codes(repo, "--fix") == [("warning", "drift-changed"), ("warning", "drift-gone")]
    first = read_pins(Document(repo.read(PROPOSAL))).pins[0]
    out = repo.sdd("ready", "c").out.splitlines()
    assert out[1].startswith("Pinned again (proposal.md:19): src/loans.py:8-11 has changed")
    assert out[1].endswith("-13") and out[2:] == [
        "Not pinned (proposal.md:19): src/loans.py:14-15 is gone"
    ]
    assert read_pins(Document(repo.read(PROPOSAL))).pins[0] == first
    assert codes(repo) == [("warning", "drift-gone")]


@pytest.mark.parametrize("sign", ["ticked", "claimed"])
def test_drift_falls_silent_once_the_work_has_begun(cited, sign):
    if sign == "claimed":
        assert cited.sdd("claim", "c").code == 0
    cited.write({"src/loans.py": "x = 1\n", f"{C}/tasks.md": "- [ ] One\n"})
    if sign == "ticked":
        assert len(findings(cited)) == 2
        cited.write({f"{C}/tasks.md": "- [x] One\n"})
    assert findings(cited) == []


def test_citations_added_or_deleted_by_hand_are_fine(cited):
    old, new = link("", "src/loans.py", Span(14, 15)), link("", "src/fines.py", Span(1, 2))
    cited.write({PROPOSAL: cited.read(PROPOSAL).replace(old, new)})
    cited.write({"src/loans.py": LOANS.replace("True", "False")})
    assert findings(cited) == []


def test_damaged_pins_are_a_warning(cited):
    cited.write({PROPOSAL: cited.read(PROPOSAL).replace('"pins":[', '"pins":')})
    assert codes(cited) == [("warning", "pins-unreadable")]
    assert cited.sdd("ready", "c").code == 0


@pytest.mark.parametrize("path", ["../outside.py", ".env", "private/a.py"])
def test_files_outside_the_view_are_not_read(repo, path):
    repo.write({"private/b.py": ""})
    repo.write({path: "secret\n", "openspec/config.yaml": "sdd: {exclude: [private]}\n"})
    repo.write({PROPOSAL: citing(repo, "1", path=path) + f"`{path}:99`\n", path: "new\nsecret\n"})
    assert set(codes(repo, "--fix")) <= {("warning", "drift-gone")}
    assert "#L2" not in repo.read(PROPOSAL)


def test_no_filter_or_diff_driver_is_run(cited):
    cited.commit({".gitattributes": "* filter=x diff=x\n"})
    cited.git("mv", "src/loans.py", "src/lending.py")
    for setting in ("filter.x.clean", "diff.x.textconv", "diff.x.command", "core.fsmonitor"):
        cited.git("config", setting, "touch ran; cat")
    cited.write({"src/lending.py": LOANS.replace("True", "None")})
    assert ("warning", "drift-changed") in codes(cited) and cited.sdd("list").code == 0
    assert not (cited.root / "ran").exists()


def test_git_does_not_run_for_each_file(repo, monkeypatch):
    repo.commit({f"src/m{n}.py": f"a = {n}\n" for n in range(20)})
    for n in range(20):
        repo.write({f"{C}{n}/proposal.md": citing(repo, "1", path=f"src/m{n}.py")})
        repo.write({f"src/m{n}.py": "b = 0\n"}) if n % 2 else (repo.root / f"src/m{n}.py").unlink()
    calls, attempt = [], git.attempt
    monkeypatch.setattr(git, "attempt", lambda *a, **k: calls.append(a) or attempt(*a, **k))
    assert len(findings(repo)) == 20 and len(calls) < 12


def test_annotations_escape_what_github_would_read(repo):
    repo.write({"openspec/changes/a,b/proposal.md": ticket('blocked_by: ["5%\\n::error::x"]')})
    annotation, _ = repo.sdd("check", "--format", "github").out.splitlines()
    assert annotation.startswith(
        "::warning file=openspec/changes/a%2Cb/proposal.md,line=2,title=sdd unknown-dependency::"
        "Its dependency 5%25%0A::error::x is unknown."
    )


def test_the_summary_has_states_drift_overlaps_and_the_graph(cited):
    parked = "status: blocked\nreason: a | <img src=x>\nblocked_by: [c]"
    cited.commit(MAIN | modifying("longer", "28") | modifying("shorter", "7", parked))
    cited.write({"src/loans.py": LOANS.replace("True", "False")})
    checked = cited.sdd("check", "--format", "markdown", "--strict")
    assert checked.code == 1
    summary = checked.out
    titles = [heading.title for heading in Document(summary).headings]
    assert titles == ["sdd check failed", "Drift", "Overlaps", "Dependencies"]
    assert "| `c` | **ready** |  |  | 1 changed | `sdd deliver c` |" in summary
    assert r"**blocked**: a \| \<img src=x> |" in summary and "```mermaid" in summary


def test_watch_follows_documents_cited_code_and_claims(cited):
    with cited.spawn("check", "--watch") as process:
        lines = queue.Queue()
        threading.Thread(target=lambda: [*map(lines.put, process.stdout)], daemon=True).start()

        def until(text):
            while text not in lines.get(timeout=60):
                pass

        try:
            until("no findings")
            cited.write({"src/loans.py": ABOVE + LOANS})
            until("has moved")
            shutil.rmtree(cited.root / "src")
            until("is gone")
            cited.write({"src/loans.py": LOANS})
            until("no findings")
            cited.write({"openspec/changes/d/proposal.md": ticket("status: redy")})
            until("unknown-status")
            assert cited.sdd("claim", "c", "--as", "ana").code == 0
            until("ana holds it")
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


def test_watch_rests_until_a_burst_of_writes_is_over(cited, monkeypatch):
    runs, check = [], watch.check
    monkeypatch.setattr(watch, "check", lambda *a, **k: runs.append(a) or check(*a, **k))
    monkeypatch.setattr(watch, "QUIET_SECONDS", 0.05)
    reviews = watch.watch(directory=cited.root)
    assert next(reviews).findings == []
    runs.clear()
    cited.write({"README.md": "Not cited.\n", "src/fines.py": "x = 1\n"})

    def burst():
        for count in range(1, 20):
            cited.write({"src/loans.py": "\n" * count + LOANS})

    writer = threading.Timer(0.6, burst)
    writer.start()
    assert next(reviews).findings and len(runs) == 1
    writer.join()
    reviews.close()


@pytest.mark.skipif(os.name == "nt", reason="the runner's own bash is needed")
@pytest.mark.parametrize(("strict", "code"), [("false", 0), ("true", 1)])
def test_the_action_annotates_and_writes_the_summary(cited, tmp_path, strict, code):
    action = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())
    cited.write({"src/loans.py": LOANS.replace("True", "False"), "sdd.py": "raise SystemExit(9)"})
    summary, script = tmp_path / "summary.md", action["runs"]["steps"][-1]["run"]
    inputs = {"PYTHON": sys.executable, "DIRECTORY": ".", "STRICT": strict}
    env = os.environ | inputs | {"GITHUB_STEP_SUMMARY": str(summary)}
    done = subprocess.run(["bash", "-ec", script], cwd=cited.root, env=env, capture_output=True)
    assert done.returncode == code and done.stdout.startswith(b"::warning file=")
    assert "### Drift" in summary.read_text()
