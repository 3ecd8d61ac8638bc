"""One run of a `udf`: makes the user's class, and calls its methods in order."""

import ast
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from types import MappingProxyType, ModuleType
from typing import Any

from . import pytexera
from .frame import Frame
from .module_call import Call
from .udf_check import problems
from .udf_pickles import Pickles
from .udf_rows import UdfRows, is_binary
from .udf_state import LoopVariables, changes_in
from .udf_tuple import real_pandas
from .values import UnkeptError, type_name

MODULE = "dalsegno_udf"
#: A UDF gets pandas' own rows, as in Texera.
EXACT_ROWS = False

sys.modules["pytexera"] = pytexera
# Texera's Python has these two packages, and UDFs import `overrides` and `logger` from them too.
for package in ("overrides", "loguru"):
    if package not in sys.modules and find_spec(package) is None:
        sys.modules[package] = pytexera


def check(tree: ast.Module) -> None:
    for message, line in problems(tree):
        raise SyntaxError(message, (None, line, None, None))


def run(
    call: Call,
    ports: list[int],
    kept: int | None,
    columns: list[Any],
    arguments: dict[str, Any],
    key: list[int] | None,
    in_loop: bool,
) -> dict[str, Any]:
    inputs = list(zip(ports, call.frames, strict=True))
    pickles = Pickles(bytes(key) if key else None)
    rows = UdfRows(None if kept is None else dict(inputs).get(kept), columns, pickles)
    variables = call.variables or {}

    # `dataclasses` and `pickle` look a class's module up by its name.
    module = sys.modules[MODULE] = ModuleType(MODULE)
    vars(module)["__builtins__"] = call.base
    exec(call.snippet.code, vars(module))
    operator = operator_class(vars(module))()
    for name, value in (
        ("loop_variables", LoopVariables(variables)),
        ("arguments", MappingProxyType(arguments)),
    ):
        # The class may have a use of its own for the name.
        if not hasattr(operator, name):
            setattr(operator, name, value)
    operator.open()

    published: dict[str, Any] = {}

    def publish(method: str, port: int) -> None:
        published.update(changes_in(getattr(operator, method)(port), variables | published, method))

    for port in ports:
        publish("produce_state_on_start", port)
    if reads_state(operator) and (in_loop or variables):
        state = operator.process_state(pytexera.State(LoopVariables(variables)), ports[0])
        published.update(changes_in(state, variables, "process_state"))
    for port, frame in inputs:
        for yielded in calls(operator, port, frame, pickles):
            if isinstance(yielded, Iterator | list):
                for item in yielded:
                    rows.add(item)
            elif yielded is not None:
                raise UnkeptError(f"a method returned a {type_name(yielded)}; it must yield its rows")
        publish("produce_state_on_finish", port)
        if isinstance(operator, pytexera.UDFSourceOperator):
            break
    operator.close()
    call.changes.update(published)
    return rows.encode(call.reply)


def reads_state(operator: pytexera.UDFOperatorV2) -> bool:
    return type(operator).process_state is not pytexera.UDFOperatorV2.process_state


def calls(operator: pytexera.UDFOperatorV2, port: int, frame: Frame, pickles: Pickles) -> Iterator[Any]:
    """What each of the operator's generators gives for one port."""
    if isinstance(operator, pytexera.UDFSourceOperator):
        yield operator.produce()
        return
    if isinstance(operator, pytexera.UDFTableOperator | pytexera.UDFBatchOperator):
        real_pandas(f"the class {type(operator).__name__}")
        from .udf_tables import table_from, table_of

        table = table_of(frame, pickles)
        if isinstance(operator, pytexera.UDFTableOperator):
            operator._udf_table = table
        else:
            size = operator.BATCH_SIZE
            if type(size) is not int or size < 1:
                raise UnkeptError(f"BATCH_SIZE must be a positive integer, but it is {size!r}")
            for start in range(0, frame.length, size):
                batch = table_from(table.iloc[start : start + size].reset_index(drop=True))
                yield operator.process_batch(batch, port)
    else:
        columns = [
            map(pickles.load, cells.values) if is_binary(cells) else cells.take(range(frame.length))
            for cells in frame.columns.values()
        ]
        for row in zip(*columns, strict=True):
            yield operator.process_tuple(pytexera.Tuple(zip(frame.columns, row, strict=True)), port)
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
