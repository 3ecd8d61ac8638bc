"""Carries out the host's commands for one run at a time. protocol.ts lists them."""

import builtins
import gc
import json
from typing import Any, NoReturn

from .evaluator import ABSENT, Evaluator, Wire
from .frame import Buffers, Frame
from .generators import set_generator, shared_generators
from .json_text import parse_json, write_json
from .module_call import Call
from .namespace import Namespace, variables_among
from .outputs import encode_rows, encode_variable
from .row_expression import RowError
from .saved import PLAIN, restore, save
from .saved_namespace import digests_of, restore_namespace, save_namespace
from .settings import Settings
from .sketch import sketch
from .snippet import Snippet, SnippetError, describe, module_named
from .storable import check_storable, may_be_code
from .values import UnkeptError
from .view import Table


def no_input(*_: object) -> NoReturn:
    raise EOFError("input() is not available: a snippet has no standard input")


class Session(Evaluator):
    def __init__(self, pandas: bool, arrow: bool) -> None:
        super().__init__(pandas, arrow)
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

    def edit(self, namespace: int, variables: list[Any]) -> None:
        from .edits import typed_like

        own = self.namespaces[namespace].own
        for name, value in self.decode_variables(variables).items():
            own[name] = typed_like(own.get(name), value)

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
        return digests_of(self.namespaces[namespace])

    def sketches(self, namespace: int) -> list[Any]:
        variables = variables_among(self.namespaces[namespace].own)
        return [[name, sketch(value)] for name, value in variables.items() if type(value) not in PLAIN]

    def save(self, namespace: int, limit: int) -> str:
        return save_namespace(self.namespaces[namespace], self.present, [*self.snippets.values()], limit)

    def restore(self, namespace: int, saved: str) -> None:
        restore_namespace(
            self.namespaces[namespace], json.loads(saved), self.present, [*self.snippets.values()]
        )

    def save_generators(self) -> str:
        return write_json(save(shared_generators()))

    def restore_generators(self, saved: str) -> None:
        self.changed_modules = True
        for name, generator in restore(json.loads(saved), self.present).items():
            set_generator(name, generator)

    def digest_generators(self, names: list[str], snippets: list[int]) -> str:
        # Another interpreter's would stand elsewhere.
        self.changed_modules = True
        return str([self.seedings.digest_before(snippets, name) for name in names])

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
        self.seedings.found.clear()
        self.has_foreign = self.changed_modules = False
        self.settings.reset()
        gc.collect()
