"""What Prettier may change in JavaScript and TypeScript."""

import re

from sdd.codebase.syntax.canonical import (
    Form,
    Layout,
    chain,
    flat,
    group,
    token,
    unparenthesized,
    without,
)
from sdd.codebase.syntax.python_layout import plain_number

_ACCESSES = ("member_expression", "subscript_expression", "call_expression")
_SPACE = '" "'


def _string(text: str) -> str:
    if text == "string":  # TypeScript's type has the same kind of node.
        return text
    content = re.sub(r"""\\(['"])|(\\.)""", r"\1\2", text[1:-1])
    return f'"{content}"'


def _number(text: str) -> str:
    if re.match(r"0\d", text):  # It is octal.
        return text
    return plain_number(text)


def _members(kind: str, forms: list[Form]) -> Form | None:
    return group(kind, without(forms, ";", ","))


def _keyed(kind: str, forms: list[Form]) -> Form | None:
    """A key is the same with quotes and without."""
    forms = without(forms, ";")
    for place, form in enumerate(forms):
        if form.kind in ("=", ":"):
            break
        if form.kind == "string":
            key = form.text[1:-1]
            if key.isdecimal() and str(int(key[:15])) == key:
                key = _number(key)
            elif not key.replace("$", "_").isidentifier():
                break
            forms[place] = token(key)
            break
    return group(kind, forms)


def _arrow(kind: str, forms: list[Form]) -> Form | None:
    for place, form in enumerate(forms):
        if form.kind == "formal_parameters" and len(form.parts) == 3:
            if form.parts[1].kind in ("identifier", "undefined"):
                forms[place] = form.parts[1]
            break
    return group(kind, forms)


def _new(kind: str, forms: list[Form]) -> Form | None:
    if forms[-1].kind == "arguments" and len(forms[-1].parts) == 2:
        forms.pop()
    return group(kind, forms)


def _access(kind: str, forms: list[Form]) -> Form | None:
    """In `(a?.b).c`, the parentheses end what `?.` skips."""
    inner = forms[0]
    is_cut = inner.is_parenthesized and len(forms) > 1 and forms[1].text != "?."
    while is_cut and inner.kind in _ACCESSES:
        if inner.parts[1].text == "?.":
            return group(kind, [token("()"), *forms])
        inner = inner.parts[0]
    return group(kind, forms)


def _union(kind: str, forms: list[Form]) -> Form | None:
    if forms[0].kind in ("|", "&"):
        forms = forms[1:]
    return chain(kind, forms, ["|", "&"])


def _jsx_expression(kind: str, forms: list[Form]) -> Form | None:
    inner = forms[1:-1]
    if not inner:  # It held a comment.
        return None
    if inner[0].text == _SPACE:
        return Form("jsx_space", " ")
    return group(kind, forms)


def _jsx_element(kind: str, forms: list[Form]) -> Form | None:
    """Text is as React shows it, however it is wrapped."""
    children: list[Form] = []
    text = ""
    for form in forms:
        if form.kind in ("jsx_text", "html_character_reference", "space"):
            text += form.text
        elif form.kind == "jsx_space":
            text += "\0"
        else:
            shown = re.sub(r"\A[ \t]*+\n[ \t\n]*+|(?<![ \t\n])[ \t]*+\n[ \t\n]*+\Z", "", text)
            if shown:
                children.append(Form("jsx_text", re.sub(r"[ \t\n\0]+", " ", shown)))
            children.append(form)
            text = ""
    return group(kind, children)


def _jsx_attribute(kind: str, forms: list[Form]) -> Form | None:
    value = forms[-1]
    if value.kind == "string":
        forms[-1] = value._replace(text=value.text.replace("&quot;", '"').replace("&apos;", "'"))
    return group(kind, forms)


SCRIPT = Layout(
    rules={
        "for_statement": group,  # Its semicolons stay.
        "empty_statement": lambda kind, forms: token(";"),
        "object_type interface_body": _members,
        "pair pair_pattern method_definition property_signature method_signature "
        "public_field_definition field_definition enum_assignment": _keyed,
        "arrow_function": _arrow,
        "new_expression": _new,
        " ".join(_ACCESSES): _access,
        "binary_expression": lambda kind, forms: chain(kind, forms, ["&&", "||", "??"]),
        "union_type intersection_type": _union,
        "parenthesized_type": unparenthesized,
        "template_string template_literal_type": flat,
        "regex": flat,
        "jsx_expression": _jsx_expression,
        "jsx_element": _jsx_element,
        "jsx_attribute": _jsx_attribute,
    },
    spellings={
        "string": _string,
        "number": _number,
        "jsx_text": str,
        "regex_flags": lambda flags: "".join(sorted(flags)),
    },
    keeps_space="jsx_element",
    directives=(
        r"^/// *<(?:reference|amd)|[@#]__(?:PURE|NO_SIDE_EFFECTS)__|\bwebpack[A-Z]\w+ *:"
        r"|@vite-ignore|@jsx(?:Frag|ImportSource|Runtime)? |@(?:jest|vitest)-environment|@ngInject"
    ),
    has_optional_semicolons=True,
)
