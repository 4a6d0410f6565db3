# curiogym train configs/recipes/inquiry.yaml --seed 1
# Teaches SmolLM2-360M to ask when it should, from inquiry's training pool alone.
# Change a setting in inquiry-tuning.yaml first, so that the test pool stays unseen.
out: runs/inquiry
agent:
  model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
  mode: choice
  system: Play well.  # shorter than the system prompt that the template would add
  max_tokens: 24
  temperature: 0
studies:
  inquiry:
    pairs: 12000
    sources: 1  # with choices between two as well, it learns less in this time
    levels: [{detail: key, max_turns: 1}, {detail: decoy, max_turns: 1}, {detail: full}]
    mastery: {by: facet, score: 0.85, episodes: 30}
lora:
  r: 16
  lora_alpha: 32
  target_modules: [q_proj, k_proj, v_proj, o_proj, gate_proj, up_proj, down_proj]
  layers_pattern: layers
  layers_to_transform: [4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25]
distill:
  steps: 520
  episodes: 12
  contrast: 0.85
  contrast_steps: 400
  args:
    learning_rate: 1.2e-3
    per_device_train_batch_size: 4
    adam_beta2: 0.99
    warmup_steps: 8
    lr_scheduler_type: warmup_stable_decay
    lr_scheduler_kwargs: {num_decay_steps: 280, decay_type: linear}
    save_steps: 20
evaluation:
  repeats: 1
  studies:
    inquiry: {pairs: 384}
