"""What can be told about a snippet from its syntax, and the changes that are made to it."""

import ast
from typing import Any

from .row import Row

#: The built-in names under which a snippet finds `exact_rows.exact` and `Evaluator.seeding`.
EXACT = "__exact_rows__"
SEEDING = "__seeding__"
#: What functions that seed a global random generator are called.
SEEDERS = frozenset({"seed", "set_seed", "set_random_seed", "seed_everything"})
ROW_ACCESS = frozenset({"iloc", "loc", "xs", "iterrows", "to_dict"})
PURE_FUNCTIONS = frozenset({"len", "abs", "min", "max", "round", "int", "float", "str"})
PURE_NODES = (
    *(ast.Expression, ast.Name, ast.Constant, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp),
    *(ast.Subscript, ast.Slice, ast.Dict, ast.List, ast.Tuple, ast.JoinedStr, ast.FormattedValue),
    *(ast.Load, ast.operator, ast.unaryop, ast.boolop, ast.cmpop),
)


def through(hook: str, node: ast.expr) -> ast.expr:
    """joblib and its like send a function to processes without hooks, where it runs as it was written."""
    found = ast.parse(f"__import__('builtins').__dict__.get({hook!r}, lambda it: it)", mode="eval").body
    for part in ast.walk(found):
        ast.copy_location(part, node)
    return ast.copy_location(ast.Call(found, [node], []), node)


class NotedSeeds(ast.NodeTransformer):
    """Turns `random.seed(1)` and its like into `seeding(random.seed)(1)`."""

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        if name_called(node) in SEEDERS:
            node.func = through(SEEDING, node.func)
        return node


class ExactRows(ast.NodeTransformer):
    """Turns `frame.iloc` and its like into `exact(frame.iloc)`."""

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if node.attr not in ROW_ACCESS or not isinstance(node.ctx, ast.Load):
            return node
        return through(EXACT, node)

    def visit_MatchValue(self, node: ast.MatchValue) -> Any:
        """A pattern cannot hold a call."""
        return node


def column_named(node: ast.AST) -> str | None:
    """The column, if the node is `row["name"]` or `row.name`."""
    if not isinstance(node, ast.Subscript | ast.Attribute) or not isinstance(node.ctx, ast.Load):
        return None
    if not isinstance(node.value, ast.Name) or node.value.id != "row":
        return None
    if isinstance(node, ast.Attribute):
        return None if hasattr(Row, node.attr) or node.attr in ("get", "items") else node.attr
    key = node.slice
    return key.value if isinstance(key, ast.Constant) and isinstance(key.value, str) else None


def columns_read(nodes: list[ast.AST]) -> list[str] | None:
    named = [name for name in map(column_named, nodes) if name is not None]
    uses = sum(getattr(node, "id", None) == "row" or getattr(node, "arg", None) == "row" for node in nodes)
    return list(dict.fromkeys(named)) if uses == len(named) else None


def columns_copied(node: ast.AST) -> list[str] | None:
    """If the expression only ever gives a cell as it is, or None: the columns that it takes them from."""
    if (name := column_named(node)) is not None:
        return [name]
    if isinstance(node, ast.Constant) and node.value is None:
        return []
    choices: list[ast.expr] = []
    match node:
        case ast.Expression(body):
            choices = [body]
        case ast.IfExp(_, body, otherwise):
            choices = [body, otherwise]
        case ast.BoolOp(_, values):
            choices = values
        case ast.Call(ast.Attribute(ast.Name("row"), "get"), [ast.Constant(str(key))]):
            return [key]
    found = [columns_copied(choice) for choice in choices]
    return [name for names in found for name in names or ()] if found and None not in found else None


def name_called(node: ast.AST) -> str:
    return getattr(node.func, "id", getattr(node.func, "attr", "")) if isinstance(node, ast.Call) else ""


def names_picked_from(nodes: list[ast.AST]) -> set[str]:
    """The names that an expression only gives to `len`, or whose rows or column are its whole value."""
    uses = [
        node.args[0]
        for node in nodes
        if isinstance(node, ast.Call) and node.args and name_called(node) == "len"
    ]
    match nodes[0]:
        case ast.Expression(ast.Subscript(ast.Attribute(whole, "iloc")) | ast.Subscript(whole) | whole):
            uses.append(whole)
    names = [node for node in nodes if isinstance(node, ast.Name)]
    return {node.id for node in names} - {node.id for node in names if node not in uses}


def is_pure(node: ast.AST) -> bool:
    """Whether it is quick and changes nothing, as long as its names hold plain values."""
    match node:
        case ast.Pow() | ast.LShift():
            return False
        case ast.Call(ast.Name(name)):
            return name in PURE_FUNCTIONS
        case ast.Attribute(ast.Name(name), attribute):
            return attribute == "iloc" or name == "row"
    return isinstance(node, PURE_NODES)
