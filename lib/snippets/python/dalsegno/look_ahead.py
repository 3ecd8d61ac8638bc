"""When an expression may be evaluated before it is asked for. look-ahead.ts is the other end."""

import builtins
from collections.abc import Sequence
from typing import Any

from .frame import Frame
from .results import LARGE, is_pandas
from .row import Fields, Row
from .snippet import Snippet
from .syntax import PURE_FUNCTIONS
from .view import Table

PLAIN = frozenset({int, float, str, bool, type(None), Table, Row})
PURE = {name: getattr(builtins, name) for name in PURE_FUNCTIONS}
#: To look through more would cost what the trip does.
MOST_ITEMS = 200


def reads_plain_values(snippet: Snippet, own: dict[str, Any], around: dict[str, Any]) -> bool:
    """Anything else, however deep it lies, could be used up like an iterator, or run code of the user's."""
    for name in snippet.names:
        value = own[name] if name in own else around.get(name)
        if type(value) in PLAIN or PURE.get(name) is value:
            continue
        # A DataFrame's cells can be anything.
        if not (name in snippet.picked_from if is_dataframe(value) else holds_plain_values(value)):
            return False
    return True


def is_dataframe(value: Any) -> bool:
    return is_pandas(value, "DataFrame") and type(value).__module__.startswith(("pandas", "dalsegno"))


def holds_plain_values(root: Any) -> bool:
    values = [root]
    for value in values:
        if type(value) in PLAIN:
            continue
        if type(value) not in (list, tuple, dict, Fields) or len(values) + len(value) > MOST_ITEMS:
            return False
        values += value.items() if isinstance(value, dict) else value
    return True


def few_rows_of(value: Any) -> tuple[Frame, Sequence[int]] | None:
    if type(value) is Row:
        return value._row_frame, [value._row_position]
    return (value._frame, value._positions) if type(value) is Table and 0 < len(value) < LARGE else None
