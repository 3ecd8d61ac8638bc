"""Functions, classes and modules are never stored.

`initialization` makes its own again, and the data that they hold is laid over them. Of `update`, only the
statement that defined one is run again.
"""

import ast
import sys
from collections.abc import Callable, Iterator
from enum import Enum
from functools import cached_property, lru_cache, partial
from inspect import isclass, ismodule
from types import FunctionType, GenericAlias
from typing import Any

from .generators import shared_generators
from .namespace import Namespace, is_code
from .saved import PLAIN
from .snippet import Snippet, is_snippet
from .values import UnkeptError

Put = Callable[[Any], None]
#: A name, the value that is there, and how to put another there.
Slot = tuple[str, Any, Put]
EMPTY = object()


def is_made_again(value: Any) -> bool:
    """Code, and the constants that come with it. None of them has a state of its own."""
    kind = type(value)
    if kind in PLAIN:
        return False
    is_constant = kind is object or isinstance(value, Enum | GenericAlias) or kind.__name__ == "_abc_data"
    return is_constant or hasattr(kind, "__get__") or is_code(value)


def held_by(name: str, space: Namespace) -> Iterator[tuple[str, Any]]:
    """All that the code of this name holds, at any depth, other than by a variable's name."""
    # What `setup` made is never saved.
    seen = set(map(id, space.base.values()))

    def within(key: str, code: Any) -> Iterator[tuple[str, Any]]:
        if id(code) in seen:
            return
        seen.add(id(code))
        for slot, value, _ in slots_of(code, stay):
            if value is not EMPTY:
                yield f"{key}.{slot}", value
                if is_made_again(value):
                    yield from within(f"{key}.{slot}", value)

    return iter(()) if is_imported(name, space) else within(name, space.own[name])


def is_imported(name: str, space: Namespace) -> bool:
    """Then it is its module's, with all that it holds."""
    return any(
        isinstance(node, ast.ImportFrom) and has_made(node, name, space.own[name], snippet)
        for snippet in filter(None, (space.initialization, space.update))
        for node in definitions_of(name, snippet)
    )


def identity_of(code: Any) -> Any:
    """A bound method is made anew for its restored object."""
    return code.__name__ if hasattr(type(code), "__self__") else code


def captured_by(name: str, space: Namespace) -> Iterator[tuple[str, Any]]:
    """Its data, and any code that has taken the place of what `initialization` put there."""
    is_initial = space.initial.get(name) is space.own[name]
    for key, value in held_by(name, space):
        if not is_made_again(value) or (
            is_initial and space.inner_code.get(key, EMPTY) != identity_of(value)
        ):
            yield key, value


def put_captured(key: str, value: Any, space: Namespace) -> None:
    """An edit may have removed its place, and then it is not needed."""
    name, *path = key.split(".")

    def put_code(code: Any) -> None:
        space.own[name] = code
        if name in space.initial:
            space.initial[name] = code

    holder = space.own.get(name)
    put: Put = put_code
    for depth, wanted in enumerate(path, 1):
        slot = next((slot for slot in slots_of(holder, put) if slot[0] == wanted), None)
        if slot:
            _, holder, put = slot
        elif depth == len(path) and wanted.isidentifier() and is_own_code(holder):
            # The attribute was added after `initialization`.
            put = partial(setattr, holder, wanted)
        else:
            return
    try:
        put(value)
    except Exception as error:
        raise UnkeptError(f"cannot restore the variable {key!r}: {error}") from None


def is_own_code(code: Any) -> bool:
    if isinstance(code, FunctionType):
        return is_snippet(code.__code__)
    return isclass(code) and code.__module__ == "__main__"


def slots_of(code: Any, put: Put) -> Iterator[Slot]:
    if isinstance(code, FunctionType) and is_snippet(code.__code__):
        yield from slots_of_function(code)
    elif isinstance(code, partial):
        yield from slots_of_partial(code)
    elif ismodule(code) or isinstance(code, Enum) or (isclass(code) and issubclass(code, Enum)):
        return
    elif (code if isclass(code) else type(code)).__module__ == "__main__":
        yield from attributes_of(code)
        for at, base in enumerate(code.__bases__ if isclass(code) else ()):
            yield f"base {at}", base, stay
    elif isinstance(code, property | cached_property):
        for name in ("fget", "fset", "fdel", "func"):
            if function := getattr(code, name, None):
                yield name, function, stay
    elif (owner := getattr(code, "__self__", None)) is not None:
        if not any(owner is shared for shared in shared_generators().values()):
            yield "self", owner, lambda new: put(getattr(new, code.__name__))
    elif hasattr(code, "__wrapped__"):
        yield "wrapped", code.__wrapped__, stay


def stay(_: Any) -> None:
    """For a slot whose code is only looked into."""


def attributes_of(holder: Any) -> Iterator[Slot]:
    put = setattr if isclass(holder) else object.__setattr__
    for name, value in list(getattr(holder, "__dict__", {}).items()):
        is_method = isinstance(value, FunctionType) and is_own_code(value) and "annotate" not in name
        if is_method or not name.startswith("__"):
            yield name, value, partial(put, holder, name)


def slots_of_function(function: Any) -> Iterator[Slot]:
    def put_default(at: int, value: Any) -> None:
        function.__defaults__ = replaced(function.__defaults__, at, value)

    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        value = EMPTY if cell == type(cell)() else cell.cell_contents
        yield name, value, partial(setattr, cell, "cell_contents")
    # Any other default is as the text says, which may have been edited since.
    for at, value in enumerate(function.__defaults__ or ()):
        if not is_literal(value):
            yield f"default {at}", value, partial(put_default, at)
    for name, value in (function.__kwdefaults__ or {}).items():
        if not is_literal(value):
            yield f"default {name}", value, partial(function.__kwdefaults__.__setitem__, name)
    yield from attributes_of(function)


def is_literal(value: Any) -> bool:
    return all(map(is_literal, value)) if type(value) is tuple else type(value) in PLAIN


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
