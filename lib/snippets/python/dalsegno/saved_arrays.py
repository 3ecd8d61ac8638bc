"""Takes numpy's and pandas' values apart into what saved.py can write, and puts them together again."""

from typing import Any

import numpy

from .values import UnkeptError, type_name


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
        return "DataFrame", [value.index, value.columns, [array_in(column) for _, column in value.items()]]
    if isinstance(value, pandas.Series):
        return "Series", [array_in(value), value.index, value.name]
    if isinstance(value, pandas.RangeIndex):
        return "RangeIndex", [value.start, value.stop, value.step, value.name]
    if isinstance(value, pandas.MultiIndex):
        return "MultiIndex", [[value.get_level_values(level) for level in range(value.nlevels)]]
    if isinstance(value, pandas.Index):
        return "Index", [array_in(value), value.name]
    if isinstance(value, pandas.Categorical):
        return "Categorical", [value.codes, value.categories, value.ordered]
    if isinstance(value, pandas.arrays.DatetimeArray):
        return "DatetimeArray", [numpy.asarray(value.tz_convert(None) if value.tz else value), value.tz]
    if isinstance(
        value, pandas.arrays.IntegerArray | pandas.arrays.FloatingArray | pandas.arrays.BooleanArray
    ):
        filled = value.to_numpy(value.dtype.numpy_dtype, na_value=value.dtype.type(0))
        return "masked", [type(value).__name__, filled, value.isna()]
    if isinstance(getattr(value, "dtype", None), pandas.StringDtype):
        return "strings", [str(value.dtype), list(value.to_numpy(object, na_value=None))]
    return None


def array_in(labelled: Any) -> Any:
    """A view of its own, since pandas 2 gives out one array again and again."""
    return labelled.to_numpy().view() if isinstance(labelled.dtype, numpy.dtype) else labelled.array


def build_array(tag: str, parts: list[Any]) -> Any:
    if tag == "objects":
        shape, items = parts
        return numpy.fromiter(items, object, len(items)).reshape(shape)
    if tag in ("ndarray", "numpy scalar"):
        dtype, shape, data, order = [*parts, "C"][:4]
        array = numpy.frombuffer(data, dtype).reshape(shape, order=order).copy(order)
        return array if tag == "ndarray" else array[()]
    if tag == "view":
        return build_view(*parts)
    if tag in ("RandomState", "Generator"):
        return build_generator(tag, *parts)
    return build_pandas(tag, parts)


def build_view(memory: Any, dtype: str, shape: Any, strides: Any, offset: int, writeable: bool) -> Any:
    if numpy.dtype(dtype).hasobject:
        raise ValueError("a view cannot hold objects")
    view = numpy.ndarray(shape, dtype, memory.ravel("K").view("u1"), offset, strides)
    view.flags.writeable = writeable and view.flags.writeable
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

    def series(array: Any, index: Any = None, name: Any = None) -> Any:
        return pandas.Series(array, index, array.dtype, name, copy=not is_view(array))

    def is_view(array: Any) -> bool:
        return type(array) is numpy.ndarray and array.base is not None and not array.dtype.hasobject

    def dataframe(index: Any, columns: Any, arrays: list[Any]) -> Any:
        unlabelled = dict(enumerate(map(series, arrays)))
        made = pandas.DataFrame(unlabelled, pandas.RangeIndex(len(index)), copy=not any(map(is_view, arrays)))
        made.index, made.columns = index, columns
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
        "Index": lambda array, name: pandas.Index(array, array.dtype, name=name, tupleize_cols=False),
        "Categorical": pandas.Categorical.from_codes,
        "DatetimeArray": lambda instants, zone: zoned(pandas.array(instants), zone),
        "masked": lambda kind, values, mask: masked[kind](values, mask),
        "strings": lambda dtype, items: pandas.array(items, dtype),
    }
    return builders[tag](*parts)
