# `make demo`: a small local model and the six baselines play the battery.
concurrency: 24
agents:
  SmolLM2-360M: {model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", mode: choice, max_tokens: 40}
  random: {}
  first: {}
  last: {}
  curious: {}
  incurious: {}
  shortcut: {}
