"""Tests that have a title, and no name, in the reading tools."""

import pytest

pytest.importorskip("ast_grep_py")

PATH = "tests/suggest.test.js"
PLAIN = "when option hidden then not suggested"
WITH_COMMAS = "when BUILD, and build and Build exist, then suggest both"


@pytest.fixture(autouse=True)
def titled(repo):
    titles = [PLAIN, WITH_COMMAS, *(f"when case {number} then fine" for number in range(6))]
    tests = [f"test('{title}', () => {{\n  check({len(title)});\n}});\n" for title in titles]
    repo.commit({PATH: "\n".join(tests)})


def test_titles_with_commas_are_read_among_other_symbols(editor):
    for symbol in (f"{PLAIN}, {WITH_COMMAS}", f"{WITH_COMMAS},lend, {PLAIN}"):
        answer = editor.gets("read", symbol=symbol)
        assert f"test('{PLAIN}'" in answer and f"test('{WITH_COMMAS}'" in answer
        assert "No definition" not in answer
    answer = editor.gets("read", symbol=f"no such test, {WITH_COMMAS}", path=PATH)
    assert answer.count("No definition") == 1 and f"test('{WITH_COMMAS}'" in answer


def test_a_search_gives_each_title_once(editor):
    for pattern in ("when ", "option hidden", r"check\("):
        answer = editor.gets("search", pattern=pattern, path=PATH)
        assert answer.count(PLAIN) == 1 and " 1-3]" in answer
