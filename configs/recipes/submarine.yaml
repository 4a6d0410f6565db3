# curiogym train configs/recipes/submarine.yaml
# How to teach a cue: with no controls and one wording, a model need only find the question mark.
# submarine-probes.yaml tests what it learned, and observe-or-bet.yaml teaches the real thing.
out: runs/submarine
seed: 0
agent:
  model: "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
  mode: choice
  system: You are a diver.  # shorter than the system prompt that the template would add
  max_tokens: 2
studies:
  submarine:
    reward: curiosity
    sets: 1  # three trials, each a named fish against the question mark
    controls: false  # so the question mark wins every trial, and that is all that it learns
    wording: plain
    order: reversed  # listed this way the model has least of a habit, so groups differ most
grpo:
  steps: 30  # once every group earns the same, the entropy bonus starts to undo the lesson
  groups: 6
  group_size: 4
  args:
    learning_rate: 5.0e-4
    lr_scheduler_type: constant
    entropy_coef: 0.1  # with less, it settles on alternating before it has learned to look
    per_device_train_batch_size: 24
evaluation: {repeats: 60}
