"""A study as training plays it, with options that each group of episodes draws afresh."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from curiogym.envs.core.registry import study_class
from curiogym.envs.core.study import SELF, Study
from curiogym.errors import InputError, unknown, validated
from curiogym.sims.config.dotted import flattened, head
from curiogym.sims.config.plan import digest
from curiogym.sims.config.run_config import Sizes, with_settings
from curiogym.training.levels import Levels, Mastery
from curiogym.training.values import require_values

MIX_KEYS = ("weight", "levels", "mastery")
TRAINING_KEYS = ("tasks", "vary", "hold_out", *MIX_KEYS)  # of a study's entry, and no options of it


class Mix(BaseModel):
    """A study's share of a training, and the options of each of its levels of difficulty."""

    model_config = ConfigDict(allow_inf_nan=False)

    weight: float = Field(1, ge=0)
    levels: list[dict[str, Any]] = []
    mastery: Mastery = Mastery()


def with_controls(kind: type[Study], options: Mapping[str, Any]) -> dict[str, Any]:
    """Without them a reward teaches a cue, so they are on unless the config says otherwise."""
    return {"controls": True, **options} if kind.has_controls else dict(options)


def training_keys(kind: type[Study]) -> set[str]:
    """A study keeps any option of its own that has one of these names."""
    return set(TRAINING_KEYS) - (kind.model_fields.keys() & MIX_KEYS)


class TrainingStudy:
    """A study in its training form, with its own pool of materials if it has one.

    Attributes:
        study: with its options as the entry gives them.
        tasks: those to play.
        vary: the values among which each group draws an option.
        mix: what its entry says of its weight and levels.
    """

    def __init__(self, name: str, entry: Mapping[str, Any]) -> None:
        self._where = where = f"studies.{name}"
        self._kind = kind = study_class(entry.get("source", name))
        own = training_keys(kind)
        options = {key: value for key, value in entry.items() if key not in ("source", *own)}
        self.mix = {key: entry[key] for key in MIX_KEYS if key in entry and key in own}
        mix = validated(Mix, self.mix, where)
        self.weight, self._levels = mix.weight, mix.levels or [{}]
        for option, value in kind.training_options.items():
            if options.setdefault(option, value) != value:
                raise InputError(f"{where}.{option} is always {value!r} in training; leave it out")
        self._options = with_controls(kind, options)
        self._made = lru_cache(maxsize=256)(self._make)
        self.study = validated(kind, self._options, where)
        if SELF in options.values() and SELF not in self.study.partners.values():
            raise InputError(f"{where} names the agent `self`, but has no seat for it to take")
        sizes = validated(Sizes, {"tasks": entry.get("tasks")}, where)
        self.tasks = list(range(self.study.task_count()))[: sizes.tasks]
        self.vary = self._varied(entry.get("vary") or {}, entry.get("hold_out"))
        for path, values in self.vary.items():
            self._check(path, values)
        self.levels = self._checked_levels(mix) if mix.levels else None
        if "mastery" in self.mix and not mix.levels:
            raise InputError(f"{where}.mastery needs `levels`")

    def drawn(self, seed: int, task: int = 0) -> tuple[Study, dict[str, Any]]:
        """The study that the group with this seed and task plays, and the options that it drew."""
        rng = np.random.default_rng(digest(seed, "vary"))
        picks = tuple((path, int(rng.integers(len(values)))) for path, values in self.vary.items())
        return self._made(picks, self.levels.of(task) if self.levels else 0)

    def _checked_levels(self, mix: Mix) -> Levels:
        for level, options in enumerate(mix.levels):
            for option in options.keys() & {*self._kind.training_options, *map(head, self.vary)}:
                raise InputError(f"{self._where}.levels: {option} is drawn or fixed in training")
            require_values(study := self._made((), level)[0], f"{self._where}.levels")
            if study.task_count() != self.study.task_count():
                raise InputError(f"{self._where}.levels would change the number of tasks")
        return Levels(self.study, len(mix.levels), mix.mastery)

    def _make(
        self, picks: tuple[tuple[str, int], ...], level: int = 0
    ) -> tuple[Study, dict[str, Any]]:
        drawn = self._levels[level] | {path: self.vary[path][index] for path, index in picks}
        # For a phrase, null stands for the wording's own.
        settings = {
            p: value for p, value in drawn.items() if value is not None or head(p) != "text"
        }
        return validated(self._kind, with_settings(self._options, settings), self._where), drawn

    def _varied(self, given: Any, held_out: Any) -> dict[str, list[Any]]:
        where, wordings = self._where, list(self._kind.wordings)
        if not isinstance(given, Mapping):
            raise InputError(f"{where}.vary must map options to lists, such as {{turns: [3, 4]}}")
        if held_out is not None and held_out not in wordings:
            raise unknown("wording", held_out, wordings, f"{where}.hold_out")
        vary = dict(flattened(given))
        fixed = {*self._options, *map(head, vary)}.union(*self._levels)
        if "wording" not in fixed and "text" not in self._options:
            vary["wording"] = [wording for wording in wordings if wording != held_out]
        if "order" not in fixed:
            vary["order"] = ["normal", "reversed"]
        if held_out in (vary.get("wording") or [self.study.wording]):
            raise InputError(f"{where} holds out the wording {held_out!r}, and would train on it")
        return vary

    def _check(self, path: str, values: Any) -> None:
        where = f"{self._where}.vary.{path}"
        if not isinstance(values, list | tuple) or not values:
            raise InputError(f"{where} must be a list of values, such as [a, b]")
        if head(path) in self._kind.training_options:
            raise InputError(f"{where}: training always sets this itself; leave it out")
        picks: list[tuple[tuple[str, int], ...]] = [((path, n),) for n in range(len(values))]
        if head(path) == "text" and isinstance(wordings := self.vary.get("wording"), list):
            picks = [(*pick, ("wording", n)) for pick in picks for n in range(len(wordings))]
        for study, _ in map(self._made, picks):
            if (study.task_count(), study.partners) != (
                self.study.task_count(),
                self.study.partners,
            ):
                raise InputError(f"{where} would change the tasks or the seats")
