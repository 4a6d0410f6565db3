"""unfinished.json."""

import json
from pathlib import Path

from curiogym.errors import InputError
from curiogym.sims.cost.usage import NOTHING, Spend
from curiogym.sims.store.folder import UNFINISHED


def read_unfinished(folder: Path) -> Spend:
    """What was spent on episodes that no line of the folder accounts for."""
    try:
        text = (folder / UNFINISHED).read_bytes()
        return Spend(**json.loads(text)) if text else NOTHING
    except FileNotFoundError:
        return NOTHING
    except (ValueError, TypeError):
        raise InputError(f"{folder / UNFINISHED} is damaged; delete it, and run again") from None
