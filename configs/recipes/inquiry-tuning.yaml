# curiogym train configs/recipes/inquiry-tuning.yaml
# Distils inquiry on three quarters of its training pool, and scores the model on the other quarter.
# Tune here, so that the test pool stays unseen.
out: runs/inquiry-tuning
seed: 0
agent:
  model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
  mode: choice
  system: Play well.
  max_tokens: 24
studies:
  fit: {source: "scripts/inquiry_split.py:Fit", pairs: 12000, sources: 1}
lora:
  r: 16
  lora_alpha: 32
  target_modules: [q_proj, k_proj, v_proj, o_proj, gate_proj, up_proj, down_proj]
  layers_pattern: layers
  layers_to_transform: [12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31]
distill:
  steps: 400
  episodes: 12
  args:
    learning_rate: 7.0e-4
    warmup_steps: 10
    lr_scheduler_type: warmup_stable_decay
    lr_scheduler_kwargs: {num_decay_steps: 150, decay_type: linear}
    save_steps: 50
evaluation:
  repeats: 1
  before: false
  every: 100
  studies:
    check: {source: "scripts/inquiry_split.py:Check", pool: train, pairs: 48, sources: 1}
