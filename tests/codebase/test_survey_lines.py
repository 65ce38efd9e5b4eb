"""The survey by line: which lines it chooses, where it cuts, and what a model is shown of them."""

import ast
import random
import re

import pytest
from surveying import found

import sdd
from sdd.agents.reader import Reader
from sdd.agents.tools.surveying import survey_topic
from sdd.codebase.pieces import MAX_LINES, cut_into_pieces
from sdd.codebase.syntax.outlined import OutlinedFile
from sdd.project.project import Project


def function(name, word="other", statements=8):
    """Twelve lines, with the blank ones after it."""
    body = "".join(f"    shelf = count({word}, {n})\n" for n in range(statements))
    return f"def {name}(shelf):\n{body}    return shelf\n\n\n"


def functions(word, count):
    return "".join(function(f"step{n}", word) + function(f"rest{n}") for n in range(count))


def outlined(path, text, parsed):
    file = OutlinedFile(path, text)
    if not parsed:
        file.language = None
    return file


def test_five_files_share_300_lines_and_the_best_has_the_most(folder):
    files = {f"part{n}.py": functions("zebra", 30) for n in range(6)}
    folder.write(files | {"zebra.py": functions("zebra", 30)})
    hits = sdd.survey("zebra.py miscounts the zebra", directory=folder.root).files
    sizes = [sum(end - start + 1 for start, end in hit.lines) for hit in hits]
    assert hits[0].path == "zebra.py"
    assert sizes[:5] == [260, 10, 10, 10, 10]
    assert all(sizes[5:])


def test_whole_functions_come_best_first(folder):
    best = function("feed_zebra", "zebra", statements=33)
    folder.write({"zoo.py": function("tidy", "zebra") + function("rest") + best})
    assert found(folder, "feeding a zebra")["zoo.py"]["lines"] == ["25-59", "1-10"]


def test_a_word_that_is_all_over_a_file_does_not_say_where(folder):
    folder.write({"zoo.py": functions("zebra", 10) + function("tidy", "stripe")})
    assert found(folder, "zebra stripe")["zoo.py"]["lines"][0] == "241-250"


@pytest.mark.parametrize(
    "pointer", ["zoo.py:123", "https://example.org/zoo.py#L123", "> shelf = count(zebra, 0) - 1"]
)
def test_a_line_that_the_topic_points_at_comes_first(folder, pointer):
    odd = function("step", "zebra").replace("0)", "0) - 1")
    text = functions("zebra", 5) + odd + function("rest") + functions("zebra", 5)
    folder.write({"zoo.py": text.replace("\n", "\r\n").encode("utf-8-sig")})
    best = sdd.survey(f"zebra\n{pointer}", directory=folder.root).files[0].lines[0]
    assert best.start <= 121 and 130 <= best.end < best.start + 80


@pytest.mark.parametrize("parsed", [True, False])
def test_a_long_function_is_cut_between_statements_and_loses_no_line(parsed):
    statements = [
        "    a = 1\n",
        "\n",
        "    # Why.\n    b = 2\n",
        "    shelve(\n        1,\n\n        2,\n    )\n",
        '    note = """\n    One.\n\n    Two.\n    """\n',
        "    if a:\n        b()\n\n    else:\n        c()\n",
    ]
    chance = random.Random(1)
    for _ in range(20):
        text = "def main():\n" + "".join(chance.choices(statements, k=60))
        file = outlined("a.py", text, parsed)
        lines = []
        for (start, end), *_ in cut_into_pieces(file):
            assert end - start < MAX_LINES
            assert not file.lines[end - 1].endswith("# Why.")
            piece = file.lines[start - 1 : end]
            ast.parse("\n".join(piece if start == 1 else ["def part():", *piece]))
            lines += piece
        assert list(filter(None, lines)) == list(filter(None, file.lines))


@pytest.mark.parametrize("parsed", [True, False])
def test_a_long_class_is_cut_into_its_methods_with_their_comments(parsed):
    method = "  // Why.\n  void step{}() {{\n    shelve();\n  }}\n\n".format
    text = "class Desk {\n  int days;\n\n" + "".join(map(method, range(10))) + "}\n"
    head, first, *_ = cut_into_pieces(outlined("Desk.java", text, parsed))
    assert (head.span, head.owner.name) == ((1, 2), "Desk")
    assert (first.span, first.owner.qualified_name) == ((4, 7), "Desk.step0")


def test_a_model_is_shown_the_likeliest_code_and_told_where_the_rest_is(folder):
    files = {f"part{n}.py": functions("zebra", 2) for n in range(6)}
    folder.write(files | {"zebra.py": function("feed", "zebra") + functions("zebra", 30)})
    reader = Reader(Project(folder.root))
    text = survey_topic(reader, "`feed` in zebra.py miscounts the zebra")
    assert text.startswith("zebra.py (named in the topic; defines `feed`)\n1\tdef feed(shelf):\n")
    assert re.search(r"    return shelf\n\[Also likely: step\d+ \d+-\d+, ", text)
    assert "\npart0.py: step0 1-10\n" in text and "\npart5.py: step0 1-10, step1 25-34" in text
    assert 2500 < len(text) < 3700 and "matches" not in text
    assert list(reader.ledger.shown) == ["zebra.py"]


def test_a_withheld_file_takes_none_of_the_room(folder):
    folder.write({"zebra.py": functions("zebra", 30), "zoo.py": function("tidy", "zebra")})
    reader = Reader(Project(folder.root), withheld=lambda path: path == "zebra.py")
    text = survey_topic(reader, "zebra")
    assert text.startswith("zoo.py\n1\tdef tidy(shelf):\n") and "step" not in text


def test_a_draft_cites_only_the_two_likeliest_places_of_a_file(repo):
    repo.write({"src/zoo.py": functions("zebra", 30)})
    repo.sdd("new", "stripes", "zebra", "--engine", "survey")
    draft = (repo.root / "openspec/changes/stripes/proposal.md").read_text("utf-8")
    assert "1-10" in draft and "25-34" in draft and "49-58" not in draft
