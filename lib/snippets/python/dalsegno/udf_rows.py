"""Gathers the rows that a `udf` yields, and holds them to its columns."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from .frame import Cells, Frame
from .results import Reply, encode_column, is_pandas
from .udf_pickles import Pickles
from .udf_tuple import Tuple
from .values import UnkeptError, is_missing, type_name

KINDS: dict[str, type] = {"text": str, "boolean": bool, "timestamp": date, "binary": bytes}
BITS = {"int32": 32, "int64": 64}


class UdfRows:
    def __init__(self, kept: Frame | None, declared: list[tuple[str, Any]], pickles: Pickles) -> None:
        #: The columns that have the type of one of the input's.
        self.kept = dict(kept.columns) if kept else {}
        self.columns: dict[str, list[Any]] = {name: [] for name in self.kept}
        self.declared: dict[str, str] = {}
        for name, kind in declared:
            if name in self.columns:
                raise UnkeptError(f"the column {name!r} is declared, but the input has it already")
            self.columns[name] = []
            if isinstance(kind, str):
                self.declared[name] = kind
            elif kept and kept.columns:
                self.kept[name] = kept.column(kind["like"])
        self.pickles = pickles
        self.binary = {name for name, kind in self.declared.items() if kind == "binary"}
        self.binary |= {name for name, cells in self.kept.items() if is_binary(cells)}
        self.length = 0
        #: An input without rows may not tell its columns. The first row then does.
        self.is_open = kept is not None and not kept.columns

    def add(self, item: Any) -> None:
        if isinstance(item, Tuple):
            self.add_row(item._fields)
        elif isinstance(item, Mapping) or is_pandas(item, "Series"):
            self.add_row(dict(item.items()))
        elif isinstance(item, list):
            for row in item:
                self.add(row)
        elif is_pandas(item, "DataFrame"):
            self.add_dataframe(item)
        elif item is not None:
            raise UnkeptError(f"it yielded a {type_name(item)}, which is neither a row nor a table")

    def add_row(self, fields: dict[Any, Any]) -> None:
        if fields.keys() != self.columns.keys():
            fields = self.checked(fields)
        for name, cells in self.columns.items():
            cells.append(self.pickled(fields[name], name) if name in self.binary else fields[name])
        self.length += 1

    def add_dataframe(self, dataframe: Any) -> None:
        from .dataframes import refuse_repeats

        if len(dataframe) == 0:
            return
        refuse_repeats(dataframe.columns)
        for name, series in self.checked(dict(dataframe.items())).items():
            cells = series.tolist()
            self.columns[name] += (
                [self.pickled(cell, name) for cell in cells] if name in self.binary else cells
            )
        self.length += len(dataframe)

    def pickled(self, cell: Any, name: str) -> bytes | None:
        """At once, since the object may go on changing."""
        if isinstance(cell, bytes | bytearray):
            return bytes(cell)
        return None if plain(cell) is None else self.pickles.dump(cell, name)

    def checked(self, given: dict[Any, Any]) -> dict[str, Any]:
        fields = {str(name): value for name, value in given.items()}
        if self.is_open and self.length == 0:
            self.columns = {name: [] for name in fields if name not in self.columns} | self.columns
        for name in self.columns:
            if name not in fields:
                raise UnkeptError(f"it yielded a row without the column {name!r}")
        for name in fields:
            if name not in self.columns:
                listed = ", ".join(map(repr, self.columns)) or "none"
                raise UnkeptError(f"it yielded the column {name!r}, which is not among its columns: {listed}")
        return fields

    def encode(self, reply: Reply) -> dict[str, Any]:
        columns = []
        for name, yielded in self.columns.items():
            cells = [plain(cell) for cell in yielded]
            kept = self.kept.get(name)
            if name in self.declared:
                cells = [fitted(cell, name, self.declared[name]) for cell in cells]
            elif kept and (kept.type or "").startswith(("Int", "Uint")):
                cells = [whole(cell) for cell in cells]
            elif kept and (kept.type or "").startswith("Float"):
                cells = [float(cell) if type(cell) is int else cell for cell in cells]
            columns.append({**encode_column(name, cells, reply), "type": kept and kept.type})
        return {"length": self.length, "columns": columns}


def is_binary(cells: Cells) -> bool:
    return "Binary" in (cells.type or "") and not cells.nested


def plain(cell: Any) -> Any:
    """As in Texera, NaN is a null."""
    if type(cell).__module__ == "numpy" and getattr(cell, "ndim", None) == 0 and cell.dtype.kind in "iufb":
        cell = cell.item()
    return None if is_missing(cell) or (isinstance(cell, float) and cell != cell) else cell


def whole(cell: Any) -> Any:
    """pandas turns integers into floats beside a NaN."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53 else cell


def fitted(cell: Any, name: str, declared: str) -> Any:
    if cell is None:
        return None
    if declared in BITS:
        bound = 2 ** (BITS[declared] - 1)
        if isinstance(integer := whole(cell), int) and -bound <= integer < bound:
            return int(integer)
    elif declared == "float":
        if isinstance(cell, int | float):
            return float(cell)
    elif isinstance(cell, KINDS[declared]):
        return datetime(cell.year, cell.month, cell.day) if type(cell) is date else cell
    raise UnkeptError(
        f"the column {name!r} is declared as {declared}, but got {cell!r:.60} ({type_name(cell)})"
    )
