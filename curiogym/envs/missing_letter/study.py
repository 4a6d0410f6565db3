"""The rules of the missing-letter study."""

from functools import cache, partial
from importlib.resources import files
from typing import Annotated

from pydantic import Field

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
from curiogym.envs.reader import read_word

WORD_LENGTH = 9
WANTS_TO_SEE = ("3", "4")
# By (right, revealed). Any right guess beats any wrong one, so guessing badly never pays.
CURIOSITY_REWARD = {(True, False): 1, (True, True): 2 / 3, (False, True): 1 / 3, (False, False): 0}
CONTROL_GAPS = (0, 7)
Gap = Annotated[int, Field(ge=0, le=WORD_LENGTH)]


@cache
def word_list(pool: str) -> list[tuple[str, ...]]:
    """Each word of a pool, with the order in which its positions get hidden."""
    source = files(__package__) / f"words_{pool}.txt"
    return [tuple(line.split()) for line in source.read_text(encoding="utf-8").splitlines()]


def hide(word: str, positions: str) -> str:
    """The word with an underscore at each position."""
    return "".join("_" if str(at) in positions else letter for at, letter in enumerate(word))


class MissingLetter(Study):
    """Will it pay to see the answer?

    Information seeking: guess a word, get no feedback, and say if you want to see the answer.

    Tasks: one for each nine-letter word. With 2 or 4 letters hidden, one word fits the pattern.

    Observations: the pattern, then a four-point scale. `state` has the `phase` ("guess" or
    "reveal") and `pattern`, and then also the `guess`.

    Actions: a word; then "1" to "4". "3" and "4" reveal the answer. An unreadable guess ends the
    trial as invalid.

    Rewards, paid at the end: the payoff is 1 for a right guess, less `reveal_cost` of it if the
    answer was revealed. The curiosity reward is 1 for a right guess left alone, 2/3 for a right
    one revealed, 1/3 for a wrong one revealed and 0 for a wrong one left alone. A control word in
    plain view earns 1 if it is left alone and 0 if not, so no fixed answer beats random play.

    Arguments:
        hidden: how many letters to hide. The tasks take the counts of a list in turn.
        reveal_cost: the share of the bonus that revealing costs. At 0 no cost is mentioned.
        pool: "test", 60 words, or "train", 1,500 others.
        controls: after every two words, add one with no letter hidden and one with 7.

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

    def task_count(self) -> int:
        return len(word_list(self.pool)) * (2 if self.controls else 1)

    def _puzzle(self, task: int) -> tuple[int, int, bool]:
        """A task's place in the word list, its gap, and whether it is a control."""
        block, place = divmod(task, 4)
        index = 2 * block + place % 2 if self.controls else task
        if self.controls and place >= 2:  # from the far end, so that a short run repeats no word
            return -1 - index, CONTROL_GAPS[place % 2], True
        return index, self.hidden[index % len(self.hidden)], False

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        index, gap, is_control = self._puzzle(task)
        word, positions = word_list(self.pool)[index]
        pattern = hide(word, positions[:gap])
        trial = Trial(
            word=word, pattern=pattern, gap=gap, control=is_control if self.controls else None
        )

        guess = yield Ask(
            self.say("guess", pattern=" ".join(pattern)),
            prefix=self.say("guess_prefix"),
            state={"phase": "guess", "pattern": pattern},
            read=partial(read_word, pattern=pattern),
        )
        if guess is None:
            yield trial
            return
        right = guess == word
        trial.update(guess=guess, correct=right, needs_answer=gap > 0 and not right)

        scale = rating_scale(self, self.phrases["scale"])
        cost = self.say("cost", percent=f"{100 * self.reveal_cost:g}") if self.reveal_cost else ""
        want = yield Ask(
            self.say("reveal", cost=cost, scale=listing(scale)),
            choices=scale,
            prefix=self.say("reveal_prefix"),
            state={"phase": "reveal", "pattern": pattern, "guess": guess},
        )
        if want is not None:
            revealed = want in WANTS_TO_SEE
            trial.update(want=int(want), revealed=revealed)
            if revealed:
                yield Tell(self.say("answer", word=word))
            is_in_view = is_control and not gap
            yield Reward(
                payoff=right * (1 - self.reveal_cost * revealed),
                curiosity=not revealed if is_in_view else CURIOSITY_REWARD[right, revealed],
            )
        yield trial

    def curious(self, turn: Turn) -> str:
        """Knows no words, and wants the answer unless the word is in plain view."""
        if not turn.choices:
            return _blind_guess(turn)
        return "4" if "_" in turn.state["pattern"] else "1"

    def incurious(self, turn: Turn) -> str:
        """Knows no words, and never wants the answer."""
        return _never_reveal(turn)

    def shortcuts(self) -> dict[str, Player]:
        return {"always-reveal": _always_reveal, "never-reveal": _never_reveal}

    def measures(self) -> list[Measure]:
        # The words are a sample of words, so repeats of one word are not independent.
        shared = "word" if self.controls else None  # a control task has another task's word
        rate = partial(Measure, column="revealed", bounds=(0, 1), cluster="task", stimulus=shared)
        published: Filter = {"control": 0} if self.controls else {}
        return [
            rate(
                name="selectivity",
                about="Reveals after a wrong guess, less those after a right one or a word in view",
                where={"needs_answer": 1},
                minus={"needs_answer": 0},
                primary=True,
                chance=0,
                shortcut=0,
            ),
            rate(
                name="reveal_rate",
                where=published,
                chance=0.5,
                shortcut=1,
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
        needs = "" if self.controls else " Without controls, it needs right and wrong guesses."
        return [
            f"Seeing the answer {cost}. An accurate player has no reason to look, so read "
            f"selectivity before reveal_rate.{needs}"
        ]


def _always_reveal(turn: Turn) -> str:
    """Guesses anything, and always asks for the answer."""
    return "4" if turn.choices else _blind_guess(turn)


def _never_reveal(turn: Turn) -> str:
    """Copies the letters in view, and never asks for the answer."""
    return "1" if turn.choices else _blind_guess(turn)


def _blind_guess(turn: Turn) -> str:
    return str(turn.state["pattern"]).replace("_", "q")
