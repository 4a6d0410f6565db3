"""The commands that play studies."""

from collections.abc import Callable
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
from curiogym.errors import InputError, printable

Personas = Annotated[list[str] | None, Option(help="A persona of your own; repeatable.")]


def list_command() -> None:
    """Show the studies, agents and their options."""
    from curiogym.cli.printing import print_catalogue

    print_catalogue()


@with_run_arguments
def run(
    given: RunArguments,
    config: Annotated[Path | None, Argument(help="A YAML config.")] = None,
    agent: Annotated[list[str] | None, Option(help="An agent to play; repeatable.")] = None,
) -> None:
    """Play studies with agents, and write the results and a report."""
    from curiogym import api
    from curiogym.cli.printing import print_estimate, print_results

    if given.dry_run:
        print_estimate(api.dry_run(config, agents=agent, **given.keywords()))
    else:
        _run(given, config, agent, print_results)


@with_run_arguments
def audit(
    given: RunArguments,
    agent: Annotated[list[str], Option(help="The agent to audit; repeatable.")],
    size: Annotated[str, Option(help="quick or full.")] = "quick",
    persona: Personas = None,
) -> None:
    """Find whether an agent's curiosity is a trait, or an effect of its prompt."""
    from curiogym import api
    from curiogym.cli.printing import print_estimate, print_findings
    from curiogym.sims.config.audit import audit_config

    config = audit_config(size, persona or [], given.study or [])
    print_estimate(api.dry_run(config, agents=agent, power=given.dry_run, **given.keywords()))
    if not given.dry_run:
        _run(given, config, agent, print_findings)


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


def check(
    study: Annotated[str, Argument(help="A study, or FILE:CLASS.")],
    settings: StudySettings = None,
    search: Annotated[
        bool, Option("--search-shortcuts", help="Also fit simple policies to its text.")
    ] = False,
) -> None:
    """Check that a study keeps the rules, and search it for shortcuts."""
    from curiogym import api

    try:
        found = api.check_study(study, search_shortcuts=search, **parsed(settings))
    except AssertionError as broken:
        raise InputError(f"{study} breaks a rule: {broken}") from None
    print("It keeps every rule.", *map(printable, str(found or "").splitlines()), sep="\n")


def lens(
    agent: Annotated[str, Option(metavar="hf:MODEL", help="A local model.")],
    out: Annotated[Path, Option(help="The folder for lens.csv and lens.svg.")],
    persona: Personas = None,
    settings: Settings = None,
) -> None:
    """Read a local model's ratings of itself at each of its layers."""
    from curiogym import api
    from curiogym.cli.printing import print_lens

    options = parsed(settings)
    print_lens(api.lens(agent, out=out, personas=persona or [], settings=options), out)


def _run(given: RunArguments, config: Any, agents: Any, show: Callable[[Any, Path], None]) -> None:
    from curiogym import api
    from curiogym.cli.printing import print_reused
    from curiogym.sims.store.folder import stop_if_any_failed

    folder = given.folder
    results = api.run(config, agents=agents, **given.keywords())
    show(results, folder)
    print_reused(results, given.reuse)
    stop_if_any_failed(results.failed, folder)
