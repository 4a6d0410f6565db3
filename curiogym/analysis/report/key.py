"""The meaning of each word that a scorecard uses."""

from curiogym.agents.baselines import BASELINES
from curiogym.analysis.scores import verdicts
from curiogym.analysis.scores.beside_people import ABOVE, BELOW, NOT_COMPARED, NOT_DISTINGUISHABLE
from curiogym.analysis.scores.scorecard import BY_SKIPPING, LIKE_A_SHORTCUT, NO_EVIDENCE, Scorecard
from curiogym.analysis.scores.verdicts import against, fault_texts

MEANINGS = {
    verdicts.ABOVE: "the whole interval is above what random play scores",
    verdicts.BELOW: "the whole interval is below what random play scores",
    verdicts.NO_DIFFERENCE: "the interval includes chance. A small difference may still be there",
    verdicts.TOO_FEW: (
        "the run is too small to tell either way. “curiogym power” says how many repeats or "
        "tasks it would take"
    ),
    verdicts.FEW_STIMULI: (
        "the study has too few items to tell either way, and more repeats of those would not help"
    ),
    verdicts.NO_SCORE: "the measure could not be computed",
    verdicts.NO_INTERVAL: "there is a score, but no way to tell its error",
    verdicts.NO_CHANCE: "the study did not say what random play scores",
    LIKE_A_SHORTCUT: "it is not shown to beat a cheap trick, so it is no proof of curiosity",
    NO_EVIDENCE: "this is no controlled test, so a cheap trick may earn the same score",
    BY_SKIPPING: "it is not above chance if all that was unanswered or failed counts as worst",
    NOT_DISTINGUISHABLE: "the interval of the difference includes 0. That does not show them alike",
    NOT_COMPARED: (
        "one of the two has no interval, or it is a self-report, where repeats of one model are "
        "no sample of respondents"
    ),
    "invalid": (
        "trials whose answer could not be read, even when asked for again. For a score of whole "
        "episodes, those with such a trial"
    ),
    "truncated": "trials, or episodes, with a reply that a limit cut off",
    "failed": "episodes that ended in an error, and are in no score",
}


def key_of(card: Scorecard) -> dict[str, str]:
    """Only the words that this one has."""
    cells = [cell for row in card.rows for cell in row.cells]
    used = {w for cell in cells for w in (cell.verdict, *cell.doubts, *fault_texts(cell.faults))}
    used |= {side for cell in cells for side in cell.sides.values()} - {ABOVE, BELOW}
    return {
        f"{words} people" if words in (NOT_DISTINGUISHABLE, NOT_COMPARED) else against(words): means
        for words, means in MEANINGS.items()
        if words in used
    }


def terms_of(card: Scorecard) -> dict[str, str]:
    """What each scripted baseline does."""
    models = {name: g.agent_spec.model for name, g in card.players.items() if g.kind == "baseline"}
    return {
        name: BASELINES.get(model, f"plays a study's {model.partition(':')[0]}")
        for name, model in models.items()
    }
