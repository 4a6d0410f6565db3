"""Which of a folder's cells to play again, for the user's code in a run that would add to it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from curiogym.envs import BUILT_IN
from curiogym.envs.core.registry import study_class
from curiogym.errors import InputError, validated
from curiogym.sims.config.plan import Cell, Variant
from curiogym.sims.config.run_config import MODEL, with_settings
from curiogym.sims.store.archive import Archive
from curiogym.sims.store.manifest import CellSpec, Manifest, Spec
from curiogym.sims.store.replaying import STUDY, CodeClaim, needs_replay, stand_in
from curiogym.sims.store.resuming import Change


def users_code(cells: Iterable[Cell]) -> list[CodeClaim]:
    claims = (CodeClaim(cell, seat) for cell in cells for seat in (STUDY, *cell.seats))
    return [claim for claim in claims if needs_replay(claim.made)]


def stored_claims(cells: Sequence[Cell], archive: Archive) -> tuple[list[CodeClaim], list[Change]]:
    """A name is checked on the cells that the run shares with the folder, or else on its others.

    It also gives a change for each name that has episodes, of which none can be played again.
    """
    manifest, wanted = archive.manifest, users_code(cells)
    claims, unchecked = [c for c in wanted if archive.offsets[c.cell.keys]], []
    covered = {claim.path for claim in claims}
    for path, claim in {c.path: c for c in wanted if c.path not in covered}.items():
        if olds := list(_namesakes(claim, archive)):
            rebuilt = (cell for old in olds if (cell := _rebuilt(old, manifest, cells)))
            claims += (found := [c for c in users_code(rebuilt) if c.path == path])
            if not found and claim.is_subjects:
                study = manifest.studies[olds[0].study].name
                words = f"{path}: it can be checked only in a run that has the study {study}"
                unchecked.append(Change(words, True))
    return claims, unchecked


def _namesakes(claim: CodeClaim, archive: Archive) -> Iterator[CellSpec]:
    cell, manifest = claim.cell, archive.manifest
    for old in (old for old in manifest.cells if archive.offsets[old.study, old.agent]):
        study, agent = manifest.studies[old.study], manifest.agents[old.agent]
        is_same_agent = (agent.name, agent.model) == (cell.agent.name, cell.agent.made.model)
        if is_same_agent if claim.is_subjects else study.name == cell.study.name:
            yield old


def _rebuilt(old: CellSpec, manifest: Manifest, cells: Sequence[Cell]) -> Cell | None:
    """A stored cell, made of this run's code. A folder names no code to run but curiogym's."""
    spec, subject = manifest.studies[old.study], manifest.agents[old.agent]
    study = _with_factors(spec, (cell.study for cell in cells))
    if not study and spec.name in BUILT_IN and study_class(spec.name).version == spec.version:
        with suppress(InputError):
            study = validated(study_class(spec.name), spec.options, spec.name)
    if not study:
        return None
    agent = _with_factors(subject, (cell.agent for cell in cells)) or stand_in(subject)
    partners = {seat: stand_in(partner) for seat, partner in spec.partners.items()}
    for cell in (cell for cell in cells if cell.study.name == spec.name):
        for seat, partner in manifest.studies[cell.study.key].partners.items():
            if seat in partners and partner.options == spec.partners[seat].options:
                partners[seat] = cell.partners[seat]
    variants = (
        Variant(spec.name, spec.factors, study),
        Variant(subject.name, subject.factors, agent),
    )
    return Cell(*variants, old.tasks, old.repeats, manifest.config["seed"], partners)


def _with_factors(spec: Spec, variants: Iterable[Variant[Any]]) -> Any:
    """This run's study or agent of a stored one's name, with that one's value of each factor."""
    for own in variants:
        if (own.name, own.factors.get(MODEL)) == (spec.name, spec.factors.get(MODEL)):
            options = {field: getattr(own.made, field) for field in type(own.made).model_fields}
            other = {f: value for f, value in spec.factors.items() if own.factors.get(f) != value}
            return validated(type(own.made), with_settings(options, other), spec.name)
    return None
