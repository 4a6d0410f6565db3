"""The command line: argument parsing and printing only. Each command imports what it needs."""

import io
import re
import sys
from typing import Annotated, NoReturn

import typer

import curiogym
from curiogym.cli import reports, running, training
from curiogym.errors import InputError, RunStoppedError, SamplingError, printable
from curiogym.redaction import Redactor

UNFINISHED, BAD_INPUT = 1, 2
ARGUMENT = re.compile(r"`(\w+)=(?:True|(\d*))`")
OPTIONS = {"agents": "agent", "studies": "study", "settings": "set"}  # where the names differ

app = typer.Typer(
    help="Run psychology's curiosity studies on language-model agents.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(running.list_command, running.run, running.audit, running.play, running.serve, running.lens),
    *(running.check, reports.report, reports.merge, reports.power, reports.import_command),
    *(training.traces, training.train, training.transfer, training.export),
):
    app.command(command.__name__.removesuffix("_command"))(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"curiogym {curiogym.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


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


def _fail(message: str, status: int) -> NoReturn:
    def option(argument: re.Match[str]) -> str:
        name = OPTIONS.get(argument[1], argument[1]).replace("_", "-")
        return f"--{name} {argument[2] or ''}".strip()

    message = ARGUMENT.sub(option, message)
    print(f"curiogym: {printable(Redactor()(message))}", file=sys.stderr)
    sys.exit(status)
