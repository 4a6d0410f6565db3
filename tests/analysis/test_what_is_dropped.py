"""What a score leaves out is counted in the rate beside it, and said truly."""

from pytest import approx
from support import play

import curiogym
from curiogym import Reply


def stumbles(turn):
    """Bets on the first colour, but says nothing readable in one turn of the odd repeats."""
    is_silent = turn.repeat % 2 and turn.state["turn"] == 3
    return "" if is_silent else turn.state["colours"][0]


def test_points_count_every_game_and_a_dropped_game_counts_in_the_rate(tmp_path):
    results = play(tmp_path, {"observe-or-bet": {"turns": 20}}, stumbles, repeats=8, tasks=1)
    summary = results.summary.set_index("measure")
    assert summary.at["points", "n"] == summary.at["regret", "n"] == 8
    assert summary.at["points", "value"] == approx(results.episodes["reward"].mean())
    assert (summary.at["looks", "n"], summary.at["looks", "invalid_rate"]) == (4, 0.5)


def test_games_that_all_end_unreadable_are_all_invalid(tmp_path):
    def two_tests(turn):
        tested = len(turn.state["tests"])
        return f"test(objects=['{turn.state['objects'][tested]}'])" if tested < 2 else "Hm."

    assert play(tmp_path, "blicket", two_tests, repeats=3).scorecard["invalid_rate"].item() == 1


def test_the_worst_case_is_given_only_where_an_answer_was_lost(tmp_path):
    def cut_off(turn):
        return turn.choices[0] if turn.choices else Reply("So tell", finish_reason="length")

    def no_guess(turn):
        return turn.choices[0] if turn.choices and turn.task % 2 else "Hello."

    for agent in (cut_off, no_guess):
        studies, out = {"social-chat": {"rounds": 1}}, tmp_path / agent.__name__
        curiogym.run(studies=studies, agents=agent, repeats=1, out=out, quiet=True)
        page = (out / "report.html").read_text()
        assert ("counted at its worst, the primary" in page) == (agent is no_guess)
