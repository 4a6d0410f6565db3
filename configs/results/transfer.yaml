# curiogym transfer configs/results/transfer.yaml
# Does what is learned in one study carry over to the others? Sized for 2 cores.
out: runs/transfer
seeds: [1, 2, 3]
control_seeds: [1]
agent:
  model: "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
  mode: choice
  system: Play well.
  max_tokens: 24
arms:
  observe-or-bet: configs/recipes/observe-or-bet.yaml
  submarine-cue: configs/recipes/submarine.yaml
evaluation:
  concurrency: 32
  studies:
    questionnaire: {repeats: 10}
    missing-letter: {repeats: 1, tasks: 40}
    submarine: {repeats: 6, sets: 2}
    candy-machine: {repeats: 1, tasks: 48}
    fishing: {repeats: 8, trials: 4}
    observe-or-bet: {repeats: 30, turns: 3, bias: 0.9}
    blicket: {repeats: 2}
    social-chat: {repeats: 1, tasks: 8, rounds: 2}
    reasoning: {repeats: 1, tasks: 30, instruction: direct}
