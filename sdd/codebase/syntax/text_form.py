"""Code that isn't parsed, less what is surely a comment or layout. In doubt, it stays."""

import re
import textwrap
from collections.abc import Sequence

from sdd.codebase.syntax.canonical import GAP

_STRING = r'''"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+\''''
_LONG_STRING = r"`[^`]*+`|\[\[(?s:.*?)\]\]|\$\$(?s:.*?)\$\$"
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


def text_form(path: str, lines: Sequence[str]) -> str:
    suffix = re.split(r"[./]", path.lower())[-1]
    text = "\n".join(lines)
    for suffixes, comment in _FREE_FORM.items():
        if suffix in suffixes.split():
            pattern = rf"{comment}|({_STRING}|{_LONG_STRING}|\w+|\+\+|--|\S)"
            return GAP.join(filter(None, re.findall(pattern, text)))
    for suffixes, comment in _BY_LINE.items():
        if suffix in suffixes.split():
            return _without_comments(textwrap.dedent(text), comment)
    return text


def _without_comments(text: str, comment: str) -> str:
    def replacement(match: re.Match[str]) -> str:
        if match["kept"]:
            return match["kept"].rstrip("\n").replace("\n", GAP) + "\n" * match[0].endswith("\n")
        return ""

    pattern = rf"(?m)(?P<kept>{_YAML_BLOCK}|{_HEREDOC}|{_STRING})|{comment}"
    lines = re.sub(pattern, replacement, text).split("\n")
    return "\n".join(line.rstrip() for line in lines if line.strip())
