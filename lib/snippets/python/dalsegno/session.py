"""Carries out the host's commands for one run at a time. protocol.ts lists them."""

import builtins
import decimal
import gc
import json
import os
import random
import sys
from collections.abc import Callable
from itertools import compress
from typing import Any, NoReturn

from .frame import Buffers, Frame
from .json_text import parse_json, write_json
from .module_call import Call
from .namespace import Foreign, Namespace, variables_among
from .outputs import encode_rows, encode_variable
from .results import Reply, encode_cells
from .row_expression import RowExpression
from .saved import restore, save
from .snippet import RESERVED, Snippet, SnippetError, describe, module_named
from .storable import check_storable, may_be_code
from .values import UnkeptError, decode
from .view import Table

Wire = dict[str, Any]
ABSENT = object()


def no_input(*_: object) -> NoReturn:
    raise EOFError("input() is not available: a snippet has no standard input")


class Session:
    def __init__(self, pandas: bool, arrow: bool) -> None:
        self.present: Callable[[Frame], Any] = Table
        if pandas:
            from .dataframes import dataframe_of
            from .exact_rows import make_rows_exact

            make_rows_exact()
            self.present = dataframe_of
        self.reply = Reply(arrow)
        self.buffers: Buffers = ()
        self.snippets: dict[int, Snippet] = {}
        self.refused: dict[int, SnippetError] = {}
        self.expressions: dict[int, RowExpression] = {}
        self.namespaces: dict[int, Namespace] = {}
        self.frames: dict[int, Frame] = {}
        self.held: dict[object, Any] = {}
        self.has_foreign = False
        #: The snippet to blame for whatever is raised.
        self.running: Snippet | None = None
        self.streams = sys.stdout, sys.stderr
        self.folder = os.getcwd()
        self.recursion_limit = sys.getrecursionlimit()
        builtins.input = no_input
        # A memory snapshot would give every run the same numbers.
        random.seed()
        # Collecting after a run then looks only at what the run made.
        gc.freeze()

    def handle(self, text: str, buffers: Buffers = ()) -> tuple[str, list[bytes]]:
        """Runs every command, and answers with the last one's value or the first failure."""
        self.buffers = buffers
        value = failure = None
        for name, *arguments in parse_json(text):
            self.running = None
            try:
                value = getattr(self, name)(*arguments)
            except BaseException as error:
                failure = failure or self.failure(error)
        self.buffers = ()
        for stream in self.streams:
            if not stream.closed:
                stream.flush()
        attached, self.reply.buffers = self.reply.buffers, []
        return write_json({"error": failure} if failure else {"value": value}), attached

    def failure(self, error: BaseException) -> Wire:
        if isinstance(error, SnippetError):
            return error.wire
        return self.running.failure(error).wire if self.running else {"message": describe(error)}

    def begin(self, snippet: int, variables: dict[str, Any], outer: dict[str, Any] | None = None) -> Snippet:
        if snippet in self.refused:
            raise self.refused[snippet]
        running = self.running = self.snippets[snippet]
        if self.has_foreign:
            for name in running.names:
                if type(value := variables.get(name, outer and outer.get(name))) is Foreign:
                    raise UnkeptError(f"the variable {name!r} is {value}, which cannot be used in Python")
        return running

    def decode_variables(self, wire: list[Any]) -> dict[str, Any]:
        def other(tagged: list[Any]) -> Any:
            tag, content = tagged
            if tag == "saved":
                return restore(json.loads(content), self.present).popitem()[1]
            if tag == "opaque":
                self.has_foreign = True
                return Foreign(content)
            return self.present(self.frames[content] if tag == "known" else Frame(content, self.buffers))

        variables = {}
        for name, value in wire:
            try:
                variables[name] = decode(value, other)
            except (OverflowError, TypeError, ValueError) as error:
                variables[name] = other(["opaque", f"a value out of Python's reach ({error})"])
        return variables

    def flatten(self, scope: list[Any]) -> dict[str, Any]:
        variables: dict[str, Any] = {}
        for layer in scope:
            variables.update(
                self.namespaces[layer].own if type(layer) is int else self.decode_variables(layer)
            )
        variables["__builtins__"] = vars(builtins)
        return variables

    def evaluate(self, snippet: int, frame: Frame, variables: dict[str, Any]) -> list[Any]:
        running = self.begin(snippet, variables)
        if snippet not in self.expressions:
            self.expressions[snippet] = RowExpression(running)
        return self.expressions[snippet].evaluate(frame, variables)

    def run_in_loop(self, namespace: Namespace, snippet: int) -> Any:
        value = namespace.run(self.begin(snippet, namespace.own, namespace.readable))
        # Only reflection gets past the check at compile time.
        if namespace.own.pop("table", ABSENT) is not ABSENT:
            raise SnippetError(snippet, RESERVED)
        return value

    # The commands.

    def compile(self, snippets: list[list[Any]]) -> list[Wire]:
        results: list[Wire] = []
        for arguments in snippets:
            try:
                snippet = self.snippets[arguments[0]] = Snippet(*arguments)
            except SnippetError as error:
                self.refused[arguments[0]] = error
                results.append({"error": error.wire})
            else:
                names = None if snippet.reflective else sorted(snippet.names)
                results.append({"names": names, "columns": snippet.columns})
        return results

    def keep(self, table: int, wire: Wire) -> None:
        frame = self.frames[table] = Frame(wire, self.buffers)
        frame.id = table

    def drop(self, table: int) -> None:
        self.frames.pop(table).id = None

    def create(self, namespace: int, table: int, scope: list[Any], fresh_table: bool) -> None:
        frame = self.frames[table]
        space = self.namespaces[namespace] = Namespace({**self.flatten(scope), "table": self.present(frame)})
        space.fresh = frame if fresh_table else None

    def refreshed(self, namespace: int) -> Namespace:
        space = self.namespaces[namespace]
        if space.fresh:
            space.readable["table"] = self.present(space.fresh)
        return space

    def release(self, namespace: int) -> None:
        self.namespaces.pop(namespace, None)

    def assign(self, namespace: int, variables: list[Any]) -> None:
        self.namespaces[namespace].own.update(self.decode_variables(variables))

    def initialize(self, namespace: int, snippet: int) -> None:
        space = self.namespaces[namespace]
        self.run_in_loop(space, snippet)
        space.initial = {name: value if may_be_code(value) else None for name, value in space.own.items()}

    def output(self, namespace: int, snippet: int) -> Wire:
        return encode_rows(self.run_in_loop(self.refreshed(namespace), snippet), self.reply)

    def advance(
        self, namespace: int, update: int | None, condition: int | None, result: Any, storable: bool
    ) -> bool:
        space = self.refreshed(namespace)
        if result:
            name, table = result
            shadowed = space.own.get(name, ABSENT)
            space.own[name] = self.present(self.frames[table])
        try:
            if update is not None:
                self.run_in_loop(space, update)
            holds = condition is None or bool(self.run_in_loop(space, condition))
        finally:
            if result:
                space.own.pop(name, None)
                if shadowed is not ABSENT:
                    space.own[name] = shadowed
        if storable:
            check_storable(space)
        return holds

    def holds(self, namespace: int, snippet: int) -> bool:
        space = self.namespaces[namespace]
        return bool(eval(self.begin(snippet, space.own, space.readable).code, dict(space.own)))

    def read(self, namespace: int, names: list[str] | None) -> list[Any]:
        own = self.namespaces[namespace].own
        variables = variables_among(
            own if names is None else {name: own[name] for name in names if name in own}
        )
        return [[name, encode_variable(value, self.reply)] for name, value in variables.items()]

    def digests(self, namespace: int) -> list[Any]:
        variables = self.namespaces[namespace].variables()
        return [[name, write_json(save({name: value}))] for name, value in variables.items()]

    def save(self, namespace: int) -> str:
        return write_json(save(self.namespaces[namespace].variables()))

    def restore(self, namespace: int, saved: str) -> None:
        self.namespaces[namespace].own.update(restore(json.loads(saved), self.present))

    def filter(self, snippet: int, batch: Wire, scope: list[Any]) -> Wire:
        results = self.evaluate(snippet, Frame(batch, self.buffers), self.flatten(scope))
        return encode_cells(list(compress(range(len(results)), results)), self.reply)

    def map(self, snippets: list[int], batch: Wire, scope: list[Any]) -> list[Wire]:
        frame, variables = Frame(batch, self.buffers), self.flatten(scope)
        return [encode_cells(self.evaluate(snippet, frame, variables), self.reply) for snippet in snippets]

    def script(self, snippet: int, tables: list[Any], scope: list[Any]) -> Wire:
        variables = self.flatten(scope)
        variables.update((name, self.present(self.frames[table])) for name, table in tables)
        space = Namespace(variables)
        space.run(self.begin(snippet, variables))
        if "output" not in space.own:
            raise UnkeptError("the script did not set `output`; for no rows, set it to None")
        return encode_rows(space.own["output"], self.reply)

    def call(
        self, module: str, function: str, snippet: int, scope: Any, tables: list[int], arguments: list[Any]
    ) -> Wire:
        code = self.begin(snippet, {})
        variables = None if scope is None else variables_among(self.flatten(scope))
        frames = [self.frames[table] for table in tables]
        call = Call(code, variables, frames, self.present, self.reply, self.held)
        rows = getattr(module_named(module), function)(call, *arguments)
        changes = [
            [name, encode_variable(value, self.reply), write_json(save({name: value}))]
            for name, value in call.changes.items()
        ]
        return {"rows": rows, "changes": changes}

    def reset(self) -> None:
        """Forgets the run, and the settings of the interpreter that snippets commonly change.

        If this fails, the host ends the interpreter.
        """
        for held in (
            self.snippets,
            self.refused,
            self.expressions,
            self.namespaces,
            self.frames,
            self.held,
        ):
            held.clear()
        self.has_foreign = False
        if any(stream.closed for stream in self.streams):
            raise UnkeptError("this interpreter can no longer print")
        sys.stdout, sys.stderr = self.streams
        os.chdir(self.folder)
        sys.setrecursionlimit(self.recursion_limit)
        decimal.setcontext(decimal.Context())
        random.seed()
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()
        gc.collect()
