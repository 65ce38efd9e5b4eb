"""The survey: what it ranks, and why."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ticket
from surveying import RENEWALS, first, found

import sdd
from sdd.codebase.outline import definitions


def test_shows_files_with_lines_and_reasons_then_tests_and_docs(repo):
    result = repo.sdd("survey", "`lend` gives members a wrong due date")
    assert result.code == 0
    assert result.out.startswith("Files\n  src/loans.py:1-15\n      defines `lend`")
    assert "\nTests\n  tests/test_loans.py:1-5\n      named after src/loans.py" in result.out
    assert "\nDocs\n  README.md:1-3\n" in result.out
    assert "fines.py" not in result.out
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_json_is_best_first_and_takes_a_limit_and_stdin(repo):
    both = repo.sdd("survey", "-", "--json", stdin="fine for days late").json
    assert list(both) == ["files", "tests", "docs", "specs", "changes"]
    assert [hit["path"] for hit in both["files"]] == ["src/fines.py", "src/loans.py"]
    assert both["files"][0]["score"] > both["files"][1]["score"]
    assert both["files"][0]["lines"] == ["1-2"]
    one = repo.sdd("survey", "fine for days late", "--json", "--limit", "1").json
    assert one["files"] == both["files"][:1]


def test_the_best_lines_are_found_deep_in_a_long_file(repo):
    filler = "".join(f"def step{n}():\n    return {n}\n\n\n" for n in range(100))
    repo.write({"src/desk.py": filler + RENEWALS + filler})
    (span,) = sdd.survey("renewing", directory=repo.root).files[0].lines
    assert span.start <= 401 < span.end <= span.start + 30


@pytest.mark.parametrize(
    "frames",
    [
        'Traceback (most recent call last):\n  File "/srv/app/src/loans.py", line 9, in a\n'
        '  File "C:\\app\\src\\fines.py", line 2, in b\n  File "/lib/other/desk.py", line 1',
        "    at b (/srv/app/src/fines.py:2:5)\n    at a (/srv/app/src/loans.py:9:1)",
    ],
)
def test_the_innermost_frame_of_our_own_code_comes_first(repo, frames):
    repo.write({"src/desk.py": "crash = True\n"})
    hits = found(repo, f"It crashes\n{frames}")
    assert next(iter(hits)) == "src/fines.py"
    traced = {path for path, hit in hits.items() if "in the traceback" in hit["reasons"]}
    assert traced == {"src/fines.py", "src/loans.py"}


def test_a_file_named_in_the_topic_says_so(repo):
    assert "named in the topic" in found(repo, "tidy fines.py.")["src/fines.py"]["reasons"]


def test_a_file_is_found_by_its_path_alone(repo):
    repo.write({"src/shelving/rules.py": "LIMIT = 3\n"})
    hit = found(repo, "shelves")["src/shelving/rules.py"]
    assert (hit["lines"], hit["reasons"]) == ([], ["path has shelves"])


def test_history_finds_a_file_by_a_word_that_only_a_commit_used(repo):
    repo.commit({}, "Nothing")
    assert not found(repo, "penalty")
    repo.commit({"src/fines.py": "RATE = 25\n"}, "Raise the penalties")
    assert found(repo, "penalty")["src/fines.py"]["reasons"] == ["changed by commits on the topic"]
    repo.git("checkout", "-q", "HEAD~")
    assert not found(repo, "penalty")


def test_a_matching_test_leads_to_the_code_that_changes_with_it(repo):
    repo.commit({"src/fines.py": "RATE = 0\n", "tests/test_desk.py": "def test_amnesty(): ...\n"})
    assert found(repo, "amnesty")["src/fines.py"]["reasons"] == ["changes with tests/test_desk.py"]


def test_what_the_leading_file_imports_follows_it(repo):
    repo.write({"src/desk.py": "import fines\n\n\ndef checkout(): ...\n"})
    hits = found(repo, "checkout")
    assert list(hits) == ["src/desk.py", "src/fines.py"]
    assert hits["src/fines.py"]["reasons"] == ["src/desk.py imports `fines`"]


def test_binary_minified_and_huge_files_are_skipped_and_generated_ones_ranked_down(repo):
    repo.write(
        {
            "src/blob.py": b"renew\0",
            "src/bundle.js": "renew();" * 2000,
            "src/huge.py": "renew()\n" * 200_000,
            "src/empty.py": "",
            "src/a.py": f"# Generated. DO NOT EDIT.\n{RENEWALS}",
            "vendor/a.py": RENEWALS,
            "src/z.py": RENEWALS,
        }
    )
    best, *others = found(repo, "renew")
    assert (best, set(others)) == ("src/z.py", {"src/a.py", "vendor/a.py"})


def test_a_project_of_docs_and_configuration_is_searched_without_git(folder):
    folder.write({"guide/leave.md": "# Holidays\n", "pay.md": "# Pay\n", "ci.yml": "retries: 3\n"})
    assert first(folder, "holiday") == "guide/leave.md"
    assert first(folder, "retry") == "ci.yml"


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("def renewLoan(): ...", "renew_loan"),
        ("class HTTPServerError: ...", "http errors"),
        ("# préstamo vencido", "PRESTAMO"),
        ("# prestamo", "pre\u0301stamo"),
        ("# 图书续借规则", "如何续借"),
        ("# 貸出を延長する", "延長"),
        ("# Продление", "продление"),
        ("# नवीनीकरण", "नवीनीकरण"),
        ("near = 1", 'NEAR("x" AND -y*) OR {terms}: ^\'; --'),
        ("def where(): ...", "where"),
    ],
)
def test_any_spelling_or_script_matches(repo, text, topic):
    repo.write({"src/desk.py": text})
    assert first(repo, topic) == "src/desk.py"


def test_random_text_is_only_ever_text(repo):
    chance = random.Random(1)
    pieces = [*"\"'`*^:(){}-+\\/.\n\t\0_é续ßİ\udcff\u0301²🙂", "AND", "NOT", "loan", "a.py:1", " "]
    for _ in range(40):
        topic = "lend " + "".join(chance.choices(pieces, k=12))
        assert first(repo, topic) == "src/loans.py"


@pytest.mark.parametrize("topic", ["zeppelin", '"*"', "the of"])
def test_a_topic_that_matches_nothing_says_so(repo, topic):
    assert repo.sdd("survey", topic).out.startswith("Nothing matches")
    assert not any(repo.sdd("survey", topic, "--json").json.values())


@pytest.mark.parametrize("args", [[" "], ["x" * 100_001], ["loan", "--limit", "0"]])
def test_bad_input_is_refused_with_a_fix(repo, args):
    result = repo.sdd("survey", *args, "--json")
    assert result.code == 2
    assert result.json["error"]["fix"]


def test_related_specs_and_changes_are_found_and_not_ranked_as_code(repo):
    repo.write(
        {
            "openspec/specs/lending/spec.md": "# Lending\nA loan has a due date.\n",
            "openspec/specs/catalogue/spec.md": "# Catalogue\nShelves.\n",
            "openspec/changes/renew-loans/proposal.md": ticket(),
            "openspec/changes/broken/proposal.md": b"\xff loan",
            "openspec/changes/other/proposal.md": "Touches `old/src/loans.py`.",
            "openspec/changes/archive/2024-01-02-tidy/proposal.md": "# Tidy\n",
            "openspec/changes/archive/2024-01-02-tidy/tasks.md": "- [x] Split `src/loans.py`\n",
        }
    )
    result = repo.sdd("survey", "due date", "--json").json
    assert [spec["name"] for spec in result["specs"]] == ["lending"]
    assert {change["name"]: change["reasons"] for change in result["changes"]} == {
        "renew-loans": ["matches due, date"],
        "tidy": ["cites src/loans.py"],
    }
    assert [hit["path"] for hit in result["files"] + result["docs"]] == ["src/loans.py"]


def test_it_loads_no_slow_library(repo):
    run = repo.spawn("survey", "loan", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in run.communicate()[1].splitlines()}
    assert run.returncode == 0 and "sqlite3" in loaded
    assert not loaded & {"pydantic", "jinja2", "rich", "anthropic", "mcp"}


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.py", "DAYS = 1\nclass A:\n    async def b(self):\n        x = c()", "DAYS A b"),
        ("a.go", "type A struct {\nfunc (a *A) Lend(b int) {\n\tif x {", "A Lend"),
        ("a.rs", "pub(crate) struct A;\n    pub const fn lend<T>() {\n    lend();", "A lend"),
        ("a.rb", "module A\n  def self.lend\n  def due?\n  # class of thing", "A lend due"),
        ("a.php", "final class A extends B\n    public static function lend($a)", "A lend"),
        (
            "a.c",
            "#define DAYS 1\nstatic char *lend(int a) {\n  return due(a,\n  f(1);",
            "DAYS lend",
        ),
        ("A.java", "public class A {\n  List<B> lend(C c) {\n  else if (x) {", "A lend"),
        ("a.ts", "export const a = () => 1\n  lend(b: B): C {\n  if (x) {", "a lend"),
        ("a.js", "class A {\n  async #renew(b) {", "A renew"),
        ("a.sql", "CREATE TABLE IF NOT EXISTS loans (", "loans"),
        ("a.md", "# Lending\n```\n# comment\n```\n## Fines", "Lending Fines"),
    ],
)
def test_the_outline_knows_many_languages(path, text, names):
    lines = text.split("\n")
    outline = definitions(path, lines)
    assert [name for _, name in outline] == names.split()
    assert all(name in lines[line - 1] for line, name in outline)


def test_the_benchmark_surveys_at_the_base_commit(repo, tmp_path):
    instance = {
        "instance_id": "one",
        "repo": "library",
        "base_commit": repo.git("rev-parse", "HEAD"),
        "problem_statement": "Fines are too high",
        "gold_files": ["src/fines.py"],
        "gold_lines": {"src/fines.py": [2]},
    }
    repo.git("mv", "src/fines.py", "src/later.py")
    repo.commit()
    (tmp_path / "data.jsonl").write_text(json.dumps(instance))
    script = Path(__file__).parents[2] / "benchmarks/localisation.py"
    argv = [sys.executable, script, tmp_path / "data.jsonl", "--clones", tmp_path]
    out = subprocess.run(argv, capture_output=True, text=True, check=True).stdout
    assert "data, whole text (1): survey 100.0 / 100.0 / 100.0" in out
    assert "by line 100.0 in 2" in out
