"""What only the variables in stores, and Temporal's histories, of formats 1 and 2 need."""

import sys
from typing import Any


def upgraded(entries: list[Any]) -> list[Any]:
    """A global generator did not say which operator had seeded it. None counts as outside every body."""
    return [[*entry, ""] if entry[2:] == ["generator"] else entry for entry in entries]


def upgraded_generators(entries: list[Any]) -> list[Any]:
    """Apart from any loop, they were saved like variables."""
    return upgraded([[*entry, "generator"] if len(entry) == 2 else entry for entry in entries])


def come_loose(array: Any, name: str) -> Any:
    """For an array whose sharing of memory was not stored. Such an array is now refused when it is saved."""
    print(
        f"warning: the variable {name!r} shared its memory with an outer loop's DataFrame, and is "
        "restored as a copy, so neither sees the other's changes from here on; take a .copy() of it",
        file=sys.stderr,
    )
    return array
