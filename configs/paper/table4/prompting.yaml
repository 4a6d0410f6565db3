# Table 4's prompting rows, on NuminaMath. For DetectBench, give its file as `data` in all three
# configs, with `holdout: 0.17`.
repeats: 1
concurrency: 64
studies:
  reasoning: {data: AI-MO/NuminaMath-CoT, holdout: 0.1, sample: 4500, tasks: 500}
agents:
  Qwen2.5-7B: &model {model: "hf:Qwen/Qwen2.5-7B-Instruct", top_p: 0.85, max_tokens: 2048}
  # curious-coq changes persona and method at once. This with vanilla-cot changes only the persona.
  Qwen2.5-7B, curious persona: {<<: *model, persona: curious}
sweep:
  instruction: [direct, vanilla-cot, refined-cot, curious-coq]
