"""One row of a frame: `row` in filter and map, and what the built-in table's `iloc` gives."""

from collections.abc import Iterator
from typing import Any

from .frame import Frame
from .values import Record


class Fields(dict[str, Any]):
    """The row that `each` sets, or a group's key: a dict whose columns are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(f"the row has no column or attribute {name!r}; the columns are {list(self)}")

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process, as joblib starts, could not import this class."""
        return dict, (dict(self),)

    def to_dict(self) -> dict[str, Any]:
        return dict(self)


class Row(Record):
    # The names are odd so that they hide nobody's column.
    __slots__ = ("_row_frame", "_row_position")

    def __init__(self, frame: Frame, position: int) -> None:
        self._row_frame = frame
        self._row_position = position

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str):
            raise TypeError(self._lacks("any index but one column's name"))
        return self._row_frame.column(name).cell(self._row_position)

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        if name in ("get", "items"):
            return getattr(self.to_dict(), name)
        raise AttributeError(f"the row has no column or attribute {name!r}; {self._row_frame.listing()}")

    def __contains__(self, name: object) -> bool:
        return name in self._row_frame.columns

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_dict().values())

    def __len__(self) -> int:
        return len(self._row_frame.columns)

    def __repr__(self) -> str:
        return f"Row({self.to_dict()!r})"

    def keys(self) -> list[str]:
        return list(self._row_frame.columns)

    def to_dict(self) -> dict[str, Any]:
        return {name: column.cell(self._row_position) for name, column in self._row_frame.columns.items()}

    def _lacks(self, what: str) -> str:
        return f"a row does not support {what}; to_dict() gives a dict that may"
