"""All that has become of a loop's namespace since `initialization`.

It is a list of `[name, value]` for the variables, and of `[name, content, kind]` for the rest.
"""

from binascii import crc32
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from .frame import Frame
from .generators import set_generator, shared_generators
from .json_text import write_json
from .namespace import HIDDEN, Lost, Namespace, is_code, variables_among
from .places import Places
from .saved import PLAIN, Restorer, Saver, TooLargeError
from .saved_code import Slot, captured_by, definitions_of, has_made, run_again
from .snippet import Snippet
from .values import UnkeptError
from .view import Table

Present = Callable[[Frame], Any]
MADE_LATER = "was made after initialization; make it there"
HAS_ITERATOR = "draws on an iterator; count in a variable instead"


def is_table_changed(space: Namespace, present: Present) -> bool:
    if present is Table or space.fresh_table or not space.frame:
        return False
    from .dataframes import is_unchanged

    before = present(space.frame) if space.initial_table is None else space.initial_table
    return not is_unchanged(space.readable["table"], before)


def places_around(space: Namespace, with_table: bool) -> Places:
    """Only a namespace is restored with what was done to it. Any other layer is made afresh."""
    around = {
        name: value
        for layer in space.layers
        if "__builtins__" in layer
        for name, value in layer.items()
        if type(value) not in PLAIN and name not in HIDDEN and space.readable.get(name) is value
    }
    table = space.readable["table"]
    return Places({**around, "table": table} if with_table and type(table) is not Table else around)


def code_of(space: Namespace) -> dict[str, Any]:
    own = space.own.items()
    return {
        name: value
        for name, value in own
        if type(value) not in PLAIN and name not in HIDDEN and is_code(value)
    }


def slots_in(name: str, space: Namespace) -> Iterator[Slot]:
    def put(code: Any) -> None:
        space.own[name] = code
        if name in space.initial:
            space.initial[name] = code

    return captured_by(name, space.own[name], put, set())


def fate_of(name: str, code: Any, space: Namespace) -> list[Any] | None:
    """How the code comes back. Nothing, if `initialization` makes it."""
    if type(code) is Lost:
        return [name, code.lost_because, "lost"]
    if any(
        isinstance(value, Iterator) and not hasattr(value, "write") for _, value, _ in slots_in(name, space)
    ):
        return [name, HAS_ITERATOR, "lost"]
    if space.initial.get(name) is code:
        return None
    if update := space.update:
        found = [
            at for at, node in enumerate(definitions_of(name, update)) if has_made(node, name, code, update)
        ]
        if found:
            return [name, [update.operator, found], "defined"]
    return [name, MADE_LATER, "lost"]


def copies_around(space: Namespace) -> Iterator[tuple[str, Any]]:
    """Of parameters and of JavaScript's variables. What is done to one lasts as long as this entry."""
    for layer in space.layers:
        for name, value in () if "__builtins__" in layer else layer.items():
            if type(value) in (list, dict, set) and space.readable.get(name) is value:
                yield name, value


def if_storable(saver: Saver, name: str, value: Any) -> list[Any]:
    """Anything else, such as a client or a model, is made again."""
    try:
        return [saver.pack_variable(name, value)]
    except TooLargeError:
        raise
    except UnkeptError:
        return []


def pack_all(space: Namespace, saver: Saver, with_table: bool, snippets: list[Snippet]) -> list[Any]:
    saved: list[Any] = []
    if with_table:
        saved.append(["table", saver.pack_variable("table", space.readable["table"]), "table"])
    code = code_of(space)
    for name, value in space.own.items():
        if name not in HIDDEN and name not in code:
            saved.append([name, saver.pack_variable(name, value)])
    saved += [[name, None, "deleted"] for name in space.initial if name not in space.own]
    saved += filter(None, (fate_of(name, value, space) for name, value in code.items()))
    for name, value in copies_around(space):
        if any(name in snippet.names for snippet in snippets):
            saved += [[name, wire, "around"] for wire in if_storable(saver, name, value)]
    for name in code:
        for key, value, _ in slots_in(name, space):
            saved += [[name, [key, wire], "captured"] for wire in if_storable(saver, key, value)]
    return saved


def save_namespace(space: Namespace, present: Present, snippets: list[Snippet], limit: int) -> str:
    with_table = is_table_changed(space, present)
    saver = Saver(limit, places_around(space, not with_table))
    saved = pack_all(space, saver, with_table, snippets)
    if saver.arrays:
        from .saved_views import Views, views_table

        if not with_table and views_table(saver.arrays, space.readable["table"]) and not space.fresh_table:
            with_table, saver = True, Saver(limit, places_around(space, False))
            saved = pack_all(space, saver, True, snippets)
        # Only now is it known which arrays share memory, and few do.
        outer = [value for value, _ in saver.outer.found.values()] if saver.outer else []
        if views := Views(saver.arrays, outer):
            saved = pack_all(space, Saver(limit, saver.outer, views), with_table, snippets)
    if any(snippet.seeds for snippet in snippets):
        saved += [[name, Saver().pack(each), "generator"] for name, each in shared_generators().items()]
    return write_json(saved)


def restore_namespace(space: Namespace, saved: list[Any], present: Present, snippets: list[Snippet]) -> None:
    # The loops around it may have been restored since it was made.
    space.look_around(space.readable["table"])
    # A loop that has ended comes back without its table, only to be read.
    is_live = bool(space.frame and space.frame.length)
    restorer = Restorer(present, places_around(space, is_live))
    slots: dict[str, dict[str, Callable[[Any], None]]] = {}
    defined: list[list[Any]] = []
    captured: list[tuple[str, str, Any]] = []
    for name, content, kind in ([*entry, "variable"][:3] for entry in saved):
        if kind == "variable":
            space.own[name] = restorer.unpack_variable(name, content)
        elif kind == "table":
            space.readable["table"] = restorer.unpack_variable(name, content)
        elif kind == "around":
            value = restorer.unpack_variable(name, content)
            for layer in space.layers:
                if name in layer and "__builtins__" not in layer:
                    space.readable[name] = layer[name] = value
        elif not is_live:
            continue
        elif kind == "deleted":
            space.own.pop(name, None)
        elif kind == "lost":
            space.own[name] = Lost(name, content)
            space.initial.pop(name, None)
        elif kind == "defined":
            defined.append([name, *content])
        elif kind == "captured":
            captured.append((name, content[0], restorer.unpack_variable(*content)))
        elif kind == "generator":
            set_generator(name, Restorer(present).unpack_variable(name, content))
    for name, operator, which in defined:
        space.update = next(
            (each for each in snippets if (each.operator, each.name) == (operator, "update")), None
        )
        define_again(name, which, space)
    for name, key, value in captured:
        if name in space.own and name not in slots:
            slots[name] = {key: put for key, _, put in slots_in(name, space)}
        if put := slots.get(name, {}).get(key):
            put(value)


def define_again(name: str, which: list[int], space: Namespace) -> None:
    space.own[name] = Lost(name, MADE_LATER)
    for at, node in enumerate(definitions_of(name, space.update)):
        if space.update and at in which:
            with suppress(Exception):
                space.own[name] = run_again(node, name, space.update, space.own)


def digests_of(space: Namespace) -> list[Any]:
    def digest(value: Any) -> str:
        try:
            return str(crc32(write_json(Saver().pack(value)).encode()))
        except (UnkeptError, RecursionError):
            return ""

    watched = {
        name: [value] for name, value in variables_among(space.own).items() if type(value) not in PLAIN
    }
    watched |= {name: [value for _, value, _ in slots_in(name, space)] for name in code_of(space)}
    return [[name, " ".join(map(digest, values))] for name, values in watched.items()]
