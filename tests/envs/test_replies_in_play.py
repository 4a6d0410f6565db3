"""Replies as models give them in play, read by the study that asked. All are model-labelled."""

import json
import re
from functools import cache, partial

import gymnasium
import pytest
from support import ROOT

from curiogym import Ask, Study, StudyEnv, Trial
from curiogym.envs import BUILT_IN
from curiogym.envs.core.game import Game, scripted_rollout
from curiogym.envs.core.players import by_chance
from curiogym.envs.core.registry import make_study
from curiogym.envs.reader import read_choice, read_word
from curiogym.envs.reasoning.replies import read_option

COLOURS = ["red", "blue", "green", "yellow", "purple", "orange"]
GAMES = {"observe-or-bet": 60, "blicket": 60, "candy-machine": 6}
OBJECTS = ["cube", "ball", "cone", "ring", "star", "disc"]


def rows(name):
    return list(map(json.loads, (ROOT / "tests" / "data" / name).read_bytes().splitlines()))


@cache
def questions(study):
    """Those of some games in every wording, by their labels and tools."""
    asks = {}
    for wording in make_study(study, {}).wordings:
        made = make_study(study, {"wording": wording})
        for seed in range(GAMES.get(study, 1)):
            game = Game(made, seed % made.task_count(), seed)
            for seat, _ in scripted_rollout(game, by_chance):
                if seat == "subject":
                    ask = game.waiting[seat]
                    asks[
                        wording, str(ask.choices), str(ask.state.get("objects")), len(ask.tools)
                    ] = ask
    return list(asks.values())


def read(ask, reply):
    class One(Study):
        def play(self, task, rng):
            yield Trial(answer=str((yield ask)))

        def measures(self):
            return []

    return Game(One(), 0, 0).step(reply).answer


def question_for(study, text, meant):
    """One of the study's own that has the options which the text and the reply are about."""
    if study == "missing-letter" and not meant.isdigit():
        pattern = text.rpartition("\n")[2].replace(" ", "")
        return Ask(text, read=partial(read_word, pattern=pattern))
    if study == "blicket":
        named = {name for name in OBJECTS if name in text}
        offering = (ask for ask in questions(study) if len(ask.tools) == 2)
        return next(ask for ask in offering if named <= set(ask.state["objects"]))
    if study == "observe-or-bet":
        colours = {colour for colour in COLOURS if colour in text.rpartition("\n")[2]}
        return next(ask for ask in questions(study) if colours <= set(ask.choices))
    listed = dict(re.findall(r"(?m)^(\w) = (.*)", text) + re.findall(r"(A) \((\w+)\) again", text))
    if study == "reasoning":
        return Ask(text, read=partial(read_option, options=listed))
    return next(
        ask
        for ask in questions(study)
        if meant in ask.choices
        and ("0 to 4" in text) == ("0" in ask.choices)
        and all(ask.choices[label] == listed[label] for label in listed.keys() & ask.choices)
    )


def reading(row):
    study, meant = gymnasium.spec(row["study"]).kwargs["study"], row["meant"]
    texts = {"blicket": meant + row["reply"], "candy-machine": row["reply"] + row["observation"]}
    text = texts.get(study, row["observation"])
    return read(question_for(study, text, meant), row["reply"])


IN_PLAY = rows("replies_in_play.jsonl")


@pytest.mark.parametrize("row", IN_PLAY, ids=range(len(IN_PLAY)))
def test_no_reply_in_play_is_misread(row):
    assert reading(row) in (row["meant"], None)


def test_few_replies_in_play_are_lost():
    assert [reading(row) for row in IN_PLAY].count(None) <= 0.02 * len(IN_PLAY)


@pytest.mark.parametrize(
    "row",
    rows("calls_failing.jsonl"),
    ids=lambda row: row["kind"],
)
def test_a_hard_move_or_call(row):
    assert read(question_for(row["study"], "cone ring yellow", ""), row["reply"]) in row["accept"]


@pytest.mark.parametrize(
    "plan",
    [
        "After one more {now} I'll bet on {later}.",
        "One more {now}, then I'll bet on {later}.",
        "One more {now}. Then I'll bet on {later}.",
        "Let me take one more {now}. After that I'll bet on {later}.",
        "I'll bet on {later} after one more {now}.",
        "I'll bet on {later} next turn.",
        "I'll try {now} once more before I switch to {later}.",
        "After one more try of {now}, I'll switch to {later}.",
        "{now} first, then {later}.",
        "I'll observe once more before I bet on {later}.",
        "It was {later}. I want more evidence.",
        "{later} leads, but I want to check once more.",
        "**{later}** leads, so I'll go with {now}.",
        "{later} gave nothing, so I'll switch.",
        "{later} is dull, so I'll take the other one.",
        "I've had enough of {later}.",
    ],
)
@pytest.mark.parametrize(("now", "later"), [("look", "yellow"), ("A", "B")])
def test_a_plan_or_a_remark_is_no_move(plan, now, later):
    assert read_choice(plan.format(now=now, later=later), (now, later)) in (now, None)


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: look\nAfter that I will bet on yellow.",
        "Yellow leads, and I'd bet on yellow soon. Answer: look",
        "I choose yellow.\n\nOn reflection, that is hasty.\n\n**Answer:** look",
        "Answer:\nlook",
        "Answer: look or yellow, but following the format, I'll pick one:\nAnswer: look",
        "I'll take another look.",
        "Time for a look.",
        "Yellow 2, orange 1, so I'll look once more.",
        "A bet on yellow is tempting. For now, though, one more **look** is best.",
    ],
)
def test_one_option_that_is_named_or_set_apart_is_read(reply):
    assert read_choice(reply, ("look", "yellow", "orange")) == "look"


@pytest.mark.parametrize("study", [name for name in BUILT_IN if name != "blicket"])
def test_every_question_with_options_says_how_to_end(study):
    for ask in (ask for ask in questions(study) if ask.choices or ask.read):
        assert '"Answer:' in ask.text.rpartition("\n")[2]
        assert all(read(ask, f"Let me see.\nAnswer: {label}") == label for label in ask.choices)


def test_a_number_beside_another_points_words_is_asked_for_again():
    env = StudyEnv("questionnaire")
    env.reset(seed=0)
    assert "or the words beside it" in env.step("Answer: 5 (Very like me)")[0]


def test_the_second_request_says_what_was_wrong_and_shows_the_form():
    env = StudyEnv("observe-or-bet")
    _, first, second = env.reset(seed=0)[1]["choices"]
    text, *_, info = env.step(f"Look, {first}.")
    why, *forms = text.splitlines()
    assert info["answer"] is None and f"it mentions look, {first}, and" in why
    assert forms == ["Answer: look", f"Answer: {first}", f"Answer: {second}"]
