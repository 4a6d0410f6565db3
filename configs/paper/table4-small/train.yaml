# The twin of ../table4/train.yaml for 2 cores.
out: runs/small/curious
agent: {model: "hf:HuggingFaceTB/SmolLM2-135M-Instruct", top_p: 0.85, max_tokens: 100}
studies:
  reasoning: {instruction: curious-coq}
sft:
  data: runs/small/traces/curious.jsonl
  share: 0.3
  args: {learning_rate: 3.0e-3, per_device_train_batch_size: 2}
grpo: {steps: 2, groups: 3, group_size: 4, generation: trl}
evaluation:
  repeats: 1
  tasks: 30
  concurrency: 40
  before: false
