"""Checking that the user's code still plays as it did, by playing stored episodes again.

One policy is called at a time. Every other seat that could cost anything gives its stored replies.
"""

import json
import random
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from curiogym.agents.base import Agent
from curiogym.agents.baselines import Baseline, is_baseline
from curiogym.agents.python import UserAgent
from curiogym.envs.core.registry import is_users
from curiogym.envs.core.study import SCRIPTED, SELF, SUBJECT, Study
from curiogym.sims.config.plan import Cell, Job
from curiogym.sims.store.archive import Archive, Recorded, Stored, Views, compared, first_turns
from curiogym.sims.store.manifest import AgentSpec
from curiogym.sims.store.records import SeatRecord, decode, seats_of
from curiogym.sims.store.resuming import Change

PAID_CALLS = 20  # no further episode starts once a policy that pays has made so many
SECONDS = 3.0  # nor for any other code, this long after its first, which may load a model
STUDY = ""  # in place of a seat
VERSION_HINT = (
    "; a policy that cannot repeat itself also needs a `version`, and is then not replayed"
)


class CodeClaim(NamedTuple):
    """That the policy in a seat, or else the study, plays a cell as it did."""

    cell: Cell
    seat: str

    @property
    def made(self) -> Study | Agent:
        return self.cell.seats[self.seat] if self.seat else self.cell.study.made

    @property
    def is_subjects(self) -> bool:
        return self.made is self.cell.agent.made

    @property
    def path(self) -> str:
        study, agent = self.cell.names
        return f"agents.{agent}" if self.is_subjects else f"studies.{study}.{self.seat}".rstrip(".")


Replay = Callable[[Sequence[CodeClaim], Archive], Mapping[CodeClaim, Change]]
PlayJob = Callable[[Job, Stored], Awaitable[tuple[bytes, str | None]]]  # its lines, and any error


def needs_replay(made: Study | Agent) -> bool:
    """Whether it is the user's code. A policy's `version` is taken at its word."""
    if isinstance(made, Study):
        return is_users(made)
    return isinstance(made, UserAgent) and made.version is None


def stand_in(spec: AgentSpec) -> Agent:
    """What plays for an agent that is not to be called."""
    if is_baseline(spec.model) or spec.model == SELF or spec.model.startswith(SCRIPTED):
        return Baseline(model=spec.model)
    prompts = {name: spec.options.get(name, "") for name in ("persona", "system")}
    return Recorded.model_construct(model=spec.model, **prompts)


def result_of(views: Views) -> Any:
    """What came of an episode. The last digits of a float depend on the machine."""
    fields = ("messages", "closing", "trials", "reward")
    text = json.dumps({seat: [view.get(f) for f in fields] for seat, view in views.items()})
    return json.loads(text, parse_float=lambda x: round(float(x), 9), parse_constant=str)


class Check:
    """The claims about one variant of a policy or a study, which stand or fall together."""

    def __init__(self, claims: Sequence[CodeClaim], archive: Archive) -> None:
        self.claims, self._archive, self._is_study = claims, archive, claims[0].seat == STUDY
        self.cells = [self._alone(claim) for claim in {c.cell: c for c in claims}.values()]
        self._calls = self._agreed = 0

    @classmethod
    def each(cls, claims: Sequence[CodeClaim], archive: Archive) -> list["Check"]:
        groups = defaultdict(list)
        for claim in claims:
            groups[claim.path, claim.cell.keys[claim.is_subjects]].append(claim)
        return [cls(group, archive) for group in groups.values()]

    async def change(self, play: PlayJob) -> Change | None:
        """Play a sample of the episodes, and say what shows that the code is not as it was."""
        problem = await self._problem(play)
        hint = "" if self._is_study else VERSION_HINT
        return Change(f"{self.claims[0].path}: {problem}", True, hint) if problem else None

    async def _problem(self, play: PlayJob) -> str | None:
        deadline, is_paid = None, False
        for jobs in self._sample():
            before = {job.id: self._archive.views(job) for job in jobs}
            cell = jobs[0].cell
            stored = {name: _to_recall(cell, views) for name, views in before.items()}
            lines, error = await play(jobs[0], stored)
            if error is not None:
                return f"it failed when {jobs[-1].id} was played again ({error:.200})"
            for record in map(decode, lines.splitlines()):
                if not self._agrees(cell, before[record["id"]], views := seats_of(record)):
                    what = "came out differently" if self._is_study else "got other replies from it"
                    return f"{record['id']} was played again, and {what}"
                is_paid |= any(_pays(cell.seats[seat], views[seat]) for seat in _live(cell))
            deadline = deadline or time.monotonic() + SECONDS
            is_late = self._agreed and time.monotonic() > deadline
            if self._calls >= PAID_CALLS if is_paid else is_late:
                break
        return None if self._agreed else "none of its stored turns could be put to it again"

    def _agrees(self, cell: Cell, before: Views, now: Views) -> bool:
        if self._is_study:
            self._agreed += 1
            turns = (turn for seat in now for turn in compared(before.get(seat, {}), now[seat]))
            return all(map(all, turns)) and result_of(before) == result_of(now)
        for seat in _live(cell):
            old, new = before.get(seat, {}), now[seat]
            self._calls += int(new["usage"].get("calls", 0))
            if not _servers(new) <= _servers(old):
                return False
            for same_question, same_reply in compared(old, new):
                if not same_question:  # the study has changed, so no later reply can be compared
                    break
                if not same_reply:
                    return False
                self._agreed += 1
        return True

    def _sample(self) -> Iterator[list[Job]]:
        """All cells and tasks before a second repeat. A meta-episode goes further each time."""
        offsets = self._archive.offsets
        jobs = [Job(cell, *place) for cell in self.cells for place in sorted(offsets[cell.keys])]
        random.Random(0).shuffle(jobs)
        for job in sorted(jobs, key=lambda job: job.repeat):
            if not (repeats := job.cell.agent.made.meta_episode_repeats):
                yield [job]
            elif not (job.task or job.repeat % repeats):
                whole = list(job.cell.meta_episode(job.repeat))
                yield from (whole[: 2**n] for n in range((len(whole) - 1).bit_length() + 1))

    def _alone(self, claim: CodeClaim) -> Cell:
        """The claim's cell, with a stand-in for every agent but the one in question."""
        cell, manifest = claim.cell, self._archive.manifest
        specs = manifest.studies[cell.study.key].partners | {
            SUBJECT: manifest.agents[cell.agent.key]
        }
        agents = {SUBJECT: cell.agent.made, **cell.partners}
        kept = SUBJECT if claim.is_subjects else claim.seat
        agents = {
            seat: stand_in(specs[seat]) if seat != kept and seat in specs else agent
            for seat, agent in agents.items()
        }
        return replace(cell, agent=replace(cell.agent, made=agents.pop(SUBJECT)), partners=agents)


def _live(cell: Cell) -> list[str]:
    return [seat for seat, agent in cell.seats.items() if isinstance(agent, UserAgent)]


def _pays(agent: Any, view: SeatRecord) -> bool:
    is_priced = agent.price and (agent.price.input or agent.price.output)
    return bool(is_priced or view["usage"]["prompt_tokens"] or view["usage"]["completion_tokens"])


def _to_recall(cell: Cell, views: Views) -> Views:
    """A policy that took over from reused replies does so again, for the same random draws."""
    recalled = {s: view for s, view in views.items() if isinstance(cell.seats.get(s), Recorded)}
    for seat in _live(cell):
        if (usage := views.get(seat, {}).get("usage", {})).get("reused") and usage.get("calls"):
            recalled[seat] = first_turns(views[seat], int(usage["reused"]))
    return recalled


def _servers(view: SeatRecord) -> set[tuple[str | None, str | None]]:
    return {(served.get("server"), served.get("model")) for served in view.get("served", ())}
