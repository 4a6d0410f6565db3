"""The commands that train a model, or make data for that."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from curiogym.cli.arguments import (
    Folders,
    SamePolicy,
    Settings,
    parsed,
)
from curiogym.cli.json_output import Printed, with_json
from curiogym.errors import InputError

Config = Annotated[Path, Argument(help="A YAML config.")]
Out = Annotated[Path | None, Option(help="The folder, in place of the config's.")]
DryTrain = Annotated[
    bool, Option("--dry-run", help="Check it all, and print steps, episodes and memory.")
]
Gpus = Annotated[int | None, Option(min=0, help="How many GPUs --dry-run plans for.")]


def traces(
    config: Config,
    out: Out = None,
    settings: Settings = None,
    same_policy: SamePolicy = False,
) -> None:
    """Make vanilla, refined and curious thinking data for SFT."""
    from curiogym import api
    from curiogym.cli.printing import print_traces

    options = parsed(settings)
    print_traces(api.traces(config, out=out, settings=options, same_policy=same_policy))


@with_json
def train(
    config: Config,
    out: Out = None,
    seed: Annotated[int | None, Option(help="The training seed.")] = None,
    settings: Settings = None,
    same_policy: SamePolicy = False,
    dry_run: DryTrain = False,
    gpus: Gpus = None,
) -> Printed:
    """Train a local model with SFT, distillation and GRPO, and report on it before and after."""
    from curiogym import api
    from curiogym.cli.printing import print_results, print_training_plan

    options: dict[str, Any] = {"out": out, "seed": seed, "settings": parsed(settings)}
    if _is_dry(dry_run, gpus):
        plan = api.dry_train(config, gpus=gpus, same_policy=same_policy, **options)
        print_training_plan(plan)
        yield {"plan": plan}
    elif results := api.train(config, same_policy=same_policy, **options):
        print_results(results, next(iter(results.manifests)))
        yield results


@with_json
def transfer(
    config: Config,
    out: Out = None,
    settings: Settings = None,
    same_policy: SamePolicy = False,
    dry_run: DryTrain = False,
    gpus: Gpus = None,
) -> Printed:
    """Train on each of several studies, and test every result on all of them."""
    from curiogym import api
    from curiogym.cli.printing import print_training_plan, print_transfer
    from curiogym.sims.store.folder import stop_if_any_failed

    options: dict[str, Any] = {"out": out, "settings": parsed(settings)}
    if _is_dry(dry_run, gpus):
        plan = api.dry_transfer(config, gpus=gpus, same_policy=same_policy, **options)
        print_training_plan(plan)
        yield {"plan": plan}
    elif results := api.transfer(config, same_policy=same_policy, **options):
        print_transfer(results, folder := next(iter(results.manifests)))
        yield results
        stop_if_any_failed(results.failed, folder)


def export(
    folders: Folders,
    out: Annotated[Path, Option(help="The JSONL file to write.")],
    labels_only: Annotated[
        bool, Option("--labels-only", help="Write each choice as choice mode would.")
    ] = False,
    unreadable: Annotated[
        bool, Option("--unreadable", help="Keep the replies that could not be read.")
    ] = False,
) -> None:
    """Write finished episodes as a chat-format data set with rewards."""
    from curiogym import api

    count = api.export(*folders, out=out, labels_only=labels_only, unreadable=unreadable)
    print(f"{count:,} episodes written")


def _is_dry(dry_run: bool, gpus: int | None) -> bool:
    if gpus is not None and not dry_run:
        raise InputError("--gpus is for --dry-run; to train on several, use `accelerate launch`")
    return dry_run
