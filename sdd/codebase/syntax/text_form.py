"""Code that isn't parsed, less what is surely a comment or layout. In doubt, it stays."""

import re
import textwrap
from collections.abc import Sequence

from sdd.codebase.syntax.canonical import GAP

_STRING = r'''"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+\''''
_LONG_STRINGS = {"lua": r"\[\[(?s:.*?)(?:\]\]|\Z)", "sql": r"\$\$(?s:.*?)\$\$"}
_HEREDOC = r"""<<[-~]?['"]?(?P<end>\w+)(?s:.*?)(?:^\s*(?P=end)$|\Z)"""
_YAML_BLOCK = r"^(?P<margin> *+).*[:-] +[|>][-+\d]{0,2}$(?:\n(?:(?P=margin) .*|$))*"
_BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)"
_SLASH_COMMENT = r"(?<![^\s;,{})])//(?!go:).*"
_HASH_COMMENT = r"(?<!\S)#(?![!{\[]|\s*(?:syntax|escape)=).*"

# The suffixes of languages in which space only parts the words, and their comments.
_FREE_FORM = {
    "js jsx mjs cjs ts tsx mts cts go rs java c h cc cpp hpp cs php kt kts swift dart groovy "
    "gradle proto sol zig json jsonc json5 prisma": f"{_SLASH_COMMENT}|{_BLOCK_COMMENT}",
    "sql": rf"--.*|(?!/\*[!+]){_BLOCK_COMMENT}",
    "lua": r"--\[\[(?s:.*?)\]\]|--.*",
    "graphql gql": _HASH_COMMENT,
}
_BY_LINE = {
    "py pyi rb sh bash zsh ps1 pl r jl ex exs yaml yml toml tf nix cmake mk makefile dockerfile "
    "feature": _HASH_COMMENT,
    "ini cfg conf properties gitignore": r"^\s*+[#;].*",
    "css scss less scala": rf"{_BLOCK_COMMENT}|^\s*+//.*",
    "html xml svg vue svelte md": r"<!--(?s:.*?)(?:-->|\Z)",
}
_WITH_TRAILING_COMMAS = ("kt", "kts", "swift", "dart", "jsonc", "json5", "zig")
_WITH_EITHER_QUOTES = ("yaml", "yml", "toml", "css", "scss", "less")


def text_form(path: str, lines: Sequence[str]) -> str:
    suffix = re.split(r"[./]", path.lower())[-1]
    text = "\n".join(lines)
    for suffixes, comment in _FREE_FORM.items():
        if suffix in suffixes.split():
            return _tokens(text, comment, suffix)
    for suffixes, comment in _BY_LINE.items():
        if suffix in suffixes.split():
            return _without_comments(textwrap.dedent(text), comment, suffix)
    return text


def _tokens(text: str, comment: str, suffix: str) -> str:
    if suffix in _WITH_TRAILING_COMMAS:
        comment += r"|,(?=\s*[)\]}])"
    long_string = _LONG_STRINGS.get(suffix, "`[^`]*+`")
    tokens = re.findall(rf"{comment}|({_STRING}|{long_string}|\w+|\+\+|--|\S)", text)
    return GAP.join(filter(None, tokens))


def _without_comments(text: str, comment: str, suffix: str) -> str:
    def replacement(match: re.Match[str]) -> str:
        if suffix in _WITH_EITHER_QUOTES and re.fullmatch(r"""'[^'"\\]+'""", match[0]):
            return f'"{match[0][1:-1]}"'
        if match["kept"]:
            return match["kept"].rstrip("\n").replace("\n", GAP) + "\n" * match[0].endswith("\n")
        return ""

    pattern = rf"(?m)(?P<kept>{_YAML_BLOCK}|{_HEREDOC}|{_STRING})|{comment}"
    lines = re.sub(pattern, replacement, text).split("\n")
    return "\n".join(line.rstrip() for line in lines if line.strip())
