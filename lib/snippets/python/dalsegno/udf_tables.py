"""The DataFrames of a `udf`. Texera makes them from plain records, so a null among numbers is NaN."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import pandas

from .dataframes import array_of, dataframe_of
from .frame import Cells, Frame
from .udf_pickles import Pickles
from .udf_rows import is_binary
from .udf_tuple import Tuple
from .values import SAFE_INTEGER


def table_of(frame: Frame, pickles: Pickles) -> Any:
    if frame.length == 0:
        return with_tuples(dataframe_of(frame))
    columns = {name: column_of(cells, frame.length, pickles) for name, cells in frame.columns.items()}
    return with_tuples(pandas.DataFrame(columns, index=pandas.RangeIndex(frame.length)))


def column_of(cells: Cells, length: int, pickles: Pickles) -> Any:
    if cells.nested or is_binary(cells):
        return pandas.Series(map(pickles.load, cells.take(range(length))), dtype=object)
    array = array_of(cells)
    if not isinstance(
        array, pandas.arrays.IntegerArray | pandas.arrays.FloatingArray | pandas.arrays.BooleanArray
    ):
        return array
    if array.dtype.kind == "b":
        return pandas.Series(cells.values, dtype=object)
    if array.dtype.kind != "f" and any(abs(value or 0) > SAFE_INTEGER for value in cells.values):
        # Floats would round these.
        return pandas.Series(
            [float("nan") if value is None else value for value in cells.values], dtype=object
        )
    return array.to_numpy("float64", na_value=float("nan"))


def table_from(rows: Any) -> Any:
    """From a DataFrame, a dict of columns, or anything that gives rows."""
    if isinstance(rows, Iterable) and not isinstance(rows, dict | pandas.DataFrame):
        rows = [row.as_dict() if isinstance(row, Tuple) else row for row in rows]
    return with_tuples(pandas.DataFrame(rows))


def with_tuples(table: Any) -> Any:
    """Gives this one DataFrame `as_tuples`. It keeps its class, and so can be saved and pickled like any."""
    vars(table)["as_tuples"] = partial(tuples_of, table)
    return table


def tuples_of(table: Any) -> Iterator[Tuple]:
    return (
        Tuple(zip(table.columns, cells, strict=True)) for cells in table.itertuples(index=False, name=None)
    )
