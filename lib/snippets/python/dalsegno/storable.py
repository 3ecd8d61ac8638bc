"""Finds a variable that `saved` would refuse, at a cost that every iteration can bear."""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice
from types import ModuleType
from typing import Any

from .namespace import HIDDEN, Namespace, is_code
from .row import Row
from .saved import PLAIN, Saver, take_apart
from .saved_code import captured_by
from .saved_objects import Surroundings
from .values import UnkeptError
from .view import Column, Table

#: How many values of one variable an iteration pays for. A larger one is walked whole only every so often.
ALLOWANCE = 32
#: In between, only this many items are looked at, at the end of each list and dict, where they grow.
NEWEST = 4
#: What taking an array or a DataFrame apart counts as, beside its cells.
ARRAY_COST = 1024
#: What looking into a function or a class counts as.
CODE_COST = 1024
LEAVES = PLAIN | {Row, Table, Column}


def may_be_code(value: object) -> bool:
    """Much quicker than `is_code`."""
    return (
        callable(value) or isinstance(value, ModuleType) or type(value).__module__ in ("typing", "__future__")
    )


def check_storable(space: Namespace, around: Callable[[], Surroundings]) -> None:
    for name, value in space.own.items():
        if type(value) in LEAVES or name in HIDDEN:
            continue
        wait = space.waits.get(name, 0)
        cost = 0
        parts: Iterable[tuple[str, Any]] = [(name, value)]
        if may_be_code(value) and is_code(value):
            # Code is never stored, so a resume would silently put back what `initialization` gives.
            if space.initial.get(name, value) is not value:
                reason = "it holds a function other than the one that initialization gave it"
                raise UnkeptError(f"cannot save the variable {name!r}: {reason}")
            cost, parts = CODE_COST, () if wait or name not in space.initial else captured_by(name, space)
        for key, part in parts:
            try:
                cost += walk(part, not wait, around)
            except (UnkeptError, RecursionError) as error:
                raise UnkeptError(f"cannot save the variable {key!r}: {error}") from None
        space.waits[name] = wait - 1 if wait else (cost - 1) // ALLOWANCE


def walk(variable: object, whole: bool, around: Callable[[], Surroundings]) -> int:
    """Gives the number of values that it went through."""
    if type(variable) in LEAVES:
        return 1
    if type(variable) is list:
        # The usual large variable is a flat list, which needs no walk.
        items = variable if whole else variable[-NEWEST:]
        if LEAVES.issuperset(map(type, items)):
            return 1 + len(items)
    cost = 1
    seen: dict[int, object] = {}
    waiting: list[Any] = [variable]
    while waiting and (whole or cost <= ALLOWANCE):
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        is_array = type(value).__module__.startswith(("numpy", "pandas"))
        if is_array and not whole:
            continue
        try:
            parts = take_apart(value)[1] if whole else list(newest_in(value))
        except UnkeptError:
            # It may have a name, or be pickled. A pickle is too dear for every iteration.
            surroundings = around()
            if whole or not surroundings.may_pickle:
                saver = Saver(surroundings)
                saver.pack(value)
                cost += ARRAY_COST + saver.size // 8
            continue
        cost += len(parts) + (ARRAY_COST + getattr(value, "size", 0) if is_array else 0)
        waiting += [part for part in parts if type(part) not in LEAVES]
    return cost


def newest_in(value: Any) -> Iterable[Any]:
    kind = type(value)
    if kind in (list, tuple, deque):
        return islice(reversed(value), NEWEST)
    if isinstance(value, dict) and kind.__module__ in ("builtins", "collections"):
        return [part for entry in islice(reversed(value.items()), NEWEST) for part in entry]
    return () if kind in (set, frozenset, bytearray) else take_apart(value)[1]
