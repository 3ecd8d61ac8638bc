"""Keeps numpy arrays that share memory so, and the columns of DataFrames and Series among them."""

from bisect import bisect
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy

from .saved_arrays import copies_on_write, memory_in
from .saved_columns import address, slice_across, slice_of, stay_in_step
from .values import UnkeptError

OUTER = object()
COPY_IT = "it shares its memory with another array in a way that cannot be stored; take a .copy() of it"


class Member(NamedTuple):
    start: int
    end: int
    array: Any
    #: The DataFrame or Series that it is a column of, None, or OUTER for an outer loop's array.
    holder: Any


class Span(NamedTuple):
    start: int
    end: int
    #: None if the sharing cannot be kept.
    memory: Any
    members: list[Member]


def member_of(array: Any, holder: Any) -> Member:
    reaches = [(length - 1) * stride for length, stride in zip(array.shape, array.strides, strict=True)]
    start = address(array) + sum(reach for reach in reaches if reach < 0)
    return Member(start, start + sum(map(abs, reaches)) + array.itemsize, array, holder)


def overlapping(members: list[Member]) -> Iterator[list[Member]]:
    group: list[Member] = []
    end = 0
    for member in sorted(members, key=lambda member: member.start):
        if group and member.start >= end:
            yield group
            group = []
        group.append(member)
        end = max(end, member.end)
    if group:
        yield group


def is_linkable(array: Any, holder: Any) -> bool:
    """An index never changes."""
    is_column = holder is not None and holder is not OUTER
    return array.size > 0 and not (is_column and not hasattr(holder, "iloc"))


def views_table(arrays: list[tuple[Any, Any]], table: Any) -> bool:
    """Whether a later change to the loop's table could show in one of the arrays."""
    if not hasattr(type(table), "dtypes") or copies_on_write():
        return False
    columns = memory_in(table)
    linkable = [array for array, holder in arrays if is_linkable(array, holder)]
    return any(numpy.may_share_memory(array, column) for array in linkable for column in columns)


def linked(group: list[Member]) -> list[Member]:
    """Where pandas copies on writing, its objects do not see each other's changes, so one is enough."""
    tables = [member.holder for member in group if hasattr(member.holder, "iloc")]
    if not tables or not copies_on_write():
        return group
    first = max(tables, key=lambda table: table.ndim)
    return [member for member in group if member.holder is first or not hasattr(member.holder, "iloc")]


def span_of(group: list[Member]) -> Span:
    start, end = group[0].start, max(member.end for member in group)
    outer = [member for member in group if member.holder is OUTER]
    has_objects = group[0].array.dtype.hasobject
    if outer:
        whole = (each.array for each in outer if (each.start, each.end) == (start, end))
        # Objects are restored in C's order.
        memory = next((array for array in whole if array.flags["C" if has_objects else "FORC"]), None)
    else:
        # The members overlap, so there is no gap in this, and the span keeps them alive.
        cell = numpy.dtype(object if has_objects else "u1")
        shape = ((end - start) // cell.itemsize,)
        interface = {"data": (start, True), "shape": shape, "typestr": cell.str, "version": 3}
        memory = numpy.asarray(SimpleNamespace(__array_interface__=interface))
    return Span(start, end, memory, group)


class Views:
    def __init__(self, arrays: list[tuple[Any, Any]], outer: list[Any]) -> None:
        self.tables = [
            (labelled, memory_in(labelled)) for labelled in outer if hasattr(type(labelled), "iloc")
        ]
        self.outer = [array for array in outer if type(array) is numpy.ndarray]
        found = [self.in_columns(array, holder) for array, holder in arrays]
        self.has_columns = any(found)
        apart = [each for each, parts in zip(arrays, found, strict=True) if parts is None]
        everything = [*apart, *[(array, OUTER) for array in self.outer]]
        members = [member_of(array, holder) for array, holder in everything if is_linkable(array, holder)]
        self.spans = []
        for group in map(linked, overlapping(members)):
            owners = {id(member.array if member.holder is None else member.holder) for member in group}
            if len(owners) > 1:
                self.spans.append(span_of(group))
        self.starts = [span.start for span in self.spans]

    def __bool__(self) -> bool:
        return bool(self.spans) or self.has_columns

    def in_columns(self, array: Any, holder: Any) -> tuple[str, list[Any]] | None:
        if not is_linkable(array, holder) or (holder is not None and copies_on_write()):
            return None
        sharing = []
        for labelled, columns in self.tables:
            near = [which for which, column in enumerate(columns) if numpy.may_share_memory(array, column)]
            for which in near:
                if found := slice_of(columns[which], array):
                    return "column", [labelled, which, *found]
            if near:
                sharing.append((labelled, columns))
        if not sharing or any(numpy.may_share_memory(array, other) for other in self.outer):
            return None
        for labelled, columns in sharing:
            if (across := slice_across(columns, array)) and stay_in_step(columns, across[0]):
                return "columns", [labelled, *across]
        return "refused", []

    def take_apart(self, array: Any, holder: Any) -> tuple[str, list[Any]] | None:
        """Nothing, for an array that is saved by itself."""
        found = self.in_columns(array, holder)
        if found and found[0] == "refused":
            raise UnkeptError(COPY_IT)
        return found or self.in_span(array, holder)

    def in_span(self, array: Any, holder: Any) -> tuple[str, list[Any]] | None:
        if not self.spans:
            return None
        span = self.spans[bisect(self.starts, address(array)) - 1]
        if not span.start <= address(array) < span.end or array is span.memory:
            return None
        if not is_linkable(array, holder) or all(member.holder is not holder for member in span.members):
            return None
        if span.memory is None:
            if holder is None:
                raise UnkeptError(COPY_IT)
            return None
        writeable = holder is not None or array.flags.writeable
        offset = address(array) - span.start
        return "view", [span.memory, array.dtype.str, array.shape, array.strides, offset, writeable]
