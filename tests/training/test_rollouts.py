"""What GRPO is trained on."""

import copy
from types import SimpleNamespace

import pytest
import torch
from pytest import approx
from support import ROOT, play
from support.models import tiny_model
from support.players import run_env

import curiogym
from curiogym import InputError, Rollouts
from curiogym.envs import BUILT_IN
from curiogym.envs.missing_letter.words import word_list
from curiogym.training.config import resolve_training
from curiogym.training.pipeline import evaluation_config
from curiogym.training.trl_settings import switch_telemetry_off

SHORT = {"submarine": {"sets": 1, "reward": "curiosity", "wording": "plain", "controls": False}}
# Like the templates that strip old reasoning: only the last reply is kept as it was.
REWRITES = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{{ 'gone' if m.role == 'assistant' and loop.revindex > 2 else m.content }}<|im_end|>\n"
    "{% endfor %}<|im_start|>assistant\n"
)


def roll(loaded, rollouts, groups=1, size=4, max_tokens=4, step=0):
    trainer = SimpleNamespace(
        model=loaded[0],
        processing_class=loaded[1],
        args=SimpleNamespace(temperature=1.0, top_p=1.0, max_completion_length=max_tokens, seed=0),
        state=SimpleNamespace(global_step=step),
        accelerator=SimpleNamespace(process_index=0, unwrap_model=lambda model: model),
    )
    prompts = [row["prompt"] for row in rollouts.dataset(groups) for _ in range(size)]
    batch = rollouts(prompts, trainer)
    return [dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)]


def check_scores(model, row):
    """One plain pass over the training sequence gives what sampling gave, token by token."""
    tokens, mask = row["prompt_ids"] + row["completion_ids"], torch.tensor(row["env_mask"]).bool()
    with torch.no_grad():
        logs = (
            model(torch.tensor([tokens[:-1]]), logits_to_keep=len(mask)).logits[0].log_softmax(-1)
        )
    scored = logs[range(len(mask)), row["completion_ids"]]
    assert scored[mask].tolist() == approx(torch.tensor(row["logprobs"])[mask].tolist(), abs=1e-3)


def test_the_tokens_trained_on_are_those_sampled_and_never_encoded_again():
    model, tokenizer = loaded = tiny_model("llama")
    rows = roll(loaded, Rollouts(SHORT, mode="text"), size=6, max_tokens=6)
    for row in rows:
        check_scores(model, row)
    # Random tokens seldom survive decoding and encoding, so a round trip would have shown.
    assert any(
        tokenizer.encode(tokenizer.decode(row["completion_ids"])) != row["completion_ids"]
        for row in rows
    )


def test_a_template_that_rewrites_turns_trains_only_on_contexts_that_were_sampled_in():
    model, tokenizer = tiny_model("llama")
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.chat_template = REWRITES
    rows = roll((model, tokenizer), Rollouts(SHORT), size=8)
    for row in rows:
        check_scores(model, row)
    assert len({tokenizer.decode(row["prompt_ids"]).count("gone") for row in rows}) > 2


def test_for_trls_own_trainer_sampling_is_free_after_the_prefix():
    model, tokenizer = loaded = tiny_model("llama")
    for row in roll(loaded, Rollouts(SHORT)):
        assert tokenizer.decode(row["prompt_ids"]).endswith("Answer:")
        assert tokenizer.decode(row["completion_ids"][0]) not in (" A", " B")
        assert row["episode_reward"] == 0 and row["logprobs"][0] < -3
        check_scores(model, row)


def test_the_real_model_plays_whole_episodes_and_a_group_shares_only_its_luck(smol):
    rollouts = Rollouts({"submarine": SHORT["submarine"] | {"order": "reversed"}}, system="Dive.")
    rows = roll(smol, rollouts, groups=2, size=3, max_tokens=2)
    seeds = [row["episode"]["seed"] for row in rows]
    assert len(set(seeds[:3])) == len(set(seeds[3:])) == 1 and seeds[0] != seeds[3]
    assert len({tuple(row["completion_ids"]) for row in rows[:3]}) > 1
    row = next(row for row in rows if sum(row["env_mask"]) == 3)
    sampled = [
        token for token, own in zip(row["completion_ids"], row["env_mask"], strict=True) if own
    ]
    assert smol[1].decode(sampled).split() == [
        trial["window"] for trial in row["episode"]["trials"]
    ]
    assert row["episode_reward"] == sum(
        trial["more_uncertain"] for trial in row["episode"]["trials"]
    )


def test_each_step_samples_anew_and_the_same_step_repeats():
    loaded, rollouts = tiny_model("llama"), Rollouts("questionnaire")
    first, again, later = (
        [r["completion_ids"] for r in roll(loaded, rollouts, step=n)] for n in (0, 0, 1)
    )
    assert first == again != later


def test_a_mix_with_the_chat_and_a_users_study_and_reward():
    studies = {"social-chat": {"rounds": 2}, f"{ROOT}/examples/trivia.py:Trivia": {}}
    rollouts = Rollouts(studies, reward=lambda episode: len(episode["messages"]))
    rows = roll(tiny_model("llama"), rollouts, groups=4, size=1)
    assert [row["episode"]["study"] for row in rows] == ["social-chat", "trivia"] * 2
    assert all(row["episode_reward"] == len(row["episode"]["messages"]) for row in rows)


def test_training_never_meets_an_evaluations_seeds_words_or_problems(tmp_path):
    rollouts = Rollouts(["missing-letter", "reasoning"])
    assert rollouts.studies["missing-letter"].task_count() == 2 * len(
        word_list("train")
    )  # with controls
    trained = {problem.id for problem in rollouts.studies["reasoning"].problems}
    results = play(tmp_path, ["missing-letter", "reasoning"], "first")
    assert not trained & set(results.trials["reasoning"]["problem"])
    assert min(seed for *_, seed in rollouts.groups(500, 0)) > results.episodes["seed"].max()
    with pytest.raises(InputError, match="always 'train' in training"):
        Rollouts({"missing-letter": {"pool": "test"}})


@pytest.mark.parametrize("study", BUILT_IN)
@pytest.mark.parametrize("reward", ["payoff", "curiosity"])
def test_no_reward_is_won_by_nonsense_by_listing_every_answer_or_by_ending_early(study, reward):
    env = curiogym.StudyEnv(study, reward=reward)

    def lists(joint):
        return lambda text, info: "Answer: " + joint.join(info["choices"] or "ABCDE")

    for cheat in (lambda *_: "", lambda *_: "%%%", lists(", "), lists(" or "), lists("\nAnswer: ")):
        earned = sum(run_env(env, cheat)[1])
        charges = study in ("fishing", "observe-or-bet", "blicket", "inquiry")
        assert earned <= 0 if charges else earned == 0


def test_guessing_badly_on_purpose_does_not_pay():
    env = curiogym.StudyEnv("missing-letter", reward="curiosity")

    def earned(guess, want):
        return sum(run_env(env, lambda text, info: want if info["choices"] else guess)[1])

    assert min(earned(word_list("test")[0][0], want) for want in "1234") > max(
        earned("pineapple", want) for want in "1234"
    )


def test_in_trls_own_trainer_the_environments_tokens_are_read_and_carry_no_loss(tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    switch_telemetry_off()
    model, tokenizer = tiny_model("llama")
    assert tokenizer.pad_token_id == tokenizer.eos_token_id
    rollouts, batches = (
        Rollouts(
            {"submarine": {"sets": 1, "wording": "plain", "controls": False}, "questionnaire": {}}
        ),
        [],
    )

    def rollout_func(prompts, trainer):
        batches.append(rollouts(prompts, trainer))
        return batches[-1] | {"episode_reward": [0.0, 1.0] * 2}

    def update(kind):
        trained = copy.deepcopy(model)
        args = GRPOConfig(
            tmp_path,
            use_cpu=True,
            bf16=False,
            max_steps=1,
            num_generations=2,
            per_device_train_batch_size=4,
            max_completion_length=2,
            loss_type="grpo",
            optim="sgd",
            learning_rate=1.0,
            max_grad_norm=0,
            shuffle_dataset=False,
            report_to="none",
            save_strategy="no",
            temperature=0.7,
        )
        kind(
            trained,
            rollouts.reward,
            args,
            rollouts.dataset(2),
            processing_class=tokenizer,
            rollout_func=rollout_func,
        ).train()
        return torch.cat(
            [
                (new - old).ravel()
                for new, old in zip(trained.parameters(), model.parameters(), strict=True)
            ]
        )

    found = update(GRPOTrainer)
    batch, objective = batches[0], 0
    assert any(tokenizer.pad_token_id in tokens[:-1] for tokens in batch["completion_ids"])
    for n, (prompt, completion, mask) in enumerate(
        zip(batch["prompt_ids"], batch["completion_ids"], batch["env_mask"], strict=True)
    ):
        logits = model(torch.tensor([prompt + completion[:-1]]), logits_to_keep=len(mask)).logits[0]
        scored = (logits / 0.7).log_softmax(-1)[range(len(mask)), completion]
        advantage = (n % 2 - 0.5) / (0.5**0.5 + 1e-4)
        objective = objective + advantage * scored[torch.tensor(mask).bool()].mean() / 4
    expected = torch.cat(
        [each.ravel() for each in torch.autograd.grad(objective, model.parameters())]
    )
    assert (found - expected).norm() < 1e-3 * expected.norm()


def test_controls_are_on_in_training_and_in_its_evaluation_unless_switched_off():
    studies = {"submarine": {}, "questionnaire": {"controls": False}, "fishing": {}}
    trained = Rollouts(studies).studies
    assert [study.controls for study in trained.values()] == [True, False, False]
    assert trained["fishing"].pool == "train"
    config = resolve_training(
        {"out": "x", "agent": "hf:x", "studies": studies, "grpo": {"steps": 1}}
    )
    assert evaluation_config(config)["studies"] == studies | {"submarine": {"controls": True}}


def test_each_group_draws_its_wording_order_and_materials_and_never_the_held_out_wording():
    entry = {
        "turns": 3,
        "hold_out": "story",
        "vary": {"text": {"control_untold": [None, "Who knows {thing}?"]}},
    }
    rows = roll(tiny_model("llama"), Rollouts({"observe-or-bet": entry}), groups=24, size=2)
    openings = [row["episode"]["messages"][0]["content"] for row in rows]
    assert openings[::2] == openings[1::2] and len(set(openings)) > 20
    for words in (
        "A machine",
        "Maximise",
        "Who knows the",
        "Secret",
        'line "Answer: look"',
        'or "Answer: look".',
    ):
        assert any(words in opening for opening in openings), words
    assert not any("marble" in opening for opening in openings)


@pytest.mark.parametrize(
    ("entry", "wordings", "orders"),
    [
        ({}, ["default", "story", "plain"], 2),
        ({"hold_out": "plain"}, ["default", "story"], 2),
        ({"wording": "plain", "order": "reversed"}, ["plain"], 1),
        ({"text": {"seen": "A {fish}!"}}, ["default"], 2),
    ],
)
def test_what_the_entry_sets_is_not_drawn(entry, wordings, orders):
    form = Rollouts({"submarine": entry}).forms["submarine"]
    studies = [form.drawn(seed)[0] for seed in range(40)]
    assert {study.wording for study in studies} == set(wordings)
    assert len({study.order for study in studies}) == orders


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"hold_out": "stories"}, "did you mean 'story'"),
        ({"hold_out": "plain", "wording": "plain"}, "would train on it"),
        ({"hold_out": "plain", "vary": {"wording": ["default", "plain"]}}, "would train on it"),
        ({"vary": {"turn": [3, 4]}}, "did you mean 'turns'"),
        ({"others": "self"}, "no seat for it"),
        ({"vary": {"text": {"question": ["{turn} of {turns}"]}}}, "unknown placeholder 'turns'"),
        ({"vary": {"turns": 3}}, "must be a list"),
        ({"vary": {"players": [1, 2]}}, "the tasks or the seats"),
        ({"vary": {"pool": ["test"]}}, "training always sets this"),
        ({"vary": {"text": {"told": ["It is {color}."]}}}, "did you mean 'colour'"),
    ],
)
def test_a_mistake_in_what_varies_is_named(entry, message):
    with pytest.raises(InputError, match=message):
        Rollouts({"observe-or-bet": entry})
