"""python -m benchmarks [PART ...]. A missed target exits with 1."""

import subprocess
import sys
from importlib import import_module

PARTS = ["requests", "local", "scale", "report", "people", "training", "distill", "ppo", "inquiry"]

parts = sys.argv[1:] or PARTS
if len(parts) > 1:
    # A process reports its parent's peak memory as its own, so no part may be the next's parent.
    statuses = [subprocess.call([sys.executable, "-m", "benchmarks", part]) for part in parts]
    sys.exit(any(statuses))

missed = False
for work, detail, value, target, at_least in import_module(f"benchmarks.{parts[0]}").figures():
    met = value >= target if at_least else value <= target
    missed |= not met
    bound = f"at {'least' if at_least else 'most'} {target:g}"
    print(f"{work}: {value:.2f} ({bound}: {'met' if met else 'MISSED'}). {detail}", flush=True)
sys.exit(missed)
