"""Stops a snippet when the host asks, and leaves the interpreter fit for the next call."""

import signal
import time
from collections.abc import Callable
from functools import wraps
from types import FrameType

from .snippet import is_snippet


class Interrupted(BaseException):
    """No Exception, so that `except Exception` lets it through."""


def interrupt_on(number: int) -> None:
    def handle(_: int, frame: FrameType | None) -> None:
        # Our own bookkeeping is never cut short, and a late signal does nothing. The host repeats it.
        while frame:
            if is_snippet(frame.f_code):
                raise Interrupted
            frame = frame.f_back

    signal.signal(number, handle)


def sleep_by(wait: Callable[[float], None]) -> None:
    """Pyodide's own `time.sleep` spins, and hears no signal. `wait` takes milliseconds, and ends on one."""
    own = time.sleep

    @wraps(own)
    def sleep(seconds: float) -> None:
        if not isinstance(seconds, int | float) or not seconds > 0:
            return own(seconds)
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            wait(left * 1000)

    time.sleep = sleep  # type: ignore[assignment]
