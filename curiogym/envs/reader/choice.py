"""Read which of a fixed set of labels a reply picks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from curiogym.envs.reader import nouns, phrases
from curiogym.envs.reader.commitment import MAX_MENTIONS, Mention, claims_in, committed
from curiogym.envs.reader.lists import mark_lists
from curiogym.envs.reader.markup import answer_line, emphasised, plain
from curiogym.envs.reader.rivals import is_a_plan, unopposed

_OPENINGS = ("Answer: ", "I choose ", "My guess is ")
_NAMED_PICK = re.compile(r"I choose (([a-z]+) (\w))")
_NUMBER_WORDS = "zero|one|two|three|four|five|six|seven|eight|nine|ten"
_DIGITS = {word: str(n) for n, word in enumerate(_NUMBER_WORDS.split("|"))} | {"none": "0"}
_NUMBER = rf"(?:\d++(?:[.,+]\d++){{0,2}}+|\b(?:{_NUMBER_WORDS})\b)"
_SCORE = (
    rf"(?P<number>(?:(?<![\w)])-|(?<![\w.])\.)?{_NUMBER}|none(?= (?:out )?of (?:the )?{_NUMBER}))"
    r"(?:-?ish)?"
)
_OUT_OF = re.compile(
    r"(?: ?/ ?| \(?out of | of | in )(?:the |my |those |these |every )?(?:next )?"
    rf"(?P<top>{_NUMBER})(?![\w'])",
    re.IGNORECASE,
)
_POINTS = re.compile(r" (?:points?|stars?|of them)\b", re.IGNORECASE)
# What belongs to a word label: a one-letter suffix, the green one, open the box.
_TAIL = r"(?:-[a-z]| one| (?:it|(?:the|this|that) \w+)(?![\w ]))?"
_SPELT_OUT = re.compile(r"(?<![\w-])[A-Z](?:[-\n][A-Z]){2,}+(?![\w-])")
_ANCHOR = r"(?: ?\([^()\n]{1,60}\))?"
_RANGE = re.compile(
    rf"(?P<named>scale (?:of |from |is )?\(?)?(?<![\w.])(?P<low>{_NUMBER}){_ANCHOR}"
    rf"(?: ?- ?| to | through |(?P<pair> and ))(?P<high>{_NUMBER}){_ANCHOR}(?P<scale> scale)?"
    rf"|(?<![\w.])(?P<points>{_NUMBER})[ -]point (?:\w+ )?scale"
    rf"|(?:^|(?<=[.,:!?] )|(?<=\n))out of (?:the )?(?:next )?(?P<top>{_NUMBER})(?P<unit> [a-z]+)?",
    re.IGNORECASE,
)
# "A", "a", "I" and "one" are ordinary words too: these tell the label from the word.
_NAMED = re.compile(r"(?:option|letter|choice) $", re.IGNORECASE)
_NO_NOUN_FOLLOWS = re.compile(
    r"(?! \w)| (?:or|and|is|it|because|since|please|for|as|seems|has|shows|again|then|this|over"
    r"|instead|answer|[b-z])\b",
    re.IGNORECASE,
)
_NO_IS_NO_LABEL = re.compile(
    r",? (?:wait|actually)| (?!(?:[Ii]|thanks?|or|and|because|is|[Aa]nswer)\b)\w"
)
# Labels that also fill a pause or give assent: "Right, let me see", "that's right".
_GROAN = re.compile(r"\boh,? $", re.IGNORECASE)
_FILLERS = {"right", "well", "sure", "ok", "okay", "fine", "good", "great", "now"}
_INTERJECTIONS = {"look", "wait"}
_ASSENT = re.compile(r"(?:\ball|\bthat(?:'s| is)|\byou(?:'re| are)|\b(?:sounds|seems|feels)) $")
_CLAUSE_FOLLOWS = re.compile(
    r"(?:,| -|\.\.\.) (?!(?:because|since|as|please|for|i (?:think|guess)[.!])\b)\w", re.IGNORECASE
)
_IDIOM = re.compile(r" (?:now|away|enough|answer|choice|thing)\b(?!:)", re.IGNORECASE)
# "Completely agree" is neither "agree" nor "strongly agree".
_DEGREE = re.compile(
    r"\b(?:(?!(?:personal|honest|actual|respectful|final|ultimate|consequent|according)ly)\w+ly"
    r"|strong|somewhat|quite|very|kind of|sort of) $"
)
_OPERAND = re.compile(r"(?:\d|\b\w ?[=+/]|[=+] ?-) ?$")
_SHORT = 200  # characters: too few to hold any working
# "The visitor is an introvert" offers a label, where "the light is red" only describes.
_CLASSIFIES = re.compile(
    r"\b(?:the \w+ (?:is|must be|seems(?: to be| like)?) (?:most )?(?:\w+ly )?an?"
    r"|(?:the \w+'s(?: \w+){1,3}|i (?:think|believe|guess) the \w+) is(?: \w+ly)?) $"
)
_COUNT_FOLLOWS = re.compile(
    r"(?:^|[^\w ] ?|\n|\b(?:say|think|is|be|a|expect|predict|about|around|(?<!the )only|just|maybe"
    r"|probably|or|to|with|at|so) )$",
    re.IGNORECASE,
)
_TOTAL_FOLLOWS = re.compile(r"\b(?:in|of|over|next|the|from|(?<!go )(?<!going )(?:for|with)) $")
_REMARK = re.compile(r" \((?:to|then) [^()]*\)\W*$")  # "Answer: look (then bet yellow)"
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
    if (pick := _NAMED_PICK.fullmatch(bare)) and pick[3] in choices and nouns.is_noun(pick[2]):
        # "Vitamin C" may be what another label means.
        listed = " ".join([*choices, *(meanings or {}).values()])
        if pick[2] not in listed.lower():
            return pick[3]
    return _labels(tuple(choices), tuple(meanings.items()) if meanings else ()).read(reply)


def labels_named(
    reply: str, choices: Sequence[str], meanings: Mapping[str, str] | None = None
) -> list[str]:
    """The labels that a reply mentions, whether or not it picks one."""
    _, mentions = _labels(tuple(choices), tuple((meanings or {}).items())).parsed(reply)
    return list(dict.fromkeys(mention.value for mention in mentions if mention.value))


def _key(words: str) -> str:
    return plain(words).replace('"', "").strip(" .!").lower()


def _ahead(text: str, position: int) -> str:
    return text[position : position + 40].lower()


def _digits(number: str) -> str:
    return _DIGITS.get(number.lower(), number.removesuffix(".0"))


class _Labels:
    """The patterns for one set of labels."""

    def __init__(self, choices: tuple[str, ...], meanings: tuple[tuple[str, str], ...]) -> None:
        self.choices = choices
        self.positions = {label: place for place, label in enumerate(choices)}
        self.labels = self._index([(label, label) for label in choices])
        self.meanings = self._index([pair for pair in meanings if pair[0] in choices])
        for key, labels in list(self.meanings.items()):
            if turned := re.fullmatch(r"(\w+ly) (\w+)", key):  # "agree strongly"
                self.meanings.setdefault(f"{turned[2]} {turned[1]}", labels)
        numbers = sorted((key for key in self.labels if re.fullmatch(r"-?\d{1,9}", key)), key=int)
        self.scale = (numbers[0], numbers[-1]) if numbers else None
        letters = {key for key in self.labels if re.fullmatch("[a-z]", key)}
        words = (self.labels.keys() | self.meanings.keys()) - letters - set(numbers)
        longest_first = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
        never = "(?!)"
        endings: dict[str, set[str]] = {}
        for key, labels in (self.meanings | self.labels).items():
            endings.setdefault(key.split()[-1], set()).update(labels)
        self.kin = {key: frozenset(endings[key.split()[-1]]) for key in words}
        # "Agree" is graded if there is a "strongly agree": an adverb would change what it means.
        self.graded = {key for key in words if any(other.endswith(f" {key}") for other in words)}
        self.pattern = re.compile(
            rf"(?<![\w'])(?<![a-z]-)(?:(?<!\d[.,])(?P<words>{longest_first or never})(?![.,]\d)"
            rf"{_TAIL}|(?P<letter>{'[a-z]' if letters else never})(?!\.[a-z]\.)(?<!\b[a-z]\.[a-z])"
            rf"|{'' if numbers else never}{_SCORE})(?![\w']|-[a-z]{{2}}(?<!-or))",
            re.IGNORECASE,
        )

    @staticmethod
    def _index(pairs: list[tuple[str, str]]) -> dict[str, set[str]]:
        index: dict[str, set[str]] = {}
        for label, words in pairs:
            if key := _key(words):
                index.setdefault(key, set()).add(label)
        return index

    def _label(self, key: str) -> str | None:
        labels = self.labels.get(key) or self.meanings.get(key, set())
        return next(iter(labels)) if len(labels) == 1 else None  # shared words name neither label

    def read(self, reply: str) -> str | None:
        line, rest = answer_line(reply)
        opens_a_list = self._is_at(rest.lstrip("\n (☛"), 0)
        remarkless = line if self.scale else _REMARK.sub("", line)
        if line and not opens_a_list and (label := self._picked(remarkless, set())):
            return label
        return self._picked(reply, {self._picked(words, set()) for words in emphasised(reply)})

    def _picked(self, words: str, bold: set[str | None]) -> str | None:
        text, mentions = self.parsed(words)
        claims, gaps = claims_in(text, mark_lists(text, mentions, self.positions))
        bold = bold - {None}
        label = committed(claims, gaps, len(self.choices)) or unopposed(bold, claims, gaps)
        return label if label and (bold == {label} or not is_a_plan(label, claims)) else None

    def parsed(self, reply: str) -> tuple[str, list[Mention]]:
        """The reply in plain text, and the labels in it. One on another scale has neither."""
        text = re.sub(" +", " ", plain(reply).replace('"a"', "A").replace('"', ""))
        text = _SPELT_OUT.sub(self._join_letters, text)
        if self.scale:
            if any(self._on_other_scale(match) for match in _RANGE.finditer(text)):
                return "", []
            text = _RANGE.sub(lambda match: "range" if self._is_scale(match) else match[0], text)
        mentions = list(islice(self._mentions(text), MAX_MENTIONS + 1))
        if len(text) < _SHORT and not any(
            mention.value and not mention.stray for mention in mentions
        ):
            # A short reply may write every label in the other case.
            mentions = [mention._replace(stray=not mention.value) for mention in mentions]
        return text, mentions

    def _join_letters(self, match: re.Match[str]) -> str:
        return match[0][::2] if match[0][::2].lower() in self.labels else match[0]

    def _is_scale(self, match: re.Match[str]) -> bool:
        if match["low"]:
            return {_digits(match["low"]), _digits(match["high"])} == set(self.scale or ())
        if match["points"]:
            return _digits(match["points"]) == str(len(self.choices))
        return self.scale is not None and _digits(match["top"]) == self.scale[1]

    def _on_other_scale(self, match: re.Match[str]) -> bool:
        named = match["named"] or match["scale"] or match["points"] or match["top"]
        history = match["unit"] and nouns.is_noun(match["unit"].strip())  # "Out of 12 pulls, ..."
        return bool(named) and not history and not self._is_scale(match)

    def _mentions(self, text: str) -> Iterator[Mention]:
        """Find the labels, taking a label and the meaning beside it as one mention."""
        previous: Mention | None = None
        previous_meaning: set[str] | None = None
        for match in self.pattern.finditer(text):
            floor = previous.end if previous else 0
            if match.start() < floor or (mention := self._mention(text, match, floor)) is None:
                continue
            words = (match["words"] or "").lower()
            meaning = None if words in self.labels else self.meanings.get(words)
            if (
                previous
                and bool(meaning) != bool(previous_meaning)
                and _GLOSS_GAP.fullmatch(text, previous.end, mention.start)
            ):
                label = previous if meaning else mention
                if label.value in (meaning or previous_meaning or ()):
                    previous = Mention(previous.start, mention.end, label.value, glossed=True)
                    continue
                if meaning and not phrases.ENDS_PHRASE.match(_ahead(text, mention.end)):
                    continue  # "3 - a lot of this is dull" does not quote the meaning "A lot"
                if meaning:
                    previous = previous._replace(end=mention.end, value=None)
                    continue
            if previous:
                yield previous
            previous, previous_meaning = mention, meaning
        if previous:
            yield previous

    def _mention(self, text: str, match: re.Match[str], floor: int) -> Mention | None:
        """The mention that `match` makes, if any, with the noun that goes with it."""
        read = self._words if match["words"] else self._letter if match["letter"] else self._number
        mention = read(text, match, text[max(0, match.start() - 60) : match.start()])
        if mention is None or (match["words"] or "").lower() in self.graded:
            return mention
        if match["number"] and mention.end > match.end():  # a count, not a name
            return mention
        start = nouns.start_of_name(text, mention.start, floor, is_number=bool(match["number"]))
        if start == mention.start:
            return mention
        return mention._replace(start=start, named=True)

    def _words(self, text: str, match: re.Match[str], before: str) -> Mention | None:
        start, end = match.span()
        words, lead = match["words"].lower(), before.lower()
        if words == "no" and (
            _NO_IS_NO_LABEL.match(text, end) or _GROAN.search(text[max(start - 5, 0) : start])
        ):
            return None
        if words in _FILLERS and (_ASSENT.search(lead) or _IDIOM.match(text, end)):
            return None
        if words in _FILLERS | _INTERJECTIONS and self._fills_a_pause(text, end, lead):
            return None
        is_anchor = words not in self.labels or len(self.kin[words]) > 1
        if not is_anchor and re.search(r"\bI(?:'m| am) (?:an? )?$", before):
            return None  # "I'm an INTJ" and "I'm open to it" describe the speaker
        if words in self.graded and _DEGREE.search(lead):
            return None
        if (
            end == match.end("words")
            and words not in self.graded
            and not self._is_at(text, end + 1)
        ):
            indefinite = re.search(r"\ban? $", lead)  # "a neutral tone"
            if lead.endswith("the ") or not (self.scale or (indefinite and is_anchor)):
                end = nouns.end_of_name(text, end)
        speaks = re.search(r"\bI $", before)  # the label is a verb: "I pass"
        kin = self.kin.get(words, frozenset()) if is_anchor or speaks else frozenset()
        salient = not is_anchor and bool(_CLASSIFIES.search(lead))
        # In working, an option's words also turn up as a step: "net cash: 9,000".
        stray = is_anchor and not self.scale and min(start, len(text) - end) > _SHORT
        return Mention(start, end, self._label(words), salient=salient, stray=stray, kin=kin)

    def _fills_a_pause(self, text: str, end: int, lead: str) -> bool:
        clause = _CLAUSE_FOLLOWS.match(text, end)
        opens_sentence = lead.rstrip(" ")[-1:] in ("", ".", "!", "?", "\n")
        return bool(opens_sentence and clause and not self._is_at(text, clause.end() - 1))

    def _is_at(self, text: str, position: int) -> bool:
        return bool(self.pattern.match(text, position))

    def _letter(self, text: str, match: re.Match[str], before: str) -> Mention | None:
        letter, (start, end) = match["letter"], match.span()
        mid_sentence_capital = letter == "A" and re.search(r"[a-z] $", before)
        is_label = _NAMED.search(before) or _NO_NOUN_FOLLOWS.match(text, end)
        if letter in "aAiI" and not (is_label or mid_sentence_capital):
            return None
        value = self._label(letter.lower()) if letter.lower() in self.labels else None
        if start and (
            _OPERAND.search(before) or re.match(r" ?= ?(?:[-(\d]|\w ?[-+/(\d])", _ahead(text, end))
        ):
            return Mention(start, end, None, stray=True)  # "5 J", "A = 22"
        return Mention(start, end, value, stray=start > 0 and letter != value)

    def _number(self, text: str, match: re.Match[str], before: str) -> Mention | None:
        start, end = match.span()
        top = self.scale[1] if self.scale else None
        number = _digits(match["number"])
        counted = self._end_of_count(text, end, before)
        out_of = _OUT_OF.match(text, counted)
        if match[0].lower() == "one" and counted == end and self._is_pronoun(text, end, before):
            return None
        value = self._label(number) if number in self.labels else None
        if not out_of:
            if counted > end and number == top and _TOTAL_FOLLOWS.search(before.lower()):
                return None  # "in four tries"
            return Mention(start, counted, value)
        end = nouns.end_of_count(text, out_of.end())
        if _digits(out_of["top"]) != top:
            return Mention(start, end, None)
        # "3 out of 4" is an answer by itself, unless it tells what already happened.
        past = re.search(r"\b(?:gave|got|paid|won|was|were|\w+ed|given)\b", before[-20:])
        return Mention(start, end, value, salient=not past)

    @staticmethod
    def _is_pronoun(text: str, end: int, before: str) -> bool:
        """Whether the "one" that ends here is as in "the only one" or "pick one of the seven"."""
        out_of = _OUT_OF.match(text, end)
        if out_of and not out_of[0].startswith(" of "):
            return False
        if out_of:
            follows = re.match(" (?:options|choices|labels|numbers)", _ahead(text, out_of.end()))
        else:
            follows = re.match(" (?!or|to|out)[a-z]", _ahead(text, end))
        return bool(follows) or not _COUNT_FOLLOWS.search(before)

    def _end_of_count(self, text: str, end: int, before: str) -> int:
        """Take in what a number counts, unless the labels are ratings or name things to pick."""
        if points := _POINTS.match(text, end):
            return points.end()
        names_a_pick = "0" not in self.labels and nouns.is_picked(before)
        if self.meanings or names_a_pick or self._is_at(text, end + 1):
            return end
        return nouns.end_of_count(text, end)


_labels = lru_cache(maxsize=256)(_Labels)
