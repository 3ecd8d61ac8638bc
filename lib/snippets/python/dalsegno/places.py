"""Where objects lie among some variables, so that their counterparts can be found in another process."""

import sys
from collections import deque
from collections.abc import Iterable
from functools import cached_property
from random import Random
from types import ModuleType
from typing import Any

#: A variable's name, and then a position in each list, tuple or dict on the way.
Path = list[Any]
#: Of their classes, the ones that can change are listed in `is_container`.
KNOWN = frozenset({"numpy", "pandas", "pytz", __package__})


def items_of(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list | tuple | deque) else ()


def is_container(value: object) -> bool:
    kind = type(value)
    return isinstance(value, list | dict | set | deque | bytearray | Random) or (
        kind.__name__ in ("ndarray", "DataFrame", "Series", "Generator", "RandomState")
    )


def is_mutable(value: object) -> bool:
    if is_container(value):
        return True
    home = str(type(value).__module__).partition(".")[0]
    if home in KNOWN or isinstance(value, type | ModuleType):
        return False
    return home not in sys.stdlib_module_names or (hasattr(value, "__dict__") and not callable(value))


class Places:
    def __init__(self, variables: dict[str, Any]) -> None:
        self.variables = variables

    def __bool__(self) -> bool:
        return bool(self.variables)

    @cached_property
    def found(self) -> dict[int, tuple[Any, Path]]:
        """By id. Only objects that can be changed matter, and the tuples that lead to them."""
        found: dict[int, tuple[Any, Path]] = {}
        waiting: deque[tuple[Any, Path]] = deque(
            (self.variables[name], [name]) for name in sorted(self.variables)
        )
        while waiting:
            value, path = waiting.popleft()
            if id(value) not in found and (type(value) is tuple or is_mutable(value)):
                found[id(value)] = value, path
                items = enumerate(items_of(value))
                waiting += [(item, [*path, at]) for at, item in items if type(item) not in (int, float, str)]
        return found

    @cached_property
    def by_path(self) -> dict[tuple[Any, ...], Any]:
        return {tuple(path): value for value, path in self.found.values()}

    def path_of(self, value: object) -> Path | None:
        return self.found[id(value)][1] if is_mutable(value) and id(value) in self.found else None

    def at(self, path: Path) -> Any:
        return self.by_path.get(tuple(path))
