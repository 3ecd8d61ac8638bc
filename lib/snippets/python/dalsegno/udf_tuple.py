"""The row of a `udf`."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from .limited import REAL_PANDAS
from .values import UnkeptError


def needs_pandas(what: str) -> str:
    if sys.platform == "emscripten":
        return f"{what} needs pandas, which Pyodide does not bring. {REAL_PANDAS}"
    return f"{what} needs pandas, which {sys.executable} does not have"


def real_pandas(what: str) -> Any:
    if "pandas" not in sys.modules:
        raise UnkeptError(needs_pandas(what))
    return sys.modules["pandas"]


class Tuple:
    """A row. It is read by column name or position, assigned to by name, and iterates over its values."""

    def __init__(self, tuple_like: Any = ()) -> None:
        self._fields: dict[str, Any] = dict(tuple_like)

    def __getitem__(self, key: str | int) -> Any:
        return self.get_fields()[key] if isinstance(key, int) else self._fields[key]

    def __setitem__(self, name: str, value: Any) -> None:
        self._fields[name] = value

    def __contains__(self, name: object) -> bool:
        return name in self._fields

    def __iter__(self) -> Iterator[Any]:
        return iter(self._fields.values())

    def __len__(self) -> int:
        return len(self._fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tuple) and self.as_key_value_pairs() == other.as_key_value_pairs()

    def __hash__(self) -> int:
        return hash(self.get_fields())

    def __repr__(self) -> str:
        return f"Tuple({self._fields!r})"

    def keys(self) -> tuple[str, ...]:
        return tuple(self._fields)

    get_field_names = keys

    def get_fields(self, names: Iterable[str] | None = None) -> tuple[Any, ...]:
        return tuple(self._fields[name] for name in (self._fields if names is None else names))

    def get_partial_tuple(self, names: Iterable[str]) -> "Tuple":
        return Tuple({name: self._fields[name] for name in names})

    def as_dict(self) -> dict[str, Any]:
        return dict(self._fields)

    def as_key_value_pairs(self) -> list[tuple[str, Any]]:
        return list(self._fields.items())

    def as_series(self) -> Any:
        return real_pandas("as_series()").Series(self._fields)
