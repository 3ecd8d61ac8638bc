"""Tells the arguments of steps apart: equal values give one digest, in any process."""

import copyreg
import sys
from collections import OrderedDict
from collections.abc import Iterable
from hashlib import sha256
from inspect import isclass, ismodule
from types import BuiltinFunctionType, FunctionType
from typing import Any

from .json_text import write_json
from .row import Fields, Row
from .saved import PLAIN, take_apart
from .snippet import is_snippet, text_of
from .values import UnkeptError, encode, type_name
from .view import Column, Table


def digest_of(value: Any) -> str:
    return digest_within(value, [])


def digest_within(value: Any, path: list[int]) -> str:
    """`path` has the ids of the values that hold it. Whether two parts are one object does not count."""
    if type(value) is bytes:
        return sha256(b"bytes" + value).hexdigest()
    if type(value) in PLAIN:
        return hashed(encode(value))
    if id(value) in path:
        return hashed(["holder", path.index(id(value))])
    path = [*path, id(value)]

    def each(parts: Iterable[Any]) -> list[Any]:
        return [
            encode(part) if type(part) in SMALL else ["digest", digest_within(part, path)] for part in parts
        ]

    if type(value) in (dict, Fields, Row):
        return hashed(["dict", sorted(write_json(each(entry)) for entry in dict(value).items())])
    if type(value) in (set, frozenset):
        return hashed([type_name(value), sorted(map(write_json, each(value)))])
    tag, parts = parts_of(value)
    return hashed([tag, each(parts)])


SMALL = PLAIN - {bytes}


def hashed(wire: Any) -> str:
    return sha256(write_json(wire).encode()).hexdigest()


def parts_of(value: Any) -> tuple[str, Iterable[Any]]:
    """Leaves out what depends on where a value lies: in its table, or in memory."""
    kind, numpy = type(value), sys.modules.get("numpy")
    if kind is Table:
        return "Table", [(name, value[name].tolist()) for name in value]
    if kind is Column:
        return "Column", value.tolist()
    if kind is OrderedDict:
        return "OrderedDict", value.items()
    if numpy and kind is numpy.ndarray:
        value = numpy.asarray(value, order="C")
    try:
        tag, parts = take_apart(value)
    except UnkeptError:
        return code_parts(value) or reduced(value)
    # What lies under a mask is arbitrary.
    return tag, [parts[1][~parts[2]], parts[2]] if tag == "masked" else parts


def code_parts(code: Any) -> tuple[str, list[Any]] | None:
    if ismodule(code):
        return "module", [code.__name__]
    if isinstance(code, FunctionType):
        # A name alone does not tell lambdas and closures apart.
        is_anonymous = is_snippet(code.__code__) or "<" in code.__qualname__
        captured = [cell.cell_contents for cell in code.__closure__ or () if cell != type(cell)()]
        inside = [text_of(code), captured, code.__defaults__, code.__kwdefaults__] if is_anonymous else []
        return "function", [code.__module__, code.__qualname__, *inside]
    if isclass(code) or (isinstance(code, BuiltinFunctionType) and ismodule(code.__self__)):
        return "code", [code.__module__, code.__qualname__]
    return None


def reduced(value: Any) -> tuple[str, list[Any]]:
    """What pickle would keep of an object. Its bytes would vary with sharing, and with a set's order."""
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        recipe = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:
        raise UnkeptError(f"it holds a value of type {type_name(value)}") from None
    if isinstance(recipe, str):
        return "global", [type(value), recipe]
    make, arguments, state, items, entries = [*recipe, None, None, None][:5]
    return "object", [make, arguments, state, list(items or ()), dict(entries or ())]
