"""Stops a snippet when the host asks, and leaves the interpreter fit for the next call."""

import signal
import time
from collections.abc import Callable
from functools import wraps
from types import CodeType, FrameType
from typing import Any, TypeVar

from .snippet import is_snippet

Function = TypeVar("Function", bound=Callable[..., Any])
#: Whether a signal may stop what these functions do and call, as it may a snippet.
MARKS: dict[CodeType, bool] = {}


class Interrupted(BaseException):
    """No Exception, so that `except Exception` lets it through."""


def interruptible(function: Function) -> Function:
    MARKS[function.__code__] = True
    return function


def shielded(function: Function) -> Function:
    MARKS[function.__code__] = False
    return function


def interrupt_on(number: int) -> None:
    def handle(_: int, frame: FrameType | None) -> None:
        # Our own bookkeeping is never cut short, and a late signal does nothing. The host repeats it.
        while frame and MARKS.get(frame.f_code, True):
            if frame.f_code in MARKS or is_snippet(frame.f_code):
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
