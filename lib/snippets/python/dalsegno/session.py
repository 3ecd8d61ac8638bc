"""Carries out the host's commands for one run at a time. protocol.ts lists them."""

import builtins
import gc
import json
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, NoReturn

from .frame import Buffers, Frame
from .json_text import parse_json, write_json
from .look_ahead import few_rows_of, reads_plain_values
from .module_call import Call
from .namespace import Foreign, Namespace, variables_among
from .outputs import encode_rows, encode_variable
from .results import Reply, encode_cells
from .row_expression import RowError, RowExpression
from .saved import restore, save
from .saved_namespace import digests_of, restore_namespace, save_namespace
from .settings import Settings
from .snippet import RESERVED, Snippet, SnippetError, describe, module_named
from .storable import check_storable, may_be_code
from .syntax import EXACT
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
            from .exact_rows import exact

            setattr(builtins, EXACT, exact)
            self.present = dataframe_of
        self.reply = Reply(arrow)
        self.buffers: Buffers = ()
        self.snippets: dict[int, Snippet] = {}
        self.refused: dict[int, SnippetError] = {}
        self.expressions: dict[int, RowExpression] = {}
        self.namespaces: dict[int, Namespace] = {}
        self.frames: dict[int, Frame] = {}
        self.has_foreign = False
        #: The snippet to blame for whatever is raised.
        self.running: Snippet | None = None
        #: Whether the run may have left something in a module.
        self.changed_modules = False
        self.settings = Settings()
        builtins.input = no_input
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
        for stream in self.settings.streams:
            if not stream.closed:
                stream.flush()
        attached, self.reply.buffers = self.reply.buffers, []
        return write_json({"error": failure} if failure else {"value": value}), attached

    def failure(self, error: BaseException) -> Wire:
        if isinstance(error, SnippetError):
            return error.wire
        if isinstance(error, RowError):
            return {**self.failure(error.error), "row": error.row}
        return self.running.failure(error) if self.running else {"message": describe(error)}

    def begin(self, snippet: int, variables: dict[str, Any], outer: dict[str, Any] | None = None) -> Snippet:
        if snippet in self.refused:
            raise self.refused[snippet]
        running = self.running = self.snippets[snippet]
        self.changed_modules |= running.changes_modules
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

    def layers_of(self, scope: list[Any]) -> list[dict[str, Any]]:
        return [
            self.namespaces[each].own if type(each) is int else self.decode_variables(each) for each in scope
        ]

    def flatten(self, scope: list[Any]) -> dict[str, Any]:
        variables: dict[str, Any] = {}
        for layer in self.layers_of(scope):
            variables |= layer
        variables["__builtins__"] = vars(builtins)
        return variables

    def evaluate(
        self,
        kind: str,
        snippets: list[int],
        frame: Frame,
        variables: dict[str, Any],
        some: Sequence[int] | None = None,
    ) -> list[Wire]:
        """A column for each snippet. That of a filter holds the positions of the rows that pass."""
        columns = []
        for snippet in snippets:
            running = self.begin(snippet, variables)
            if snippet not in self.expressions:
                self.expressions[snippet] = RowExpression(running)
            cells = self.expressions[snippet].evaluate(frame, variables, some)
            if kind == "filter":
                cells = list(compress(range(len(cells)), cells))
            columns.append(encode_cells(cells, self.reply))
        return columns

    def refreshed(self, namespace: int) -> Namespace:
        space = self.namespaces[namespace]
        if space.fresh_table and space.frame:
            space.readable["table"] = self.present(space.frame)
        return space

    def look_ahead(self, space: Namespace, output: int, step: list[Any] | None) -> list[Any]:
        """What the next iteration will ask for first, as far as that can be had without a trace."""
        answers: list[Any] = []
        try:
            if space.fresh_table or not reads_plain_values(self.snippets[output], space.own, space.readable):
                return answers
            value = eval(self.snippets[output].code, space.own)
            answers.append(encode_rows(value, self.reply))
            if step and (rows := few_rows_of(value)):
                kind, snippets, scope = step
                variables = self.flatten(scope)
                for snippet in snippets:
                    if not reads_plain_values(self.snippets[snippet], variables, vars(builtins)):
                        return answers
                answers.append(self.evaluate(kind, snippets, rows[0], variables, rows[1]))
        except Exception:
            # It will fail again, in its own place, if it is really asked for.
            return answers
        return answers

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
                snippet = self.snippets[arguments[0]] = Snippet(arguments, self.present is not Table)
            except SnippetError as error:
                self.refused[arguments[0]] = error
                results.append({"error": error.wire})
            else:
                results.append(snippet.reads)
        return results

    def keep(self, table: int, wire: Wire) -> None:
        frame = self.frames[table] = Frame(wire, self.buffers)
        frame.id = table

    def drop(self, table: int) -> None:
        self.frames.pop(table).id = None

    def create(self, namespace: int, table: int, scope: list[Any], fresh_table: bool) -> None:
        frame = self.frames[table]
        space = self.namespaces[namespace] = Namespace(self.layers_of(scope), self.present(frame), frame)
        space.fresh_table = fresh_table

    def release(self, namespace: int) -> None:
        self.namespaces.pop(namespace, None)

    def assign(self, namespace: int, variables: list[Any]) -> None:
        self.namespaces[namespace].own.update(self.decode_variables(variables))

    def initialize(self, namespace: int, snippet: int) -> None:
        space = self.namespaces[namespace]
        self.run_in_loop(space, snippet)
        space.initial = {name: value if may_be_code(value) else None for name, value in space.own.items()}
        if space.frame and self.present is not Table and "table" in self.snippets[snippet].names:
            from .dataframes import copy_of

            space.initial_table = copy_of(space.readable["table"], space.frame)

    def output(self, namespace: int, snippet: int) -> Wire:
        return encode_rows(self.run_in_loop(self.refreshed(namespace), snippet), self.reply)

    def advance(
        self,
        namespace: int,
        update: int | None,
        condition: int | None,
        result: Any,
        storable: bool,
        ahead: list[Any] | None,
    ) -> bool | list[Any]:
        space = self.refreshed(namespace)
        if result:
            name, table = result
            shadowed = space.own.get(name, ABSENT)
            space.own[name] = self.present(self.frames[table])
        try:
            if update is not None:
                space.update = self.snippets.get(update)
                self.run_in_loop(space, update)
            holds = condition is None or bool(self.run_in_loop(space, condition))
        finally:
            if result:
                space.own.pop(name, None)
                if shadowed is not ABSENT:
                    space.own[name] = shadowed
        if storable:
            check_storable(space)
        return (self.look_ahead(space, *ahead) or True) if holds and ahead else holds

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
        return digests_of(self.namespaces[namespace], [*self.snippets.values()])

    def save(self, namespace: int, limit: int) -> str:
        return save_namespace(self.namespaces[namespace], self.present, [*self.snippets.values()], limit)

    def restore(self, namespace: int, saved: str) -> None:
        restore_namespace(
            self.namespaces[namespace], json.loads(saved), self.present, [*self.snippets.values()]
        )

    def each_row(self, kind: str, snippets: list[int], batch: Wire, scope: list[Any]) -> list[Wire]:
        return self.evaluate(kind, snippets, Frame(batch, self.buffers), self.flatten(scope))

    def script(self, snippet: int, tables: list[Any], scope: list[Any]) -> Wire:
        named = {name: self.present(self.frames[table]) for name, table in tables}
        space = Namespace([*self.layers_of(scope), named])
        space.run(self.begin(snippet, space.readable))
        if "output" not in space.own:
            raise UnkeptError("the script did not set `output`; for no rows, set it to None")
        return encode_rows(space.own["output"], self.reply)

    def call(
        self, module: str, function: str, snippet: int, scope: Any, tables: list[int], arguments: list[Any]
    ) -> Wire:
        code = self.begin(snippet, {})
        variables = None if scope is None else variables_among(self.flatten(scope))
        frames = [self.frames[table] for table in tables]
        call = Call(code, variables, frames, self.present, self.reply)
        rows = getattr(module_named(module), function)(call, *arguments)
        changes = [
            [name, encode_variable(value, self.reply), write_json(save({name: value}))]
            for name, value in call.changes.items()
        ]
        return {"rows": rows, "changes": changes}

    def leave(self) -> bool:
        """Forgets the run, if it could go on in another interpreter and never notice."""
        if self.namespaces or self.changed_modules or self.settings.are_changed():
            return False
        self.reset()
        return True

    def reset(self) -> None:
        """Forgets the run, and the settings of the interpreter that snippets commonly change.

        If this fails, the host ends the interpreter.
        """
        for held in (self.snippets, self.refused, self.expressions, self.namespaces, self.frames):
            held.clear()
        self.has_foreign = self.changed_modules = False
        self.settings.reset()
        gc.collect()
