"""The global random generators, which belong to no loop."""

import pickle
import random
import sys
from binascii import crc32
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from .snippet import is_snippet

MODULES = ("random", "numpy.random")


def shared_generators() -> dict[str, Any]:
    """The generators behind `random.random` and `numpy.random.random`."""
    return {name: sys.modules[name].random.__self__ for name in MODULES if name in sys.modules}


def may_seed(function: Callable[..., Any]) -> list[str]:
    shared = list(shared_generators())
    if own := [name for name in shared if function == sys.modules[name].seed]:
        return own
    owner = getattr(function, "__self__", None)
    if isinstance(owner, random.Random) or type(owner).__module__.startswith("numpy"):
        return []
    # The calls within a snippet's function come here themselves. A library's cannot be seen.
    return [] if hasattr(function, "__code__") and is_snippet(function.__code__) else shared


def digest_of(name: str) -> int:
    return crc32(pickle.dumps(shared_generators()[name]))


class Generators:
    """Starts them afresh for a run, and sees from their state when they are seeded, by whatever code."""

    def __init__(self) -> None:
        # A memory snapshot would give every run the same numbers.
        random.seed()
        # This leaves a second number waiting, which seeding throws away.
        random.gauss(0, 1)
        self.random = shared_generators()["random"]
        self.waiting = self.random.gauss_next
        if numpy := shared_generators().get("numpy.random"):
            # Its `seed()` would make it look seeded.
            numpy.__init__()
        #: The operator that first seeded each.
        self.seeders: dict[str, str] = {}
        #: How each stood when a snippet first called a function to seed it. Later draws are its own.
        self.before: dict[tuple[int, str], int] = {}

    def notice(self, operator: str) -> bool:
        """Whether one has been seeded just now."""
        known = len(self.seeders)
        if self.random.gauss_next is not self.waiting:
            self.seeders.setdefault("random", operator)
        # numpy's global `seed` throws the seed sequence away.
        if (
            numpy := sys.modules.get("numpy.random")
        ) and numpy.random.__self__._bit_generator._seed_seq is None:
            self.seeders.setdefault("numpy.random", operator)
        return len(self.seeders) > known

    def put(self, name: str, restored: Any, seeder: str) -> None:
        shared = import_module(name).random.__self__
        if name == "random":
            shared.setstate(restored.getstate())
        else:
            shared.set_state(restored.get_state(legacy=False))
        self.seeders[name] = seeder

    def note(self, snippet: int, function: Callable[..., Any]) -> None:
        for name in may_seed(function):
            if (snippet, name) not in self.before:
                self.before[snippet, name] = digest_of(name)

    def digest_before(self, snippets: list[int], name: str) -> int | None:
        for (snippet, seeded), digest in self.before.items():
            if seeded == name and snippet in snippets:
                return digest
        # It may have been seeded in another interpreter.
        with suppress(ImportError):
            import_module(name)
            return digest_of(name)
        return None
