"""`--json`: a command's results on standard output, for another program to read."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext, redirect_stdout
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
        out = sys.stdout
        with redirect_stdout(sys.stderr) if as_json else nullcontext():
            for results in command(**given):
                if as_json:
                    print(json.dumps(results, default=_plain, allow_nan=False), file=out)

    own = signature(command)
    added = Parameter("as_json", Parameter.KEYWORD_ONLY, default=False, annotation=AsJson)
    vars(printing)["__signature__"] = own.replace(parameters=[*own.parameters.values(), added])
    return printing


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
