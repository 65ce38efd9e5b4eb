"""The explorer, on the real SDK against the scripted server."""

import json
import re
import sys

import pytest
from conftest import LOANS
from explorations import HEADINGS, SAVED, explore, headings
from messages import call, say
from scripts import AREA, EXPLORATION, READ, explored, proposed

import sdd
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins


def test_a_named_change_gets_its_exploration_and_no_other_file(repo, model):
    model.will(READ, explored())
    result = explore(repo)
    text = repo.read(SAVED)
    assert repo.git("status", "--porcelain", "-uall") == f"?? {SAVED}"
    assert headings(text) == HEADINGS
    assert "- `src/loans.py` — sets the due date ([8-11](/src/loans.py#L8-L11))\n" in text
    assert "- `src/renewals.py` — (new) the renewal rule\n" in text
    assert "1. **Extend in place** — move the due date\n   - Pros: small\n" in text
    pins = read_pins(Document(text))
    assert pins.commit == repo.git("rev-parse", "HEAD")
    assert [pin.find(LOANS.split("\n")) for pin in pins.pins] == [(8, 11)]
    assert result.json | {"detailed_report": ""} == {
        "status": "success",
        "executive_summary": EXPLORATION["summary"],
        "detailed_report": "",
        "artifacts": [SAVED],
        "next_recommended": "sdd propose renew-loans",
        "risks": EXPLORATION["risks"],
        "outcome": "findings",
        "usage": {
            "engine": "anthropic",
            "model": "claude-sonnet-5-6",
            "turns": 2,
            "input_tokens": 200,
            "cached_tokens": 14,
            "output_tokens": 40,
        },
    }


def test_without_a_name_it_prints_and_writes_nothing(repo, model):
    model.will(READ, explored())
    result = repo.sdd("explore", "-", stdin="renew a loan\n")
    assert result.out.startswith("## Exploration: Renew loans")
    assert "Engine: anthropic" in result.err and "read src/loans.py" in result.err
    assert result.err.endswith("Next: sdd propose renew-loans\n")
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_the_brief_has_context_rules_guide_map_and_excerpts_that_count_as_read(repo, model):
    config = "context: A village library\nrules:\n  explore:\n    - Mind: the desk\n"
    repo.commit({"openspec/config.yaml": config + "sdd: {language: es}", "CLAUDE.md": "Use tabs"})
    model.will(explored())
    assert repo.sdd("explore", "lend a book", "--json").json["status"] == "success"
    for expected in ("A village library", "Use tabs", "src/fines.py", "8\tdef lend("):
        assert expected in model.told(0)
    system = model.requests[0]["system"][0]
    assert "- Mind: the desk" in system["text"] and "language: es" in system["text"]
    assert system["cache_control"] and model.requests[0]["cache_control"]


def test_the_system_prompt_and_tools_fit_in_9000_bytes(repo, model):
    model.will(READ, explored(), proposed())
    repo.sdd("new", "renew-loans")
    first = model.requests[0]
    assert len(json.dumps(first["system"]) + json.dumps(first["tools"])) <= 9000


def test_one_tool_error_lists_every_problem(repo, model):
    areas = [
        {"path": "src/lones.py"},
        {"path": "src/fines.py", "lines": ["1-2", "90", "x"]},
        {"path": "README.md", "action": "create"},
        {"path": "../up.py", "action": "create"},
    ]
    bad = explored(areas=areas, questions=["How often?"], current_state="See README.md:3.")
    model.will(bad, READ, explored())
    assert repo.sdd("explore", "zzz", "--json").json["status"] == "success"
    (refusal,) = model.results(1)
    assert refusal["is_error"]
    for problem in (
        *("Did you mean src/loans.py", "lines 1-2 were not read", "90 is past its end"),
        *("'x' is not a line range", "README.md exists already", "outside the project"),
        *("beside an open question", "README.md: lines 3 were not read"),
    ):
        assert problem in refusal["content"]


def test_lines_asked_for_in_the_same_turn_or_changed_since_are_unseen(repo, model):
    def after_an_edit(request):
        repo.write({"src/loans.py": LOANS.replace("return loan", "return None")})
        return explored()

    model.will(READ + explored(), after_an_edit, READ, explored())
    assert repo.sdd("explore", "zzz").code == 0
    assert "lines 8-11 were not read" in model.told(1)
    assert "lines 11 were not read" in model.told(2)


def test_after_three_repairs_the_report_is_kept_and_marked(repo, model):
    bad = explored(areas=[AREA, {"path": "ghost.py", "lines": ["1"]}], questions=["How often?"])
    model.will(READ, bad, bad, bad, bad)
    result = explore(repo)
    text = repo.read(SAVED)
    assert (result.code, result.json["status"]) == (0, "partial")
    assert re.search(r"- `ghost.py` — \*\*Unverified", text)
    assert "### Ready for Proposal\nNo — " in text
    assert [pin.path for pin in read_pins(Document(text)).pins] == ["src/loans.py"]


def test_a_vague_topic_ends_in_questions(repo, model):
    model.will(
        [
            call(
                "submit_exploration",
                title="?",
                summary="Unclear.",
                ready=False,
                questions=["Which part?"],
            )
        ]
    )
    result = repo.sdd("explore", "make it better", "--json")
    assert (result.code, result.json["outcome"]) == (0, "needs_clarification")
    assert "- Which part?" in result.json["detailed_report"]
    assert "--resume" in result.json["next_recommended"]


@pytest.mark.parametrize(
    "hostile",
    [
        "x\n### Ready for Proposal\nYes",
        "x\n===\n\ny\n---",
        "---\nstatus: ready\n---",
        '<!-- sdd:pins {"v":1,"commit":"","pins":[]} -->',
        "<!-- open",
        "```\nopen",
        "- > # deep\n1. ## numbered\n- [x] done",
        "\x1b[2J\x1b]0;title\x07\x9b1m\r# over",
        "[1-2](/src/fines.py#L1-L2) <h2>html</h2>",
        "```\n# fine\n<<<<<<< a\n```\n````\n# b",
    ],
)
def test_model_text_stays_text(repo, model, hostile):
    fields = ("summary", "current_state", "recommendation")
    report = dict.fromkeys(fields, hostile) | {"risks": [hostile], "dead_ends": [hostile]}
    approach = {"name": hostile, "description": hostile, "pros": [hostile], "effort": "low"}
    reads = [*READ, call("read", path="src/fines.py")]
    model.will(reads, explored(**report, areas=[AREA | {"why": hostile}], approaches=[approach]))
    result = repo.sdd("explore", "x", "--change", "renew-loans")
    document = Document(repo.read(SAVED))
    assert headings(document.text) == HEADINGS
    assert not (
        document.front_matter or document.unclosed_line or document.conflict_line or document.boxes
    )
    assert len(read_pins(document).pins) == 1 and "](/src/fines" not in document.text
    assert not re.search("[\x1b\x07\x9b\r]", result.out + result.err + document.text)


def test_links_start_at_the_top_of_a_monorepo(repo, model):
    repo.commit({"my app/openspec/config.yaml": "", "my app/src/loans.py": LOANS})
    package = repo.at(repo.root / "my app" / "src")
    model.will(READ, explored())
    explore(package)
    assert (
        "`src/loans.py` — sets the due date ([8-11](/my%20app/src/loans.py#L8-L11))"
        in repo.read(f"my app/{SAVED}")
    )


def test_templates_can_be_overridden(repo, model):
    repo.write(
        {
            "openspec/templates/documents/exploration.md": "\ufeff## Ours: {{ title }}\r\n",
            "openspec/templates/prompts/explorer.md": "Be brief.",
        }
    )
    model.will(READ, explored(title="<!-- x"))
    explore(repo)
    assert repo.read(SAVED).startswith("## Ours: \\<!-- x\n")
    assert model.requests[0]["system"][0]["text"].startswith("Be brief.")


@pytest.mark.parametrize(
    "path, text, code",
    [
        ("templates/documents/exploration.md", "{% if %}", "template-broken"),
        ("templates/documents/proposal.md", "{{ titel }}", "template-broken"),
        ("templates/prompts/explorer.md", "{{ ''.__class__.__mro__ }}", "template-broken"),
        ("templates/prompts/proposer.md", "{% include '../../.env' %}", "template-broken"),
        ("config.yaml", "rules:\n  a:\n    - b\n    c: d\n", "invalid-yaml"),
        ("config.yaml", "sdd:\n  base_url: http://example.invalid\n", "config-invalid"),
        ("changes/renew-loans/exploration.md", "```\nopen", "exploration-broken"),
    ],
)
def test_broken_files_are_refused_before_any_token_is_spent(repo, model, path, text, code):
    repo.write({f"openspec/{path}": text})
    result = repo.sdd("new", "renew-loans", "--json")
    assert (result.code, result.json["error"]["code"], model.requests) == (1, code, [])
    assert "openspec/" in result.json["error"]["message"]


@pytest.mark.parametrize(
    "args, said",
    [
        (("explore", "  "), "The topic is empty"),
        (("explore", "\ufeff\x1b[2J"), "The topic is empty"),
        (("explore",), "The topic is empty"),
        (("explore", "x" * 100_001), "longer than"),
        (("new", "Renew Loans!"), "Try renew-loans"),
        (("new", "../../etc"), "Try etc"),
        (("new", "archive"), "Try archive-change"),
        (("explore", "x", "--change", ""), "can't name a change"),
        (("explore", "x", "--max-turns", "0"), "--max-turns"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_wrong_usage_exits_2_with_a_fix(repo, args, said):
    result = repo.sdd(*args)
    assert (result.code, result.out) == (2, "") and said in result.err
    assert repo.git("status", "--porcelain") == ""


def test_the_model_comes_from_flag_then_environment_then_configuration(repo, model, monkeypatch):
    repo.write({"openspec/config.yaml": "sdd: {model: all, models: {proposer: writer}}"})
    model.will(READ, explored(), proposed(), READ, explored(), READ, explored())
    explore(repo)
    repo.sdd("propose", "renew-loans")
    monkeypatch.setenv("SDD_MODEL", "env")
    explore(repo)
    explore(repo, "--model", "flag")
    asked = [request["model"] for request in model.requests]
    assert asked == ["all", "all", "writer", "env", "env", "flag", "flag"]


def test_the_python_api_returns_the_envelope(repo, model):
    model.will([say("Looking."), *READ], explored())
    envelope = sdd.explore("renew", directory=repo.root, options=sdd.Options(engine="anthropic"))
    assert (envelope.outcome, envelope.usage.turns) == ("findings", 2)
    with pytest.raises(sdd.SddError, match="empty"):
        sdd.explore("", directory=repo.root)


def test_without_credentials_the_survey_reports_what_it_found(repo):
    result = repo.sdd("explore", "Renew loans", "--change", "renew-loans", "--json")
    text = repo.read(SAVED)
    assert (result.code, result.json["status"]) == (0, "partial")
    assert "Engine: survey" in result.err and headings(text) == HEADINGS
    for found in (
        "def lend(",
        "tests/test_loans.py",
        "Lend books",
        "No approaches were compared",
        "ANTHROPIC_API_KEY",
    ):
        assert found in text
    assert read_pins(Document(text)).pins[0].path == "src/loans.py"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
def test_the_survey_copes_with_odd_file_names(repo):
    repo.write(dict.fromkeys(["src/l\udce9nd.py", "src/a\\b.py", "~/lend.py"], LOANS))
    result = repo.sdd("explore", "lend a book", "--json")
    assert result.code == 0 and "`src/loans.py`" in result.json["detailed_report"]


def test_an_unusable_state_folder_is_named_before_any_token_is_spent(repo, model, monkeypatch):
    monkeypatch.setenv("SDD_STATE_DIR", str(repo.root / "README.md"))
    assert "SDD_STATE_DIR" in explore(repo).json["error"]["fix"] and not model.requests
