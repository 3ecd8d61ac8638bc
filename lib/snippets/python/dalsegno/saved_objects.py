"""Saves what is no plain data: by its name if the run makes it again, or else, if allowed, as a pickle."""

import io
import pickle
from collections.abc import Callable
from functools import cached_property
from typing import Any

from .namespace import HIDDEN, is_code
from .places import is_container, is_mutable
from .values import UnkeptError, type_name

OPTION = "python: { pickle: true } (--pickle on the command line)"


class Surroundings:
    """What saving and restoring may count on."""

    def __init__(
        self,
        may_pickle: bool = False,
        setup: dict[str, Any] | None = None,
        readable: dict[str, Any] | None = None,
    ) -> None:
        self.may_pickle = may_pickle
        self.setup = setup or {}
        self.readable = readable or {}
        #: The values are only to be read, and their code is not there. An object then need not come back.
        self.is_for_reading = False

    @cached_property
    def by_name(self) -> dict[str, Any]:
        code = {name: value for name, value in self.readable.items() if name not in HIDDEN and is_code(value)}
        return code | {f"setup.{name}": value for name, value in self.setup.items()}

    @cached_property
    def names(self) -> dict[int, str]:
        """By id. A list or an array is data, wherever it was made."""
        return {id(value): name for name, value in self.by_name.items() if not is_container(value)}

    def named(self, name: str) -> Any:
        if name not in self.by_name:
            raise UnkeptError(f"it holds {name!r}, which is no longer defined")
        return self.by_name[name]


class StandIn:
    """For an object of a loop that has ended. Only its type's name is ever shown."""


def stand_in(kind: str) -> StandIn:
    made: StandIn = type(kind, (StandIn,), {})()
    return made


class ObjectSaver(pickle.Pickler):
    """One pickler for all objects, so that those which share a part still do after a restore."""

    def __init__(self, around: Surroundings, is_saved: Callable[[Any], bool]) -> None:
        self.stream = io.BytesIO()
        super().__init__(self.stream, protocol=4)
        self.around = around
        self.is_saved = is_saved
        #: What lies within a pickle, by id. A variable that holds it too must get it from there.
        self.within: dict[int, object] = {}
        self.parts: list[Any] = []

    def take_apart(self, value: Any, refusal: str) -> tuple[str, list[Any]]:
        if name := self.around.names.get(id(value)):
            return "named", [name]
        if isinstance(value, StandIn):
            return "stand-in", [type_name(value)]
        if not self.around.may_pickle:
            raise UnkeptError(f"{refusal}; make it in setup if it never changes, or pickle it with {OPTION}")
        self.stream.seek(0)
        self.stream.truncate()
        self.parts = [value]
        try:
            self.dump(value)
        except Exception as error:
            raise UnkeptError(f"{refusal}, nor pickled ({error}); make it in setup") from None
        return "pickle", [type_name(value), self.stream.getvalue(), *self.parts[1:]]

    def persistent_id(self, value: Any) -> str | int | None:
        if is_mutable(value):
            if value is not self.parts[0] and self.is_saved(value):
                self.parts.append(value)
                return len(self.parts) - 2
            self.within[id(value)] = value
        elif type(value).__module__ == "builtins" and not callable(value):
            return None
        name = self.around.names.get(id(value))
        # Pickle finds a library's code by itself.
        return name if name and (not is_code(value) or value.__module__ == "__main__") else None


class ObjectRestorer(pickle.Unpickler):
    def __init__(self, around: Surroundings) -> None:
        self.stream = io.BytesIO()
        super().__init__(self.stream)
        self.around = around
        self.parts: list[Any] = []
        #: A later pickle may refer to one that was not loaded.
        self.has_gap = False

    def build(self, kind: str, pickled: bytes, *parts: Any) -> Any:
        self.stream.seek(0)
        self.stream.write(pickled)
        self.stream.seek(0)
        self.parts = list(parts)
        try:
            if not self.around.may_pickle or self.has_gap:
                raise UnkeptError(f"it holds a pickled {kind}, and nothing is unpickled without {OPTION}")
            return self.load()
        except Exception:
            if not self.around.is_for_reading:
                raise
            self.has_gap = True
            return stand_in(kind)

    def persistent_load(self, key: Any) -> Any:
        found = self.around.named(key) if isinstance(key, str) else self.parts[key]
        if found is None:
            raise UnkeptError("an object refers to the collection that holds it")
        return found
