"""Makes a DataFrame's rows hold its cells unchanged.

pandas gives a row one type, so beside a float an integer becomes a float, and 2**53 + 1 another number.
No later step could undo that. A row that a snippet takes from columns of different types holds objects
instead, with None for a null, as pandas' own rows do as soon as one column is text. A missing text, which
pandas writes as NaN, is None in rows and in records.

pandas itself is left as it is, since it calls its own `iloc`. syntax.py sends a snippet's calls here.
"""

from collections.abc import Iterator
from functools import partial
from types import MethodType
from typing import Any

import numpy
import pandas

from .dataframes import is_nan, mark_as_row
from .values import is_missing


def is_mixed(dataframe: Any) -> bool:
    """Columns that are all floats or all integers widen without loss, and stay fit for numpy."""
    kinds = {
        array.dtype.kind if isinstance(array.dtype, numpy.dtype) else str(array.dtype)
        for array in dataframe._iter_column_arrays()
    }
    return len(kinds) > 1 or "str" in kinds


def cell_of(array: Any, position: int) -> Any:
    cell = array[position]
    if is_missing(cell) or (is_nan(cell) and array.dtype.kind != "f" and array.dtype != object):
        return None
    if is_nan(cell):
        return numpy.nan
    return cell.item() if isinstance(cell, numpy.number | numpy.bool_) else cell


def exact_row(dataframe: Any, position: int) -> Any:
    cells = numpy.empty(len(dataframe.columns), object)
    for column, array in enumerate(dataframe._iter_column_arrays()):
        cells[column] = cell_of(array, position)
    return pandas.Series(cells, dataframe.columns, object, dataframe.index[position], copy=False)


def position_of(dataframe: Any, label: Any) -> int | None:
    """Of the one row that has this label."""
    if not pandas.api.types.is_hashable(label) or isinstance(label, slice):
        return None
    try:
        position = dataframe.index.get_loc(label)
    except (KeyError, TypeError, pandas.errors.InvalidIndexError):
        return None
    return int(position) if isinstance(position, int | numpy.integer) else None


class Indexer:
    """Stands in for a DataFrame's `iloc` or `loc`."""

    def __init__(self, stock: Any) -> None:
        self.stock = stock

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stock, name)

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self.stock(*args, **options)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.stock[key] = value

    def __getitem__(self, key: Any) -> Any:
        dataframe, by = self.stock.obj, self.stock.name
        if by == "iloc" and type(key) is int and 0 <= key < len(dataframe) and is_mixed(dataframe):
            return mark_as_row(exact_row(dataframe, key))
        key = key(dataframe) if callable(key) else key
        found = self.stock[key]
        is_series = isinstance(found, pandas.Series)
        # On several levels, pandas reaches even one cell by way of its row.
        if not is_series and (by == "iloc" or dataframe.index.nlevels == 1):
            return found
        position, columns = self.locate(key)
        if position is None:
            return found
        if is_mixed(dataframe):
            found = getattr(exact_row(dataframe, position), by)[columns]
        return mark_as_row(found) if is_series else found

    def locate(self, key: Any) -> tuple[int | None, Any]:
        """The one row that the key picks, if it does, and the part of the key that picks columns."""
        row, columns = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
        if self.stock.name == "iloc":
            return (int(row) if isinstance(row, int | numpy.integer) else None), columns
        if (whole := position_of(self.stock.obj, key)) is not None:
            return whole, slice(None)
        return position_of(self.stock.obj, row), columns


def xs(dataframe: Any, key: Any, axis: Any = 0, *args: Any, **options: Any) -> Any:
    found = dataframe.xs(key, axis, *args, **options)
    if axis not in (0, "index") or found.ndim != 1:
        return found
    position = position_of(dataframe, key) if is_mixed(dataframe) else None
    return mark_as_row(found if position is None else exact_row(dataframe, position))


def iterrows(dataframe: Any) -> Iterator[tuple[Any, Any]]:
    if is_mixed(dataframe):
        rows = ((label, exact_row(dataframe, position)) for position, label in enumerate(dataframe.index))
    else:
        rows = dataframe.iterrows()
    return ((label, mark_as_row(row)) for label, row in rows)


def to_dict(dataframe: Any, *args: Any, **options: Any) -> Any:
    plain = dataframe.copy(deep=False)
    for column, array in enumerate(dataframe._iter_column_arrays()):
        if str(array.dtype) == "str" and array.isna().any():
            plain.isetitem(column, array.astype(pandas.StringDtype(na_value=pandas.NA)))
    return plain.to_dict(*args, **options)


METHODS: dict[str, Any] = {"xs": xs, "iterrows": iterrows, "to_dict": to_dict}
INDEXERS = type(pandas.DataFrame().iloc), type(pandas.DataFrame().loc)


def exact(attribute: Any) -> Any:
    """Takes what a snippet read as `.iloc` or its like, and gives it back unless it is a DataFrame's."""
    if isinstance(attribute, INDEXERS):
        return Indexer(attribute) if attribute.ndim == 2 else attribute
    if isinstance(attribute, MethodType) and isinstance(attribute.__self__, pandas.DataFrame):
        own = METHODS.get(attribute.__name__)
        return partial(own, attribute.__self__) if own else attribute
    return attribute
