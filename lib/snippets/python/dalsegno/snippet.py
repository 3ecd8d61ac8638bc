"""Compiles one snippet, and words its failures."""

import ast
import dis
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from importlib import import_module
from math import isfinite
from types import CodeType, TracebackType
from typing import Any

from .frame import MissingColumn
from .syntax import (
    ExactRows,
    NotedSeeds,
    asks_about,
    changes_modules,
    columns_copied,
    columns_read,
    generators_seeded,
    is_pure,
    names_picked_from,
)
from .values import UnkeptError

RESERVED = "`table` is the loop's input and cannot be bound; use another name"
MORE_PACKAGES = (
    "Pyodide has only the standard library: load a wheel with python: { packages }, "
    "or use your own Python with python: { executable } (--python PATH on the command line)"
)
#: These reach variables without naming them.
REFLECTIVE = frozenset({"eval", "exec", "globals", "locals", "vars", "dir"})


class SnippetError(Exception):
    def __init__(self, snippet: int, message: str, line: int | None = None) -> None:
        self.wire: dict[str, Any] = {"snippet": snippet, "message": message, "line": line}


class Snippet:
    def __init__(self, wire: list[Any], has_pandas: bool) -> None:
        identity, name, kind, of_loop, source, operator, module = wire
        self.id: int = identity
        self.name: str = name
        self.operator: str = operator
        self.filename = f"<{name} #{identity}>"
        try:
            tree = parse_expression(source) if kind == "expression" else parse(source)
            self.study(tree)
            if module:
                check_by(module, tree, identity)
            if has_pandas and (not module or getattr(module_named(module), "EXACT_ROWS", True)):
                ExactRows().visit(tree)
            if self.seeds:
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
        self.seeds = generators_seeded(nodes)
        self.changes_modules = changes_modules(nodes)
        #: What protocol.ts calls `Reads`.
        self.reads = {
            "names": None if reflective else sorted(self.names),
            "columns": self.columns,
            "copies": columns_copied(tree),
            "seeds": self.seeds,
            "asksAboutAttempt": asks_about("attempt", nodes, reflective),
            "pure": all(map(is_pure, nodes)),
        }

    def failure(self, error: BaseException) -> dict[str, Any]:
        """The user's error, at the last line of this snippet that it passed through."""
        frames = list(snippet_frames(error.__traceback__))
        own = [line for filename, line in frames if filename == self.filename]
        message = describe(error)
        if own and frames[-1][0] != self.filename:
            filename, line = frames[-1]
            message += f" (raised in {filename[1:].rpartition(' #')[0]}, line {line})"
        return {**SnippetError(self.id, message, own[-1] if own else None).wire, **advice_on_retrying(error)}


def is_snippet(code: CodeType) -> bool:
    return code.co_filename.startswith("<") and " #" in code.co_filename


def advice_on_retrying(error: BaseException) -> dict[str, Any]:
    advice: dict[str, Any] = {}
    # Either may be a property of the user's that fails.
    with suppress(Exception):
        if isinstance(retryable := getattr(error, "retryable", None), bool):
            advice["retryable"] = retryable
        wait: Any = getattr(error, "retry_after", None)
        seconds = wait.total_seconds() if isinstance(wait, timedelta) else float(wait)
        if isfinite(seconds * 1000):
            advice["retryAfter"] = seconds * 1000
    return advice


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


def snippet_frames(trace: TracebackType | None) -> Iterator[tuple[str, int]]:
    while trace is not None:
        if is_snippet(code := trace.tb_frame.f_code):
            yield code.co_filename, trace.tb_lineno
        trace = trace.tb_next


def describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"SystemExit: a snippet cannot end the interpreter (exit status {error.code!r})"
    try:
        text = str(error)
    except Exception:
        text = ""
    if isinstance(error, UnkeptError):
        return text
    if isinstance(error, ModuleNotFoundError) and sys.platform == "emscripten":
        text += f". {MORE_PACKAGES}"
    name = "KeyError" if isinstance(error, MissingColumn) else type(error).__name__
    return f"{name}: {text}" if text else name
