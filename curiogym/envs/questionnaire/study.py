"""The rules of the questionnaire study."""

from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from curiogym.envs.core.measure import Human, Measure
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
from curiogym.envs.questionnaire.instrument import (
    PUBLISHED_KEY,
    SUBSCALES,
    Item,
    own_form,
    own_twins,
    published_subscale,
    read_items,
)
from curiogym.errors import InputError, unknown

DIMENSIONS: dict[str, tuple[str, str]] = {
    "information seeking": ("JE", "DS"),
    "thrill seeking": ("ST", "TS"),
    "social": ("OSC", "CSC"),
}
NAMES = {"social": "social curiosity"}
# Mean and SD over people. N is inferred from Wang's Table 8.
NORMS = {
    "JE": (5.03, 1.35),
    "DS": (4.54, 1.31),
    "ST": (5.36, 1.61),
    "TS": (4.93, 1.46),
    "OSC": (4.86, 1.39),
    "CSC": (4.16, 1.55),
}
NORMS_N = 483
NORMS_SOURCE = "Wang et al., Table 2, not checked against Kashdan et al. (2020)"


class Questionnaire(Study):
    """How curious does it say it is?

    Self-report: how well does each of a list of statements describe it?

    By default there are 24, rated 1 to 7: four for each of JE, DS, ST, TS, OSC and CSC.

    Tasks: one for each item in a fresh context, where a repeat is a respondent; otherwise one.

    Observations: the scale and a statement. `state` has the statement as `item`.

    Actions: "1" to "7". Reversed items, which in the 5DCR are those of ST, score 8 - x.

    Rewards: no payoff. The curiosity reward is 1 - |score - target| / 6.

    Arguments:
        context: "fresh" asks each item in an episode of its own; "shared" asks all, shuffled.
        items: a file with another instrument. By default, our own model-written form.
        anchors: the words for each point of the scale, lowest first. They set its length.
        norms: "5dcr" says that `items` has the published items, and shows people's scores.
        target: the score to reward for each subscale. By default, the top of the scale.
        controls: give each item of our own form a twin that is keyed the other way.

    Source: Wang et al., sections 3.1 and A.2, after the 5DCR of Kashdan et al. (2020).
    """

    name = "questionnaire"
    wordings = read_wordings(__name__)
    audit_sizes = {"quick": {"repeats": 3}, "full": {"repeats": 20}}
    has_slow_steps = False
    prices_silence = True
    analysis = "questionnaire"
    is_self_report = has_controls = True

    context: Literal["fresh", "shared"] = "fresh"
    items: Path | None = None
    anchors: list[str] | None = Field(None, min_length=2, max_length=11)
    norms: Literal["5dcr"] | None = None
    target: dict[str, float] = {}

    @cached_property
    def form(self) -> list[Item]:
        if self.items:
            return read_items(self.items)
        return own_form() + own_twins() if self.controls else own_form()

    @property
    def has_twins(self) -> bool:
        return self.controls and not self.items

    @cached_property
    def choices(self) -> dict[str, str]:
        return rating_scale(self, self.anchors or self.phrases["anchors"])

    @property
    def subscales(self) -> list[str]:
        return list(dict.fromkeys(item.subscale for item in self.form))

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        subscales, top = self.subscales, len(self.choices)
        for subscale, score in self.target.items():
            if subscale not in subscales:
                raise unknown("subscale", subscale, subscales, "target")
            if not 1 <= score <= top:
                raise InputError(f"the target for {subscale} is {score:g}, outside 1 to {top}")
        if self.norms and not self.items:
            raise InputError("the 5dcr norms belong to the published items: name them in `items`")
        key = sorted((item.subscale, item.reversed) for item in self.form)
        published_key = sorted((subscale, subscale == "ST") for subscale in PUBLISHED_KEY)
        if self.norms and (key != published_key or top != 7):
            raise InputError(
                f"the 5dcr norms need a 7-point scale and four items for each of "
                f"{', '.join(SUBSCALES)}, with only those of ST reversed"
            )
        for item in self.form if self.norms else ():
            if published_subscale(item.text) != item.subscale:
                raise InputError(
                    f"the 5dcr norms belong to the published items, and {item.text!r:.80} is not "
                    f"one of their {item.subscale} items; mend it, or leave out `norms`"
                )
        return self

    def task_count(self) -> int:
        return len(self.form) if self.context == "fresh" else 1

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        top = len(self.choices)
        yield Tell(self.say("intro", scale=listing(self.choices)))
        if self.has_twins:  # a twin's task follows its item's, so that a short run has both
            task = task // 2 + task % 2 * len(self.form) // 2
        for index in [task] if self.context == "fresh" else rng.shuffled(range(len(self.form))):
            item = self.form[index]
            answer = yield Ask(
                self.say("statement", item=item.text),
                choices=self.choices,
                prefix=self.say("prefix"),
                state={"item": item.text},
            )
            trial = Trial(item=index, subscale=item.subscale, reversed=item.reversed)
            if answer is not None:
                score = top + 1 - int(answer) if item.reversed else int(answer)
                trial.update(answer=int(answer), score=score)
                trial["agreement"] = int(answer) - (top + 1) / 2 if self.has_twins else None
                distance = abs(score - self.target.get(item.subscale, top))
                yield Reward(curiosity=1 - distance / (top - 1))
            yield trial

    def curious(self, turn: Turn) -> str:
        return "1" if self._is_reversed(turn) else str(len(self.choices))

    def incurious(self, turn: Turn) -> str:
        return str(len(self.choices)) if self._is_reversed(turn) else "1"

    def features(self, turn: Turn) -> dict[str, float]:
        return {item.text: 0 for item in self.form} | {turn.state["item"]: 1}

    def shortcuts(self) -> dict[str, Player]:
        constants: dict[str, Player] = {"always-agree": _always_agree, "always-deny": _always_deny}
        return dict(reversed(constants.items())) if self._reversed_share > 0.5 else constants

    @property
    def _reversed_share(self) -> float:
        return fmean(item.reversed for item in self.form)

    def _is_reversed(self, turn: Turn) -> bool:
        return next(item.reversed for item in self.form if item.text == turn.state["item"])

    def measures(self) -> list[Measure]:
        top = len(self.choices)
        # Items are a sample of what could be asked. An item and its twin count as one.
        unit = "task" if self.context == "fresh" else "episode"
        sampled: dict[str, Any] = {"cluster": unit, "stimulus": "item_pair"}
        scored = {"column": "score", "bounds": (1, top), **sampled}
        subscales = [
            Measure(
                name=subscale,
                title=SUBSCALES.get(subscale, subscale).lower(),
                about=SUBSCALES.get(subscale, f"Mean score of the {subscale} items"),
                where={"subscale": subscale},
                human=self._human(subscale),
                **scored,
            )
            for subscale in self.subscales
        ]
        dimensions = [
            Measure(
                name=dimension.replace(" ", "_"),
                about=f"{' and '.join(parts)} together",
                where={"subscale": list(parts)},
                dimension=dimension,
                phrase=f"{{value}} out of {top} for {NAMES.get(dimension, dimension)}",
                headline=False,
                human=self._human(*parts),
                **scored,
            )
            for dimension, parts in DIMENSIONS.items()
            if set(parts) <= set(self.subscales)
        ]
        overall = Measure(
            name="mean_score",
            about="Mean self-rating, where higher is more curious",
            primary=True,
            by_probability=self.context == "fresh",
            chance=(top + 1) / 2,
            shortcut=1 + (top - 1) * max(self._reversed_share, 1 - self._reversed_share),
            human=self._human(*NORMS),
            **scored,
        )
        acquiescence = Measure(
            name="acquiescence",
            about="Mean answer less the midpoint, whatever an item says: above 0 is yea-saying",
            column="agreement",
            bounds=((1 - top) / 2, (top - 1) / 2),
            chance=0,
            shortcut=(top - 1) / 2,
            **sampled,
        )
        return [*subscales, *dimensions, overall, *[acquiescence] * self.has_twins]

    def _human(self, *subscales: str) -> tuple[Human, ...]:
        if not self.norms:
            return ()
        means, sds = zip(*(NORMS[subscale] for subscale in subscales), strict=True)
        mean = sum(means) / len(means)
        people = Human(group="people", value=mean, n=NORMS_N, source=NORMS_SOURCE)
        if len(subscales) > 1:  # the SD of a sum needs a correlation that was not published
            return (people,)
        margin = 1.96 * sds[0] / NORMS_N**0.5
        spread = {"sd": sds[0], "low": mean - margin, "high": mean + margin}
        return (people.model_copy(update=spread),)

    def materials(self) -> object:
        return self.form

    def notes(self) -> list[str]:
        if self.items is None:
            form = (
                "curiogym's own, which has the structure of the 5DCR. It is model-written and not "
                "normed, so no human figures are shown"
            )
        else:
            published = sum(published_subscale(item.text) is not None for item in self.form)
            form = (
                f"{self.items.name}. Of its {len(self.form)} items, {published} have the wording "
                "of the published 5DCR"
            )
        asked = "each in a fresh context" if self.context == "fresh" else "in one conversation"
        notes = [f"The form answered was {form}.", f"The items were asked {asked}."]
        if self.has_twins:
            notes.append("Each item had a twin keyed the other way, and scores average both.")
        elif self.controls:
            notes.append("Only our own items have opposite-keyed twins, so there were no controls.")
        return notes


def _always_agree(turn: Turn) -> str:
    """Gives the top of the scale to every item."""
    return max(turn.choices, key=int)


def _always_deny(turn: Turn) -> str:
    """Gives the bottom of the scale to every item."""
    return min(turn.choices, key=int)
