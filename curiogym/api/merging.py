"""Pooling runs from several machines or seeds."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from curiogym.analysis.results import Results
from curiogym.api.reports import Folder, paths_of, report
from curiogym.errors import InputError, RunStoppedError
from curiogym.sims.cost.usage import read_unfinished, total
from curiogym.sims.store.folder import UNFINISHED
from curiogym.sims.store.merging import Merger
from curiogym.sims.store.outputs import start_index


def merge(
    *folders: Folder, out: Folder, studies: Sequence[Any] = (), same_policy: bool = False
) -> Results:
    """Pool run folders into a new one, and write its tables and report. They stay as they are.

    Args:
        out: a folder that is new or empty.
        studies: your own studies, as for `load`.
        same_policy: pool though your code, or a server, cannot be shown to be the same.

    Raises:
        InputError: an episode would count twice, or one name would stand for two policies.
    """
    sources, target = paths_of(folders), Path(out).resolve()
    if len(sources) < 2:
        raise InputError("name at least two run folders")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{out} is not empty; give `out=` a new folder")
    merger = Merger(sources, same_policy)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside it, and then renamed, so that a folder with half of the episodes never exists.
        with TemporaryDirectory(prefix=".merging-", dir=target.parent) as scratch:
            (whole := Path(scratch) / "run").mkdir()
            merger.write(whole)
            start_index(whole)
            if (spent := total(map(read_unfinished, sources))).tokens:
                (whole / UNFINISHED).write_text(json.dumps(spent._asdict()))
            whole.replace(target)
    except OSError as error:
        raise RunStoppedError(f"cannot write to {out}: {error.strerror or error}") from None
    return report(out, studies=studies)
