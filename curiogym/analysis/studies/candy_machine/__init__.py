"""The candy machine's analysis."""

from curiogym.analysis.options import Option

OPTIONS = {
    "epsilon": Option(
        float,
        "The intervention rate that the candy observer assumes.",
        ("load", "report", "import"),
    ),
    "bayes": Option(
        bool, "Fit the ordinal model too.", ("report",), False, needs="a study with such a model"
    ),
    "draws": Option(int, "Its draws in each chain.", ("report",), default=1_000, least=100),
}
