"""The built-in read-only `table`, for interpreters without pandas."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from operator import add, index
from typing import Any

from .frame import Cells, Frame
from .limited import Limited, refusal
from .row import Row
from .values import GAP


class Names(list[str]):
    """`table.columns`."""

    def tolist(self) -> list[str]:
        return list(self)


class Indexer(Limited):
    """`iloc`: one item for a position, a narrower view for a slice or a list."""

    __slots__ = ("_many", "_one", "_positions")

    def __init__(
        self, positions: Sequence[int], one: Callable[[int], Any], many: Callable[[Sequence[int]], Any]
    ) -> None:
        self._positions = positions
        self._one = one
        self._many = many

    def __getitem__(self, key: Any) -> Any:
        if type(key) is int and 0 <= key < len(self._positions):
            return self._one(self._positions[key])
        if isinstance(key, slice):
            return self._many(self._positions[key])
        if isinstance(key, list | range):
            return self._many([self._position(item) for item in key])
        return self._one(self._position(key))

    def _position(self, key: Any) -> int:
        if isinstance(key, bool) or not hasattr(key, "__index__"):
            raise TypeError(self._lacks(f"a {type(key).__name__} as a position in iloc"))
        try:
            return self._positions[index(key)]
        except IndexError:
            raise IndexError(f"position {key} is out of bounds for {len(self._positions)} rows") from None


class Column(Limited):
    __slots__ = ("_cells", "_positions")

    def __init__(self, cells: Cells, positions: Sequence[int]) -> None:
        self._cells = cells
        self._positions = positions

    # In pandas both go by the index's labels, not by position or value.
    __getitem__ = refusal("[]; use iloc[]")
    __contains__ = refusal("'in'; use tolist()")

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def __repr__(self) -> str:
        return f"Column({self._cells.name!r}, {len(self)} rows)"

    @property
    def iloc(self) -> Indexer:
        return Indexer(self._positions, self._cells.cell, lambda positions: Column(self._cells, positions))

    def tolist(self) -> list[Any]:
        return self._cells.take(self._positions)

    def _present(self) -> list[Any]:
        """pandas leaves nulls and NaN out of a reduction."""
        return [cell for cell in self.tolist() if cell is not None and cell == cell]

    def sum(self) -> Any:
        cells = self._present()
        return reduce(add, cells) if cells and isinstance(cells[0], str | bytes | list) else sum(cells)

    def mean(self) -> Any:
        cells = self._present()
        return sum(cells) / len(cells) if cells else GAP

    def min(self) -> Any:
        return min(self._present(), default=GAP)

    def max(self) -> Any:
        return max(self._present(), default=GAP)


class Table(Limited):
    """Some rows of a frame. As in pandas, a row's label is its position in the whole frame."""

    __slots__ = ("_frame", "_iloc", "_positions")

    def __init__(self, frame: Frame, positions: Sequence[int] | None = None) -> None:
        self._frame = frame
        self._positions = range(frame.length) if positions is None else positions
        self._iloc = Indexer(self._positions, partial(Row, frame), partial(Table, frame))

    def __len__(self) -> int:
        return len(self._positions)

    def __iter__(self) -> Iterator[str]:
        return iter(self._frame.columns)

    def __getitem__(self, name: str) -> Column:
        if not isinstance(name, str):
            raise TypeError(self._lacks("any index but one column's name"))
        if not self._positions and name not in self._frame.columns:
            return Column(Cells({"name": name, "cells": []}), ())
        return Column(self._frame.column(name), self._positions)

    def __repr__(self) -> str:
        shown = [f"\n{label}  {row.to_dict()!r}" for label, row in self.head(10).iterrows()]
        return f"Table({len(self)} rows, columns {self.columns}){''.join(shown)}"

    @property
    def iloc(self) -> Indexer:
        return self._iloc

    @property
    def columns(self) -> Names:
        return Names(self._frame.columns)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._positions), len(self._frame.columns)

    @property
    def empty(self) -> bool:
        return 0 in self.shape

    def head(self, n: int = 5) -> "Table":
        return Table(self._frame, self._positions[:n])

    def tail(self, n: int = 5) -> "Table":
        return Table(self._frame, self._positions[-n:] if n else ())

    def iterrows(self) -> Iterator[tuple[int, Row]]:
        return ((position, Row(self._frame, position)) for position in self._positions)

    def to_dict(self, orient: str = "dict") -> list[dict[str, Any]]:
        if orient != "records":
            raise TypeError(self._lacks('any to_dict but to_dict("records")'))
        columns = self._frame.columns
        cells = [column.take(self._positions) for column in columns.values()]
        return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
