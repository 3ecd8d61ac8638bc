"""Functions, classes and modules are never stored.

`initialization` makes its own again, and what they captured is laid over them. Of `update`, only the
statement that defined one is run again.
"""

import ast
import sys
from collections.abc import Callable, Iterator
from enum import Enum
from functools import lru_cache, partial
from inspect import isclass, ismodule
from types import FunctionType
from typing import Any

from .generators import shared_generators
from .namespace import is_code
from .places import is_mutable
from .snippet import Snippet, is_snippet

Put = Callable[[Any], None]
#: A name, the value that is there, and how to put another there.
Slot = tuple[str, Any, Put]


def captured_by(key: str, value: Any, put: Put, seen: set[int]) -> Iterator[Slot]:
    """The data that code refers to other than by a variable's name."""
    if not is_code(value) and type(value).__module__ != "__main__":
        yield key, value, put
    elif id(value) not in seen:
        seen.add(id(value))
        for name, inner, put_inner in slots_of(value, put):
            yield from captured_by(f"{key}.{name}", inner, put_inner, seen)


def slots_of(code: Any, put: Put) -> Iterator[Slot]:
    if isinstance(code, FunctionType) and is_snippet(code.__code__):
        yield from slots_of_function(code)
    elif isinstance(code, partial):
        yield from slots_of_partial(code)
    elif ismodule(code) or isinstance(code, Enum) or (isclass(code) and issubclass(code, Enum)):
        return
    elif (code if isclass(code) else type(code)).__module__ == "__main__":
        yield from attributes_of(code)
    elif (owner := getattr(code, "__self__", None)) is not None:
        if not any(owner is shared for shared in shared_generators().values()):
            yield "self", owner, lambda new: put(getattr(new, code.__name__))
    elif hasattr(code, "__wrapped__"):
        yield "wrapped", code.__wrapped__, lambda _: None


def attributes_of(holder: Any) -> Iterator[Slot]:
    put = setattr if isclass(holder) else object.__setattr__
    for name, value in list(getattr(holder, "__dict__", {}).items()):
        if not name.startswith("__"):
            yield name, value, partial(put, holder, name)


def slots_of_function(function: Any) -> Iterator[Slot]:
    def put_default(at: int, value: Any) -> None:
        function.__defaults__ = replaced(function.__defaults__, at, value)

    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        if cell != type(cell)():
            yield name, cell.cell_contents, partial(setattr, cell, "cell_contents")
    # Any other default is as the text says, which may have been edited since.
    for at, value in enumerate(function.__defaults__ or ()):
        if is_mutable(value) or callable(value):
            yield f"default {at}", value, partial(put_default, at)
    for name, value in (function.__kwdefaults__ or {}).items():
        if is_mutable(value) or callable(value):
            yield f"default {name}", value, partial(function.__kwdefaults__.__setitem__, name)
    yield from attributes_of(function)


def slots_of_partial(bound: Any) -> Iterator[Slot]:
    def put(at: int, value: Any) -> None:
        function, *arguments = replaced((bound.func, *bound.args), at, value)
        bound.__setstate__((function, tuple(arguments), bound.keywords, vars(bound)))

    for at, value in enumerate((bound.func, *bound.args)):
        yield str(at), value, partial(put, at)
    for name, value in bound.keywords.items():
        yield name, value, partial(bound.keywords.__setitem__, name)


def replaced(items: tuple[Any, ...], at: int, item: Any) -> tuple[Any, ...]:
    return (*items[:at], item, *items[at + 1 :])


@lru_cache(maxsize=64)
def definitions_in(snippet: Snippet) -> list[ast.stmt]:
    """The statements that make code and can do nothing else, outside any function or class."""

    def within(node: ast.AST) -> Iterator[ast.stmt]:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.ClassDef(decorator_list=[]):
                yield node
            case ast.FunctionDef(args=given, decorator_list=[]) | ast.Assign([ast.Name()], ast.Lambda(given)):
                defaults = [*given.defaults, *filter(None, given.kw_defaults)]
                if all(isinstance(default, ast.Constant) for default in defaults):
                    yield node
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.expr():
                return
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from within(child)

    return list(within(snippet.tree))


def definitions_of(name: str, snippet: Snippet | None) -> list[ast.stmt]:
    def binds(node: ast.stmt) -> bool:
        if isinstance(node, ast.Import | ast.ImportFrom):
            return any((each.asname or each.name.partition(".")[0]) in (name, "*") for each in node.names)
        return (
            getattr(node.targets[0], "id", None) == name
            if isinstance(node, ast.Assign)
            else getattr(node, "name", None) == name
        )

    return list(filter(binds, definitions_in(snippet))) if snippet else []


def has_made(node: ast.stmt, name: str, code: Any, snippet: Snippet) -> bool:
    if isinstance(node, ast.Import):
        aliases = [each for each in node.names if (each.asname or each.name.partition(".")[0]) == name]
        return any(
            each.name in sys.modules and sys.modules[each.name if each.asname else name] is code
            for each in aliases
        )
    if isinstance(node, ast.ImportFrom):
        module = sys.modules.get(node.module or "")
        return any(
            getattr(module, name if each.name == "*" else each.name, None) is code for each in node.names
        )
    if isinstance(node, ast.ClassDef):
        rivals = [each for each in definitions_of(name, snippet) if isinstance(each, ast.ClassDef)]
        return (
            len(rivals) == 1 and isclass(code) and (code.__module__, code.__qualname__) == ("__main__", name)
        )
    line = node.value.lineno if isinstance(node, ast.Assign) else node.lineno
    made = isinstance(code, FunctionType) and not code.__closure__ and code.__code__
    return bool(made and (made.co_filename, made.co_firstlineno) == (snippet.filename, line))


def run_again(node: ast.stmt, name: str, snippet: Snippet, variables: dict[str, Any]) -> Any:
    made: dict[str, Any] = {}
    exec(compile(ast.Module([node], []), snippet.filename, "exec", dont_inherit=True), variables, made)
    return made[name]
