# One arm of Table 4, for 8 GPUs: SFT as in the paper's Table 5, then GRPO as in its Table 6.
# It needs the extras `train` and `vllm`, and a launcher. It has passed --dry-run, and never been run.
out: runs/table4/curious
agent: {model: "hf:Qwen/Qwen2.5-7B-Instruct", temperature: 1.0, top_p: 0.85, max_tokens: 2048}
studies:
  reasoning: {data: AI-MO/NuminaMath-CoT, holdout: 0.1, sample: 4500, instruction: curious-coq}
lora: {r: 8, target_modules: all-linear}  # the paper gives no rank
sft:
  data: runs/table4/traces/curious.jsonl
  share: 0.3
  full: true  # sharded over the GPUs
  args:
    num_train_epochs: 1
    learning_rate: 1.0e-5
    warmup_steps: 0.05
    per_device_train_batch_size: 4
    gradient_accumulation_steps: 4
grpo:
  epochs: 3
  groups: 16  # 8 GPUs x 4 episodes x 4 accumulated batches, in groups of 8
  group_size: 8
  generation: trl
  args:
    learning_rate: 1.0e-5
    warmup_steps: 0.05
    per_device_train_batch_size: 4
    top_k: 512  # ours: TRL needs a bound on the tokens that top_p leaves
    use_vllm: true
    vllm_mode: colocate
    vllm_max_model_length: 10240
evaluation: {repeats: 1, tasks: 500, concurrency: 64, before: false}
