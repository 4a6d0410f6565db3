"""The commands that play studies."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from curiogym.cli.arguments import (
    RunArguments,
    Seed,
    Settings,
    StudySettings,
    parsed,
    with_run_arguments,
)
from curiogym.cli.json_output import Printed, with_json
from curiogym.errors import InputError, printable

Personas = Annotated[list[str] | None, Option(help="A persona of your own; repeatable.")]
Config = Annotated[Path | None, Argument(help="A YAML config.")]
Agents = Annotated[list[str] | None, Option(help="An agent to play; repeatable.")]


@with_json
def list_command(
    study: Annotated[str | None, Argument(help="A study, or FILE:CLASS, to show in full.")] = None,
    settings: StudySettings = None,
) -> Printed:
    """Show the studies, agents and their options; or one study's rules and measures."""
    from curiogym.cli.catalogue import catalogue, print_catalogue, print_study, study_entry

    if settings and not study:
        raise InputError("--set gives a study's options, so name the study")
    found = study_entry(study, parsed(settings)) if study else catalogue()
    (print_study if study else print_catalogue)(found)
    yield found


@with_json
@with_run_arguments
def run(given: RunArguments, config: Config = None, agent: Agents = None) -> Printed:
    """Play studies with agents, and write the results and a report. By default, the battery."""
    yield from (_estimate if given.dry_run else _run)(given, config, agent)


@with_json
@with_run_arguments
def audit(
    given: RunArguments,
    config: Config = None,
    agent: Agents = None,
    size: Annotated[str, Option(help="quick or full.")] = "quick",
    persona: Personas = None,
) -> Printed:
    """Find whether an agent's curiosity is a trait, or an effect of its prompt."""
    from curiogym.sims.config.audit import audit_config

    whole = audit_config(config, size, persona or [], given.study)
    estimate = next(_estimate(given, whole, agent))
    yield from [estimate] if given.dry_run else _run(given, whole, agent)


def play(
    study: Annotated[str, Argument(help="The study to play.")],
    out: Annotated[Path | None, Option(help="A run folder to save the episode in.")] = None,
    name: Annotated[str, Option(help="What the results call you.")] = "person",
    task: Annotated[int | None, Option(help="The task; by default one is drawn.")] = None,
    seed: Seed = None,
    settings: Settings = None,
) -> None:
    """Play one episode yourself, in the terminal."""
    from curiogym import api
    from curiogym.agents.person import show
    from curiogym.sims.run.play import play_as_person

    show(play_as_person(study, name, out, task, seed, parsed(settings))["closing"])
    if out:
        api.report(out)
        show(f"Saved. Report: {out / 'report.html'}")


def serve(
    study: Annotated[str, Argument(help="A study, or FILE:CLASS.")],
    settings: StudySettings = None,
    host: Annotated[str, Option(help="Whoever can reach it can play.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, help="0 takes a free one.")] = 8000,
    sessions: Annotated[int, Option(min=1, help="The most episodes at once.")] = 256,
) -> None:
    """Serve a study through OpenEnv, for another framework to train in."""
    from contextlib import suppress

    from curiogym import api

    options = parsed(settings)
    with suppress(KeyboardInterrupt):  # that is how a server is stopped
        api.serve(study, settings=options, host=host, port=port, sessions=sessions)


@with_json
def check(
    study: Annotated[str, Argument(help="A study, or FILE:CLASS.")],
    settings: StudySettings = None,
    search: Annotated[
        bool, Option("--search-shortcuts", help="Also fit simple policies to its text.")
    ] = False,
) -> Printed:
    """Check that a study keeps the rules, and search it for shortcuts."""
    from curiogym import api

    try:
        found = api.check_study(study, search_shortcuts=search, **parsed(settings))
    except AssertionError as broken:
        raise InputError(f"{study} breaks a rule: {broken}") from None
    print("It keeps every rule.", *map(printable, str(found or "").splitlines()), sep="\n")
    yield {"keeps_every_rule": True, "search": found and _described(found)}


@with_json
def lens(
    agent: Annotated[str, Option(metavar="hf:MODEL", help="A local model.")],
    out: Annotated[Path, Option(help="The folder for lens.csv and lens.svg.")],
    persona: Personas = None,
    settings: Settings = None,
) -> Printed:
    """Read a local model's ratings of itself at each of its layers."""
    from curiogym import api
    from curiogym.cli.printing import print_lens

    layers = api.lens(agent, out=out, personas=persona or [], settings=parsed(settings))
    print_lens(layers, out)
    yield {"layers": layers}


def _described(found: Any) -> dict[str, Any]:
    score = dict(zip(("value", "low", "high", "n"), found.score.numbers, strict=True))
    named = ("measure", "share", "chance", "curious", "model", "cues")
    return score | {name: getattr(found, name) for name in named}


def _estimate(given: RunArguments, config: Any, agents: Any) -> Printed:
    from curiogym import api
    from curiogym.cli.printing import print_estimate

    print_estimate(
        table := api.dry_run(config, agents=agents, power=given.dry_run, **given.keywords())
    )
    yield {"estimate": table}


def _run(given: RunArguments, config: Any, agents: Any) -> Printed:
    from curiogym import api
    from curiogym.cli.printing import print_results, print_reused
    from curiogym.sims.store.folder import stop_if_any_failed

    folder = given.folder
    results = api.run(config, agents=agents, **given.keywords())
    print_results(results, folder)
    print_reused(results, given.reuse)
    yield results
    stop_if_any_failed(results.failed, folder)
