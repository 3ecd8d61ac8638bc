"""The variables of one entry into a loop, or of one run of a script."""

from copy import copy, deepcopy
from inspect import isclass, ismodule, isroutine
from typing import Any, NoReturn

from .frame import Frame
from .snippet import Snippet
from .values import UnkeptError

HIDDEN = frozenset(
    {"__builtins__", "__name__", "__doc__", "__annotations__", "__annotate__", "__warningregistry__"}
    | {"__conditional_annotations__"}
)


class Foreign:
    """Stands for a variable that could not leave JavaScript."""

    def __init__(self, description: str) -> None:
        self.description = description

    def __repr__(self) -> str:
        return self.description


class Lost:
    """Stands for code that could not be stored. Most such code is made again before it is next used."""

    def __init__(self, name: str, reason: str) -> None:
        self.__name = name
        self.lost_because = reason

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise UnkeptError(
            f"the variable {self.__name!r} could not be stored: it holds code that {self.lost_because}"
        )

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self()


class Namespace:
    """Its own variables are a snippet's globals, and all it may only read stands in for the builtins.

    Python's own look-up then does the rest: an assignment makes a variable of this loop, and functions
    and comprehensions see both kinds.
    """

    def __init__(
        self,
        base: dict[str, Any],
        layers: list[dict[str, Any]],
        table: Any = None,
        frame: Frame | None = None,
    ) -> None:
        #: The builtins, and the names of `setup`.
        self.base = base
        #: The variables around it, outermost first.
        self.layers = layers
        #: What `table` was made from. A script has none.
        self.frame = frame
        self.readable: dict[str, Any] = {}
        self.look_around(table)
        self.own: dict[str, Any] = {"__builtins__": self.readable, "__name__": "__main__"}
        #: Whether `table` is made anew for each call.
        self.fresh_table = False
        #: A copy of `table` as `initialization` left it, if that may have changed it.
        self.initial_table: Any = None
        self.initialization: Snippet | None = None
        self.update: Snippet | None = None
        #: The names that `initialization` bound, with the value of those that are code.
        self.initial: dict[str, Any] = {}
        #: The code that lay within that code, by its place there.
        self.inner_code: dict[str, Any] = {}
        #: The collections among parameters and JavaScript's variables, as they were given.
        self.given: dict[str, Any] = {}
        #: For each large variable, the iterations until `check_storable` next walks all of it.
        self.waits: dict[str, int] = {}

    def look_around(self, table: Any) -> None:
        self.readable.update(self.base)
        for layer in self.layers:
            self.readable.update(layer)
        if table is not None:
            self.readable["table"] = table

    def note_given(self) -> None:
        self.given = {
            name: deepcopy(value)
            for layer in self.layers
            if "__builtins__" not in layer
            for name, value in layer.items()
            if isinstance(value, list | dict | set) and self.readable[name] is value
        }

    def run(self, snippet: Snippet) -> Any:
        own = self.own
        for name in snippet.augmented:
            # `seen += [x]` works in place, and would change the outer loop's list.
            if name not in own and changes_in_place(outer := self.readable.get(name)):
                own[name] = copy(outer)
        return eval(snippet.code, own)


def variables_among(names: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in names.items() if name not in HIDDEN and not is_code(value)}


def is_code(value: object) -> bool:
    return type(value) is Lost or ismodule(value) or isclass(value) or is_function(value)


def changes_in_place(value: object) -> bool:
    return any(hasattr(type(value), name) for name in ("__iadd__", "__ior__", "__isub__", "__imul__"))


def is_function(value: object) -> bool:
    """Also what decorators, `functools.partial` and numpy make of one, and what `typing` exports."""
    kind = type(value)
    made = kind.__module__ in ("functools", "operator", "numpy", f"{__package__}.quotas") and callable(value)
    return isroutine(value) or made or kind.__module__ in ("typing", "__future__")
