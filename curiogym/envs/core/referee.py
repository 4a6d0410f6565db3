"""Seeing to it that an unreadable reply never pays, by replaying a script with other answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import inf

import numpy as np

from curiogym.envs.core.script import Answer, Answers, Round, ScriptRun
from curiogym.envs.core.study import SUBJECT, Ask
from curiogym.envs.core.tools import Tool, ToolCall, as_tool, random_call, read_written
from curiogym.envs.core.turn import FILLER

MOST_ALTERNATIVES = 256  # to one round's unreadable replies
MOST_ROUNDS_TO_SETTLE = 200
ROLLOUTS = 32  # of the questions that only another answer would have led to
History = list[Answers]


class Referee:
    """Puts a script's rewards right where a reply was unreadable.

    Such a reply is an invalid action. It loses any pay that a seat would get without ever
    answering. Until its next question, and again over the whole episode, the seat gets no more
    than its worst readable answers would have. Questions that it skipped are played at random.
    """

    def __init__(self, run: ScriptRun) -> None:
        self._run = run
        self._history: History = []
        self._totals: dict[str, float] = defaultdict(float)
        self._unanswered: dict[int, list[Ask]] = {}  # by round
        # A seat's unanswered round, with its pay and the trials that have ended since.
        self._open: dict[str, tuple[int, float, int]] = {}

    def answer(self, answers: Answers) -> Round:
        """The next round, with its rewards put right."""
        asks, now = self._run.round.asks, len(self._history)
        self._history.append(answers)
        found = self._run.answer(answers)
        if not self._unanswered and None not in answers.values():
            return self._counted(found)
        for seat in (seat for seat, answer in answers.items() if answer is None):
            self._unanswered.setdefault(now, []).append(asks[seat])
            self._open[seat] = now, 0.0, 0
            if found.rewards[seat] > 0 and found.rewards[seat] == self._pay_if_never_valid(seat):
                found.rewards[seat] = 0.0
        for seat, (start, paid, trials) in list(self._open.items()):
            paid, trials = paid + found.rewards[seat], trials + len(found.trials)
            self._open[seat] = start, paid, trials
            if seat in found.asks or not found.asks:
                del self._open[seat]
                others = self._pay_if_readable(seat, start, trials if found.asks else inf)
                found.rewards[seat] += min([paid, *others]) - paid
        self._counted(found)
        if not found.asks:
            for seat in {ask.seat for asks in self._unanswered.values() for ask in asks}:
                if (excess := self._totals[seat] - self._worst_total(seat)) > 1e-9:
                    found.rewards[seat] -= excess
        return found

    def unpaid_costs(self, answers: Answers) -> dict[str, float]:
        """What each seat would still lose if a truncated episode went on with invalid actions.

        A script that those do not end is played out at random.
        """
        probe, rest = self._after(self._history), History()
        while probe.round.asks and len(rest) < MOST_ROUNDS_TO_SETTLE:
            rest.append(dict.fromkeys(probe.round.asks) | ({} if rest else answers))
            probe.answer(rest[-1])
        if probe.round.asks:
            _, rest = self._played_out(SUBJECT, self._history, inf)
        rounds = [self.answer(given) for given in rest]
        seats = self._run.study.seats
        return {seat: min(sum(r.rewards[seat] for r in rounds), 0.0) for seat in seats}

    def _counted(self, found: Round) -> Round:
        for seat, amount in found.rewards.items():
            self._totals[seat] += amount
        return found

    def _pay_if_never_valid(self, seat: str) -> float:
        invalid = [{**given, seat: None} if seat in given else given for given in self._history]
        return [0.0, *(found.rewards[seat] for found in self._replay(invalid))][-1]

    def _pay_if_readable(self, seat: str, start: int, trials: float) -> Iterator[float]:
        """Up to the seat's next question, and then on until as many trials have ended."""
        for history in self._alternatives(self._history, start):
            paid, left = 0.0, trials
            for end, found in islice(enumerate(self._replay(history), 1), start, None):
                paid, left = paid + found.rewards[seat], left - len(found.trials)
                if seat in found.asks or not found.asks:
                    yield paid
                    if found.asks and left > 0:
                        yield paid + self._played_out(seat, history[:end], left)[0]
                    break

    def _worst_total(self, seat: str) -> float:
        """A cost may come much later. Each invalid action in turn becomes its worst answer."""
        history, worst = self._history, inf
        for start in (at for at, given in enumerate(self._history) if given.get(seat, "") is None):
            totals = []
            for other in self._alternatives(history, start):
                if (rounds := list(self._replay(other))) and not rounds[-1].asks:
                    totals.append((sum(found.rewards[seat] for found in rounds), other))
            if totals:
                worst, history = min(totals, key=lambda pair: pair[0])
        answered = (at for at, given in enumerate(self._history, 1) if given.get(seat) is not None)
        if (end := max(answered, default=0)) < len(self._history):  # it never answered again
            pay = [found.rewards[seat] for found in self._replay(history[:end])]
            worst = min(worst, sum(pay) + self._played_out(seat, history[: len(pay)], inf)[0])
        return worst

    def _played_out(self, seat: str, history: History, trials: float) -> tuple[float, History]:
        """The pay and the answers of the worst of the shortest ways to end so many more trials.

        The shortest, since a seat that can sample for ever has no worst.
        """
        rng = np.random.default_rng(0)
        length, worst, answers = MOST_ROUNDS_TO_SETTLE, inf, History()
        for _ in range(ROLLOUTS):
            run, rest, paid, left = self._after(history), History(), 0.0, trials
            while run.round.asks and left > 0 and len(rest) < length:
                rest.append(self._drawn(run.round, seat, len(history) + len(rest), rng))
                found = run.answer(rest[-1])
                paid, left = paid + found.rewards[seat], left - len(found.trials)
            if not (run.round.asks and left > 0) and (len(rest), paid) < (length, worst):
                length, worst, answers = len(rest), paid, rest
        return worst, answers

    def _drawn(self, found: Round, seat: str, at: int, rng: np.random.Generator) -> Answers:
        """A round's answers. The other seats keep those that they really gave, where they fit."""
        given = self._history[at] if at < len(self._history) else {}
        kept = {who: answer for who, answer in given.items() if who != seat and answer}
        return {
            who: kept[who] if who in kept and _fits(kept[who], ask) else _random_answer(ask, rng)
            for who, ask in found.asks.items()
        }

    def _after(self, history: History) -> ScriptRun:
        run = ScriptRun(self._run.study, self._run.task, self._run.seed)
        for answers in history:
            run.answer(answers)
        return run

    def _alternatives(self, history: History, start: int) -> Iterator[History]:
        """With readable answers from all who gave none in a round, lest two excuse each other."""
        options = {ask.seat: _readable_answers(ask) for ask in self._unanswered[start]}
        options = {seat: answers for seat, answers in options.items() if answers}
        for answers in islice(product(*options.values()), MOST_ALTERNATIVES if options else 0):
            changed = history[start] | dict(zip(options, answers, strict=True))
            yield [*history[:start], changed, *history[start + 1 :]]

    def _replay(self, history: Sequence[Answers]) -> Iterator[Round]:
        """The rounds that follow these answers, for as long as they fit the questions."""
        other = self._after([])
        for answers in history:
            asks = other.round.asks
            if asks.keys() != answers.keys() or not all(_fits(answers[s], asks[s]) for s in asks):
                return
            yield other.answer(answers)


def _fits(answer: Answer, ask: Ask) -> bool:
    if isinstance(answer, ToolCall):
        return any(as_tool(tool).name == answer.name for tool in ask.tools)
    return answer is None or answer in ask.choices or ask.takes_text or bool(ask.read)


def _random_answer(ask: Ask, rng: np.random.Generator) -> Answer:
    options: list[str | Tool] = [*sorted(ask.choices), *map(as_tool, ask.tools)]
    if not options:
        return ask.read(FILLER) if ask.read else FILLER
    if isinstance(drawn := options[rng.integers(len(options))], str):
        return drawn
    return read_written(random_call(drawn.schema, rng), {drawn.name: drawn})


def _readable_answers(ask: Ask) -> list[Answer]:
    """Every label, and a sample of the calls to each tool."""
    rng, tools = np.random.default_rng(0), {tool.name: tool for tool in map(as_tool, ask.tools)}
    written = {random_call(tool.schema, rng): None for tool in tools.values() for _ in range(8)}
    return [*ask.choices, *filter(None, (read_written(text, tools) for text in written))]
