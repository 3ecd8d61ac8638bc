"""What a UDF's code shows, without being run, that it will lack."""

import ast
import sys
from collections.abc import Iterator
from importlib.util import find_spec

from . import pytexera
from .udf_tuple import needs_pandas

LACKING = {
    "DatasetFileDocument": "it reads from Texera's server; open the file by its path",
    "UiParameter": 'it is set in Texera\'s editor; give the udf "arguments", and read self.arguments',
    **dict.fromkeys(
        ("largebinary", "LargeBinaryInputStream", "LargeBinaryOutputStream"),
        "it is kept on Texera's server; use a binary column",
    ),
}
NEED_PANDAS = ("UDFTableOperator", "UDFBatchOperator")
CALLS_NEED_PANDAS = ("Table", "Batch", "from_tuple_likes", "as_series")
CALLED = ("open", "close", "produce", "on_finish", "process_tuple", "process_table", "process_batch")
#: Code that uses one of these may add to the places where modules are found.
FINDERS = frozenset({"sys", "site", "subprocess", "pip", "micropip"})
PACKAGES = {"pandas": "pandas", "sklearn": "scikit-learn"}


def problems(tree: ast.Module) -> Iterator[tuple[str, int]]:
    """Each with its line."""
    nodes = list(ast.walk(tree))
    own = {node.name for node in nodes if isinstance(node, ast.ClassDef | ast.FunctionDef)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    finds_packages = any(isinstance(node, ast.Name) and node.id in FINDERS for node in nodes)
    for statement in certain(tree.body):
        for module in imported_by(statement):
            if not is_there(module) and (module in PACKAGES or not finds_packages):
                yield missing(module), statement.lineno
    has_pandas = "pandas" in sys.modules
    for node in nodes:
        if (
            isinstance(node, ast.Name | ast.Attribute | ast.alias)
            and (name := name_of(node)) in LACKING.keys() - own
        ):
            yield f"{name} is not supported: {LACKING[name]}", node.lineno
        elif isinstance(node, ast.ImportFrom) and node.module == "pytexera":
            for name in {alias.name for alias in node.names} - {"*", *vars(pytexera), *LACKING}:
                yield f"pytexera has no {name} here", node.lineno
        elif isinstance(node, ast.ClassDef) and not has_pandas:
            if any(name_of(base) in NEED_PANDAS for base in node.bases):
                yield needs_pandas(f"the class {node.name}"), node.lineno
        elif isinstance(node, ast.Call) and not has_pandas:
            name = name_of(node.func)
            if name in CALLS_NEED_PANDAS and name not in own:
                yield needs_pandas(f"{name}()"), node.lineno


def certain(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements under no condition and no `try`, in the module and in the methods that we call."""
    for statement in body:
        yield statement
        if isinstance(statement, ast.ClassDef) or (
            isinstance(statement, ast.FunctionDef) and statement.name in CALLED
        ):
            yield from certain(statement.body)


def imported_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Import):
        return [alias.name.partition(".")[0] for alias in statement.names]
    if isinstance(statement, ast.ImportFrom) and statement.module and statement.level == 0:
        return [statement.module.partition(".")[0]]
    return []


def is_there(module: str) -> bool:
    return module in sys.modules or find_spec(module) is not None


def missing(module: str) -> str:
    package = PACKAGES.get(module, module)
    if sys.platform != "emscripten":
        return f"it needs {package}, which {sys.executable} does not have"
    if module == "pandas":
        return needs_pandas("it")
    advice = "Run with a Python that has it: python: { executable } (--python PATH on the command line)"
    return f"it needs {package}, which Pyodide does not bring. {advice}"


def name_of(node: ast.AST) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "name", ""))
