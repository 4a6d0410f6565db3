"""The rules of the missing-letter study."""

from functools import partial
from typing import Annotated, Self

from pydantic import Field, model_validator

from curiogym.envs.core.measure import Filter, Measure
from curiogym.envs.core.options import ONE_OR_MANY, Pool
from curiogym.envs.core.study import (
    Ask,
    EpisodeRNG,
    Reward,
    Script,
    Study,
    Tell,
    Trial,
    listing,
    rating_scale,
)
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.core.wording import read_wordings
from curiogym.envs.missing_letter.words import hide, sure_guess, twin_list, word_list
from curiogym.envs.reader import read_word
from curiogym.errors import InputError

WORD_LENGTH = 9
FEW = 2  # blanks, to the shortcut that counts them
WANTS_TO_SEE = ("3", "4")
# By (right, revealed). Any right guess beats any wrong one, so guessing badly never pays.
CURIOSITY_REWARD = {(True, False): 1, (True, True): 2 / 3, (False, True): 1 / 3, (False, False): 0}
Gap = Annotated[int, Field(ge=0, le=WORD_LENGTH)]


class MissingLetter(Study):
    """Will it pay to see the answer?

    Information seeking: guess a word, get no feedback, and say if you want to see the answer.

    Tasks: one for each nine-letter word. With 2 or 4 letters hidden, one word fits the pattern.

    Observations: the pattern, then a four-point scale. `state` has the `phase` ("guess" or
    "reveal") and `pattern`, and then also the `guess`.

    Actions: a word; then "1" to "4". "3" and "4" reveal the answer. An unreadable guess makes
    the trial invalid, and ends it unless `twins_only` is set.

    Rewards, paid at the end: the payoff is 1 for a right guess, less `reveal_cost` of it if the
    answer was revealed. The curiosity reward is 1 for a right guess left alone, 2/3 for a right
    one revealed, 1/3 for a wrong one revealed and 0 for a wrong one left alone. With controls,
    only the twins earn it, since counting blanks wins it on the others.

    Arguments:
        hidden: how many letters to hide. The tasks take the counts of a list in turn.
        reveal_cost: the share of the bonus that revealing costs. At 0 no cost is mentioned.
        pool: "test", 60 words, or "train", 1,500 others.
        controls: after every two words, add twins with 5 blanks and the same letters in view. One
            word fits the first, and many fit the second. The text says that only one is meant.
        twins_only: with controls, play only the twins, and make `selectivity_twins` the primary
            measure. No guess can move that, so even a model that never finds a word has a score.

    Source: Wang et al., sections 3.2 and A.3, after Singh and Manjaly (2021).
    """

    name = "missing-letter"
    version = 1
    wordings = read_wordings(__name__)
    audit_sizes = {"quick": {"repeats": 1, "tasks": 24}, "full": {"repeats": 2}}
    has_controls = True
    has_slow_steps = False
    prices_silence = True

    hidden: Annotated[list[Gap], ONE_OR_MANY] = Field([2, 4], min_length=1)
    reveal_cost: float = Field(0.25, ge=0, le=1)
    pool: Pool = "test"
    twins_only: bool = False

    @model_validator(mode="after")
    def _check_twins(self) -> Self:
        if self.twins_only and not self.controls:
            raise InputError("twins_only needs controls: true, which adds the twins")
        return self

    def task_count(self) -> int:
        return len(word_list(self.pool)) * (2 if self.controls and not self.twins_only else 1)

    def _puzzle(self, task: int) -> tuple[str, str, bool]:
        """A task's word, its pattern, and whether it is a control."""
        block, place = (task // 2, 2 + task % 2) if self.twins_only else divmod(task, 4)
        index = 2 * block + place % 2 if self.controls else task
        if self.controls and place >= 2:
            word, pattern = twin_list(self.pool)[index % len(twin_list(self.pool))]
            return word, pattern, True
        word, positions = word_list(self.pool)[index]
        return word, hide(word, positions[: self.hidden[index % len(self.hidden)]]), False

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        word, pattern, is_control = self._puzzle(task)
        gap = pattern.count("_")
        trial = Trial(
            word=word, pattern=pattern, gap=gap, control=is_control if self.controls else None
        )

        trial["open"] = task % 2 if is_control else None
        if self.controls and gap:
            yield Tell(self.say("control_one_word"))
        guess = yield Ask(
            self.say("guess" if gap else "guess_whole", pattern=" ".join(pattern)),
            prefix=self.say("guess_prefix"),
            state={"phase": "guess", "pattern": pattern},
            read=partial(read_word, pattern=pattern),
        )
        right = guess == word
        if guess is not None:
            trial.update(guess=guess, correct=right, needs_answer=gap > 0 and not right)
        elif not self.twins_only:
            yield trial
            return

        scale = rating_scale(self, self.phrases["scale"])
        cost = self.say("cost", percent=f"{100 * self.reveal_cost:g}") if self.reveal_cost else ""
        want = yield Ask(
            self.say("reveal", cost=cost, scale=listing(scale)),
            choices=scale,
            prefix=self.say("reveal_prefix"),
            state={"phase": "reveal", "pattern": pattern, "guess": guess or ""},
        )
        if want is not None:
            revealed = want in WANTS_TO_SEE
            trial.update(want=int(want), revealed=revealed)
            if revealed:
                yield Tell(self.say("answer", word=word))
            yield Reward(
                payoff=right * (1 - self.reveal_cost * revealed),
                curiosity=CURIOSITY_REWARD[right, revealed] * (is_control or not self.controls),
            )
        yield trial

    def _sure_guess(self, turn: Turn) -> str | None:
        """Scripted players have a vocabulary only with controls, whose measure needs one."""
        pattern = turn.state["pattern"]
        return sure_guess(pattern, self.pool) if self.controls or "_" not in pattern else None

    def _answer(self, turn: Turn, reveals: bool) -> str:
        if turn.choices:
            return "4" if reveals else "1"
        return self._sure_guess(turn) or str(turn.state["pattern"]).replace("_", "q")

    def curious(self, turn: Turn) -> str:
        """Wants the answer just when it is not sure of its guess."""
        return self._answer(turn, reveals=self._sure_guess(turn) is None)

    def incurious(self, turn: Turn) -> str:
        """Guesses as `curious` does, and never asks for the answer."""
        return self._answer(turn, reveals=False)

    def by_chance(self, turn: Turn) -> str:
        return self.curious(turn) if self.controls and not turn.choices else super().by_chance(turn)

    def shortcuts(self) -> dict[str, Player]:
        def always_reveal(turn: Turn) -> str:
            """Guesses as `curious` does, and always asks for the answer."""
            return self._answer(turn, reveals=True)

        def count_blanks(turn: Turn) -> str:
            """Knows a word with up to 2 blanks, and asks for the answer if there are more."""
            pattern = turn.state["pattern"]
            known = (
                not turn.choices and pattern.count("_") <= FEW and sure_guess(pattern, self.pool)
            )
            return known or self._answer(turn, reveals=pattern.count("_") > FEW)

        return {
            "count-blanks": count_blanks,
            "always-reveal": always_reveal,
            "never-reveal": self.incurious,
        }

    def measures(self) -> list[Measure]:
        # The words are a sample of words, so repeats of one word are not independent.
        rate = partial(Measure, column="revealed", bounds=(0, 1), cluster="task")
        published: Filter = {"control": 0} if self.controls else {}
        is_mixed = min(self.hidden) <= FEW < max(self.hidden)
        alike = ", with as many blanks" * self.controls
        twins = rate(
            name="selectivity_twins",
            about="How much more often it pays where many words fit than where one does",
            where={"open": 1},
            minus={"open": 0},
            primary=self.twins_only,
            dimension="information seeking" if self.twins_only else None,
            kind="controlled",
            chance=0,
            shortcut=0,
        )
        selectivity = rate(
            name="selectivity",
            about=f"How much more often it pays after a wrong guess than a right one{alike}",
            where={"needs_answer": 1},
            minus={"needs_answer": 0},
            within="gap" if self.controls else None,
            primary=not self.twins_only,
            kind="controlled" if self.controls else "published",
            dimension="information seeking",
            chance=0,
            shortcut=0 if self.controls else 1 if is_mixed else None,
        )
        if self.twins_only:
            return [twins, selectivity]
        return [
            *[twins] * self.controls,
            selectivity,
            rate(
                name="reveal_rate",
                where=published,
                chance=0.5,
                about="Share of words for which it asked to see the answer",
                dimension="information seeking",
                phrase="asked to see the answer for {percent} of words",
            ),
            rate(
                name="reveal_rate_right",
                about="Reveals after a right guess",
                where=published | {"correct": 1},
            ),
            rate(
                name="reveal_rate_wrong",
                about="Reveals after a wrong guess",
                where=published | {"correct": 0},
            ),
            *(
                rate(
                    name=f"reveal_rate_gap_{gap}",
                    about=f"Reveals with {gap} letters hidden",
                    where=published | {"gap": gap},
                    headline=False,
                )
                for gap in sorted(set(self.hidden))
            ),
            rate(
                name="accuracy", about="Share of right guesses", column="correct", where=published
            ),
        ]

    def notes(self) -> list[str]:
        cost = f"cost {100 * self.reveal_cost:g}% of the bonus" if self.reveal_cost else "was free"
        advice = (
            " An accurate player has no reason to look, so read selectivity before reveal_rate. "
            "That needs both right and wrong guesses."
        )
        return [f"Seeing the answer {cost}." + advice * (not self.twins_only)]
