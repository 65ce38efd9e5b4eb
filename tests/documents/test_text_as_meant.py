"""What a model wrote reads as it was meant, once a real renderer has had it."""

import html
import random
import re

import pyromark
import pytest

from sdd.documents.escape import inline, prose
from sdd.documents.markdown import Document
from sdd.documents.pins import citations

GFM = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
)
HARMLESS_TAGS = {"p", "ul", "ol", "li", "em", "strong", "code", "pre"}
HARMLESS_TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}
# As a programmer types them in a sentence, without backticks.
LITERALS = r"""
    __init__.py __main__ _private class_ _both_ snake_case MAX_LOAN_DAYS a_*_b ___
    *args, **kwargs, 2*3*4 x**2 src/*.py **/*.js *.md docs/** COUNT(*) * ** /*note*/
    C:\Users\me C:\dir\*.py \\server\share ^\d+\.\d+$ \w\(x\) end\ \n
    List<int> <div> </b> <!-- --> a<b <a@b.c> <https://example.com> &amp; &#35; R&D
    HEAD~1..HEAD~2 ~/notes ~5 ~~x~~ handlers[name](request) a[0][1] [x] [^1] [a]: ![b]
    # ## #12 > - + --- === 1. 2) | a|b $5 loan día 書 https://example.com/a.html#b.__init__
""".split()  # noqa: SIM905
NOISE = [
    *"\n\n\n  \t\\\\``#>-*+_=|:!&[]()<.~ab1",
    *("```", "\n```\n", "\n  ```py\n", "\n~~~\n", "\n    ", "\n\n", "\n- ", "\n  - ", "\n1. "),
    *("\n# ", "---", "**", "<!--", "<b>", "[ ] ", "[a]: /b", "](/b)", "![a](b.png)", "http://a/"),
    *("[1](/a.py#L1)", "<<<<<<< ", "|\n|-|-|\n|", "\n-|-\n", "&lt;"),
]


def rendered(markdown):
    return pyromark.html(markdown, options=GFM)


def shown(markdown):
    """The words on the page."""
    without_tags = re.sub("<[^>]*>", "", rendered(markdown))
    return html.unescape(without_tags).split()


def contents(tag, markdown):
    found = re.findall(rf"<{tag}(?: [^>]*)?>(.*?)</{tag}>", rendered(markdown), re.DOTALL)
    return [html.unescape(re.sub("<[^>]*>", "", inner)) for inner in found]


def sentence(chance, literals=LITERALS):
    return " ".join(chance.choices(literals, k=chance.randint(1, 6)))


def test_literal_text_reads_as_typed_however_often_it_is_escaped():
    chance = random.Random(1)
    for _ in range(1500):
        text = sentence(chance)
        escaped = inline(text)
        assert shown(escaped) == text.split(), escaped
        assert shown(f"# {escaped}") == text.split(), escaped
        assert shown(f"- {escaped}\n  {escaped}") == text.split() * 2, escaped
        assert shown(inline(escaped)) == text.split(), escaped


def test_tables_and_code_keep_every_cell_and_line():
    chance = random.Random(2)
    cell_words = [word for word in LITERALS if "|" not in word]
    for _ in range(200):
        cells = [sentence(chance, cell_words) for _ in range(4)]
        table = "| {} | {} |\n|:--|--:|\n| {} | {} |".format(*cells)
        lines = f"x {sentence(chance)}\n\n\n    {sentence(chance)}\n"
        fence = chance.choice(["```", "````", "~~~"])
        markdown = prose(f"Periods:\n{table}\nThen:\n{fence}py\n{lines}{fence}\nDone.")
        assert contents("th", markdown) + contents("td", markdown) == cells, markdown
        assert contents("pre", markdown) == [lines]
        assert contents("p", markdown) == ["Periods:", "Then:", "Done."]


@pytest.mark.parametrize("escape", [inline, prose])
def test_noise_loses_no_letter_and_adds_no_structure(escape):
    chance = random.Random(3)
    for _ in range(2000):
        text = "".join(chance.choices([*NOISE, "Q"], k=chance.randint(1, 14)))
        markdown = f"{escape(text)}\n\n# End\n"
        page = rendered(markdown)
        assert page.endswith("<h1>End</h1>\n"), text
        assert set(re.findall(r"<(\w+|!)", page.removesuffix("<h1>End</h1>\n"))) <= HARMLESS_TAGS
        assert page.count("Q") == text.count("Q"), text
        document = Document(markdown)
        assert not (document.boxes or document.front_matter or document.fault()), text
        assert not citations(document, ""), text


@pytest.mark.parametrize(
    "text, page",
    [
        ("**Note:** *not* `a*b`.", "<strong>Note:</strong> <em>not</em> <code>a*b</code>."),
        ("(**`f(*a)`**)", "(<strong><code>f(*a)</code></strong>)"),
        ("**__init__.py**", "<strong>__init__.py</strong>"),
        ("char *a, int* b", "char *a, int* b"),
        ("See [the rule](https://example.com/dates).", "See the rule (https://example.com/dates)."),
        ("[`D`](https://a.org/D_(x))", "<code>D</code> (<code>https://a.org/D_(x)</code>)"),
        ("![a chart](chart.png) [docs/a.md](docs/a.md)", "a chart (chart.png) docs/a.md"),
        ("[8-11](/src/a.py#L8-L11) `[a](b.md)`", "8-11 (/src/a.py#L8-L11) <code>[a](b.md)</code>"),
        ("one\rtwo\u2028three", "one two three"),
    ],
)
def test_emphasis_and_code_work_and_a_link_shows_its_address(text, page):
    assert rendered(inline(text)) == f"<p>{page}</p>\n"


def test_ordinary_text_gets_no_backslashes():
    text = r"Call _renew() in loan_rules.py with a * b, ~5 times, from C:\Users (R&D) if a < b."
    assert inline(text) == text


@pytest.mark.parametrize(
    "text, tag, expected",
    [
        ("a | b\n--|--\n`x|y` | z \\| w | extra", "td", ["x|y", "z | w", "extra"]),
        ("- Periods:\r\n  | a |\r\n  |---|\r\n  | 14 |\r\n- Next", "td", ["14"]),
        ("Code:\n\n    if a:\n        b()\n\nDone.", "pre", ["if a:\n    b()\n"]),
        ("1. Run:\n   ```sh\n   a  b\n   ```\n2. Stop", "pre", ["a  b\n"]),
        ("- Run:\n\n      a  b\n- Stop", "pre", ["a  b\n"]),
        ("````md\n```\n# a\n```\n````", "pre", ["```\n# a\n```\n"]),
        ('```py title="a.py"\nb\n```', "p", ['py title="a.py"']),
        ("Cut off:\n```\n# a", "pre", ["# a\n"]),
        ("1. a\n  - b\n\n    more\n2. c", "ul", ["\n\nb\nmore\n\n"]),
        ("- a\n  ```\n  b\n  ```\n\n    - c\n    - d", "li", ["a", "c", "d"]),
    ],
)
def test_blocks_are_found_as_models_really_write_them(text, tag, expected):
    assert contents(tag, prose(text)) == expected
