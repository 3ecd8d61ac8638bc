"""Makes a DataFrame's rows hold its cells unchanged.

pandas gives a row one type, so beside a float an integer becomes a float, and 2**53 + 1 another number.
No later step could undo that. In this interpreter a row of columns of different types holds objects instead,
with None for a null, as pandas' own rows do as soon as one column is text. A missing text, which
pandas writes as NaN, is None in rows and in records.
"""

from collections.abc import Iterator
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
    return cell.item() if isinstance(cell, numpy.number | numpy.bool_) else cell


def exact_row(dataframe: Any, position: int) -> Any:
    cells = numpy.empty(len(dataframe.columns), object)
    for column, array in enumerate(dataframe._iter_column_arrays()):
        cells[column] = cell_of(array, position)
    return pandas.Series(cells, dataframe.columns, object, dataframe.index[position], copy=False)


def make_rows_exact() -> None:
    frame = pandas.DataFrame
    own_ixs, own_xs, own_iterrows, own_to_dict = frame._ixs, frame.xs, frame.iterrows, frame.to_dict

    def ixs(self: Any, i: int, axis: int = 0) -> Any:
        """What `iloc[i]` calls."""
        if axis != 0:
            return own_ixs(self, i, axis)
        return mark_as_row(exact_row(self, i) if is_mixed(self) else own_ixs(self, i, axis))

    def xs(self: Any, key: Any, axis: Any = 0, *args: Any, **options: Any) -> Any:
        """What `loc[label]` calls."""
        found = own_xs(self, key, axis, *args, **options)
        if axis not in (0, "index") or found.ndim != 1:
            return found
        if is_mixed(self):
            position = self.index.get_loc(key)
            if isinstance(position, int | numpy.integer):
                found = exact_row(self, position)
        return mark_as_row(found)

    def iterrows(self: Any) -> Iterator[tuple[Any, Any]]:
        if is_mixed(self):
            rows = ((label, exact_row(self, position)) for position, label in enumerate(self.index))
        else:
            rows = own_iterrows(self)
        return ((label, mark_as_row(row)) for label, row in rows)

    def to_dict(self: Any, *args: Any, **options: Any) -> Any:
        plain = self.copy(deep=False)
        for column, array in enumerate(self._iter_column_arrays()):
            if str(array.dtype) == "str" and array.isna().any():
                plain.isetitem(column, array.astype(pandas.StringDtype(na_value=pandas.NA)))
        return own_to_dict(plain, *args, **options)

    frame._ixs, frame.xs, frame.iterrows, frame.to_dict = ixs, xs, iterrows, to_dict
