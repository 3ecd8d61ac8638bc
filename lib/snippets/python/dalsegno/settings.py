"""The settings of the interpreter that snippets commonly change."""

import decimal
import os
import random
import sys
from typing import Any

from .values import UnkeptError


class Settings:
    def __init__(self) -> None:
        self.streams = sys.stdout, sys.stderr
        self.folder = os.getcwd()
        self.recursion_limit = sys.getrecursionlimit()
        # A memory snapshot would give every run the same numbers.
        random.seed()
        self.before = current()

    def are_changed(self) -> bool:
        return current() != self.before

    def reset(self) -> None:
        if any(stream.closed for stream in self.streams):
            raise UnkeptError("this interpreter can no longer print")
        sys.stdout, sys.stderr = self.streams
        os.chdir(self.folder)
        sys.setrecursionlimit(self.recursion_limit)
        decimal.setcontext(decimal.Context())
        random.seed()
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()
        self.before = current()


def current() -> list[Any]:
    context = decimal.getcontext()
    # Outside the working folder, Pyodide's files are in its memory.
    files = os.listdir("/tmp") if sys.platform == "emscripten" else []
    of_system = [sys.stdout, sys.stderr, sys.getrecursionlimit(), [*sys.path], os.getcwd(), {**os.environ}]
    return [*of_system, context.prec, context.rounding, files]
