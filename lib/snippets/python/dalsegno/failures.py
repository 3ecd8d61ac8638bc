"""Words what a snippet or a step raised, and reads what it says about another attempt."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from math import isfinite
from traceback import walk_tb
from typing import Any

from .frame import MissingColumn
from .values import UnkeptError

#: On an exception that stands for an error of the run's: that error's number.
REJECTION = "__dalsegno_rejection__"
MORE_PACKAGES = (
    "Pyodide has only the standard library: load a wheel with python: { packages }, "
    "or use your own Python with python: { executable } (--python PATH on the command line)"
)
MORE_FILES = (
    "Pyodide has files only in the working folder and the workflow's; for scratch files, use tempfile"
)
MOST_CAUSES = 8


def chain_of(error: BaseException, handled: bool) -> Iterator[BaseException]:
    """The error and its causes. With `handled`, also the errors during whose handling they arose."""
    link: BaseException | None = error
    for _ in range(MOST_CAUSES):
        if link is None:
            return
        yield link
        link = link.__cause__ or (link.__context__ if handled and not link.__suppress_context__ else None)


def describe(error: BaseException) -> str:
    message = describe_one(error)
    for cause in list(chain_of(error, handled=True))[1:]:
        if (text_of_error(cause) or type(cause).__name__) not in message:
            message += f"; caused by {describe_one(cause)}"
    return message


def text_of_error(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def describe_one(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"SystemExit: a snippet cannot end the interpreter (exit status {error.code!r})"
    text = text_of_error(error)
    if isinstance(error, UnkeptError):
        return text
    if sys.platform == "emscripten":
        if isinstance(error, ModuleNotFoundError):
            text += f". {MORE_PACKAGES}"
        elif isinstance(error, OSError) and str(error.filename).startswith(("/", "..")):
            text += f". {MORE_FILES}"
    name = "KeyError" if isinstance(error, MissingColumn) else type(error).__name__
    return f"{name}: {text}" if text else name


def lines_of(error: BaseException) -> list[tuple[str, int]]:
    """Each file and line that it passed through, outermost first."""
    return [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]


def rejection_behind(error: BaseException) -> int | None:
    return next((vars(link)[REJECTION] for link in chain_of(error, False) if REJECTION in vars(link)), None)


def advice_on_retrying(error: BaseException) -> dict[str, Any]:
    advice: dict[str, Any] = {}
    for link in chain_of(error, handled=False):
        found = {"status": status_of(link), "retryAfter": wait_of(link)}
        if isinstance(retryable := read(link, "retryable"), bool):
            found["retryable"] = retryable
        advice = {key: value for key, value in found.items() if value is not None} | advice
    return advice


def read(holder: Any, *names: str) -> Any:
    """Any of them may be a property of the user's that fails."""
    with suppress(Exception):
        for name in names:
            holder = getattr(holder, name)
        return holder
    return None


def status_of(error: BaseException) -> int | None:
    """urllib and aiohttp have `status`, openai `status_code`, and requests and httpx a `response`."""
    found = [read(error, "status"), read(error, "status_code"), read(error, "response", "status_code")]
    return next((int(each) for each in found if isinstance(each, int) and 100 <= each < 600), None)


def wait_of(error: BaseException) -> float | str | None:
    """Milliseconds, or the header's text."""
    wait = read(error, "retry_after")
    with suppress(Exception):
        if isinstance(wait, datetime):
            wait -= datetime.now(wait.tzinfo)
        seconds = wait.total_seconds() if isinstance(wait, timedelta) else float(wait)
        if isfinite(seconds * 1000):
            return max(0.0, seconds * 1000)
    for headers in (read(error, "response", "headers"), read(error, "headers")):
        with suppress(Exception):
            return next(str(text) for name, text in headers.items() if name.lower() == "retry-after")
    return wait if isinstance(wait, str) else None
