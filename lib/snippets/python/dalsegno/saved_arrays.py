"""Takes numpy's and pandas' values apart into what saved.py can write, and puts them together again."""

import sys
from contextlib import suppress
from typing import Any

import numpy

from .format_2 import come_loose
from .saved_columns import view_across
from .values import UnkeptError, type_name


def copies_on_write() -> bool:
    pandas = sys.modules.get("pandas")
    return (
        not pandas or int(pandas.__version__.split(".")[0]) >= 3 or pandas.options.mode.copy_on_write is True
    )


def take_array_apart(value: Any) -> tuple[str, list[Any]]:
    if type(value) is numpy.ndarray or isinstance(value, numpy.generic):
        array = numpy.asarray(value)
        if array.dtype.kind == "O":
            return "objects", [array.shape, list(array.ravel())]
        if array.dtype.kind in "biufcmMSU":
            tag = "ndarray" if array is value else "numpy scalar"
            # A view of it, in an inner loop, counts on the order of its memory.
            order = ["F"] if numpy.isfortran(array) else []
            return tag, [array.dtype.str, array.shape, array.tobytes(*order), *order]
    elif type(value) is numpy.random.RandomState:
        return "RandomState", [value.get_state(legacy=False)]
    elif type(value) is numpy.random.Generator:
        bits = value.bit_generator
        # `spawn` goes by the seed, not by the state.
        return "Generator", [bits.state, getattr(getattr(bits, "seed_seq", None), "state", {})]
    elif not type(value).__module__.startswith("numpy") and (found := take_pandas_apart(value)):
        return found
    raise UnkeptError(f"a value of type {type_name(value)} cannot be saved")


def take_pandas_apart(value: Any) -> tuple[str, list[Any]] | None:
    import pandas

    if value is pandas.NA or value is pandas.NaT:
        return "missing", [value is pandas.NA]
    if isinstance(value, pandas.Timestamp):
        return "Timestamp", [value.to_datetime64(), value.tz]
    if isinstance(value, pandas.Timedelta):
        return "Timedelta", [value.to_timedelta64()]
    if isinstance(value, pandas.DataFrame):
        arrays = [array_in(column) for _, column in value.items()]
        return "DataFrame", [value.index, value.columns, arrays, *filter(None, [value.attrs])]
    if isinstance(value, pandas.Series):
        return "Series", [array_in(value), value.index, value.name, *filter(None, [value.attrs])]
    if isinstance(value, pandas.RangeIndex):
        return "RangeIndex", [value.start, value.stop, value.step, value.name]
    if isinstance(value, pandas.MultiIndex):
        return "MultiIndex", [[value.get_level_values(level) for level in range(value.nlevels)]]
    if isinstance(value, pandas.Index):
        return "Index", [array_in(value), value.name, *frequency_of(value)]
    if isinstance(value, pandas.Categorical):
        return "Categorical", [*memory_of(value), value.categories, value.ordered]
    if isinstance(value, pandas.arrays.DatetimeArray):
        return "DatetimeArray", [*memory_of(value), value.tz]
    if isinstance(
        value, pandas.arrays.IntegerArray | pandas.arrays.FloatingArray | pandas.arrays.BooleanArray
    ):
        return "masked", [type(value).__name__, *memory_of(value)]
    if type(value) is pandas.arrays.StringArray and value.dtype.na_value is pandas.NA:
        return "StringArray", memory_of(value)
    if isinstance(getattr(value, "dtype", None), pandas.StringDtype):
        return "strings", [str(value.dtype), list(value.to_numpy(object, na_value=None))]
    return None


def frequency_of(index: Any) -> list[Any]:
    """By its name, unless that leaves something out, such as a calendar's holidays."""
    from pandas.tseries.frequencies import to_offset

    if getattr(index, "freq", None) is None or index.dtype.kind not in "mM":
        return []
    with suppress(ValueError):
        if to_offset(index.freqstr) == index.freq:
            return [index.freqstr]
    return [index.freq]


def array_in(labelled: Any) -> Any:
    """A view of its own, since pandas 2 gives out one array again and again."""
    if isinstance(labelled.dtype, numpy.dtype):
        return labelled.to_numpy().view()
    return labelled.array[:]


def memory_of(column: Any) -> list[Any]:
    """Views of the numpy arrays that hold a column's cells. Arrow's memory never changes, so it has none."""
    if type(column) is numpy.ndarray:
        return [column]
    parts = (getattr(column, name, None) for name in ("_data", "_mask", "_ndarray"))
    return [part.view() for part in parts if isinstance(part, numpy.ndarray)]


def memory_in(labelled: Any) -> list[Any]:
    columns = [labelled] if labelled.ndim == 1 else [column for _, column in labelled.items()]
    return [array for column in columns for array in memory_of(array_in(column))]


def build_array(tag: str, parts: list[Any], name: str) -> Any:
    """`name` is the variable's."""
    if tag == "loose":
        return come_loose(build_array(parts[0], parts[1:], name), name)
    if tag == "columns":
        array, is_view = view_across(memory_in(parts[0]), parts[1:])
        return array if is_view else come_loose(array, name)
    if tag == "objects":
        shape, items = parts
        return numpy.fromiter(items, object, len(items)).reshape(shape).copy()
    if tag in ("ndarray", "numpy scalar"):
        dtype, shape, data, order = [*parts, "C"][:4]
        array = numpy.frombuffer(data, dtype).reshape(shape, order=order).copy(order)
        return array if tag == "ndarray" else array[()]
    if tag == "view":
        return build_view(*parts)
    if tag == "column":
        labelled, which, start, step, length = parts
        return memory_in(labelled)[which][start::step][:length]
    if tag in ("RandomState", "Generator"):
        return build_generator(tag, *parts)
    return build_pandas(tag, parts)


def build_view(memory: Any, dtype: str, shape: Any, strides: Any, offset: int, writeable: bool) -> Any:
    if not numpy.dtype(dtype).hasobject:
        view = numpy.ndarray(shape, dtype, memory.ravel("K").view("u1"), offset, strides)
    elif memory.dtype.kind != "O" or any(step % memory.itemsize for step in (offset, *strides)):
        raise ValueError("a view of objects must lie on objects")
    else:
        # Objects have no buffer, so numpy checks the bounds on one of the same size.
        numpy.ndarray(shape, numpy.intp, numpy.empty(memory.size, numpy.intp), offset, strides)
        view = numpy.lib.stride_tricks.as_strided(memory.ravel()[offset // memory.itemsize :], shape, strides)
    if not writeable:
        view.flags.writeable = False
    return view


def build_generator(tag: str, state: dict[str, Any], seed: dict[str, Any] | None = None) -> Any:
    kinds = {kind.__name__: kind for kind in numpy.random.BitGenerator.__subclasses__()}
    bits = kinds[state["bit_generator"]](numpy.random.SeedSequence(**seed or {}))
    if tag == "Generator":
        bits.state = state
        return numpy.random.Generator(bits)
    generator = numpy.random.RandomState(bits)
    generator.set_state(state)
    return generator


def build_pandas(tag: str, parts: list[Any]) -> Any:
    import pandas

    def zoned(instants: Any, zone: Any) -> Any:
        return instants.tz_localize("UTC").tz_convert(zone) if zone else instants

    def datetimes(instants: Any, zone: Any) -> Any:
        plain = pandas.array(instants, copy=False)
        return plain.view(pandas.DatetimeTZDtype(plain.unit, zone)) if zone else plain

    def series(array: Any, index: Any = None, name: Any = None, attrs: Any = ()) -> Any:
        made = pandas.Series(array, index, array.dtype, name, copy=not is_view(array))
        made.attrs = dict(attrs)
        return made

    def labels(array: Any, name: Any, frequency: Any = None) -> Any:
        made = pandas.Index(array, array.dtype, name=name, tupleize_cols=False)
        return made if frequency is None else type(made)(made, freq=frequency)

    def is_view(array: Any) -> bool:
        if type(array) is numpy.ndarray:
            return array.base is not None
        return not copies_on_write() and bool(memory_of(array))

    def dataframe(index: Any, columns: Any, arrays: list[Any], attrs: Any = ()) -> Any:
        unlabelled = dict(enumerate(map(series, arrays)))
        made = pandas.DataFrame(unlabelled, pandas.RangeIndex(len(index)), copy=not any(map(is_view, arrays)))
        made.index, made.columns, made.attrs = index, columns, dict(attrs)
        return made

    masked = {
        name: getattr(pandas.arrays, name) for name in ("IntegerArray", "FloatingArray", "BooleanArray")
    }
    builders: dict[str, Any] = {
        "missing": lambda is_na: pandas.NA if is_na else pandas.NaT,
        "Timestamp": lambda instant, zone: zoned(pandas.Timestamp(instant), zone),
        "Timedelta": pandas.Timedelta,
        "DataFrame": dataframe,
        "Series": series,
        "RangeIndex": lambda start, stop, step, name: pandas.RangeIndex(start, stop, step, name=name),
        "MultiIndex": pandas.MultiIndex.from_arrays,
        "Index": labels,
        "Categorical": pandas.Categorical.from_codes,
        "DatetimeArray": datetimes,
        "masked": lambda kind, values, mask: masked[kind](values, mask),
        "StringArray": pandas.arrays.StringArray,
        "strings": lambda dtype, items: pandas.array(items, dtype),
    }
    return builders[tag](*parts)
