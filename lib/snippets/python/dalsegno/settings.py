"""The settings of the interpreter that snippets commonly change."""

import decimal
import os
import sys
from functools import reduce
from operator import getitem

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
        if has_pandas_options():
            raise UnkeptError("the next run would get its tables under this run's options of pandas")
        sys.stdout, sys.stderr = self.streams
        os.chdir(self.folder)
        sys.setrecursionlimit(self.recursion_limit)
        decimal.setcontext(decimal.Context())
        sys.path[:] = self.path
        if dict(os.environ) != self.environment:
            os.environ.clear()
            os.environ.update(self.environment)


def has_pandas_options() -> bool:
    """Read from its registry, since `get_option` warns of those that are deprecated."""
    config = sys.modules.get("pandas._config.config")
    return config is not None and any(
        reduce(getitem, key.split("."), config._global_config) != option.defval
        for key, option in config._registered_options.items()
    )
