"""python -m benchmarks [PART ...]. A missed target exits with 1."""

import sys
from importlib import import_module

missed = False
for name in sys.argv[1:] or [
    "requests",
    "local",
    "scale",
    "report",
    "people",
    "steps",
    "training",
    "ppo",
]:
    for work, detail, value, target, at_least in import_module(f"benchmarks.{name}").figures():
        met = value >= target if at_least else value <= target
        missed |= not met
        bound = f"at {'least' if at_least else 'most'} {target:g}"
        print(f"{work}: {value:.2f} ({bound}: {'met' if met else 'MISSED'}). {detail}", flush=True)
sys.exit(missed)
