"""Compiles one snippet, and words its failures."""

import ast
import dis
import linecache
from collections.abc import Callable
from importlib import import_module
from types import CodeType
from typing import Any

from .failures import describe
from .syntax import ExactRows, NotedSeeds, columns_copied, columns_read, is_pure, names_picked_from

RESERVED = "`table` is the loop's input and cannot be bound; use another name"
#: The text of each snippet of the run, by its file name.
TEXTS: dict[str, str] = {}
#: These reach variables without naming them.
REFLECTIVE = frozenset({"eval", "exec", "globals", "locals", "vars", "dir"})


class SnippetError(Exception):
    def __init__(self, snippet: int, message: str, line: int | None = None, fatal: bool = False) -> None:
        self.wire: dict[str, Any] = {"snippet": snippet, "message": message, "line": line, "fatal": fatal}


class Snippet:
    def __init__(self, wire: list[Any], has_pandas: bool) -> None:
        identity, name, kind, of_loop, source, operator, module, copied = wire
        self.id: int = identity
        self.name: str = name
        self.operator: str = operator
        #: The variables of which each call gets its own copy.
        self.copied: list[str] = copied
        self.filename = f"<{name} #{operator}#{identity}>"
        TEXTS[self.filename] = source
        try:
            tree = parse_expression(source) if kind == "expression" else parse(source)
            self.study(tree)
            if module:
                check_by(module, tree, identity)
            if has_pandas and (not module or getattr(module_named(module), "EXACT_ROWS", True)):
                ExactRows().visit(tree)
            NotedSeeds().visit(tree)
            self.tree = tree
            mode = "eval" if kind == "expression" else "exec"
            self.code: CodeType = compile(tree, self.filename, mode, dont_inherit=True)
        except SyntaxError as error:
            raise SnippetError(identity, f"{type(error).__name__}: {error.msg}", error.lineno) from None
        except (ValueError, RecursionError, MemoryError) as error:
            raise SnippetError(identity, describe(error)) from None
        if of_loop and (line := line_binding_table(self.code)):
            raise SnippetError(identity, RESERVED, line)

    def study(self, tree: ast.AST) -> None:
        nodes = list(ast.walk(tree))
        self.names = {node.id for node in nodes if isinstance(node, ast.Name)}
        reflective = not REFLECTIVE.isdisjoint(self.names)
        targets = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
        #: The names on the left of `+=` and its like.
        self.augmented = {target.id for target in targets if isinstance(target, ast.Name)}
        #: The only columns that it can read from `row`, or None if that cannot be told.
        self.columns = None if reflective else columns_read(nodes)
        self.picked_from = names_picked_from(nodes)
        imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
        #: Whether it can reach a module by itself, and so leave something there.
        self.imports = bool(imports) or reflective or "__import__" in self.names
        self.imports_steps = any(getattr(node, "module", None) == __package__ for node in imports)
        #: What protocol.ts calls `Reads`.
        self.reads = {
            "names": None if reflective else sorted(self.names),
            "columns": self.columns,
            "copies": columns_copied(tree),
            "pure": all(map(is_pure, nodes)),
        }


def is_snippet(code: CodeType) -> bool:
    return code.co_filename.startswith("<") and " #" in code.co_filename


def place_of(filename: str) -> str:
    """The same in every interpreter of a run, which a snippet's id is not."""
    return filename.rpartition("#")[0] if filename in TEXTS else filename


def text_of(function: Callable[..., Any]) -> str:
    """Without its decorators. Empty if it has no source."""
    code = getattr(function, "__code__", None)
    if code is None:
        return ""
    source = TEXTS.get(code.co_filename) or "".join(linecache.getlines(code.co_filename))
    try:
        tree: ast.AST = parse(source)
    except SyntaxError:
        tree = parse_expression(source)
    found = [node for node in ast.walk(tree) if begins(node, code)]
    texts = [ast.get_source_segment(source, node) or "" for node in found]
    # Of several lambdas on one line, only the bytecode says which it is.
    return (
        "".join(texts) if len(found) < 2 else repr([texts, code.co_code, code.co_names, constants_of(code)])
    )


def begins(node: ast.AST, code: CodeType) -> bool:
    if isinstance(node, ast.Lambda):
        return (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno)
    if not isinstance(node, ast.FunctionDef) or node.name != code.co_name:
        return False
    return code.co_firstlineno == (node.decorator_list[0] if node.decorator_list else node).lineno


def constants_of(code: CodeType) -> list[Any]:
    return [
        [each.co_code, each.co_names, constants_of(each)] if isinstance(each, CodeType) else each
        for each in code.co_consts
    ]


def module_named(name: str) -> Any:
    return import_module(f".{name}", __package__)


def check_by(module: str, tree: ast.AST, snippet: int) -> None:
    try:
        module_named(module).check(tree)
    except SyntaxError as error:
        raise SnippetError(snippet, error.msg, error.lineno) from None


def parse(source: str) -> ast.Module:
    first = next((line for line in source.splitlines() if line.strip()[:1] not in ("", "#")), "")
    if not first[:1].isspace():
        return ast.parse(source)
    # Dedenting the text would change the strings that span lines.
    try:
        block, *rest = ast.parse(f"if True:\n{source}").body
    except SyntaxError as error:
        error.lineno = max((error.lineno or 2) - 1, 1)
        raise
    assert isinstance(block, ast.If)
    return ast.increment_lineno(ast.Module([*block.body, *rest], []), -1)


def parse_expression(source: str) -> ast.Expression:
    try:
        body = parse(source).body
    except SyntaxError as error:
        try:
            # An expression may run over several lines.
            return ast.parse(f"({source}\n)", mode="eval")
        except SyntaxError:
            raise error from None
    if len(body) == 1 and isinstance(body[0], ast.Expr):
        if isinstance(body[0].value, ast.Lambda):
            # A function is always true, so a filter would keep every row.
            raise SyntaxError("write the expression itself, without `lambda`", (None, 1, None, None))
        return ast.Expression(body[0].value)
    statement = next((node for node in body if not isinstance(node, ast.Expr)), None)
    found = "a statement" if statement else "several" if body else "nothing"
    line = statement.lineno if statement else body[1].lineno if body else 1
    raise SyntaxError(f"expected one expression, but found {found}", (None, line, None, None))


def line_binding_table(code: CodeType, top: bool = True) -> int | None:
    """Bytecode shows every way to bind a name, and leaves out a function's own `table`."""
    binding = {"STORE_GLOBAL", "DELETE_GLOBAL"} | ({"STORE_NAME", "DELETE_NAME"} if top else set())
    if "table" in code.co_names:
        for step in dis.get_instructions(code):
            if step.opname in binding and step.argval == "table":
                lines = (line for start, end, line in code.co_lines() if start <= step.offset < end)
                return next(lines, None) or 1
    inner = (line_binding_table(item, top=False) for item in code.co_consts if isinstance(item, CodeType))
    return next(filter(None, inner), None)
