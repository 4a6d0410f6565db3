"""Other frameworks: importing Inspect AI's logs, and serving a study through OpenEnv."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from curiogym.analysis.results import Results
from curiogym.api.runs import Folder, report
from curiogym.errors import InputError, require_extra
from curiogym.redaction import Redactor
from curiogym.sims.config import with_settings
from curiogym.sims.folder import EPISODES, ERRORS, RunFolder, read_lines
from curiogym.sims.records import encode

LOG_SUFFIXES = (".eval", ".json")


def import_logs(*logs: Folder, out: Folder) -> Results:
    """Turn Inspect AI's logs of curiogym tasks into a run folder, with its report.

    Importing a log again changes nothing.
    """
    if not logs:
        raise InputError("name at least one log")
    require_extra("inspect", "importing Inspect's logs", "inspect_ai")
    read_log, redact = resolve_name("curiogym.adapters.inspect:read_log"), Redactor()
    for log, (manifest, episodes) in [(log, read_log(Path(log))) for log in logs]:
        with RunFolder(Path(out), manifest) as folder:
            times = {own["id"]: own["time"] for _, own in read_lines(folder.path / EPISODES)}
            failures = {(own["id"], own["time"]) for _, own in read_lines(folder.path / ERRORS)}
            new = [pair for pair in episodes if times.get(pair[0]["id"], "") != pair[0]["time"]]
            for identity, _ in (
                pair for pair in new if pair[0]["id"] in times and "error" not in pair[1]
            ):
                raise InputError(
                    f"{out} has another play of {identity['id']}; import {log} into its own folder"
                )
            for identity, play in new:
                if (identity["id"], identity["time"]) not in failures:
                    target = folder.errors if "error" in play else folder.episodes
                    target.append(encode(identity, play, redact))
    return report(out)


def serve(
    study: str,
    *,
    settings: Mapping[str, Any] | None = None,
    host: str = "127.0.0.1",
    port: int = 8000,
    sessions: int = 256,
) -> None:
    """Serve a study through OpenEnv until interrupted. `settings` are the study's options."""
    require_extra("openenv", "serve", "openenv")
    options = with_settings({}, settings)
    resolve_name("curiogym.adapters.openenv:serve")(study, options, (host, port), sessions, _say)


def _say(line: str) -> None:
    print(line, flush=True)
