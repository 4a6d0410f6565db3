"""Other frameworks: importing Inspect AI's logs, and serving a study through OpenEnv."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from curiogym.analysis.results import Results
from curiogym.api.reports import Folder, report
from curiogym.errors import InputError, require_extra
from curiogym.redaction import Redactor
from curiogym.sims.config.run_config import with_settings
from curiogym.sims.store.folder import EPISODES, ERRORS, RunFolder, read_lines
from curiogym.sims.store.manifest import MANIFEST, Manifest, read_manifest
from curiogym.sims.store.records import encode
from curiogym.sims.store.resuming import merge

LOG_SUFFIXES = (".eval", ".json")


def import_logs(*logs: Folder, out: Folder) -> Results:
    """Turn Inspect AI's logs of curiogym tasks into a run folder, with its report.

    Importing a log again changes nothing.
    """
    if not logs:
        raise InputError("name at least one log")
    require_extra("inspect", "importing Inspect's logs", "inspect_ai")
    read_log, out = resolve_name("curiogym.adapters.inspect:read_log"), Path(out)
    joined = read_manifest(out) if (out / MANIFEST).exists() else None
    finished = {own["id"]: own.get("time") for _, own in read_lines(out / EPISODES)}
    failed = {(own["id"], own.get("time")) for _, own in read_lines(out / ERRORS)}
    new = []
    for log in logs:  # all are checked before anything is written
        manifest, episodes = read_log(Path(log))
        try:
            _require_same_settings(joined or manifest, manifest)
            played = [(cell.study, cell.agent) for cell in joined.cells] if joined else []
            joined = merge(joined or manifest, manifest, played, same_policy=False)
        except InputError as error:
            raise InputError(f"{log} does not go with the rest: {error}") from None
        for identity, play in episodes:
            name, time = identity["id"], identity["time"]
            if "error" in play:
                new += [(identity, play)] * ((name, time) not in failed)
                failed.add((name, time))
            elif name not in finished:
                finished[name] = time
                new.append((identity, play))
            elif finished[name] != time:
                raise InputError(f"{log} has another play of {name}; import it into its own folder")
    assert joined is not None
    with RunFolder(out, joined) as folder:
        redact = Redactor()
        for identity, play in new:
            target = folder.errors if "error" in play else folder.episodes
            target.append(encode(identity, play, redact))
    return report(out)


def _require_same_settings(old: Manifest, new: Manifest) -> None:
    """A setting that one log leaves out has the provider's default, which need not be 0."""
    for name in old.agents.keys() & new.agents.keys():
        was, now = old.agents[name].options, new.agents[name].options
        for key in (key for key in was | now if was.get(key) != now.get(key)):
            raise InputError(
                f"{name} had {key} {was.get(key, 'unset')!r:.200}, and here has "
                f"{now.get(key, 'unset')!r:.200}; import it into its own folder"
            )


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
