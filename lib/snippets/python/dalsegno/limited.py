"""What the built-in table, column and row have in common: they refuse the rest of pandas, helpfully."""

from collections.abc import Callable
from typing import Any, NoReturn

REAL_PANDAS = (
    "For real pandas, run with python: { executable } (--python PATH on the command line) "
    'or python: { packages: ["pandas"] }'
)


def refusal(what: str) -> Callable[..., NoReturn]:
    def refuse(self: "Limited", *_: Any) -> NoReturn:
        raise TypeError(self._lacks(what))

    return refuse


class Limited:
    """Left to Python, `table["a"] == 1` would be False, and `if table:` would mean what pandas forbids."""

    __slots__ = ()

    def _lacks(self, what: str) -> str:
        return f"the built-in {type(self).__name__.lower()} does not support {what}. {REAL_PANDAS}"

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(self._lacks(f"'{name}'"))

    def __copy__(self) -> "Limited":
        return self

    def __deepcopy__(self, _: object) -> "Limited":
        return self

    __setitem__ = __delitem__ = refusal("changes")
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = refusal("comparisons")
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = refusal("arithmetic")
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = __add__
    __neg__ = __abs__ = __round__ = __invert__ = __and__ = __or__ = __xor__ = __matmul__ = __add__

    def __bool__(self) -> bool:
        raise ValueError(f"the truth value of a {type(self).__name__.lower()} is ambiguous; test its len()")
