"""Makes a DataFrame's rows hold its cells unchanged.

pandas gives a row one type, so beside a float an integer becomes a float, and 2**53 + 1 another number.
No later step could undo that. In this interpreter a row of columns of different types holds objects instead,
with None for a null, as pandas' own rows do as soon as one column is text.
"""

from collections.abc import Iterator
from typing import Any

import numpy
import pandas

from .dataframes import is_nan
from .values import is_missing


def is_mixed(dataframe: Any) -> bool:
    """Columns that are all floats or all integers widen without loss, and stay fit for numpy."""
    kinds = {
        array.dtype.kind if isinstance(array.dtype, numpy.dtype) else str(array.dtype)
        for array in dataframe._iter_column_arrays()
    }
    return len(kinds) > 1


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
    own_ixs, own_xs, own_iterrows = frame._ixs, frame.xs, frame.iterrows

    def ixs(self: Any, i: int, axis: int = 0) -> Any:
        """What `iloc[i]` calls."""
        return exact_row(self, i) if axis == 0 and is_mixed(self) else own_ixs(self, i, axis)

    def xs(self: Any, key: Any, axis: Any = 0, *args: Any, **options: Any) -> Any:
        """What `loc[label]` calls."""
        found = own_xs(self, key, axis, *args, **options)
        if axis in (0, "index") and found.ndim == 1 and is_mixed(self):
            position = self.index.get_loc(key)
            if isinstance(position, int | numpy.integer):
                return exact_row(self, position)
        return found

    def iterrows(self: Any) -> Iterator[tuple[Any, Any]]:
        if not is_mixed(self):
            yield from own_iterrows(self)
            return
        for position, label in enumerate(self.index):
            yield label, exact_row(self, position)

    frame._ixs, frame.xs, frame.iterrows = ixs, xs, iterrows
