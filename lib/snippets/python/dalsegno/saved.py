"""Variables as JSON that keeps every type, for a store. Only saved_objects.py may run code to read it."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cached_property
from math import inf
from typing import Any

from .frame import Cells, Frame
from .places import Places
from .row import Row
from .saved_objects import ObjectRestorer, ObjectSaver, Surroundings, stand_in
from .saved_parts import BUILDERS, PARTS, pytz_parts
from .values import SCALARS, UnkeptError, encode, type_name
from .view import Column, Table

PLAIN = frozenset({type(None), bool, int, float, str, bytes, date})
PANDAS_TABLES = ("DataFrame", "Series")


class Saver:
    """A value met twice is written once, so two names for one list are still that after a restore."""

    def __init__(
        self,
        around: Surroundings | None = None,
        limit: float = inf,
        outer: Places | None = None,
        views: Any = None,
    ) -> None:
        self.around = around or Surroundings()
        self.objects: ObjectSaver | None = None
        #: It refuses as soon as the text is sure to be longer.
        self.limit = limit
        self.size = 0
        #: The objects that will be there already when the values are restored.
        self.outer = outer
        #: A `saved_views.Views`, once it is known which arrays share memory.
        self.views = views
        #: Each numpy array that it has met, with the DataFrame or Series that it is a column of.
        self.arrays: list[tuple[Any, Any]] = []
        # Holds the values too, or a temporary's id could be used again.
        self.seen: dict[int, tuple[int, object]] = {}

    def pack_variable(self, name: str, value: Any) -> Any:
        try:
            return self.pack(value)
        except (UnkeptError, RecursionError) as error:
            raise UnkeptError(f"cannot save the variable {name!r}: {error}") from None

    def count(self, characters: int) -> None:
        self.size += characters
        if self.size > self.limit:
            raise UnkeptError(f"encoded, it takes the loop's variables over the limit of {self.limit} bytes")

    def pack(self, value: Any, holder: Any = None) -> Any:
        kind = type(value)
        if kind in PLAIN:
            if kind is str or kind is bytes:
                self.count(len(value) if kind is str else len(value) * 4 // 3)
            return encode(value)
        if id(value) in self.seen:
            return ["same", self.seen[id(value)][0]]
        self.seen[id(value)] = len(self.seen), value
        if self.outer and (path := self.outer.path_of(value)):
            # The copy serves once the loop has ended, and is read without the loops around it.
            return ["outer", path, Saver(self.around, self.limit).pack(value)]
        tag, parts = self.take_apart(value, holder)
        self.count(2 * len(parts))
        if tag in PANDAS_TABLES or tag.endswith("Index"):
            holder = value
        elif tag == "objects":
            holder = None
        return [tag, *[self.pack(part, holder) for part in parts]]

    def take_apart(self, value: Any, holder: Any) -> tuple[str, Sequence[Any]]:
        if self.objects and id(value) in self.objects.within:
            return self.objects.take_apart(value, f"a value of type {type_name(value)} cannot be saved")
        if type(value).__name__ == "ndarray" and type(value).__module__ == "numpy":
            self.arrays.append((value, holder))
            if self.views and (view := self.views.take_apart(value, holder)):
                return view[0], view[1]
        try:
            return take_apart(value)
        except UnkeptError as refusal:
            self.objects = self.objects or ObjectSaver(self.around, self.is_saved)
            return self.objects.take_apart(value, str(refusal))

    def is_saved(self, value: Any) -> bool:
        return id(value) in self.seen or bool(self.outer and self.outer.path_of(value))


def take_apart(value: Any) -> tuple[str, Sequence[Any]]:
    kind = type(value)
    if kind in (list, set):
        return kind.__name__, value
    if kind is dict:
        return "dict", [part for entry in value.items() for part in entry]
    if kind in PARTS:
        return kind.__name__, PARTS[kind][0](value)
    if kind is Row:
        return "Row", frame_parts(value._row_frame, [value._row_position])
    if kind is Table:
        return "Table", frame_parts(value._frame, value._positions)
    if kind is Column:
        return "Column", [column_parts(value._cells, value._positions)]
    if kind.__module__ == "zoneinfo" and value.key:
        return "ZoneInfo", [value.key]
    if kind.__module__.partition(".")[0] == "pytz":
        return "pytz", pytz_parts(value)
    if kind.__module__.partition(".")[0] in ("numpy", "pandas") or kind.__name__ == "EmptyFrame":
        from .saved_arrays import take_array_apart

        return take_array_apart(value)
    raise UnkeptError(f"a value of type {type_name(value)} cannot be saved")


def column_parts(cells: Cells, positions: Sequence[int]) -> list[Any]:
    return [cells.name, cells.type, cells.nested, cells.take(positions)]


def frame_parts(frame: Frame, positions: Sequence[int]) -> list[Any]:
    labels = positions if isinstance(positions, range) else list(positions)
    return [labels, *[column_parts(cells, positions) for cells in frame.columns.values()]]


def cells_of(parts: list[Any], labels: Sequence[int]) -> Cells:
    """Puts each cell back at its position, which is also its row's label."""
    name, arrow_type, nested, values = parts
    cells = Cells({"name": name, "type": arrow_type, "nested": nested})
    cells.values = [None] * (max(labels, default=-1) + 1)
    for label, value in zip(labels, values, strict=True):
        cells.values[label] = value
    return cells


def frame_of(labels: Sequence[int], columns: Sequence[list[Any]]) -> Frame:
    frame = Frame({"length": max(labels, default=-1) + 1, "columns": []})
    frame.columns = {parts[0]: cells_of(parts, labels) for parts in columns}
    return frame


class Restorer:
    def __init__(
        self, present: Callable[[Frame], Any], around: Surroundings | None = None, outer: Places | None = None
    ) -> None:
        self.around = around or Surroundings()
        self.present = present
        self.outer = outer
        self.seen: list[Any] = []
        self.name = ""

    @cached_property
    def objects(self) -> ObjectRestorer:
        return ObjectRestorer(self.around)

    def unpack_variable(self, name: str, wire: Any) -> Any:
        self.name = name
        try:
            return self.unpack(wire)
        except Exception as error:
            raise UnkeptError(f"cannot restore the variable {name!r}: {error}") from None

    def unpack(self, wire: Any) -> Any:
        if type(wire) is not list:
            return wire
        tag, *packed = wire
        if tag in ("int", "float", "bytes", "date"):
            return SCALARS[tag](*packed)
        if tag == "same":
            return self.seen[packed[0]]
        if tag == "outer":
            found = self.outer and self.outer.at(packed[0])
            if found is None:
                found = Restorer(self.present, self.around).unpack(packed[1])
            self.seen.append(found)
            return self.seen[-1]
        # These exist before their items do, so they may contain themselves.
        value: Any = [] if tag == "list" else {} if tag == "dict" else None
        place = len(self.seen)
        self.seen.append(value)
        parts = [self.unpack(part) for part in packed]
        if tag == "list":
            value.extend(parts)
        elif tag == "dict":
            value.update(zip(parts[::2], parts[1::2], strict=True))
        else:
            value = self.seen[place] = self.build(tag, parts)
        return value

    def build(self, tag: str, parts: list[Any]) -> Any:
        if tag == "set":
            return set(parts)
        if tag in BUILDERS:
            return BUILDERS[tag](*parts)
        if tag == "named":
            is_gone = self.around.is_for_reading and parts[0] not in self.around.by_name
            return stand_in("function") if is_gone else self.around.named(*parts)
        if tag == "stand-in":
            return stand_in(*parts)
        if tag == "pickle":
            return self.objects.build(*parts)
        if tag == "Row":
            return Row(frame_of([0], parts[1:]), 0)
        if tag == "Column":
            positions = range(len(parts[0][-1]))
            return Column(cells_of(parts[0], positions), positions)
        if tag == "Table" and self.present is Table:
            return Table(frame_of(parts[0], parts[1:]), parts[0])
        if tag == "Table":
            return self.present(frame_of(range(len(parts[0])), parts[1:])).set_axis(parts[0])
        from .saved_arrays import build_array

        return build_array(tag, parts, self.name)


def save(variables: dict[str, Any]) -> list[Any]:
    saver = Saver()
    return [[name, saver.pack_variable(name, value)] for name, value in variables.items()]


def restore(saved: list[Any], present: Callable[[Frame], Any]) -> dict[str, Any]:
    restorer = Restorer(present)
    return {name: restorer.unpack_variable(name, wire) for name, wire in saved}
