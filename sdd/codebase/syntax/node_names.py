"""The names that a node of a syntax tree defines. The rows of `languages.py` choose among these."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from sdd.codebase.syntax.spelling import without_brackets

if TYPE_CHECKING:
    from ast_grep_py import SgNode

INSTANCE = "this"  # It stands first in the names of a field that a constructor sets.
_MAX_NESTING = 30  # Of declarators and patterns.
_MAX_NAME = 300

_NAME_FIELDS = ("name", "declarator", "left")
_HOLDS_NAMES = re.compile(
    r".*(?:declarator|_pattern|_element)|pattern_list|left_assignment_list|variable_declaration"
)
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function", "lambda")
_IMPORT = re.compile(r"(?:await\s+)?(?:require|import)\s*\(")
_SUITE = re.compile(r"describe|context|suite|feature|shared_")
_MACRO_WITH_BODY = re.compile(r"[A-Z_]*TEST[A-Z_]*\(\s*(\w+(?:\s*,\s*\w+)*)\s*\)\s*{")


class Named(NamedTuple):
    names: tuple[str, ...]  # More than one where it is defined away from its type: `Loan::renew`.
    kind: str
    node: SgNode  # The name itself.


Namer = Callable[["SgNode"], list[Named]]


def declared(node: SgNode, kind: str) -> list[Named]:
    """The usual case, in which a field holds the name, or leads to it."""
    return [Named(_parts(name), kind, name) for name in _name_nodes(node)]


def assignment(node: SgNode) -> list[Named]:
    """`DAYS = 14`, `a = b = 0`, `self.due = due` and `@due = due`."""
    found = []
    link: SgNode | None = node
    while link and link.kind() == "assignment":
        for named in declared(link, "variable"):
            target = named.node.text()
            if re.fullmatch(r"(?:self\.|@)\w+", target):
                found.append(named._replace(names=(INSTANCE, named.names[-1])))
            elif re.fullmatch(r"[@$]*[\w:]+", target):
                found.append(named)
        link = link.field("right")
    return found


def promoted_parameter(node: SgNode) -> list[Named]:
    """`constructor(private due: Date)`."""
    name = node.field("name") or node.field("pattern")
    if not name:
        return []
    return [Named((INSTANCE, *_parts(name)), "field", name)]


def javascript_binding(node: SgNode) -> list[Named]:
    """A variable, a class's field or a key of an object. Its value says what it is."""
    value = node.field("value")
    kind = _kind_of_value(value)
    if value and _IMPORT.match(value.text()):
        return []
    if kind == "variable" and node.kind() == "pair":
        return []
    key = node.field("key") or node.field("property")
    if key:
        return [Named(_parts(key), kind, key)]
    return declared(node, kind)


def javascript_assignment(node: SgNode) -> list[Named]:
    """`exports.lend = ...`, `Loan.prototype.renew = function` and `this.due = due`."""
    target = node.field("left")
    value = node.field("right")
    if not target or not value or not re.fullmatch(r"[\w$.#]+", target.text()):
        return []
    kind = _kind_of_value(value)
    parts = _parts(target)
    is_export = "exports" in parts[:2] and value.kind() != "identifier"
    if _IMPORT.match(value.text()):
        return []
    if kind == "variable" and not is_export and parts[:-1] != (INSTANCE,):
        return []
    names = tuple(part for part in parts if part not in ("module", "exports", "prototype"))
    if not names and kind != "variable":
        return declared(value, kind) or [Named(("exports",), kind, target)]
    return [Named(names, kind, target)]


def javascript_export(node: SgNode) -> list[Named]:
    """What `export default` gives no name to."""
    value = node.field("value")
    if not value or value.kind() == "identifier":
        return []
    return [Named(("default",), _kind_of_value(value), value)]


def enum_member(node: SgNode) -> list[Named]:
    """In TypeScript, one that has no value is a bare name."""
    return [Named(_parts(node), "constant", node)]


def titled_block(node: SgNode) -> list[Named]:
    """`it("renews once", () => {...})`, and `describe Loan do`."""
    callee = node.field("function") or node.field("method")
    arguments = node.field("arguments")
    if not callee or not arguments:
        return []
    given = [child for child in arguments.named_children() if child.kind() != "comment"]
    if not given:
        return []
    is_titled = given[0].kind() in ("string", "template_string")
    has_function = any(each.kind() in _FUNCTION_VALUES for each in given[1:])
    if not (node.field("block") or has_function or (is_titled and len(given) > 1)):
        return []
    title = " ".join(_unquoted(given[0].text()).split())[:_MAX_NAME]
    if _SUITE.search(callee.text().partition("(")[0]):
        return [Named((title,), "suite", given[0])]
    return [Named((title,), "test", given[0])]


def ruby_call(node: SgNode) -> list[Named]:
    """`attr_reader :due`, or a block of a test."""
    arguments = node.field("arguments")
    if not arguments or not node.text().startswith("attr_"):
        return titled_block(node)
    symbols = [child for child in arguments.children() if child.kind() == "simple_symbol"]
    return [Named((symbol.text()[1:],), "field", symbol) for symbol in symbols]


def go_method(node: SgNode) -> list[Named]:
    receiver = node.field("receiver")
    owner = receiver and receiver.find(kind="type_identifier")
    methods = declared(node, "method")
    if not owner:
        return methods
    return [named._replace(names=(owner.text(), *named.names)) for named in methods]


def go_type(node: SgNode) -> list[Named]:
    shape = node.field("type")
    if shape and shape.kind() in ("struct_type", "interface_type"):
        return declared(node, shape.kind().removesuffix("_type"))
    return declared(node, "type")


def first_type_name(node: SgNode, field: str, kind: str) -> list[Named]:
    """`Loan`, of `impl Display for &desk::Loan<T>` and of `type Loan[T] = ...`."""
    name = node.field(field)
    if not name:
        return []
    text = name.text()[:_MAX_NAME]
    words = re.findall(r"\w+", without_brackets(text).partition("+")[0]) or [text]
    return [Named((words[-1],), kind, name)]


def csharp_operator(node: SgNode) -> list[Named]:
    """`operator+`, `operator int`, `~Loan`, and `this` for an indexer."""
    if node.kind() == "destructor_declaration":
        return [named._replace(names=(f"~{named.names[0]}",)) for named in declared(node, "method")]
    name = node.field("operator") or node.field("type") or node
    if node.kind() == "indexer_declaration":
        return [Named(("this",), "method", name)]
    return [Named((_operator(name.text()),), "method", name)]


def c_declaration(node: SgNode) -> list[Named]:
    """A function, its prototype or a variable."""
    found = declared(node, "function")
    if node.kind() == "function_definition":
        # `TEST(Loan, Renews) {` is known by its arguments.
        if call := _MACRO_WITH_BODY.match(node.text()):
            names = tuple(re.findall(r"\w+", call[1]))
            return [named._replace(names=names, kind="test") for named in found]
        return found

    of_functions = set()
    for declarator in node.field_children("declarator"):
        function = declarator.find(kind="function_declarator")
        name = function and function.field("declarator")
        if name:
            of_functions.add(name.range().start.index)
    for place, named in enumerate(found):
        is_function = named.node.range().start.index in of_functions
        found[place] = named._replace(kind="prototype" if is_function else "variable")
    return found


def c_type(node: SgNode) -> list[Named]:
    """`struct loan {...}`, but not `struct loan *next`."""
    if not node.field("body"):
        return []
    return declared(node, node.kind().removesuffix("_specifier").replace("union", "struct"))


def _name_nodes(node: SgNode, depth: int = 0) -> Iterator[SgNode]:
    if depth > _MAX_NESTING:
        return
    for child in _ways_to_names(node):
        if _HOLDS_NAMES.fullmatch(child.kind()):
            yield from _name_nodes(child, depth + 1)
        elif child.is_named() and child.kind() != "comment":
            yield child


def _ways_to_names(node: SgNode) -> list[SgNode]:
    for field in _NAME_FIELDS:
        if children := node.field_children(field):
            return children
    if node.kind() == "pair_pattern":
        return node.field_children("value")
    children = node.named_children()
    if node.kind().endswith(("_pattern", "_list")):
        return children
    if node.kind().endswith("_element"):
        return children[:1]
    holders = [child for child in children if _HOLDS_NAMES.fullmatch(child.kind())]
    if node.kind().endswith("declarator"):
        return holders or children[-1:]
    return holders


def _parts(name: SgNode) -> tuple[str, ...]:
    """`Loan<T>::renew` gives `Loan` and `renew`."""
    text = name.text()[:_MAX_NAME]
    if text.isidentifier():
        return (text,)
    if _unquoted(text) != text:
        return (_unquoted(text),)
    if name.kind() in ("operator", "computed_property_name"):
        return (" ".join(text.split()),)
    owners, *operator = re.split(r"\boperator\b", text, maxsplit=1)
    parts = re.findall(r"[^\s.:\\]+", without_brackets(owners))
    if operator:
        parts.append(_operator(re.sub(r"(?<=\S)\s*\(.*", "", operator[0], flags=re.DOTALL)))
    if name.kind() in ("variable_name", "instance_variable", "class_variable"):
        return tuple(part.lstrip("$@") for part in parts)
    return tuple(part.lstrip("#") for part in parts)


def _operator(sign: str) -> str:
    sign = " ".join(sign.split())
    if sign[:1].isalpha():
        return f"operator {sign}"
    return f"operator{sign}"


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`":
        return re.sub(r"\\(['\"`\\])", r"\1", text[1:-1])
    return text


def _kind_of_value(value: SgNode | None) -> str:
    if value and value.kind() in _FUNCTION_VALUES:
        return "function"
    if value and value.kind() == "class":
        return "class"
    return "variable"
