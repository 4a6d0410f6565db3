"""A study is a script that asks questions, and that reads like its methods section."""

import re
from abc import abstractmethod
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from inspect import get_annotations
from pkgutil import resolve_name
from typing import Any, ClassVar, Literal, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from curiogym.envs.core import players, wording
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.options import AS_PARTNER, Pool
from curiogym.envs.core.tools import Offered
from curiogym.envs.core.turn import Player, Reply, Turn
from curiogym.errors import InputError

SUBJECT, SCRIPTED, SELF = "subject", "scripted", "self"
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
        fresh: show the seat this question alone, without the conversation before it.
        again: ask once more after an unreadable reply. Otherwise the first reply is final.
        tools: `Tool`s, or annotated functions that stand for them. The answer is then a `ToolCall`,
            and the next thing said to the seat is that call's result.
        or_text: beside `tools`, take a reply with no call in it as free text. `read` implies this.

    Yield a list of these, one for each seat, and those seats move at once. You get back a list.
    """

    text: str
    choices: Sequence[str] | Mapping[str, str] = ()
    prefix: str = ""
    state: dict[str, Any] = field(default_factory=dict)
    read: Callable[[str], str | None] | None = None
    seat: str = SUBJECT
    fresh: bool = False
    again: bool = True
    tools: Sequence[Offered] = ()
    or_text: bool = False

    @property
    def takes_text(self) -> bool:
        """Whether a reply that gives no label and makes no call can be an answer."""
        return not self.choices and (not self.tools or self.or_text or self.read is not None)


@dataclass(slots=True)
class Tell:
    """Tell a seat something. It arrives with that seat's next question, or closes the episode."""

    text: str
    seat: str = SUBJECT


@dataclass(slots=True)
class Reward:
    """Pay a seat, for its last reply or as a total. Either amount may be negative.

    An unreadable reply earns nothing itself, and never more than the worst label would.
    """

    payoff: float = 0.0
    curiosity: float = 0.0
    seat: str = SUBJECT


class Trial(dict[str, Any]):
    """End a trial with its row of the table, hidden facts included.

    `None` leaves a cell empty. The trial is the subject's, unless `seat` names another seat.
    """


Script = Generator[Ask | list[Ask] | Tell | Reward | Trial, Any, None]


class EpisodeRNG(np.random.Generator):
    """An episode's randomness: a NumPy generator that can also counterbalance."""

    def __init__(self, seed: int) -> None:
        super().__init__(np.random.PCG64(seed))
        self.seed = seed

    def counterbalance(self, ways: int) -> int:
        """One of `range(ways)`, in rotation: a task's repeats have consecutive seeds."""
        return self.seed % ways

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        """The items in a random order, as the objects they were."""
        return [items[index] for index in self.permutation(len(items)).tolist()]


class Study(BaseModel):
    """The rules of one study. Its fields are its options, and it keeps no state between episodes.

    Write `play` and `measures`. Every other hook is optional: see docs/your-study.md.

    Every study takes these options:
        reward: "payoff", what the participant is told they earn, or "curiosity".
        wording: the name of one of the study's wordings.
        text: phrases that replace those of the wording.
        order: "reversed" lists the options backwards. A label keeps its meaning.
        controls: add the study's control trials, if it has any. On those, a cue that tends to go
            with information comes apart from it.
        max_turns: the most replies that a seat may give, by default 5,000. An episode that would
            take more ends as truncated.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: ClassVar[str]  # by default, MyStudy is "my-study"
    version: ClassVar[int] = 0  # goes up when results would change
    wordings: ClassVar[Mapping[str, wording.Phrases]] = {"default": {}}
    # A subclass of `curiogym.Analysis`, or the name of a package in `curiogym.analysis.studies`.
    analysis: ClassVar[Any] = None
    is_self_report: ClassVar[bool] = False  # whether it measures what is said, not what is done
    has_controls: ClassVar[bool] = False  # whether `controls` adds trials; audits and training ask
    # For a "quick" and a "full" audit: the `repeats`, `tasks` and options in each condition.
    audit_sizes: ClassVar[Mapping[str, Mapping[str, int]]] = {}
    # No subclass inherits these two, since its rules may differ.
    has_slow_steps: ClassVar[bool] = True  # whether `play` can take long enough to need a thread
    # Whether `play` itself pays an invalid action no more than the worst answer.
    prices_silence: ClassVar[bool] = False
    reply_tokens: ClassVar[int] = 40  # how long a free reply tends to be, for cost estimates
    # What training sets, and evaluation does not: for instance a pool of tasks of its own.
    training_options: ClassVar[Mapping[str, Any]] = {}

    reward: Literal["payoff", "curiosity"] = "payoff"
    wording: str = "default"
    text: dict[str, str | list[str]] = {}
    order: Literal["normal", "reversed"] = "normal"
    controls: bool = False
    max_turns: int | None = Field(None, ge=1)

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        # Never inherited: a changed study must not pass for the one that it was built on.
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__).strip("_").lower()
        cls.has_slow_steps = vars(cls).get("has_slow_steps", True)
        cls.prices_silence = vars(cls).get("prices_silence", False)
        if get_annotations(cls).get("pool") is Pool:
            cls.training_options = {"pool": "train", **cls.training_options}
        if not re.fullmatch(r"\w[\w-]{0,63}", str(cls.name)):
            raise InputError(f"a study's name is letters, digits and hyphens, not {cls.name!r}")
        if taken := {"tasks", "repeats", "source"} & set(cls.model_fields):
            raise InputError(f"{cls.name} may not name an option {min(taken)!r}: a config uses it")

    @abstractmethod
    def play(self, task: int, rng: EpisodeRNG) -> Script:
        """One episode. Yield `Ask`, `Tell`, `Reward` and `Trial`; draw only from `rng`."""

    @abstractmethod
    def measures(self) -> Sequence[Measure]:
        """What the summary and the report compute from the trials."""

    def task_count(self) -> int:
        """How many different tasks there are. A run plays each one `repeats` times."""
        return 1

    def by_chance(self, turn: Turn) -> str:
        """The baseline `random`. By default, a label or a call drawn uniformly at random."""
        return players.by_chance(turn)

    def curious(self, turn: Turn) -> str:
        """The baseline `curious`, if overridden. If not, only estimates and checks play this."""
        return players.by_chance(turn)

    def incurious(self, turn: Turn) -> str:
        """The baseline `incurious`, if overridden."""
        raise NotImplementedError

    def shortcuts(self) -> Mapping[str, Player]:
        """Policies that track no information, the strongest first. Give each a docstring."""
        return {}

    def heuristics(self) -> Mapping[str, Player]:
        """Likewise, simple policies that are imperfect guides to information."""
        return {}

    def action_values(self, turn: Turn) -> Mapping[str, float]:
        """Each reply's exact expected payoff from here on, if the best play follows it."""
        raise NotImplementedError(f"{self.name} has no solver, and so no `action_values`")

    def features(self, turn: Turn) -> Mapping[str, float]:
        """What `NumericEnv` observes, by name. If not overridden, it encodes `turn.state`."""
        raise NotImplementedError

    def action_labels(self, turn: Turn) -> Sequence[str]:
        """What each action of `NumericEnv` says. If not overridden, each label is an action."""
        raise NotImplementedError

    def tally(self, reply: Reply) -> Mapping[str, int]:
        """Counts from a whole reply, its reasoning and usage included. A trial gets their sums."""
        return {}

    def materials(self) -> object:
        """What the options load from files, as JSON data. A run refuses to resume if it changes."""
        return None

    def notes(self) -> Sequence[str]:
        """What a reader of the results must know. The report prints it."""
        return ()

    @cached_property
    def partners(self) -> dict[str, Any]:
        """The agent in each seat but the subject's."""
        fields = type(self).model_fields
        seats = (name for name in fields if AS_PARTNER in fields[name].metadata)
        return {seat: agent for seat in seats if (agent := getattr(self, seat)) is not None}

    @cached_property
    def seats(self) -> tuple[str, ...]:
        return (SUBJECT, *self.partners)

    def scripted(self, seat: str) -> Player | None:
        """The study's own player for a seat. By default, its method `scripted_SEAT`."""
        return getattr(self, f"{SCRIPTED}_{seat}", None)

    @cached_property
    def phrases(self) -> Mapping[str, Any]:
        """The chosen wording, with the replacements made. Only controls have `control_` phrases."""
        chosen = wording.choose(self.wordings, self.wording, self.text)
        is_off = self.has_controls and not self.controls
        return {k: v for k, v in chosen.items() if not (is_off and k.startswith("control_"))}

    def say(self, phrase: str, **values: object) -> str:
        """A phrase of the chosen wording, filled in."""
        return wording.fill(self.phrases[phrase], values)

    def listed(self, options: Iterable[Item]) -> list[Item]:
        """Options in the order in which to show them."""
        return list(options)[:: -1 if self.order == "reversed" else 1]

    @model_validator(mode="after")
    def _check_wording(self) -> Self:
        _ = self.phrases
        return self


def overrides(study: Study, hook: Callable[..., Any]) -> bool:
    """Whether a study has its own version of one of `Study`'s methods."""
    return getattr(type(study), hook.__name__) is not hook


def own_baselines(study: Study) -> dict[str, Player]:
    """Those of `curious` and `incurious` that a study has."""
    hooks = {Study.curious: study.curious, Study.incurious: study.incurious}
    return {hook.__name__: player for hook, player in hooks.items() if overrides(study, hook)}


def question_of(study: Study | type[Study]) -> str:
    """The first line of its docstring."""
    return (study.__doc__ or "").strip().partition("\n")[0]


def rating_scale(study: Study, meanings: Sequence[str]) -> dict[str, str]:
    """Numbered from 1, in the order in which to show it."""
    return dict(study.listed((str(point), words) for point, words in enumerate(meanings, 1)))


def listing(options: Mapping[str, str]) -> str:
    """Labels and their meanings, one a line."""
    return "\n".join(f"{label} = {words}" for label, words in options.items())


def analysis_class(analysis: Any) -> Any:
    """What `Study.analysis` names. It is imported only now, so that no environment pays for it."""
    if not isinstance(analysis, str):
        return analysis
    if not analysis.isidentifier():  # a run folder names it too, and must not run any other code
        raise InputError(f"{analysis!r} is no analysis; give the subclass of curiogym.Analysis")
    return resolve_name(f"curiogym.analysis.studies.{analysis}.analysis:ANALYSIS")
