# `make demo`: a small local model and the six baselines on every study, cut down for 2 cores.
seed: 0
concurrency: 24
studies:
  inquiry: {repeats: 1, tasks: 96}
  questionnaire: {repeats: 6, controls: true}
  missing-letter: {repeats: 1, tasks: 32, controls: true}
  submarine: {repeats: 6, controls: true}
  candy-machine: {repeats: 1, tasks: 32, controls: true}
  fishing: {repeats: 6, trials: 8}
  observe-or-bet: {repeats: 12, turns: 10, controls: true}
  blicket: {repeats: 3, controls: true}
  social-chat: {repeats: 1, tasks: 6, rounds: 4}
  reasoning: {repeats: 1, tasks: 12, instruction: direct}
agents:
  SmolLM2-360M: {model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", mode: choice, max_tokens: 40}
  random: {}
  first: {}
  last: {}
  curious: {}
  incurious: {}
  shortcut: {}
