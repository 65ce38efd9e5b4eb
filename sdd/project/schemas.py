"""Finding the schema that a change follows, where and in the order that OpenSpec does."""

import os
import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from sdd.documents.schema import SPEC_DRIVEN, Schema
from sdd.documents.top_keys import top_level_value
from sdd.errors import SddError
from sdd.project import openspec_home
from sdd.wording import did_you_mean

SCHEMAS = "openspec/schemas"
RECORD = ".openspec.yaml"
_FOLDER_NAME = r"(?!\.\.?$)[^/\\:\0]{1,100}"


class SchemaChoice(NamedTuple):
    """With a `fault`, the schema is only a stand-in under the name that was asked for."""

    schema: Schema
    fault: SddError | None = None


class Schemas:
    """`read` and `entries` are a project's, so that one commit can be read as the files are."""

    def __init__(
        self,
        read: Callable[[str], str | None],
        entries: Callable[[str], list[os.DirEntry[str]]],
        config_path: str,
    ) -> None:
        self._read = read
        self._entries = entries
        self._config_path = config_path
        self._by_name: dict[str, SchemaChoice | None] = {}

    def of_change(self, folder: str, read: Callable[[str], str | None]) -> SchemaChoice:
        """`read` is the change's own, which keeps the record's text for its other uses."""
        return self._named_in(f"{folder}/{RECORD}", read) or self.default

    @cached_property
    def default(self) -> SchemaChoice:
        """For a change that names none."""
        configured = self._named_in(self._config_path, self._read)
        return configured or self._find(SPEC_DRIVEN.name) or SchemaChoice(SPEC_DRIVEN)

    def _named_in(self, path: str, read: Callable[[str], str | None]) -> SchemaChoice | None:
        try:
            named = top_level_value(read(path) or "", "schema")
        except SddError as error:
            if not self._custom_names:  # Whatever the file says, there is only one to follow.
                return None
            return _failed(SPEC_DRIVEN.name, error, path)
        if not named:
            return None
        name = named.text.removesuffix(".yaml").removesuffix(".yml")
        return self._find(name) or self._unknown(name, path, named.line)

    def _find(self, name: str) -> SchemaChoice | None:
        if name not in self._by_name:
            self._by_name[name] = self._load(name)
        return self._by_name[name]

    def _load(self, name: str) -> SchemaChoice | None:
        """The project's, else the user's, else the built-in one."""
        if not re.fullmatch(_FOLDER_NAME, name):
            return None
        path = f"{SCHEMAS}/{name}/schema.yaml"
        try:
            text = self._read(path)
            if text is None:
                users_file = openspec_home.data_folder() / "schemas" / name / "schema.yaml"
                path = str(users_file)
                text = openspec_home.read_users_file(users_file)
            if text is not None:
                from sdd.documents.custom_schema import read_schema  # It imports YAML.

                return SchemaChoice(read_schema(name, text, path))
        except SddError as error:
            return _failed(name, error, path)
        if name == SPEC_DRIVEN.name:
            return SchemaChoice(SPEC_DRIVEN)
        return None

    def _unknown(self, name: str, path: str, line: int) -> SchemaChoice:
        hint = did_you_mean(name, [*self._custom_names, SPEC_DRIVEN.name])
        message = f"There is no schema named {name}, so sdd can't tell which files are the tasks."
        fix = f"{hint}Correct the name, or commit the schema as {SCHEMAS}/NAME/schema.yaml."
        return _failed(name, SddError("schema-unknown", message, fix, line=line), path)

    @cached_property
    def _custom_names(self) -> list[str]:
        users_files = openspec_home.data_folder().glob("schemas/*/schema.yaml")
        names = [file.parent.name for file in users_files]
        try:
            return names + [entry.name for entry in self._entries(SCHEMAS) if entry.is_dir()]
        except SddError:
            return names


def _failed(name: str, error: SddError, path: str) -> SchemaChoice:
    error.path = error.path or path
    return SchemaChoice(Schema(name, SPEC_DRIVEN.kinds), error.with_traceback(None))
