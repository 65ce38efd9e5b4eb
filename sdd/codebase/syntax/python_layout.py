"""What Black and Ruff may change in Python, and what is only documentation."""

import re
from decimal import Decimal, InvalidOperation

from sdd.codebase.syntax.canonical import (
    Form,
    Layout,
    chain,
    escaped,
    flat,
    group,
    token,
    without,
    without_trailing_comma,
)

_ESCAPE = re.compile(r"\\(?:(x\w\w)|(u\w{4}|U\w{8}|N\{[^{}]*\})|(.))", re.DOTALL)
_ESCAPED = {"\n": "", "\\": "\\", "'": "'", '"': '"', "n": "\n", "t": "\t"}


def plain_number(text: str) -> str:
    """`1.50`, `1.5` and `15E-1` are one number."""
    text = text.lower()
    try:
        _, digits, exponent = Decimal(text.removesuffix("j")).as_tuple()
    except InvalidOperation:
        return text
    written = "".join(map(str, digits))
    kept = written.rstrip("0")
    power = int(exponent) + len(written) - len(kept) if kept else 0
    return f"{kept or 0}e{power}" + "j" * text.endswith("j")


def _string(kind: str, forms: list[Form]) -> Form:
    prefix = forms[0].text.lower().rstrip("'\"")
    content = ""
    for form in forms[1:-1]:
        if form.kind == "interpolation":
            content += f'"{form.text}"'
            kind = "f-string"
        else:
            content += _string_content(form.text, prefix)
    return _quoted(kind, prefix.strip("fru"), content)


def _string_content(text: str, prefix: str) -> str:
    if "f" in prefix or "t" in prefix:
        text = text.replace("{{", "{").replace("}}", "}")
    if "r" in prefix:
        return escaped(text)
    content = ""
    position = 0
    for escape in _ESCAPE.finditer(text):
        content += escaped(text[position : escape.start()])
        position = escape.end()
        if escape[3] in _ESCAPED:
            content += escaped(_ESCAPED[escape[3]])
        elif escape[3] or (escape[2] and "b" in prefix):
            content += f"\\?{escape[0]}"
        else:
            content += f"\\?{escape[0].lower()}"
    return content + escaped(text[position:])


def _quoted(kind: str, prefix: str, content: str) -> Form:
    return Form(kind, f'{prefix}"{content}"')


def _joined_strings(kind: str, forms: list[Form]) -> Form | None:
    if any(form.kind not in ("string", "f-string") for form in forms):
        return group(kind, forms)
    prefix = forms[0].text.partition('"')[0]
    content = "".join(form.text.partition('"')[2][:-1] for form in forms)
    return _quoted(min(form.kind for form in forms), prefix, content)


def _block(kind: str, forms: list[Form]) -> Form | None:
    """A string that stands alone is a docstring, which may also take the place of `pass`."""
    return group(kind, without(forms, ";", "string", "pass"))


def _tuple(kind: str, forms: list[Form]) -> Form | None:
    """The comma makes a tuple, with or without parentheses."""
    inner = without(forms, "(", ")")
    if len(inner) == 1:
        return inner[0]
    return group("tuple", [token("(,"), *without(inner, ","), token(")")])


def _subscript(kind: str, forms: list[Form]) -> Form:
    if sum(form.kind == "," for form in forms) > 1:  # `a[1,]` is not `a[1]`.
        forms = without_trailing_comma(forms)
    return flat(kind, forms)


def _listing(kind: str, forms: list[Form]) -> Form | None:
    return group(kind, without_trailing_comma(without(forms, "(", ")")))


def _with_clause(kind: str, forms: list[Form]) -> Form | None:
    """The grammar may take `with (a, b):` for one tuple."""
    items = without(forms, "(", ")", ",")
    if len(items) == 1 and items[0].kind == "tuple":
        items = list(items[0].parts[1:-1])
    return group(kind, items)


def _class(kind: str, forms: list[Form]) -> Form | None:
    empty = [form for form in forms if form.kind == "argument_list" and len(form.parts) == 2]
    return group(kind, [form for form in forms if form not in empty])


def _postfix(kind: str, forms: list[Form]) -> Form:
    return flat(kind, without_trailing_comma(forms))


PYTHON = Layout(
    rules={
        "string": _string,
        "concatenated_string": _joined_strings,
        "interpolation": flat,
        "module block": _block,
        "tuple expression_list pattern_list tuple_pattern expression_statement": _tuple,
        # An annotation has nodes of its own, until it is put in parentheses.
        "subscript": _subscript,
        "generic_type type_parameter attribute member_type": _postfix,
        "binary_operator union_type": lambda kind, forms: chain(kind, forms, ["|"]),
        "import_from_statement future_import_statement": _listing,
        "with_clause": _with_clause,
        "class_definition": _class,
    },
    spellings={"integer": str.lower, "float": plain_number, "format_specifier": str},
    directives=r"^#!|^#.*\bcoding[:=] *[-\w.]+ *(?:-\*-)?$|^# *(?:cython|distutils):",
    verbatim={"interpolation": r"=\s*(?:![rsa])?(?::.*)?\}\Z"},  # f"{a = }" prints its spaces.
    has_optional_semicolons=True,
)
