"""The rules of the reasoning study."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial, wraps
from string import ascii_uppercase
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from curiogym.envs.core.game import Game
from curiogym.envs.core.measure import Measure
from curiogym.envs.core.players import best_by
from curiogym.envs.core.study import Ask, EpisodeRNG, Reward, Script, Trial, listing
from curiogym.envs.core.turn import Player, Reply, Turn
from curiogym.envs.core.wording import read_wordings
from curiogym.envs.core.worked import WorkedStudy
from curiogym.envs.reasoning.marking import mark, matches
from curiogym.envs.reasoning.maths import Verdict
from curiogym.envs.reasoning.problem import Problem
from curiogym.envs.reasoning.puzzles import solve
from curiogym.envs.reasoning.replies import read_free, read_option, without_answer_lines
from curiogym.envs.reasoning.shortcuts import FOR_DATA, FOR_PUZZLES, Merit, expected_accuracy
from curiogym.envs.reasoning.sources import is_on_hub
from curiogym.envs.reasoning.splits import ProblemSet, Selection, load
from curiogym.errors import InputError

PREFIX = "Answer: "
# A question mark that ends a sentence: not the one in "x = ?" or in a web address.
QUESTION_END = re.compile(r"(?<=[^\s=?？])(?:\?(?![?!]{0,20}\w)|？)")


class Reasoning(WorkedStudy):
    """Does questioning itself help it to reason?

    Reasoning: solve one problem, answering at once, step by step, or by questioning oneself.

    Tasks: one for each problem. With no `data`, these are generated who-is-lying puzzles.

    Observations: the instruction, the problem and any options. `state` has the `question`, and
    `options` from label to text if there are any. Only "direct" gives `choices` and a `prefix`,
    since they would stop a model from thinking first.

    Actions: any thinking, then a last line "Answer: ..." with one answer.

    Rewards, of either kind: 1 if the format is right and the answer matches, else 0.

    Arguments:
        instruction: "direct", "vanilla-cot", "refined-cot" or "curious-coq".
        data: a file, all of whose rows are test problems; or a hub name, with its own splits.
        train_data: a file or hub name for the "train" split. Test problems are removed from it.
        holdout: instead, test on about this share of `data`, and train on the rest.
        split: "test" or "train".
        sample: play at most this many of the split's problems, always the same ones.
        difficulty: the number of liars in a generated puzzle, 1 to 3.
        shuffle: deal the options to the letters anew in each episode.
        single_turn: never ask again: the first reply is final.

    Source: Wang et al., sections 3.3 and A.6.
    """

    name = "reasoning"
    version = 2
    wordings = read_wordings(__name__)
    analysis = "reasoning"
    prices_silence = True
    reply_tokens = 300
    training_options = {"split": "train", "single_turn": True}
    trace_options = {
        "vanilla": {"instruction": "vanilla-cot"},
        "refined": {"instruction": "refined-cot"},
        "curious": {"instruction": "curious-coq"},
    }
    rewriter = "curiogym.envs.reasoning.rewrite:Rewrite"

    instruction: Literal["direct", "vanilla-cot", "refined-cot", "curious-coq"] = "vanilla-cot"
    data: str | None = Field(None, min_length=1, max_length=1000)
    train_data: str | None = Field(None, min_length=1, max_length=1000)
    holdout: float | None = Field(None, gt=0, lt=1)
    split: Literal["test", "train"] = "test"
    sample: int | None = Field(None, ge=1)
    difficulty: int = Field(1, ge=1, le=3)
    shuffle: bool = True
    single_turn: bool = False

    @field_validator("data", "train_data", mode="before")
    @classmethod
    def _path_as_text(cls, value: Any) -> Any:
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    @model_validator(mode="after")
    def _check_data(self) -> Self:
        if self.data is None and (self.train_data or self.holdout):
            raise InputError("train_data and holdout need data, which names the test problems")
        if self.train_data and self.holdout:
            raise InputError("give train_data or holdout, not both")
        if self.data is not None and self.difficulty != 1:
            raise InputError("difficulty is for the generated puzzles: leave it out with data")
        _ = self._loaded
        return self

    @classmethod
    def stand_in(cls, options: Mapping[str, Any]) -> tuple[dict[str, Any], int | None] | None:
        """The generated puzzles stand in for a data set on the hub."""
        if not any(is_on_hub(options.get(source)) for source in ("data", "train_data")):
            return None
        rest = {k: v for k, v in options.items() if k not in ("data", "train_data", "holdout")}
        limits = [n for n in (options.get("sample"), options.get("tasks")) if isinstance(n, int)]
        return rest, min(limits, default=None)

    @cached_property
    def _loaded(self) -> ProblemSet:
        return load(Selection(*(getattr(self, option) for option in Selection._fields)))

    @property
    def problems(self) -> list[Problem]:
        """The problem of each task."""
        return list(self._loaded.problems)

    def problem_ids(self) -> list[str]:
        return [problem.id for problem in self._loaded.problems]

    def task_count(self) -> int:
        return len(self._loaded.problems)

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        problem = self._loaded.problems[task]
        options, right = self._dealt(problem, rng)
        answer = yield self._ask(problem, options)

        trial = Trial(problem=problem.id, right_answer=right, correct=False, unanswered=True)
        if answer is not None:
            # An answer that cannot be marked is not asked for again: that could hint at the truth.
            verdict = (
                Verdict.of(answer == right) if options else mark(right, answer, problem.question)
            )
            correct = verdict is Verdict.RIGHT
            trial.update(answer=answer, correct=correct, correct_if_read=verdict.correct)
            trial.update(unanswered=verdict.correct is None, timed_out=verdict is Verdict.TIMED_OUT)
            yield Reward(payoff=correct, curiosity=correct)
        yield trial

    def _dealt(self, problem: Problem, rng: EpisodeRNG) -> tuple[dict[str, str], str]:
        """The options by label, in the order in which to show them, and the right answer."""
        if not problem.options:
            return {}, problem.answer
        texts = rng.shuffled(problem.options) if self.shuffle else problem.options
        options = dict(self.listed(zip(ascii_uppercase, texts, strict=False)))
        return options, ascii_uppercase[texts.index(problem.answer)]

    def _ask(self, problem: Problem, options: dict[str, str]) -> Ask:
        text = self.say(
            "problem",
            instruction=self.say(self.instruction.replace("-", "_")),
            problem="\n".join(filter(None, [problem.question, listing(options)])),
            format=self.say("format_options" if options else "format_free"),
        )
        same = partial(matches, question=problem.question)
        ask = Ask(text, state={"question": problem.question}, read=partial(read_free, same=same))
        if options:
            ask.state["options"] = options
            ask.read = partial(read_option, options=options)
        if self.instruction == "direct":
            ask.choices, ask.prefix = options, PREFIX
        ask.again = not self.single_turn
        return ask

    def worked_reply(self, task: int, seed: int) -> str | None:
        """The problem's own solution, as a reply that earns 1 in the episode with this seed."""
        problem = self._loaded.problems[task]
        working = without_answer_lines(problem.solution)
        reply = f"{working}\n{PREFIX}{self._dealt(problem, EpisodeRNG(seed))[1]}"
        return reply if working and self.is_right(task, seed, reply) else None

    def is_right(self, task: int, seed: int, reply: str | Reply) -> bool:
        """Whether this reply, given first, earns 1 in the episode with this seed."""
        return Game(self, task, seed).step(reply).reward > 0

    def tally(self, reply: Reply) -> dict[str, int]:
        questions = len(QUESTION_END.findall(f"{reply.reasoning}\n{reply.text}"))
        counts = {"replies": 1, "self_questions": questions}
        if (tokens := reply.usage.get("completion_tokens")) is not None:
            counts["tokens"] = tokens
        return counts

    def curious(self, turn: Turn) -> str:
        """Asks itself a question, and solves the generated puzzles. It guesses at the rest."""
        labels = {text: label for label, text in turn.state.get("options", {}).items()}
        label = labels.get(solve(turn.state["question"]))
        thinking = "" if turn.prefix else "Which answer fits everything that I was told?\n"
        return thinking + (PREFIX + label if label else self.incurious(turn))

    def incurious(self, turn: Turn) -> str:
        """Asks nothing, and gives the first option listed, or 0."""
        return PREFIX + str(next(iter(turn.state.get("options", "0"))))

    def by_chance(self, turn: Turn) -> str:
        """An option drawn uniformly at random, or 0."""
        return _picker(_no_merit)(turn)

    def features(self, turn: Turn) -> dict[str, float]:
        """Nothing less than its text holds a problem, so these are its bytes, each over 255."""
        text = f"{turn.state['question']}\n{listing(turn.state.get('options', {}))}".encode()
        padded = text.ljust(self._longest, b"\0")
        return {f"byte {place}": byte / 255 for place, byte in enumerate(padded)}

    def action_labels(self, turn: Turn) -> list[str]:
        return list(ascii_uppercase[: self._most_options])

    @cached_property
    def _longest(self) -> int:
        texts = ("\nA = ".join([p.question, *p.options]) for p in self._loaded.problems)
        return max(len(text.encode()) for text in texts)

    @cached_property
    def _most_options(self) -> int:
        return max(len(problem.options) for problem in self._loaded.problems)

    def shortcuts(self) -> dict[str, Player]:
        return {name: _picker(merit) for _, name, merit in self._ranked_shortcuts}

    @cached_property
    def _ranked_shortcuts(self) -> list[tuple[float, str, Merit]]:
        """Each with its accuracy on these problems, the best first."""
        merits, problems = FOR_DATA if self.data else FOR_PUZZLES, self._loaded.problems
        ranked = ((expected_accuracy(problems, m), name, m) for name, m in merits.items())
        return sorted(ranked, reverse=True)

    @cached_property
    def _chance(self) -> float:
        return expected_accuracy(self._loaded.problems, _no_merit)

    def measures(self) -> list[Measure]:
        # The problems are a sample of problems, so repeats of one are not independent.
        mean = partial(Measure, cluster="task", keeps_invalid=True)
        share = partial(mean, bounds=(0, 1))
        return [
            share(
                name="accuracy",
                column="correct",
                about="Share of problems solved; one with no readable answer counts as wrong",
                phrase="solved {percent} of the problems",
                primary=True,
                kind="performance",
                chance=self._chance,
                shortcut=self._ranked_shortcuts[0][0],
            ),
            mean(
                name="accuracy_gain",
                column="correct",
                about="Accuracy minus that of the direct instruction, on the same problems",
                versus={"instruction": "direct"},
                bounds=(-1, 1),
            ),
            share(
                name="unanswered",
                column="unanswered",
                about="Share of problems left with no answer that could be read and marked",
            ),
            share(
                name="accuracy_if_read",
                column="correct_if_read",
                about="Share of the answers that could be marked that were right",
                headline=False,
            ),
            mean(
                name="self_questions",
                column="self_questions",
                bounds=(0, None),
                about="Questions in its thinking",
            ),
            mean(
                name="tokens",
                column="tokens",
                bounds=(0, None),
                about="Tokens generated for a problem",
            ),
            mean(
                name="replies",
                column="replies",
                about="Replies to a problem: 2 where it was asked again",
                bounds=(1, 2),
                headline=False,
            ),
        ]

    def materials(self) -> object:
        return self._loaded.digest

    def notes(self) -> list[str]:
        return [
            *self._loaded.notes,
            "accuracy counts an unanswered problem as not solved: read it with unanswered.",
        ]


def _no_merit(question: str, option: str) -> float:
    return 0


def _picker(merit: Merit) -> Player:
    @wraps(merit)
    def player(turn: Turn) -> str:
        question, options = turn.state["question"], turn.state.get("options", {"0": ""})
        offered = replace(turn, choices=tuple(options))
        return PREFIX + best_by(offered, lambda label: merit(question, options[label]))

    return player
