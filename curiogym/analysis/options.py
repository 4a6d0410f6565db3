"""The options that analyses declare. The command line reads them, so nothing here loads pandas."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, NamedTuple


class Option(NamedTuple):
    """A keyword of `load`, `report` or `import_people`, which an `Analysis` names in `takes`.

    Attributes:
        commands: those that take it, of "load", "report" and "import".
        default, least: its value if it is not given, and the lowest that it takes.
        needs: what a report lacks if none of its studies takes it. Without, it is then ignored.
        when: of a file that says no study, when this option would let it be imported.
    """

    type: type
    help: str
    commands: tuple[str, ...] = ("load", "report")
    default: Any = None
    least: float | None = None
    needs: str = ""
    when: str = ""


def declared(command: str, analyses: Iterable[Any] = ()) -> dict[str, Option]:
    """A command's options: those in each built-in analysis's package, and those of `analyses`."""
    found = iter_modules([str(Path(__file__).with_name("studies"))], f"{__package__}.studies.")
    tables = [getattr(import_module(package.name), "OPTIONS", {}) for package in found]
    tables += [analysis.takes for analysis in analyses]
    return {name: own for table in tables for name, own in table.items() if command in own.commands}
