"""Jinja templates: the packaged ones, and a project's overrides, all in the sandbox."""

from collections.abc import Callable
from importlib import resources
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment

from sdd.documents import escape
from sdd.errors import SddError

OVERRIDES = "openspec/templates"


class _CompiledTemplates(jinja2.BytecodeCache):
    """The MCP server reads its templates afresh at each call, and needn't compile them afresh.

    Jinja stores the source's checksum with the code, and so notices an edit by itself.
    """

    def __init__(self) -> None:
        self._code_by_key: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._code_by_key.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code_by_key[bucket.key] = bucket.bytecode_to_string()


# Code that escapes its values differs from code that doesn't.
_COMPILED_PLAIN = _CompiledTemplates()
_COMPILED_ESCAPING = _CompiledTemplates()


class Templates:
    """Renders by name. Under `documents/` every value is escaped unless a filter vouches for it."""

    def __init__(self, read: Callable[[str], str | None] = lambda path: None) -> None:
        self._read = read
        self._plain = self._environment(_COMPILED_PLAIN, finalize=None)
        self._escaping = self._environment(_COMPILED_ESCAPING, finalize=_escaped)

    def render(self, name: str, /, **values: Any) -> str:
        try:
            return self.load(name).render(values).strip() + "\n"
        except SddError:
            raise
        except Exception as error:  # An override is a small program, and can raise anything.
            raise _broken(name, error) from None

    def load(self, name: str) -> jinja2.Template:
        """Call it early to fail on a template that doesn't compile before any token is spent."""
        environment = self._plain
        if name.startswith("documents/"):
            environment = self._escaping
        try:
            return environment.get_template(name)
        except (jinja2.TemplateError, RecursionError) as error:
            raise _broken(name, error) from None

    def _environment(
        self, compiled: _CompiledTemplates, finalize: Callable[[Any], Any] | None
    ) -> jinja2.Environment:
        environment = ImmutableSandboxedEnvironment(
            loader=jinja2.FunctionLoader(self._source),
            bytecode_cache=compiled,
            undefined=jinja2.StrictUndefined,
            finalize=finalize,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters.update(prose=escape.prose, code=escape.code, fenced=escape.fenced)
        return environment

    def _source(self, name: str) -> str | None:
        """The project's override if it has one, or else the packaged template."""
        parts = jinja2.loaders.split_template_path(name)
        override = self._read("/".join([OVERRIDES, *parts]))
        if override is not None:
            return override.removeprefix("\ufeff")
        packaged = resources.files("sdd.templates").joinpath(*parts)
        if not packaged.is_file():
            return None
        return packaged.read_text("utf-8")


def _escaped(value: object) -> str:
    if isinstance(value, escape.Markdown):
        return value
    return escape.inline(str(value))


def _broken(name: str, error: Exception) -> SddError:
    """Jinja's own errors have a bare message, and may name an included template and its line."""
    problem = getattr(error, "message", None) or error
    template = getattr(error, "name", None) or name
    return SddError(
        "template-broken",
        f"The template can't be rendered: {problem}.",
        "Mend the override, or delete it to use sdd's own template.",
        path=f"{OVERRIDES}/{template}",
        line=getattr(error, "lineno", 0),
    )
