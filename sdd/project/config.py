"""`openspec/config.yaml`: OpenSpec's keys, and ours under `sdd:`.

The fields are the schema: to add a setting, add a field with a type and a default.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from sdd.documents import yamltext
from sdd.documents.yamltext import Table
from sdd.errors import SddError
from sdd.project.typed_yaml import (
    RawSetting,
    first_line,
    read_as,
    read_nonblank_texts,
    read_section,
    read_texts,
)

_ROLES = ("explorer", "proposer", "challenger", "planner", "reviewer")
# Ignored as another tool's keys, these would leave secrets shown or changes unchecked.
_NOT_AT_TOP_LEVEL = ("exclude", "delivery", "sdd.exclude", "sdd.delivery")


def _refuse_comma_list(setting: RawSetting) -> tuple[str, ...]:
    """To YAML, `a, b` is one pattern, which would match neither."""
    if isinstance(setting.value, str) and ", " in setting.value:
        raise setting.invalid("a list in square brackets, or one `- pattern` a line")
    return read_nonblank_texts(setting)


def _keep_blanks(setting: RawSetting) -> tuple[str, ...]:
    """An empty argument means something to a program."""
    return read_texts(setting)


def _only_role_names(setting: RawSetting) -> dict[str, str]:
    return read_section(setting, dict.fromkeys(_ROLES, str))


Patterns = Annotated[tuple[str, ...], _refuse_comma_list]
Argv = Annotated[tuple[str, ...], _keep_blanks]
RoleModels = Annotated[dict[str, str], _only_role_names]
StoreKind = Literal["openspec", "engram", "hybrid", "none"]


@dataclass(frozen=True)
class DeliverySettings:
    """The `sdd.delivery` key."""

    agent: Argv = ("claude",)
    setup: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    base: str = ""
    remote: str = ""
    finish: Literal["merge", "branch", "pr"] = "merge"
    sensitive: Patterns = ()
    max_unnamed_files: int = 10
    mode: Literal["adhoc", "team"] = "adhoc"
    rounds: int = 3
    risk_review: Literal["none", "model"] = "none"
    agent_seconds: int = 3600
    check_seconds: int = 1800


@dataclass(frozen=True)
class Settings:
    """The `sdd` key."""

    model: str = ""
    models: RoleModels = field(default_factory=dict)
    language: str = ""
    store: StoreKind = "openspec"
    exclude: Patterns = ()
    delivery: DeliverySettings = DeliverySettings()


@dataclass(frozen=True)
class Config:
    """The whole file. `context` and `rules` are OpenSpec's keys."""

    context: str = ""
    rules: dict[str, list[str]] = field(default_factory=dict)
    sdd: Settings = field(default_factory=Settings)


def read_config(text: str) -> Config:
    """Other tools' keys are left alone; a key under `sdd:` that we don't know is an error."""
    table = yamltext.load(text.removeprefix("\ufeff")).folded()
    _refuse_misplaced_keys(table)
    context = "\n".join(_sentences(table.get("context"))).strip()
    return Config(context=context, rules=_read_rules(table), sdd=_read_settings(table))


def _refuse_misplaced_keys(table: Table) -> None:
    for key in table:
        if key in _NOT_AT_TOP_LEVEL:
            message = f"`{key}` is not read here."
            fix = "Indent it under a line that says `sdd:`."
            raise SddError("config-invalid", message, fix, line=first_line(table, key))


def _read_rules(table: Table) -> dict[str, list[str]]:
    rules = table.get("rules")
    if not rules:
        return {}
    if not isinstance(rules, Table):
        setting = RawSetting("rules", rules, first_line(table, "rules"))
        raise setting.invalid("a list of rules under each document's name")
    return {document: _sentences(value) for document, value in rules.folded().items()}


def _read_settings(table: Table) -> Settings:
    if not table.get("sdd"):
        return Settings()
    section = RawSetting("sdd", table["sdd"], first_line(table, "sdd"))
    settings: Settings = read_as(Settings, section)
    return settings


def _sentences(value: Any) -> list[str]:
    """A rule with a colon in it is a mapping to YAML, and a sentence to whoever wrote it."""
    sentences = []
    if isinstance(value, dict):
        for before_colon, after_colon in value.items():
            sentences.append(f"{before_colon}: {'; '.join(_sentences(after_colon))}")
    elif isinstance(value, list):
        for item in value:
            sentences += _sentences(item)
    elif value:
        sentences.append(value)
    return sentences
