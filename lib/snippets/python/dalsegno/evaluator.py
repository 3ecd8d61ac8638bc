"""What the interpreter holds for a run, and how a snippet is evaluated on it."""

import builtins
import json
from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import compress
from typing import Any

from .frame import Buffers, Frame
from .generators import Generators
from .look_ahead import few_rows_of, reads_plain_values
from .namespace import Foreign, Namespace
from .outputs import encode_rows
from .results import Reply, encode_cells
from .row import Fields
from .row_expression import RowExpression
from .saved import PLAIN, restore
from .saved_objects import Surroundings
from .snippet import RESERVED, Snippet, SnippetError
from .syntax import EXACT, SEEDING
from .values import UnkeptError, decode
from .view import Table

Wire = dict[str, Any]
ABSENT = object()


class Evaluator:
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
        self.generators = Generators()
        self.may_pickle = False
        #: The names of `setup`, and those with the builtins under them.
        self.setup: dict[str, Any] = {}
        self.base = vars(builtins)
        #: The cells of the column that is being worked out.
        self.cells: list[Any] | None = None
        #: What the next answer tells besides. protocol.ts calls it `News`.
        self.news: Wire = {}
        setattr(builtins, SEEDING, self.seeding)

    def seeding(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def seed(*args: Any, **options: Any) -> Any:
            if self.running:
                self.generators.note(self.running.id, function)
            return function(*args, **options)

        return seed

    @property
    def row(self) -> int | None:
        return None if self.cells is None else len(self.cells)

    def surroundings(self, readable: dict[str, Any]) -> Surroundings:
        return Surroundings(self.may_pickle, self.setup, readable)

    def begin(self, snippet: int, variables: dict[str, Any], outer: dict[str, Any] | None = None) -> Snippet:
        if snippet in self.refused:
            raise self.refused[snippet]
        running = self.running = self.snippets[snippet]
        self.changed_modules |= running.imports
        if self.has_foreign:
            for name in running.names:
                if type(value := variables.get(name, outer and outer.get(name))) is Foreign:
                    raise UnkeptError(f"the variable {name!r} is {value}, which cannot be used in Python")
        if outer is None:
            for name in running.copied:
                if name in running.names and type(row := variables.get(name)) is Fields:
                    is_flat = PLAIN.issuperset(map(type, row.values()))
                    variables[name] = Fields(row if is_flat else deepcopy(dict(row)))
        return running

    def decode_variables(self, wire: list[Any]) -> dict[str, Any]:
        def other(tagged: list[Any]) -> Any:
            tag, content = tagged[0], tagged[-1]
            if tag == "row":
                return Fields(decode(["dict", *tagged[1:]], other))
            if tag == "json":
                return json.loads(content)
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
        variables["__builtins__"] = self.base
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
            # `begin` puts this snippet's own copy of a row there.
            own = dict(variables) if len(snippets) > 1 else variables
            running = self.begin(snippet, own)
            if snippet not in self.expressions:
                self.expressions[snippet] = RowExpression(running)
            cells = self.cells = []
            try:
                self.expressions[snippet].evaluate(frame, own, some, cells)
            finally:
                self.cells = None
            if kind == "filter":
                cells = list(compress(range(len(cells)), cells))
            columns.append(encode_cells(cells, self.reply))
        return columns

    def given(self, space: Namespace) -> Namespace:
        self.reply.inputs = [space.frame] if space.frame else []
        return space

    def refreshed(self, namespace: int) -> Namespace:
        space = self.given(self.namespaces[namespace])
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
                    if not reads_plain_values(self.snippets[snippet], variables, self.base):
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
