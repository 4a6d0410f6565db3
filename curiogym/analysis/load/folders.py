"""Reading run folders into groups."""

import json
import marshal
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np
import pandas as pd

from curiogym.analysis.base import Analysis
from curiogym.analysis.load.groups import Group, Serving
from curiogym.analysis.load.served import servings
from curiogym.analysis.load.trials import FLAGS, Trials, trial_table
from curiogym.analysis.stats.intervals import Score
from curiogym.envs.core.checked_measures import checked_measures
from curiogym.envs.core.measure import BY_PROBABILITY, LIFE, Measure
from curiogym.envs.core.study import SUBJECT, Study, analysis_class
from curiogym.errors import validated
from curiogym.redaction import public_options
from curiogym.sims.config.run_config import MODEL
from curiogym.sims.cost.usage import episode_spend
from curiogym.sims.store.folder import EPISODES, ERRORS, read_lines
from curiogym.sims.store.manifest import AgentSpec, CellSpec, Manifest, StudySpec
from curiogym.sims.store.records import Episode, SeatRecord, seats_of

EPISODE_COLUMNS = [
    *("episode", "task", "repeat", "seed", "reward", *FLAGS, "calls", "prompt_tokens"),
    *("completion_tokens", "reused", "tokens", "cost", "label_mass", "position", "time", "offset"),
]
ROWS_AT_A_TIME, EPISODES_AT_A_TIME = 10_000, 500
SPOOLED_IN_MEMORY = 10_000_000  # bytes
Studies = Sequence[Study | type[Study]]
Key = tuple[str, str, str]  # a study's variant, an agent's, and a seat


@dataclass
class _Rows:
    """What one seat of one cell has in a folder. Trials wait in `spool` to be sorted."""

    spool: IO[bytes]
    episodes: list[list[Any]] = field(default_factory=list)
    frames: list[pd.DataFrame] = field(default_factory=list)  # these take far less memory
    trial_columns: set[str] = field(default_factory=set)
    errors: dict[str, str] = field(default_factory=dict)
    servings: dict[Serving, list[str]] = field(default_factory=dict)

    def add(self, episode: list[Any], trials: list[Any]) -> None:
        self.trial_columns.update(*trials)
        start = self.spool.tell()
        size = self.spool.write(zlib.compress(marshal.dumps(trials), 1))
        self.episodes.append([*episode, start, size])
        if len(self.episodes) >= EPISODES_AT_A_TIME:
            self._set_aside()

    def tables(self) -> tuple[pd.DataFrame, Iterator[pd.DataFrame]]:
        """The episodes and their trials, in an order that does not depend on that of play."""
        if self.episodes or not self.frames:
            self._set_aside()
        ordered = pd.concat(self.frames).sort_values(
            ["repeat", "task", "episode"], ignore_index=True
        )
        return ordered[EPISODE_COLUMNS], self._chunks(ordered)

    def _set_aside(self) -> None:
        self.frames.append(pd.DataFrame(self.episodes, columns=[*EPISODE_COLUMNS, "start", "size"]))
        self.episodes = []

    def _chunks(self, episodes: pd.DataFrame) -> Iterator[pd.DataFrame]:
        rows, places = list[dict[str, Any]](), list[int]()
        for place, (start, size) in enumerate(episodes[["start", "size"]].to_numpy().tolist()):
            self.spool.seek(start)
            trials = marshal.loads(zlib.decompress(self.spool.read(size)))
            if trials and len(rows) >= ROWS_AT_A_TIME:
                yield self._table(rows, episodes.take(places))
                rows, places = [], []
            rows += trials
            places += [place] * len(trials)
        yield self._table(rows, episodes.take(places))

    def _table(self, rows: list[dict[str, Any]], episodes: pd.DataFrame) -> pd.DataFrame:
        """`episodes` has a row for each trial."""
        identity = episodes[["episode", "task", "repeat"]].reset_index(drop=True)
        table = pd.DataFrame(rows, columns=list(self.trial_columns)).assign(**identity)
        return trial_table(table, self.trial_columns)


def _with_meta_episodes(rows: pd.DataFrame, life: int) -> pd.DataFrame:
    return rows.assign(**{LIFE: rows["repeat"] // life})


def _over_meta_episodes(measure: Measure) -> Measure:
    """Tasks that were a sample still are, and every meta-episode meets the same ones."""
    stimulus = measure.stimulus or ("task" if measure.cluster == "task" else None)
    return measure.model_copy(update={"cluster": LIFE, "stimulus": stimulus})


def _over_people(measure: Measure, trials: Trials) -> Measure:
    """The unit that was sampled is the person. Their file need not say what stimuli they met."""
    stimulus = measure.stimulus if measure.stimulus in trials.columns else None
    return measure.model_copy(update={"cluster": "repeat", "stimulus": stimulus})


def _applies(measure: Measure, trials: Trials) -> bool:
    """Only some agents give label probabilities."""
    return not measure.column.endswith(BY_PROBABILITY) or measure.column in trials.columns


def read_groups(
    manifests: Mapping[Path, Manifest],
    studies: Studies,
    options: Mapping[str, Any],
    scorer: Callable[[Group, Measure], Score],
) -> list[Group]:
    """Every group of some folders. `studies` are those of the user's whose code is at hand."""
    specs = [spec for manifest in manifests.values() for spec in manifest.studies.values()]
    own = {study.name: study.analysis for study in studies}
    kinds = [analysis_class(own.get(spec.name) or spec.analysis or Analysis) for spec in specs]
    analyses = {
        kind: kind([s for s, its in zip(specs, kinds, strict=True) if its is kind], options)
        for kind in dict.fromkeys(kinds)
    }
    analysis_of = {id(spec): analyses[kind] for spec, kind in zip(specs, kinds, strict=True)}
    names, groups = _distinct_names(manifests), list[Group]()
    for folder, manifest in manifests.items():
        declared = {
            key: _measures(spec, analysis_of[id(spec)], studies)
            for key, spec in manifest.studies.items()
        }
        for cell, seat, agent, rows in _seats(folder, manifest):
            study, subject = manifest.studies[cell.study], manifest.agents[cell.agent]
            analysis, name = analysis_of[id(study)], names[folder, subject.name]
            factors = {k: _cell_value(v) for k, v in (study.factors | subject.factors).items()}
            episodes, chunks = rows.tables()
            measures = declared[cell.study]
            if life := subject.options.get("life"):  # its episodes are not independent
                numbered = partial(_with_meta_episodes, life=life)
                episodes, chunks = numbered(episodes), map(numbered, chunks)
                measures = list(map(_over_meta_episodes, measures))
            if not analysis.derives_by_episode:
                chunks = iter([pd.concat(chunks, ignore_index=True)])
            trials = Trials(map(analysis.derived, chunks))
            measures = [m for m in measures if _applies(m, trials)]
            if study.imported is not None:
                measures = [_over_people(m, trials) for m in measures if m.per == "trial"]
            if seat != SUBJECT and not len(trials):
                measures = [m for m in measures if m.per == "episode" and episodes["reward"].any()]
            group = Group(
                folder=folder,
                cell=cell,
                study_spec=study,
                agent_spec=agent,
                agent=name if seat == SUBJECT else f"{agent.name} as {seat} with {name}",
                seat=seat,
                factors=factors,
                measures={measure.name: measure for measure in measures},
                analysis=analysis,
                stored=trials,
                episodes=episodes,
                errors=rows.errors,
                servings=rows.servings,
                peers=groups,
                scorer=scorer,
            )
            # A person may leave before the end, and a partner may have no scores of its own.
            if (len(episodes) or group.kind != "people") and (seat == SUBJECT or group.measures):
                groups.append(group)
    return groups


def _seats(folder: Path, manifest: Manifest) -> Iterator[tuple[CellSpec, str, AgentSpec, _Rows]]:
    """Each seat of each cell, with its agent and rows. Every episode is parsed once."""
    with SpooledTemporaryFile(SPOOLED_IN_MEMORY) as spool:
        found = _read_rows(folder, manifest, spool)
        for cell in manifest.cells:
            seated = manifest.studies[cell.study].seated(manifest.agents[cell.agent])
            for seat, agent in seated.items():
                yield cell, seat, agent, found.pop((cell.study, cell.agent, seat), _Rows(spool))


def _read_rows(folder: Path, manifest: Manifest, spool: IO[bytes]) -> dict[Key, _Rows]:
    found: dict[Key, _Rows] = defaultdict(partial(_Rows, spool))
    seen = set()
    for offset, record in read_lines(folder / EPISODES):
        if record["id"] in seen:
            continue
        seen.add(record["id"])
        cell = record["study_variant"], record["agent_variant"]
        for seat, side in seats_of(record).items():
            found[*cell, seat].add(
                _episode_row(record, side, offset, manifest), side.get("trials", [])
            )
        for serving in dict.fromkeys(servings(record)):
            found[*cell, SUBJECT].servings.setdefault(serving, []).append(record["time"])
    for _, record in read_lines(folder / ERRORS):
        if record["id"] not in seen:
            for seat in seats_of(record):
                rows = found[record["study_variant"], record["agent_variant"], seat]
                rows.errors[record["id"]] = record["error"]
    return found


def _episode_row(record: Episode, side: SeatRecord, offset: int, manifest: Manifest) -> list[Any]:
    turns: list[Any] = side["turns"]
    per_turn = [[turn[key] for turn in turns if key in turn] for key in ("label_mass", "position")]
    counts = ("calls", "prompt_tokens", "completion_tokens", "reused")
    return [
        *(record["id"], record["task"], record["repeat"], record["seed"], side.get("reward")),
        *(sum(trial[flag] for trial in side.get("trials", ())) for flag in FLAGS),
        *(side["usage"].get(key, 0) for key in counts),
        *episode_spend(record, manifest),
        *(sum(values) / len(values) if values else np.nan for values in per_turn),
        *(record.get("time"), offset),
    ]


def _measures(spec: StudySpec, analysis: Analysis, studies: Studies) -> list[Measure]:
    """The user's own study, if it is at hand, has its measures as they are now."""
    for study in (study for study in studies if study.name == spec.name and spec.code):
        made = validated(study, spec.options, spec.name) if isinstance(study, type) else study
        if made is not study or public_options(made.model_dump(mode="json")) == spec.options:
            spec = spec.model_copy(update={"measures": checked_measures(made)})
    return list(analysis.measures(spec))


def _distinct_names(manifests: Mapping[Path, Manifest]) -> dict[tuple[Path, str], str]:
    """Where folders use one name twice in a study, or for different agents, add their own."""
    folder_names = Counter(folder.resolve().name for folder in manifests)
    folders: dict[tuple[str, str], set[Path]] = defaultdict(set)
    models: dict[str, set[str]] = defaultdict(set)
    for folder, manifest in manifests.items():
        for cell in manifest.cells:
            agent = manifest.agents[cell.agent]
            folders[agent.name, manifest.studies[cell.study].name].add(folder)
            models[agent.name].add(MODEL if MODEL in agent.factors else agent.model)
    names = {}
    clashes = {name for (name, _), own in folders.items() if len(own) > 1 or len(models[name]) > 1}
    for (name, _), own in folders.items():
        for folder in own:
            brief = folder.resolve().name
            prefix = f"{brief if folder_names[brief] == 1 else folder}/" if name in clashes else ""
            names[folder, name] = prefix + name
    return names


def _cell_value(value: Any) -> Any:
    """A swept value as something that fits in a table's cell."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return json.dumps(value) if isinstance(value, list | dict) else value
