"""The commands that turn trials into results."""

import gc
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from curiogym.analysis.options import declared
from curiogym.cli.arguments import Folders, SamePolicy, StudySettings, parsed
from curiogym.cli.json_output import Printed, with_json
from curiogym.errors import InputError, validated

Command = Callable[..., Printed]
OwnStudies = Annotated[
    list[str] | None, Option(help="FILE:CLASS of a study with an analysis of its own.")
]
OwnOptions = Annotated[
    list[str] | None, Option(metavar="NAME=VALUE", help="One that your study's analysis declares.")
]


def with_declared_options(command: Command) -> Command:
    """Show Typer the built-in analyses' options, which `command` takes as `**options`."""
    *parameters, _ = signature(command).parameters.values()
    for name, own in declared(command.__name__.removesuffix("_command")).items():
        shown = Annotated[own.type, Option(f"--{name}", help=own.help, min=own.least)]  # type: ignore[name-defined]
        parameters.append(
            Parameter(name, Parameter.KEYWORD_ONLY, default=own.default, annotation=shown)
        )
    vars(command)["__signature__"] = Signature(parameters)
    return command


def _own_options(command: str, studies: list[str], settings: list[str]) -> dict[str, Any]:
    """The values of `--option`, each of the type that was declared for it."""
    from pydantic import create_model

    from curiogym.api.reports import given, options_of

    known, values = options_of(command, studies), given(command, studies, parsed(settings))
    fields: dict[str, Any] = {name: (known[name].type, ...) for name in values}
    return dict(validated(create_model("Options", **fields), values, "--option"))


@with_json
@with_declared_options
def report(
    folders: Folders,
    out: Annotated[Path | None, Option(help="Where to write; needed for several.")] = None,
    study: OwnStudies = None,
    option: OwnOptions = None,
    **options: Any,
) -> Printed:
    """Write the tables and report again, or compare several runs."""
    gc.disable()  # searching the libraries for garbage would take a tenth of a small report's time
    from curiogym import api
    from curiogym.cli.printing import print_results

    gc.freeze()
    gc.enable()
    options |= _own_options("report", study or [], option) if option else {}
    results = api.report(*folders, out=out, studies=study or [], **options)
    print_results(results, out or folders[0])
    yield results


@with_json
def merge(
    folders: Folders,
    out: Annotated[Path, Option(help="The new run folder.")],
    study: OwnStudies = None,
    same_policy: SamePolicy = False,
) -> Printed:
    """Pool runs of one agent from several machines or seeds."""
    from curiogym import api
    from curiogym.cli.printing import print_results

    results = api.merge(*folders, out=out, studies=study or [], same_policy=same_policy)
    print_results(results, out)
    yield results


@with_json
def power(
    folders: Annotated[list[Path], Argument(help="The run folders of a pilot.")],
    difference: Annotated[
        float | None, Option(help="What to detect. By default, a tenth of the range.")
    ] = None,
    study: Annotated[str | None, Option(help="Only this study, or FILE:CLASS.")] = None,
    measure: Annotated[str | None, Option(help="By default, the primary one.")] = None,
    power: Annotated[float, Option(help="The share of runs that should show it.")] = 0.8,
) -> Printed:
    """Say, from a pilot, how many repeats a difference needs."""
    from curiogym import api
    from curiogym.cli.printing import print_power

    options: dict[str, Any] = {"difference": difference, "study": study, "measure": measure}
    print_power(needs := api.power(*folders, power=power, **options))
    yield {"needs": needs, **needs.attrs}


@with_json
@with_declared_options
def import_command(
    files: Annotated[list[Path], Argument(help="Tables of people's trials, or Inspect's logs.")],
    out: Annotated[Path, Option(help="The run folder to write.")],
    study: Annotated[
        str | None, Option(help="The study, or FILE:CLASS, if the columns do not say.")
    ] = None,
    settings: StudySettings = None,
    option: OwnOptions = None,
    **options: Any,
) -> Printed:
    """Turn people's trials, or Inspect AI's logs, into a run folder."""
    from curiogym import api
    from curiogym.api.frameworks import LOG_SUFFIXES
    from curiogym.cli.printing import print_results

    options |= _own_options("import", [study] if study else [], option) if option else {}
    options["settings"] = parsed(settings)
    are_logs = [file.suffix.lower() in LOG_SUFFIXES for file in files]
    if not any(are_logs):
        results = api.import_people(*files, out=out, study=study, **options)
    elif all(are_logs) and not study and not any(options.values()):
        results = api.import_logs(*files, out=out)
    else:
        raise InputError("import Inspect's logs by themselves, with no option but --out")
    print_results(results, out)
    yield results
