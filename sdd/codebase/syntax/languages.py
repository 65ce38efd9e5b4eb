"""The languages that are parsed: one row for each. Node kinds are tree-sitter's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from sdd.codebase.syntax import node_names as names
from sdd.codebase.syntax.node_names import Namer

NAMESPACE = "namespace"
BODY = "body"  # It has no name, and the variables in it are local.


@dataclass(frozen=True, kw_only=True)
class Language:
    """Wherever node kinds are given as text, spaces separate them."""

    grammar: str  # As ast-grep calls it.
    suffixes: str
    # For node kinds, the kind of definition, or the function that finds their names and kinds.
    definitions: Mapping[str, str | Namer]
    # For node kinds of which few define anything, the ast-grep rule that tells those few.
    only_if: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    wrappers: str = ""  # They belong to the one definition that they hold, as `export` does.
    decorators: str = ""  # Those that stand before a definition's node, and not in it.
    needs_receiver: bool = False  # Whether a method is never called by its bare name.
    has_preprocessor: bool = False
    test_mark: str = ""  # The pattern of a decorator that makes a test of code in a source file.
    comments: str = "comment"
    strings: str = "string_content"  # Their plain text, without what is interpolated.
    # The group of each pattern is a macro that confuses the parser, which gets spaces for it.
    masked: tuple[str, ...] = ()


_PYTHON = Language(
    grammar="python",
    suffixes="py pyi pyw",
    definitions={
        "function_definition": "function",
        "class_definition": "class",
        "type_alias_statement": partial(names.first_type_name, field="left", kind="type"),
        "assignment": names.assignment,
    },
    wrappers="decorated_definition",
    needs_receiver=True,
)

_JAVASCRIPT_DEFINITIONS: dict[str, str | Namer] = {
    "function_declaration generator_function_declaration method_definition": "function",
    "class_declaration": "class",
    "variable_declarator pair": names.javascript_binding,
    "assignment_expression": names.javascript_assignment,
    "export_statement": names.javascript_export,
    "call_expression": names.titled_block,
    "arrow_function function_expression generator_function class_static_block": BODY,
}
# `it(`, `test.describe.only(`, `it.each(` and `t.test(`, but not `context.report(`.
_JAVASCRIPT_TEST = (
    r"^(Deno\.|QUnit\.|t\.)?[fx]?(describe|context|suite|it|test|specify)"
    r"(\.(describe|only|skip\w*|runIf|if|todo|each|for|concurrent|sequential|serial|parallel|"
    r"fail\w*|fixme))*\s*[(<`]"
)
_JAVASCRIPT = Language(
    grammar="javascript",
    suffixes="js jsx mjs cjs",
    definitions={**_JAVASCRIPT_DEFINITIONS, "field_definition": names.javascript_binding},
    only_if={"call_expression": {"regex": _JAVASCRIPT_TEST}},
    wrappers="export_statement lexical_declaration variable_declaration",
    decorators="decorator",
    strings="string_fragment regex_pattern jsx_text",
)

_TYPESCRIPT = replace(
    _JAVASCRIPT,
    grammar="typescript",
    suffixes="ts mts cts",
    definitions={
        **_JAVASCRIPT_DEFINITIONS,
        "function_signature method_signature abstract_method_signature": "function",
        "abstract_class_declaration": "class",
        "interface_declaration": "interface",
        "type_alias_declaration": "type",
        "enum_declaration": "enum",
        "enum_assignment": "constant",
        "property_identifier": names.enum_member,
        "internal_module module": "module",
        "public_field_definition property_signature": names.javascript_binding,
        "required_parameter optional_parameter": names.promoted_parameter,
    },
    only_if={
        **_JAVASCRIPT.only_if,
        "property_identifier": {"inside": {"kind": "enum_body"}},
        "required_parameter optional_parameter": {
            "regex": r"^(@.*\s+)?(public|private|protected|readonly)\s"
        },
    },
    wrappers=f"{_JAVASCRIPT.wrappers} ambient_declaration",
    strings="string_fragment regex_pattern",
)

_TSX = replace(_TYPESCRIPT, grammar="tsx", suffixes="tsx", strings=_JAVASCRIPT.strings)

_GO = Language(
    grammar="go",
    suffixes="go",
    definitions={
        "function_declaration method_elem": "function",
        "method_declaration": names.go_method,
        "type_spec type_alias": names.go_type,
        "const_spec": "constant",
        "var_spec field_declaration": "variable",
    },
    needs_receiver=True,
    strings="interpreted_string_literal_content raw_string_literal_content",
)

_RUST = Language(
    grammar="rust",
    suffixes="rs",
    definitions={
        "function_item function_signature_item": "function",
        "struct_item union_item": "struct",
        "enum_item": "enum",
        "trait_item": "trait",
        "impl_item": partial(names.first_type_name, field="type", kind="impl"),
        "type_item associated_type": "type",
        "mod_item": "module",
        "macro_definition": "macro",
        "const_item enum_variant": "constant",
        "static_item field_declaration": "variable",
    },
    decorators="attribute_item",
    test_mark=r"#\[(?:(?:\w+::)*test\b|cfg\((?:all\()?test\b)",
    needs_receiver=True,
    comments="line_comment block_comment",
    # A macro around whole items, as in `cfg_net! { pub fn connect() {} }`.
    masked=(r"(?m)^([\w:]+!) *\{\s*(?:pub|fn|impl|struct|enum|trait|mod|use|async|#\[|///)",),
)

_JAVA = Language(
    grammar="java",
    suffixes="java",
    definitions={
        "method_declaration annotation_type_element_declaration": "function",
        "constructor_declaration compact_constructor_declaration": "function",
        "class_declaration record_declaration": "class",
        "interface_declaration annotation_type_declaration": "interface",
        "enum_declaration": "enum",
        "enum_constant constant_declaration": "constant",
        "field_declaration formal_parameter": "variable",  # A record's parameters are fields.
        "static_initializer block": BODY,
    },
    comments="line_comment block_comment",
    strings="string_fragment multiline_string_fragment",
)

_RUBY = Language(
    grammar="ruby",
    suffixes="rb rake gemspec ru",
    definitions={
        "method singleton_method alias": "function",
        "class": "class",
        "module": "module",
        "assignment": names.assignment,
        "call": names.ruby_call,
        "lambda block do_block": BODY,
    },
    only_if={
        "call": {
            "regex": r"^attr_|^(RSpec\.)?[fx]?"
            r"(describe|context|feature|shared_\w+|it|test|specify|scenario)[ (]"
        }
    },
    strings="string_content heredoc_content",
)

_C_DEFINITIONS: dict[str, str | Namer] = {
    "function_definition declaration field_declaration": names.c_declaration,
    "struct_specifier union_specifier enum_specifier": names.c_type,
    "type_definition": "type",
    "enumerator": "constant",
    "preproc_def preproc_function_def": "macro",
    "compound_statement": BODY,
}
_C_MACROS = (
    # `int WINAPI main(`
    r"(?m)^[\w *]{0,60}?(?:\bvoid|\bint|\bchar|\blong|\bbool|_t|\*) ([A-Z][A-Z0-9_]+) \w+\(",
    # `DESK_API loan *lend(` and `DESK_API(int) lend(`
    r"(?m)^([A-Z0-9_]+_(?:API|EXPORT)) +\w+[ *]+\w",
    r"(?m)^[A-Z]\w+(\([\w *]+\)) +\w+\(",
    # `BEGIN_NAMESPACE` and `Q_OBJECT`, on a line of their own.
    r"(?m)(?:^|[;{}]\s++)(_*+[A-Z][A-Z0-9]*+_[A-Z0-9_]++)$(?!\s*[,)=|])",
    # `int days GUARDED_BY(lock);`
    r"(?<!define) ([A-Z_]*(?:GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED|LOCK_FUNCTION)\([^()\n]*\))",
    # `class DESK_EXPORT Loan {`
    r"\b(?:class|struct) +([A-Z][A-Z0-9_]+) +(?!final\b)\w+(?: +final)?\s*[:{]",
)
_C = Language(
    grammar="c",
    suffixes="c",
    definitions=_C_DEFINITIONS,
    has_preprocessor=True,
    masked=_C_MACROS,
)

_CPP = Language(
    grammar="cpp",
    suffixes="h cc cpp cxx c++ hh hpp hxx h++ ipp inl cu cuh",
    definitions={
        **_C_DEFINITIONS,
        "class_specifier": names.c_type,
        "alias_declaration concept_definition": "type",
        "namespace_definition": NAMESPACE,
    },
    wrappers="template_declaration",
    has_preprocessor=True,
    strings="string_content raw_string_content",
    masked=_C_MACROS,
)

_CSHARP = Language(
    grammar="csharp",
    suffixes="cs",
    definitions={
        "method_declaration constructor_declaration local_function_statement": "function",
        "operator_declaration conversion_operator_declaration": names.csharp_operator,
        "indexer_declaration destructor_declaration": names.csharp_operator,
        "class_declaration record_declaration": "class",
        "struct_declaration": "struct",
        "interface_declaration": "interface",
        "enum_declaration": "enum",
        "delegate_declaration": "function",
        "enum_member_declaration": "constant",
        "field_declaration event_field_declaration": "variable",
        "parameter": "variable",  # A record's parameters are fields.
        "property_declaration event_declaration": "variable",
        "namespace_declaration file_scoped_namespace_declaration": NAMESPACE,
        "lambda_expression anonymous_method_expression": BODY,
    },
    has_preprocessor=True,
    strings="string_literal_content string_content verbatim_string_literal raw_string_content",
)

_PHP = Language(
    grammar="php",
    suffixes="php",
    definitions={
        "function_definition method_declaration": "function",
        "class_declaration": "class",
        "interface_declaration": "interface",
        "trait_declaration": "trait",
        "enum_declaration": "enum",
        "const_declaration enum_case": "constant",
        "property_declaration": "variable",
        "property_promotion_parameter": names.promoted_parameter,
        "namespace_definition": NAMESPACE,
    },
    needs_receiver=True,
    strings="string_content nowdoc_string",
)

LANGUAGES = (
    _PYTHON,
    _JAVASCRIPT,
    _TYPESCRIPT,
    _TSX,
    _GO,
    _RUST,
    _JAVA,
    _RUBY,
    _C,
    _CPP,
    _CSHARP,
    _PHP,
)


def language_of(path: str) -> Language | None:
    suffix = path.rpartition(".")[2].lower()
    for language in LANGUAGES:
        if "." in path and suffix in language.suffixes.split():
            return language
    return None
