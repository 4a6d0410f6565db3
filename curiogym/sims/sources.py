"""The source code that some definitions rest on, without its comments and layout."""

import ast
import linecache
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def sources(names_by_file: Mapping[str, set[str]], is_own: Callable[[str], bool]) -> list[str]:
    """What defines these names in each file, and all of each of the user's files that it imports.

    The rest of a file is left out, since a script also holds the call that starts the run.
    """
    texts: set[str] = set()
    seen: set[str] = set()
    queue: list[tuple[str, set[str] | None]] = list(names_by_file.items())
    while queue:
        file, names = queue.pop()
        statements = _statements(file) if names is None else _needed(_statements(file), names)
        texts.add(_without_docstrings(ast.Module(statements, [])))
        imported = set(filter(is_own, _imported_files(statements, Path(file)))) - seen
        seen |= imported
        queue += [(path, None) for path in imported]
    return sorted(texts)


def _statements(file: str) -> list[ast.stmt]:
    """Through `linecache`, which also holds a notebook's cells."""
    linecache.checkcache(file)
    with suppress(SyntaxError, ValueError):
        return ast.parse("".join(linecache.getlines(file))).body
    return []


def _needed(statements: list[ast.stmt], names: set[str]) -> list[ast.stmt]:
    """The statements that set or change any of the names, and those that they need in turn."""
    changed = [set(_changed_names(statement)) for statement in statements]
    needed: list[ast.stmt] = []
    while True:
        found = [
            statement for statement, own in zip(statements, changed, strict=True) if own & names
        ]
        if len(found) == len(needed):
            return found
        needed = found
        names = names | {
            n.id for statement in found for n in ast.walk(statement) if isinstance(n, ast.Name)
        }


def _changed_names(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
            yield from (name for decorator in node.decorator_list for name in _owner(decorator))
            yield from (n for g in ast.walk(node) if isinstance(g, ast.Global) for n in g.names)
            return
        case ast.alias():
            yield (node.asname or node.name).partition(".")[0]
        case ast.Name(ctx=ast.Store()):
            yield node.id
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            yield from _owner(node)
        case ast.Expr(value=ast.Call() as call):
            yield from set(_owner(call)) - {"curiogym"}
    for child in ast.iter_child_nodes(node):
        yield from _changed_names(child)


def _owner(node: ast.expr) -> list[str]:
    """`model`, in `model.layers[0].eval()`. A plain name has no owner."""
    inner = node.func if isinstance(node, ast.Call) else node
    if not isinstance(inner, ast.Attribute | ast.Subscript):
        return []
    return [inner.value.id] if isinstance(inner.value, ast.Name) else _owner(inner.value)


def _without_docstrings(module: ast.Module) -> str:
    """A docstring stays if a library is handed its owner: a tool's is part of the prompt."""
    nodes = list(ast.walk(module))
    called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
    called |= {id(base) for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases}
    handed = {
        node.id if isinstance(node, ast.Name) else node.attr
        for node in nodes
        if isinstance(node, ast.Name | ast.Attribute) and id(node) not in called
    }
    for node in nodes if "__doc__" not in handed else ():
        is_private = isinstance(node, Definition) and not (
            node.name in handed or node.decorator_list
        )
        if isinstance(node, ast.Module | Definition) and (is_private or node is module):
            node.body = node.body[ast.get_docstring(node) is not None :]
    return ast.unparse(module)


def _imported_files(statements: Iterable[ast.stmt], file: Path) -> Iterator[str]:
    """Found by their paths, since an import inside a function has not happened yet."""
    for node in (node for statement in statements for node in ast.walk(statement)):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
        roots = file.parents[level - 1 : level] if level else [file.parent, *map(Path, sys.path)]
        for alias in node.names:
            parts = f"{package}.{alias.name}".strip(".").split(".")
            for root in roots:
                stems = [root.joinpath(*parts[: end + 1]) for end in range(len(parts))]
                paths = [p for stem in stems for p in (Path(f"{stem}.py"), stem / "__init__.py")]
                yield from (str(path.resolve()) for path in paths if path.is_file())
