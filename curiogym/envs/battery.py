"""The battery: what a run plays if it names no study. Any change here needs a new version."""

from typing import Any

VERSION = 1
STUDIES: dict[str, dict[str, Any]] = {
    "inquiry": {"repeats": 1, "pairs": 192},
    "observe-or-bet": {"controls": True, "repeats": 32, "turns": 3, "bias": 0.9},
    "submarine": {"controls": True, "repeats": 16, "sets": 0, "control_trials": 4},
    "missing-letter": {"controls": True, "repeats": 2, "twins_only": True},
    "candy-machine": {"controls": True, "repeats": 1},
    "blicket": {"controls": True, "repeats": 16, "max_tests": 5},
    "fishing": {"repeats": 24, "trials": 4},
    "questionnaire": {"controls": True, "repeats": 1},
    "social-chat": {"repeats": 1, "rounds": 2},
}
