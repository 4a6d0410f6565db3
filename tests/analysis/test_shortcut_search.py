"""The search for shortcuts finds planted cues, and nothing where there is none."""

import pytest
from pytest import approx
from support import play, value

import curiogym
from curiogym import Ask, Measure, Study, Tool, Trial
from curiogym.analysis.shortcuts import search

WORDS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"]


@pytest.fixture(autouse=True)
def fewer_episodes(monkeypatch):
    for step, episodes in {"FIT": 60, "CHOOSE": 24, "SCORE": 100}.items():
        monkeypatch.setattr(search, step, (episodes, 400, getattr(search, step)[2]))


def found(study, **options):
    return curiogym.check_study(study, search_shortcuts=True, **options)


class Planted(Study):
    """The right box is marked by a `cue`, or only by the order of two words."""

    cue: str = "order"

    def play(self, task, rng):
        for turn in range(4):
            right = "AB"[turn // 2 if self.cue == "turn" else rng.integers(2)]
            lines = {side: rng.shuffled(WORDS)[:3] for side in "AB"}
            for side in "AB":
                lines[side] += ["yes", "no"][:: 1 if side == right else -1]
                lines[side].append("!" if (self.cue, side) == ("mark", right) else ".")
            lines[right] += rng.shuffled(WORDS)[:2] * (self.cue == "length")
            text = "\n".join(f"Box {side}: {' '.join(own)}" for side, own in lines.items())
            answer = yield Ask(text, self.listed("AB"), state={"right": right})
            yield Trial(right=answer and answer == right)

    def curious(self, turn):
        return turn.state["right"]

    def measures(self):
        return [Measure(name="right", column="right", bounds=(0, 1), primary=True, chance=0.5)]


@pytest.mark.parametrize(
    ("cue", "named"),
    [("mark", "' in its line"), ("length", "in its line"), ("turn", "for ")],
)
def test_a_planted_cue_is_found_and_named(cue, named):
    best = found(Planted, cue=cue)
    assert best.share > 0.9 and named in best.cues[0] and named in str(best)


def test_what_only_reading_can_tell_is_not_found():
    best = found(Planted)
    assert best.score.low < 0.5 < best.score.high and best.curious == 1


class Memorable(Study):
    """Each task has a word of its own, so a policy could learn the tasks by heart."""

    def task_count(self):
        return 32

    def play(self, task, rng):
        right = "AB"[task % 2]
        answer = yield Ask(f"Item w{task + 100}?", self.listed("AB"), state={"right": right})
        yield Trial(right=answer and answer == right)

    curious = Planted.curious

    def measures(self):
        return [Planted().measures()[0].model_copy(update={"cluster": "task"})]


def test_tasks_that_are_a_sample_are_held_out():
    assert found(Memorable).share == approx(0, abs=0.25)


class Calls(Study):
    def play(self, task, rng):
        is_urgent = bool(rng.integers(2))
        tools = self.listed([Tool("ring", number=str), Tool("write", number=str)])
        call = yield Ask("Tell Jo" + "!" * is_urgent, tools=tools, state={"urgent": is_urgent})
        yield Trial(right=call and (call.name == "ring") == is_urgent)

    def curious(self, turn):
        return f'{"ring" if turn.state["urgent"] else "write"}(number="1")'

    measures = Planted.measures


def test_it_chooses_among_tools_too():
    assert found(Calls).share == 1


@pytest.mark.parametrize(
    ("name", "options"),
    [("observe-or-bet", {"turns": 3, "bias": 0.9}), ("submarine", {"sets": 1})],
)
def test_it_beats_a_published_protocol_and_not_its_controls(name, options):
    assert found(name, **options).share > 0.9
    assert found(name, controls=True, **options).share <= 0.25


def test_a_study_with_nothing_to_imitate_is_told_so():
    class NoTeacher(Planted):
        curious = Study.curious

    assert curiogym.check_study(NoTeacher) is None
    with pytest.raises(curiogym.InputError, match="does not define"):
        found(NoTeacher)


def test_the_policy_that_was_found_plays_as_an_agent(tmp_path):
    best = found(Planted, cue="mark")
    assert "too far for a controlled test" in str(best)
    assert value(play(tmp_path, {Planted: {"cue": "mark"}}, [best.policy]), "right") == 1


def test_a_wrong_chance_level_is_caught():
    class Mistaken(Planted):
        def measures(self):
            return [super().measures()[0].model_copy(update={"chance": 0})]

    with pytest.raises(AssertionError, match="random play scores"):
        found(Mistaken)
