"""The settings of the interpreter that snippets commonly change."""

import decimal
import os
import sys

from .values import UnkeptError


class Settings:
    def __init__(self) -> None:
        self.streams = sys.stdout, sys.stderr
        self.folder = os.getcwd()
        self.recursion_limit = sys.getrecursionlimit()
        self.environment = dict(os.environ)
        self.path = list(sys.path)

    def reset(self) -> None:
        if any(stream.closed for stream in self.streams):
            raise UnkeptError("this interpreter can no longer print")
        if (processes := sys.modules.get("multiprocessing")) and processes.active_children():
            raise UnkeptError("its workers, such as joblib's, still have this run's modules and path")
        sys.stdout, sys.stderr = self.streams
        os.chdir(self.folder)
        sys.setrecursionlimit(self.recursion_limit)
        decimal.setcontext(decimal.Context())
        sys.path[:] = self.path
        if dict(os.environ) != self.environment:
            os.environ.clear()
            os.environ.update(self.environment)
