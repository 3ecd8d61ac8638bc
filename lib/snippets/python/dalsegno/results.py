"""A reply, and the columns in it."""

import sys
from array import array
from typing import Any

from .frame import Frame
from .values import GAP, UnkeptError, encode, type_name

#: Fewer cells than this are quicker as JSON.
LARGE = 64


class Reply:
    """The buffers that travel beside one reply's JSON."""

    def __init__(self, arrow: bool) -> None:
        self.arrow = arrow
        self.buffers: list[bytes] = []
        #: The tables that the snippet was given.
        self.inputs: list[Frame] = []

    def keeps_nan(self, column: object) -> bool:
        """NaN is how pandas writes a gap. It is a value only in a column that came in with one."""
        return any(frame.columns[str(column)].has_nan for frame in self.inputs if column in frame.columns)

    def attach(self, buffer: bytes, form: str) -> dict[str, Any]:
        self.buffers.append(buffer)
        return {"buffer": len(self.buffers) - 1, "format": form}


def is_pandas(value: object, *classes: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, name) for name in classes))


def without_gaps(values: list[Any], reply: Reply, column: object) -> list[Any]:
    """In a table every NaN is one. In `map`, which gives no `column`, Python's own may be a copied cell."""
    numpy = sys.modules.get("numpy")
    if column is None and not numpy and GAP not in values:
        return values
    nan, floating = (numpy.nan, numpy.floating) if numpy else (GAP, ())
    kinds = floating if column is None else (float, floating)
    gaps = {
        at
        for at, cell in enumerate(values)
        if cell is nan or cell is GAP or (isinstance(cell, kinds) and cell != cell)
    }
    if not gaps or reply.keeps_nan(column):
        return values
    return [None if at in gaps else cell for at, cell in enumerate(values)]


def encode_cells(values: list[Any], reply: Reply, column: object = None) -> dict[str, Any]:
    values = without_gaps(values, reply, column)
    if len(values) >= LARGE:
        kinds = set(map(type, values))
        for form in "d" if kinds == {float} else "iq" if kinds == {int} else "":
            try:
                return reply.attach(array(form, values).tobytes(), form)
            except OverflowError:
                continue
        if kinds <= {str, bool, type(None)}:
            return {"cells": values}
    try:
        return {"cells": [encode(value) for value in values]}
    except RecursionError:
        raise UnkeptError("a table cannot hold a value that contains itself") from None


def encode_column(name: object, values: list[Any], reply: Reply) -> dict[str, Any]:
    try:
        return {"name": column_name(name), **encode_cells(values, reply, name)}
    except UnkeptError as error:
        raise UnkeptError(f"column {name!r}: {error}") from None


def column_name(name: object) -> str:
    if isinstance(name, str) or (hasattr(name, "__index__") and not isinstance(name, bool)):
        return str(name)
    raise UnkeptError(f"a column's name is text or an integer, not a {type_name(name)}; convert it with str")
