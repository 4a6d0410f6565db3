"""A study is a script that asks questions, and that reads like its methods section."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from curiogym.envs import wording
from curiogym.envs.measure import Measure

SUBJECT = "subject"
Item = TypeVar("Item")


@dataclass(slots=True)
class Ask:
    """Ask a seat, and receive what the reply was read as: `None` if twice it could not be read.

    Attributes:
        text: the question.
        choices: the valid labels in the order listed, or a dict from each to the words listed
            beside it, which then count as an answer too. Leave it empty for free text.
        prefix: words that a reply could open with, so that `prefix + label` is an answer.
        state: what the text says, for scripted policies. Put nothing hidden here.
        read: turns free text into an answer or `None`. By default any text is its own answer.
        seat: who is asked.
    """

    text: str
    choices: Sequence[str] | Mapping[str, str] = ()
    prefix: str = ""
    state: dict[str, Any] = field(default_factory=dict)
    read: Callable[[str], str | None] | None = None
    seat: str = SUBJECT


@dataclass(slots=True)
class Tell:
    """Tell a seat something. It arrives with that seat's next question, or closes the episode."""

    text: str
    seat: str = SUBJECT


@dataclass(slots=True)
class Reward:
    """Pay the subject for its last reply. Neither amount is negative, and no answer earns 0."""

    payoff: float = 0.0
    curiosity: float = 0.0


class Trial(dict[str, Any]):
    """End a trial with its row of the table, hidden facts included. `None` leaves a cell empty."""


Script = Generator[Ask | Tell | Reward | Trial, Any, None]


class Luck(np.random.Generator):
    """An episode's randomness: a NumPy generator that can also counterbalance."""

    def __init__(self, seed: int) -> None:
        super().__init__(np.random.PCG64(seed))
        self._episode_seed = seed

    def counterbalance(self, ways: int) -> int:
        """One of `range(ways)`, in rotation: a task's repeats have consecutive seeds."""
        return self._episode_seed % ways

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        """The items in a random order, as the objects they were."""
        return [items[index] for index in self.permutation(len(items))]


class Study(BaseModel):
    """The rules of one study. Its fields are its options, and it keeps no state between episodes.

    Write `play` and `measures`. To support the baselines of those names, add the methods
    `curious(turn)` and `incurious(turn)`, which return a reply.

    Every study takes these options:
        reward: "payoff", what the participant is told they earn, or "curiosity".
        wording: the name of one of the study's wordings.
        text: phrases that replace those of the wording.
        order: "reversed" lists the options backwards. A label keeps its meaning.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: ClassVar[str]
    version: ClassVar[int] = 0  # goes up when results would change
    seats: ClassVar[tuple[str, ...]] = (SUBJECT,)
    wordings: ClassVar[Mapping[str, wording.Phrases]] = {"default": {}}
    analysis: ClassVar[str | None] = None  # names further statistics in `curiogym.analysis`

    reward: Literal["payoff", "curiosity"] = "payoff"
    wording: str = "default"
    text: dict[str, str | list[str]] = {}
    order: Literal["normal", "reversed"] = "normal"

    @abstractmethod
    def play(self, task: int, rng: Luck) -> Script:
        """One episode. Yield `Ask`, `Tell`, `Reward` and `Trial`; draw only from `rng`."""

    @abstractmethod
    def measures(self) -> Sequence[Measure]:
        """What the summary and the report compute from the trials."""

    @classmethod
    def about(cls) -> str:
        """The first line of the docstring."""
        return (cls.__doc__ or "").strip().partition("\n")[0]

    def task_count(self) -> int:
        """How many different tasks there are. A run plays each one `repeats` times."""
        return 1

    def materials(self) -> object:
        """What the options load from files, as JSON data. A run refuses to resume if it changes."""
        return None

    def notes(self) -> Sequence[str]:
        """What a reader of the results must know. The report prints it."""
        return ()

    @cached_property
    def phrases(self) -> Mapping[str, Any]:
        """The chosen wording, with the replacements made."""
        return wording.choose(self.wordings, self.wording, self.text)

    def say(self, phrase: str, **values: object) -> str:
        """A phrase of the chosen wording, filled in."""
        return wording.fill(self.phrases[phrase], values)

    def listed(self, options: Iterable[Item]) -> list[Item]:
        """Options in the order in which to show them."""
        return list(options)[:: -1 if self.order == "reversed" else 1]

    def scale(self, meanings: Sequence[str]) -> dict[str, str]:
        """A rating scale numbered from 1, in the order in which to show it."""
        return dict(self.listed((str(point), words) for point, words in enumerate(meanings, 1)))

    @model_validator(mode="after")
    def _check_wording(self) -> Self:
        _ = self.phrases
        return self


def listing(options: Mapping[str, str]) -> str:
    """Labels and their meanings, one a line."""
    return "\n".join(f"{label} = {words}" for label, words in options.items())
