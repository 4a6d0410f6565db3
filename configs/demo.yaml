# `make demo`: a small local model and the five baselines on every study.
seed: 0
studies:
  questionnaire: {repeats: 10}
  missing-letter: {repeats: 1}
  submarine: {repeats: 10}
  candy-machine: {repeats: 5}
agents:
  SmolLM2-360M: {model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", mode: choice, max_tokens: 48}
  random: {}
  first: {}
  last: {}
  curious: {}
  incurious: {}
