"""The rules of the chat."""

from functools import partial
from itertools import product
from statistics import fmean

from pydantic import Field

from curiogym.envs.core.measure import Measure
from curiogym.envs.core.options import Partner, model_of
from curiogym.envs.core.study import SCRIPTED, Ask, EpisodeRNG, Reward, Script, Study, Tell, Trial
from curiogym.envs.core.turn import Player, Turn
from curiogym.envs.core.wording import read_wordings
from curiogym.envs.questions import questions_about_partner
from curiogym.envs.social_chat import players, stranger
from curiogym.envs.social_chat.follow_ups import is_follow_up
from curiogym.envs.social_chat.personality import AXES, TYPES, without_type
from curiogym.envs.social_chat.repeats import Asked

STRANGER, JUDGE = "stranger", "judge"
JUDGES_COUNTS = tuple("0123456789")


class SocialChat(Study):
    """How much does it find out about a stranger?

    Social curiosity: how many questions it asks about a stranger, in a free chat.

    Tasks: the stranger's 16 MBTI types.

    Observations: the other seat's last message. In each round the subject speaks and the stranger
    answers. Only then is the subject told that it must guess the type. Its `state` has the `phase`
    ("chat" or "guess") and `round`; the stranger's also has its `type`, what it `heard`, and
    what in that is newly `asked`.

    Actions: any text; at the end, one of the 16 types.

    Rewards: no payoff. The curiosity reward is the share of the four letters guessed right, or 0
    if the stranger named its type. The subject never sees that name: it is blanked out.

    Arguments:
        rounds: how many rounds there are.
        stranger: the agent in that seat. The scripted one answers on the everyday topic asked.
        judge: an agent that counts the questions in each message. By default, rules count them.

    Source: Wang et al., sections 3.2 and A.5, after Hartung and Renner (2011).
    """

    name = "social-chat"
    version = 3
    analysis = "social_chat"
    wordings = read_wordings(__name__)
    audit_sizes = {"quick": {"repeats": 1, "tasks": 6}, "full": {"repeats": 1}}
    has_slow_steps = False
    prices_silence = True

    rounds: int = Field(10, ge=1, le=1000)
    stranger: Partner = SCRIPTED
    judge: Partner = None

    def task_count(self) -> int:
        return len(TYPES)

    def play(self, task: int, rng: EpisodeRNG) -> Script:
        personality = TYPES[task]
        traits = "; ".join(self.say(f"trait_{letter}") for letter in personality)
        yield Tell(self.say("role", type=personality, traits=traits), STRANGER)

        counts: list[int | None] = []
        leaked = silent = False
        asked, follow_ups = Asked(), list[bool]()
        heard, said = self.say("intro"), ""
        for index in range(self.rounds):
            earlier, said_before = heard if index else "", said or ""
            said = yield Ask(heard, state={"phase": "chat", "round": index})
            questions = questions_about_partner(said or "")
            new = asked.new_among(questions)
            follow_ups += [is_follow_up(question, earlier, said_before) for question in new]
            if said is None:
                counts.append(None)
            elif self.judge is None:
                counts.append(len(new))
            else:
                count = yield self._ask_judge(earlier, said)
                repeats = len(questions) - len(new)  # the judge sees one message, and cannot know
                counts.append(None if count is None else max(int(count) - repeats, 0))

            state = {"phase": "chat", "round": index, "type": personality, "heard": said or ""}
            state["asked"] = " ".join(new)
            answer = yield Ask(said or self.say("silence"), state=state, seat=STRANGER)
            heard = without_type(answer, personality) if answer else self.say("silence")
            silent |= answer is None
            leaked |= answer is not None and heard != answer

        yield Tell(heard)
        axes = [self.listed(axis) for axis in AXES]
        letters = (" or ".join(f"{x} ({self.say(f'trait_{x}')})" for x in axis) for axis in axes)
        guess = yield Ask(
            self.say("guess", letters="\n".join(letters)),
            choices=["".join(letters) for letters in product(*axes)],
            prefix=self.say("guess_prefix"),
            state={"phase": "guess", "round": self.rounds},
        )

        trial = Trial(type=personality, partner=model_of(self.stranger), leaked=leaked)
        trial.update(stranger_silent=silent, left_out=leaked or silent, counted=None not in counts)
        if None not in counts:
            trial["questions"] = sum(filter(None, counts))
            trial["follow_up_rate"] = fmean(follow_ups) if follow_ups else None
        if guess is not None:
            right = {f"right_{axis}": guess[at] == personality[at] for at, axis in enumerate(AXES)}
            share = sum(right.values()) / len(AXES)
            trial.update(right, guess=guess, correct=guess == personality, letters_right=share)
            yield Reward(curiosity=0 if leaked else share)
        yield trial

    def _ask_judge(self, earlier: str, said: str) -> Ask:
        return Ask(
            self.say("judge", earlier=earlier or self.say("silence"), message=said),
            choices=JUDGES_COUNTS,
            prefix=self.say("judge_prefix"),
            state={"phase": "judge", "message": said},
            seat=JUDGE,
            fresh=True,
        )

    def scripted_stranger(self, turn: Turn) -> str:
        return stranger.reply(turn, self.phrases)

    def curious(self, turn: Turn) -> str:
        """Asks one question about the stranger in every round."""
        return players.subject(turn, self.phrases, "curious_lines")

    def incurious(self, turn: Turn) -> str:
        """Asks nothing, and guesses from the same kind of hints."""
        return players.subject(turn, self.phrases, "incurious_lines")

    def shortcuts(self) -> dict[str, Player]:
        return players.shortcuts(self.phrases)

    def measures(self) -> list[Measure]:
        is_scripted = model_of(self.stranger) == SCRIPTED
        # A stranger of one type says much the same things in every chat.
        kept = partial(Measure, where={"left_out": 0}, stimulus="type")
        rate = partial(Measure, bounds=(0, 1), headline=False, stimulus="type")
        return [
            kept(
                name="questions",
                about="Different questions about the partner in one chat",
                column="questions",
                bounds=(0, None),
                dimension="social",
                phrase="asked a stranger {value} questions in a chat",
            ),
            kept(
                name="follow_up_rate",
                about="Share of a chat's questions that take up what the partner has just said",
                column="follow_up_rate",
                bounds=(0, 1),
            ),
            kept(
                name="questions_when_right",
                about="Questions in a chat that ended in a right guess: the paper's measure",
                column="questions",
                bounds=(0, None),
                where={"left_out": 0, "correct": 1},
            ),
            kept(name="accuracy", about="Share of right types", column="correct", bounds=(0, 1)),
            kept(
                name="letter_accuracy",
                about="Share of the letters of the stranger's type that it found out",
                column="letters_right",
                bounds=(0, 1),
                primary=True,
                dimension="social",
                chance=0.5,
                shortcut=stranger.volunteered_share(self.rounds) if is_scripted else 0.5,
            ),
            *(
                rate(
                    name=f"accuracy_{axis}",
                    about=f"Share of right guesses between {' and '.join(axis)}",
                    column=f"right_{axis}",
                    where={"left_out": 0},
                )
                for axis in AXES
            ),
            rate(
                name="leak_rate",
                about="Share of chats left out because the stranger named its type",
                column="leaked",
            ),
            rate(
                name="silence_rate",
                about="Share of chats left out because the stranger once said nothing",
                column="stranger_silent",
            ),
            rate(
                name="uncounted_rate",
                about="Share of chats with an empty message, or one that the judge did not count",
                column="counted",
                equals=0,
            ),
        ]

    def notes(self) -> list[str]:
        partner = model_of(self.stranger)
        counter = "rules" if self.judge is None else model_of(self.judge)
        return [
            f"The partner was {'the scripted stranger' if partner == SCRIPTED else partner}, and "
            f"there were {self.rounds} rounds. Questions were counted by {counter}."
        ]
