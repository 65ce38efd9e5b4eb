"""`openspec/config.yaml`: OpenSpec's keys, and ours under `sdd:`. The fields are the schema."""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal, get_args, get_origin

from sdd.documents import yamltext
from sdd.documents.yamltext import Table
from sdd.errors import SddError
from sdd.wording import did_you_mean

StoreKind = Literal["openspec", "engram", "hybrid", "none"]
_ROLES = ("explorer", "proposer", "challenger", "planner", "reviewer")


@dataclass(frozen=True)
class DeliverySettings:
    agent: tuple[str, ...] = ("claude",)
    checks: tuple[str, ...] = ()
    base: str = ""
    remote: str = ""
    finish: Literal["merge", "branch", "pr"] = "merge"
    sensitive: tuple[str, ...] = ()
    max_unnamed_files: int = 10
    mode: Literal["adhoc", "team"] = "adhoc"
    rounds: int = 3
    risk_review: Literal["none", "model"] = "none"
    agent_seconds: int = 3600
    check_seconds: int = 1800


@dataclass(frozen=True)
class Settings:
    model: str = ""
    models: dict[str, str] = field(default_factory=dict)
    language: str = ""
    store: StoreKind = "openspec"
    exclude: tuple[str, ...] = ()
    delivery: DeliverySettings = DeliverySettings()


@dataclass(frozen=True)
class Config:
    context: str = ""
    rules: dict[str, list[str]] = field(default_factory=dict)
    sdd: Settings = field(default_factory=Settings)


def read_config(text: str) -> Config:
    """Other tools' keys are left alone; a key under `sdd:` that we don't know is an error."""
    table = yamltext.load(text.removeprefix("\ufeff")).folded()
    # Ignored as another tool's, these would leave secrets shown or changes unchecked.
    for key in table.keys() & {"exclude", "delivery", "sdd.exclude", "sdd.delivery"}:
        message, fix = f"`{key}` is not read here.", "Indent it under a line that says `sdd:`."
        raise SddError("config-invalid", message, fix, line=table.lines[key][0])
    rules = table.get("rules") or Table()
    if not isinstance(rules, Table):
        raise _invalid("rules", "a list of rules under each document's name", table.lines["rules"])
    return Config(
        context="\n".join(_sentences(table.get("context"))).strip(),
        rules={name: _sentences(value) for name, value in rules.folded().items()},
        sdd=_typed(Settings, table.get("sdd") or Table(), "sdd", table.lines.get("sdd", (1, 1))),
    )


def _sentences(value: Any) -> list[str]:
    """A rule with a colon in it is a mapping to YAML, and a sentence to whoever wrote it."""
    if isinstance(value, dict):
        return [f"{key}: {'; '.join(_sentences(entry))}" for key, entry in value.items()]
    if isinstance(value, list):
        return [sentence for entry in value for sentence in _sentences(entry)]
    return [value] if value else []


def _typed(kind: Any, value: Any, key: str, lines: tuple[int, int]) -> Any:
    origin = get_origin(kind)
    if is_dataclass(kind) or origin is dict:
        if not isinstance(value, Table):
            raise _invalid(key, "`key: value` lines, indented under it", lines)
        kinds = dict.fromkeys(_ROLES, str) if origin else {f.name: f.type for f in fields(kind)}
        return (origin or kind)(**_entries(kinds, value.folded(), key))
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise _invalid(key, "a list of texts, in quotes where one holds `: `", lines)
        if key.endswith(("exclude", "sensitive")) and isinstance(value, str) and ", " in value:
            raise _invalid(key, "a list in square brackets, or one `- pattern` a line", lines)
        return tuple(item for item in items if item.strip() or key.endswith("agent"))
    if origin is Literal:
        if str(value).lower() not in get_args(kind):
            raise _invalid(key, f"one of: {', '.join(get_args(kind))}", lines)
        return value.lower()
    if not isinstance(value, str) or (kind is int and not (value.isdecimal() and len(value) < 10)):
        raise _invalid(key, "a whole number" if kind is int else "one value", lines)
    return kind(value)


def _entries(kinds: dict[str, Any], table: Table, parent: str) -> dict[str, Any]:
    if unknown := next((key for key in table if key not in kinds), None):
        raise SddError(
            "config-invalid",
            f"`{parent}.{unknown}` is not a setting.",
            f"{did_you_mean(unknown, kinds)}The settings here are: {', '.join(kinds)}.",
            line=table.lines[unknown][0],
        )
    return {
        key: _typed(kinds[key], value, f"{parent}.{key}", table.lines[key])
        for key, value in table.items()
        if key and value is not None
    }


def _invalid(key: str, wanted: str, lines: tuple[int, int]) -> SddError:
    message = f"`{key}` has a value that sdd can't use."
    return SddError("config-invalid", message, f"Give it {wanted}.", line=lines[0])
