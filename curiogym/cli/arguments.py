"""The arguments that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from curiogym.errors import InputError

Folders = Annotated[list[Path], Argument(help="Run folders.")]
Seed = Annotated[int | None, Option(help="The run's seed.")]
SamePolicy = Annotated[
    bool, Option("--same-policy", help="Go on though code or a server has changed, on record.")
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Set a dotted path in the config.")
]
StudySettings = Annotated[
    list[str] | None, Option("--set", metavar="OPTION=VALUE", help="Its options.")
]


@dataclass
class RunArguments:
    """Those of every command that plays a run."""

    out: Annotated[Path | None, Option(help="The run folder. Use it again to resume.")] = None
    study: Annotated[list[str] | None, Option(help="A study, or FILE:CLASS; repeatable.")] = None
    repeats: Annotated[int | None, Option(help="How often to play each task.")] = None
    tasks: Annotated[int | None, Option(help="Play only the first N tasks.")] = None
    seed: Seed = None
    concurrency: Annotated[int | None, Option(help="Episodes in flight at once.")] = None
    settings: Settings = None
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="A Ray cluster to play on.")] = None
    reuse: Annotated[
        Path | None, Option(metavar="DIR", help="Take this run's stored replies, where they fit.")
    ] = None
    same_policy: SamePolicy = False
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say what it would cost and could detect, and stop.")
    ] = False

    @property
    def folder(self) -> Path:
        if self.out is None:
            raise InputError("name the run folder with --out DIR")
        return self.out

    def keywords(self) -> dict[str, Any]:
        """As `curiogym.run` and `curiogym.dry_run` take them."""
        alike = {name: value for name, value in vars(self).items() if name not in UNLIKE}
        return alike | {"studies": self.study, "settings": parsed(self.settings)}


UNLIKE = ("study", "settings", "dry_run")


def with_run_arguments(command: Callable[..., Any]) -> Callable[..., Any]:
    """Show Typer each field of `RunArguments`, which `command` takes as its first argument."""
    shared = signature(RunArguments).parameters

    @wraps(command)
    def with_fields(**given: Any) -> Any:
        return command(RunArguments(**{name: given.pop(name) for name in shared}), **given)

    _, *own = signature(command).parameters.values()
    vars(with_fields)["__signature__"] = Signature([*own, *shared.values()])
    return with_fields


def parsed(settings: list[str] | None) -> dict[str, Any]:
    from curiogym.sims.config.run_config import parse_settings

    return parse_settings(settings or [])
