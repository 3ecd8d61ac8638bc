"""A limit that the calls of several steps share. The run enforces it."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .snippet import place_of


@dataclass(frozen=True)
class Quota:
    id: str
    limits: dict[str, Any]
    weigh: Callable[..., float] | None

    def __call__(self, *args: Any, **keywords: Any) -> dict[str, Any]:
        """What a call with these arguments takes of it."""
        weight = float(self.weigh(*args, **keywords)) if self.weigh else 1
        return {"id": self.id, "limits": self.limits, "weight": weight}


def quota(
    *,
    count: float | None = None,
    per: float | str | None = None,
    concurrency: int | None = None,
    weigh: Callable[..., float] | None = None,
    name: str | None = None,
) -> Quota:
    """Each lane and thread makes its own object, so a quota is known by its name, or else by its line."""
    given = {"count": count, "per": per, "concurrency": concurrency}
    limits = {key: limit for key, limit in given.items() if limit is not None}
    caller = sys._getframe(1)
    place = place_of(caller.f_code.co_filename)
    return Quota(f"{name or f'{place}:{caller.f_lineno}'} {limits}", limits, weigh)
