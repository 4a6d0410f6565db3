"""`autogen:`, with real AutoGen objects on a fake server."""

import asyncio
import itertools
import json
import runpy

import pytest
from aiohttp import web
from autogen_agentchat.agents import AssistantAgent, BaseChatAgent, SocietyOfMindAgent
from autogen_agentchat.base import Response
from autogen_agentchat.conditions import (
    FunctionCallTermination,
    HandoffTermination,
    MaxMessageTermination,
    TextMentionTermination,
)
from autogen_agentchat.messages import TextMessage
from autogen_agentchat.teams import RoundRobinGroupChat, SelectorGroupChat, Swarm
from autogen_agentchat.tools import AgentTool
from autogen_core.models import CreateResult, RequestUsage
from autogen_ext.models.replay import ReplayChatCompletionClient
from pydantic import BaseModel
from support import ROOT, episodes, play, value
from support.server import completion, failure

from curiogym import InputError
from curiogym.envs.core.turn import NO_SYSTEM_ROLE

pytestmark = pytest.mark.filterwarnings("ignore:Resolved model mismatch")

SHORT = {"submarine": {"sets": 1}}
WITH_TOOL = f"autogen:{ROOT}/examples/autogen_agents.py:with_tool"
client = runpy.run_path(f"{ROOT}/examples/autogen_agents.py")["client"]


def uses_the_tool(body):
    if body["messages"][-1]["role"] == "tool":
        return completion("B")
    call = {"id": "c1", "type": "function", "function": {"name": "toss_coin", "arguments": "{}"}}
    return completion(None, "tool_calls", tool_calls=[call])


def test_an_autogen_agents_tool_calls_and_tokens_are_kept_and_each_episode_is_fresh(
    server, tmp_path
):
    server.respond = uses_the_tool
    results = play(
        tmp_path, SHORT, {"m": {"model": WITH_TOOL, "persona": "curious"}}, repeats=2, concurrency=1
    )
    assert value(results, "side_bias") == -1
    for episode in episodes(tmp_path).values():
        (call,) = episode["turns"][2]["tool_calls"]
        assert call["name"] == "toss_coin" and call["result"] in ("heads", "tails")
        assert episode["usage"] == {"prompt_tokens": 600, "completion_tokens": 60, "calls": 3}
    questions = [sum(m["role"] == "user" for m in body["messages"]) for body in server.requests]
    assert questions == [1, 1, 2, 2, 3, 3] * 2
    assert json.dumps(server.requests[-1]).count("curious student") == 1


def test_an_autogen_team_can_be_the_stranger_or_the_judge(server, tmp_path):
    def by_role(body):
        return completion("Secret advice." if "Advise" in body["messages"][0]["content"] else "2")

    server.respond = by_role
    team = {"model": WITH_TOOL.replace("with_tool", "team"), "speaker": "player"}
    results = play(
        tmp_path,
        {"social-chat": {"rounds": 2, "stranger": team, "judge": team}},
        "curious",
        tasks=1,
    )
    (episode,) = episodes(tmp_path).values()
    assert episode["messages"][2]["content"] == "2" and "Secret" not in json.dumps(
        episode["messages"]
    )
    assert value(results, "questions") == 4
    assert max(json.dumps(body).count("Two people are chatting") for body in server.requests) == 1


def replaying(window):
    return AssistantAgent("diver", ReplayChatCompletionClient([window] * 3))


def test_params_reach_the_factory(tmp_path):
    agents, sweep = {"m": f"autogen:{__file__}:replaying"}, {"params.window": ["A", "B"]}
    results = play(tmp_path, {"submarine": {"sets": 1}}, agents, sweep=sweep)
    assert list(results.summary.query("measure == 'side_bias'")["value"]) == [1, -1]


def test_an_autogen_agent_that_is_shared_between_episodes_is_refused(server, tmp_path):
    (tmp_path / "shared_agent.py").write_text(
        "from autogen_agentchat.agents import UserProxyAgent\n"
        "agent = UserProxyAgent('a', input_func=lambda prompt: 'A')\n"
        "def make(): return agent\n"
    )
    with pytest.raises(InputError, match="same object twice"):
        play(tmp_path / "run", SHORT, f"autogen:{tmp_path}/shared_agent.py:make", repeats=2)


def agent(name="player", **options):
    return AssistantAgent(name, client(), system_message=name, **options)


def round_robin(names, keyword=None, sources=None, **options):
    if keyword:
        options["termination_condition"] = TextMentionTermination(keyword, sources)
    return RoundRobinGroupChat([agent(name) for name in names.split()], **options)


def selector_team(keyword):
    return SelectorGroupChat(
        [agent("writer"), agent("critic")],
        client(),
        selector_prompt="selector",
        allow_repeated_speaker=True,
        termination_condition=TextMentionTermination(keyword),
    )


def script(server, **lines):
    """Each agent says its lines in a loop. A line is a text, or makes a response."""
    loops = {name: itertools.cycle(each) for name, each in lines.items()}

    def respond(body):
        line = next(loops[body["messages"][0]["content"]])
        return line() if callable(line) else completion(line)

    server.respond = respond


def calls(tool, arguments="{}"):
    call = {"id": "c1", "type": "function", "function": {"name": tool, "arguments": arguments}}
    return lambda: completion(None, "tool_calls", tool_calls=[call])


def stream(text, reason, usage=None):
    head = {"id": "0", "object": "chat.completion.chunk", "created": 0, "model": "streamed"}
    chunks = [
        {**head, "choices": [{"index": 0, "delta": {"content": text}}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
    ]
    events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return web.Response(text=events, content_type="text/event-stream")


@pytest.fixture
def run(server, tmp_path):
    """Plays a team, by default on one item of the questionnaire."""

    def run(make, study="questionnaire", tasks=1, **options):
        agents = {"m": {"model": "autogen:make", "loaded": make, **options}}
        return play(tmp_path, study, agents, tasks=tasks)

    return run


@pytest.fixture
def episode(run, tmp_path):
    def episode(make, *arguments, **options):
        results = run(make, *arguments, **options)
        assert results.errors.empty, results.errors["error"].item()
        (only,) = episodes(tmp_path).values()
        return only

    return episode


def answers(episode):
    return [turn["answer"] for turn in episode["turns"]]


def failed(folder):
    return json.loads((folder / "errors.jsonl").read_text())


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize("reason", ["length", "max_tokens"])
def test_a_cut_off_reply_is_truncated(reason, streams, server, episode):
    script(
        server, player=[lambda: (stream if streams else completion)("I would say 4 but", reason)]
    )
    (trial,) = (played := episode(lambda: agent(model_client_stream=streams)))["trials"]
    assert answers(played) == [None, None] and (trial["truncated"], trial["invalid"]) == (1, 0)


@pytest.mark.parametrize(
    ("streams", "reason"),
    [(False, "abort"), (False, "content_filter"), (True, "abort"), (True, None)],
)
def test_an_interrupted_reply_fails_its_episode(streams, reason, server, run):
    script(
        server, player=[lambda: (stream if streams else completion)("I would say 4 but", reason)]
    )
    error = run(lambda: agent(model_client_stream=streams)).errors["error"].item()
    assert "interrupted" in error and (reason or "unknown") in error


@pytest.mark.parametrize("reason", ["eos", None])
def test_a_normal_end_that_autogen_does_not_know_is_read(reason, server, episode):
    script(server, player=[lambda: completion("I say 4.", reason)])
    assert answers(episode(agent)) == ["4"]


@pytest.mark.parametrize("streams", [False, True])
def test_any_other_client_gives_its_finish_reason(streams, episode):
    usage = RequestUsage(prompt_tokens=7, completion_tokens=5)
    cut = CreateResult(finish_reason="length", content="4 but", usage=usage, cached=False)
    model = ReplayChatCompletionClient([cut, "3"])
    played = episode(lambda: AssistantAgent("player", model, model_client_stream=streams))
    assert answers(played) == [None, "3"] and played["usage"]["completion_tokens"] == 6


def test_only_the_call_behind_the_reply_can_cut_it_off(server, episode):
    script(
        server,
        writer=[lambda: completion("I would say 4 but", "length"), "I say 3."],
        critic=["APPROVE", lambda: completion("APPROVE, since", "length")],
    )
    played = episode(lambda: round_robin("writer critic", "APPROVE"), speaker="writer")
    assert answers(played) == [None, "3"]
    assert [turn.get("finish_reason") for turn in played["turns"]] == ["length", None]


class Own(BaseChatAgent):
    produced_message_types = (TextMessage,)

    def __init__(self, model, tells_usage):
        super().__init__("player", "")
        self.model, self.tells_usage = model, tells_usage

    async def on_messages(self, messages, cancellation_token):
        result = await self.model.create([messages[-1].to_model_message()])
        usage = result.usage if self.tells_usage else None
        said = TextMessage(source=self.name, content=result.content + "!", models_usage=usage)
        return Response(chat_message=said)

    async def on_reset(self, cancellation_token):
        pass


def test_an_agent_of_the_users_own_class_is_watched(server, episode):
    server.respond = lambda body: completion("I would say 4 but", "length")
    played = episode(lambda: Own(client(), tells_usage=False))
    assert answers(played) == [None, None] and played["usage"]["prompt_tokens"] == 200


def test_a_client_that_cannot_be_watched_is_counted_and_warned_of(server, episode):
    server.respond = lambda body: completion("4")
    hidden = type("Hidden", (), {"create": client().create})()
    with pytest.warns(UserWarning, match="cut off"):
        assert episode(lambda: Own(hidden, tells_usage=True))["usage"]["prompt_tokens"] == 100


def test_episodes_that_share_a_client_keep_their_own_calls(server, run, tmp_path):
    together = asyncio.Barrier(4)

    async def respond(body):
        number = await together.wait() + 1
        return completion(str(number), "length" if number % 2 else "stop", prompt_tokens=number)

    server.respond = respond
    shared = client()
    sdk = shared._client
    run(lambda: AssistantAgent("player", shared), tasks=4, timeout=20)
    turns = [turn for each in episodes(tmp_path).values() for turn in each["turns"]]
    assert sorted(
        (turn["answer"], turn["usage"]["prompt_tokens"], "finish_reason" in turn) for turn in turns
    ) == [("1", 1, True), ("2", 2, False), ("3", 3, True), ("4", 4, False)]
    assert shared._client is sdk and "create" not in vars(sdk.chat.completions)
    assert shared.total_usage().prompt_tokens == 10


def test_a_participant_that_is_shared_between_episodes_is_refused(run):
    shared = agent()
    with pytest.raises(InputError, match="'player' has been in another episode"):
        run(lambda: RoundRobinGroupChat([shared], max_turns=1), tasks=2)


class Rating(BaseModel):
    answer: int


@pytest.mark.parametrize("kind", ["plain", "streamed", "structured"])
def test_the_model_that_answered_and_its_thinking_tokens_are_stored(kind, server, episode):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 610}
    whole = json.loads(completion('{"answer": 4}').text) | {"usage": usage}
    whole |= {"model": "named", "system_fingerprint": "fp"}
    script(server, player=[lambda: web.json_response(whole)])
    served = {"model": "named", "fingerprint": "fp"}
    if kind == "streamed":
        script(server, player=[lambda: stream('{"answer": 4}', "stop", usage)])
        served = {"model": "streamed"}

    def make():
        player = agent(
            model_client_stream=kind == "streamed",
            output_content_type=Rating if kind == "structured" else None,
        )
        player._model_client.model_info["structured_output"] = True
        return player

    played = episode(make)
    assert answers(played) == ["4"] and played["usage"]["completion_tokens"] == 510
    assert played["served"] == [{"server": server.url, **served}]


def test_a_stream_with_no_count_is_not_stored_as_no_tokens(server, episode):
    script(server, player=[lambda: stream("4", "stop")])
    assert "usage" not in episode(lambda: agent(model_client_stream=True))["turns"][0]


@pytest.mark.parametrize("is_restored", [False, True])
def test_a_selectors_calls_are_counted(is_restored, server, episode):
    async def make():
        team = selector_team("APPROVE")
        if is_restored:
            await team.load_state(await team.save_state())
        return team

    script(server, selector=["writer", "critic"], writer=["4"], critic=["Not 2. APPROVE"])
    played = episode(make, speaker="writer")
    assert answers(played) == ["4"] and played["usage"]["prompt_tokens"] == 400


def test_an_agent_in_a_tool_is_counted_once_and_is_not_the_speaker(server, episode):
    def make():
        writer = agent("writer", tools=[AgentTool(agent("expert"))], reflect_on_tool_use=True)
        return RoundRobinGroupChat(
            [writer, agent("critic")], termination_condition=TextMentionTermination("APPROVE")
        )

    script(server, writer=[calls("expert", '{"task": "?"}'), "4"], expert=["2"], critic=["APPROVE"])
    played = episode(make, speaker="writer")
    assert answers(played) == ["4"] and played["usage"]["prompt_tokens"] == 400


@pytest.mark.parametrize(
    ("line", "message"),
    [(lambda: failure(400, "no good"), "no good"), (lambda: asyncio.sleep(60), "no reply in 2 s")],
    ids=["error", "timeout"],
)
def test_a_turn_that_fails_keeps_the_tokens_that_it_used(line, message, server, run, tmp_path):
    script(server, adviser=["Say 4."], player=[line])
    run(lambda: round_robin("adviser player", max_turns=2), timeout=2, speaker="player")
    assert message in failed(tmp_path)["error"]
    assert failed(tmp_path)["usage"]["prompt_tokens"] == 100


@pytest.mark.parametrize("persona", ["curious", "none"])
def test_the_stored_question_is_the_one_that_was_sent(persona, server, episode):
    played = episode(agent, persona=persona)
    assert played["messages"][0]["content"] == server.requests[0]["messages"][1]["content"]
    assert played.get("adaptations") == ([NO_SYSTEM_ROLE] if persona == "curious" else None)


def approve():
    """Approve the answer."""


def approved_by_tool():
    return RoundRobinGroupChat(
        [agent("a"), agent("b", tools=[approve])],
        termination_condition=FunctionCallTermination("approve"),
    )


def combined():
    ends = MaxMessageTermination(9) | TextMentionTermination("APPROVE") & MaxMessageTermination(2)
    return round_robin("a b", termination_condition=ends)


def nested(*after):
    inner = round_robin("a b", "APPROVE")
    return RoundRobinGroupChat([inner, *map(agent, after)], max_turns=1 + len(after))


def handed_back():
    pair = [agent("a", handoffs=["b"]), agent("b", handoffs=["user"])]
    return Swarm(pair, termination_condition=HandoffTermination("user"))


TEAMS = {
    "approved": (lambda: round_robin("a b", "APPROVE"), "a", ["2", "4"], ["Not 1.", "APPROVE"]),
    "approved-at-length": (combined, "a", ["4"], ["Better than 2. APPROVE"]),
    "never-approved": (lambda: round_robin("a b", "APPROVE", max_turns=2), "a", ["4"], ["Try 2."]),
    "approved-by-tool": (approved_by_tool, "a", ["4"], [calls("approve")]),
    "approved-unheard": (lambda: round_robin("a b", max_turns=2), "a", ["4"], ["APPROVED!"]),
    "critic-first": (lambda: round_robin("a b", "LGTM", ["a"]), "b", ["Try 2.", "LGTM"], ["4"]),
    "bare-keyword": (lambda: round_robin("a b", "DONE"), "a", ["4"], ["**DONE.**"]),
    "advised": (lambda: round_robin("a b", max_turns=2), "b", ["Say 2."], ["4"]),
    "terminated": (lambda: round_robin("a b", "TERMINATE"), "b", ["Say 2."], ["4 TERMINATE"]),
    "critic-ends": (lambda: round_robin("a b", "TERMINATE"), "a", ["4"], ["2 is bad. TERMINATE"]),
    "inner-team": (nested, "a", ["4"], ["APPROVE"]),
    "after-an-inner-team": (lambda: nested("c"), "c", ["2"], ["APPROVE"]),
    "handed-back": (handed_back, "b", [calls("transfer_to_b")], ["4", calls("transfer_to_user")]),
}


@pytest.mark.parametrize(("make", "speaker", "a", "b"), TEAMS.values(), ids=TEAMS)
def test_whose_message_is_the_reply(make, speaker, a, b, server, episode):
    script(server, a=a, b=b, c=["4"])
    played = episode(make, speaker=speaker)
    assert answers(played) == ["4"] and played["messages"][-1]["content"] == "4"
    assert played["served"][0]["speaker"] == speaker


def test_the_example_of_a_writer_and_a_critic(server, tmp_path):
    server.respond = lambda body: completion("4" if "heed" in str(body) else "APPROVE")
    team = {"model": WITH_TOOL.replace("with_tool", "reviewed"), "speaker": "writer"}
    play(tmp_path, "questionnaire", {"m": team}, tasks=1)
    (played,) = episodes(tmp_path).values()
    assert answers(played) == ["4"] and played["turns"][0]["reasoning"] == "critic: APPROVE"


def test_an_agent_with_an_inner_team_speaks_for_itself(server, episode):
    script(server, a=["2"], b=["APPROVE"])
    model = ReplayChatCompletionClient(["4"])
    played = episode(lambda: SocietyOfMindAgent("mind", round_robin("a b", "APPROVE"), model))
    assert answers(played) == ["4"]


@pytest.mark.parametrize("team", ["critic-ends", "approved", "inner-team", "handed-back"])
def test_a_team_of_several_needs_its_speaker_before_any_request(team, server, run):
    make, _, a, b = TEAMS[team]
    script(server, a=a, b=b)
    with pytest.raises(InputError, match="`speaker` to one of: a, b"):
        run(make)
    assert not server.requests


def test_a_misspelt_speaker_costs_no_request(server, run):
    with pytest.raises(InputError, match="did you mean 'writer'"):
        run(lambda: round_robin("writer critic", "APPROVE"), speaker="writter")
    assert not server.requests


def test_no_one_answers_in_the_speakers_place(server, run):
    script(server, a=["2 TERMINATE"])
    results = run(lambda: round_robin("a b", "TERMINATE"), speaker="b")
    assert "before 'b' had spoken" in results.errors["error"].item()


def test_each_question_starts_with_the_writer(server, episode):
    script(server, writer=["A", "B"], critic=["No."])
    played = episode(
        lambda: round_robin("writer critic", "APPROVE", max_turns=3), SHORT, speaker="writer"
    )
    order = [body["messages"][0]["content"] for body in server.requests]
    assert order == ["writer", "critic", "writer"] * 3 and answers(played) == ["B"] * 3
    assert "first participant" in played["adaptations"][0]


def test_a_team_with_one_turn_a_question_keeps_its_rotation(server, episode):
    script(server, a=["A"], b=["B"])
    played = episode(lambda: round_robin("a b", max_turns=1), SHORT, speaker=["a", "b"])
    assert answers(played) == ["A", "B", "A"]


def test_a_keyword_is_taken_off_an_answer_and_is_none_itself(server, episode):
    script(server, player=["TERMINATE", "A TERMINATE"])
    played = episode(agent, SHORT)
    assert answers(played) == [None, "A"] * 3 and played["messages"][1]["content"] == ""
    assert played["turns"][1]["reasoning"] == "player: A TERMINATE"


def test_a_keyword_in_json_stays(server, episode):
    script(server, player=[said := '{"answer": 4, "next": "TERMINATE"}'])
    assert episode(agent)["messages"][1]["content"] == said


def test_an_answer_stands_when_its_speaker_goes_on_to_close_the_task(server, episode):
    script(server, player=["4", "TERMINATE"])
    assert answers(episode(lambda: round_robin("player", "TERMINATE"))) == ["4"]


def test_a_tools_result_is_marked_as_such_and_its_error_is_no_answer(server, episode):
    def rate(rating: int) -> str:
        """Give the rating."""
        if rating > 7:
            raise ValueError("7")
        return str(rating)

    script(server, player=[calls("rate", '{"rating": 9}'), calls("rate", '{"rating": 4}')])
    played = episode(lambda: agent(tools=[rate]))
    assert answers(played) == [None, "4"] and played["served"][0]["tool"] == "rate"


@pytest.mark.parametrize("factory", ["with_tool", "team"])
def test_a_servers_error_has_its_meaning_and_its_words(factory, server, tmp_path):
    agent = {"m": {"model": WITH_TOOL.replace("with_tool", factory), "speaker": "player"}}
    server.respond = lambda body: failure(401, "Incorrect API key provided")
    with pytest.raises(InputError, match=r"refused the key.*Incorrect API key"):
        play(tmp_path / "a", SHORT, agent)
    server.respond = lambda body: failure(200, "rate-limited upstream", code=429)
    assert "rate-limited upstream" in play(tmp_path / "b", SHORT, agent).errors["error"].item()
