"""How often the choice reader loses or misreads real models' replies.

    python scripts/measure_reader.py FOLDER {fit,held-out}

FOLDER has likert.jsonl and mcq.jsonl. The rules are fitted to their even rows, counting from 0, and
the odd rows are held out. A clear reply is lost if it is unreadable. A reply is misread if it is
given another answer than its own, or any answer when it has none.
"""

import argparse
import json
import re
from pathlib import Path

import pandas as pd

from curiogym.envs.reader import read_choice

HALVES = ("fit", "held-out")


def readings(folder, half):
    for name in ("likert", "mcq"):
        lines = (folder / f"{name}.jsonl").read_bytes().splitlines()
        for row in map(json.loads, lines[HALVES.index(half) :: 2]):
            expected = row["expected"]
            read = read_choice(row["reply"], row["choices"], row["meanings"])
            yield {
                "all": "all",
                "file": name,
                "answer": f"{name} {expected or 'none'}",
                "model": re.search(r"([^/ ]+?)(?:\.csv| question)", row["source"])[1],
                "replies": 1,
                "clear": expected is not None,
                "lost": expected is not None and read is None,
                "misread": read not in (None, expected),
            }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("half", choices=HALVES)
    table = pd.DataFrame(readings(**vars(parser.parse_args())))
    counts = ["replies", "clear", "lost", "misread"]
    groups = [table.groupby(by)[counts].sum() for by in ("all", "file", "answer", "model")]
    print(pd.concat(groups).to_string())
