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
from .syntax import GENERATORS


def shared_generators() -> dict[str, Any]:
    """The generators behind `random.random` and `numpy.random.random`."""
    return {name: sys.modules[name].random.__self__ for name in GENERATORS if name in sys.modules}


def set_generator(name: str, restored: Any) -> None:
    shared = import_module(name).random.__self__
    if name == "random":
        shared.setstate(restored.getstate())
    else:
        shared.set_state(restored.get_state(legacy=False))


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


class Seedings:
    """How each generator stood when a snippet first seeded it. What is drawn later is the snippet's own."""

    def __init__(self) -> None:
        self.found: dict[tuple[int, str], int] = {}

    def note(self, snippet: int, function: Callable[..., Any]) -> None:
        for name in may_seed(function):
            if (snippet, name) not in self.found:
                self.found[snippet, name] = digest_of(name)

    def digest_before(self, snippets: list[int], name: str) -> int | None:
        for (snippet, seeded), digest in self.found.items():
            if seeded == name and snippet in snippets:
                return digest
        # It may have been seeded in another interpreter.
        with suppress(ImportError):
            import_module(name)
            return digest_of(name)
        return None
