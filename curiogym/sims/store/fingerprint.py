"""A digest of the definition of the user's function or class. Replaying checks all the rest."""

import ast
import inspect
from typing import Any

from curiogym.agents.python import owner_of
from curiogym.sims.config.plan import digest

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def fingerprint(code: Any) -> str:
    """An object stands for its class, and a class includes the bases that its module defines."""
    owner = inspect.unwrap(owner_of(code))
    if inspect.isfunction(owner):
        return f"{digest(_sources(owner)):012x}"
    kind = owner if inspect.isclass(owner) else type(owner)
    bases = [base for base in kind.__mro__ if base.__module__ == kind.__module__]
    return f"{digest(*map(_sources, bases)):012x}"


def _sources(definition: Any) -> list[str]:
    """Without comments, layout or docstrings. It is parsed, since a lambda shares its line."""
    try:
        lines, index = inspect.findsource(definition)
        nodes = ast.walk(ast.parse("".join(lines)))
    except (OSError, TypeError, SyntaxError):  # it was typed at a prompt
        return []
    found = [
        node
        for node in nodes
        if isinstance(node, Definition | ast.Lambda)
        and min(n.lineno for n in [node, *getattr(node, "decorator_list", ())]) == index + 1
    ]
    for node in (node for top in found for node in [top, *ast.iter_child_nodes(top)]):
        # That of a function inside a function stays: it may describe a tool to a model.
        if isinstance(node, Definition) and (node in found or inspect.isclass(definition)):
            node.body = node.body[ast.get_docstring(node) is not None :]
    return [ast.unparse(node) for node in found]
