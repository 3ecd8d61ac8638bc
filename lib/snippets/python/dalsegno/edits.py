"""JavaScript spells 1.0 as 1, and a tuple or an array as a list. An edit must not change the type by that."""

import sys
from contextlib import suppress
from decimal import Decimal
from typing import Any

from .results import is_pandas
from .values import SAFE_INTEGER, hashable


def typed_like(old: Any, new: Any) -> Any:
    """`new` in the type of `old`, at any depth, wherever that type holds it unchanged."""
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(old, numpy.ndarray | numpy.generic):
        return like_numpy(numpy, old, typed_like(old.tolist(), new))
    if isinstance(old, float) and type(new) is int and abs(new) <= SAFE_INTEGER:
        return float(new)
    if isinstance(old, Decimal) and type(new) in (int, float):
        return Decimal(repr(new))
    if isinstance(old, list | tuple | set | frozenset) and type(new) is list:
        return like_collection(old, new)
    if is_pandas(old, "Series") and type(new) is dict:
        labels = {str(label): label for label in old.index}
        items = {labels.get(key, key): item for key, item in new.items()}
        return type(old)(typed_like(old.to_dict(), items), name=old.name)
    if isinstance(old, dict) and type(new) is dict:
        keys = {str(key): key for key in old} | {key: key for key in old}
        edited = old.copy()
        edited.clear()
        for key, item in new.items():
            edited[keys.get(key, key)] = typed_like(old.get(keys.get(key, key)), item)
        return edited
    return new


def like_collection(old: Any, new: list[Any]) -> Any:
    before = list(old)
    # An item that is added is taken to be like the last.
    items = (
        [typed_like(before[min(at, len(before) - 1)], item) for at, item in enumerate(new)] if old else new
    )
    if isinstance(old, tuple):
        is_named = hasattr(old, "_make") and len(items) == len(old)
        return type(old)(*items) if is_named else tuple(items)
    if isinstance(old, set | frozenset):
        with suppress(TypeError):
            return type(old)(map(hashable, items))
    return items


def like_numpy(numpy: Any, old: Any, new: Any) -> Any:
    if not old.ndim or type(new) is not list:
        return new
    try:
        array = numpy.array(new)
    except ValueError:
        # Its rows differ in length.
        return new
    if array.dtype.kind != old.dtype.kind:
        # NumPy would make text of a number that stands beside text.
        return array if array.dtype.kind in "biuf" else new
    narrowed = array.astype(old.dtype)
    return narrowed if old.dtype.kind == "f" or (narrowed == array).all() else array
