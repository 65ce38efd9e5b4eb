"""Each parsed language's layout. Those of Go and Rust are here: what gofmt and rustfmt change."""

import re

from sdd.codebase.syntax.canonical import (
    Form,
    Layout,
    group,
    sorting_runs,
    token,
    unparenthesized,
    without,
    without_trailing_comma,
)
from sdd.codebase.syntax.python_layout import PYTHON
from sdd.codebase.syntax.script_layout import SCRIPT

_JUMPS = ("return_expression", "break_expression", "continue_expression")
_JUMP_WORDS = ("return", "break", "continue")
_SORTED_ITEMS = ("use_declaration", "extern_crate_declaration", "module_name")


def _go_for_clause(kind: str, forms: list[Form]) -> Form | None:
    """`for ; more; {` is `for more {`."""
    if forms[0].kind == forms[-1].kind == ";":
        return group(kind, forms[1:-1])
    return group(kind, forms)


def _go_signature(kind: str, forms: list[Form]) -> Form | None:
    """A result of one type needs no parentheses, and no result needs none."""
    for place in range(len(forms) - 1, 0, -1):
        result = forms[place]
        if result.kind == forms[place - 1].kind == "parameter_list":
            inner = result.parts[1:-1]
            if not inner or (len(inner) == 1 and inner[0].kind != "parameter_declaration"):
                forms[place : place + 1] = inner
            break
    return group(kind, forms)


def _go_imports(kind: str, forms: list[Form]) -> Form | None:
    return group(kind, sorted(without(forms, ";")))


def _rust_tuple(kind: str, forms: list[Form]) -> Form | None:
    """`(a,)` is a tuple, and `(a)` is not."""
    commas = sum(form.kind == "," for form in forms)
    if commas == 1 and len(forms) == 4:
        return group(kind, forms)
    if len(forms) == 3:
        return forms[1]
    return group(kind, without_trailing_comma(forms))


def _rust_statement(kind: str, forms: list[Form]) -> Form | None:
    """A semicolon discards a value, but a jump has none."""
    if forms[0].kind in _JUMPS + _JUMP_WORDS:
        return forms[0]
    return group(kind, forms)


def _rust_items(kind: str, forms: list[Form]) -> Form | None:
    joined: list[Form] = []
    for form in without(forms, ";"):
        if joined and form.kind == joined[-1].kind == "derive":
            form = _derive([*joined.pop().parts, *form.parts])
        joined.append(form)
    return group(kind, sorting_runs(joined, *_SORTED_ITEMS))


def _rust_attribute(kind: str, forms: list[Form]) -> Form | None:
    inner = forms[-2].parts if len(forms) > 1 else ()
    if len(inner) == 2 and inner[0].text == "derive":
        return _derive(without(inner[1].parts, "(", ")", ","))
    return group(kind, forms)


def _derive(names: list[Form]) -> Form:
    return Form("derive", " ".join(["derive", *[name.text for name in names]]), names)


def _rust_module(kind: str, forms: list[Form]) -> Form | None:
    return group("module_name" if forms[-1].kind == ";" else kind, forms)


def _rust_use_list(kind: str, forms: list[Form]) -> Form | None:
    names = sorted(without(forms, "{", "}", ","))
    if len(names) == 1 and names[0].kind == "identifier":
        return names[0]
    return group(kind, [token("{"), *names, token("}")])


def _rust_branch(kind: str, forms: list[Form]) -> Form | None:
    """The one expression of a closure or of an arm is the same in braces and without."""
    forms = without(forms, ",")
    while forms[-1].kind == "block" and len(forms[-1].parts) == 3:
        forms[-1] = forms[-1].parts[1]
    return group(kind, forms)


def _rust_macro_input(kind: str, forms: list[Form]) -> Form | None:
    """The grammar gives only tokens here, while rustfmt formats them as expressions."""
    tokens: list[Form] = []
    for form in without_trailing_comma(forms):
        before = tokens[-1] if tokens else token("(")
        if form.kind == "one_tuple" and before.kind not in ("identifier", "!", ">", "token_tree"):
            tokens.append(token(","))
        is_body = before.text in ("|", "||") and form.parts and form.parts[0].kind == "{"
        if is_body and all(part.kind != ";" for part in form.parts):
            tokens += form.parts[1:-1]
        else:
            tokens.append(form)
    commas = [place for place, form in enumerate(forms) if form.kind == ","]
    if forms[0].kind == "(" and commas == [len(forms) - 2]:
        kind = "one_tuple"
    return group(kind, tokens)


def _plain_quotes(text: str) -> str:
    """Where nothing is escaped or interpolated, either kind of quotes gives the same string."""
    if re.fullmatch(r"""'[^'"\\#$]*'""", text):
        return f'"{text[1:-1]}"'
    return text


_GO = Layout(
    rules={
        "for_clause": _go_for_clause,
        "function_declaration method_declaration func_literal function_type method_elem": (
            _go_signature
        ),
        "import_spec_list": _go_imports,
        "parenthesized_type": unparenthesized,
    },
    spellings={"int_literal float_literal imaginary_literal": str.lower},
    directives=r"^//(?:go:(?!generate)|export |line )|^// *\+(?:build|kubebuilder)|#cgo |#include ",
    opens_block=r"// *(?:Unordered o|O)utput:",  # What an example is tested against.
    has_optional_semicolons=True,
)

_RUST = Layout(
    rules={
        "tuple_expression tuple_type tuple_pattern": _rust_tuple,
        "expression_statement": _rust_statement,
        "source_file declaration_list block": _rust_items,
        "attribute_item": _rust_attribute,
        "mod_item": _rust_module,
        "use_list": _rust_use_list,
        "match_arm closure_expression": _rust_branch,
        "closure_parameters": lambda kind, forms: group(kind, without(forms, ",")),
        "or_pattern": lambda kind, forms: group(kind, without(forms, "|")),
        "extern_modifier": lambda kind, forms: group(kind, [f for f in forms if f.text != '"C"']),
        "token_tree": _rust_macro_input,
    },
)

_RUBY = Layout(
    rules={"block_parameters": group},  # `|a,|` takes the first of an array.
    spellings={"string": _plain_quotes},
    directives=r"^#!|^#.*\b(?:frozen_string_literal|(?:en)?coding|shareable_constant_value):",
)

_PHP = Layout(
    spellings={"string encapsed_string": _plain_quotes},
    # Annotations, which frameworks and PHPUnit read.
    directives=r"(?m)^[\s/*]*@(?:[A-Z]|test\b|dataProvider|depends|expectedException)",
)

_LAYOUTS = {
    "python": PYTHON,
    "javascript": SCRIPT,
    "typescript": SCRIPT,
    "tsx": SCRIPT,
    "go": _GO,
    "rust": _RUST,
    "ruby": _RUBY,
    "php": _PHP,
}


def layout_of(grammar: str) -> Layout:
    return _LAYOUTS.get(grammar) or Layout(rules={"concatenated_string": group})
