"""Peak memory of `import`, with its report, on the densest files that its limits admit."""

import csv
import random
import re
import tempfile
import time
from pathlib import Path

from benchmarks import Figure, in_a_new_process
from curiogym.envs.core.cohorts import LIMITS

TRIALS, PEOPLE = LIMITS["trials"], LIMITS["people"]
ITEMS = TRIALS // PEOPLE  # so that both limits are reached
KEY = [("item", "subscale", "reversed"), *((f"q{n}", "AB"[n % 2], 0) for n in range(ITEMS))]


def candy(rng, unread=0):
    header = ("participant", "condition", "machine", "candy", "curiosity")
    yield *header, *(f"x{n}" for n in range(unread))
    for trial in range(TRIALS):
        person = trial // ITEMS
        pull = rng.choice("AB"), rng.randint(0, 1), rng.randint(1, 4)
        yield person, ("donor", "thief")[person % 2], *pull, *[0] * unread


def long(rng):
    yield "participant", *KEY[0], "answer"
    for trial in range(TRIALS):
        yield trial // ITEMS, *KEY[1 + trial % ITEMS], rng.randint(1, 7)


def wide(rng):
    yield [item for item, *_ in KEY[1:]]
    for _ in range(PEOPLE):
        yield [rng.randint(1, 7) for _ in range(ITEMS)]


def save(rows, path):
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
        return path
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(path)
    return path


def measure(path, items):
    """Peak gigabytes, and seconds."""
    import curiogym

    start = time.perf_counter()
    curiogym.import_people(path, out=path.parent / "run", items=items)
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    return int(peak) / 1e6, time.perf_counter() - start


def figures():
    rng = random.Random(0)
    for kind, name, rows in (
        ("candy trials", "people.csv", candy(rng)),
        ("candy trials and 40 unread columns", "people.csv", candy(rng, unread=40)),
        ("answers, a row each", "people.csv", long(rng)),
        ("answers, a column for each item", "wide.csv", wide(rng)),
        ("answers in a workbook", "wide.xlsx", wide(rng)),
    ):
        with tempfile.TemporaryDirectory() as folder:
            path = save(rows, Path(folder) / name)
            items = save(KEY, Path(folder) / "items.csv") if path.stem == "wide" else None
            peak, seconds = in_a_new_process(measure, path, items)
            detail = f"{path.stat().st_size / 1e6:.0f} MB file, {seconds:.0f} s"
        yield Figure(f"Importing {TRIALS:,} {kind}, in GB", detail, peak, 4, at_least=False)
