"""The questionnaire's analysis."""

from pathlib import Path

from curiogym.analysis.options import Option

OPTIONS = {
    "points": Option(int, "The length of a questionnaire's scale.", ("import",)),
    "items": Option(
        Path, "A questionnaire's items and key.", ("import",), when="it has a column for each item"
    ),
}
