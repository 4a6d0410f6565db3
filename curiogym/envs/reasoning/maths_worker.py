"""The script that `maths.py` runs: a pair of expressions in, a verdict out, one a line."""

import json
import os
import sys
from dataclasses import replace

# These limits only end a worker whose parent has died. On Windows each would start a process.
SECONDS = 30 if os.name == "posix" else 0


def main() -> None:
    import math_verify  # type: ignore[import-untyped,unused-ignore]

    # Its removal of units would make "2ab" and "2m" equal to 2.
    default = math_verify.LatexExtractionConfig()
    keeping_units = replace(default.normalization_config, units=False)
    latex = [replace(default, normalization_config=keeping_units)]

    def equal(*pair: str) -> bool:
        right, given = (
            math_verify.parse(
                f"${each}$", latex, extraction_mode="first_match", parsing_timeout=SECONDS
            )
            for each in pair
        )
        return bool(math_verify.verify(right, given, timeout_seconds=SECONDS))

    equal("x + x", "2x")  # the first comparison is slow, and must not count against an answer
    print("ready", flush=True)
    for line in sys.stdin:
        print(equal(*json.loads(line)), flush=True)


if __name__ == "__main__":
    main()
