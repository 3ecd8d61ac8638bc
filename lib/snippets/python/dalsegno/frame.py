"""A table as the host sent it. A column is decoded when it is first read."""

import json
from collections.abc import Sequence
from copy import deepcopy
from functools import cached_property
from itertools import pairwise
from typing import Any

from .values import UnkeptError, decode

Buffers = Sequence[bytes]


class Cells:
    """One column. columns.ts describes the forms it arrives in."""

    def __init__(self, wire: dict[str, Any], buffers: Buffers = ()) -> None:
        self.name: str = wire["name"]
        #: The host's name for the column's Arrow type.
        self.type: str | None = wire.get("type")
        self.nested: bool = wire.get("nested", False)
        self.wire = wire
        self.buffer = buffers[wire["buffer"]] if "buffer" in wire else b""
        self.offsets = buffers[wire["offsets"]] if "offsets" in wire else b""
        if wire.get("plain"):
            self.values = wire["cells"]

    @cached_property
    def values(self) -> list[Any]:
        """Shared by every reader, so never handed to a snippet."""
        wire = self.wire
        if "unreadable" in wire:
            raise UnkeptError(f"column {self.name!r} cannot be read in Python: {wire['unreadable']}")
        try:
            if "cells" in wire:
                return [decode(cell) if type(cell) is list else cell for cell in wire["cells"]]
            if "json" in wire:
                return [None if text is None else json.loads(text) for text in wire["json"]]
            if wire["format"] == "ipc":
                return list(self.arrow().to_pylist())
            if wire["format"] == "text":
                return self.texts()
            return list(memoryview(self.buffer).cast(wire["format"]).tolist())
        except (OverflowError, ValueError) as error:
            raise UnkeptError(f"column {self.name!r} holds a value that Python cannot: {error}") from None

    @cached_property
    def has_nan(self) -> bool:
        return (self.type or "").startswith("Float") and any(cell != cell for cell in self.values)

    def texts(self) -> list[str]:
        spans = pairwise(memoryview(self.offsets).cast("i").tolist())
        if self.buffer.isascii():
            text = self.buffer.decode()
            return [text[start:end] for start, end in spans]
        return [self.buffer[start:end].decode() for start, end in spans]

    def arrow(self) -> Any:
        import pyarrow

        return pyarrow.ipc.open_stream(self.buffer).read_all().column(0)

    def cell(self, position: int) -> Any:
        return deepcopy(self.values[position]) if self.nested else self.values[position]

    def take(self, positions: Sequence[int]) -> list[Any]:
        values = self.values
        if isinstance(positions, range) and positions.step == 1:
            taken = values[positions.start : max(positions.start, positions.stop)]
        else:
            taken = [values[position] for position in positions]
        return [deepcopy(cell) for cell in taken] if self.nested else taken


class Frame:
    def __init__(self, wire: dict[str, Any], buffers: Buffers = ()) -> None:
        self.length: int = wire["length"]
        self.columns = {column["name"]: Cells(column, buffers) for column in wire["columns"]}
        #: Set while the host holds the same table, so that rows can go back as positions.
        self.id: int | None = None
        #: Kept once built, since a side input is asked for in every iteration.
        self.dataframe: Any = None

    def column(self, name: str) -> Cells:
        try:
            return self.columns[name]
        except KeyError:
            raise MissingColumn(f"no column {name!r}; {self.listing()}") from None

    def listing(self) -> str:
        return f"the columns are {', '.join(map(repr, self.columns))}" if self.columns else "there are none"


class MissingColumn(KeyError):  # noqa: N818
    """A KeyError that reads as a sentence."""

    def __str__(self) -> str:
        return str(self.args[0])
