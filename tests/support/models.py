"""Models for tests: the real 135M one, and tiny random ones of several families."""

from importlib.util import find_spec
from pathlib import Path

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TAGS = [  # single tokens in the tokenizers that go with TRL's templates
    *("<think>", "</think>", "<｜Assistant｜>", "<|channel>", "<channel|>"),
    *("<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|return|>"),
]
WINDOW = {"sliding_window": 16}
MIXED = WINDOW | {"layer_types": ["sliding_attention", "full_attention"]}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
FAMILIES = {
    "llama": {},
    "mistral": WINDOW,
    "mixtral": WINDOW,
    "olmo2": {},
    "olmo3": MIXED,
    "phi3": WINDOW,
    "smollm3": MIXED | {"use_sliding_window": True, "bos_token_id": 1},
    "qwen2": {},
    "qwen3": {},
    "qwen3_moe": WINDOW | EXPERTS | {"use_sliding_window": True},
    "gemma": {},
    "gemma2": WINDOW | {"attn_logit_softcapping": None},
    "gemma3_text": MIXED,
    "gemma4_text": WINDOW
    | {"layer_types": MIXED["layer_types"] * 2, "num_hidden_layers": 4, "num_kv_shared_layers": 2}
    | {"global_head_dim": 16, "hidden_size_per_layer_input": 8},
    "granite": {"attention_multiplier": 0.5, "embedding_multiplier": 3.0}
    | {"residual_multiplier": 0.6, "logits_scaling": 2.0},
    "gpt_oss": MIXED | {"num_local_experts": 4},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "qwen3_5_text": {"layer_types": ["linear_attention", "full_attention"]}
    | {"linear_num_key_heads": 2, "linear_key_head_dim": 8}
    | {"linear_num_value_heads": 2, "linear_value_head_dim": 8},
}


def trl_template(name):
    """A real model's chat template, from the installed TRL."""
    folder = Path(find_spec("trl").origin).parent / "chat_templates"
    return (folder / f"{name}.jinja").read_text(encoding="utf-8")


def tiny_model(family, template=None, **changes):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(SMOL)
    if template:
        tokenizer.chat_template = trl_template(template)
        tokenizer.add_tokens(TAGS, special_tokens=True)
    sizes = {
        "vocab_size": len(tokenizer),
        "hidden_size": 32,
        "intermediate_size": 64,
        "head_dim": 8,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 8192,
        "initializer_range": 0.2,  # large enough for the context to matter
        "eos_token_id": tokenizer.eos_token_id,
        "pad_token_id": tokenizer.pad_token_id,
    }
    torch.manual_seed(0)
    config = AutoConfig.for_model(family, **sizes | FAMILIES.get(family, {}) | changes)
    return AutoModelForCausalLM.from_config(config).eval(), tokenizer


def write_gguf(path):
    """The 135M model as llama.cpp reads it, quantised to Q8_0."""
    import json

    import gguf
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(SMOL, dtype="float32")
    tokenizer, config = AutoTokenizer.from_pretrained(SMOL), model.config
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])

    tokens = tokenizer.convert_ids_to_tokens(list(range(config.vocab_size)))
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    kinds = [gguf.TokenType.NORMAL, gguf.TokenType.CONTROL]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds[n in tokenizer.added_tokens_decoder] for n in range(len(tokens))])
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    heads = {"q_proj": config.num_attention_heads, "k_proj": config.num_key_value_heads}
    for name, parameter in model.named_parameters():
        weights = parameter.detach().numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp interleaves the rotary halves
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2)
            weights = weights.reshape(parameter.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        target = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(target, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
