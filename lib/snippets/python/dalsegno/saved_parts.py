"""How values of the standard library are taken apart for saved.py, and put together again."""

import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from random import Random
from typing import Any

from .instants import NanoDatetime, with_nanosecond
from .row import Fields
from .values import UnkeptError
from .view import Names

FACTORIES = {kind.__name__: kind for kind in (bool, dict, float, int, list, set, str, Counter)}


def zone_info(key: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    return ZoneInfo(key)


def pytz_parts(zone: Any) -> list[Any]:
    """pytz has an object for each offset that a zone has had, which is found by what it calls itself."""
    return [zone.zone, *zone.__reduce__()[1][-3 if hasattr(zone, "_tzinfos") else 0 :]]


def pytz_zone(name: str | None, *which: Any) -> Any:
    try:
        pytz = import_module("pytz")
    except ImportError:
        return zone_info(name) if name else timezone(timedelta(minutes=which[0]))
    if name is None:
        return pytz.FixedOffset(*which)
    return pytz._p(name, *which) if len(which) == 3 else pytz.timezone(name)


def clock(value: Any) -> list[Any]:
    return [value.hour, value.minute, value.second, value.microsecond, value.tzinfo, value.fold]


def datetime_parts(value: Any) -> list[Any]:
    return [value.date(), value.timetz(), getattr(value, "nanosecond", 0)]


def datetime_of(day: date, at: time, nanosecond: int) -> datetime:
    return with_nanosecond(datetime.combine(day, at), nanosecond)


def generator_of(state: tuple[Any, ...]) -> Random:
    generator = Random()
    generator.setstate(state)
    return generator


def factory_name(value: Any) -> str | None:
    factory = value.default_factory
    if factory is not None and factory not in FACTORIES.values():
        raise UnkeptError("a defaultdict with a function of its own cannot be saved")
    return str(factory.__name__) if factory else None


#: For each type: how to take a value apart, and how to put it together.
PARTS: dict[type, tuple[Callable[[Any], Sequence[Any]], Callable[..., Any]]] = {
    tuple: (list, lambda *items: items),
    frozenset: (list, lambda *items: frozenset(items)),
    Names: (list, lambda *items: Names(items)),
    bytearray: (lambda value: [bytes(value)], bytearray),
    complex: (lambda value: [value.real, value.imag], complex),
    range: (lambda value: [value.start, value.stop, value.step], range),
    Decimal: (lambda value: [str(value)], Decimal),
    Fraction: (lambda value: [value.numerator, value.denominator], Fraction),
    timedelta: (lambda value: [value.days, value.seconds, value.microseconds], timedelta),
    timezone: (lambda value: value.__getinitargs__(), timezone),
    time: (clock, lambda *parts: time(*parts[:-1], fold=parts[-1])),
    datetime: (datetime_parts, datetime_of),
    NanoDatetime: (datetime_parts, datetime_of),
    re.Pattern: (lambda value: [value.pattern, value.flags], re.compile),
    Random: (lambda value: [value.getstate()], generator_of),
    deque: (lambda value: [list(value), value.maxlen], deque),
    Counter: (lambda value: [dict(value)], Counter),
    Fields: (lambda value: [dict(value)], Fields),
    OrderedDict: (lambda value: [dict(value)], OrderedDict),
    defaultdict: (
        lambda value: [factory_name(value), dict(value)],
        lambda factory, items: defaultdict(FACTORIES.get(factory), items),
    ),
}
BUILDERS: dict[str, Callable[..., Any]] = {kind.__name__: build for kind, (_, build) in PARTS.items()} | {
    "ZoneInfo": zone_info,
    "pytz": pytz_zone,
}
