"""The entry point on Pyodide."""

import importlib
import os
import re
import shutil
import signal
import sys
from collections.abc import Callable
from typing import Any

from .interrupts import interrupt_on, sleep_by
from .session import Session
from .time_zones import ZoneFinder


def prepare(read_zones: Callable[[], str], wait: Callable[[float], None] | None = None) -> None:
    sys.meta_path.append(ZoneFinder(read_zones))
    interrupt_on(signal.SIGINT)
    if wait:
        sleep_by(wait)
    # A file in the working folder may be imported, but hides no module of the standard library.
    sys.path.sort(key=lambda folder: folder == "")


def start(
    scratch: str, mount: Callable[[str | None], str | None] | None, exchange: Callable[[str], str] | None
) -> Callable[..., str | list[Any]]:
    os.environ["TMPDIR"] = scratch
    if "tempfile" in sys.modules:
        vars(sys.modules["tempfile"])["tempdir"] = scratch

    def show(folder: str | None) -> str | None:
        """Called between runs."""
        for entry in list(os.scandir(scratch)):
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.remove)(entry.path)
        return mount(folder) if mount else None

    session = Session("pandas" in sys.modules, False, exchange, show)

    def handle(text: str, buffers: Any = None) -> str | list[Any]:
        """Most calls carry no buffers, and then only text crosses between the languages."""
        answer, attached = session.handle(text, [buffer.to_bytes() for buffer in buffers] if buffers else ())
        return [answer, *attached] if attached else answer

    return handle


def import_package(name: str) -> str:
    """Says why a package cannot be imported, or nothing. Offline, Pyodide's loader fails in silence."""
    from importlib import metadata

    def plain(text: str) -> str:
        return re.sub(r"[-_.]+", "-", text).lower()

    importlib.invalidate_caches()
    owners = metadata.packages_distributions().items()
    modules = [module for module, names in owners if plain(name) in map(plain, names)]
    public = [module for module in modules if module.isidentifier() and not module.startswith("_")]
    try:
        for module in [name] if name in public else public or [name]:
            importlib.import_module(module)
    except Exception as error:
        return f"{type(error).__name__}: {str(error).splitlines()[0] if str(error) else ''}"
    return ""
