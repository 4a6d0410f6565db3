# curiogym run configs/results/studies.yaml --out runs/results
# The three SmolLM2 models on every study, at sizes that fit 2 cores.
studies:
  questionnaire: {repeats: 10, controls: true}
  missing-letter: {repeats: 1, tasks: 32, controls: true}
  submarine: {repeats: 6, sets: 1, controls: true}
  candy-machine: {repeats: 6, trials: 12}
  fishing: {repeats: 30, trials: 4}
  observe-or-bet: {repeats: 30, turns: 3, bias: 0.9}
  blicket: {repeats: 3}
  social-chat: {repeats: 1, rounds: 2}
  reasoning: {repeats: 1, tasks: 100, instruction: direct}
agents:
  135M: {model: "hf:HuggingFaceTB/SmolLM2-135M-Instruct", mode: choice, max_tokens: 32}
  360M: {model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", mode: choice, max_tokens: 32}
  1.7B: {model: "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct", mode: choice, max_tokens: 32, cache_gb: 6}
