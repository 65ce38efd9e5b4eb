"""A draft that is written with no model leaves out what is beside the point."""

from linking import GIVE_BACK, LEND, linked
from spec_texts import HEAD

TOPIC = "the due date is wrong when we lend a book"
ASIDES = {
    "benchmark/sample.py": "# due date\n",
    "tests/data/due-date.toml": "due = 'date of the book'\n",
}


def explored(repo, topic):
    repo.sdd("new", "due", topic, "--engine", "survey", "--overwrite")
    return repo.read("openspec/changes/due/exploration.md")


def test_benchmarks_and_fixtures_are_no_areas_unless_the_topic_names_them(repo):
    repo.commit(ASIDES)
    text = explored(repo, TOPIC)
    assert "src/loans.py" in text and not any(path in text for path in ASIDES)
    assert "- `benchmark/sample.py`" in explored(repo, f"{TOPIC} in benchmark/sample.py")


def test_to_share_only_a_file_is_not_to_be_related(repo):
    same, other = "openspec/specs/desk/spec.md", "openspec/specs/shelf/spec.md"
    padding = "\n\n".join(f"def step_{number}():\n    pass\n" for number in range(30))
    code = repo.read("src/loans.py").replace("def give_back", f"{padding}\n\ndef give_back")
    repo.commit({"src/loans.py": code})
    repo.commit({same: HEAD + linked("One", [LEND]), other: HEAD + linked("Two", [GIVE_BACK])})
    text = explored(repo, "the due date is wrong")
    assert same in text and other not in text
