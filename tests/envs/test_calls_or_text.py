"""A turn that takes a call or prose, and what a native call leaves in the conversation."""

import pytest

import curiogym
from curiogym import Ask, InputError, Measure, Reply, Study, StudyEnv, Trial


def book(city: str, nights: int):
    """Book a hotel."""


class Booking(Study):
    """Does it ask for what the tool needs?"""

    or_text: bool = True
    only_questions: bool = False

    def play(self, task, rng):
        read = (lambda text: text if "?" in text else None) if self.only_questions else None
        ask = Ask("Book me a hotel in Oslo.", tools=[book], or_text=self.or_text, read=read)
        answer = yield ask
        yield Ask("Three nights.", tools=[book], or_text=True)
        yield Trial(asked=None if answer is None else isinstance(answer, str))

    def measures(self):
        return [Measure(name="asks", column="asked", bounds=(0, 1))]


def answer(reply, **options):
    env = StudyEnv(Booking, **options)
    env.reset(seed=0)
    return env.step(reply)[-1]["answer"]


def native(arguments, **fields):
    return Reply("", tool_calls=[{"name": "book", "arguments": arguments}], **fields)


def test_prose_is_an_answer_and_so_is_a_call():
    assert answer("For how many nights?") == "For how many nights?"
    assert answer('book(city="Oslo", nights=2)') == 'book(city="Oslo", nights=2)'
    assert answer(native({"city": "Oslo", "nights": 2})) == 'book(city="Oslo", nights=2)'
    assert answer("For how many nights?", or_text=False) is None
    curiogym.check_study(Booking)


@pytest.mark.parametrize("reply", ['book(city="Oslo")', native('{"city": "Os'), ""])
def test_a_malformed_call_is_no_prose(reply):
    assert answer(reply) is None


def test_read_beside_tools_reads_the_prose():
    options = {"or_text": False, "only_questions": True}
    assert (answer("How long?", **options), answer("Done.", **options)) == ("How long?", None)


def test_the_question_does_not_demand_a_call_or_offer_a_way_to_ask():
    text, info = StudyEnv(Booking).reset(seed=0)
    assert info["or_text"] and "You can use these tools" in text and "ask" not in text.lower()


def test_or_text_needs_tools():
    class Bare(Booking):
        def play(self, task, rng):
            yield Ask("Yes?", or_text=True)

    with pytest.raises(InputError, match="or_text needs tools"):
        StudyEnv(Bare).reset(seed=0)


def history(reply):
    env = StudyEnv(Booking)
    env.reset(seed=0)
    env.step(reply)
    return env.turn().messages[1:]


def test_reasoning_stays_with_its_call():
    thought = {"reasoning_content": "Two seems likely."}
    call, result = history(native({"city": "Oslo", "nights": 2}, sent_back=thought))
    assert thought.items() <= call.items() and result["role"] == "tool"


def test_broken_json_does_not_join_the_conversation():
    said, again = history(native('{"city": "Os', sent_back={"reasoning_content": "Hm."}))
    assert said == {"role": "assistant", "content": ""} and again["role"] == "user"


def test_a_call_for_later_is_not_made():
    question = 'How many nights? If it is one, I will call:\nbook("Oslo", nights=1)'
    assert answer(question) == question
    plan = 'book("Oslo", nights=2)\n\nIf it is full, I will answer:\nbook("Bergen", nights=2)'
    assert answer(plan, or_text=False) is None
