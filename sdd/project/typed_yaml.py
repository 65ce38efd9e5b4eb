"""Reads YAML into dataclasses. A field's type says what may be written for it."""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from sdd.documents.yamltext import Items, Table, Written
from sdd.errors import SddError
from sdd.wording import did_you_mean

MAX_DIGITS = 9
_PROPERTIES = re.compile(r"^(?:(?:&\S+|!!str)(?:\s+|$))+")  # An anchor, or the tag of a text.
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class RawSetting(NamedTuple):
    """A setting as it was written. `key` is its whole name, such as `sdd.delivery.base`."""

    key: str
    value: Any
    line: int

    def invalid(self, wanted: str) -> SddError:
        message = f"`{self.key}` has a value that sdd can't use."
        return SddError("config-invalid", message, f"Give it {wanted}.", line=self.line)

    def refusal(self, problem: str, fix: str, line: int) -> SddError:
        return SddError("config-invalid", f"In `{self.key}`, {problem}.", fix, line=line)


class TypedLine(NamedTuple):
    number: int
    indent: int
    text: str


def read_as(annotation: Any, setting: RawSetting) -> Any:
    """The setting as a value of this type. `Annotated[type, rule]` is read by `rule(setting)`."""
    origin = get_origin(annotation)
    if origin is Annotated:
        _, rule = get_args(annotation)
        return rule(setting)
    if origin is Literal:
        return _read_choice(setting, get_args(annotation))
    if origin is tuple:
        return read_nonblank_texts(setting)
    if annotation is bool:
        return _TRUTHS[_read_choice(setting, tuple(_TRUTHS))]
    if annotation is int:
        return _read_number(setting)
    if annotation is str:
        return _read_text(setting)
    if isinstance(annotation, type) and is_dataclass(annotation):
        annotations = {field.name: field.type for field in fields(annotation)}
        return annotation(**read_section(setting, annotations))
    raise TypeError(f"`{setting.key}` has the type {annotation}, which needs a rule to read it.")


def read_section(section: RawSetting, annotations: Mapping[str, Any]) -> dict[str, Any]:
    """The settings indented under a key, each as its type. One with no value is left out."""
    if not isinstance(section.value, Table):
        raise section.invalid("`key: value` lines, indented under it")
    table = section.value.folded()

    unknown = next((key for key in table if key not in annotations), None)
    if unknown is not None:
        hint = did_you_mean(unknown, annotations)
        raise SddError(
            "config-invalid",
            f"`{section.key}.{unknown}` is not a setting.",
            f"{hint}The settings here are: {', '.join(annotations)}.",
            line=first_line(table, unknown),
        )

    values = {}
    for key, value in table.items():
        if value is not None:
            setting = RawSetting(f"{section.key}.{key}", value, first_line(table, key))
            values[key] = read_as(annotations[key], setting)
    return values


def read_items(setting: RawSetting) -> list[Written]:
    """A list of texts, each as it was written. One text alone is a list of one."""
    if isinstance(setting.value, Written):
        return [setting.value]
    wanted = "a list of texts, in quotes where one holds `: ` or starts with a bracket"
    if not isinstance(setting.value, Items):
        raise setting.invalid(wanted)
    for item, line in zip(setting.value, setting.value.lines, strict=True):
        if item is None:
            fix = "Delete the line, or put quotes around a text that starts with `#`."
            raise setting.refusal("an item is empty, or only a comment", fix, line)
        if not isinstance(item, Written):
            raise setting._replace(line=line).invalid(wanted)
    return setting.value


def read_texts(setting: RawSetting) -> tuple[str, ...]:
    return tuple(str(item) for item in read_items(setting))


def read_nonblank_texts(setting: RawSetting) -> tuple[str, ...]:
    return tuple(text for text in read_texts(setting) if text.strip())


def first_line(table: Table, key: str) -> int:
    first, _last = table.lines[key]
    return first


def _read_choice(setting: RawSetting, choices: tuple[str, ...]) -> str:
    choice = str(setting.value).lower()
    if choice not in choices:
        raise setting.invalid(f"one of: {', '.join(choices)}")
    return choice


def _read_number(setting: RawSetting) -> int:
    digits = setting.value
    if not isinstance(digits, str) or not digits.isdecimal() or len(digits) > MAX_DIGITS:
        raise setting.invalid("a whole number")
    return int(digits)


def _read_text(setting: RawSetting) -> str:
    if not isinstance(setting.value, str):
        raise setting.invalid("one value")
    return str(setting.value)


def typed_lines(item: Written) -> list[TypedLine]:
    """The text's lines before YAML folded them, with any `!` that it took for a tag."""
    first, *others = item.source
    if item.style in ("|", ">"):
        first = ""
    texts = [_PROPERTIES.sub("", first), *others]
    lines = []
    for offset, text in enumerate(texts):
        indent = len(text) - len(text.lstrip()) if offset else item.column
        lines.append(TypedLine(item.line + offset, indent, text.strip()))
    return lines
