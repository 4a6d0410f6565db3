"""The SFT stage."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from datasets import Dataset
from jinja2 import TemplateError
from trl import SFTConfig, SFTTrainer

from curiogym.agents.hf import LocalAgent
from curiogym.agents.local.passes import shared_length
from curiogym.agents.local.text_calls import in_text
from curiogym.agents.local.tool_format import ToolFormat
from curiogym.errors import InputError
from curiogym.training.chats import Chat
from curiogym.training.config import Sft, TrainingConfig
from curiogym.training.trl_settings import configured, train

IGNORED = -100  # the label of a token that carries no loss
FIELDS = ("role", "content", "tool_calls", "tool_call_id")  # the rest is the teacher's own


def trains_every_weight(config: TrainingConfig) -> bool:
    return bool(config.sft and (config.sft.full or not config.lora))


def saves_whole_model(config: TrainingConfig) -> bool:
    """Whether SFT trains and saves the model alone, for any later stage to load and adapt."""
    return trains_every_weight(config) and bool(config.lora or not (config.distill or config.grpo))


def sft_arguments(config: TrainingConfig, sft: Sft, defaults: dict[str, Any], gpus: int) -> Any:
    # TRL's own default would cut a long trace short, and its answer with it.
    own: dict[str, Any] = {"num_train_epochs": 1, "max_length": None, "save_steps": 100}
    if trains_every_weight(config):
        own["learning_rate"] = 1e-5
    if gpus > 1 and saves_whole_model(config):
        own["fsdp"] = True
    return configured(
        SFTConfig,
        "sft.args",
        sft.args,
        defaults | own,
        output_dir=str(config.out / "checkpoints" / "sft"),
        seed=config.seed,
        logging_steps=1,
    )


def run_sft(
    model: Any,
    tokenizer: Any,
    args: Any,
    chats: list[Chat],
    agent: LocalAgent,
    say: Callable[[str], None],
) -> Any:
    """Train `model` in place, on the assistant's turns alone, and give the trainer."""

    def on_step(state: Any) -> None:
        loss = state.log_history[-1]["loss"]
        say(f"SFT step {state.global_step}/{state.max_steps}: loss {loss:.3f}")

    try:
        examples = [example for chat in chats for example in examples_of(chat, tokenizer, agent)]
    except (TemplateError, ValueError) as error:
        raise InputError(f"cannot use the chat template of {agent.model}: {error}") from error
    trainer = SFTTrainer(
        model, args, train_dataset=Dataset.from_list(examples), processing_class=tokenizer
    )
    train(trainer, on_step)
    return trainer


def examples_of(chat: Chat, tokenizer: Any, agent: LocalAgent) -> Iterator[dict[str, list[int]]]:
    """One for the whole chat; or several, where the template rewrites earlier turns."""
    messages = [{key: m[key] for key in FIELDS if key in m} for m in chat["messages"]]
    if (system := agent.system_prompt()) and messages[0]["role"] != "system":
        messages.insert(0, {"role": "system", "content": system})
    render = partial(tokenizer.apply_chat_template, tokenize=False, **agent.chat_template_kwargs)
    if agent.mode == "tools":
        messages = list(map(ToolFormat(render, []).shown, messages))
        render = partial(render, tools=chat.get("tools"))
    else:
        messages = list(map(in_text, messages))
    text, replies = "", list[range]()
    for at in (at for at, message in enumerate(messages) if message["role"] == "assistant" and at):
        prompt, whole = (
            render(messages[:at], add_generation_prompt=True),
            render(messages[: at + 1]),
        )
        if not whole.startswith(text):
            yield _labelled(text, replies, tokenizer)
            replies = []
        text = whole
        replies.append(range(shared_length(prompt, whole), len(whole)))
    yield _labelled(text, replies, tokenizer)


def _labelled(text: str, replies: list[range], tokenizer: Any) -> dict[str, list[int]]:
    encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    pairs = zip(encoded["input_ids"], encoded["offset_mapping"], strict=True)
    labels = [token if any(end - 1 in r for r in replies) else IGNORED for token, (_, end) in pairs]
    return {"input_ids": encoded["input_ids"], "labels": labels}
