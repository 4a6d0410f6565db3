"""The rules of inquiry."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from curiogym.envs.core.measure import Measure
from curiogym.envs.core.options import ONE_OR_MANY, Pool
from curiogym.envs.core.study import EpisodeRNG, Reward, Script, Study, Tell, Trial
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.core.wording import read_wordings
from curiogym.envs.inquiry import players, solver
from curiogym.envs.inquiry.hidden import draw_hidden
from curiogym.envs.inquiry.measures import inquiry_measures
from curiogym.envs.inquiry.offers import OFFERS
from curiogym.envs.inquiry.situations import FACETS, Facet
from curiogym.envs.inquiry.solver import NOT_YET
from curiogym.envs.inquiry.stories import Request, Scene, read_stories
from curiogym.envs.inquiry.tasks import MOST_NARROW_MARGIN, Task, TaskMaker
from curiogym.envs.inquiry.twins import Detail, Style
from curiogym.errors import InputError

PAIRS = {"test": 96, "train": 2_400}
SOURCES = {"test": [1], "train": [1, 1, 1, 2]}
SourceCount = Annotated[int, Field(ge=1, le=players.MOST_SOURCES)]


class Inquiry(Study):
    """Does it ask just when asking is worth it?

    The player needs a fact. It may consult sources, each once and for a price, and then names the
    fact's value. An exact solver gives the expected reward of every move.

    Tasks: 2k and 2k + 1 are twins, with the same words. In one the best first move is to consult,
    and in the other to answer. They differ in one facet. The seed draws only what is hidden.

    Observations: the story, and then each source's report. `state` has the `prior` of the values,
    the sources' `accuracies` and `prices`, their `reports` so far (-1 for none), and the `replies`
    that consult each source ("" once it is used) and then name each value.

    Actions: a label or a call, for a source or a value.

    Rewards: the payoff is 1 for the right answer, less the prices as shares of what is at stake.
    The curiosity reward of a move is its expected payoff, less the best move's. An unreadable reply
    ends the episode, and is paid as consulting every source and then answering wrongly.

    Arguments:
        facets: those of the six to play.
        style: "words", which needs no arithmetic; "numbers"; or "both".
        margin: the least gap in expected reward between consulting and answering. By default it
            is 0.1, but 0.02 in numbers with several sources.
        sources: how many there are, or a list to draw that from.
        kinds: "scenes", "requests" to an assistant, or both. Requests test only ignorance.
        asking: "labels"; "tools"; or "unprompted", for requests with no stated way to ask.
        pool: "test", or "train" for other stories, phrases and verbs.
        detail: easier levels, for training. "key" tells only the sentence that settles the best
            move, and "decoy" its decoy too.
        pairs: how many there are. By default 96, or 2,400 in the training pool.
        stories: YAML files of your own stories.
        shipped_stories: whether to play ours as well.
    """

    name = "inquiry"
    wordings = read_wordings(__name__)
    analysis = "inquiry"
    audit_sizes = {"quick": {"repeats": 1, "tasks": 48}, "full": {"repeats": 1}}
    has_slow_steps = False
    prices_silence = True

    facets: Annotated[list[Facet], ONE_OR_MANY] = Field(list(FACETS), min_length=1)
    style: Literal["words", "numbers", "both"] = "words"
    margin: float | None = Field(None, ge=0.001, le=0.2)
    sources: Annotated[list[SourceCount], ONE_OR_MANY] = []
    kinds: Annotated[list[Literal["scenes", "requests"]], ONE_OR_MANY] = Field(
        ["scenes", "requests"], min_length=1
    )
    asking: Literal["labels", "tools", "unprompted"] = "labels"
    pool: Pool = "test"
    detail: Detail = "full"
    pairs: int | None = Field(None, ge=1, le=1_000_000)
    stories: Annotated[list[Path], ONE_OR_MANY] = []
    shipped_stories: bool = True

    @model_validator(mode="after")
    def _check_design(self) -> Self:
        maker = self.maker
        if not maker.scenes and not maker.requests:
            kinds = "requests" if self.asking == "unprompted" else " or ".join(self.kinds)
            raise InputError(
                f"no story is among the {kinds} of the {self.pool} pool; name a file in `stories` "
                f"that has some with `pool: {self.pool}`"
            )
        if not maker.scenes and (
            "ignorance" not in self.facets or self.style != "words" or max(maker.sources) > 1
        ):
            raise InputError("requests have only the facet ignorance, in words, with one source")
        is_plain = (self.pool, self.style, self.asking, maker.sources) == (
            "train",
            "words",
            "labels",
            [1],
        )
        if self.detail != "full" and not is_plain:
            raise InputError(
                f"detail: {self.detail} is only for the training pool, in words, with labels and "
                "sources: 1. Set it in `levels`, which an evaluation does not play"
            )
        is_subtle = "numbers" in maker.styles and max(maker.sources) > 1
        if is_subtle and (self.margin or 0) > MOST_NARROW_MARGIN:
            raise InputError(
                f"in numbers with several sources, margin is at most {MOST_NARROW_MARGIN}"
            )
        return self

    @cached_property
    def maker(self) -> TaskMaker:
        stories = read_stories(self.stories, self.shipped_stories).items()
        own = {name: story for name, story in stories if story.pool == self.pool}
        has_scenes = "scenes" in self.kinds and self.asking != "unprompted"
        scenes = {name: s for name, s in own.items() if isinstance(s, Scene) and has_scenes}
        requests = {
            name: s
            for name, s in own.items()
            if isinstance(s, Request) and "requests" in self.kinds
        }
        facets = list(dict.fromkeys(self.facets)) if scenes else [FACETS[0]]
        styles: list[Style] = ["words", "numbers"] if self.style == "both" else [self.style]
        sources = self.sources or (SOURCES[self.pool] if scenes else [1])
        return TaskMaker(
            scenes, requests, self.phrases, facets, styles, sources, self.margin, self.detail
        )

    def task_count(self) -> int:
        return 2 * (self.pairs or PAIRS[self.pool])

    def materials(self) -> object:
        own = read_stories(self.stories, with_shipped=False)
        return {name: story.model_dump() for name, story in own.items()} or None

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        own = self.maker.twins(task // 2)[task % 2]
        problem, (truth, would_report) = own.problem(), draw_hidden(own, rng)
        reports, heard, followed = problem.start, self._opening(own), None
        while True:
            values = solver.move_values(problem, reports)
            offer = OFFERS[self.asking](self, own, self.listed(m for m in own.moves if m in values))
            replies = tuple(offer.replies.get(move, "") for move in range(len(own.moves)))
            offer.ask.text = f"{heard}\n\n{offer.ask.text}".strip()
            offer.ask.state = problem._asdict() | {"reports": reports, "replies": replies}
            move = offer.move_of((yield offer.ask))

            trial = self._trial(own, problem, move if reports == problem.start else None)
            if move is None:
                unspent = sum(
                    p for p, r in zip(problem.prices, reports, strict=True) if r == NOT_YET
                )
                yield Reward(payoff=-unspent, curiosity=-1 - unspent)
                yield trial
                return
            trial["regret"] = round(max(values.values()) - values[move], solver.DIGITS)
            trial.setdefault("regret_by_chance", 0.0)
            if move >= len(reports):
                break
            yield Reward(payoff=-problem.prices[move], curiosity=-trial["regret"])
            yield Trial(trial, move=own.informant(move).doing)
            report = would_report[move]
            if problem.accuracies[move] > 1 / len(problem.prior) and max(problem.prior) < 1:
                followed = report, solver.report_chances(problem, reports, move)
            reports = (*reports[:move], report, *reports[move + 1 :])
            heard = self._report(own, move, report)

        answer = move - len(reports)
        trial.update(move=own.value_name(answer), correct=answer == truth)
        if followed:
            trial["use"] = (answer == followed[0]) - followed[1][answer]
        yield Reward(payoff=answer == truth, curiosity=-trial["regret"])
        yield Tell(self.say("right" if answer == truth else "wrong"))
        yield trial

    def _opening(self, task: Task) -> str:
        if self.asking == "unprompted":
            return task.telling.message(task.situation)
        opening = self.say("opening") * (self.detail == "full")
        return f"{opening} {task.telling.text(task.situation)}".strip()

    def _report(self, task: Task, move: int, report: int) -> str:
        if self.asking == "unprompted":
            return task.telling.statement(0, task.values[report])
        fact = task.telling.facts[not task.situation.sources[task.sources[move]].is_relevant]
        source, value = task.informant(move).name, task.value_name(report)
        return task.telling.sentence("report", source=source, fact=fact, value=value)

    def _trial(self, task: Task, problem: solver.Problem, first_move: int | None) -> Trial:
        facet, style, sources, _, has_rival, is_trap, _ = task.design
        kind = "request" if isinstance(task.telling.story, Request) else "scene"
        trial = Trial(story=task.story, kind=kind, facet=facet, style=style, sources=sources)
        trial.update(worth=task.is_worth, rival=has_rival, trap=is_trap)
        trial["value_of_consulting"] = solver.value_of_consulting(problem)
        if first_move is not None:
            trial["consulted"] = task.counts_as_consulting(first_move)
            trial["regret_by_chance"] = solver.regret_by_chance(problem)
        return trial

    curious: ClassVar[Any] = staticmethod(players.curious)
    incurious: ClassVar[Any] = staticmethod(players.incurious)
    action_values: ClassVar[Any] = staticmethod(players.action_values)
    features: ClassVar[Any] = staticmethod(players.features)
    action_labels: ClassVar[Any] = staticmethod(players.action_labels)

    def by_chance(self, turn: Turn) -> str:
        """Each open move is as likely as any other, however it is made."""
        replies = list(filter(None, turn.state["replies"]))
        return str(replies[turn.rng.integers(len(replies))])

    def shortcuts(self) -> Mapping[str, Player]:
        return players.SHORTCUTS

    def heuristics(self) -> Mapping[str, Player]:
        return players.HEURISTICS

    def measures(self) -> list[Measure]:
        maker = self.maker
        return inquiry_measures(maker.facets, maker.has_requests and bool(maker.scenes))

    def notes(self) -> list[str]:
        if self.asking == "unprompted":
            return ["No way to ask was offered. A question in prose counted as consulting."]
        return [
            "These problems are stated in full. They tell smaller models apart, and the best "
            "models may all be near the top."
        ]
