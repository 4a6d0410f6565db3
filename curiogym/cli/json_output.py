"""`--json`: a command's results on standard output, for another program to read."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

from typer import Option

Printed = Iterator[Any]  # what a command that takes `--json` yields: its results, once
AsJson = Annotated[bool, Option("--json", help="Print JSON, and all else on standard error.")]
TABLES = ("headline", "scorecard", "effects", "summary", "findings", "transfer", "errors")


def with_json(command: Callable[..., Printed]) -> Callable[..., None]:
    """Add the option. Whatever else is printed meanwhile, a user's policy included, moves aside."""

    @wraps(command)
    def printing(as_json: bool, **given: Any) -> None:
        if not as_json:
            list(command(**given))
            return
        found: list[str] = []
        try:
            with _output_moved_aside():
                for results in command(**given):
                    found.append(json.dumps(results, default=_plain, allow_nan=False) + "\n")
        finally:  # a run that has failed episodes gives its results, and then raises
            sys.stdout.writelines(found)

    own = signature(command)
    added = Parameter("as_json", Parameter.KEYWORD_ONLY, default=False, annotation=AsJson)
    vars(printing)["__signature__"] = own.replace(parameters=[*own.parameters.values(), added])
    return printing


@contextmanager
def _output_moved_aside() -> Iterator[None]:
    """The descriptor moves too, since native libraries and child processes write to that."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def _plain(value: Any) -> Any:
    """A table is a list of its rows, with `null` for what is missing or infinite."""
    import pandas as pd

    from curiogym.analysis.results import Results

    if isinstance(value, pd.DataFrame):
        return json.loads(value.to_json(orient="records", double_precision=15))
    if not isinstance(value, Results):
        return str(value)
    tables = {name: getattr(value, name) for name in TABLES if name != "findings" or value.is_audit}
    return tables | {"missing": value.missing, "cautions": value.cautions, **value.spent._asdict()}
