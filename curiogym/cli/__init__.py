"""The command line: argument parsing and printing only. Each command imports what it needs."""

import gc
import io
import sys
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from curiogym.errors import InputError, RunStoppedError, SamplingError, printable
from curiogym.redaction import Redactor

UNFINISHED, BAD_INPUT = 1, 2

app = typer.Typer(
    help="Run psychology's curiosity studies on language-model agents.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Epsilon = Annotated[
    float | None, typer.Option(help="The intervention rate that the candy observer assumes.")
]
Out = Annotated[Path | None, typer.Option(help="The run folder. Use it again to resume.")]
Studies = Annotated[list[str] | None, typer.Option(help="A study, or FILE:CLASS; repeatable.")]
Repeats = Annotated[int | None, typer.Option(help="How often to play each task.")]
Tasks = Annotated[int | None, typer.Option(help="Play only the first N tasks.")]
Seed = Annotated[int | None, typer.Option(help="The run's seed.")]
Concurrency = Annotated[int | None, typer.Option(help="Episodes in flight at once.")]
Personas = Annotated[list[str] | None, typer.Option(help="A persona of your own; repeatable.")]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Ray cluster to play on.")]
DryTrain = Annotated[
    bool, typer.Option("--dry-run", help="Check it all, and print steps, episodes and memory.")
]
Gpus = Annotated[int | None, typer.Option(min=0, help="How many GPUs --dry-run plans for.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Say what it would cost and could detect, and stop.")
]
Reuse = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Take this run's stored replies, where they fit.")
]
SamePolicy = Annotated[
    bool,
    typer.Option("--same-policy", help="Go on though code or a server has changed, on record."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Set a dotted path in the config."),
]


@app.command("list")
def list_command() -> None:
    """Show the studies, agents and their options."""
    from curiogym.cli.printing import print_catalogue

    print_catalogue()


@app.command()
def run(
    out: Out = None,
    config: Annotated[Path | None, typer.Argument(help="A YAML config.")] = None,
    study: Studies = None,
    agent: Annotated[list[str] | None, typer.Option(help="An agent to play; repeatable.")] = None,
    repeats: Repeats = None,
    tasks: Tasks = None,
    seed: Seed = None,
    concurrency: Concurrency = None,
    settings: Settings = None,
    ray: Ray = None,
    reuse: Reuse = None,
    same_policy: SamePolicy = False,
    dry_run: DryRun = False,
) -> None:
    """Play studies with agents, and write the results and a report."""
    from curiogym import api
    from curiogym.cli.printing import print_estimate, print_results, print_reused
    from curiogym.sims.config import parse_settings
    from curiogym.sims.folder import stop_if_any_failed

    choices: dict[str, Any] = {"studies": study, "agents": agent, "repeats": repeats}
    choices |= {
        "tasks": tasks,
        "seed": seed,
        "concurrency": concurrency,
        "same_policy": same_policy,
    }
    choices["settings"] = parse_settings(settings or [])
    if dry_run:
        print_estimate(api.dry_run(config, out=out, **choices))
        return
    results = api.run(config, out=(out := _required(out)), ray=ray, reuse=reuse, **choices)
    print_results(results, out)
    print_reused(results, reuse)
    stop_if_any_failed(results.failed, out)


@app.command()
def report(
    folders: Annotated[list[Path], typer.Argument(help="Run folders.")],
    out: Annotated[Path | None, typer.Option(help="Where to write; needed for several.")] = None,
    epsilon: Epsilon = None,
    bayes: Annotated[bool, typer.Option("--bayes", help="Fit the ordinal model too.")] = False,
    draws: Annotated[int, typer.Option(min=100, help="Its draws in each chain.")] = 1_000,
    study: Annotated[
        list[str] | None, typer.Option(help="FILE:CLASS of a study with an analysis of its own.")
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


@app.command()
def power(
    folders: Annotated[list[Path], typer.Argument(help="The run folders of a pilot.")],
    difference: Annotated[
        float | None, typer.Option(help="What to detect. By default, a tenth of the range.")
    ] = None,
    study: Annotated[str | None, typer.Option(help="Only this study, or FILE:CLASS.")] = None,
    measure: Annotated[str | None, typer.Option(help="By default, the primary one.")] = None,
    power: Annotated[float, typer.Option(help="The share of runs that should show it.")] = 0.8,
) -> None:
    """Say, from a pilot, how many repeats a difference needs."""
    from curiogym import api
    from curiogym.cli.printing import print_power

    options: dict[str, Any] = {"difference": difference, "study": study, "measure": measure}
    print_power(api.power(*folders, power=power, **options), power)


@app.command()
def play(
    study: Annotated[str, typer.Argument(help="The study to play.")],
    out: Annotated[Path | None, typer.Option(help="A run folder to save the episode in.")] = None,
    name: Annotated[str, typer.Option(help="What the results call you.")] = "person",
    task: Annotated[int | None, typer.Option(help="The task; by default one is drawn.")] = None,
    seed: Seed = None,
    settings: Settings = None,
) -> None:
    """Play one episode yourself, in the terminal."""
    from curiogym import api
    from curiogym.agents.person import show
    from curiogym.sims.config import parse_settings
    from curiogym.sims.play import play_as_person

    show(play_as_person(study, name, out, task, seed, parse_settings(settings or []))["closing"])
    if out:
        api.report(out)
        show(f"Saved. Report: {out / 'report.html'}")


@app.command("import")
def import_command(
    files: Annotated[
        list[Path], typer.Argument(help="Tables of people's trials, or Inspect's logs.")
    ],
    out: Annotated[Path, typer.Option(help="The run folder to write.")],
    study: Annotated[
        str | None, typer.Option(help="The study, or FILE:CLASS, if the columns do not say.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="OPTION=VALUE", help="Its options.")
    ] = None,
    epsilon: Epsilon = None,
    points: Annotated[
        int | None, typer.Option(help="The length of a questionnaire's scale.")
    ] = None,
    items: Annotated[Path | None, typer.Option(help="A questionnaire's items and key.")] = None,
) -> None:
    """Turn people's trials, or Inspect AI's logs, into a run folder."""
    from curiogym import api
    from curiogym.api.frameworks import LOG_SUFFIXES
    from curiogym.cli.printing import print_results
    from curiogym.sims.config import parse_settings

    options: dict[str, Any] = {"epsilon": epsilon, "points": points, "items": items}
    options["settings"] = parse_settings(settings or [])
    are_logs = [file.suffix.lower() in LOG_SUFFIXES for file in files]
    if not any(are_logs):
        print_results(api.import_people(*files, out=out, study=study, **options), out)
    elif all(are_logs) and not study and not any(options.values()):
        print_results(api.import_logs(*files, out=out), out)
    else:
        raise InputError("import Inspect's logs by themselves, with no option but --out")


@app.command()
def serve(
    study: Annotated[str, typer.Argument(help="A study, or FILE:CLASS.")],
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="OPTION=VALUE", help="Its options.")
    ] = None,
    host: Annotated[str, typer.Option(help="Whoever can reach it can play.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, help="0 takes a free one.")] = 8000,
    sessions: Annotated[int, typer.Option(min=1, help="The most episodes at once.")] = 256,
) -> None:
    """Serve a study through OpenEnv, for another framework to train in."""
    from contextlib import suppress

    from curiogym import api
    from curiogym.sims.config import parse_settings

    options = parse_settings(settings or [])
    with suppress(KeyboardInterrupt):  # that is how a server is stopped
        api.serve(study, settings=options, host=host, port=port, sessions=sessions)


@app.command()
def audit(
    agent: Annotated[list[str], typer.Option(help="The agent to audit; repeatable.")],
    out: Out = None,
    size: Annotated[str, typer.Option(help="quick or full.")] = "quick",
    persona: Personas = None,
    study: Studies = None,
    repeats: Repeats = None,
    tasks: Tasks = None,
    seed: Seed = None,
    concurrency: Concurrency = None,
    settings: Settings = None,
    ray: Ray = None,
    reuse: Reuse = None,
    same_policy: SamePolicy = False,
    dry_run: DryRun = False,
) -> None:
    """Find whether an agent's curiosity is a trait, or an effect of its prompt."""
    from curiogym import api
    from curiogym.cli.printing import print_estimate, print_findings, print_reused
    from curiogym.sims.audit import audit_config
    from curiogym.sims.config import parse_settings
    from curiogym.sims.folder import stop_if_any_failed

    config = audit_config(size, persona or [], study or [])
    choices: dict[str, Any] = {"studies": study, "agents": agent, "repeats": repeats}
    choices |= {
        "tasks": tasks,
        "seed": seed,
        "concurrency": concurrency,
        "same_policy": same_policy,
    }
    choices["settings"] = parse_settings(settings or [])
    print_estimate(api.dry_run(config, out=out, power=dry_run, **choices))
    if not dry_run:
        results = api.run(config, out=(out := _required(out)), ray=ray, reuse=reuse, **choices)
        print_findings(results, out)
        print_reused(results, reuse)
        stop_if_any_failed(results.failed, out)


@app.command()
def lens(
    agent: Annotated[str, typer.Option(metavar="hf:MODEL", help="A local model.")],
    out: Annotated[Path, typer.Option(help="The folder for lens.csv and lens.svg.")],
    persona: Personas = None,
    settings: Settings = None,
) -> None:
    """Read a local model's answers to the questionnaire at each of its layers."""
    from curiogym import api
    from curiogym.cli.printing import print_lens
    from curiogym.sims.config import parse_settings

    options = parse_settings(settings or [])
    print_lens(api.lens(agent, out=out, personas=persona or [], settings=options), out)


@app.command()
def traces(
    config: Annotated[Path, typer.Argument(help="A YAML config.")],
    out: Annotated[Path | None, typer.Option(help="The folder, in place of the config's.")] = None,
    settings: Settings = None,
    same_policy: SamePolicy = False,
) -> None:
    """Make vanilla, refined and curious thinking data for SFT."""
    from curiogym import api
    from curiogym.cli.printing import print_traces
    from curiogym.sims.config import parse_settings

    options = parse_settings(settings or [])
    print_traces(api.traces(config, out=out, settings=options, same_policy=same_policy))


@app.command()
def train(
    config: Annotated[Path, typer.Argument(help="A YAML config.")],
    out: Annotated[Path | None, typer.Option(help="The folder, in place of the config's.")] = None,
    seed: Annotated[int | None, typer.Option(help="The training seed.")] = None,
    settings: Settings = None,
    same_policy: SamePolicy = False,
    dry_run: DryTrain = False,
    gpus: Gpus = None,
) -> None:
    """Train a local model with SFT and GRPO, and report on it before and after."""
    from curiogym import api
    from curiogym.cli.printing import print_results, print_training_plan
    from curiogym.sims.config import parse_settings

    options: dict[str, Any] = {"out": out, "seed": seed, "settings": parse_settings(settings or [])}
    if _is_dry(dry_run, gpus):
        print_training_plan(api.dry_train(config, gpus=gpus, **options))
    elif results := api.train(config, same_policy=same_policy, **options):
        print_results(results, next(iter(results.manifests)))


@app.command()
def transfer(
    config: Annotated[Path, typer.Argument(help="A YAML config.")],
    out: Annotated[Path | None, typer.Option(help="The folder, in place of the config's.")] = None,
    settings: Settings = None,
    same_policy: SamePolicy = False,
    dry_run: DryTrain = False,
    gpus: Gpus = None,
) -> None:
    """Train on each of several studies, and test every result on all of them."""
    from curiogym import api
    from curiogym.cli.printing import print_training_plan, print_transfer
    from curiogym.sims.config import parse_settings
    from curiogym.sims.folder import stop_if_any_failed

    options: dict[str, Any] = {"out": out, "settings": parse_settings(settings or [])}
    if _is_dry(dry_run, gpus):
        print_training_plan(api.dry_transfer(config, gpus=gpus, **options))
    elif results := api.transfer(config, same_policy=same_policy, **options):
        print_transfer(results, folder := next(iter(results.manifests)))
        stop_if_any_failed(results.failed, folder)


@app.command()
def export(
    folders: Annotated[list[Path], typer.Argument(help="Run folders.")],
    out: Annotated[Path, typer.Option(help="The JSONL file to write.")],
    labels_only: Annotated[
        bool, typer.Option("--labels-only", help="Write each choice as choice mode would.")
    ] = False,
    unreadable: Annotated[
        bool, typer.Option("--unreadable", help="Keep the replies that could not be read.")
    ] = False,
) -> None:
    """Write finished episodes as a chat-format data set with rewards."""
    from curiogym import api

    count = api.export(*folders, out=out, labels_only=labels_only, unreadable=unreadable)
    print(f"{count:,} episodes written")


def main() -> None:
    """Run a command. What a user can mend gets one line and no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a notebook's is not
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="curiogym", standalone_mode=False)
    except InputError as error:
        _fail(str(error), BAD_INPUT)
    except typer.TyperException as error:
        _fail(error.format_message(), BAD_INPUT)
    except SamplingError as error:
        _fail(str(error), UNFINISHED)
    except RunStoppedError as error:
        _fail(f"{error}; the same command resumes", UNFINISHED)
    if status == 130:  # how Typer reports Ctrl-C
        _fail("interrupted; the same command resumes", UNFINISHED)
    sys.exit(status)


def _is_dry(dry_run: bool, gpus: int | None) -> bool:
    if gpus is not None and not dry_run:
        raise InputError("--gpus is for --dry-run; to train on several, use `accelerate launch`")
    return dry_run


def _required(out: Path | None) -> Path:
    if out is None:
        raise InputError("name the run folder with --out DIR")
    return out


def _fail(message: str, status: int) -> NoReturn:
    print(f"curiogym: {printable(Redactor()(message))}", file=sys.stderr)
    sys.exit(status)
