"""Evaluates an expression on `row` for every row of a frame."""

import ast
from collections.abc import Sequence
from copy import deepcopy
from types import CodeType, FunctionType
from typing import Any

from .frame import Frame
from .row import Row
from .snippet import Snippet
from .syntax import column_named


class RowError(Exception):
    def __init__(self, row: int, error: BaseException) -> None:
        self.row = row
        self.error = error


class CellsForRow(ast.NodeTransformer):
    """Replaces each `row["name"]` with a parameter."""

    def __init__(self, parameters: dict[str, str]) -> None:
        self.parameters = parameters

    def visit(self, node: ast.AST) -> Any:
        name = column_named(node)
        if name is None:
            return self.generic_visit(node)
        return ast.copy_location(ast.Name(self.parameters[name], ast.Load()), node)


class RowExpression:
    """One that only names its columns becomes a function of their cells, and no row is ever built."""

    def __init__(self, snippet: Snippet) -> None:
        assert isinstance(snippet.tree, ast.Expression)
        body = snippet.tree.body
        self.columns = snippet.columns or []
        self.named = set(self.columns)
        self.of_row = function_code(["row"], body, snippet.filename)
        # No identifier has a dot, so these hide no variable.
        parameters = {name: f"row.{at}" for at, name in enumerate(self.columns)}
        body = CellsForRow(parameters).visit(deepcopy(body)) if parameters else body
        self.of_cells = function_code(list(parameters.values()), body, snippet.filename)

    def evaluate(
        self, frame: Frame, variables: dict[str, Any], some: Sequence[int] | None, results: list[Any]
    ) -> None:
        """Fills `results`, whose length therefore tells which row it is at."""
        positions = range(frame.length) if some is None else some
        try:
            if self.named and self.named <= frame.columns.keys():
                columns = map(frame.columns.__getitem__, self.columns)
                cells = [
                    each.take(positions) if each.nested or some is not None else each.values
                    for each in columns
                ]
                results.extend(map(FunctionType(self.of_cells, variables), *cells))
            # map() ends quietly on a StopIteration, which the plain way then reports.
            if len(results) < len(positions):
                function = FunctionType(self.of_row, variables)
                for position in positions[len(results) :]:
                    results.append(function(Row(frame, position)))
        except BaseException as error:
            raise RowError(len(results), error) from None


def function_code(parameters: list[str], body: ast.expr, filename: str) -> CodeType:
    arguments = ast.arguments([], [ast.arg(name) for name in parameters], None, [], [], None, [])
    tree = ast.fix_missing_locations(ast.Expression(ast.Lambda(arguments, body)))
    function: FunctionType = eval(compile(tree, filename, "eval", dont_inherit=True))
    return function.__code__
