"""What one move comes to. A light or a bet is 1 for the first colour, and -1 for the second."""

from curiogym.envs.core.study import Trial

LOOK = 0  # as a move
TURNS, BIAS = 50, 0.75  # as people played it
PLAINER = {
    r"(?m)^[^\w\n]*(?:turn|round|draw) \d+(?: of \d+)?\W*?[:.-]": "",
    r"\b(?:look(?:ing)?|observ(?:e|ing)|peek|watch|check)\b(?! like)(?: (?:at )?(?:the|this) "
    r"(?:light|marble|colou?r|flash|turn|round|time))*(?: once more| again| first| now)?": "look",
    r"^\W*look\W*$": "look",
    r"\b(?:let me|let's|keep|(?:'|wi)ll(?: take a| have a)?|i'm|i am) look\b": "; I choose look",
    r"\b(?:i'm|i am) betting(?: on)?\b": "I bet on",
}


def scored_move(
    move: int | None, light: int, lead: int, optimal_points: float, told: int, opening: int
) -> Trial:
    """A turn's row, after looks that gave the first colour this lead. No move loses a point."""
    trial = Trial()
    trial["told"], trial["opening"] = told, opening
    if move is not None:
        trial["looked"] = 0 if move else 1
    trial["points"] = points = -1 if move is None else move * light
    trial["regret"] = optimal_points - points
    if move and lead:
        trial["follows_evidence"] = 1 if move * lead > 0 else 0
    return trial
