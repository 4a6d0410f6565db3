"""The commands that turn trials into results."""

import gc
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from curiogym.cli.arguments import (
    Folders,
    StudySettings,
    parsed,
)
from curiogym.errors import InputError

Epsilon = Annotated[
    float | None, Option(help="The intervention rate that the candy observer assumes.")
]


def report(
    folders: Folders,
    out: Annotated[Path | None, Option(help="Where to write; needed for several.")] = None,
    epsilon: Epsilon = None,
    bayes: Annotated[bool, Option("--bayes", help="Fit the ordinal model too.")] = False,
    draws: Annotated[int, Option(min=100, help="Its draws in each chain.")] = 1_000,
    study: Annotated[
        list[str] | None, Option(help="FILE:CLASS of a study with an analysis of its own.")
    ] = None,
) -> None:
    """Write the tables and report again, or compare several runs."""
    gc.disable()  # searching the libraries for garbage would take a tenth of a small report's time
    from curiogym import api
    from curiogym.cli.printing import print_results

    gc.freeze()
    gc.enable()
    results = api.report(
        *folders, out=out, epsilon=epsilon, bayes=bayes, draws=draws, studies=study or []
    )
    print_results(results, out or folders[0])


def power(
    folders: Annotated[list[Path], Argument(help="The run folders of a pilot.")],
    difference: Annotated[
        float | None, Option(help="What to detect. By default, a tenth of the range.")
    ] = None,
    study: Annotated[str | None, Option(help="Only this study, or FILE:CLASS.")] = None,
    measure: Annotated[str | None, Option(help="By default, the primary one.")] = None,
    power: Annotated[float, Option(help="The share of runs that should show it.")] = 0.8,
) -> None:
    """Say, from a pilot, how many repeats a difference needs."""
    from curiogym import api
    from curiogym.cli.printing import print_power

    options: dict[str, Any] = {"difference": difference, "study": study, "measure": measure}
    print_power(api.power(*folders, power=power, **options), power)


def import_command(
    files: Annotated[list[Path], Argument(help="Tables of people's trials, or Inspect's logs.")],
    out: Annotated[Path, Option(help="The run folder to write.")],
    study: Annotated[
        str | None, Option(help="The study, or FILE:CLASS, if the columns do not say.")
    ] = None,
    settings: StudySettings = None,
    epsilon: Epsilon = None,
    points: Annotated[int | None, Option(help="The length of a questionnaire's scale.")] = None,
    items: Annotated[Path | None, Option(help="A questionnaire's items and key.")] = None,
) -> None:
    """Turn people's trials, or Inspect AI's logs, into a run folder."""
    from curiogym import api
    from curiogym.api.frameworks import LOG_SUFFIXES
    from curiogym.cli.printing import print_results

    options: dict[str, Any] = {"epsilon": epsilon, "points": points, "items": items}
    options["settings"] = parsed(settings)
    are_logs = [file.suffix.lower() in LOG_SUFFIXES for file in files]
    if not any(are_logs):
        print_results(api.import_people(*files, out=out, study=study, **options), out)
    elif all(are_logs) and not study and not any(options.values()):
        print_results(api.import_logs(*files, out=out), out)
    else:
        raise InputError("import Inspect's logs by themselves, with no option but --out")
