"""When an expression may be evaluated before it is asked for. look-ahead.ts is the other end."""

import builtins
from collections.abc import Sequence
from typing import Any

from .frame import Frame
from .results import LARGE, is_pandas
from .row import Row
from .snippet import Snippet
from .syntax import PURE_FUNCTIONS
from .view import Table

PLAIN = frozenset({int, float, str, bool, type(None), list, tuple, dict, Table, Row})
PURE = {name: getattr(builtins, name) for name in PURE_FUNCTIONS}


def reads_plain_values(snippet: Snippet, own: dict[str, Any], around: dict[str, Any]) -> bool:
    for name in snippet.names:
        value = own[name] if name in own else around.get(name)
        if type(value) not in PLAIN and PURE.get(name) is not value and not is_pandas(value, "DataFrame"):
            return False
    return True


def few_rows_of(value: Any) -> tuple[Frame, Sequence[int]] | None:
    if type(value) is Row:
        return value._row_frame, [value._row_position]
    return (value._frame, value._positions) if type(value) is Table and 0 < len(value) < LARGE else None
