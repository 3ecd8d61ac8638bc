"""One run of a `udf`: makes the user's class, and calls its methods in order."""

import sys
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from importlib.util import find_spec
from types import CodeType, ModuleType
from typing import Any

from . import pytexera
from .frame import Frame
from .json_text import write_json
from .module_call import Call
from .namespace import variables_among
from .saved import save
from .udf_rows import UdfRows
from .values import UnkeptError, type_name

MODULE = "dalsegno_udf"
#: Texera calls these to start a state outside a loop, or after the rows. Here no state can travel then.
UNSUPPORTED = ("produce_state_on_start", "produce_state_on_finish")

sys.modules["pytexera"] = pytexera
# Texera's Python has these two packages, and UDFs import `overrides` and `logger` from them too.
for package in ("overrides", "loguru"):
    if package not in sys.modules and find_spec(package) is None:
        sys.modules[package] = pytexera


def open_udf(call: Call, run: int, port: int) -> None:
    udf = call.held[run] = Udf(call.snippet.code)
    if call.variables is not None and udf.reads_state:
        call.changes.update(udf.change(variables_among(call.variables), port))


def finish_udf(call: Call, run: int, ports: list[int], keep: bool, columns: list[Any]) -> dict[str, Any]:
    inputs = list(zip(ports, call.frames, strict=True))
    rows = UdfRows(dict(inputs).get(0) if keep else None, columns)
    call.held.pop(run).run(inputs, call.present, rows)
    return rows.encode(call.reply)


class Udf:
    def __init__(self, code: CodeType) -> None:
        # `dataclasses` and `pickle` look a class's module up by its name.
        module = sys.modules[MODULE] = ModuleType(MODULE)
        exec(code, vars(module))
        kind = operator_class(vars(module))
        if issubclass(kind, pytexera.UDFTableOperator | pytexera.UDFBatchOperator):
            pytexera.real_pandas(f"the class {kind.__name__}")
        for name in UNSUPPORTED:
            if hasattr(kind, name):
                raise UnkeptError(f"{name} is not supported; inside a loop, process_state can set variables")
        self.operator = kind()
        self.operator.open()

    @property
    def reads_state(self) -> bool:
        return type(self.operator).process_state is not pytexera.UDFOperatorV2.process_state

    def change(self, variables: dict[str, Any], port: int) -> dict[str, Any]:
        """The variables to which `process_state` gives a new value."""
        # It gets copies, or what it changed in place would reach other branches.
        state = pytexera.State({name: copy_of(value) for name, value in variables.items()})
        before = {name: (value, saved_text(value)) for name, value in state.items()}
        after = self.operator.process_state(state, port)
        if after is None:
            return {}
        if not isinstance(after, Mapping) or not all(isinstance(name, str) for name in after):
            raise UnkeptError("process_state must return the state, a dict from name to value, or None")

        def is_new(name: str, value: Any) -> bool:
            if name not in before:
                return True
            given, text = before[name]
            return value is not given if text is None else saved_text(value) != text

        return {name: value for name, value in after.items() if is_new(name, value)}

    def run(self, inputs: list[tuple[int, Frame]], present: Callable[[Frame], Any], rows: UdfRows) -> None:
        for yielded in self.calls(inputs, present):
            if isinstance(yielded, Iterator | list):
                for item in yielded:
                    rows.add(item)
            elif yielded is not None:
                raise UnkeptError(f"a method returned a {type_name(yielded)}; it must yield its rows")
        self.operator.close()

    def calls(self, inputs: list[tuple[int, Frame]], present: Callable[[Frame], Any]) -> Iterator[Any]:
        operator = self.operator
        if isinstance(operator, pytexera.UDFSourceOperator):
            yield operator.produce()
            return
        for port, frame in inputs:
            if isinstance(operator, pytexera.UDFTableOperator):
                operator._udf_table = present(frame)
            elif isinstance(operator, pytexera.UDFBatchOperator):
                size, table = operator.BATCH_SIZE, present(frame)
                if type(size) is not int or size < 1:
                    raise UnkeptError(f"BATCH_SIZE must be a positive integer, but it is {size!r}")
                for start in range(0, frame.length, size):
                    yield operator.process_batch(
                        table.iloc[start : start + size].reset_index(drop=True), port
                    )
            else:
                columns = [cells.take(range(frame.length)) for cells in frame.columns.values()]
                for cells in zip(*columns, strict=True):
                    yield operator.process_tuple(pytexera.Tuple(zip(frame.columns, cells, strict=True)), port)
            yield operator.on_finish(port)


def operator_class(names: dict[str, Any]) -> type[pytexera.UDFOperatorV2]:
    """The class that the code defines. Its own base classes do not count."""
    defined = {
        value
        for value in names.values()
        if isinstance(value, type)
        and issubclass(value, pytexera.UDFOperatorV2)
        and value.__module__ == MODULE
    }
    leaves = [kind for kind in defined if not any(kind in other.__mro__[1:] for other in defined)]
    if len(leaves) == 1:
        return leaves[0]
    found = " and ".join(sorted(kind.__name__ for kind in leaves)) or "none"
    bases = "UDFOperatorV2, UDFTableOperator, UDFBatchOperator or UDFSourceOperator"
    raise UnkeptError(f"the code must define one class that extends {bases}, but it defines {found}")


def saved_text(value: Any) -> str | None:
    try:
        return write_json(save({"": value}))
    except UnkeptError:
        return None


def copy_of(value: Any) -> Any:
    """What cannot be saved could not be handed back either, so it is shared."""
    return value if saved_text(value) is None else deepcopy(value)
