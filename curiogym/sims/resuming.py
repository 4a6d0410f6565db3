"""Whether a run may add to a folder: under one name, every episode must be played alike."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any, NoReturn

from curiogym.errors import InputError
from curiogym.sims.bills import first_price
from curiogym.sims.dotted import head
from curiogym.sims.fingerprint import differ, followed_by
from curiogym.sims.manifest import Manifest, unswept

Entry = dict[str, Any]  # a study's or an agent's, in run.json


def merge(
    old: Manifest, new: Manifest, played: Collection[tuple[str, str]], same_policy: bool
) -> Manifest:
    """`old` with `new` added. `played` has the (study, agent) keys that have episodes.

    Raises `InputError` where a name that has episodes would come to mean something else. With
    `same_policy`, changes that need not matter are accepted, and recorded.
    """
    if not played:
        return new
    if (before := old["config"]["seed"]) != (now := new["config"]["seed"]):
        _refuse(f"seed was {before}, and is now {now}")
    merged = {**new, "config": dict(new["config"])}
    merged["config"]["audit"] = any(each["config"].get("audit") for each in (old, new))
    doubts: list[str] = []
    for section, keys in zip(("studies", "agents"), zip(*played, strict=True), strict=True):
        kept = {key: each for key, each in old[section].items() if key in set(keys)}
        # Variants of one name agree among themselves, so one of them can stand for all.
        by_name = {each["name"]: each for each in kept.values()}
        for key, variant in new[section].items():
            if earlier := kept.get(key) or by_name.get(variant["name"]):
                for path, then, today in _with_partners(earlier, variant, section):
                    for difference in _differences(then, today):
                        _refuse(path + difference, ", or another name" * (section == "agents"))
                    doubts += [path + doubt for doubt in _doubts(then, today)]
                    _carry_over(then, today)
            if key in kept and kept[key].get("imported") != variant.get("imported"):
                _refuse(f"{key} was imported from other data")
        merged[section] = kept | new[section]
        entries = {name: old["config"][section][name] for name in by_name}
        merged["config"][section] = entries | new["config"][section]
    merged["vouched"] = old.get("vouched", []) + vouched_for(doubts, same_policy)

    cells = {
        (c["study"], c["agent"]): c for c in old["cells"] if (c["study"], c["agent"]) in played
    }
    merged["cells"] = list((cells | {(c["study"], c["agent"]): c for c in new["cells"]}).values())
    sweep = {factor: list(values) for factor, values in old["config"]["sweep"].items()}
    for factor, values in new["config"]["sweep"].items():
        sweep[factor] = [each for each in sweep.get(factor, []) if each not in values] + values
    merged["config"]["sweep"] = sweep
    merged["versions"] = [v for v in old["versions"] if v not in new["versions"]] + new["versions"]
    return merged


def vouched_for(doubts: list[str], same_policy: bool) -> list[dict[str, str]]:
    """The record of changes that the user has said do not matter. Any other is refused."""
    doubts = list(dict.fromkeys(doubts))
    if doubts and not same_policy:
        _refuse("; ".join(doubts), " or name; or, if it behaves as it did, add --same-policy")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return [{"change": doubt, "time": now} for doubt in doubts]


def differences_in_play(old: Entry, new: Entry, same_policy: bool) -> Iterator[str]:
    """Why two agents could reply differently. How their replies are read does not matter."""
    yield from _differences(old, new)
    if not same_policy:
        yield from _doubts({"server": new["server"], **old, "reader": new["reader"]}, new)


def code_change(old: Any, new: Any) -> str:
    """Words for how two fingerprints differ."""
    same_source = old and new and old.get("source") == new["source"]
    where = " in a value that it is bound to, though not in its files" if same_source else ""
    return f"its code has changed{where}"


def _with_partners(old: Entry, new: Entry, section: str) -> Iterator[tuple[str, Entry, Entry]]:
    """The two entries, and those of each seat that should hold the same agent in both."""
    path = f"{section}.{new['name']}"
    yield path, old, new
    for seat in sorted(_shared_seats(old, new)):
        swept = (factor for factor in new["factors"] if head(factor) == seat)
        if all(old["factors"].get(factor) == new["factors"][factor] for factor in swept):
            yield f"{path}.{seat}", old["partners"][seat], new["partners"][seat]


def _shared_seats(old: Entry, new: Entry) -> set[str]:
    return set(old.get("partners", {})) & set(new.get("partners", {}))


def _differences(old: Entry, new: Entry) -> Iterator[str]:
    """Changes that make another study or agent."""
    then, today = old.get("factors", {}), new.get("factors", {})
    for factor in sorted(then.keys() ^ today.keys()):
        yield f".{factor} was {'swept, and now is not' if factor in then else 'not swept'}"
    before, now = unswept(old), unswept(new)
    is_users_study = "partners" in new and new["code"]
    for option in now:
        # An option that is newer than the folder is off by default, and was then off too.
        was = before.get(option, None if now[option] and not is_users_study else now[option])
        if was != now[option] and option not in _shared_seats(old, new):
            yield f".{option} was {was!r:.200}, and is now {now[option]!r:.200}"
    if old.get("version") != new.get("version"):
        yield f" was version {old['version']}, and is now version {new['version']}"
    if then == today and old.get("materials") != new.get("materials"):
        yield ": its wording, or the contents of its files, have changed"


def _doubts(old: Entry, new: Entry) -> Iterator[str]:
    """Changes that may make another study or agent. Only the user can tell."""
    if old.get("reader") != new.get("reader"):
        yield ": its replies were read by another version of curiogym's reader"
    if differ(old.get("code"), new.get("code")):
        yield f": {code_change(old.get('code'), new.get('code'))}"
    same_option = old["options"].get("base_url") == new["options"].get("base_url")
    if same_option and old.get("server") != new.get("server"):
        was, now = (each.get("server") or "not on record" for each in (old, new))
        yield f": its server was {was}, and is now {now}"


def _carry_over(old: Entry, new: Entry) -> None:
    """What a new entry must remember of the one that it replaces."""
    if price := first_price(old):
        new["first_price"] = price
    if new.get("code") and not differ(old.get("code"), new["code"]):
        new["code"] = followed_by(old["code"], new["code"])


def _refuse(difference: str, alternatives: str = "") -> NoReturn:
    raise InputError(
        f"this folder's episodes were played differently: {difference}; "
        f"use another folder{alternatives}"
    )
