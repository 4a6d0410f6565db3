"""The SFT stage."""

from collections.abc import Callable
from typing import Any

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from curiogym.agents.hf import LocalAgent
from curiogym.training.chats import Chat
from curiogym.training.config import Sft, TrainingConfig
from curiogym.training.trl_settings import configured, train


def sft_arguments(config: TrainingConfig, sft: Sft, defaults: dict[str, Any]) -> Any:
    # TRL's own default would cut a long trace short, and its answer with it.
    own = {"num_train_epochs": 1, "max_length": None, "save_steps": 100}
    return configured(
        SFTConfig,
        "sft.args",
        sft.args,
        defaults | own | ({"learning_rate": 1e-5} if sft.full or not config.lora else {}),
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
) -> None:
    """Train `model` in place. Each assistant turn is an example, and only it carries loss."""
    examples, system = [], agent.system_prompt()
    options = agent.model_dump(include={"chat_template_kwargs"}, exclude_defaults=True)
    for chat in chats:
        messages = [
            {"role": message["role"], "content": message["content"]} for message in chat["messages"]
        ]
        if system and messages[0]["role"] != "system":
            messages.insert(0, {"role": "system", "content": system})
        examples += [
            {"prompt": messages[:at], "completion": [message], **options}
            for at, message in enumerate(messages)
            if message["role"] == "assistant" and at
        ]

    def on_step(state: Any) -> None:
        loss = state.log_history[-1]["loss"]
        say(f"SFT step {state.global_step}/{state.max_steps}: loss {loss:.3f}")

    dataset = Dataset.from_list(examples)
    train(SFTTrainer(model, args, train_dataset=dataset, processing_class=tokenizer), on_step)
