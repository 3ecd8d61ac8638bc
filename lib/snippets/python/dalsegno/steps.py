"""`@step`. A call waits here while the run looks it up or attempts it. step-calls.ts is the other end."""

import inspect
import json
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from math import isfinite
from typing import Any

from .digest import digest_of
from .evaluator import Evaluator, Wire
from .failures import REJECTION, advice_on_retrying, describe
from .interrupts import Interrupted, interruptible, shielded
from .json_text import write_json
from .quotas import Quota
from .saved import Restorer, Saver
from .saved_objects import Surroundings
from .snippet import text_of
from .values import UnkeptError


class StepError(Exception):
    """The run refused a call, or its failure was none of the function's own."""


class RunEnded(BaseException):
    """As when the budget is spent. No Exception, so that `except Exception` lets it through."""


@dataclass(frozen=True)
class CurrentCall:
    key: str
    attempt: int
    last_error: BaseException | None


class Line:
    """The way from a snippet to its run."""

    def __init__(self) -> None:
        self.evaluator: Evaluator | None = None
        self.exchange: Callable[[str], str] | None = None
        self.owner = (0, 0)
        self.current: CurrentCall | None = None

    def connect(self, evaluator: Evaluator, exchange: Callable[[str], str] | None) -> None:
        self.evaluator, self.exchange = evaluator, exchange
        self.owner = os.getpid(), threading.get_ident()

    def open_for(self, name: str) -> Evaluator:
        if not self.evaluator or not self.exchange:
            raise MisuseError(f"the step {name!r} needs Node: in a browser, Python cannot wait for the run")
        if self.current:
            raise MisuseError(f"a step cannot call a step, and {name!r} was called within one")
        if self.owner != (os.getpid(), threading.get_ident()):
            raise MisuseError(f"the step {name!r} must be called on the snippet's own thread and process")
        return self.evaluator

    def say(self, message: Wire) -> list[Any]:
        assert self.exchange
        return list(json.loads(self.exchange(write_json(message)))[0])


class MisuseError(UnkeptError):
    """Another attempt would fail in the same way."""

    retryable = False


line = Line()


def current_call() -> CurrentCall:
    """Within a step: the call's idempotency `key`, its `attempt` from 1, and the `last_error`."""
    if not line.current:
        raise MisuseError("current_call() is for use within a step")
    return line.current


def step(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Makes a function a step: `@step`, or `@step(retry=3, version=2)`."""
    if function is None:
        return partial(step, **options)
    made = Step(function, **options)

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        return made.call(args, keywords)

    return call


class Step:
    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        retry: int | dict[str, Any] | None = None,
        timeout: float | str | None = None,
        quota: Quota | list[Quota] | None = None,
        cost: Callable[[Any], float] | None = None,
        version: int | str | None = None,
        max_age: float | str | None = None,
    ) -> None:
        if not inspect.isroutine(function) or inspect.iscoroutinefunction(function):
            raise MisuseError('a step is a function that is not async; give a name as @step(name="...")')
        self.function = function
        self.name = name or function.__qualname__.replace("<locals>.", "")
        if "<lambda>" in self.name:
            raise MisuseError('a lambda needs a name to be a step: step(lambda ..., name="...")')
        self.quotas = [] if quota is None else quota if isinstance(quota, list | tuple) else [quota]
        if not all(isinstance(each, Quota) for each in self.quotas):
            raise MisuseError(f"the quota of the step {self.name!r} must be what quota() gives, or a list")
        self.cost = cost
        given = {"retry": retry, "timeout": timeout, "version": version, "maxAge": max_age}
        self.options = {key: value for key, value in given.items() if value is not None}
        self.signature = inspect.signature(function)
        inner = inspect.unwrap(function)
        self.text = text_of(inner)
        self.globals: dict[str, Any] = getattr(inner, "__globals__", {})
        if line.evaluator:
            line.evaluator.news["steps"] = True

    def call(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        evaluator = line.open_for(self.name)
        bound = self.signature.bind(*args, **keywords)
        bound.apply_defaults()
        request = {
            "name": self.name,
            "text": self.text,
            "options": self.options,
            "quotas": [each(*args, **keywords) for each in self.quotas],
            "argument": self.digest(bound.arguments),
            "row": evaluator.row,
        }
        around = evaluator.surroundings({**evaluator.base, **self.readable()})
        saved = self.converse(request, partial(self.function, *args, **keywords), around)
        try:
            return Restorer(evaluator.present, around).unpack(json.loads(saved))
        except Exception as error:
            raise MisuseError(f"cannot restore the result of the step {self.name!r}: {error}") from None

    def readable(self) -> dict[str, Any]:
        outer = self.globals.get("__builtins__")
        return {**(outer if isinstance(outer, dict) else {}), **self.globals}

    def digest(self, arguments: dict[str, Any]) -> str:
        digests = {}
        for name, value in arguments.items():
            try:
                digests[name] = digest_of(value)
            except (UnkeptError, RecursionError) as error:
                raise MisuseError(
                    f"the step {self.name!r} cannot tell its argument {name!r} from another: {error}; "
                    "pass data, and let the step read clients from setup"
                ) from None
        return digest_of(digests)

    @shielded
    def converse(self, request: Wire, work: Callable[[], Any], around: Surroundings) -> str:
        raised: BaseException | None = None
        word = line.say({"step": request})
        while word[0] == "attempt":
            _, key, number, last = word
            line.current = CurrentCall(key, number, last and error_of(last, raised))
            try:
                outcome = {"value": self.attempt(work, around)}
            except BaseException as error:
                raised = error
                outcome = {"error": {"message": describe(error), **advice_on_retrying(error)}}
            finally:
                line.current = None
            word = line.say(outcome)
        if word[0] == "returned":
            return str(word[1])
        if word[0] != "rejected":
            raise Interrupted
        rejection = error_of(word[1], raised)
        vars(rejection)[REJECTION] = word[2]
        raise rejection

    @interruptible
    def attempt(self, work: Callable[[], Any], around: Surroundings) -> Wire:
        result = work()
        try:
            saved = write_json(Saver(around).pack(result))
        except (UnkeptError, RecursionError) as error:
            raise MisuseError(f"cannot keep the result of the step {self.name!r}: {error}") from None
        return {"saved": saved, "cost": self.cost_of(result)}

    def cost_of(self, result: Any) -> float | str:
        """Text if it is no number. The run then keeps what was paid for, and fails."""
        try:
            cost = float(self.cost(result)) if self.cost else 0
        except Exception as error:
            return describe(error)
        return cost if isfinite(cost) else str(cost)


def error_of(wire: list[str], raised: BaseException | None) -> BaseException:
    kind, message = wire
    if kind == "raised" and raised:
        return raised
    return {"timeout": TimeoutError, "fatal": RunEnded}.get(kind, StepError)(message)
