"""`openspec/config.yaml`: OpenSpec's keys, and ours under `sdd:`.

The fields are the schema: to add a setting, add a field with a type and a default.
"""

from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal

from sdd.documents import yamltext
from sdd.documents.yamltext import Table
from sdd.project.command_lists import read_commands
from sdd.project.misplaced import refuse_misplaced
from sdd.project.pattern_lists import read_patterns
from sdd.project.typed_yaml import RawSetting, first_line, read_as, read_section, read_texts

MODEL_KEYS = ("explorer", "proposer", "challenger", "planner", "reviser", "reviewer", "specifier")


def _keep_blanks(setting: RawSetting) -> tuple[str, ...]:
    """An empty argument means something to a program."""
    return read_texts(setting)


def _only_role_names(setting: RawSetting) -> dict[str, str]:
    return read_section(setting, dict.fromkeys(MODEL_KEYS, str))


Patterns = Annotated[tuple[str, ...], read_patterns]
Commands = Annotated[tuple[str, ...], read_commands]
Argv = Annotated[tuple[str, ...], _keep_blanks]
RoleModels = Annotated[dict[str, str], _only_role_names]
StoreKind = Literal["openspec", "engram", "hybrid", "none"]


@dataclass(frozen=True)
class DeliverySettings:
    """The `sdd.delivery` key."""

    agent: Argv = ("claude",)
    setup: Commands = ()
    checks: Commands = ()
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


# For each setting, the key that it belongs under.
_HOMES = {
    **{setting.name: "sdd" for setting in fields(Settings)},
    **{setting.name: "sdd.delivery" for setting in fields(DeliverySettings)},
}


def read_config(text: str) -> Config:
    """Other tools' keys are left alone; a key under `sdd:` that we don't know is an error."""
    table = _load(text)
    context = "\n".join(_sentences(table.get("context"))).strip()
    return Config(context=context, rules=_read_rules(table), sdd=_read_settings(table))


def read_exclude(text: str) -> tuple[str, ...]:
    """Only `sdd.exclude`, for a root whose other settings don't apply here and may be wrong."""
    table = _load(text)
    section = table.get("sdd")
    if isinstance(section, Table):
        entries = section.folded()
        if entries.get("exclude"):
            line = first_line(entries, "exclude")
            return read_patterns(RawSetting("sdd.exclude", entries["exclude"], line))
    return _read_settings(table).exclude  # It refuses an `exclude` that is misspelt.


def _load(text: str) -> Table:
    table = yamltext.load(text.removeprefix("\ufeff"), as_written=True).folded()
    refuse_misplaced(table, _HOMES)
    return table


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
        sentences.append(str(value))
    return sentences
