# curiogym transfer configs/results/transfer.yaml
# Does what the inquiry recipe teaches carry over to the battery's other controlled tests?
out: runs/transfer
seeds: [1, 2, 3]
control_seeds: [1]
agent:
  model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
  mode: choice
  system: Play well.
  max_tokens: 24
  temperature: 0
arms:
  inquiry: configs/recipes/inquiry.yaml
evaluation:
  concurrency: 24
  studies:
    inquiry: {repeats: 1, pairs: 384}
    observe-or-bet: {repeats: 32, turns: 3, bias: 0.9}
    submarine: {repeats: 16, sets: 0, control_trials: 4}
    missing-letter: {repeats: 2, twins_only: true}
    candy-machine: {repeats: 1}
    blicket: {repeats: 16, max_tests: 5}
    fishing: {repeats: 24, trials: 4}
