"""Values as tagged JSON. What JSON holds exactly stands for itself; all else is `[tag, ...parts]`.

values.ts is the other end.
"""

import sys
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from math import isfinite
from typing import Any

from .instants import decode_instant, encode_instant
from .limited import Limited

SAFE_INTEGER = 2**53 - 1
#: The NaN that the built-in table gives where pandas gives numpy's.
GAP = float("nan")
FIRST_DAY = date(1970, 1, 1)


class UnkeptError(Exception):
    """A value that cannot cross unchanged. The message is for the user."""


class Record(Limited):
    """Is encoded as a dict, although it is no Mapping: going through it gives its values."""

    __slots__ = ()


def type_name(value: object) -> str:
    return type(value).__name__


#: What to write instead, for the values that everyday table work gives. By the type's name, in lower case.
ADVICE = {
    "timedelta": "take its .total_seconds() or .days",
    "time": "convert it with str",
    "period": "convert it with str, or take its .start_time",
    "interval": "convert it with str",
    "set": "sorted() makes a list of it",
    "dict": "its keys must be text",
}


def refuse(value: object) -> Any:
    advice = ADVICE.get(type_name(value).lower())
    reason = f"a table cannot hold a value of type {type_name(value)}"
    raise UnkeptError(f"{reason}; {advice}" if advice else reason)


def is_missing(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT))


def encode(value: Any, other: Callable[[Any], Any] = refuse) -> Any:
    """Encodes what a cell can hold, at any depth, and leaves the rest to `other`."""
    if value is None or isinstance(value, (str, bool)):
        return value
    if isinstance(value, int):
        return value if -SAFE_INTEGER <= value <= SAFE_INTEGER else ["int", hex(value)]
    if isinstance(value, float):
        # JavaScript would take 1.0 for an integer.
        return value if isfinite(value) and not value.is_integer() else ["float", repr(float(value))]
    if isinstance(value, (list, tuple)):
        return ["list", *[encode(item, other) for item in value]]
    if isinstance(value, Mapping | Record) and all(isinstance(key, str) for key in value.keys()):  # noqa: SIM118
        return ["dict", *[part for key, item in dict(value).items() for part in (key, encode(item, other))]]
    if isinstance(value, bytes | bytearray):
        return ["bytes", b2a_base64(value, newline=False).decode()]
    if is_missing(value):
        return None
    if isinstance(value, datetime):
        return ["datetime", *encode_instant(value)]
    if isinstance(value, date):
        return ["date", (value - FIRST_DAY).days]
    if isinstance(value, Decimal) and value.is_finite():
        return ["decimal", format(value, "f")]
    if type(value).__module__.partition(".")[0] == "numpy" and hasattr(value, "dtype"):
        return encode_numpy(value, other)
    return other(value)


def encode_numpy(value: Any, other: Callable[[Any], Any]) -> Any:
    if value.dtype.kind == "M":
        # tolist() would give a bare count for nanoseconds.
        if value.ndim:
            return encode(list(value), other)
        if value != value:
            return None
        if isinstance(value.item(), int):
            nanoseconds = value.astype("datetime64[ns]")
            exact = nanoseconds.astype(value.dtype) == value
            return ["datetime", str(nanoseconds.astype("int64")), None, 0] if exact else other(value)
    plain = value.tolist()
    return other(value) if value.dtype.kind == "m" or type(plain) is type(value) else encode(plain, other)


SCALARS: dict[str, Callable[..., Any]] = {
    "int": lambda digits: int(digits, 16),
    "float": float,
    "bytes": a2b_base64,
    "decimal": Decimal,
    "date": lambda days: FIRST_DAY + timedelta(days=days),
    "datetime": decode_instant,
}


def decode(wire: Any, other: Callable[[list[Any]], Any] = refuse) -> Any:
    if type(wire) is not list:
        return wire
    tag, *parts = wire
    if tag in SCALARS:
        return SCALARS[tag](*parts)
    if tag not in ("list", "set", "dict"):
        return other(wire)
    items = [decode(part, other) for part in parts]
    if tag == "dict":
        return dict(zip(map(hashable, items[::2]), items[1::2], strict=True))
    return items if tag == "list" else set(map(hashable, items))


def hashable(key: Any) -> Any:
    """A tuple that went through JavaScript comes back as a list."""
    return tuple(map(hashable, key)) if isinstance(key, list) else key
