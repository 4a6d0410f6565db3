# curiogym train configs/recipes/inquiry-tuning.yaml
# The recipe on three quarters of inquiry's training pool, scored on the other quarter.
# Tune here, so that the test pool stays unseen.
out: runs/inquiry-tuning
seed: 0
agent:
  model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
  mode: choice
  system: Play well.
  max_tokens: 24
  temperature: 0
studies:
  fit:
    source: "scripts/inquiry_split.py:Fit"
    pairs: 12000
    sources: 1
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
  before: false
  studies:
    check: {source: "scripts/inquiry_split.py:Check", pool: train, pairs: 144, sources: 1}
