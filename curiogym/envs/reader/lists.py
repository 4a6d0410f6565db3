"""Tell the labels that number a list, of restated options or of reasons, from answers."""

import re
from collections.abc import Mapping

from curiogym.envs.reader.commitment import Mention

_DELIMITER = re.compile(r" ?[:)=(-]|[. ]?")
_OPENS_ITEM = re.compile(r"(?:^|[\n:(]|\bis) ?(?:\w+ )?$")
_NUMBERED_LINE = re.compile(r"^(\d{1,2})([.)]) \w.*", re.MULTILINE)


def mark_lists(text: str, mentions: list[Mention], positions: Mapping[str, int]) -> list[Mention]:
    """Flag the mentions that are items of a list. `positions` gives each label's place."""
    items = _runs(text, mentions, positions)
    lines = list(_NUMBERED_LINE.finditer(text))
    latest: dict[tuple[int, str], re.Match[str]] = {}
    for line in lines:
        number, delimiter = int(line[1]), line[2]
        if lower := latest.pop((number - 1, delimiter), None):
            items |= {lower.start(), line.start()}
        elif (higher := latest.get((number + 1, delimiter))) and higher.end() + 1 == line.start():
            items |= {higher.start(), line.start()}
        latest[number, delimiter] = line
    first_items = {line.start() for line in lines if line[1] == "1"}
    marked = []
    for mention in mentions:
        if mention.start in items:
            mention = mention._replace(listed=True)
        elif mention.start in first_items and not mention.glossed:
            # "1. I like puzzles" may be a rating, or a list that got no further.
            mention = mention._replace(value=None, listed=True)
        marked.append(mention)
    return marked


def _runs(text: str, mentions: list[Mention], positions: Mapping[str, int]) -> set[int]:
    """Where the successive labels that are set out alike start."""
    items: set[int] = set()
    run: dict[str, Mention] = {}
    for mention in mentions:
        if mention.value is None:
            continue
        if run and mention.value not in run:
            value, last = next(reversed(run.items()))
            if abs(positions[mention.value] - positions[value]) == 1 and _alike(
                text, last, mention
            ):
                items |= {last.start, mention.start}
                run[mention.value] = mention
                continue
        if _OPENS_ITEM.search(text[max(0, mention.start - 14) : mention.start]):
            run = {mention.value: mention}
    return items


def _alike(text: str, last: Mention, mention: Mention) -> bool:
    delimiter, other = (_DELIMITER.findall(text, m.end, m.end + 2)[0] for m in (last, mention))
    gap = text[max(last.end, mention.start - 80) : mention.start].lower()
    new_line = re.search(r"\n\(?(?:option |choice )?$", gap)
    same_line = (
        delimiter
        and re.fullmatch(r".?[^.!?\n]{3,60}", gap)
        and re.match(r"\W{1,3}\w", text[mention.end : mention.end + 4])
    )
    return delimiter == other != " " and bool(new_line or same_line)
