"""Taking replies from an earlier run, wherever an agent would be asked the very same thing."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from curiogym.agents.base import PromptedAgent
from curiogym.sims.config.plan import Cell, Job
from curiogym.sims.store.archive import Archive, Stored
from curiogym.sims.store.manifest import AgentSpec, Manifest
from curiogym.sims.store.replaying import CodeClaim, Replay, needs_replay
from curiogym.sims.store.resuming import Change, spec_changes


class EarlierRun:
    """A run folder to reuse."""

    def __init__(self, folder: Path) -> None:
        self._archive = Archive(folder)
        self._seats: set[tuple[Cell, str]] = set()

    def match(
        self, cells: Sequence[Cell], now: Manifest, same_policy: bool, replay: Replay
    ) -> tuple[list[str], list[Change]]:
        """Find the seats that hold the same agent as they did.

        It gives why any other does not, and the changes that `same_policy` let through.
        """
        changes = {
            CodeClaim(cell, seat): list(self._changes(CodeClaim(cell, seat), now))
            for cell in cells
            for seat, agent in cell.seats.items()
            if isinstance(agent, PromptedAgent)
        }

        def in_the_way(claim: CodeClaim) -> list[Change]:
            return [c for c in changes[claim] if not (same_policy and c.may_be_harmless)]

        doubted = [claim for claim in changes if needs_replay(claim.made) and not in_the_way(claim)]
        for claim, change in replay(doubted, self._archive).items():
            changes[claim].append(change)
        taken = [claim for claim in changes if not in_the_way(claim)]
        self._seats = set(taken)
        folder = self._archive.folder
        reasons = [in_the_way(claim)[0].words for claim in changes if in_the_way(claim)]
        return [f"Not reused from {folder}: {why}." for why in dict.fromkeys(reasons)], [
            Change(f"{change.words}, since the run in {folder} whose replies were reused", True)
            for claim in taken
            for change in changes[claim]
        ]

    def stored(self, job: Job) -> Stored:
        seats = [seat for seat in job.cell.seats if (job.cell, seat) in self._seats]
        views = self._archive.views(job) if seats else {}
        return {job.id: {seat: views[seat] for seat in seats if seat in views}} if views else {}

    def _changes(self, claim: CodeClaim, now: Manifest) -> Iterator[Change]:
        cell, then = claim.cell, self._archive.manifest
        if cell.agent.made.meta_episode_repeats:
            yield Change(f"{claim.path}: it has a life, so a reply rests on earlier episodes too")
        if (seed := then.config["seed"]) != cell.run_seed:
            yield Change(f"{claim.path}: that run's seed was {seed}")
        old, new = (_entry(manifest, claim) for manifest in (then, now))
        if old and new and self._archive.offsets[cell.keys]:
            yield from spec_changes(old, new, claim.path)
        else:
            yield Change(
                f"{claim.path}: it did not play {cell.study.key} there as {cell.agent.key}"
            )


def _entry(manifest: Manifest, claim: CodeClaim) -> AgentSpec | None:
    study, agent = (
        manifest.studies.get(claim.cell.study.key),
        manifest.agents.get(claim.cell.agent.key),
    )
    return study.seated(agent).get(claim.seat) if study and agent else None
