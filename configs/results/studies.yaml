# curiogym run configs/results/studies.yaml --out runs/results
# The three SmolLM2 models, at sizes that fit 2 cores.
studies:
  questionnaire: {repeats: 20}
  missing-letter: {repeats: 1, tasks: 12}
  submarine: {repeats: 4, sets: 4}
  candy-machine: {repeats: 2}
  social-chat: {repeats: 1, tasks: 4, rounds: 3}
agents:
  135M: {model: "hf:HuggingFaceTB/SmolLM2-135M-Instruct", mode: choice, max_tokens: 32}
  360M: {model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", mode: choice, max_tokens: 32}
  1.7B: {model: "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct", mode: choice, max_tokens: 32}
  random: {}
