"""A restore lays out an outer loop's DataFrame anew, so a view of one is found by its columns."""

from itertools import pairwise
from typing import Any

import numpy


def address(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


def slice_of(column: Any, array: Any) -> list[int] | None:
    """The start, step and length at which the array lies in the column."""
    if array.ndim != 1 or array.dtype != column.dtype:
        return None
    stride = array.strides[0] if len(array) > 1 else column.strides[0]
    if not (column.strides[0] and stride):
        return None
    start, rest = divmod(address(array) - address(column), column.strides[0])
    step, more = divmod(stride, column.strides[0])
    is_within = all(0 <= at < len(column) for at in (start, start + step * (len(array) - 1)))
    return [start, step, len(array)] if is_within and not (rest or more) else None


def slice_across(columns: list[Any], array: Any) -> list[Any] | None:
    """For a row or a matrix: its columns, its slice of each, and the axis that runs across them."""
    for axis in range(array.ndim) if array.ndim <= 2 else ():
        if array.shape[axis] > len(columns):
            continue
        lines = numpy.atleast_2d(array).T if axis == array.ndim - 1 else array
        for first in columns:
            if found := slice_of(first, lines[0]):
                offset = address(lines[0]) - address(first)
                alike = {
                    address(each): at for at, each in enumerate(columns) if each.strides == first.strides
                }
                which = [alike.get(address(line) - offset) for line in lines]
                if None not in which:
                    return [which, *found, axis, array.ndim]
    return None


def stay_in_step(columns: list[Any], which: list[int]) -> bool:
    """Whether these will lie evenly apart after a restore, which puts all columns of a type side by side."""
    alike = [at for at, column in enumerate(columns) if column.dtype == columns[which[0]].dtype]
    return len({alike.index(after) - alike.index(before) for before, after in pairwise(which)}) <= 1


def view_across(columns: list[Any], parts: list[Any]) -> tuple[Any, bool]:
    """What `slice_across` described, and whether it is a view. The columns may no longer lie side by side."""
    which, start, step, length, axis, dimensions = parts
    lines = [columns[at][start::step][:length] for at in which]
    gaps = {address(after) - address(before) for before, after in pairwise(lines)}
    is_view = len(gaps) <= 1 and len({(id(owner_of(line)), line.strides) for line in lines}) == 1
    if is_view:
        strides = max(gaps, default=0), *lines[0].strides
        matrix = numpy.lib.stride_tricks.as_strided(lines[0], (len(lines), length), strides)
    else:
        matrix = numpy.stack(lines)
    return matrix[:, 0] if dimensions == 1 else matrix.T if axis else matrix, is_view


def owner_of(array: Any) -> Any:
    while getattr(array, "base", None) is not None:
        array = array.base
    return array
