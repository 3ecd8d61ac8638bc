"""Frames as pandas DataFrames, and back. Nothing here needs pyarrow unless the host sent Arrow IPC."""

from copy import deepcopy
from datetime import datetime
from typing import Any

import numpy
import pandas

from .frame import Cells, Frame
from .results import LARGE, Reply, column_name, encode_column
from .saved_arrays import copies_on_write
from .values import UnkeptError, is_missing


class EmptyFrame(pandas.DataFrame):  # type: ignore[misc]
    """A table without rows has whatever column it is asked for."""

    @property
    def _constructor(self) -> Any:
        return EmptyFrame

    def _having(self, names: Any) -> Any:
        listed = names if isinstance(names, list) else [names]
        absent = [name for name in listed if isinstance(name, str) and name not in self.columns]
        plain = pandas.DataFrame(self)
        return (
            EmptyFrame(plain.reindex(columns=[*self.columns, *absent])) if absent and not len(self) else self
        )

    def __getitem__(self, key: Any) -> Any:
        return pandas.DataFrame.__getitem__(self._having(key), key)

    def groupby(self, by: Any = None, *args: Any, **options: Any) -> Any:
        return pandas.DataFrame.groupby(self._having(by), by, *args, **options)

    def sort_values(self, by: Any, **options: Any) -> Any:
        return pandas.DataFrame.sort_values(self._having(by), by, **options)


def dataframe_of(frame: Frame) -> Any:
    """Always a copy, so a snippet that changes it changes no other snippet's."""
    if frame.dataframe is None:
        columns = {name: array_of(cells) for name, cells in frame.columns.items()}
        kind = pandas.DataFrame if frame.length else EmptyFrame
        frame.dataframe = kind(columns, index=pandas.RangeIndex(frame.length), copy=False)
    dataframe = frame.dataframe.copy(deep=not copies_on_write())
    for name, cells in frame.columns.items():
        if cells.nested:
            dataframe[name] = objects(cells.take(range(frame.length)))
    return dataframe


def copy_of(dataframe: Any, frame: Frame) -> Any:
    """One that no change to the DataFrame reaches, not even to a list in a cell."""
    copy = dataframe.copy(deep=not copies_on_write())
    for name, cells in frame.columns.items():
        if cells.nested and name in copy and copy.columns.is_unique:
            copy[name] = copy[name].map(deepcopy)
    return copy


def is_unchanged(dataframe: Any, before: Any) -> bool:
    if not dataframe.index.identical(before.index) or not dataframe.columns.identical(before.columns):
        return False
    return bool(dataframe.equals(before))


def objects(values: list[Any]) -> Any:
    return pandas.Series(values, dtype=object)


def numpy_type(cells: Cells) -> str | None:
    """Numbers get 64 bits, so that arithmetic does not wrap at the width they were stored in."""
    words = (cells.type or "").partition("#")[0]
    if words == "Uint64":
        return "uint64"
    if words.startswith(("Int", "Uint")) and not words.startswith("Interval"):
        return "int64"
    return "float64" if words.startswith("Float") else "bool" if words == "Bool" else None


def array_of(cells: Cells) -> Any:
    dtype = numpy_type(cells)
    form = cells.wire.get("format")
    if form == "ipc":
        arrow = cells.arrow()
        if dtype and arrow.null_count == 0:
            return arrow.to_numpy().astype(dtype)
        if cells.type == "Utf8":
            return arrow.to_pandas()
    elif form and dtype:
        return numpy.frombuffer(cells.buffer, form).astype(dtype)
    values = cells.values
    if dtype:
        return numbers(values, dtype)
    if cells.type == "Utf8" or any(isinstance(value, datetime) for value in values):
        return pandas.Series(values)
    return objects(values)


def numbers(values: list[Any], dtype: str) -> Any:
    """With nulls, a masked array: NaN in their place would turn integers into floats, and nulls into NaN."""
    if None not in values:
        return numpy.array(values, dtype)
    filled = numpy.array([0 if value is None else value for value in values], dtype)
    kind = {"float64": "FloatingArray", "bool": "BooleanArray"}.get(dtype, "IntegerArray")
    return getattr(pandas.arrays, kind)(filled, numpy.array([value is None for value in values]))


def cells_of(series: Any) -> list[Any]:
    return [None if is_missing(value) else value for value in series.tolist()]


def is_nan(value: object) -> bool:
    return isinstance(value, float) and value != value


def refuse_repeats(names: Any) -> None:
    if not names.is_unique:
        raise UnkeptError(f"two columns are named {names[names.duplicated()][0]!r}")


def encode_dataframe(dataframe: Any, reply: Reply) -> dict[str, Any]:
    if dataframe.columns.nlevels > 1:
        joined = ["_".join(str(part) for part in parts if part != "") for parts in dataframe.columns]
        dataframe = dataframe.set_axis(joined, axis=1)
    kept = [level for level in range(dataframe.index.nlevels) if holds_data(dataframe, level)]
    if kept:
        dataframe = dataframe.reset_index(level=kept)
    refuse_repeats(dataframe.columns)
    columns = [encode_series(name, series, reply) for name, series in dataframe.items()]
    return {"length": len(dataframe), "columns": columns}


def holds_data(dataframe: Any, level: int) -> bool:
    """A level of the index does after groupby or set_index, or if its labels are not row numbers."""
    labels = dataframe.index.get_level_values(level)
    if labels.name is not None:
        return not repeats_column(dataframe, labels.name)
    return len(labels) > 0 and labels.inferred_type != "integer"


def is_keyed_column(series: Any) -> bool:
    """As groupby and value_counts give it. A pivot table's row has a named index too, and is marked."""
    return any(name is not None for name in series.index.names) and "_is_row" not in vars(series)


def mark_as_row(series: Any) -> Any:
    vars(series)["_is_row"] = True
    return series


def repeats_column(dataframe: Any, level: Any) -> bool:
    if level not in dataframe.columns:
        return False
    if not dataframe.index.get_level_values(level).equals(pandas.Index(dataframe[level])):
        raise UnkeptError(f"the index and a column are both named {level!r}; rename one or drop the index")
    return True


def encode_series(name: Any, series: Any, reply: Reply) -> dict[str, Any]:
    dtype = series.dtype
    is_numbers = isinstance(dtype, numpy.dtype) and dtype.kind in "iufb" and dtype.itemsize <= 8
    if reply.arrow and len(series) >= LARGE and (is_numbers or isinstance(dtype, pandas.StringDtype)):
        import pyarrow

        if is_numbers:
            array = pyarrow.array(series.to_numpy(), from_pandas=series.hasnans and not reply.keeps_nan(name))
        else:
            array = pyarrow.array(series).cast(pyarrow.string())
        table, sink = pyarrow.table({"cells": array}), pyarrow.BufferOutputStream()
        with pyarrow.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        return {"name": column_name(name), **reply.attach(sink.getvalue().to_pybytes(), "ipc")}
    return encode_column(name, cells_of(series), reply)
