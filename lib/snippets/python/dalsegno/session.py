"""Carries out the host's commands for one run at a time. protocol.ts lists them."""

import builtins
import gc
import json
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, NoReturn

from .evaluator import ABSENT, Evaluator, Wire
from .failures import advice_on_retrying, describe, lines_of, rejection_behind
from .format_2 import upgraded, upgraded_generators
from .frame import Buffers, Frame
from .generators import Generators
from .json_text import parse_json, write_json
from .module_call import Call
from .namespace import HIDDEN, Namespace, variables_among
from .outputs import encode_rows, encode_variable
from .row_expression import RowError
from .saved import save
from .saved_namespace import (
    digests_of,
    note_initial,
    restore_generator,
    restore_namespace,
    save_generators,
    save_namespace,
    surroundings_of,
)
from .settings import Settings
from .snippet import TEXTS, Snippet, SnippetError, module_named
from .steps import line
from .storable import check_storable
from .user_modules import UserModules
from .values import UnkeptError
from .view import Table


def no_input(*_: object) -> NoReturn:
    raise EOFError("input() is not available: a snippet has no standard input")


class Session(Evaluator):
    def __init__(
        self,
        pandas: bool,
        arrow: bool,
        exchange: Callable[[str], str] | None,
        show: Callable[[str | None], str | None] = lambda folder: folder,
    ) -> None:
        """`exchange` answers the host in the middle of a command, and waits for its next word.

        `show` makes the workflow's folder visible in place of the last, and gives its path here.
        """
        super().__init__(pandas, arrow)
        self.settings = Settings()
        self.user_modules = UserModules()
        self.show = show
        line.connect(self, exchange)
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
            if self.running and self.generators.notice(self.running.operator):
                self.news["seeders"] = self.generators.seeders
        self.buffers, self.reply.inputs = (), []
        for stream in self.settings.streams:
            if not stream.closed:
                stream.flush()
        attached, self.reply.buffers = self.reply.buffers, []
        answer = {"error": failure} if failure else {"value": value}
        if self.news:
            answer["news"], self.news = self.news, {}
        return write_json(answer), attached

    def failure(self, error: BaseException) -> Wire:
        if isinstance(error, SnippetError):
            return error.wire
        if isinstance(error, RowError):
            return {**self.failure(error.error), "row": error.row}
        if not self.running:
            return {"message": describe(error)}
        lines = [each for each in lines_of(error) if each[0] in TEXTS or each[0] in self.user_modules.digests]
        own = [number for file, number in lines if file == self.running.filename]
        message = describe(error)
        if lines and lines[-1][0] != self.running.filename:
            file, number = lines[-1]
            place = file[1:].partition(" #")[0] if file in TEXTS else self.user_modules.relative(file)
            message += f" (raised in {place}, line {number})"
        wire = SnippetError(self.running.id, message, own[-1] if own else None).wire
        return {**wire, **advice_on_retrying(error), "rejection": rejection_behind(error)}

    # The commands.

    def enter(self, folder: str | None, may_pickle: bool) -> None:
        self.may_pickle = may_pickle
        self.user_modules.enter(self.show(folder) or ".")

    def set_up(self, snippet: int, scope: list[Any]) -> None:
        space = Namespace(self.base, self.layers_of(scope))
        self.changed_modules = True
        space.run(self.begin(snippet, space.readable))
        self.setup = {name: value for name, value in space.own.items() if name not in HIDDEN}
        self.base = {**self.base, **self.setup}

    def modules(self) -> dict[str, str]:
        modules = self.user_modules
        for snippet in self.snippets.values():
            modules.scan(snippet.tree)
        return {modules.relative(file): digest for file, digest in modules.digests.items()}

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
                if snippet.imports_steps:
                    self.news["steps"] = True
        return results

    def keep(self, table: int, wire: Wire) -> None:
        frame = self.frames[table] = Frame(wire, self.buffers)
        frame.id = table

    def drop(self, table: int) -> None:
        self.frames.pop(table).id = None

    def create(self, namespace: int, table: int, scope: list[Any], fresh_table: bool) -> None:
        frame = self.frames[table]
        space = self.namespaces[namespace] = Namespace(
            self.base, self.layers_of(scope), self.present(frame), frame
        )
        space.note_given()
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

    def initialize(self, namespace: int, snippet: int, storable: bool) -> None:
        space = self.namespaces[namespace]
        self.run_in_loop(space, snippet)
        note_initial(space, self.snippets[snippet])
        if space.frame and self.present is not Table and "table" in self.snippets[snippet].names:
            from .dataframes import copy_of

            space.initial_table = copy_of(space.readable["table"], space.frame)
        try:
            if storable:
                check_storable(space, lambda: surroundings_of(space, self))
        except UnkeptError as error:
            raise SnippetError(snippet, str(error), fatal=True) from None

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
            check_storable(space, lambda: surroundings_of(space, self))
        return (self.look_ahead(space, *ahead) or True) if holds and ahead else holds

    def holds(self, namespace: int, snippet: int) -> bool:
        space = self.namespaces[namespace]
        return bool(eval(self.begin(snippet, space.own, space.readable).code, dict(space.own)))

    def read(self, namespace: int, names: list[str] | None) -> list[Any]:
        own = self.given(self.namespaces[namespace]).own
        variables = variables_among(
            own if names is None else {name: own[name] for name in names if name in own}
        )
        return [[name, encode_variable(value, self.reply)] for name, value in variables.items()]

    def digests(self, namespace: int) -> list[Any]:
        return digests_of(self.namespaces[namespace], self)

    def save(self, namespace: int, limit: int) -> str:
        return save_namespace(self.namespaces[namespace], self, limit)

    def restore(self, namespace: int, saved: str) -> None:
        restore_namespace(self.namespaces[namespace], upgraded(json.loads(saved)), self)

    def save_all(self, limit: int) -> Wire:
        began = perf_counter()
        return {
            "namespaces": [[namespace, self.save(namespace, limit)] for namespace in self.namespaces],
            "generators": self.save_generators(),
            "seedings": [[*key, digest] for key, digest in self.generators.before.items()],
            "took": (perf_counter() - began) * 1000,
        }

    def save_generators(self) -> str:
        return write_json(save_generators(self))

    def restore_generators(self, saved: str, seedings: Sequence[Any] = ()) -> None:
        self.generators.before |= {(snippet, name): digest for snippet, name, digest in seedings}
        for entry in upgraded_generators(json.loads(saved)):
            restore_generator(entry, self)

    def digest_generators(self, names: list[str], snippets: list[int]) -> str:
        # Another interpreter's would stand elsewhere.
        self.changed_modules = True
        return str([self.generators.digest_before(snippets, name) for name in names])

    def each_row(self, kind: str, snippets: list[int], batch: Wire, scope: list[Any]) -> list[Wire]:
        return self.evaluate(kind, snippets, Frame(batch, self.buffers), self.flatten(scope))

    def script(self, snippet: int, tables: list[Any], scope: list[Any]) -> Wire:
        named = {name: self.present(self.frames[table]) for name, table in tables}
        self.reply.inputs = [self.frames[table] for _, table in tables]
        space = Namespace(self.base, [*self.layers_of(scope), named])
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
        call = Call(code, self.base, variables, frames, self.present, self.reply)
        rows = getattr(module_named(module), function)(call, *arguments)
        changes = [
            [name, encode_variable(value, self.reply), write_json(save({name: value}))]
            for name, value in call.changes.items()
        ]
        return {"rows": rows, "changes": changes}

    def leave(self) -> bool:
        """Forgets the run, if it could go on in another interpreter and never notice."""
        if self.namespaces or self.changed_modules:
            return False
        self.reset()
        return True

    def reset(self, had_secrets: bool = False) -> str:
        """Forgets the run, and the settings of the interpreter that snippets commonly change.

        If this fails, the host ends the interpreter.
        """
        if self.changed_modules:
            if had_secrets:
                raise UnkeptError("a library may have kept a secret")
            # Without a store, nothing has been scanned yet.
            self.modules()
            self.user_modules.require_forgettable()
        for held in (self.snippets, self.refused, self.expressions, self.namespaces, self.frames, TEXTS):
            held.clear()
        self.has_foreign = self.changed_modules = False
        self.setup, self.base = {}, vars(builtins)
        self.generators = Generators()
        self.settings.reset()
        self.user_modules.forget()
        self.show(None)
        gc.collect()
        return "clean"
