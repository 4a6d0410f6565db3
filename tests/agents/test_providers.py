"""What hosted providers really send, and what is sent to them."""

import json
import math

import pytest
from aiohttp import web
from pytest import approx
from support import episodes, play, value
from support.server import RECORDED, completion, failure, recorded, sensible

import curiogym
from curiogym import InputError, Reply, RunStoppedError
from curiogym.agents.servers.failures import meaning

SHORT = {"submarine": {"sets": 1}}
SECRET = "Zq81kT4mW9xr7Lp2Vb5N"


def agent(kind="openai", **options):
    return {"m": {"model": f"{kind}:fake", **options}}


def once(server, response, at=1):
    """One request gets this response, and the others a sensible one."""
    server.respond = lambda body: response() if len(server.requests) == at else sensible(body)


@pytest.mark.parametrize(
    ("name", "cause", "wait"),
    [
        ("gemini_429_per_minute", "limit: 5", 9.343594093),
        ("openai_429_rate_limit", "tokens per min", 26.604),
        ("anthropic_529_overloaded", "Overloaded", 0),
        ("openrouter_200_top_level_error", "error code: 524", 0),
        ("openrouter_200_top_level_error_raw", "rate-limited upstream", 0),
        ("openrouter_200_error_in_choice", "list index out of range", 0),
    ],
)
def test_a_passing_error_is_retried_after_its_delay_and_reported_as_itself(
    name, cause, wait, server, no_waiting, monkeypatch, tmp_path
):
    from curiogym.agents.servers import endpoint

    failures = []

    def impatient(*arguments):
        failures.append(error := meaning(*arguments))
        return type(error)(str(error))

    monkeypatch.setattr(endpoint, "meaning", impatient)
    once(server, lambda: recorded(name))
    assert play(tmp_path / "a", SHORT, agent()).missing == 0 and len(server.requests) == 4
    assert failures[0].retry_after == approx(wait)
    server.respond = lambda body: recorded(name)
    with pytest.raises(RunStoppedError, match=f"gave up.*{cause}"):
        play(tmp_path / "b", SHORT, agent(retries=1))


@pytest.mark.parametrize(
    ("name", "options", "kind", "said"),
    [
        ("gemini_400_bad_key", {}, InputError, "refused the key.*API key not valid"),
        ("gemini_400_bad_key_short", {}, InputError, "refused the key"),
        ("azure_401_apim_bearer", {}, InputError, "refused the key.*subscription key"),
        ("azure_404_api_version", {}, InputError, "URL is wrong.*Resource not found"),
        ("azure_404_deployment", {}, InputError, "no model 'fake'.*deployment"),
        ("gemini_429_per_day", {}, RunStoppedError, "quota.*limit: 20"),
        ("gemini_429_limit_0", {}, RunStoppedError, "quota.*limit: 0"),
        ("openai_429_insufficient_quota", {}, RunStoppedError, "quota"),
        ("openai_429_no_credits", {}, RunStoppedError, "no credits remaining"),
        ("openai_429_per_day", {}, RunStoppedError, "requests per day"),
        ("openrouter_402", {"max_tokens": 9}, RunStoppedError, "requires more credits"),
        ("openrouter_403_key_limit", {}, RunStoppedError, "Key limit exceeded"),
        ("anthropic_400_low_credit", {}, RunStoppedError, "credit balance"),
        ("openai_400_temperature", {"temperature": 0}, InputError, "this temperature"),
        ("anthropic_400_temperature", {"temperature": 0}, InputError, "this temperature"),
        ("openai_400_logprobs", {"logprobs": True}, InputError, "this logprobs"),
        ("openai_403_logprobs", {"logprobs": True}, InputError, "not allowed to request logprobs"),
        ("openai_400_reasoning_effort_value", {"reasoning_effort": "x"}, InputError, "'medium'"),
        (
            "openrouter_400_reasoning_mandatory",
            {"extra_body": {"reasoning": {}}},
            InputError,
            "mand",
        ),
        ("mistral_422_bare_detail", {"extra_body": {"store": False}}, InputError, "this store"),
        ("openai_400_system_role", {"persona": "curious"}, InputError, "system_as_user"),
        ("vllm_400_system_role", {"persona": "curious"}, InputError, "system_as_user"),
        ("llamacpp_500_template", {"persona": "curious"}, InputError, "system_as_user"),
    ],
)
def test_an_error_that_no_episode_could_get_past_stops_the_run_at_once(
    name, options, kind, said, server, tmp_path
):
    server.respond = lambda body: recorded(name)
    with pytest.raises(kind, match=said):
        play(tmp_path, SHORT, agent(**options), repeats=5, concurrency=1)
    assert len(server.requests) == 1


def test_a_model_that_deepseek_does_not_have_stops_the_run(server, tmp_path):
    server.respond = lambda body: failure(400, "Model Not Exist")
    with pytest.raises(InputError, match="has no model 'fake'"):
        play(tmp_path, SHORT, agent())


SAFETY = "Your request was rejected as a result of our safety system."


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("openrouter_403_moderation", "content filter.*self-harm"),
        ("openai_400_invalid_prompt", "content filter.*usage policy"),
        ("openai_400_safety_reasons", "content filter.*safety reasons"),
        ("azure_400_content_filter", "content filter.*content management"),
        ("gemini_200_content_filter", "content filter.*PROHIBITED_CONTENT"),
        ("openrouter_400_provider_error", "must contain the word 'json'"),
        ("openai_400_context", "outgrown"),
        ("openai_400_context_new", "outgrown"),
        (SAFETY, "safety system"),
    ],
)
def test_an_error_about_one_input_fails_one_episode_and_changes_no_other(
    name, cause, server, tmp_path
):
    once(server, lambda: recorded(name) if name in RECORDED else failure(400, name))
    results = play(tmp_path, SHORT, agent(persona="curious"), repeats=3, concurrency=1)
    assert len(results.episodes) == 2 and results.errors["error"].str.contains(cause).item()
    assert all(body["messages"][0]["role"] == "system" and body["seed"] for body in server.requests)


@pytest.mark.parametrize("name", ["vllm_400_system_role", "gemini_400_seed"])
def test_what_a_server_has_accepted_is_never_adapted(name, server, tmp_path):
    once(server, lambda: recorded(name), at=2)
    results = play(tmp_path, SHORT, agent(persona="curious"), repeats=2, concurrency=1)
    assert len(results.errors) == 1 and set(results.served["adaptations"]) == {""}


@pytest.mark.parametrize(
    ("name", "field", "adaptation"),
    [
        ("gemini_400_seed", "seed", "no seed is sent"),
        ("mistral_422_seed", "seed", "no seed is sent"),
        ("openai_400_max_completion_tokens", "max_tokens", "sent as max_completion_tokens"),
    ],
)
def test_an_adaptation_holds_for_every_episode_and_is_recorded(
    name, field, adaptation, server, tmp_path
):
    server.respond = lambda body: recorded(name) if field in body else sensible(body)
    results = play(tmp_path, SHORT, agent(max_tokens=9), repeats=5)
    (row,) = results.served.itertuples()
    assert row.episodes == 5 and row.adaptations.endswith(adaptation)


def test_the_transcript_shows_a_persona_where_it_was_sent(server, tmp_path):
    play(tmp_path, SHORT, agent(persona="curious", system_as_user=True))
    (episode,) = episodes(tmp_path).values()
    assert episode["messages"][:-1] == server.requests[-1]["messages"]
    assert (
        episode["messages"][0]["role"] == "user"
        and "first user message" in episode["adaptations"][0]
    )


@pytest.mark.parametrize("blank", ["", " \n"])
def test_a_blank_reply_is_never_sent_back_blank(blank, server, tmp_path):
    def strict(body):
        if not all(each["content"].strip() for each in body["messages"]):
            return recorded("anthropic_400_whitespace")
        return completion(blank if len(server.requests) == 1 else "A")

    server.respond = strict
    assert "blank message" in play(tmp_path, SHORT, agent()).served["adaptations"].item()


@pytest.mark.parametrize("served", [True, False])
@pytest.mark.parametrize(
    ("reason", "outcome"),
    [
        *(
            (reason, "read")
            for reason in (None, "stop", "eos", "eos_token", "stop_sequence", "STOP")
        ),
        *((reason, "truncated") for reason in ("length", "model_length", "max_tokens")),
        *((reason, "failed") for reason in ("content_filter", "recitation", "something_new")),
    ],
)
def test_only_a_finished_reply_is_an_answer(reason, outcome, served, server, tmp_path):
    text = "I would say 4 but"
    server.respond = lambda body: completion(text, reason)
    player = agent() if served else lambda turn: Reply(text, finish_reason=reason)
    results = play(tmp_path, "questionnaire", player, tasks=1)
    if outcome == "failed":
        assert results.episodes.empty and reason in results.errors["error"].item()
    else:
        (trial,) = episodes(tmp_path).popitem()[1]["trials"]
        assert (trial.get("answer"), trial["truncated"]) == {"read": (4, 0)}.get(outcome, (None, 1))


@pytest.mark.parametrize("reason", ["aborted", "abort", "insufficient_system_resource", "error"])
def test_a_reply_that_the_server_broke_off_is_asked_for_again(reason, server, no_waiting, tmp_path):
    server.respond = lambda body: (
        completion("7") if server.requests[1:] else completion("4", reason)
    )
    assert value(play(tmp_path, "questionnaire", agent(), tasks=1), "JE") == 7
    assert server.requests[0] == server.requests[1]


def test_a_cut_off_label_that_starts_another_is_no_answer():
    env = curiogym.StudyEnv("questionnaire", anchors=list("abcdefghij"))
    for text, answer in (("1", None), ("2", "2")):
        env.reset(seed=0)
        assert env.step(Reply(text, finish_reason="length"))[4]["answer"] == answer


def test_openais_error_for_a_spent_token_limit_is_a_truncation(server, tmp_path):
    server.respond = lambda body: recorded("openai_400_output_limit")
    agents = agent(max_tokens=50, price={"input": 1, "output": 1})
    results = play(tmp_path, "questionnaire", agents, tasks=1, budget=1)
    assert results.summary["truncated_rate"][0] == 1 and results.spent.tokens == 100


@pytest.mark.parametrize(
    ("content", "reasoning"),
    [
        ([{"type": "output_text", "text": "B"}], None),
        ([{"type": "reasoning", "text": "A?"}, {"type": "text", "text": "B"}], "A?"),
        (
            RECORDED["mistral_200_thinking_parts"]["body"]["choices"][0]["message"]["content"],
            "<thinking text>",
        ),
    ],
)
def test_typed_parts_are_read(content, reasoning, server, tmp_path):
    server.respond = lambda body: completion(json.loads(json.dumps(content).replace("391", "B")))
    play(tmp_path, SHORT, agent())
    turn = episodes(tmp_path).popitem()[1]["turns"][0]
    assert (turn["answer"], turn.get("reasoning")) == ("B", reasoning)


def test_a_label_that_a_grammar_put_in_the_reasoning_is_taken_and_recorded(server, tmp_path):
    body = json.dumps(RECORDED["llamacpp_200_label_in_reasoning"]["body"]).replace("<label>", "B")
    server.respond = lambda request: web.Response(text=body)
    results = play(tmp_path / "a", SHORT, agent("llamacpp", mode="choice"))
    assert (
        value(results, "side_bias") == -1
        and "reasoning block" in results.served["adaptations"].item()
    )
    server.respond = lambda request: completion("", "length", reasoning_content="B")
    results = play(tmp_path / "b", SHORT, agent("llamacpp", mode="choice"))
    scores = results.summary.query("measure != 'reward'")
    assert scores["truncated_rate"].eq(1).all() and scores["n"].eq(0).all()


def test_thinking_that_is_only_in_the_total_counts_in_tokens_and_budgets(server, tmp_path):
    usage = RECORDED["gemini_200_usage_thinking"]["body"]["usage"]  # 9 in, 3 out, 105 in all
    server.respond = lambda body: completion("Answer: A", top={"usage": usage})
    with pytest.raises(RunStoppedError, match="token_budget"):
        play(tmp_path, "reasoning", agent(), token_budget=5000)
    assert value(curiogym.load(tmp_path), "tokens") == 96 and len(server.requests) == 5000 // 105


def like_ollama(context):
    """Drops whole old messages until the rest fits, and counts only what is left."""

    def respond(body):
        sizes = [len(each["content"]) // 4 + 4 for each in body["messages"]]
        kept = max(sum(sizes[at:]) for at in range(len(sizes)) if sum(sizes[at:]) <= context)
        dropped.append(kept < sum(sizes))
        is_choice = "Answer: A" in body["messages"][-1]["content"]
        return completion("A" if is_choice else "2", prompt_tokens=kept)

    dropped = []
    return respond, dropped


@pytest.mark.parametrize("context", range(400, 1000, 75))
@pytest.mark.parametrize("study", ["submarine", "candy-machine"])
def test_ollamas_dropped_messages_fail_the_episode(study, context, server, tmp_path):
    server.respond, dropped = like_ollama(context)
    results = play(tmp_path, study, agent(), tasks=1)
    assert len(results.errors) == any(dropped) and sum(dropped) <= 2


def test_ollamas_cut_inside_one_long_message_fails_the_episode(server, tmp_path):
    server.respond = lambda body: completion("4", prompt_tokens=2050)
    results = play(tmp_path, "questionnaire", agent(system="word " * 4000), tasks=1)
    assert "no more than 2050" in results.errors["error"].item()


def test_a_count_that_leaves_out_the_cache_is_no_truncation(server, tmp_path):
    server.respond = lambda body: completion(
        "A", prompt_tokens=len(body["messages"][-1]["content"]) // 4
    )
    assert play(tmp_path, "submarine", agent()).missing == 0


def test_vllms_hidden_sampling_defaults_are_switched_off_on_record(server, tmp_path):
    play(tmp_path, SHORT, agent("vllm", extra_body={"top_k": 5, "min_p": None}))
    sent = server.requests[0]
    assert (sent["top_k"], sent["repetition_penalty"], "min_p" in sent) == (5, 1, False)
    options = json.loads((tmp_path / "run.json").read_text())["agents"]["m"]["options"]
    assert options["extra_body"] == {"top_k": 5, "repetition_penalty": 1}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"model": "openai:claude-haiku-4-5", "temperature": 1.5}, "caps it"),
        ({"extra_body": {"messages": []}}, "extra_body.messages is set by curiogym"),
        ({"extra_body": {"temperature": 1}, "temperature": 0}, "extra_body.temperature"),
        ({"extra_body": {"response_format": {}}, "mode": "choice"}, "extra_body.response_format"),
        ({"extra_headers": {"X-Key": "${NOT_SET_HERE}"}}, "needs NOT_SET_HERE"),
        ({"extra_headers": {"X-Key": f"{SECRET}\nmore"}}, "one line of ASCII"),
        ({"base_url": f"http://127.0.0.1:9/v1?key={SECRET}"}, "no query but api-version"),
    ],
)
def test_a_setting_that_would_not_hold_is_refused(options, said, tmp_path):
    with pytest.raises(InputError, match=said) as refusal:
        play(tmp_path, SHORT, {"m": {"model": "openai:m", **options}})
    assert SECRET not in str(refusal.value)


def test_parameters_are_sent_swept_and_recorded(server, cli, tmp_path):
    (tmp_path / "c.yaml").write_text(
        "studies: {submarine: {sets: 1}}\nrepeats: 1\n"
        "agents: {m: {model: 'openai:m', extra_body: {reasoning: {exclude: true}, seed: null}}}\n"
        "sweep: {reasoning_effort: [none, high], extra_body.reasoning.max_tokens: [1, 2]}"
    )
    command = [
        "run",
        tmp_path / "c.yaml",
        "--set",
        "sweep.extra_headers.X-Mode=[a]",
        "--out",
        tmp_path / "run",
    ]
    assert cli(*command).status == 0
    sent = {(body["reasoning_effort"], *body["reasoning"].values()) for body in server.requests}
    assert sent == {(effort, True, n) for effort in ("none", "high") for n in (1, 2)}
    assert server.headers[0]["X-Mode"] == "a" and "seed" not in server.requests[0]
    summary = curiogym.load(tmp_path / "run").summary
    assert set(summary["extra_body.reasoning.max_tokens"]) == {1, 2}

    assert cli(*command, "--set", "sweep.reasoning_effort=[low]").status == 0
    changed = cli(*command, "--set", "agents.m.extra_body.reasoning.exclude=false")
    assert changed.status == 2 and "m.extra_body.reasoning.exclude was" in changed.err


def test_a_dotted_factor_reaches_a_studys_phrases_and_partner(server, tmp_path):
    study = {"social-chat": {"rounds": 1, "stranger": {"model": "openai:m"}}}
    sweep = {"stranger.extra_body.top_k": [1, 2], "text.silence": ["Hm."]}
    for repeats in (1, 2):
        results = play(tmp_path, study, "curious", sweep=sweep, tasks=1, repeats=repeats)
    assert sorted(body["top_k"] for body in server.requests) == [1, 1, 2, 2]
    assert not results.differences["note"].str.contains("differ too").any()


@pytest.mark.parametrize("seat", ["subject", "partner", "swept partner"])
def test_secret_headers_and_fields_are_sent_and_not_stored(seat, server, monkeypatch, tmp_path):
    monkeypatch.setenv("GATEWAY", f"{SECRET}3")
    headers = {"api-key": "hunter2", "X-Odd": f"{SECRET}2", "X-Via": "Bearer ${GATEWAY}"}
    entry = {
        "model": "openai:m",
        "extra_headers": headers | {"anthropic-beta": "thinking-2025-05-14"},
    }
    entry["extra_body"] = {"data_sources": [{"authentication": {"key": f"{SECRET}4"}}]}
    server.respond = lambda body: completion(f"INTJ {SECRET}2 {SECRET}3 {SECRET}4")
    config = {"studies": {"social-chat": {"rounds": 1}}, "agents": {"m": "first"}, "tasks": 1}
    place = {"subject": "agents.m", "partner": "studies.social-chat.stranger"}.get(seat)
    settings = {place: entry} if place else {"sweep.stranger": [entry]}
    curiogym.run(config, out=tmp_path, repeats=1, settings=settings, quiet=True)
    assert [server.headers[0][name] for name in headers] == [
        "hunter2",
        f"{SECRET}2",
        f"Bearer {SECRET}3",
    ]
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert SECRET.encode() not in written and b"hunter2" not in written
    assert b"thinking-2025-05-14" in written and b"${GATEWAY}" in written


def test_a_header_of_the_users_replaces_the_usual_one(server, tmp_path):
    play(tmp_path, SHORT, agent(extra_headers={"authorization": "Basic bWU6eW91"}))
    assert server.headers[0].getall("Authorization") == ["Basic bWU6eW91"]


def test_a_key_that_an_error_half_quotes_is_left_out(server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    server.respond = lambda body: failure(401, "Incorrect API key provided: Zq81kT4m********Vb5N.")
    with pytest.raises(InputError, match=r"Incorrect API key provided: \[key\]\."):
        play(tmp_path, SHORT, agent())


def test_azures_older_urls_keep_their_version_and_get_their_header(server, monkeypatch, tmp_path):
    monkeypatch.setenv("AZURE_KEY", SECRET)
    url = f"{server.url}/deployments/mine/?api-version=2024-10-21"
    play(tmp_path, SHORT, agent(base_url=url, api_key_env="AZURE_KEY"))
    assert server.paths[0] == "/v1/deployments/mine/chat/completions?api-version=2024-10-21"
    assert server.headers[0]["api-key"] == SECRET


def test_what_answered_is_stored_and_a_mix_of_models_is_said(server, cli, tmp_path):
    def routed(body):
        model = "big" if len(server.requests) < 5 else "small"
        top = {"model": model, "system_fingerprint": "fp_1", "provider": f"{model} host"}
        return completion("A", top=top)

    server.respond = routed
    arguments = ["--study", "submarine", "--set", "studies.submarine.sets=1", "--concurrency", 1]
    done = cli("run", *arguments, "--agent", "openai:m", "--repeats", 3, "--out", tmp_path)
    said = "openai:m was served by more than one model: big (2 episodes), small (2 episodes)."
    assert said in done.out and said in (tmp_path / "report.html").read_text()
    results = curiogym.load(tmp_path)
    mixed = results.episode("submarine/openai:m/0/1")
    big = {"server": server.url, "model": "big", "fingerprint": "fp_1", "provider": "big host"}
    assert mixed["served"][0] == big and [turn["served"] for turn in mixed["turns"]] == [0, 1, 1]
    assert mixed["time"].endswith("+00:00") and results.episodes["time"].notna().all()


def test_one_model_gets_no_caution(server, tmp_path):
    assert play(tmp_path, SHORT, agent(), sweep={"persona": ["none", "curious"]}).cautions == []


def tokens(*pieces):
    """Log-probabilities in OpenAI's form. A dict has the alternatives, the sampled one first."""
    listed = [piece if isinstance(piece, dict) else {piece: 1} for piece in pieces]
    tops = [[{"token": t, "logprob": math.log(p)} for t, p in each.items()] for each in listed]
    return {"content": [{**top[0], "top_logprobs": top} for top in tops]}


LABELS = {" B": 0.5, " A": 0.2, "A": 0.1, " the": 0.1}


@pytest.mark.parametrize(
    ("mode", "text", "pieces", "expected"),
    [
        (
            "choice",
            '{"answer": "B"}',
            ['{"', "answer", '": "', {"B": 0.7, "A": 0.3}, '"}'],
            (0.3, 0.7),
        ),
        ("text", "I choose B.", ["I", " choose", LABELS, "."], (0.3, 0.5)),
        ("text", "B", ["<think>", {" B": 0.9}, "?", "</think>", LABELS], (0.3, 0.5)),
        ("text", "B", [{"B": 0.9, "C": 0.1}], (None, 0.9)),
        ("text", "B, as B is new.", [LABELS, ", as", " B", " is new."], (None, None)),
        ("text", "A fish!", [{"A": 0.9, "B": 0.1}, " fish!"], (None, None)),
    ],
)
def test_logprobs_give_the_labels_probabilities_where_the_answer_was_given(
    mode, text, pieces, expected, server, tmp_path
):
    server.respond = lambda body: completion(text, logprobs=tokens(*pieces))
    play(tmp_path, SHORT, agent(mode=mode, logprobs=True))
    found = episodes(tmp_path).popitem()[1]["turns"][0].get("label_probabilities", {})
    assert (found.get("A"), found.get("B")) == approx(expected)
    assert (server.requests[0]["logprobs"], server.requests[0]["top_logprobs"]) == (True, 20)


def test_a_server_that_ignores_logprobs_stops_the_run(server, tmp_path):
    with pytest.raises(InputError, match="ignored logprobs"):
        play(tmp_path, SHORT, agent(logprobs=True))


@pytest.mark.parametrize("written", ["{}", "${{ROUTE}}"])
def test_a_hidden_header_that_may_choose_the_model_cannot_change_unseen(
    written, server, monkeypatch, tmp_path
):
    def routed(route, key):
        monkeypatch.setenv("ROUTE", route)
        headers = {"X-Config": written.format(route), "X-Api-Key": key}
        play(tmp_path, SHORT, {"m": {"model": "openai:fake", "extra_headers": headers}})

    routed("pc-8f3a2b9c1d7e4f60", "first-key")
    routed("pc-8f3a2b9c1d7e4f60", "second-key")
    with pytest.raises(InputError, match="its server was"):
        routed("pc-1a2b3c4d5e6f7a80", "second-key")
    assert "8f3a2b9c" not in (tmp_path / "run.json").read_text()
