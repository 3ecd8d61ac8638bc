"""What an operator's own module is given. module-call.ts is the other end."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .frame import Frame
from .results import Reply
from .snippet import Snippet


@dataclass
class Call:
    snippet: Snippet
    #: The builtins, and the names of `setup`.
    base: dict[str, Any]
    #: None without a scope.
    variables: dict[str, Any] | None
    frames: list[Frame]
    present: Callable[[Frame], Any]
    reply: Reply
    #: For the function to fill with the variables that it sets.
    changes: dict[str, Any] = field(default_factory=dict)
