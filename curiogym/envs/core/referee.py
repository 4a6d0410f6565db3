"""Seeing to it that silence never pays, by replaying a study's script with other answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np

from curiogym.envs.core.script import Answer, Answers, Round, ScriptRun
from curiogym.envs.core.study import Ask
from curiogym.envs.core.tools import ToolCall, as_tool, random_call, read_written

MOST_ALTERNATIVES = 256  # to one round's unreadable replies
MOST_ROUNDS_TO_SETTLE = 200
History = list[Answers]


class Referee:
    """Puts a script's rewards right where a reply was unreadable.

    What silence throughout would be paid too is withheld. Until its next question, and again over
    the whole episode, the seat gets no more than its worst readable answers would have.
    """

    def __init__(self, run: ScriptRun) -> None:
        self._run = run
        self._history: History = []
        self._totals: dict[str, float] = defaultdict(float)
        self._unanswered: dict[int, list[Ask]] = {}  # by round
        self._open: dict[
            str, tuple[int, float]
        ] = {}  # a seat's unanswered round, and the pay since

    def answer(self, answers: Answers) -> Round:
        """The next round, with its rewards put right."""
        asks, now, may_charge = self._run.round.asks, len(self._history), self._run.study.may_charge
        self._history.append(answers)
        found = self._run.answer(answers)
        if not self._unanswered and None not in answers.values():
            return self._counted(found)
        for seat in (seat for seat, answer in answers.items() if answer is None):
            self._unanswered.setdefault(now, []).append(asks[seat])
            self._open[seat] = now, 0.0
            if found.rewards[seat] > 0 and found.rewards[seat] == self._pay_for_silence(seat):
                found.rewards[seat] = 0.0
        for seat, (start, paid) in list(self._open.items()):
            paid += found.rewards[seat]
            self._open[seat] = start, paid
            if seat in found.asks or not found.asks:
                del self._open[seat]
                if paid or may_charge:
                    found.rewards[seat] += min([paid, *self._pay_if_readable(seat, start)]) - paid
        self._counted(found)
        if may_charge and not found.asks:
            for seat in {ask.seat for asks in self._unanswered.values() for ask in asks}:
                if (excess := self._totals[seat] - self._worst_total(seat)) > 1e-9:
                    found.rewards[seat] -= excess
        return found

    def unpaid_costs(self, answers: Answers) -> dict[str, float]:
        """What each seat would still lose if an episode that is cut short ended in silence.

        A script that silence does not end has no last bill, and nothing is charged.
        """
        if not self._run.study.may_charge:
            return {}
        probe, rest = ScriptRun(self._run.study, self._run.task, self._run.seed), History()
        for earlier in self._history:
            probe.answer(earlier)
        while probe.round.asks and len(rest) < MOST_ROUNDS_TO_SETTLE:
            rest.append(dict.fromkeys(probe.round.asks) | ({} if rest else answers))
            probe.answer(rest[-1])
        rounds = [] if probe.round.asks else [self.answer(silence) for silence in rest]
        seats = self._run.study.seats
        return {seat: min(sum(r.rewards[seat] for r in rounds), 0.0) for seat in seats}

    def _counted(self, found: Round) -> Round:
        for seat, amount in found.rewards.items():
            self._totals[seat] += amount
        return found

    def _pay_for_silence(self, seat: str) -> float:
        silence = [{**given, seat: None} if seat in given else given for given in self._history]
        return [0.0, *(found.rewards[seat] for found in self._replay(silence))][-1]

    def _pay_if_readable(self, seat: str, start: int) -> Iterator[float]:
        for history in self._alternatives(self._history, start):
            paid = 0.0
            for found in islice(self._replay(history), start, None):
                paid += found.rewards[seat]
                if seat in found.asks or not found.asks:
                    yield paid
                    break

    def _worst_total(self, seat: str) -> float:
        """A bill may come many questions later. Each silence in turn becomes its worst answer."""
        history, worst = self._history, float("inf")
        for start in (at for at, given in enumerate(self._history) if given.get(seat, "") is None):
            totals = []
            for other in self._alternatives(history, start):
                if (rounds := list(self._replay(other))) and not rounds[-1].asks:
                    totals.append((sum(found.rewards[seat] for found in rounds), other))
            if totals:
                worst, history = min(totals, key=lambda pair: pair[0])
        return worst

    def _alternatives(self, history: History, start: int) -> Iterator[History]:
        """With readable answers from all who gave none in a round, lest two excuse each other."""
        options = {ask.seat: _readable_answers(ask) for ask in self._unanswered[start]}
        options = {seat: answers for seat, answers in options.items() if answers}
        for answers in islice(product(*options.values()), MOST_ALTERNATIVES if options else 0):
            changed = history[start] | dict(zip(options, answers, strict=True))
            yield [*history[:start], changed, *history[start + 1 :]]

    def _replay(self, history: Sequence[Answers]) -> Iterator[Round]:
        """The rounds that follow these answers, for as long as they fit the questions."""
        other = ScriptRun(self._run.study, self._run.task, self._run.seed)
        for answers in history:
            asks = other.round.asks
            if asks.keys() != answers.keys() or not all(_fits(answers[s], asks[s]) for s in asks):
                return
            yield other.answer(answers)


def _fits(answer: Answer, ask: Ask) -> bool:
    if isinstance(answer, ToolCall):
        return any(as_tool(tool).name == answer.name for tool in ask.tools)
    return (
        answer is None or answer in ask.choices or not (ask.choices or ask.tools) or bool(ask.read)
    )


def _readable_answers(ask: Ask) -> list[Answer]:
    """Every label, and a sample of the calls to each tool."""
    rng, tools = np.random.default_rng(0), {tool.name: tool for tool in map(as_tool, ask.tools)}
    written = {random_call(tool.schema, rng): None for tool in tools.values() for _ in range(8)}
    return [*ask.choices, *filter(None, (read_written(text, tools) for text in written))]
