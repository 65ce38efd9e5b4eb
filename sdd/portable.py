"""Pickling a template's values, which may be live objects with locks and closures inside."""

import copyreg
import io
import pickle
import re
from collections.abc import MappingView
from types import FunctionType
from typing import Any

from jinja2 import StrictUndefined

_PROTOCOL = 5


def pickled(value: object) -> bytes:
    """A part that can't leave this process is undefined, which matters only if it is used."""
    buffer = io.BytesIO()
    _PartialPickler(buffer, _PROTOCOL).dump(value)
    return buffer.getvalue()


class _PartialPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, re.Match):
            return _match_again, (value.re, value.string, value.start(), value.end(), value.endpos)
        if isinstance(value, MappingView):
            return list, (list(value),)  # type: ignore[call-overload]
        if _can_leave(value):
            return NotImplemented
        return StrictUndefined, (f"a template can't use a {type(value).__name__}",)


def _match_again(pattern: re.Pattern[str], text: str, start: int, end: int, limit: int) -> object:
    match = pattern.match(text, start, limit)
    if match and match.end() == end:
        return match
    return pattern.fullmatch(text, start, limit)


def _can_leave(value: Any) -> bool:
    """Whether the object itself can. Its parts are each asked in their turn."""
    if type(value) in copyreg.dispatch_table:
        return True
    if hasattr(type(value), "__del__"):
        return False  # Its copy would release what this process holds.
    try:
        is_sent_by_name = isinstance(value, type | FunctionType)
        if is_sent_by_name or isinstance(value.__reduce_ex__(_PROTOCOL), str):
            pickle.dumps(value)
    except (pickle.PicklingError, TypeError, AttributeError):
        return False
    return True
