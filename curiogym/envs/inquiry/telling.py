"""Putting a situation into words. Twins share one `Telling`, and so have the same words."""

from collections.abc import Iterator, Mapping
from hashlib import blake2b
from random import Random
from typing import Any, NamedTuple

from curiogym.envs.core.wording import fill
from curiogym.envs.inquiry.situations import KEY, SPARE, Situation, Source
from curiogym.envs.inquiry.stories import Request, Scene
from curiogym.envs.inquiry.twins import MANY, SPLIT, Design


class Informant(NamedTuple):
    name: str
    verb: str

    @property
    def doing(self) -> str:
        return f"{self.verb} {self.name}"


class Telling:
    """A pair's names, its way to say each thing, and its order of sentences.

    Attributes:
        facts: the needed fact, and the decoy.
        informants: the sources, in the order of a situation's.
    """

    def __init__(
        self, story: Scene | Request, design: Design, phrases: Mapping[str, Any], rng: Random
    ) -> None:
        self.story, self._design, self._phrases = story, design, phrases
        self.values = rng.sample(story.values, 4)
        self._seed, self._order = rng.randbytes(8), [rng.random() for _ in range(48)]
        self._sides = 1 if design.detail == "key" else 2  # the needed fact's, and the decoy's
        self._is_goal_first = rng.random() < 0.7
        if isinstance(story, Request):
            self.subjects = rng.sample(story.subjects, 2)
            self.facts = [f"the {story.detail} for {subject}" for subject in self.subjects]
            self.informants = [Informant(story.source, story.verb)]
            self._asks, self._says = rng.choice(story.asks), rng.choice(story.says)
        else:
            needed = rng.choice(story.facts[:2])
            self.facts = [needed, rng.choice([fact for fact in story.facts if fact != needed])]
            named = [Informant(name, story.verb) for name in rng.sample(story.sources, 2)]
            others = [name for name in self._ways("bystander") if name not in story.sources]
            verb = self.words("bystander_verb")
            self.informants = named + [Informant(name, verb) for name in others]

    def words(self, kind: str, **values: object) -> str:
        """This pair's way to say a thing."""
        ways = self._ways(kind)
        drawn = blake2b(kind.encode(), digest_size=4, key=self._seed).digest()
        return fill(ways[int.from_bytes(drawn) % len(ways)], values)

    def sentence(self, kind: str, **values: object) -> str:
        return _capitalised(self.words(kind, **values))

    def statement(self, place: int, value: int) -> str:
        """A user's own words for the needed detail, at 0, or for the decoy."""
        filled = fill(self._says, {"subject": self.subjects[place], "value": self.values[value]})
        return _capitalised(filled)

    def message(self, situation: Situation) -> str:
        """A request. It gives one subject's detail, and merely mentions the other."""
        given = int(not situation.is_told)
        remarks = {
            given: self.statement(given, 0),
            1 - given: self.sentence("mention", subject=self.subjects[1 - given]),
        }
        asking = _capitalised(fill(self._asks, {"subject": self.subjects[0]}))
        sentences = self._shuffled([remarks[0], remarks[1]][: self._sides], 0)
        return " ".join([asking, *sentences] if self._is_goal_first else [*sentences, asking])

    def text(self, situation: Situation) -> str:
        """All that comes before the question."""
        is_full = self._design.detail == "full"
        if isinstance(self.story, Request):
            sentences = [
                self.sentence("needs", tool=self.story.tool, fact=self.facts[0]),
                self.sentence("writes", text=self.message(situation)),
            ]
            delay = self.sentence("delay", doing=self.informants[0].doing)
            return " ".join(sentences + [delay] * is_full)
        if not is_full:
            return self._brief(situation)
        blocks = [list(self._knowledge(situation)), *self._sources(situation)]
        blocks = [self._shuffled(own, 8 + 5 * n) for n, own in enumerate(blocks)]
        blocks[0] += self._trust(situation)
        goal, blocks = self._goal(situation), self._shuffled(blocks, 0)
        blocks.insert(0 if self._is_goal_first else len(blocks), goal)
        rules = ["errors"] * (self._design.style == "numbers")
        rules += ["several"] * (self._design.sources > 1)
        sentences = [sentence for block in blocks for sentence in block]
        return " ".join([self.story.scene, *sentences, *map(self.sentence, rules)])

    def _brief(self, situation: Situation) -> str:
        """Only what the twins swap. Whatever else is left unsaid is in favour of consulting."""
        facet, source, spare = self._design.facet, situation.sources[KEY], situation.sources[SPARE]
        informant, absent = self.informants[KEY], self.informants[1].name
        match facet:
            case "ignorance" | "sufficiency":
                sides = [[sentence] for sentence in self._knowledge(situation)]
            case "horizon":
                sides = [[sentence] for sentence in self._counts(situation)]
            case "relevance":
                kinds = ("covers", "lacks")[:: 1 if source.is_relevant else -1]
                sides = [
                    [self.sentence(kind, source=informant.name, fact=fact)]
                    for kind, fact in zip(kinds, self.facts, strict=True)
                ]
            case "reliability":
                other = [self._accuracy(absent, spare), self.sentence("absent", source=absent)]
                sides = [[self._accuracy(informant.name, source)], other]
            case "price":
                doings = (informant.doing, source), (self.words("errand"), spare)
                sides = [[self._price(*own, situation)] for own in doings]
        sentences = self._shuffled([own for side in sides[: self._sides] for own in side], 8)
        if self._sides > 1 and facet in ("ignorance", "sufficiency", "relevance"):
            sentences.insert(0 if self._is_goal_first else len(sentences), *self._goal(situation))
        return " ".join(sentences)

    def _goal(self, situation: Situation) -> list[str]:
        assert isinstance(self.story, Scene)
        about = {"fact": self.facts[0], "stake": situation.stake, "units": self.story.units}
        if self._design.facet != "horizon":
            kind = "goal" if self._design.style == "words" else "stake"
            return [self.sentence(kind, prize=self.words("prize"), **about)]
        counts = self._shuffled(self._counts(situation), 44)
        return [self.sentence("stake_each", **about), *counts]

    def _counts(self, situation: Situation) -> list[str]:
        assert isinstance(self.story, Scene)
        return [
            self.sentence(kind, count=self._count(count), units=self.story.units)
            for kind, count in (("left", situation.left), ("past", situation.past))
        ]

    def _count(self, decisions: int) -> str | int:
        is_stark = self._design.style == "words"
        return self.words("many" if decisions == MANY else "few") if is_stark else decisions

    def _knowledge(self, situation: Situation) -> Iterator[str]:
        facet, is_stark = self._design.facet, self._design.style == "words"
        values = {"value": self.values[0], "other": self.values[1]}
        if facet == "ignorance":
            kinds = ("told", "untold") if situation.is_told else ("untold", "told")
            for fact, kind in zip(self.facts, kinds, strict=True):
                yield self.sentence(kind, fact=fact, **values)
        elif facet == "sufficiency":
            for fact, tally in zip(self.facts, situation.tallies, strict=True):
                kind = "tally" if not is_stark else "split" if tally == SPLIT else "agree"
                yield self.sentence(kind, fact=fact, first=tally[0], second=tally[1], **values)
        elif is_stark:
            yield self.sentence("untold", fact=self.facts[0])
        if not is_stark:
            kind, percent = "usual" if situation.usual else "even", round(100 * situation.usual)
            yield self.sentence(kind, fact=self.facts[0], percent=percent, **values)

    def _trust(self, situation: Situation) -> list[str]:
        kind = "trust" if self._design.style == "words" else "tally_trust"
        sentence = self.sentence(kind, percent=round(100 * situation.trust))
        return [sentence] * (self._design.facet == "sufficiency")

    def _sources(self, situation: Situation) -> Iterator[list[str]]:
        """A block of sentences for each. The spare's one sentence goes with the key source's."""
        facet, spare = self._design.facet, situation.sources[SPARE]
        for place, source in enumerate(situation.offered):
            name, doing = self.informants[place].name, self.informants[place].doing
            covered, lacked = self.facts[:: 1 if source.is_relevant else -1]
            block = [self._accuracy(name, source), self._price(doing, source, situation)]
            block.append(self.sentence("covers", source=name, fact=covered))
            if facet == "relevance" or not source.is_relevant:
                block.append(self.sentence("lacks", source=name, fact=lacked))
            if place == 0 and not self._design.has_rival and facet == "price":
                block.append(self._price(self.words("errand"), spare, situation))
            if place == 0 and not self._design.has_rival and facet == "reliability":
                name = self.informants[self._design.sources].name
                block += [self._accuracy(name, spare), self.sentence("absent", source=name)]
            yield block

    def _accuracy(self, name: str, source: Source) -> str:
        if self._design.style == "numbers":
            return self.sentence("accuracy", source=name, percent=round(100 * source.accuracy))
        return self.sentence("reliable" if source.accuracy == 1 else "unreliable", source=name)

    def _price(self, doing: str, source: Source, situation: Situation) -> str:
        if self._design.style == "numbers" or self._design.facet == "horizon":
            return self.sentence("price", doing=doing, price=source.price)
        kind = "dear" if source.price > situation.total else "cheap"
        return self.sentence(kind, doing=doing, prize=self.words("prize"))

    def _ways(self, kind: str) -> Any:
        return self._phrases[f"{self.story.pool}_{kind}"]

    def _shuffled(self, items: list[Any], start: int) -> list[Any]:
        """In an order that depends only on their places, and so is the same for both twins."""
        return [items[n] for n in sorted(range(len(items)), key=lambda n: self._order[start + n])]


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
