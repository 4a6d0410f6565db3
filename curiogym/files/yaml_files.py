"""Reading YAML strictly: no key twice, and no document that expands without bound."""

import re
from pathlib import Path
from typing import Any

import yaml

from curiogym.errors import InputError
from curiogym.files.sheets import read_text

MAX_MEGABYTES = 1
MAX_VALUES = 100_000  # with every alias expanded


class _Loader(yaml.SafeLoader):
    """Reads 1e-5 as a number, as YAML 1.2 does and as people expect."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), "-+0123456789"
)


def read_yaml(path: Path, such_as: str = "`studies:` and `agents:`") -> dict[str, Any]:
    """The mapping in a YAML file."""
    document = parse_yaml(read_text(path, MAX_MEGABYTES), str(path))
    if not isinstance(document, dict):
        raise InputError(f"{path} must hold `key: value` lines, such as {such_as}")
    return document


def parse_yaml(text: str, source: str) -> Any:
    """The value of some YAML text. `source` names it in messages."""
    try:
        loader = _Loader(text)
        if (root := loader.get_single_node()) is None:
            return None
        _count_values(root, {}, source)
        return loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise InputError(f"{source}{place}: {error.problem}") from None
    except RecursionError:
        raise InputError(f"{source} is nested too deeply, or an alias refers to itself") from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{source}: {str(error).splitlines()[0]}") from None


def _count_values(node: yaml.Node, counted: dict[int, int], source: str) -> int:
    if id(node) not in counted:
        children = node.value if isinstance(node, yaml.SequenceNode) else []
        if isinstance(node, yaml.MappingNode):
            _refuse_repeated_keys(node, source)
            children = [part for pair in node.value for part in pair]
        counted[id(node)] = 1 + sum(_count_values(child, counted, source) for child in children)
        if counted[id(node)] > MAX_VALUES:
            raise InputError(f"{source} expands to over the limit of {MAX_VALUES:,} values")
    return counted[id(node)]


def _refuse_repeated_keys(node: yaml.MappingNode, source: str) -> None:
    seen = set()
    for key, _ in node.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                line = key.start_mark.line + 1
                raise InputError(f"{source}, line {line}: {key.value!r} is given twice")
            seen.add(key.value)
