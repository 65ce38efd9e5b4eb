"""Reads YAML into dataclasses. A field's type says what may be written for it."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from sdd.documents.yamltext import Table
from sdd.errors import SddError
from sdd.wording import did_you_mean

MAX_DIGITS = 9


class RawSetting(NamedTuple):
    """A setting as it was written. `key` is its whole name, such as `sdd.delivery.base`."""

    key: str
    value: Any
    line: int

    def invalid(self, wanted: str) -> SddError:
        message = f"`{self.key}` has a value that sdd can't use."
        return SddError("config-invalid", message, f"Give it {wanted}.", line=self.line)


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

    unknown = next((key for key in table if key not in annotations), "")
    if unknown:
        hint = did_you_mean(unknown, annotations)
        raise SddError(
            "config-invalid",
            f"`{section.key}.{unknown}` is not a setting.",
            f"{hint}The settings here are: {', '.join(annotations)}.",
            line=first_line(table, unknown),
        )

    values = {}
    for key, value in table.items():
        if key and value is not None:
            setting = RawSetting(f"{section.key}.{key}", value, first_line(table, key))
            values[key] = read_as(annotations[key], setting)
    return values


def read_texts(setting: RawSetting) -> tuple[str, ...]:
    """A list of texts. One text alone is a list of one."""
    if isinstance(setting.value, str):
        return (setting.value,)
    if isinstance(setting.value, list) and all(isinstance(item, str) for item in setting.value):
        return tuple(setting.value)
    raise setting.invalid("a list of texts, in quotes where one holds `: `")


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
    return setting.value
