"""All that has become of a loop's namespace since `initialization`.

It is a list of `[name, value]` for the variables, and of `[name, content, kind]` for the rest.
"""

from binascii import crc32
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from .evaluator import Evaluator
from .frame import Frame
from .generators import shared_generators
from .json_text import write_json
from .namespace import HIDDEN, Lost, Namespace, is_code, variables_among
from .places import Places
from .saved import PLAIN, Restorer, Saver
from .saved_code import (
    captured_by,
    definitions_of,
    has_made,
    held_by,
    identity_of,
    is_made_again,
    put_captured,
    run_again,
)
from .saved_objects import Surroundings
from .snippet import Snippet
from .values import UnkeptError
from .view import Table

Present = Callable[[Frame], Any]
MADE_LATER = "was made after initialization; make it there"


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


def note_initial(space: Namespace, initialization: Snippet) -> None:
    """What a restore can count on being made again."""
    code = code_of(space)
    space.initialization = initialization
    space.initial = {name: code.get(name) for name in space.own}
    held = (each for name in code for each in held_by(name, space))
    space.inner_code = {key: identity_of(value) for key, value in held if is_made_again(value)}


def surroundings_of(space: Namespace, run: Evaluator) -> Surroundings:
    return run.surroundings({**space.readable, **space.initial})


def fate_of(name: str, code: Any, space: Namespace) -> list[Any] | None:
    """How the code comes back. Nothing, if `initialization` makes it."""
    if type(code) is Lost:
        return [name, code.lost_because, "lost"]
    if space.initial.get(name) is code:
        return None
    if update := space.update:
        found = [
            at for at, node in enumerate(definitions_of(name, update)) if has_made(node, name, code, update)
        ]
        if found:
            return [name, [update.operator, found], "defined"]
    return [name, MADE_LATER, "lost"]


def changed_around(space: Namespace, saver: Saver) -> Iterator[tuple[str, Any]]:
    """Of parameters and of JavaScript's variables: what is done to one lasts as long as this entry.

    One that is as it was given, and that no variable shares a part with, is not saved. It may be secret.
    """
    for name, given in space.given.items():
        value = space.readable[name]
        is_shared = any(part in saver.seen for part in Places({name: value}).found)
        if is_shared or digest_of(value, saver.around) != digest_of(given, saver.around):
            yield name, value


def pack_all(space: Namespace, saver: Saver, with_table: bool) -> list[Any]:
    saved: list[Any] = []
    if with_table:
        saved.append(["table", saver.pack_variable("table", space.readable["table"]), "table"])
    code = code_of(space)
    for name, value in space.own.items():
        if name not in HIDDEN and name not in code:
            saved.append([name, saver.pack_variable(name, value)])
    saved += [[name, None, "deleted"] for name in space.initial if name not in space.own]
    fates = {name: fate_of(name, value, space) for name, value in code.items()}
    saved += filter(None, fates.values())
    saved += [
        [name, saver.pack_variable(name, value), "around"] for name, value in changed_around(space, saver)
    ]
    for name, fate in fates.items():
        for key, value in () if fate and fate[2] == "lost" else captured_by(name, space):
            saved.append([name, [key, saver.pack_variable(key, value)], "captured"])
    return saved


def save_generators(run: Evaluator) -> list[Any]:
    """Those that were seeded, each with the operator that did it."""
    shared = shared_generators()
    return [
        [name, Saver().pack(shared[name]), "generator", by] for name, by in run.generators.seeders.items()
    ]


def restore_generator(entry: list[Any], run: Evaluator) -> None:
    name, content, _, seeder = entry
    run.generators.put(name, Restorer(run.present).unpack_variable(name, content), seeder)
    run.news["seeders"] = run.generators.seeders
    run.changed_modules = True


def save_namespace(space: Namespace, run: Evaluator, limit: int) -> str:
    around = surroundings_of(space, run)
    with_table = is_table_changed(space, run.present)
    saver = Saver(around, limit, places_around(space, not with_table))
    saved = pack_all(space, saver, with_table)
    if saver.arrays:
        from .saved_views import Views, views_table

        if not with_table and views_table(saver.arrays, space.readable["table"]) and not space.fresh_table:
            with_table, saver = True, Saver(around, limit, places_around(space, False))
            saved = pack_all(space, saver, True)
        # Only now is it known which arrays share memory, and few do.
        outer = [value for value, _ in saver.outer.found.values()] if saver.outer else []
        if views := Views(saver.arrays, outer):
            saved = pack_all(space, Saver(around, limit, saver.outer, views), with_table)
    return write_json([*saved, *save_generators(run)])


def restore_namespace(space: Namespace, saved: list[Any], run: Evaluator) -> None:
    # The loops around it may have been restored since it was made.
    space.look_around(space.readable["table"])
    # A loop that has ended comes back without its table, only to be read.
    is_live = bool(space.frame and space.frame.length)
    around = surroundings_of(space, run)
    around.is_for_reading = not is_live
    restorer = Restorer(run.present, around, places_around(space, is_live))
    defined: list[list[Any]] = []
    captured: list[tuple[str, Any]] = []
    for entry in saved:
        name, content, kind = [*entry, "variable"][:3]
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
            captured.append((content[0], restorer.unpack_variable(*content)))
        elif kind == "generator":
            restore_generator(entry, run)
    for name, operator, which in defined:
        space.update = update_of(operator, run)
        define_again(name, which, space)
    for key, value in captured:
        put_captured(key, value, space)


def update_of(operator: str, run: Evaluator) -> Snippet | None:
    found = (each for each in run.snippets.values() if (each.operator, each.name) == (operator, "update"))
    return next(found, None)


def define_again(name: str, which: list[int], space: Namespace) -> None:
    space.own[name] = Lost(name, MADE_LATER)
    for at, node in enumerate(definitions_of(name, space.update)):
        if space.update and at in which:
            with suppress(Exception):
                space.own[name] = run_again(node, name, space.update, space.own)


def digest_of(value: Any, around: Surroundings) -> str:
    """Empty for what cannot be seen into, such as a connection."""
    try:
        return str(crc32(write_json(Saver(around).pack(value)).encode()))
    except (UnkeptError, RecursionError):
        return ""


def digests_of(space: Namespace, run: Evaluator) -> list[Any]:
    around = surroundings_of(space, run)
    # These pickles are never loaded.
    around.may_pickle = True
    watched = {
        name: [value] for name, value in variables_among(space.own).items() if type(value) not in PLAIN
    }
    watched |= {name: [value for _, value in captured_by(name, space)] for name in code_of(space)}
    return [
        [name, " ".join(digest_of(each, around) for each in held)] for name, held in watched.items() if held
    ]
