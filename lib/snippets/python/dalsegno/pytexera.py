"""What a `udf` imports as `pytexera`: the names that a Python UDF written for Apache Texera expects."""

import builtins
import sys
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, Dict, List, Optional, TypeVar, Union  # noqa: UP035

from .namespace import variables_among
from .udf_state import copy_of
from .udf_tuple import Tuple, real_pandas

__all__ = [
    "Any",
    "AttributeType",
    "Batch",
    "BatchLike",
    "Dict",
    "Iterator",
    "List",
    "Optional",
    "State",
    "Table",
    "TableLike",
    "Tuple",
    "TupleLike",
    "UDFBatchOperator",
    "UDFOperatorV2",
    "UDFSourceOperator",
    "UDFTableOperator",
    "Union",
    "logger",
    "overrides",
]

T = TypeVar("T")
TupleLike = TableLike = BatchLike = Any


def overrides(method: T) -> T:
    return method


class Logger:
    """Prints at every level. As in loguru, further arguments fill the message's braces."""

    def info(self, message: object, *values: object, **named: object) -> None:
        print(str(message).format(*values, **named) if values or named else message, file=sys.stderr)

    trace = debug = success = warning = error = critical = exception = info


logger = Logger()


class DataFrames(type):
    """Its classes stand for pandas' DataFrame, which may not be there to inherit from."""

    def __call__(cls, rows: Any) -> Any:
        return cls.from_tuple_likes(rows)

    def from_tuple_likes(cls, rows: Any) -> Any:
        real_pandas(cls.__name__)
        from .udf_tables import table_from

        return table_from(rows)

    def __instancecheck__(cls, value: object) -> bool:
        return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


class Table(metaclass=DataFrames):
    pass


class Batch(metaclass=DataFrames):
    pass


class AttributeType(Enum):
    STRING = 1
    INT = 2
    LONG = 3
    BOOL = 4
    DOUBLE = 5
    TIMESTAMP = 6
    BINARY = 7


class State(dict[str, Any]):
    """The variables of the loops around the operator, by name."""

    def add(self, name: str, value: Any, _type: object = None) -> None:
        self[name] = value


def join_state(names: dict[str, Any]) -> None:
    """Given a loop's `globals()`, lays the state from before the loop over its variables."""
    around = variables_among(names["__builtins__"])
    for name, value in around.items():
        if name not in ("table", "attempt") and value is not getattr(builtins, name, builtins):
            names[name] = copy_of(value)


class UDFOperatorV2:
    #: The variables of every loop around the operator.
    loop_variables: Mapping[str, Any]
    #: The operator's property of that name.
    arguments: Mapping[str, Any]

    def open(self) -> None:
        pass

    def produce_state_on_start(self, port: int) -> Mapping[str, Any] | None:
        return None

    def produce_state_on_finish(self, port: int) -> Mapping[str, Any] | None:
        return None

    def process_state(self, state: State, port: int) -> Mapping[str, Any] | None:
        return state

    def process_tuple(self, tuple_: Tuple, port: int) -> Iterator[Any]:
        raise NotImplementedError(f"{type(self).__name__} must define process_tuple")

    def on_finish(self, port: int) -> Iterator[Any]:
        yield None

    def close(self) -> None:
        pass


class UDFTableOperator(UDFOperatorV2):
    #: The table of the port at hand.
    _udf_table: Any

    def process_table(self, table: Any, port: int) -> Iterator[Any]:
        raise NotImplementedError(f"{type(self).__name__} must define process_table")

    def on_finish(self, port: int) -> Iterator[Any]:
        return self.process_table(self._udf_table, port)


class UDFBatchOperator(UDFOperatorV2):
    BATCH_SIZE: int = 10

    def process_batch(self, batch: Any, port: int) -> Iterator[Any]:
        raise NotImplementedError(f"{type(self).__name__} must define process_batch")


class UDFSourceOperator(UDFOperatorV2):
    def produce(self) -> Iterator[Any]:
        raise NotImplementedError(f"{type(self).__name__} must define produce")
