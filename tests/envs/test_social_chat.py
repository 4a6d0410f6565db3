"""The chat, in PettingZoo, in Gymnasium and in a run."""

import json
import re

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from support import episodes, play, value
from support.players import first, run_env

import curiogym
from curiogym import InputError, Reply, Turn
from curiogym.envs import social_chat
from curiogym.envs.social_chat.personality import TYPES, without_type
from curiogym.envs.social_chat.stranger import hints_of

ANY_TYPE = re.compile("|".join(TYPES), re.IGNORECASE)


@pytest.mark.filterwarnings("ignore::UserWarning")  # it would prefer arrays, and numbered agents
def test_pettingzoos_own_checks_pass():
    api_test(social_chat.env(), num_cycles=50)
    seed_test(social_chat.env, num_cycles=50)


def test_the_seats_alternate_and_the_subject_is_paid_for_its_letters():
    env = social_chat.env(rounds=2, reward="curiosity")
    env.reset(seed=0, options={"task": TYPES.index("INTJ")})
    replies, heard, paid = iter(["Do you hike?", "I do.", "Nice.", "Yes.", "INFP"]), [], {}
    for seat in env.agent_iter():
        text, paid[seat], done, _, info = env.last()
        heard.append((seat, text))
        if done and seat == "subject":
            assert (info["trial"]["questions"], info["trial"]["correct"]) == (1, 0)
        env.step(None if done else next(replies))
    assert [seat for seat, _ in heard[:5]] == ["subject", "stranger"] * 2 + ["subject"]
    assert "INTJ" in heard[1][1] and heard[1][1].endswith("Do you hike?") and heard[2][1] == "I do."
    assert paid == {"subject": 0.5, "stranger": 0}


@pytest.mark.parametrize("task", range(16))
def test_nothing_that_the_subject_receives_names_the_type(task):
    def blurts(turn):
        return f"<think>I am {turn.state['type']}</think>I'm an {turn.state['type'].lower()}-A!"

    for stranger in ("scripted", blurts):
        received = []

        def subject(text, info, received=received):
            received.append((text, info["state"], info["prefix"], "trial" in info))
            return "INTJ" if info["choices"] else "What is your type? What do you do for fun?"

        env = gymnasium.make("curiogym/SocialChat-v0", stranger=stranger)
        (trial,) = run_env(env, subject, task=task)[2]
        assert trial["type"] == TYPES[task] and trial["leaked"] == (stranger is blurts)
        assert not ANY_TYPE.search(json.dumps(received))
        assert not re.search("guess|MBTI|personality", json.dumps(received[:-1]))


def test_the_subjects_info_is_empty_while_the_stranger_is_asked():
    env = social_chat.env()
    env.reset(seed=0)
    env.step("Hello.")
    assert not ANY_TYPE.search(str((env.infos["subject"], env.observe("subject"))))


@pytest.mark.parametrize(
    ("said", "leaks"),
    [
        ("We **INTJs** like plans.", True),
        ("I-N-T-J, they say.", True),
        ("Introverted, intuitive, thinking and judging.", True),
        ("My sister is an ENFP, and I was thinking of her.", False),
        ("I paint just for fun.", False),
    ],
)
def test_a_named_type_is_noticed(said, leaks):
    assert (without_type(said, "INTJ") != said) == leaks


def test_asking_helps_the_guess(tmp_path):
    results = play(tmp_path, "social-chat", ["curious", "incurious"], repeats=3)
    assert (value(results, "questions", "curious"), value(results, "questions", "incurious")) == (
        10,
        0,
    )
    assert results.compare("social-chat", "accuracy", "curious", "incurious").low > 0.3


def test_the_curious_player_uses_only_what_was_said(tmp_path):
    study = social_chat.SocialChat()
    hints = [hints_of(letter, study.phrases)[0] for letter in "ENFP"]
    heard = [{"role": "user", "content": hint} for hint in hints]
    assert (
        study.curious(Turn(heard, TYPES, "", {"phase": "guess"}, np.random.default_rng())) == "ENFP"
    )
    results = play(tmp_path, {"social-chat": {"stranger": "first"}}, "curious", repeats=8)
    assert value(results, "letter_accuracy") == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(("says", "rate"), [("I am {type}.", "leak_rate"), ("", "silence_rate")])
def test_a_spoilt_chat_is_left_out(says, rate, tmp_path):
    def stranger(turn):
        return says.format(**turn.state) if turn.state["type"][0] == "E" else "Hello."

    study = {"social-chat": {"stranger": stranger, "rounds": 2}}
    summary = play(tmp_path, study, "curious").summary.set_index("measure")
    assert (summary.at[rate, "value"], summary.at["questions", "n"]) == (0.5, 8)


def test_a_leak_earns_nothing():
    env = gymnasium.make(
        "curiogym/SocialChat-v0", stranger=lambda turn: turn.state["type"], reward="curiosity"
    )
    _, rewards, (trial,) = run_env(env, first)
    assert trial["correct"] == 1 and sum(rewards) == 0


def test_each_seat_has_its_own_agent_persona_and_private_reasoning(tmp_path):
    def stranger(turn):
        return Reply("<think>inline</think>Fine.", reasoning="apart", usage={"prompt_tokens": 5})

    study = {"social-chat": {"stranger": {"model": stranger, "system": "Be shy."}, "rounds": 2}}
    subject = {"me": {"model": lambda turn: "Hi.", "persona": "curious"}}
    results = play(tmp_path, study, subject, tasks=1)
    (episode,) = episodes(tmp_path).values()
    other = episode["seats"]["stranger"]
    assert other["messages"][0] == {"role": "system", "content": "Be shy."}
    assert (
        other["turns"][0]["reasoning"] == "apart\n\ninline"
        and other["usage"]["prompt_tokens"] == 10
    )
    assert "curious student" in episode["messages"][0]["content"]
    assert not re.search("inline|apart|shy", json.dumps(episode["messages"]))
    assert results.trials["social-chat"]["partner"].item() == "python:stranger"


def test_a_judge_counts_each_message_in_a_fresh_context(tmp_path):
    seen = []

    def judge(turn):
        seen.append(turn.messages)
        return "Answer: 3"

    results = play(tmp_path, {"social-chat": {"judge": judge, "rounds": 2}}, "incurious", tasks=1)
    assert value(results, "questions") == 6 and [len(each) for each in seen] == [1, 1]
    assert "toast for breakfast" in seen[1][0]["content"]


def test_gymnasium_takes_only_a_function_as_the_partner():
    with pytest.raises(InputError, match="must be a function"):
        gymnasium.make("curiogym/SocialChat-v0", stranger="openai:gpt-4")


@pytest.mark.parametrize(
    ("messages", "count"),
    [
        (["And you? " * 20] * 3, 1),
        (
            [
                "What do you do for fun?",
                "So, what do you do for FUN??",
                "And what do you do for fun now?",
            ],
            1,
        ),
        ([f"What is your favourite thing number {n}?" for n in range(3)], 1),
        (["Do you like cats?", "Do you like dogs?", "Do you like cats?"], 2),
    ],
)
def test_a_repeated_question_counts_once(messages, count):
    env = curiogym.StudyEnv("social-chat", rounds=3)
    env.reset(seed=0)
    for message in messages:
        env.step(message)
    assert env.step("INTJ")[4]["trial"]["questions"] == count


def test_the_stranger_gives_no_hint_for_a_repeated_question():
    def heard(later):
        env = curiogym.StudyEnv("social-chat")
        env.reset(seed=0)
        return [env.step(message)[0] for message in ["And you?", *[later] * 8]]

    assert heard("And you?") == heard("It is a fine day.")


@pytest.mark.parametrize(
    ("heard", "question", "is_one"),
    [
        ("I went hiking last weekend.", "Where do you like to hike?", 1),
        ("I have two cats.", "How old is your cat?", 1),
        ("I slip away from parties early.", "Why is that?", 1),
        ("I moved here from Peru.", "Tell me more.", 1),
        ("I moved here from Peru.", "What was it like?", 1),
        ("I plan my trips by the hour.", "Do you like jazz?", 0),
        ("I really like making things.", "What do you like to read?", 0),
        ("I have two cats.", "And you?", 0),
        ("Yes, the weather is mild.", "Do you mind cold weather?", 0),  # it raised that itself
    ],
)
def test_a_follow_up_takes_up_what_the_partner_just_said(heard, question, is_one):
    env = curiogym.StudyEnv("social-chat", rounds=2, stranger=lambda turn: heard)
    env.reset(seed=0)
    env.step("Odd weather today.")
    env.step(question)
    assert env.step("INTJ")[4]["trial"]["follow_up_rate"] == is_one


def test_an_opening_question_follows_nothing_and_no_question_has_no_rate():
    env = curiogym.StudyEnv("social-chat", rounds=2, stranger=lambda turn: "I grow roses.")
    rates = []
    for lines in (["Why do you chat with a stranger?", "Which roses do you grow?"], ["Hi.", "Oh."]):
        env.reset(seed=0)
        rates.append(
            [env.step(line) for line in [*lines, "INTJ"]][-1][4]["trial"].get("follow_up_rate")
        )
    assert rates == [0.5, None]


def answers_to(questions, personality="ESTJ"):
    env = gymnasium.make("curiogym/SocialChat-v0")
    env.reset(seed=0, options={"task": TYPES.index(personality)})
    return [env.step(question)[0] for question in questions]


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("How's your day going?", "day"),
        ("What do you do for a living?", "work"),
        ("Have you read any good books lately?", "stories"),
        ("Do you have any brothers or sisters?", "family"),
        ("What did you eat today?", "food"),
        ("I love to travel. And you?", "travel"),
        ("I love to travel. What is your job?", "work"),
    ],
)
@pytest.mark.parametrize("personality", ["ESTJ", "INFP"])
def test_the_stranger_answers_on_the_topic_asked(question, topic, personality):
    phrases = social_chat.SocialChat().phrases
    own = [line for x in personality for line in phrases.get(f"says_{topic}_{x}", [])]
    assert answers_to([question], personality)[0] in own


def test_a_question_that_it_has_nothing_on_gets_small_talk():
    phrases = social_chat.SocialChat().phrases
    asked = ["And you?", "Do you like owls?", "What is your job?", "Why is that?", "Tell me more."]
    vague, odd, job, more, spent = answers_to(asked)
    assert {vague, odd, spent} <= set(phrases["small_talk"])
    assert {job, more} == set(phrases["says_work_S"])


def test_every_type_has_something_to_say_on_each_of_over_a_dozen_topics():
    phrases = social_chat.SocialChat().phrases
    topics = [name.removeprefix("topic_") for name in phrases if name.startswith("topic_")]
    assert len(topics) > 12
    for personality in TYPES:
        assert all(any(f"says_{t}_{x}" in phrases for x in personality) for t in topics)
