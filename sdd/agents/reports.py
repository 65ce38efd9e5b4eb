"""What the roles' reports have in common. The prompts say what each field is for."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator


def _lower_case(value: object) -> str:
    return str(value).strip().lower()


def _as_list(value: object) -> object:
    if isinstance(value, str):
        return [value]
    return value


ANY_CASE = BeforeValidator(_lower_case)
Texts = Annotated[list[str], BeforeValidator(_as_list)]


class Report(BaseModel):
    """Forgiving of spellings whose meaning is plain, since a repair costs a turn."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = {}
        for key, value in data.items():
            if isinstance(value, list):
                given[key] = [item for item in value if item is not None and str(item).strip()]
            elif value not in (None, ""):
                given[key] = value
        return given


class Area(Report):
    """A place in the code that a report cites, and what is to happen there."""

    path: str
    action: Annotated[Literal["modify", "create", "delete", "keep", "external"], ANY_CASE] = (
        "modify"
    )
    lines: Texts = []
    why: str = ""


def parts_of(report: Report) -> Iterator[str | Report]:
    """Each text of a report and each report within it, at any depth, as the model wrote it."""
    for _, value in report:
        items = value if isinstance(value, list) else [value]
        for item in items:
            if isinstance(item, str):
                yield item
            elif isinstance(item, Report):
                yield item
                yield from parts_of(item)


def texts_of(report: Report) -> list[str]:
    return [part for part in parts_of(report) if isinstance(part, str)]


def input_schema(model: type[Report]) -> dict[str, Any]:
    """A JSON Schema with references written out and no ornament: every byte is paid for."""
    schema = model.model_json_schema()
    return _bare(schema, schema.get("$defs", {}))


def validation_problems(error: ValidationError) -> list[str]:
    """One sentence for each field that doesn't fit the schema."""
    problems = []
    for fault in error.errors():
        field = ".".join(map(str, fault["loc"])) or "input"
        problems.append(f"{field}: {fault['msg']}.")
    return problems


def _bare(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in node:
        node = definitions[node["$ref"].removeprefix("#/$defs/")]
    bare: dict[str, Any] = {key: node[key] for key in ("type", "enum", "required") if key in node}
    if "items" in node:
        bare["items"] = _bare(node["items"], definitions)
    if "properties" in node:
        bare["properties"] = {}
        for name, inner in node["properties"].items():
            bare["properties"][name] = _bare(inner, definitions)
    return bare
