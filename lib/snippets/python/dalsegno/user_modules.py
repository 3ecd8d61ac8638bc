"""The user's own modules: those outside the standard library and site-packages.

Their digests are part of the run's version, and an interpreter forgets them when the run is over.
"""

import ast
import importlib
import linecache
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from importlib.machinery import ModuleSpec
from pathlib import PurePath
from types import ModuleType

from .values import UnkeptError

STANDARD = PurePath(ast.__file__).parent
#: The second is where Windows has the compiled part of the standard library.
INSTALLED = (STANDARD, STANDARD.parent / "DLLs")


def is_own(path: str) -> bool:
    pure = PurePath(path)
    in_packages = "site-packages" in pure.parts or "dist-packages" in pure.parts
    return not in_packages and not any(map(pure.is_relative_to, INSTALLED))


class UserModules:
    """A finder that only watches what the others find, so that a digest is of the text that was imported."""

    def __init__(self) -> None:
        self.folder = os.getcwd()
        #: Wherever these lie, they serve every run.
        self.preloaded = {name.partition(".")[0] for name in sys.modules}
        self.names: set[str] = set()
        #: By each file's whole path.
        self.digests: dict[str, str] = {}
        self.scanned: set[object] = set()
        #: The names that what was scanned imports, and those that it sets a part of.
        self.imported: set[str] = set()
        self.assigned: set[str] = set()
        sys.meta_path.insert(0, self)

    def enter(self, folder: str) -> None:
        """Imports come from the workflow's folder, as they come from a script's."""
        self.folder = os.path.abspath(folder)
        sys.path[:] = [entry or self.folder for entry in sys.path]
        importlib.invalidate_caches()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] in self.preloaded:
            return None
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None:
            return None
        file = spec.origin if spec.has_location else None
        if any(map(is_own, [file] if file else spec.submodule_search_locations or ())):
            self.names.add(name)
            if file and (file := os.path.abspath(file)) not in self.digests:
                with suppress(OSError), open(file, "rb") as source:
                    self.digests[file] = sha256(source.read()).hexdigest()
        return spec

    def scan(self, tree: ast.AST, package: str = "") -> None:
        """Finds what its statements import, without running them: only a thread may ever do that."""
        if tree not in self.scanned:
            self.scanned.add(tree)
            for node in ast.walk(tree):
                if isinstance(node, ast.alias):
                    self.imported.add(node.asname or node.name.partition(".")[0])
                elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
                    self.assigned.add(root_of(node))
            for name in imports_in(tree, package):
                # What is wrong with a module is reported when it is imported.
                with suppress(Exception):
                    self.follow(name)

    def follow(self, name: str) -> ModuleSpec | None:
        parent = name.rpartition(".")[0]
        above = self.follow(parent) if parent else None
        path = list(above.submodule_search_locations or ()) if above else None
        spec = None if parent and not path else self.find_spec(name, path)
        if spec is None or name not in self.names:
            return None
        if spec.origin and spec.origin.endswith(".py") and spec.origin not in self.scanned:
            self.scanned.add(spec.origin)
            with open(spec.origin, "rb") as source:
                self.scan(ast.parse(source.read()), spec.parent or "")
        return spec

    def relative(self, file: str) -> str:
        # On Windows, no relative path leads to another drive.
        with suppress(ValueError):
            file = os.path.relpath(file, self.folder)
        return PurePath(file).as_posix()

    def require_forgettable(self) -> None:
        if not all(file.endswith(".py") for file in self.digests):
            raise UnkeptError("a compiled module cannot be imported again")
        if (self.imported & self.assigned) - self.names:
            raise UnkeptError("the next run would find what this one set, as in `openai.api_key = key`")

    def forget(self) -> None:
        for name in self.names:
            sys.modules.pop(name, None)
        for held in (self.names, self.digests, self.scanned, self.imported, self.assigned):
            held.clear()
        linecache.clearcache()


def root_of(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def imports_in(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, [above, node.module]))
            # A name may be a module of that package.
            yield from (f"{module}.{alias.name}" for alias in node.names)
