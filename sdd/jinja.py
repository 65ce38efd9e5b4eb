"""Rendering one template in Jinja's sandbox, which limits what it reaches but not what it costs."""

from collections.abc import Callable, Mapping
from functools import cached_property
from importlib import resources
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment

from sdd.documents import escape
from sdd.errors import SddError

OVERRIDES = "openspec/templates"
_MAX_PROBLEM_CHARACTERS = 500

ReadOverride = Callable[[str], str | None]  # From a path in the project to its text, if it exists.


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


class Renderer:
    def __init__(self, read: ReadOverride) -> None:
        self._read = read
        self._last_override = ""

    def render(self, name: str, values: Mapping[str, Any] | None) -> str:
        """With no values, the template is only compiled."""
        environment = self._escaping if name.startswith("documents/") else self._plain
        try:
            template = environment.get_template(name)
            if values is None:
                return ""
            return template.render(values).strip() + "\n"
        except SddError:
            raise
        except Exception as error:  # An override is a small program, and can raise anything.
            raise self._failure(name, error) from None

    @cached_property
    def _plain(self) -> jinja2.Environment:
        return self._environment(_COMPILED_PLAIN, finalize=None)

    @cached_property
    def _escaping(self) -> jinja2.Environment:
        return self._environment(_COMPILED_ESCAPING, finalize=_escaped)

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
        path = "/".join([OVERRIDES, *parts])
        override = self._read(path)
        if override is not None:
            self._last_override = path
            return override.removeprefix("\ufeff")
        packaged = resources.files("sdd.templates").joinpath(*parts)
        if not packaged.is_file():
            return None
        return packaged.read_text("utf-8")

    def _failure(self, name: str, error: Exception) -> SddError:
        """Jinja's own errors have a bare message, and may name an included template and a line."""
        problem = getattr(error, "message", None) or str(error) or type(error).__name__
        problem = problem[:_MAX_PROBLEM_CHARACTERS]
        path = self._last_override or f"{OVERRIDES}/{name}"
        if isinstance(error, jinja2.TemplateSyntaxError):
            return broken(f"{OVERRIDES}/{error.name or name}", problem, error.lineno)
        if isinstance(error, jinja2.TemplateNotFound):
            problem = f"there is no template {problem}"
        if isinstance(error, MemoryError):
            problem = "it needs too much memory"
        return broken(path, problem)


def broken(path: str, problem: str, line: int = 0) -> SddError:
    message = f"The template can't be rendered: {problem}."
    fix = "Mend the override, or delete it to use sdd's own template."
    return SddError("template-broken", message, fix, path=path, line=line)


def _escaped(value: object) -> str:
    if isinstance(value, escape.Markdown):
        return value
    return escape.inline(str(value))
