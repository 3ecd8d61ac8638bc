"""The variables that a `udf` is shown, and those that it changes."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from .json_text import write_json
from .saved import save
from .values import UnkeptError


class LoopVariables(Mapping[str, Any]):
    """Hands out copies, or what was changed in place would reach other branches."""

    def __init__(self, variables: dict[str, Any]) -> None:
        self._variables = variables
        self._copies: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._copies:
            self._copies[name] = copy_of(self._variables[name])
        return self._copies[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def __repr__(self) -> str:
        return repr(dict(self))


def changes_in(state: Any, variables: dict[str, Any], method: str) -> dict[str, Any]:
    """The variables to which the state that a method returned gives a new value."""
    if state is None:
        return {}
    if not isinstance(state, Mapping) or not all(isinstance(name, str) for name in state):
        raise UnkeptError(f"{method} must return a state, a dict from name to value, or None")

    def is_new(name: str, value: Any) -> bool:
        if name not in variables:
            return True
        text = saved_text(variables[name])
        return value is not variables[name] if text is None else saved_text(value) != text

    return {name: value for name, value in state.items() if is_new(name, value)}


def saved_text(value: Any) -> str | None:
    try:
        return write_json(save({"": value}))
    except UnkeptError:
        return None


def copy_of(value: Any) -> Any:
    """What cannot be saved could not be handed back either, so it is shared."""
    return value if saved_text(value) is None else deepcopy(value)
