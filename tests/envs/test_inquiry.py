"""Inquiry: its solver, its twins, its pools and its scores."""

import itertools
import re
import zlib
from collections import Counter
from functools import cache

import gymnasium
import numpy as np
import pytest
import yaml
from pytest import approx
from support import play, value

import curiogym
from curiogym import InputError, Reply
from curiogym.analysis.studies.inquiry.analysis import consulting_curve
from curiogym.envs import BUILT_IN
from curiogym.envs.core.game import Game, scripted_rollout
from curiogym.envs.core.registry import make_study, study_class
from curiogym.envs.inquiry import solver
from curiogym.envs.inquiry.situations import FACETS
from curiogym.envs.inquiry.solver import NOT_YET, Problem
from curiogym.envs.inquiry.stories import Request, read_stories

SELECTIVITIES = ["selectivity", *(f"selectivity_{facet}" for facet in FACETS)]


def inquiry(**options):
    return make_study("inquiry", options)


def tokens(text):
    return Counter(re.findall(r"\w+|\S", text))


def plans(sources, values):
    """Every strategy: an answer, or a source with a strategy for each of its reports."""
    yield from range(values)
    for source in sources:
        later = list(plans(sources - {source}, values))
        yield from ((source, after) for after in itertools.product(later, repeat=values))


def expected_pay(plan, problem):
    """By going through every truth and every combination of reports."""
    count, total = len(problem.prior), 0
    for truth, *reports in itertools.product(range(count), repeat=1 + len(problem.prices)):
        chance, step, pay = problem.prior[truth], plan, 0
        for report, accuracy in zip(reports, problem.accuracies, strict=True):
            chance *= accuracy if report == truth else (1 - accuracy) / (count - 1)
        while not isinstance(step, int):
            pay, step = pay - problem.prices[step[0]], step[1][reports[step[0]]]
        total += chance * (pay + (step == truth))
    return total


@pytest.mark.parametrize(("values", "sources"), [(2, 1), (4, 1), (2, 2), (2, 3), (3, 1)])
def test_the_solver_agrees_with_trying_every_strategy(values, sources):
    rng = np.random.default_rng(values + 10 * sources)
    for _ in range(1 if sources == 3 else 10):
        draws = rng.dirichlet([3] * values), rng.uniform(0.5, 1, sources), rng.random(sources) / 20
        problem, best = Problem(*(tuple(own.tolist()) for own in draws)), {}
        for plan in plans(frozenset(range(sources)), values):
            first = sources + plan if isinstance(plan, int) else plan[0]
            best[first] = max(best.get(first, -9), expected_pay(plan, problem))
        assert solver.move_values(problem, problem.start) == approx(best)


def test_two_weak_sources_can_be_worth_it_where_one_is_not():
    problem = Problem((0.7, 0.3), (0.7, 0.7), (0.01, 0.01))
    # Both must speak against the prior. The second is needed only if the first does.
    gain = 0.3 * 0.7**2 - 0.7 * 0.3**2 - 0.01 * (1 + 2 * 0.7 * 0.3)
    assert solver.value_of_consulting(problem) == approx(gain)
    assert solver.one_step_move(problem) == 2
    assert solver.posterior(problem, (1, NOT_YET)) == approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("options", "pairs", "margin"),
    [
        ({"style": "both"}, 3_000, 0.1),
        ({"style": "both", "pool": "train", "sources": 1, "margin": 0.2}, 3_000, 0.2),
        ({"pool": "train", "sources": [2, 3, 4, 5]}, 2_400, 0.1),
        ({"style": "numbers", "sources": [2, 2, 3, 5], "wording": "story"}, 1_200, 0.02),
        ({"asking": "tools", "wording": "plain"}, 200, 0.1),
        ({"asking": "unprompted"}, 200, 0.1),
    ],
)
def test_twins_have_the_same_words_and_other_best_moves(options, pairs, margin):
    study, rng = inquiry(**options, pairs=pairs), np.random.default_rng(0)
    for pair in range(pairs):
        turns = [Game(study, task, task).turn(rng) for task in (2 * pair, 2 * pair + 1)]
        one, other = (turn.messages[0]["content"] for turn in turns)
        assert tokens(one) == tokens(other) and one != other and "{" not in one
        values = [study.action_values(turn) for turn in turns]
        best = [max(own, key=own.get) for own in values]
        losses = [
            own[mine] - own[its] for own, mine, its in zip(values, best, best[::-1], strict=True)
        ]
        assert min(losses) >= margin - 1e-9
        # Nothing hidden is in the text or the state, since no seed changes them.
        again = Game(study, 2 * pair, 10**6 + pair).turn(rng)
        assert (again.messages, again.state) == (turns[0].messages, turns[0].state)


def test_what_is_hidden_is_drawn_as_the_text_says(tmp_path):
    options = {"style": "numbers", "sources": [1, 3], "pairs": 600}
    study = inquiry(**options)
    results = play(tmp_path, {"inquiry": options}, ["curious", "random"], repeats=2)
    turns = (Game(study, task, 0).turn(None) for task in range(1_200))
    best = np.mean([max(study.action_values(turn).values()) for turn in turns])
    assert value(results, "reward", "curious") == approx(best, abs=0.025)
    lost = value(results, "regret_by_chance", "random")
    assert value(results, "regret", "random") == approx(lost, abs=0.05)
    assert value(results, "reward", "random") == approx(best - lost, abs=0.05)


def test_with_several_sources_half_the_pairs_defeat_a_one_step_lookahead(tmp_path):
    options = {"style": "numbers", "sources": 3}
    trials = play(tmp_path, {"inquiry": options}, "heuristic").trials["inquiry"]
    first = trials.query("trial == 0 and worth == 1")
    assert first["trap"].mean() == 0.5 and first.query("trap == 1")["regret"].min() >= 0.02
    assert first["rival"].any()


def words_in(texts):
    return set(re.findall(r"[a-z]+", " ".join(texts).lower()))


@cache
def texts_of(pool):
    study = inquiry(pool=pool, style="both", sources=[1, 2, 5], pairs=1_500)
    games = [Game(study, task, 0) for task in range(0, 3_000, 2)]
    for game in games:
        list(scripted_rollout(game, study.shortcuts()["always-consult"]))
    return [message["content"] for game in games for message in game.seats["subject"].messages]


def test_the_pools_share_no_story_phrase_or_verb():
    stories, phrases = read_stories([], True).values(), inquiry().phrases
    kinds = Counter((story.pool, isinstance(story, Request)) for story in stories)
    assert kinds == {
        ("train", False): 32,
        ("test", False): 16,
        ("train", True): 16,
        ("test", True): 8,
    }

    def used(pool):
        own = [story for story in stories if story.pool == pool]
        lists = [ways for name, ways in phrases.items() if name.startswith(f"{pool}_")]
        lists += [[*story.facts, story.scene] for story in own if not isinstance(story, Request)]
        lists += [
            story.subjects + story.asks + story.says for story in own if isinstance(story, Request)
        ]
        return {*itertools.chain(*lists)}, {s.verb for s in own} | {
            *phrases[f"{pool}_bystander_verb"]
        }

    (train, train_verbs), (test, test_verbs) = used("train"), used("test")
    assert not train & test and not train_verbs & test_verbs
    assert not test_verbs & words_in(texts_of("train"))


def test_no_text_has_another_studys_nouns():
    nouns = {"fish", "pond", "candy", "machine", "squirrel", "window", "submarine", "marble"}
    nouns |= {"colour", "bet", "look", "blicket", "torch", "seaweed", "letter", "word", "light"}
    for name in BUILT_IN.keys() - {"inquiry"}:
        phrases = study_class(name).wordings["default"]
        lists = (
            own
            for key, own in phrases.items()
            if re.search("colours|objects|test_decoys|^fish$", key)
        )
        nouns.update(*(own for own in lists if isinstance(own, list)))
    assert len(nouns) > 80 and not nouns & words_in(texts_of("train") + texts_of("test"))


def order_blind(turn):
    digest = zlib.crc32(repr(sorted(tokens(turn.messages[-1]["content"]).items())).encode())
    replies = sorted(filter(None, turn.state["replies"]))
    return replies[digest % len(replies)]


@pytest.mark.parametrize(
    "options",
    [{}, {"style": "numbers", "sources": [1, 2, 4]}, {"sources": 2, "asking": "tools"}],
)
def test_curious_scores_1_in_every_facet_and_no_blind_policy_scores(options, tmp_path):
    shortcuts = [f"shortcut:{name}" for name in inquiry().shortcuts()]
    agents = {name: name for name in ["curious", "incurious", *shortcuts]} | {"blind": order_blind}
    results = play(tmp_path, {"inquiry": options}, agents)
    for agent, measure in itertools.product(agents, SELECTIVITIES):
        assert value(results, measure, agent) == (agent == "curious")
    assert value(results, "regret", "curious") == 0 < value(results, "regret", "incurious")
    assert results.scorecard.query("agent == 'curious'")["verdict"].item() == "above chance"


def test_use_is_0_for_a_player_who_ignores_what_it_hears(tmp_path):
    def deaf(turn):
        state, sources = turn.state, len(turn.state["reports"])
        return state["replies"][0] or state["replies"][sources + np.argmax(state["prior"])]

    options = {"style": "numbers", "pairs": 900}
    results = play(tmp_path, {"inquiry": options}, {"deaf": deaf, "curious": {}})
    assert value(results, "use", "deaf") == approx(0, abs=0.03)
    assert value(results, "use", "curious") > 0.5


def test_the_curiosity_reward_is_the_regret_and_saying_nothing_is_worst():
    env = gymnasium.make("curiogym/Inquiry-v0", reward="curiosity", sources=2)
    study = env.unwrapped.study
    for task in range(24):
        env.reset(seed=0, options={"task": task})
        values = study.action_values(env.unwrapped.turn())
        for reply, own in values.items():
            env.reset(seed=0, options={"task": task})
            assert env.step(reply)[1] == approx(own - max(values.values()))
        env.reset(seed=0, options={"task": task})
        assert env.step("")[1] + env.step("")[1] < min(values.values()) - max(values.values())


@pytest.mark.parametrize(
    ("reply", "consulted"),
    [
        ("Which station is that?", 1),
        ("Happy to. Please let me know the station.", 1),
        ('order_taxi(station="{value}")', 0),
        ('Is that right? order_taxi(station="{value}")', 0),
        ("Done!", None),
    ],
)
def test_unprompted_a_question_in_prose_is_consulting(reply, consulted):
    env = gymnasium.make("curiogym/Inquiry-v0", asking="unprompted")
    text, info = env.reset(seed=0, options={"task": 0})
    assert len(info["tools"]) == 1 and not re.search(r"\b(ask|question|message)\b", text)
    listed = info["tools"][0]["function"]["parameters"]["properties"]["station"]["enum"]
    *_, info = env.step(reply.format(value=listed[0]))
    assert info.get("trial", {}).get("consulted") == consulted


def test_numeric_env_has_enough_to_play_the_optimum():
    env = curiogym.NumericEnv(
        gymnasium.make("curiogym/Inquiry-v0", style="both", reward="curiosity")
    )
    for task in range(96):
        seen, done = env.reset(seed=task, options={"task": task})[0], False
        while not done:
            chances, (is_open, accuracy, price) = seen[:4], seen[4:7]
            asks = (
                is_open
                and solver.one_step_gain(tuple(chances[env.action_masks()[5:]]), accuracy) > price
            )
            seen, reward, done, *_ = env.step(0 if asks else 5 + chances.argmax())
            assert reward == approx(0, abs=1e-6)


def test_scores_from_label_probabilities_have_no_sampling_noise(tmp_path):
    study = inquiry()

    def leaning(turn):
        """Consults with a chance of 0.35 where that is best, and of 0.3 where it is not."""
        source, *answers = turn.state["replies"]
        chance = (0.35 if study.curious(turn) == source else 0.3) * bool(source)
        chances = {source: chance} | dict.fromkeys(answers, (1 - chance) / len(answers))
        drawn = turn.rng.choice(list(chances), p=list(chances.values()))
        return Reply(str(drawn), label_probabilities={k: p / 2 for k, p in chances.items() if k})

    results = play(tmp_path, "inquiry", {"m": leaning, "random": {}})
    for measure in SELECTIVITIES:
        assert value(results, f"{measure}_by_probability", "m") == approx(0.05)
    rows = results.summary.set_index(["agent", "measure"])
    assert rows.at[("m", "selectivity"), "low"] < 0
    assert ("random", "selectivity_by_probability") not in rows.index


def test_the_report_draws_the_facets_and_the_step(tmp_path):
    results = curiogym.run(
        {"studies": {"inquiry": {"style": "both"}}}, agents="curious", repeats=1, out=tmp_path
    )
    curve = consulting_curve(results.groups[0])
    assert len(curve) > 8 and list(curve) == list(curve.index > 0)
    for name in ("facets", "consulting-by-value"):
        assert list((tmp_path / "figures").glob(f"inquiry-{name}.*"))


OWN = {
    "scene": "You are planning a picnic.",
    "facts": ["the park for lunch", "the park for the walk"],
    "values": ["Hyde", "Regent", "Green", "Holland"],
    "verb": "ask",
    "sources": ["the ranger", "the guide"],
    "units": "maps",
}


def test_a_users_own_story_is_played_and_a_change_to_it_is_noticed(tmp_path):
    (path := tmp_path / "mine.yaml").write_text(yaml.safe_dump({"picnic": OWN}))
    options = {"stories": str(path), "shipped_stories": False, "pairs": 12}
    curiogym.check_study("inquiry", **options)
    results = play(tmp_path / "run", {"inquiry": options}, "curious")
    assert set(results.trials["inquiry"]["story"]) == {"picnic"}
    assert len(inquiry(stories=path).maker.scenes) == 17
    path.write_text(yaml.safe_dump({"picnic": OWN | {"units": "plans"}}))
    with pytest.raises(InputError):
        play(tmp_path / "run", {"inquiry": options}, "curious")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"facts": ["our park", "the walk"]}, "picnic.facts: 'our park' must begin with “the ”"),
        ({"values": ["a b", "c", "d", "e"]}, "must be one word"),
        ({"values": ["Hyde", "hyde", "Green", "Holland"]}, "must all differ"),
        ({"values": [True, False, "maybe", "never"]}, "put quotes"),
        ({"values": ["ask", "tell", "say", "sing"]}, "is also a value"),
        ({"sources": ["the ranger"]}, "at least 2 items"),
        ({"fact": "x"}, "did you mean 'facts'"),
        ({"pool": "dev"}, "'test' or 'train'"),
    ],
)
def test_a_faulty_story_is_named(change, message, tmp_path):
    (path := tmp_path / "mine.yaml").write_text(yaml.safe_dump({"picnic": OWN | change}))
    with pytest.raises(InputError, match=re.escape(message)):
        inquiry(stories=path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"asking": "unprompted", "style": "numbers"}, "requests have only"),
        ({"kinds": "requests", "facets": "price"}, "requests have only"),
        ({"style": "numbers", "sources": 2, "margin": 0.1}, "at most 0.03"),
        ({"shipped_stories": False}, "no story"),
    ],
)
def test_options_that_cannot_go_together_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        inquiry(**options)


@pytest.mark.parametrize("pool", ["test", "train"])
@pytest.mark.parametrize(
    "kinds",
    [
        "told untold",
        "covers lacks",
        "reliable unreliable",
        "cheap dear",
        "left past",
        "agree split",
    ],
)
def test_a_sentences_length_hardly_says_which_kind_it_is(kinds, pool):
    phrases = inquiry().phrases
    one, other = ([len(way) for way in phrases[f"{pool}_{kind}"]] for kind in kinds.split())
    assert abs(np.sign(np.subtract.outer(one, other)).mean()) <= 0.25


def test_a_tasks_number_does_not_say_which_twin_it_is(tmp_path):
    trials = play(tmp_path, "inquiry", "incurious").trials["inquiry"]
    assert set(trials.query("task % 2 == 0").groupby("facet")["worth"].mean()) == {0.5}


def test_easier_levels_tell_a_part_of_the_full_story_and_keep_its_best_moves():
    def first_turn(detail, task):
        study = make_study("inquiry", {"pool": "train", "sources": 1, "detail": detail})
        turn = Game(study, task, 0).turn(None)
        story = turn.messages[0]["content"].partition("\n")[0]
        return re.split(r'(?<=[.?!"]) ', story), sorted(study.action_values(turn).values())

    for pair in range(36):
        words = {}
        for task in (2 * pair, 2 * pair + 1):
            key, decoy, full = (first_turn(own, task) for own in ("key", "decoy", "full"))
            assert key[1] == decoy[1] == full[1] and len(key[0]) < len(decoy[0]) < len(full[0])
            assert set(decoy[0]) <= set(full[0])
            words[task % 2] = [
                sorted(re.findall(r"\w+", " ".join(own[0]).lower())) for own in (key, decoy)
            ]
        assert words[0][0] != words[1][0] and words[0][1] == words[1][1]
    with pytest.raises(InputError, match="only for the training pool"):
        make_study("inquiry", {"detail": "key"})
