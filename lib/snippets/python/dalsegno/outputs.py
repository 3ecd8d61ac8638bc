"""Turns what a snippet gave into rows, or into a variable that JavaScript can read."""

from collections.abc import Mapping, Sequence
from typing import Any

from .frame import Frame
from .results import Reply, encode_column, is_pandas
from .row import Row
from .values import UnkeptError, encode, type_name
from .view import Column, Table


def encode_rows(value: Any, reply: Reply) -> dict[str, Any]:
    if isinstance(value, Row):
        position = value._row_position
        return encode_positions(value._row_frame, range(position, position + 1), reply)
    if isinstance(value, Table):
        return encode_positions(value._frame, value._positions, reply)
    if is_pandas(value, "DataFrame", "Series"):
        from .dataframes import encode_dataframe, is_keyed_column

        if value.ndim == 2:
            return encode_dataframe(value, reply)
        if is_keyed_column(value):
            return encode_dataframe(value.to_frame("value" if value.name is None else value.name), reply)
    rows = [] if value is None else value if isinstance(value, (list, tuple)) else [value]
    if rows and all(isinstance(row, Row) and row._row_frame is rows[0]._row_frame for row in rows):
        return encode_positions(rows[0]._row_frame, [row._row_position for row in rows], reply)
    records = [record_of(row, listed=rows is value) for row in rows]
    names = {name: None for record in records for name in record}
    columns = [encode_column(name, [record.get(name) for record in records], reply) for name in names]
    return {"length": len(records), "columns": columns}


def record_of(row: Any, listed: bool) -> Mapping[Any, Any]:
    if isinstance(row, (dict, Mapping)):
        return row
    if isinstance(row, Row):
        return row.to_dict()
    if is_pandas(row, "Series"):
        if not all(isinstance(label, str) for label in row.index):
            raise UnkeptError("this Series is a column, not a row; to_frame() makes a table of it")
        return record_of_series(row)
    found = f"a list that holds a value of type {type_name(row)}" if listed else f"of type {type_name(row)}"
    raise UnkeptError(f"output must be a row, a dict, a list of them, a table or None, but it is {found}")


def record_of_series(series: Any) -> dict[Any, Any]:
    from .dataframes import cells_of, refuse_repeats

    refuse_repeats(series.index)
    return dict(zip(series.index, cells_of(series), strict=True))


def encode_positions(frame: Frame, positions: Sequence[int], reply: Reply) -> dict[str, Any]:
    if frame.id is None:
        reply.inputs.append(frame)
        columns = [
            {**encode_column(name, cells.take(positions), reply), "type": cells.type}
            for name, cells in frame.columns.items()
        ]
        return {"length": len(positions), "columns": columns}
    if isinstance(positions, range) and positions.step == 1 and positions:
        return {"known": frame.id, "start": positions.start, "end": positions.stop}
    return {"known": frame.id, "positions": list(positions)}


def encode_variable(variable: Any, reply: Reply) -> Any:
    """Never fails: what JavaScript has no value for is described instead."""

    def other(value: Any) -> Any:
        if isinstance(value, Table) or is_pandas(value, "DataFrame"):
            return ["table", encode_rows(value, reply)]
        if isinstance(value, Mapping):
            return ["map", *[encode(part, other) for entry in value.items() for part in entry]]
        if isinstance(value, set | frozenset):
            return ["set", *[encode(item, other) for item in value]]
        if isinstance(value, Column) or is_pandas(value, "Index"):
            return encode(value.tolist(), other)
        if is_pandas(value, "Series"):
            return encode(value.to_dict() if value.index.is_unique else list(value), other)
        return ["opaque", f"<Python {type_name(value)}>"]

    try:
        return encode(variable, other)
    except (UnkeptError, RecursionError):
        return ["opaque", f"<Python {type_name(variable)}>"]
