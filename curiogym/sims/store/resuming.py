"""Whether a run or a training may add to a folder: under one name, all must be played alike."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from curiogym.errors import InputError
from curiogym.sims.config.dotted import head, without
from curiogym.sims.config.run_config import MODEL
from curiogym.sims.store.manifest import AgentSpec, Manifest, Spec, StudySpec

OWN_FOLDER = "this folder was made differently"


class Change(NamedTuple):
    """`may_be_harmless` marks one that need not make another policy. Only the user can tell."""

    words: str
    may_be_harmless: bool = False
    hint: str = ""


def require_resumable(
    changes: Sequence[Change], same_policy: bool, subject: str = OWN_FOLDER
) -> list[dict[str, str]]:
    """Refuse any change but those that `--same-policy` overrides, and give the record of those."""
    changed = list(dict.fromkeys(change.words for change in changes))
    certain = [change.words for change in changes if not change.may_be_harmless]
    if certain or (changed and not same_policy):
        hint = max(change.hint for change in changes)
        remedy = "" if certain else f"; or, if it behaves as it did, add `same_policy=True`{hint}"
        raise InputError(
            f"{subject}: {'; '.join(certain[:1] or changed)}; use another folder or name{remedy}"
        )
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return [{"change": words, "time": now} for words in changed]


def option_changes(old: Mapping[str, Any], new: Mapping[str, Any], path: str) -> Iterator[Change]:
    """An option that is newer than the folder is off by default, and was then off too."""
    for key in {**old, **new}:
        was, now, where = old.get(key), new.get(key), f"{path}.{key}".lstrip(".")
        if isinstance(was, dict) and isinstance(now, dict) and was.keys() == now.keys():
            yield from option_changes(was, now, where)
        elif was != now and (key in old or now):
            yield Change(f"{where} was {was!r:.200}, and is now {now!r:.200}")


def code_changes(old: Any, new: Any, path: str) -> Iterator[Change]:
    if old != new:
        yield Change(f"{path}: its code has changed", True)


def spec_changes(old: Spec, new: Spec, path: str) -> Iterator[Change]:
    """Why a study or an agent could now play differently."""
    for factor in sorted(old.factors.keys() ^ new.factors.keys()):
        was = "swept, and now is not" if factor in old.factors else "not swept"
        yield Change(f"{path}.{factor} was {was}")
    before, now = old.unswept(), new.unswept()
    if isinstance(old, StudySpec) and isinstance(new, StudySpec):
        seats = old.partners.keys() & new.partners.keys()  # their agents are compared instead
        # An option that the user's own study has gained or lost is a change in its code.
        left_out = seats | (before.keys() ^ now.keys() if new.code else set())
        before, now = without(before, *left_out), without(now, *left_out)
        if old.version != new.version:
            yield Change(f"{path} was version {old.version}, and is now version {new.version}")
    elif None in (versions := [before.get("version"), now.get("version")]):
        # To gain or lose a version says nothing of whether it is the same policy.
        before, now = without(before, "version"), without(now, "version")
        if any(versions):
            yield Change(f"{path}.version was {versions[0]!r}, and is now {versions[1]!r}", True)
    yield from option_changes(before, now, path)
    if old.factors == new.factors and old.materials != new.materials:
        yield Change(f"{path}: its wording, or the contents of its files, have changed")
    yield from code_changes(old.code, new.code, path)
    if isinstance(old, AgentSpec) and isinstance(new, AgentSpec) and old.reader:
        same_option = old.options.get("base_url") == new.options.get("base_url")
        if same_option and old.server != new.server:
            was, now_at = (spec.server or "not set" for spec in (old, new))
            yield Change(f"{path}: its server was {was}, and is now {now_at}", True)


def merge(
    old: Manifest,
    new: Manifest,
    played: Collection[tuple[str, str]],
    same_policy: bool,
    subject: str = OWN_FOLDER,
) -> Manifest:
    """`old` with `new` added. `played` has the (study, agent) keys that have episodes."""
    if not played:
        return new
    if isinstance(old.config["seed"], list) and old.config["seed"] != new.config["seed"]:
        raise InputError(
            "this folder was merged from several seeds, so no run can add to it; add to the "
            "folders that it was merged from, and merge those again"
        )
    changes = list(option_changes({"seed": old.config["seed"]}, {"seed": new.config["seed"]}, ""))
    merged = new.model_copy(update={"config": dict(new.config)})
    merged.config["audit"] = bool(old.config.get("audit") or new.config.get("audit"))
    for section, keys in zip(
        ("studies", "agents"), map(set, zip(*played, strict=True)), strict=True
    ):
        kept = {key: spec for key, spec in getattr(old, section).items() if key in keys}
        # Variants of one name agree among themselves, so one of them can stand for all.
        by_name = {spec.name: spec for spec in kept.values()}
        by_model = {(spec.name, spec.factors.get(MODEL)): spec for spec in kept.values()}
        for key, spec in getattr(new, section).items():
            earlier = kept.get(key) or by_model.get((spec.name, spec.factors.get(MODEL)))
            namesake = by_name.get(spec.name)
            is_new_model = namesake and MODEL in spec.factors.keys() & namesake.factors.keys()
            if earlier := earlier or (None if is_new_model else namesake):
                changes += _succeed(earlier, spec, f"{section}.{spec.name}")
            if section == "studies" and key in kept and kept[key].imported != spec.imported:
                changes.append(Change(f"{key} was imported from other data"))
        setattr(merged, section, kept | getattr(new, section))
        entries = {name: old.config[section][name] for name in by_name}
        merged.config[section] = entries | new.config[section]
    tasks = {(c.study, c.agent): c.tasks for c in old.cells if (c.study, c.agent) in played}
    changes += [
        Change(f"a life of {cell.agent} in {cell.study} had {before} tasks a repeat")
        for cell in new.cells
        if new.agents[cell.agent].options.get("life")
        and (before := tasks.get((cell.study, cell.agent), cell.tasks)) != cell.tasks
    ]
    merged.vouched = old.vouched + require_resumable(changes, same_policy, subject)

    cells = [cell for cell in old.cells if (cell.study, cell.agent) in played] + new.cells
    merged.cells = list({(cell.study, cell.agent): cell for cell in cells}.values())
    merged.config["sweep"] = {
        factor: _joined(old.config["sweep"].get(factor, []), new.config["sweep"].get(factor, []))
        for factor in old.config["sweep"] | new.config["sweep"]
    }
    merged.versions = _joined(old.versions, new.versions)
    return merged


def _succeed(old: Spec, new: Spec, path: str) -> Iterator[Change]:
    """Give the changes from one spec to the next, and let that remember what it must."""
    yield from spec_changes(old, new, path)
    if isinstance(old, AgentSpec) and isinstance(new, AgentSpec):
        new.first_price = old.fallback_price
        if old.reader != new.reader:
            yield Change(
                f"{path}: its replies were read by another version of curiogym's reader", True
            )
    if isinstance(old, StudySpec) and isinstance(new, StudySpec):
        for seat in sorted(old.partners.keys() & new.partners.keys()):
            swept = (factor for factor in new.factors if head(factor) == seat)
            if all(old.factors.get(factor) == new.factors[factor] for factor in swept):
                yield from _succeed(old.partners[seat], new.partners[seat], f"{path}.{seat}")


def _joined(old: list[Any], new: list[Any]) -> list[Any]:
    return [value for value in old if value not in new] + new
