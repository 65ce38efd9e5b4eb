"""Code without the choices that a formatter makes: which quotes, and how wide an indent."""

import re
from functools import lru_cache

from sdd.documents.frozen_lines import FrozenLines

# In C, Java, Go, Rust and SQL, the two kinds of quote mean different things.
_HAS_EITHER_QUOTE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|astro|s?css|less|html?|ya?ml|toml|rb|php|dart|lua|r)$",
    re.IGNORECASE,
)
_STRING = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\])*+\1""")
_DEPENDS_ON_QUOTES = re.compile(r"[$\\]|#[{@]")
_INTERPOLATES = (".rb", ".php", ".yaml", ".yml", ".toml")


@lru_cache(maxsize=4)  # A few versions of one file serve all of its pins.
def unformatted(path: str, lines: tuple[str, ...]) -> FrozenLines:
    """As many lines, with one blank for each level of indentation."""
    plain = []
    widths = [0]
    for line in lines:
        text = line.strip()
        if text:
            width = line.expandtabs().index(text[0])
            while widths[-1] > width:
                widths.pop()
            if widths[-1] < width:
                widths.append(width)
        plain.append(" " * (len(widths) - 1) + text)
    if _HAS_EITHER_QUOTE.search(path):
        return FrozenLines(_with_double_quotes(path, line) for line in plain)
    return FrozenLines(plain)


def _with_double_quotes(path: str, line: str) -> str:
    def requote(string: re.Match[str]) -> str:
        if path.endswith(_INTERPOLATES) and _DEPENDS_ON_QUOTES.search(string[0]):
            return string[0]
        content = re.sub(r"""\\(["'])""", r"\1", string[0][1:-1])
        return f'"{content}"'

    return _STRING.sub(requote, line.replace("'''", '"""'))
