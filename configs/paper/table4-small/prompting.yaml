# The twin of ../table4/prompting.yaml for 2 cores, on generated puzzles.
repeats: 1
concurrency: 40
studies:
  reasoning: {tasks: 30}
agents:
  SmolLM2-135M: {model: "hf:HuggingFaceTB/SmolLM2-135M-Instruct", top_p: 0.85, max_tokens: 100}
sweep:
  instruction: [direct, vanilla-cot, refined-cot, curious-coq]
