"""Templates by name: the packaged ones, and a project's overrides, which run within limits."""

from collections.abc import Callable, Mapping
from typing import Any

from sdd.errors import SddError
from sdd.jinja import OVERRIDES, ReadOverride, Renderer

_UNHEARD_OF = "_unheard_of"  # Added to an entry's name, it makes one that no template knows.


class _Overridden(BaseException):
    """A rendering has come to an override, and must start again. It is no fault of a template."""


class Templates:
    """Renders by name. Under `documents/` every value is escaped unless a filter vouches for it."""

    def __init__(self, read: ReadOverride = lambda path: None) -> None:
        self._read = read
        self._packaged = Renderer(self._stop_at_override)

    def __reduce__(self) -> tuple[Any, ...]:
        """A project may be among an override's values, and Jinja's state needn't go with it."""
        return Templates, ()

    def render(self, name: str, /, **values: Any) -> str:
        return self._render(name, values)

    def load(self, name: str) -> None:
        """Call it early to fail on a template that doesn't compile before any token is spent."""
        self._render(name, None)

    def entry(self, name: str, variable: str, key: str, /, **values: Any) -> str:
        """One of the texts of a template that chooses among many by `variable`.

        An override may be older than the entry. If it doesn't know it, the packaged text is used.
        """

        def text_from(templates: Templates) -> Callable[[str], str]:
            return lambda key: templates.render(name, **values, **{variable: key}).strip()

        own = text_from(self)
        text = own(key)
        override = self._read(f"{OVERRIDES}/{name}")
        if override is None:
            return text
        is_one_text_for_all = "{%" not in override
        if text and (is_one_text_for_all or _knows(own, key, text)):
            return text

        packaged = text_from(Templates())
        packaged_text = packaged(key)
        if text and not _knows(packaged, key, packaged_text):
            return text  # Both have only their general words for it.
        return packaged_text

    def _render(self, name: str, values: Mapping[str, Any] | None) -> str:
        try:
            return self._packaged.render(name, values)
        except _Overridden as overridden:
            (path,) = overridden.args
        from sdd import confinement

        return confinement.render(name, values, self._read, path)

    def _stop_at_override(self, path: str) -> None:
        if self._read(path) is not None:
            raise _Overridden(path)


def _knows(text_for: Callable[[str], str], key: str, text: str) -> bool:
    """Whether the key's text is other than what a name that nobody has heard of would get."""
    try:
        general = text_for(key + _UNHEARD_OF)
    except SddError:
        return True  # It has no general words.
    return text != general.replace(_UNHEARD_OF, "")
