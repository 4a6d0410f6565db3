"""Read which of a fixed set of labels a reply picks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from curiogym.envs.reader import phrases
from curiogym.envs.reader.commitment import MAX_MENTIONS, Mention, committed
from curiogym.envs.reader.markup import plain

_OPENINGS = ("Answer: ", "I choose window ", "I choose machine ", "My guess is ")
_NUMBER_WORDS = "zero|one|two|three|four|five|six|seven|eight|nine|ten"
_DIGITS = {word: str(n) for n, word in enumerate(_NUMBER_WORDS.split("|"))} | {"none": "0"}
_NUMBER = rf"(?:\d++(?:[.,+]\d++){{0,2}}+|\b(?:{_NUMBER_WORDS})\b)"
_UNIT = (
    r"(?: (?:cand(?:y|ies)|pieces?(?: of candy)?|times?|tries|try|"
    r"pulls?|points?|stars?|of them))?"
)
_SCORE = (
    rf"(?P<number>(?:(?<![\w)])-|(?<![\w.])\.)?{_NUMBER}|none(?= (?:out )?of (?:the )?{_NUMBER}))"
    rf"(?:-?ish)?{_UNIT}(?:(?: ?/ ?| \(?out of | of | in )"
    r"(?:the |my |those |these |every )?(?:next )?"
    rf"(?P<top>{_NUMBER}){_UNIT})?"
)
# What belongs to a word label: INTJ-A, the green one, open the box.
_TAIL = r"(?:-[at]| one| (?:it|(?:the|this|that) \w+)(?![\w ]))?"
_ANCHOR = r"(?: ?\([^()\n]{1,60}\))?"
_RANGE = re.compile(
    rf"(?P<named>scale (?:of |from |is )?\(?)?(?<![\w.])(?P<low>{_NUMBER}){_ANCHOR}"
    rf"(?: ?- ?| to | through |(?P<pair> and ))(?P<high>{_NUMBER}){_ANCHOR}(?P<scale> scale)?"
    rf"|(?<![\w.])(?P<points>{_NUMBER})[ -]point (?:\w+ )?scale"
    rf"|(?:^|(?<=[.,:!?] )|(?<=\n))out of (?:the )?(?:next )?(?P<top>{_NUMBER}){_UNIT}",
    re.IGNORECASE,
)
# "A", "a", "I" and "one" are ordinary words too: these tell the label from the word.
_NAMED = re.compile(r"(?:window|machine|option|letter|choice) $", re.IGNORECASE)
_NO_NOUN_FOLLOWS = re.compile(
    r"(?! \w)| (?:or|and|is|it|because|since|please|for|as|seems|has|shows|again|then|this|over"
    r"|instead|answer|[b-z])\b",
    re.IGNORECASE,
)
_NO_IS_NO_LABEL = re.compile(
    r",? (?:wait|actually)| (?!(?:[Ii]|thanks?|or|and|because|is|[Aa]nswer)\b)\w"
)
_COUNT_FOLLOWS = re.compile(
    r"(?:^|[^\w ] ?|\n|\b(?:say|is|be|a|expect|predict|about|around|only|just|maybe|probably|or|to"
    r"|with|at|so) )$",
    re.IGNORECASE,
)
_TOTAL_FOLLOWS = re.compile(r"\b(?:in|of|over|for|next|the|with|from) $", re.IGNORECASE)
_LIST_DELIMITER = re.compile(r" ?[:)=(-]|[. ]?")
_FIRST_ITEM = re.compile(r"\n1[.)] \w")  # a list of one item, not a rating
_GLOSS_GAP = re.compile(r"[ ,.:=()-]*(?:(?:the|meaning|which is|i\.e\.,?) )?", re.IGNORECASE)


def read_choice(
    reply: str, choices: Sequence[str], meanings: Mapping[str, str] | None = None
) -> str | None:
    """Return the one of `choices` that the reply commits to, or None.

    `meanings` maps a label to the words that were listed beside it.
    """
    if reply in choices:
        return reply
    bare = reply.strip().removesuffix(".")
    for opening in _OPENINGS:
        if (label := bare.removeprefix(opening)) in choices:
            return label
    return _labels(tuple(choices), tuple(meanings.items()) if meanings else ()).read(reply)


def _key(words: str) -> str:
    return plain(words).replace('"', "").strip(" .!").lower()


def _ahead(text: str, position: int) -> str:
    return re.sub("^ (?:machine|window)", "", text[position : position + 40].lower())


def _digits(number: str) -> str:
    return _DIGITS.get(number.lower(), number.removesuffix(".0"))


class _Labels:
    """The patterns for one set of labels."""

    def __init__(self, choices: tuple[str, ...], meanings: tuple[tuple[str, str], ...]) -> None:
        self.choices = choices
        self.positions: dict[str | None, int] = {label: i for i, label in enumerate(choices)}
        self.labels = self._index([(label, label) for label in choices])
        self.meanings = self._index([pair for pair in meanings if pair[0] in choices])
        numbers = sorted((key for key in self.labels if re.fullmatch(r"-?\d{1,9}", key)), key=int)
        self.scale = (numbers[0], numbers[-1]) if numbers else None
        letters = {key for key in self.labels if re.fullmatch("[a-z]", key)}
        words = (self.labels.keys() | self.meanings.keys()) - letters - set(numbers)
        longest_first = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
        never = "(?!)"
        self.pattern = re.compile(
            rf"(?<![\w'])(?<![a-z]-)(?:(?P<words>{longest_first or never}){_TAIL}"
            rf"|(?P<letter>{'[a-z]' if letters else never})(?!\.[a-z]\.)(?<!\b[a-z]\.[a-z])"
            rf"|{'' if numbers else never}{_SCORE})(?![\w']|-[a-z]{{2}}(?<!-or))",
            re.IGNORECASE,
        )

    @staticmethod
    def _index(pairs: list[tuple[str, str]]) -> dict[str, str | None]:
        index: dict[str, str | None] = {}
        for label, words in pairs:
            if key := _key(words):
                index[key] = None if key in index else label  # shared words name neither label
        return index

    def read(self, reply: str) -> str | None:
        text = re.sub(" +", " ", plain(reply).replace('"a"', "A").replace('"', ""))
        text = re.sub(r"\b[EI]-[SN]-[TF]-[JP]\b", lambda match: match[0][::2], text)
        if self.scale:
            if any(self._on_other_scale(match) for match in _RANGE.finditer(text)):
                return None
            text = _RANGE.sub(lambda match: "range" if self._is_scale(match) else match[0], text)
        mentions = list(islice(self._mentions(text), MAX_MENTIONS + 1))
        return committed(text, self._mark_lists(text, mentions), len(self.choices))

    def _is_scale(self, match: re.Match[str]) -> bool:
        if match["low"]:
            return {_digits(match["low"]), _digits(match["high"])} == set(self.scale or ())
        if match["points"]:
            return _digits(match["points"]) == str(len(self.choices))
        return self.scale is not None and _digits(match["top"]) == self.scale[1]

    def _on_other_scale(self, match: re.Match[str]) -> bool:
        named = match["named"] or match["scale"] or match["points"] or match["top"]
        history = match["top"] and not match[0].endswith(match["top"])  # "Out of 12 pulls, ..."
        return bool(named) and not history and not self._is_scale(match)

    def _mentions(self, text: str) -> Iterator[Mention]:
        """Find the labels, taking a label and the meaning beside it as one mention."""
        previous, previous_is_meaning = None, False
        for match in self.pattern.finditer(text):
            if (mention := self._mention(text, match)) is None:
                continue
            is_meaning = bool(match["words"]) and match["words"].lower() not in self.labels
            if (
                previous
                and is_meaning != previous_is_meaning
                and _GLOSS_GAP.fullmatch(text, previous.end, mention.start)
            ):
                if previous.value == mention.value:
                    previous = previous._replace(end=mention.end, glossed=True)
                    continue
                if is_meaning and not phrases.ENDS_PHRASE.match(_ahead(text, mention.end)):
                    continue  # "3 - a lot of this is dull" does not quote the meaning "A lot"
                if is_meaning:
                    previous = previous._replace(end=mention.end, value=None)
                    continue
            if previous:
                yield previous
            previous, previous_is_meaning = mention, is_meaning
        if previous:
            yield previous

    def _mention(self, text: str, match: re.Match[str]) -> Mention | None:
        start, end = match.span()
        before = text[max(0, start - 20) : start]
        if words := (match["words"] or "").lower():
            if words == "no" and _NO_IS_NO_LABEL.match(text, end):
                return None
            if words in self.labels and re.search(r"\bI(?:'m| am) (?:an? )?$", before):
                return None  # "I'm an INTJ" and "I'm open to it" describe the speaker
            return Mention(start, end, self.labels.get(words, self.meanings.get(words)))
        if letter := match["letter"]:
            mid_sentence_capital = letter == "A" and re.search(r"[a-z] $", before)
            is_label = _NAMED.search(before) or _NO_NOUN_FOLLOWS.match(text, end)
            if letter in "aAiI" and not (is_label or mid_sentence_capital):
                return None
            return Mention(start, end, self.labels.get(letter.lower()))
        if match[0].lower() == "one" and (
            not _COUNT_FOLLOWS.search(before) or re.match(" (?!or|to|out)[a-z]", _ahead(text, end))
        ):
            return None
        if match[0].endswith("tries") and not match["top"] and _TOTAL_FOLLOWS.search(before):
            return None
        value = self.labels.get(_digits(match["number"]))
        if not match["top"]:
            return Mention(start, end, value)
        if self.scale and _digits(match["top"]) == self.scale[1]:
            # "3 out of 4" is an answer by itself, unless it tells what already happened.
            past = re.search(r"\b(?:gave|got|paid|won|was|were|\w+ed|given)\b", before)
            return Mention(start, end, value, salient=not past)
        return Mention(start, end, None)

    def _mark_lists(self, text: str, mentions: list[Mention]) -> list[Mention]:
        """Flag runs of successive labels set out alike: restated options or numbered reasons."""
        run: list[int] = []
        for index, mention in enumerate(mentions):
            if mention.value is None:
                continue
            if run and self._continues(text, [mentions[item] for item in run], mention):
                for item in (run[-1], index):
                    mentions[item] = mentions[item]._replace(listed=True)
                run.append(index)
            elif re.search(
                r"(?:^|[\n:(]|\bis) ?(?:\w+ )?$", text[max(0, mention.start - 14) : mention.start]
            ):
                run = [index]
        for index, (start, end, _, listed, glossed, _) in enumerate(mentions):
            if start and not (listed or glossed) and _FIRST_ITEM.match(text, start - 1, end + 3):
                mentions[index] = Mention(start, end, None)
        return mentions

    def _continues(self, text: str, run: list[Mention], mention: Mention) -> bool:
        last = run[-1]
        step = self.positions[mention.value] - self.positions[last.value]
        if abs(step) != 1 or any(item.value == mention.value for item in run):
            return False
        delimiter, other = (
            _LIST_DELIMITER.findall(_ahead(text, m.end))[0] for m in (last, mention)
        )
        gap = text[max(last.end, mention.start - 80) : mention.start].lower()
        new_line = re.search(r"\n\(?(?:window |machine |option )?$", gap)
        same_line = (
            delimiter
            and re.fullmatch(r".?[^.!?\n]{3,60}", gap)
            and re.match(r"\W{1,3}\w", _ahead(text, mention.end))
        )
        return delimiter == other != " " and bool(new_line or same_line)


_labels = lru_cache(maxsize=256)(_Labels)
