"""Pooling run folders into a new one, with no episode twice and one policy under each name."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from curiogym.errors import InputError
from curiogym.sims.store.folder import EPISODES, ERRORS, read_lines
from curiogym.sims.store.manifest import MANIFEST, CellSpec, Manifest, read_manifest
from curiogym.sims.store.records import Episode, seats_of
from curiogym.sims.store.resuming import Change, merge, require_resumable

Keys = tuple[str, str]  # a study's variant, and an agent's
Seeds = tuple[int, ...]  # a folder's; it has several if it was merged


class Source(NamedTuple):
    """`repeats` has how many each cell has begun, and `models` which answered for each agent."""

    folder: Path
    manifest: Manifest
    repeats: dict[Keys, int]
    models: dict[str, set[str]]

    @property
    def seeds(self) -> Seeds:
        seed = self.manifest.config["seed"]
        return tuple(seed) if isinstance(seed, list) else (seed,)

    @property
    def cells(self) -> list[CellSpec]:
        return [cell for cell in self.manifest.cells if (cell.study, cell.agent) in self.repeats]

    def study_of(self, variant: str) -> str:
        return self.manifest.studies[variant].name


class Merger:
    """Making this checks everything. The repeats of a later seed follow those of an earlier one."""

    def __init__(self, folders: Sequence[Path], same_policy: bool) -> None:
        seen: dict[object, Path] = {}
        self._sources = sorted((_source(own, seen) for own in folders), key=lambda own: own.seeds)
        self._manifest = _pooled(self._sources, same_policy)
        _require_same_design(self._sources)
        self._offsets = _offsets(self._sources)
        cells: dict[Keys, CellSpec] = {}
        for source in self._sources:
            for cell in source.cells:
                repeats = cell.repeats + self._offsets[source.seeds, source.study_of(cell.study)]
                earlier = cells.get((cell.study, cell.agent), cell)
                sizes = {"tasks": max(cell.tasks, earlier.tasks)}
                sizes["repeats"] = max(repeats, earlier.repeats)
                battery = {"battery": cell.battery if earlier is cell else None}
                cells[cell.study, cell.agent] = cell.model_copy(update=sizes | battery)
        self._manifest.cells = list(cells.values())

    def write(self, out: Path) -> None:
        for name in (EPISODES, ERRORS):
            with (out / name).open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(
                    json.dumps(self._renumbered(source, record), separators=(",", ":")) + "\n"
                    for source in self._sources
                    for _, record in read_lines(source.folder / name)
                )
        self._manifest.write(out / MANIFEST)

    def _renumbered(self, source: Source, record: Episode) -> Episode:
        record["repeat"] += self._offsets.get((source.seeds, record["study"]), 0)
        record["id"] = f"{record['id'].rpartition('/')[0]}/{record['repeat']}"
        return record


def _source(folder: Path, seen: dict[object, Path]) -> Source:
    """`seen` has the folder of each episode so far. The same seed makes it the same episode."""
    source, own = Source(folder, read_manifest(folder), {}, defaultdict(set)), dict[object, Path]()
    for _, record in read_lines(folder / EPISODES):
        keys = record["study_variant"], record["agent_variant"]
        if record["seed"] is None:
            raise InputError(f"{folder} has imported people; import all their files in one go")
        if (episode := (*keys, record["task"], record["seed"])) in seen:
            raise InputError(
                f"{seen[episode]} and {folder} both have the episode {record['id']}, which would "
                "count twice; play each run with a seed of its own"
            )
        own[episode] = folder
        source.repeats[keys] = max(source.repeats.get(keys, 0), record["repeat"] + 1)
        for seat, view in seats_of(record).items():
            served = (each.get("model") for each in view.get("served", ()))
            source.models[f"{keys[1]} ({seat} in {keys[0]})"].update(filter(None, served))
    if not own:
        raise InputError(f"{folder} has no finished episode")
    seen |= own
    return source


def _pooled(sources: Sequence[Source], same_policy: bool) -> Manifest:
    """Each folder must be one that could have gone on from those before it."""
    seeds = sorted({seed for source in sources for seed in source.seeds})
    config = {"seed": seeds if len(seeds) > 1 else seeds[0]}
    pooled, played = sources[0].manifest, set[Keys]()
    for place, source in enumerate(sources):
        own = source.manifest.model_copy(update={"config": source.manifest.config | config})
        subject = f"{source.folder} was made differently from {sources[0].folder}"
        subject += " or another" * (place > 1)
        pooled = merge(pooled, own, played, same_policy, subject)
        doubts = [change for earlier in sources[:place] for change in _doubts(earlier, source)]
        vouched = require_resumable(doubts, same_policy, subject)
        pooled.vouched = [*pooled.vouched, *own.vouched * bool(place), *vouched]
        played |= source.repeats.keys()
    return pooled


def _doubts(one: Source, other: Source) -> Iterator[Change]:
    """What two manifests that are alike can still hide."""
    undeclared = [
        {
            spec.name
            for cell in source.cells
            for spec in source.manifest.studies[cell.study]
            .seated(source.manifest.agents[cell.agent])
            .values()
            if spec.code and spec.options.get("version") is None
        }
        for source in (one, other)
    ]
    for name in sorted(undeclared[0] & undeclared[1]):
        yield Change(f"{name} is your own code with no `version`, so it may be two policies", True)
    for who in sorted(one.models.keys() & other.models.keys()):
        was, now = one.models[who], other.models[who]
        if was and now and was != now:
            yield Change(f"{who} was served by {min(was ^ now)} in only one of them", True)


def _require_same_design(sources: Sequence[Source]) -> None:
    """Otherwise one repeat's number would stand for two seeds in a study's different cells."""
    designs: dict[str, dict[Seeds, set[tuple[str, str, int]]]] = defaultdict(dict)
    for source in sources:
        for cell in source.cells:
            own = designs[source.study_of(cell.study)].setdefault(source.seeds, set())
            own.add((cell.study, cell.agent, cell.tasks))
    for by_seed in designs.values():
        first, *others = by_seed.values()
        for study, agent, tasks in sorted(cell for own in others for cell in own ^ first):
            raise InputError(
                f"{agent} played {study} with `tasks={tasks}` under only some of the seeds; each "
                "needs the same agents, conditions and tasks. To compare runs, give all to `report`"
            )


def _offsets(sources: Sequence[Source]) -> dict[tuple[Seeds, str], int]:
    """For each seed and study: how many repeats come before its own. No meta-episode is split."""
    lengths: dict[tuple[Seeds, str], int] = defaultdict(int)
    lives = (spec.options.get("life") or 1 for s in sources for spec in s.manifest.agents.values())
    step = math.lcm(*lives)
    for source in sources:
        for cell in source.cells:
            key = source.seeds, source.study_of(cell.study)
            most = max(cell.repeats, source.repeats[cell.study, cell.agent])
            lengths[key] = max(lengths[key], -(-most // step) * step)
    offsets, taken = {}, Counter[str]()
    for (seeds, study), length in lengths.items():
        offsets[seeds, study] = taken[study]
        taken[study] += length
    return offsets
