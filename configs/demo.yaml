# `make demo`: a small local model and the five baselines on every study.
seed: 0
concurrency: 24
studies:
  questionnaire: {repeats: 10}
  missing-letter: {repeats: 1, tasks: 24}
  submarine: {repeats: 5}
  candy-machine: {repeats: 4}
  social-chat: {repeats: 1, tasks: 6, rounds: 4}
  reasoning: {repeats: 1, tasks: 12, instruction: direct}
agents:
  SmolLM2-360M: {model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", mode: choice, max_tokens: 40}
  random: {}
  first: {}
  last: {}
  curious: {}
  incurious: {}
